"""A committee that learns only what a linear model misses.

Tanh neurons level off beyond the training rows. Where a line explains nearly all, this keeps its trend.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.network import Scaling
from xlnn.training.auto.committee import Committee
from xlnn.training.auto.families import Family
from xlnn.training.auto.joining import Matrices, side_by_side
from xlnn.training.auto.ridge import Ridge
from xlnn.training.auto.study import Study
from xlnn.training.auto.trainer import Trainer
from xlnn.training.history import Epoch
from xlnn.training.loop import Activity
from xlnn.training.problem import Problem

_MOST_UNEXPLAINED = 0.1


def has_trend(line: Ridge, study: Study) -> bool:
    return bool(study.misses(line.held_out).mean() / line.held_out.shape[1] < _MOST_UNEXPLAINED)


@dataclass(frozen=True, eq=False)
class Trended:
    line: Ridge
    committee: Committee
    spread: float
    """Of what the line misses."""
    held_out: Floats

    @classmethod
    def search(cls, line: Ridge, family: Family, study: Study, trainer: Trainer, activity: Activity) -> Self:
        missed = study.frame.outputs.apply(study.problem.targets) - line.held_out
        spread = float(missed.std()) or 1.0
        frame = replace(study.frame, outputs=Scaling.identity(missed.shape[1]))
        rest = replace(study, problem=replace(study.problem, targets=missed / spread), frame=frame)
        committee = Committee.search(family, rest, line.basis, trainer, activity)
        return cls(line, committee, spread, line.held_out + spread * committee.held_out)

    @property
    def history(self) -> tuple[Epoch, ...]:
        return self.committee.history

    @property
    def remarks(self) -> tuple[str, ...]:
        return self.committee.remarks

    @property
    def networks(self) -> int:
        return self.committee.networks

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        line = self.line.refitted(problem, trainer, activity)
        rest = replace(problem, targets=line.missed(problem) / self.spread)
        return replace(self, line=line, committee=self.committee.refitted(rest, trainer, activity))

    def matrices(self) -> Matrices:
        return side_by_side([self.line.matrices(), self.committee.matrices()], np.array([1, self.spread]))
