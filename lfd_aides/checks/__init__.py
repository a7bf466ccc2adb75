"""Feedback on a student's answers: a module for each lesson's practice and for each homework."""
