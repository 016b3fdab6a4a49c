"""The one error that is shown to users without a traceback."""


class UserError(ValueError):
    """Something the user can put right. The message names the cause and, where it can, the fix."""
