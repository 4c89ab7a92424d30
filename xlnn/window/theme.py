"""Fonts and colours. Windows and Mac keep their native widgets; elsewhere Tk's are toned down."""

import tkinter as tk
from dataclasses import dataclass
from enum import StrEnum
from tkinter import font, ttk

BOLD = "XlnnBoldFont"
HEADING = "XlnnHeadingFont"


class Tone(StrEnum):
    """The styles of labels."""

    PLAIN = "TLabel"
    HEADING = "Heading.TLabel"
    MUTED = "Muted.TLabel"
    GOOD = "Good.TLabel"
    BAD = "Bad.TLabel"
    HINT = "Hint.TLabel"


@dataclass(frozen=True)
class Palette:
    paper: str
    ink: str
    muted: str
    rule: str
    accent: str
    second: str
    good: str
    bad: str


_LIGHT = Palette(
    paper="#ffffff",
    ink="#1f2328",
    muted="#656d76",
    rule="#d8dce0",
    accent="#1f66b3",
    second="#d9730d",
    good="#1a7338",
    bad="#b42318",
)
_DARK = Palette(
    paper="#1e1e1e",
    ink="#e8e8e8",
    muted="#a0a4a8",
    rule="#444444",
    accent="#6cb0ff",
    second="#ffab57",
    good="#6fd18c",
    bad="#ff8a80",
)


def is_mac(widget: tk.Misc) -> bool:
    return bool(widget.tk.call("tk", "windowingsystem") == "aqua")


def palette(widget: tk.Misc) -> Palette:
    """Only on a Mac do Tk's own widgets follow dark mode."""
    is_dark = is_mac(widget) and max(widget.winfo_rgb("systemTextBackgroundColor")) < 0x8000
    return _DARK if is_dark else _LIGHT


def apply_theme(root: tk.Tk) -> None:
    style, colours = ttk.Style(root), palette(root)
    plain = font.nametofont("TkDefaultFont", root)
    line = plain.metrics("linespace")
    for name, scale in ((BOLD, 1), (HEADING, 1.2)):
        look = plain.actual() | {"weight": "bold", "size": round(plain.cget("size") * scale)}
        font.Font(root, name=name, **look).delete_font = False
    if style.theme_use() == "default":  # Tk found no native theme
        _flatten(style, colours, line)
        _flatten_classic_widgets(root, colours)
    style.configure("Treeview", rowheight=round(line * 1.35))  # Tk's is in pixels, whatever the screen
    style.configure(Tone.HEADING, font=HEADING)
    style.configure(Tone.MUTED, foreground=colours.muted)
    style.configure(Tone.GOOD, foreground=colours.good)
    style.configure(Tone.BAD, foreground=colours.bad)
    style.configure(Tone.HINT, foreground=colours.muted, background=colours.paper)


def _flatten_classic_widgets(root: tk.Tk, colours: Palette) -> None:
    """Menus and message boxes, which Tk draws itself on Linux."""
    root.option_add("*Dialog.msg.font", "TkDefaultFont")
    root.option_add("*Dialog.msg.wrapLength", "4.5i")
    root.option_add("*Menu.background", colours.paper)
    root.option_add("*Menu.relief", "solid")
    root.option_add("*Menu.activeBorderWidth", 0)


def _flatten(style: ttk.Style, colours: Palette, line: int) -> None:
    face, edge, faint, chosen = "#f4f5f6", "#bcc2c9", "#9aa0a6", "#d3e4f7"
    style.theme_use("clam")
    style.configure(
        ".",
        background=face,
        foreground=colours.ink,
        bordercolor=edge,
        lightcolor=face,
        darkcolor=face,
        troughcolor=face,
        selectbackground=chosen,
        selectforeground=colours.ink,
    )
    style.map(".", background=[], foreground=[("disabled", faint)], selectbackground=[], selectforeground=[])

    fill = [("disabled", face), ("alternate", colours.accent), ("active", chosen)]
    style.configure("TButton", background=colours.paper, padding=(line // 3, line // 5), width=-9)
    style.map(
        "TButton",
        background=fill,
        lightcolor=fill,
        darkcolor=fill,
        bordercolor=[("disabled", colours.rule), ("alternate", colours.accent)],
        foreground=[("disabled", faint), ("alternate", colours.paper)],
        focuscolor=[("alternate", colours.paper)],
    )
    for field in ("TEntry", "TCombobox"):
        style.configure(field, padding=line // 8, arrowsize=round(line * 0.8), background=face)
        style.map(
            field,
            fieldbackground=[("disabled", face), ("readonly", colours.paper)],
            foreground=[("disabled", faint)],
            background=[],
            bordercolor=[("focus", colours.accent), ("disabled", colours.rule)],
        )
    style.configure("TCheckbutton", indicatorsize=round(line * 0.75))
    style.map("TCheckbutton", background=[], indicatorbackground=[("disabled", face)])
    style.configure("TNotebook.Tab", background=colours.rule, padding=(line, line // 5))
    style.map("TNotebook.Tab", background=[("selected", face)], lightcolor=[], padding=[])
    style.configure("Heading", background=face, font="TkDefaultFont", relief="flat")
    style.map("Treeview", background=[("selected", chosen)], foreground=[])
    bar = dict.fromkeys(("background", "lightcolor", "darkcolor"), colours.accent)
    style.configure("TProgressbar", troughcolor=colours.rule, bordercolor=face, arrowsize=line // 2, **bar)
    style.configure("TScrollbar", background=colours.rule, gripcount=0, arrowsize=round(line * 0.8))
    style.map("TScrollbar", background=[("disabled", face)])
