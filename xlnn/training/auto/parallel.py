"""Running a search's independent parts on several cores, with the same result as on one."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TypeVar

from xlnn.training.auto.trainer import Trainer
from xlnn.training.control import Control, Progress
from xlnn.training.loop import Activity

Result = TypeVar("Result")
Task = Callable[[Trainer, Activity], Result]

_LEAST_WORK = 4_000_000
"""Rows times features. Below it, threads mostly wait for each other to leave Python."""


def workers_for(work: int) -> int:
    return (os.cpu_count() or 1) if work >= _LEAST_WORK else 1


def run_all(
    tasks: Sequence[Task[Result]], trainer: Trainer, activity: Activity, workers: int
) -> list[Result]:
    """Each task has random numbers of its own. Only those that run in this thread report their progress."""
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
