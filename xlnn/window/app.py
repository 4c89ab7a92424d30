"""The training window: how it opens, what each button does, and what shows as a result."""

import gc
import logging
import signal
from dataclasses import replace
from pathlib import Path
from tkinter import ttk
from types import TracebackType

from xlnn.api import Model
from xlnn.errors import DataError, QuestionError, XlnnError
from xlnn.files import next_free_path
from xlnn.messages import Message, in_plain_words, worded
from xlnn.optimisation import Aims
from xlnn.options import TrainOptions
from xlnn.tables import Table
from xlnn.window import dialogs
from xlnn.window.best_form import BestForm
from xlnn.window.decisions import Decisions
from xlnn.window.delivery import Destination, FileDestination
from xlnn.window.form import CHANGEABLE, SPECS
from xlnn.window.layout import Layout, Tabs
from xlnn.window.session import Phase, Session
from xlnn.window.settings import Settings
from xlnn.window.toolkit import Tone, bind_shortcut, em, hidden_root, is_mac, new_window, present, raise_page

_POLL_MS = 80
_OPEN_FIELDS = {Phase.READY: tuple(SPECS), Phase.TRAINED: tuple(SPECS), Phase.PAUSED: CHANGEABLE}
_GUIDANCE = {
    Phase.READY: "Check what to predict, and click Train. The rest can stay as it is.",
    Phase.TRAINING: "Pause to change the options. Finish saves the best network so far.",
    Phase.PAUSED: "Change any of the open options, and click Continue.",
    Phase.TRAINED: "Click Finish to save this network, or change something and train again.",
}


def open_window(table: Table, options: TrainOptions, destination: Destination) -> Model | None:
    """Wait until the window is closed, and give the network if it was saved. Call it on the main thread."""
    opened = TrainingWindow(table, options, destination)
    session = opened.session
    # Ctrl-C in the terminal is a request to close. As an exception it would only break Tk's next callback.
    handler = signal.signal(signal.SIGINT, lambda *_: opened.window.after_idle(opened.close))
    try:
        opened.window.wait_window()
        return session.model if session.phase is Phase.DELIVERED else None
    finally:
        signal.signal(signal.SIGINT, handler)
        session.close()


def train_to_file(table: Table, options: TrainOptions, data_path: Path) -> Model | None:
    return open_window(table, options, FileDestination(data_path))


class TrainingWindow:
    """Joins the settings, the session and the layout, and answers the buttons."""

    def __init__(self, table: Table, options: TrainOptions, destination: Destination) -> None:
        self._destination = destination
        self.session = Session()
        self.window = new_window(f"xlnn: {destination.title}")
        body = ttk.Frame(self.window, padding=em(0.8))
        body.pack(fill="both", expand=True)
        tabs = Tabs(body)
        self.settings = Settings(tabs.left, tabs.right, table, options, destination, self._show_phase)
        actions = {
            "train": self._train,
            "pause": self._pause_or_continue,
            "finish": self._finish,
            "save": self._save_as,
            "best": self._find_best,
            "cancel": self._cancel,
        }
        self.layout = Layout(body, tabs, self.settings, actions, len(table))
        self._opened_with = self._training_with = self._trained_with = self.settings.snapshot()
        self._previewed: object = None
        self._is_asking = False
        self._timer = self.window.after(_POLL_MS, self._tick)
        self._bind_keys()
        self._show_phase()
        present(self.window, self.layout.buttons.main, size=(em(64), em(37)))

    def _bind_keys(self) -> None:
        window = self.window
        window.protocol("WM_DELETE_WINDOW", self.close)
        bind_shortcut(window, "<Escape>", self._cancel)
        hidden_root().report_callback_exception = self._show_exception
        if is_mac(window):
            window.tk.createcommand("::tk::mac::Quit", self.close)

    def _train(self) -> None:
        table = self.settings.table()
        options = self.settings.options()
        gc.collect()  # now, as Tk's leftovers must not be freed on the training thread
        self.session.train(table, options, self.settings.earlier)
        self._training_with = self.settings.snapshot()
        self._enter_phase()

    def _pause_or_continue(self) -> None:
        if self.session.phase is Phase.TRAINING:
            self.session.pause()
            self.settings.pages.turn_to("step")
        else:
            assert self.session.run
            self.session.resume(self.settings.options())
            self.settings.show_options(self.session.run.options, CHANGEABLE)
            self._training_with = self.settings.snapshot()
        self._enter_phase()

    def _finish(self) -> None:
        if self.session.run:
            self.session.finish_early()
            self._enter_phase()
        elif not self._is_edited() or self._agrees(
            "The settings have changed since this network was trained. Save it without those changes?"
        ):
            self._deliver()

    def _deliver(self) -> None:
        model = self.session.model
        assert model
        question = self._destination.question(model)
        if question and not self._agrees(question):
            return
        self._say("Saving…")
        self.window.update_idletasks()
        try:
            message = self._destination.deliver(model)
        except XlnnError as error:
            self.layout.buttons.offer("save")
            self._say(Message(error.message, " Click Finish to try again, or Save as."), Tone.BAD)
        else:
            self._confirm(message)

    def _save_as(self) -> None:
        assert self.session.model
        kinds = [("Excel workbook", "*.xlsx"), ("Text to paste into Excel", "*.txt")]
        suggestion = next_free_path(Path.home() / "xlnn")
        if path := dialogs.ask_file_to_save("Save the network", kinds, suggestion, self.window):
            replace(self.session.model, sources=(self._destination.source,)).save(path, force=True)
            self._confirm(f"Saved as {path}.")

    def _confirm(self, message: str) -> None:
        self.session.mark_delivered()
        self._enter_phase()
        self._say(message, Tone.GOOD)
        assert self.session.model
        # In Excel the ribbon has this button, and a forecast has no settings to choose.
        if isinstance(self._destination, FileDestination) and not self.session.model.trained.outlook:
            self.layout.buttons.offer("best")

    def _find_best(self) -> None:
        destination = self._destination
        assert self.session.model and isinstance(destination, FileDestination)
        trained = self.session.model.trained
        table = self.settings.table()

        def solve(aims: Aims) -> None:
            self._say(destination.deliver_best(trained, table, aims), Tone.GOOD)

        BestForm(trained.predictor.coding, solve, self.window)

    def _cancel(self) -> None:
        if not self.session.run:
            self.close()
        elif self._agrees("Stop this training, and discard what it has learned?"):
            self.session.cancel()
            self._enter_phase()

    def close(self) -> None:
        question = self.session.question_on_closing()
        if self.session.phase is Phase.READY and self.settings.snapshot() != self._opened_with:
            question = "Close the window, and discard the roles and options that you have set?"
        if not question or self._agrees(question):
            self.window.after_cancel(self._timer)
            self.window.destroy()

    def _agrees(self, question: str) -> bool:
        """The window stands still meanwhile, so that the question is still true when it is answered."""
        if self._is_asking:  # on Linux the title bar's close button works even behind a dialog
            return False
        self._is_asking = True
        try:
            return dialogs.ask_yes_no(question, self.window)
        finally:
            self._is_asking = False

    def _tick(self) -> None:
        self._timer = self.window.after(_POLL_MS, self._tick)
        if self.session.run and not self._is_asking:
            self._poll()
        if decisions := self.session.take_preview():
            self.layout.job.show_decisions(decisions)

    def _poll(self) -> None:
        was_finishing = self.session.phase is Phase.FINISHING
        if not self.session.poll():
            self._show_progress()
            return
        self._trained_with = self._training_with
        self._enter_phase()
        if was_finishing:
            self._deliver()

    def _is_edited(self) -> bool:
        return self.settings.snapshot() != self._trained_with

    def _enter_phase(self) -> None:
        self._show_phase()
        raise_page(self.settings.columns if self.session.phase is Phase.READY else self.layout.results)
        self.layout.buttons.main.focus_set()

    def _show_phase(self) -> None:
        session = self.session
        settings = self.settings
        layout = self.layout
        in_force = session.run.in_force() if session.run else {}
        settings.enable(_OPEN_FIELDS.get(session.phase, ()), in_force)
        layout.buttons.show(session.phase, self._is_edited())
        is_open = session.phase in (Phase.READY, Phase.TRAINED)
        layout.job.show(is_open)
        layout.heading.configure(text=settings.roles.summary())
        self._show_progress()
        new = session.model.trained if session.model else None
        last_try = session.last_try.trained if session.last_try else None
        layout.show_plot(bool(session.run), new)
        if session.run:
            layout.findings.explain_curve()
        else:
            layout.findings.show(new, last_try, settings.earlier)
        if is_open and settings.snapshot() != self._previewed:
            self._preview()
        if session.phase is Phase.READY and settings.earlier:
            self._say(
                f"The choices start as they were for {settings.earlier.record.options.name}. Click Train."
            )
        else:
            self._say(_GUIDANCE.get(session.phase, ""))

    def _preview(self) -> None:
        self._previewed = self.settings.snapshot()
        try:
            table = self.settings.table()
            options = self.settings.options()
        except XlnnError as error:  # an option is half typed, or a question is open
            self.session.drop_preview()
            self.layout.job.show_decisions(Decisions(refusal=error.message))
        else:
            self.layout.job.await_decisions()
            gc.collect()
            self.session.preview(table, options)

    def _show_progress(self) -> None:
        session = self.session
        layout = self.layout
        layout.status.configure(text=session.status())
        layout.progress.configure(value=session.run.progress.share if session.run else bool(session.model))
        layout.plot.show(session.curve)

    def _show_exception(
        self, _kind: type[BaseException], error: BaseException, _: TracebackType | None
    ) -> None:
        """Tk sends here whatever a button, a key or the end of training raises."""
        self._enter_phase()
        self._say(explain(error), Tone.BAD)
        if isinstance(error, QuestionError):
            raise_page(self.layout.job)
        if isinstance(error, XlnnError):
            self.settings.point_at_cause(error.message)

    def _say(self, message: str, tone: Tone = Tone.MUTED) -> None:
        self.layout.say(worded(message, in_plain_words), tone)


def explain(error: BaseException) -> str:
    """What the window says of an error. One that is xlnn's own fault is also logged."""
    if isinstance(error, DataError):
        return Message(error.message, " If you change the table, open this window again.")
    if isinstance(error, XlnnError):
        return error.message
    if isinstance(error, MemoryError):
        return "There is not enough memory. Close other programs, or use fewer rows or columns."
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return (
        f"xlnn met a fault of its own ({type(error).__name__}: {error}). Try other settings, and report it."
    )
