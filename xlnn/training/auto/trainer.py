"""What every run of one fit shares."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xlnn.messages import Message, Option
from xlnn.network import Output
from xlnn.training import wording
from xlnn.training.control import Control
from xlnn.training.learner import Learner
from xlnn.training.loop import Activity, Learning, Loop, Run
from xlnn.training.settings import Settings


@dataclass(frozen=True)
class Trainer:
    """Runs the loop as the user asked for it."""

    given: dict[str, Any]
    control: Control
    rng: np.random.Generator

    @property
    def tuned(self) -> dict[str, Any]:
        """Every hyperparameter that the user has set, before training or during it."""
        return {**self.given, **self.control.changes}

    def run(self, learner: Learning, settings: Settings, activity: Activity) -> Run:
        return Loop(learner, settings.obeying(self.given), self.control, activity).run()

    def remarks_on(self, run: Run, learner: Learner, output: Output) -> tuple[str, ...]:
        """With xlnn's own step, learning nothing means that there is nothing to learn, not a stall."""
        if "step" not in self.tuned:
            return run.remarks
        return wording.remarks_on(
            run, learner, output, Message("Change ", Option("step"), ", or leave it out.")
        )
