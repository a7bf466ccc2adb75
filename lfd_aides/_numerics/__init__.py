"""What makes the lecture's formulas exact and quick. The formulas stay one folder up."""
