"""The aides on a user's own table, with no widgets and no plotting. See docs/your-data.md.

Only `final` is ever handed the test rows.
"""
