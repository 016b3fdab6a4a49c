"""The desktop window: a form built from a saved model, with a live prediction.

shell.py is the main window. It shows a page (page.py) that is made of the form (form.py), the bar
of further questions (questions.py) and two charts (charts.py). answers.py computes what they show,
on background threads (worker.py). look.py has the theme.

Start with page.py.
"""

import os
from pathlib import Path

from betonflow.errors import UserError

_INSTEAD = "`betonflow predict MODEL --set input=value ...` gives the same numbers without one."


def open_window(model: Path | None) -> None:
    """Show the window until it is closed. Without a model, ask for one."""
    try:
        import tkinter as tk
    except ImportError:
        raise UserError(
            "The window needs Tk, which this Python lacks. Install it (Debian, Ubuntu: `apt "
            "install python3-tk`; Homebrew: `brew install python-tk`; conda: `conda install tk`), "
            "or use `betonflow predict`."
        ) from None
    from betonflow.predictor.model import load_model

    saved = load_model(model) if model else None
    try:
        root = tk.Tk(className="betonflow")
    except tk.TclError as error:
        raise UserError(
            f"The window needs a display ({str(error).splitlines()[0]}). Copy the model to your "
            f"own computer, or log in with `ssh -X`. {_INSTEAD}"
        ) from None
    from betonflow.app.window.shell import MainWindow

    # Numba takes many seconds to compile shap's loops, which does not pay off for a single case.
    os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
    shell = MainWindow(root)
    try:
        if saved:
            shell.show(saved)
        if saved or shell.choose():
            root.mainloop()
    finally:
        shell.stop()
