"""The one error that is shown to users without a traceback."""


class UserError(ValueError):
    """Something the user can put right. The message names the cause and, where it can, the fix."""


def error_message(error: UserError | OSError) -> str:
    """A full disk or a read-only folder is the user's to put right, too."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


class CellError(UserError):
    """A fault in one cell of a table. `column` is its position."""

    def __init__(self, message: str, column: int = 0) -> None:
        super().__init__(message)
        self.column = column
