"""Errors that are shown to users as a message, without a traceback."""


class UserError(ValueError):
    """A problem that the user can fix. The message names the cause and, if known, the fix."""


def error_message(error: UserError | OSError) -> str:
    """Return the message to show for a `UserError` or a system error such as a full disk."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


class CellError(UserError):
    """A problem with one cell of a table. `column` is the position of the cell's column."""

    def __init__(self, message: str, column: int = 0) -> None:
        super().__init__(message)
        self.column = column


class ColumnQuestion(UserError):
    """It is not clear which of a table's columns is `name`. `choices` are the possible headers."""

    def __init__(
        self, problem: str, name: str, choices: list[str], *, may_be_several: bool = False
    ) -> None:
        super().__init__(
            f'{problem} Name the column with --column "{name}=HEADER", or "{name}=" if there is '
            "none."
        )
        self.problem, self.name, self.choices = problem, name, choices
        self.may_be_several = may_be_several


class NegativeCellError(CellError):
    """An input that is not `signed` has a negative value."""
