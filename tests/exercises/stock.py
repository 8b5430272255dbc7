"""Driving stock nbgrader in a course folder."""

import shutil
import subprocess
import sys

from nbgrader.api import Gradebook


def run(course, module, *arguments):
    command = [sys.executable, "-m", module, *arguments]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def hand_in(course, student, version, assignment):
    """Submit the "source" or the "release" version, and return the folder."""
    folder = course / "submitted" / student / assignment
    shutil.copytree(course / version / assignment, folder)
    return folder


def marks(course, student, assignment):
    """Return each graded cell's automatic score and its maximum."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        [notebook] = gradebook.find_submission(assignment, student).notebooks
        return {grade.name: (grade.auto_score, grade.max_score) for grade in notebook.grades}
