"""Checks for the exercises: seeded cases, known mistakes, and feedback that explains a failure."""
