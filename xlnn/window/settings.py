"""The left half of the window: the roles and options, kept in step with each other."""

import tkinter as tk
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from tkinter import ttk

from xlnn.job.trained import Trained
from xlnn.messages import ROLE_OPTIONS, Message
from xlnn.options import TrainOptions
from xlnn.tables.table import Table
from xlnn.training import recipes
from xlnn.window.column_list import ColumnList
from xlnn.window.destination import Destination
from xlnn.window.form import Form
from xlnn.window.option_pages import OptionPages
from xlnn.window.roles import Roles, Use, options_for
from xlnn.window.toolkit import bind_shortcut, raise_page

_ABOUT_THE_TARGET = ("task", "positive", "threshold")
"""Options that no longer hold once another column is the target."""
_PAGE_KEYS = {"<Control-Tab>": 1, "<Control-Shift-Tab>": -1}


class Settings(ttk.Notebook):
    def __init__(
        self,
        parent: tk.Misc,
        table: Table,
        given: TrainOptions,
        destination: Destination,
        on_edit: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        self._destination, self._on_edit = destination, on_edit
        self.form = Form(table)
        self.columns = ColumnList(self, self._assign)
        self.add(self.columns, text="Columns")
        self.pages = OptionPages(self, self.form, [name for name in table.names if name])
        self.pages.show(self.form.reading_texts())
        self.earlier: Trained | None = destination.earlier(given.target)
        self._start_from(table, options_for(table, self.earlier, given.given()) if self.earlier else given)
        self._is_filling = False
        self.pages.watch(self._take_edit)
        for keys, steps in _PAGE_KEYS.items():  # Tk's own work only while the focus is in the notebook
            bind_shortcut(self.winfo_toplevel(), keys, partial(self._turn_page, steps))

    def table(self) -> Table:
        return self.form.table(self.pages.texts)

    def options(self) -> TrainOptions:
        return self.form.options(self.pages.texts, self.roles.options())

    def snapshot(self) -> object:
        """Equal for equal settings, whether or not they are valid."""
        return self.pages.texts, [(line.use, line.kind) for line in self.roles.lines]

    def show_options(self, options: TrainOptions, names: Collection[str]) -> None:
        self._fill({name: text for name, text in self.form.texts(options).items() if name in names})

    def enable(self, names: Collection[str], in_force: Mapping[str, object]) -> None:
        """Open these options to change. Empty fields show what is in force, or else the recipe's default."""
        self.pages.enable(names, {**recipes.defaults(self.pages.texts["recipe"]), **in_force})
        self.columns.enable("target" in names)

    def point_at_cause(self, message: Message) -> None:
        """Go to the option or column that a message is about."""
        name = next((name for name in message.options if name in (*self.form.fields, *ROLE_OPTIONS)), None)
        if name and name not in ROLE_OPTIONS:
            self.pages.blame(name)
        elif name or message.column:
            raise_page(self.columns)
            self.columns.tree.focus_set()
        if message.column:
            self.columns.reveal(message.column)

    def _turn_page(self, steps: int) -> None:
        pages = list(self.children.values())
        current = self.tk.call(self, "index", "current")
        raise_page(pages[(current + steps) % len(pages)])
        self.focus_set()

    def _start_from(self, table: Table, options: TrainOptions) -> None:
        self.roles = Roles(table, options, self.earlier)
        if options.holdout_by:
            options = replace(options, holdout_by=table.column(options.holdout_by).name)
        self._fill(self.form.texts(options))
        self.columns.show(self.roles.lines)
        self.columns.reveal(self.roles.targets[0])

    def _fill(self, texts: Mapping[str, str]) -> None:
        """Set several fields, without reacting to the states in between."""
        self._is_filling = True
        self.pages.show(texts)
        self._is_filling = False

    def _take_edit(self) -> None:
        if not self._is_filling:
            self.roles.follow(self.table(), self.pages.texts["holdout_by"] or None)
            self.columns.show(self.roles.lines)
            self._on_edit()

    def _assign(self, names: list[str], use: Use) -> None:
        targets = self.roles.targets
        self.roles.assign(names, use)
        try:
            if self.roles.targets != targets:
                self._change_target()
        finally:
            self._take_edit()

    def _change_target(self) -> None:
        targets, had_earlier = self.roles.targets, self.earlier is not None
        self.earlier = self._destination.earlier(targets) if targets else None
        if self.earlier:
            self._start_from(self.table(), options_for(self.table(), self.earlier, {}))
        else:
            self.show_options(TrainOptions(), (*_ABOUT_THE_TARGET, *["name"] * had_earlier))
