"""The main window around a model's page: title, buttons, shortcuts and the validated error."""

import gc
import tkinter as tk
from tkinter import filedialog, messagebox, ttk

from betonflow.app.window.look import apply_theme, em, paragraph, shortened
from betonflow.app.window.page import Page
from betonflow.errors import UserError
from betonflow.predictor.card import SYNTHETIC, Card
from betonflow.predictor.model import SavedModel, load_model
from betonflow.reading.text import text_of


class MainWindow:
    """The main window. It shows one model at a time, and can open another."""

    def __init__(self, root: tk.Tk) -> None:
        self.root = root
        self.page: Page | None = None
        self._content: ttk.Frame | None = None
        root.withdraw()
        apply_theme(root)
        width = min(em(root, 90), root.winfo_screenwidth())
        height = min(em(root, 54), root.winfo_screenheight() - em(root, 5))
        root.geometry(f"{width}x{height}")
        root.minsize(min(em(root, 76), width), min(em(root, 44), height))
        root.protocol("WM_DELETE_WINDOW", self.close)
        root.bind("<Control-o>", lambda _: self.choose())
        # On macOS, Quit would otherwise destroy the window without passing through `close`.
        root.createcommand("tk::mac::Quit", self.close)
        root.bind("<Control-q>", lambda _: self.close())

    def choose(self) -> bool:
        """Ask for a model file and show it. Return False if the user cancels."""
        kinds = [("betonflow models", "*.zip"), ("All files", "*")]
        while path := filedialog.askopenfilename(
            parent=self.root, title="Open a saved model", filetypes=kinds
        ):
            try:
                self.show(load_model(path))
            except UserError as error:
                messagebox.showerror("betonflow", str(error), parent=self.root)
            else:
                return True
        return False

    def show(self, model: SavedModel) -> None:
        self.stop()
        if self._content:
            self._content.destroy()
        root, card = self.root, model.card
        self._content = content = ttk.Frame(root)
        content.pack(fill="both", expand=True)
        self.page = page = Page(content, model)
        self._add_header(content, card, page)
        footer = ttk.Frame(content, padding=(em(root), em(root, 0.6)))
        footer.pack(side="bottom", fill="x")
        statements = f"{card.error_statement} {card.interval_statement}"
        paragraph(footer, statements, "Muted.TLabel").pack(fill="x")
        ttk.Separator(content).pack(side="bottom", fill="x")
        page.pack(fill="both", expand=True)
        root.bind("<Control-r>", lambda _: page.reset())
        root.bind("<Alt-w>", lambda _: page.chosen.focus_set())
        root.title(f"{text_of(card.title)} – betonflow{' (synthetic)' if card.synthetic else ''}")
        root.deiconify()
        page.form.fields[0].box.focus_force()
        page.form.fields[0].box.selection_range(0, "end")
        # Free the old page's Tk objects now. Tk fails if a worker thread garbage-collects them.
        gc.collect()

    def stop(self) -> None:
        if self.page:
            self.page.stop()
            self.page = None

    def close(self) -> None:
        self.stop()
        self.root.destroy()

    def _add_header(self, content: ttk.Frame, card: Card, page: Page) -> None:
        header = ttk.Frame(content, padding=(em(content), em(content, 0.7)))
        header.pack(fill="x")
        header.columnconfigure(0, weight=1)
        title = paragraph(header, shortened(text_of(card.title), 150), "Title.TLabel")
        title.grid(row=0, column=0, sticky="ew")
        paragraph(header, card.origin, "Muted.TLabel").grid(row=1, column=0, sticky="ew")
        buttons = (("Reset (Ctrl+R)", page.reset), ("Open… (Ctrl+O)", self.choose))
        for column, (text, command) in enumerate(buttons, 1):
            button = ttk.Button(header, text=text, command=command)
            button.grid(row=0, column=column, rowspan=2, padx=(em(content, 0.5), 0))
        if card.synthetic:
            paragraph(content, SYNTHETIC, "Caution.Calm.TLabel").pack(fill="x")
        ttk.Separator(content).pack(fill="x")
