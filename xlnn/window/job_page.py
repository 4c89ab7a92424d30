"""The first page: what to predict, the few choices that matter, and what xlnn decided."""

import tkinter as tk
from collections.abc import Callable, Iterable
from functools import partial
from tkinter import ttk

from xlnn.messages import Message, Option, listed
from xlnn.plan import question_text
from xlnn.window.column_roles import ListedRole
from xlnn.window.decisions import Decisions
from xlnn.window.option_pages import TextField
from xlnn.window.settings import Settings
from xlnn.window.text_panel import TextPanel
from xlnn.window.toolkit import BOLD, Tone, WrappingLabel, em, set_enabled, set_shown

_REPLIES = {ListedRole.IGNORE: "Leave the names out", ListedRole.INPUT: "Store the names"}
_HAVE_A_LINE = ("total", "by", "holdout_by", "horizon", "task", "positive")
"""The options whose values the page's own lines show."""


class Line:
    """A label and what stands beside it, on the page's next row."""

    def __init__(self, page: ttk.Frame, title: str, widget: ttk.Widget) -> None:
        self._parts = (ttk.Label(page, text=title), widget)
        row = page.grid_size()[1]
        for column, part in enumerate(self._parts):
            part.grid(row=row, column=column, sticky="ew", padx=(column * em(0.6), 0), pady=(0, em(0.35)))

    def set_shown(self, is_shown: bool) -> None:
        for part in self._parts:
            set_shown(part, is_shown)


class Choice(Line):
    """A line with a list to choose from."""

    def __init__(self, page: ttk.Frame, title: str, on_choose: Callable[[str], None]) -> None:
        self.box = ttk.Combobox(page, state="readonly", height=16)
        self.box.bind("<<ComboboxSelected>>", lambda _: on_choose(self.box.get()))
        self.box.bind("<MouseWheel>", lambda _: "break")  # or scrolling past it would change the job
        super().__init__(page, title, self.box)

    def show(self, choices: Iterable[str], chosen: str, is_open: bool) -> None:
        self.box.configure(values=list(choices))
        self.box.set(chosen)
        self.box.selection_clear()
        set_enabled(self.box, is_open)

    def drop_down(self) -> None:
        self.box.tk.call("ttk::combobox::Post", self.box)


class Question(ttk.Frame):
    """Asks whether to store people's names, and gives the column its role."""

    def __init__(self, parent: tk.Misc, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        self.label = WrappingLabel(self, style=Tone.BAD)
        self.label.grid(columnspan=2, sticky="ew")
        self.answers = {}
        for column, (role, text) in enumerate(_REPLIES.items()):
            self.answers[role] = ttk.Button(self, text=text, command=partial(self._answer, role))
            self.answers[role].grid(row=1, column=column, sticky="e", padx=(em(0.4), 0), pady=(em(0.3), 0))
        self.columnconfigure(0, weight=1)

    def show(self) -> None:
        name = self._settings.roles.question
        self.label.configure(text=question_text(name) if name else "")
        set_shown(self, bool(name))

    def _answer(self, role: ListedRole) -> None:
        if name := self._settings.roles.question:
            self._settings.assign([name], role)


class JobPage(ttk.Frame):
    """It holds no setting of its own: each choice sets a role or an option."""

    def __init__(self, parent: tk.Misc, settings: Settings) -> None:
        super().__init__(parent, padding=em(0.6))
        self._settings = settings
        self._decisions = Decisions()
        self._is_open = True
        self.target = Choice(self, "Predict", settings.choose_target)
        self.answer = Choice(self, "As", lambda words: settings.change(self._decisions.answers[words]))
        self.layout = Choice(self, "Learn", settings.choose_layout)
        self.test = Choice(self, "Test on", settings.choose_test)
        self._add_horizon()
        self.question = Question(self, settings)
        self.question.grid(columnspan=2, sticky="ew")
        ttk.Label(self, text="What xlnn decided", font=BOLD).grid(columnspan=2, sticky="w", pady=em(0.3))
        self.decided = TextPanel(self)
        self.decided.grid(columnspan=2, sticky="nsew")
        self.rowconfigure(self.decided.grid_info()["row"], weight=1)
        self.more = ttk.Button(self, text="More options", command=settings.pages.reveal)
        self.more.grid(columnspan=2, sticky="w", pady=(em(0.5), 0))
        self.columnconfigure(1, weight=1)

    def _add_horizon(self) -> None:
        frame = ttk.Frame(self)
        self.horizon = TextField(frame, self._settings.pages.fields["horizon"].variable)
        self.horizon.widget.pack(side="left")
        self._period = ttk.Label(frame)
        self._period.pack(side="left", padx=em(0.4))
        self._horizon_line = Line(self, "Forecast", frame)
        self._horizon_line.set_shown(False)

    def show(self, is_open: bool) -> None:
        settings = self._settings
        self._is_open = is_open
        self.target.show(settings.possible_targets(), listed(settings.roles.targets), is_open)
        self._show_answers()
        layouts, layout = settings.layouts()
        self.layout.show(layouts, layout, is_open)
        self.layout.set_shown(bool(layouts))
        self.test.show(*settings.roles.tests(), is_open)
        self.horizon.enable(is_open, "automatic")
        self.question.show()

    def await_decisions(self) -> None:
        """A large table takes a while, in which the old decisions would mislead."""
        self._decisions = Decisions()
        self.decided.clear()
        self.decided.write("Reading the table…", "aside")
        self._show_answers()

    def show_decisions(self, decisions: Decisions) -> None:
        self._decisions = decisions
        self.decided.clear()
        if decisions.refusal:
            self._write(decisions.refusal, "warning")
        else:  # only now, or the line would vanish under a half-typed horizon
            self._horizon_line.set_shown(bool(decisions.period))
            self._period.configure(text=f"periods of {decisions.period}")
        for line in decisions.lines:
            self._write(line)
        for option in self._settings.changed_options():
            if decisions.refusal or option.name not in _HAVE_A_LINE:
                undo = partial(self._when_open, self._settings.reset, option)
                self.decided.write(Message(option, " is set. "), "aside", last_link=("Undo", undo))
        self._show_answers()

    def _show_answers(self) -> None:
        answers = self._decisions.answers
        self.answer.show(answers, next(iter(answers), ""), self._is_open and len(answers) > 1)

    def _write(self, line: str, *tags: str) -> None:
        def link(option: Option) -> Callable[[], None] | None:
            if option == Option("target"):
                return self.target.drop_down
            if not self._settings.offers(option):
                return None
            return partial(self._when_open, self._settings.apply, option)

        self.decided.write(line, *tags, link=link)

    def _when_open(self, action: Callable[[Option], None], option: Option) -> None:
        if self._is_open:
            action(option)
