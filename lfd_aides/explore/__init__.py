"""The interactive figures, one folder to a notebook. End a cell with a figure to show it.

In a lesson's folder, `experiments` computes the numbers and `drawing` turns them into figures.
"""
