class Mistake(Exception):
    """What is wrong with an answer. `kind` is a short name for tests, `message` is for the student.

    A check turns it into feedback, and a figure says that it is waiting.
    """

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
