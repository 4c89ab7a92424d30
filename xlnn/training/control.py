"""Watching and steering a training, safely from another thread."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from xlnn.errors import OptionError, TrainingCancelledError
from xlnn.messages import Option, listed
from xlnn.options import TrainOptions
from xlnn.training.history import Epoch

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    """One report of how far a job has come."""

    stage: str
    """What the job is doing, such as "Testing, part 2 of 5"."""
    activity: str
    """What the recipe is doing within the stage. A new stage or activity starts a new cost curve."""
    share: float
    """How much of the whole job is done, from 0 to 1."""
    epoch: Epoch | None


class Control:
    """Reports progress, and lets training be paused, changed, finished early or cancelled."""

    def __init__(self, on_progress: Callable[[Progress], None] = lambda progress: None) -> None:
        self._on_progress = on_progress
        self._running = threading.Event()
        self._running.set()
        self._stage = "Training"
        self._start = 0.0
        self._end = 1.0
        self._cancelled = False
        self._options: TrainOptions | None = None
        self.finishing = False
        """Whether training should end now, with the best network so far."""
        self.changes: Mapping[str, Any] = {}
        """Every changeable option that the user has changed, with its latest value."""

    def pause(self) -> None:
        """Hold the training at its next checkpoint."""
        self._running.clear()

    def resume(self, **changes: Any) -> None:
        """Go on, with any changed hyperparameters. A bad one raises OptionError, and nothing changes."""
        specs = TrainOptions.specs()
        parsed = TrainOptions.parse_each(changes)
        for name in parsed:
            if not specs[name].changeable:
                changeable = listed([other for other in specs if specs[other].changeable], most=len(specs))
                raise OptionError(
                    Option(name), f" cannot be changed during training. These can: {changeable}."
                )
        if self._options:
            replace(self._options, **parsed)  # refuses an option that the recipe has no use for
        self.changes = {**self.changes, **parsed}
        self._running.set()

    def finish(self) -> None:
        """End the training with the best network so far."""
        self.finishing = True
        self._running.set()

    def cancel(self) -> None:
        """End the training with TrainingCancelledError."""
        self._cancelled = True
        self._running.set()

    def begin_fit(self, options: TrainOptions) -> None:
        """Take the options that changes must agree with, and check the changes that were made beforehand."""
        self._options = replace(options, **self.changes)

    def begin_stage(self, stage: str, start: float, end: float) -> None:
        """Say that the work to come takes the job from share `start` to share `end`."""
        self._stage = stage
        self._start = start
        self._end = end

    def checkpoint(self, activity: str, share: float, epoch: Epoch | None = None) -> None:
        """Report the share of the stage that is done, then wait while paused."""
        self._on_progress(
            Progress(self._stage, activity, self._start + share * (self._end - self._start), epoch)
        )
        self.wait_while_paused()

    def wait_while_paused(self) -> None:
        """Wait, and raise TrainingCancelledError once the training is cancelled."""
        self._running.wait()
        if self._cancelled:
            raise TrainingCancelledError("Training was cancelled.")

    def until_finished(self, items: Iterable[Item], *, at_least_one: bool = False) -> Iterator[Item]:
        """The items, until told to finish. No further item is then drawn from them."""
        if self.finishing and not at_least_one:
            return
        for item in items:
            yield item
            if self.finishing:
                return
