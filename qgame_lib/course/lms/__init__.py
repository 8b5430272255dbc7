"""The files that Canvas, Moodle, Blackboard and spreadsheets produce."""
