"""An instructor's tools, working on an ordinary nbgrader course folder."""
