"""The interactive figures, one folder to a notebook. End a cell with a figure to show it."""
