class Refusal(Exception):
    """A command cannot go on. The message gives the cause and the cure, and needs no traceback."""
