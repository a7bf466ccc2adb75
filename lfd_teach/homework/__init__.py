"""Handing out and grading assignments, on top of nbgrader. See docs/homework.md."""
