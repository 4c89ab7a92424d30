"""Runs a fit's training loops: with the user's options, at a pace that suits the table, on several cores."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from xlnn.messages import Message, Option
from xlnn.training.control import Control, Progress
from xlnn.training.learner import Learner
from xlnn.training.loop import Activity, Loop, LoopResult, Trainable
from xlnn.training.optimisers import Hyperparameters
from xlnn.training.problem import Problem

_MIDDLING_ROWS = 3000
_BATCHES, _FEWEST_BATCH_ROWS, _MOST_BATCH_ROWS = 8, 16, 256

Result = TypeVar("Result")
Task = Callable[["Trainer", Activity], Result]

_LEAST_WORK = 4_000_000
"""Rows times features. Below it, threads mostly wait for each other to leave Python."""


@dataclass(frozen=True)
class Effort:
    """How much work goes into the steps that gain little at a high price."""

    batch_rows: int
    """Seen by each step that tunes a Gaussian process."""
    neurons: int
    """In the network that copies the processes."""
    real_rows: int
    made_up_rows: int
    """On which one network must match another."""


_FOR_TESTING, _FOR_SAVING = Effort(120, 220, 600, 1100), Effort(450, 480, 900, 3000)


def effort_for(problem: Problem) -> Effort:
    """A job tests up to five networks and saves one, so the scores err a little on the cautious side."""
    return _FOR_SAVING if problem.is_final else _FOR_TESTING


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
        return Loop(learner, settings.overridden_by(self.given), self.control, activity).run()

    def remarks_on(self, run: LoopResult, learner: Learner) -> tuple[str, ...]:
        """With xlnn's own step, learning nothing means that there is nothing to learn, not a stall."""
        if "step" not in self.tuned:
            return run.remarks
        return run.remarks_or_stall(
            learner.constant_cost(), Message("Change ", Option("step"), ", or leave it out.")
        )


def paced(rows: int, epochs: int) -> Hyperparameters:
    """The batch size and epochs for a table. `epochs` is for a middling one: a larger table needs fewer."""
    batches = max(1, rows // min(max(rows // _BATCHES, _FEWEST_BATCH_ROWS), _MOST_BATCH_ROWS))
    stretch = min(1, _MIDDLING_ROWS / rows) ** 0.6 * max(1, _BATCHES / batches)
    return Hyperparameters(math.ceil(epochs * stretch), step=0, batch=math.ceil(rows / batches), momentum=0.9)


def workers_for(work: int) -> int:
    return (os.cpu_count() or 1) if work >= _LEAST_WORK else 1


def run_all(
    tasks: Sequence[Task[Result]], trainer: Trainer, activity: Activity, workers: int
) -> list[Result]:
    """Run independent tasks on several cores, with the same results as on one.

    Each task has random numbers of its own. Only those that run in this thread report their progress.
    """
    trainers = [replace(trainer, rng=rng) for rng in trainer.rng.spawn(len(tasks))]
    own, follower = range(0, len(tasks), workers), _follower_of(trainer.control)
    with ThreadPoolExecutor(max(1, workers - 1)) as pool:
        try:
            others: dict[int, Future[Result]] = {
                place: pool.submit(task, replace(trainers[place], control=follower), activity)
                for place, task in enumerate(tasks)
                if place not in own
            }
            results = {
                place: tasks[place](trainers[place], activity.part(turn, len(own)))
                for turn, place in enumerate(own)
            }
            while wait(others.values(), timeout=0.1).not_done:
                trainer.control.checkpoint(activity.name, activity.end)
            return [results[place] if place in own else others[place].result() for place in range(len(tasks))]
        finally:
            follower.cancel()


def _follower_of(leader: Control) -> Control:
    def follow(progress: Progress) -> None:
        leader.wait_while_paused()
        follower.changes, follower.finishing = leader.changes, leader.finishing

    follower = Control(follow)
    follower.changes, follower.finishing = leader.changes, leader.finishing
    return follower
