"""The interactive figures, one module to a notebook. End a cell with a figure to show it."""
