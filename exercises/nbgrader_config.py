"""Settings for nbgrader, which reads this file from the folder that it runs in."""

c = get_config()  # noqa: F821 (nbgrader provides it)

c.CourseDirectory.course_id = "quantum-games"

# Seconds for one cell. A check takes far less, but a busy machine is slow to import Qiskit.
c.ExecutePreprocessor.timeout = 60
