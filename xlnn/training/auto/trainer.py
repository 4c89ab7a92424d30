"""Runs a fit's training loops: with the user's options, and at a pace that suits the table."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlnn.messages import Message, Option
from xlnn.training.control import Control
from xlnn.training.learner import Learner
from xlnn.training.loop import Activity, Loop, LoopResult, Trainable
from xlnn.training.optimisers import Hyperparameters

_MIDDLING_ROWS = 3000
_FEWER_EPOCHS_POWER = 0.6
"""Beyond a middling table, the epochs fall as this power of the rows."""
_BATCHES = 8
"""The batches in an epoch, as far as the limits on their rows allow."""
_FEWEST_BATCH_ROWS = 16
_MOST_BATCH_ROWS = 256
_MOMENTUM = 0.9


@dataclass(frozen=True)
class Trainer:
    """The user's hyperparameters, the control and the random numbers that all runs of one fit share."""

    given: dict[str, Any]
    control: Control
    rng: np.random.Generator

    @property
    def tuned(self) -> dict[str, Any]:
        """Every hyperparameter that the user has set, before training or during it."""
        return {**self.given, **self.control.changes}

    def run(self, learner: Trainable, settings: Hyperparameters, activity: Activity) -> LoopResult:
        """Train, with the user's hyperparameters in place of these."""
        return Loop(learner, settings.overridden_by(self.given), self.control, activity).run()

    def report(self, activity: str, share: float) -> None:
        """A checkpoint in work that is no run. Once told to finish, the work winds up unreported."""
        if not self.control.finishing:
            self.control.checkpoint(activity, share)

    def remarks_on(self, run: LoopResult, learner: Learner) -> tuple[str, ...]:
        """The run's remarks. With xlnn's own step, learning nothing means nothing to learn, not a stall."""
        if "step" not in self.tuned:
            return run.remarks
        return run.remarks_or_stall(
            learner.constant_cost(), Message("Change ", Option("step"), ", or leave it out.")
        )


def paced(rows: int, epochs: int) -> Hyperparameters:
    """The batch size and epochs for a table. `epochs` is for a middling one: a larger table needs fewer."""
    batch_rows = min(max(rows // _BATCHES, _FEWEST_BATCH_ROWS), _MOST_BATCH_ROWS)
    batches = max(1, rows // batch_rows)
    stretch = min(1, _MIDDLING_ROWS / rows) ** _FEWER_EPOCHS_POWER * max(1, _BATCHES / batches)
    return Hyperparameters(
        math.ceil(epochs * stretch), step=0, batch=math.ceil(rows / batches), momentum=_MOMENTUM
    )
