"""Fonts and colours. Windows and Mac keep their native widgets; elsewhere Tk's are toned down."""

import tkinter as tk
from tkinter import ttk


def apply_theme(root: tk.Tk) -> None:
    if root.tk.call("tk", "windowingsystem") == "x11":
        ttk.Style(root).theme_use("clam")
