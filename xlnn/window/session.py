"""The state of the window's training, from Train to Finish. No Tk."""

import math
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from queue import SimpleQueue

from xlnn.api import Model, train_table
from xlnn.job import Trained
from xlnn.options import TrainOptions
from xlnn.tables import Table
from xlnn.training import Control, Epoch, Progress
from xlnn.window.decisions import Decisions, decide
from xlnn.window.form import CHANGEABLE

Point = tuple[int, float]


class Phase(Enum):
    READY = auto()
    TRAINING = auto()
    PAUSED = auto()
    FINISHING = auto()
    TRAINED = auto()
    DELIVERED = auto()


@dataclass
class Curve:
    """The costs of one fit, epoch by epoch."""

    epochs: list[Epoch] = field(default_factory=list)
    changes: list[int] = field(default_factory=list)
    """The epochs after which the user changed an option."""

    @property
    def last(self) -> int:
        return self.epochs[-1].number if self.epochs else 0

    def lines(self) -> tuple[list[Point], list[Point]]:
        """The training and the validation costs, without those that cannot be drawn."""
        return (
            _finite((epoch.number, epoch.cost) for epoch in self.epochs),
            _finite((epoch.number, epoch.validation_cost) for epoch in self.epochs),
        )


def _finite(points: Iterable[tuple[int, float | None]]) -> list[Point]:
    return [(number, cost) for number, cost in points if cost is not None and math.isfinite(cost)]


class BackgroundRun:
    """One training. Its thread only queues reports, which the window's thread takes in with `catch_up`."""

    def __init__(
        self, worker: ThreadPoolExecutor, table: Table, options: TrainOptions, replaced: Trained | None = None
    ) -> None:
        self._reports: SimpleQueue[Progress] = SimpleQueue()
        self.control = Control(self._reports.put)
        self.options = options
        self.progress = Progress("Preparing the rows", "", 0.0, None)
        self.curve = Curve()
        self._curve_of = ("", "")
        self.outcome: Future[Model] = worker.submit(train_table, table, options, self.control, replaced)

    def catch_up(self) -> None:
        for _ in range(self._reports.qsize()):
            self.progress = report = self._reports.get()
            if not report.epoch:
                continue
            if (report.stage, report.activity) != self._curve_of or report.epoch.number < self.curve.last:
                self.curve = Curve()
                self._curve_of = (report.stage, report.activity)
            self.curve.epochs.append(report.epoch)

    def resume(self, options: TrainOptions) -> None:
        """Take up the changeable options. One that was emptied stays as it was."""
        values = {name: getattr(options, name) for name in CHANGEABLE}
        changes = {
            name: new for name, new in values.items() if new not in (None, getattr(self.options, name))
        }
        self.options = replace(self.options, **changes)
        if changes and self.curve.epochs:
            self.curve.changes.append(self.curve.last)
        self.control.resume(**changes)

    def in_force(self) -> dict[str, object]:
        """The hyperparameters of the latest epoch, which the recipe may have chosen itself."""
        latest = vars(self.curve.epochs[-1]) if self.curve.epochs else {}
        return {name: _rounded(latest[name]) for name in CHANGEABLE if name in latest}


def _rounded(value: object) -> object:
    return float(f"{value:.3g}") if isinstance(value, float) else value


class Session:
    """The window's trainings. A trained network is kept until another is ready, in case a run fails."""

    def __init__(self) -> None:
        # One thread, so that a cancelled run ends before the next starts.
        self._worker = ThreadPoolExecutor(1, "xlnn-training")
        self._final_curve = Curve()
        self._preview: Future[Decisions] | None = None
        self.phase = Phase.READY
        self.run: BackgroundRun | None = None
        self.model: Model | None = None
        self.last_try: Model | None = None
        """The model before `model`."""

    @property
    def curve(self) -> Curve:
        return self.run.curve if self.run else self._final_curve

    def preview(self, table: Table, options: TrainOptions) -> None:
        """Start on the plan for these settings, in place of any earlier ones'."""
        self.drop_preview()
        self._preview = self._worker.submit(decide, table, options)

    def drop_preview(self) -> None:
        if self._preview:
            self._preview.cancel()
        self._preview = None

    def take_preview(self) -> Decisions | None:
        """The plan's decisions, once, when they are ready."""
        preview = self._preview
        if preview is None or not preview.done():
            return None
        self._preview = None
        return preview.result()

    def train(self, table: Table, options: TrainOptions, replaced: Trained | None = None) -> None:
        self.run = BackgroundRun(self._worker, table, options, replaced)
        self.phase = Phase.TRAINING

    def pause(self) -> None:
        assert self.run
        self.run.control.pause()
        self.phase = Phase.PAUSED

    def resume(self, options: TrainOptions) -> None:
        assert self.run
        self.run.resume(options)
        self.phase = Phase.TRAINING

    def finish_early(self) -> None:
        assert self.run
        self.run.control.finish()
        self.phase = Phase.FINISHING

    def cancel(self) -> None:
        if self.run:
            self.run.control.cancel()
            self._end_run()

    def poll(self) -> bool:
        """Whether the run has just ended with a new model. Raises whatever else ended it."""
        assert self.run
        run = self.run
        is_done = run.outcome.done()  # asked first, so that no last report is missed
        run.catch_up()
        if not is_done:
            return False
        try:
            model = run.outcome.result()
            self.last_try = self.model
            self.model = model
        finally:
            self._end_run()
        history = list(self.model.trained.history)
        self._final_curve = Curve(history, run.curve.changes if history[-1:] == run.curve.epochs[-1:] else [])
        return True

    def mark_delivered(self) -> None:
        self.phase = Phase.DELIVERED

    def close(self) -> None:
        self.cancel()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def question_on_closing(self) -> str | None:
        """What to ask before closing, if that would lose anything."""
        if self.phase is Phase.DELIVERED:
            return None
        if self.model:
            return (
                "The trained network has not been saved: Finish does that. Close the window and discard it?"
            )
        return "Stop training, discard what it has learned, and close the window?" if self.run else None

    def status(self) -> str:
        if not self.run:
            return "Training is done" if self.model else "Ready to train"
        if self.phase is Phase.FINISHING:
            return "Finishing with the best network so far…"
        progress = self.run.progress
        curve = self.run.curve
        doing = ": ".join(dict.fromkeys(filter(None, [progress.stage, progress.activity])))
        parts = ["Paused" if self.phase is Phase.PAUSED else doing]
        if curve.last:
            parts.append(f"epoch {curve.last:,}")
        return f"{progress.share:.0%}  ·  {', '.join(parts)}"

    def _end_run(self) -> None:
        self.run = None
        self.phase = Phase.TRAINED if self.model else Phase.READY
