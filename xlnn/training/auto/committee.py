"""Five networks of one family, each blind to one fold, trained under an ever weaker penalty.

Each strength starts from the weights of the one before, so the whole path costs little more than one fit.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.network import Scaling
from xlnn.training.auto.families import Family
from xlnn.training.auto.features import Basis, Features
from xlnn.training.auto.gates import GatedAdam
from xlnn.training.auto.joining import Matrices, followed_by, side_by_side
from xlnn.training.auto.logarithm import Logarithm
from xlnn.training.auto.pace import paced
from xlnn.training.auto.starting import initialised, rates_for
from xlnn.training.auto.study import FOLDS, Study
from xlnn.training.auto.trainer import Trainer
from xlnn.training.costs import natural_cost
from xlnn.training.examples import Examples
from xlnn.training.frame import Frame
from xlnn.training.history import Epoch, epochs_in
from xlnn.training.learner import Learner
from xlnn.training.loop import Activity
from xlnn.training.optimisers import Adam, Optimiser
from xlnn.training.problem import Problem
from xlnn.training.stack import Array, Stack

_STRENGTHS = tuple(0.3**place for place in range(6))
_PROGRESS = 0.995
"""The share of the held-out squared error that a strength must get under for the path to go on."""
_SHIFT, _HEADROOM = 0.1, 2
_MEASURED_ROWS, _ROWS_A_MEASUREMENT = 400, 4000


@dataclass(frozen=True, eq=False)
class Committee:
    family: Family
    frame: Frame
    features: Features
    logarithm: Logarithm | None
    stack: Stack
    gates: Array
    measured: Examples
    """The rows whose cost is shown, the same throughout so that the curve is of one piece."""
    held_out: Floats
    """(rows, outputs). The output sums for each of the study's rows, from the member blind to it."""
    strength: float = 1.0
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()

    @classmethod
    def search(cls, family: Family, study: Study, basis: Basis, trainer: Trainer, activity: Activity) -> Self:
        """The committee at the strength of penalty that does best on held-out rows."""
        features, problem, frame = Features(basis, family), study.problem, study.frame
        logarithm = Logarithm.suiting(problem, frame.outputs, _SHIFT, _HEADROOM) if family.logarithm else None
        stack = initialised(family, features, problem, FOLDS, trainer.rng)
        gates = np.ones_like(stack.layers[0][:, :1])
        examples = _examples(problem, features, logarithm or frame.outputs)
        shown = examples.only(~study.held_out)
        start = cls(
            family, frame, features, logarithm, stack, gates, shown.sample(_MEASURED_ROWS), np.empty(0)
        )
        learner = start._learner(shown, trainer)
        learner.watched = examples.only(study.held_out).sample(_MEASURED_ROWS)
        return start._best_on_path(learner, study, trainer, replace(activity, name=f"Trying {family.name}"))

    @property
    def networks(self) -> int:
        return self.stack.members if self.family.hidden else 0

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        if trainer.control.finishing:
            return self
        fresh = self._copy(self.family.kept)
        examples = _examples(problem, self.features, self.logarithm or self.frame.outputs)
        fresh = fresh._trained(fresh._learner(examples, trainer), trainer, activity)
        return self if trainer.control.finishing else fresh

    def matrices(self) -> Matrices:
        members = [
            [layer[member].astype(np.float64) for layer in self.stack.layers]
            for member in range(self.stack.members)
        ]
        first, *later = side_by_side(members, np.full(len(members), 1 / len(members)))
        network = [self.features.absorbed(first), *later]
        return followed_by(network, self.logarithm.undoing) if self.logarithm else network

    def _copy(self, members: int | None = None) -> Self:
        return replace(self, stack=self.stack.copy(members), gates=self.gates[:members].copy())

    def _best_on_path(self, learner: Learner, study: Study, trainer: Trainer, activity: Activity) -> Self:
        best, latest, least = self, self, math.inf
        for place, strength in enumerate(_STRENGTHS):
            latest = replace(latest, strength=strength)._trained(
                learner, trainer, activity.part(place, len(_STRENGTHS))
            )
            sums = study.own_fold(learner.sums())
            sums = self.logarithm.undo(sums) if self.logarithm else sums
            before, miss = least, study.misses(sums).mean()
            if miss < least or not place:
                best, least = replace(latest._copy(), held_out=sums), miss
            if miss > _PROGRESS * before or trainer.control.finishing:
                break
        return best

    def _learner(self, examples: Examples, trainer: Trainer) -> Learner:
        rates = rates_for(self.stack, self.family, self.features)
        gate_rate = self.family.gate_rate * math.sqrt(self.features.variance)
        adam: Optimiser = (
            GatedAdam(self.stack, self.gates, rates, gate_rate)
            if gate_rate
            else Adam(self.stack.values, self.stack.is_weight, rates, slice(self.stack.layers[0].size))
        )
        learner = Learner(self.stack, natural_cost(self.frame.output), adam, examples, trainer.rng)
        learner.measured = self.measured
        return learner

    def _trained(self, learner: Learner, trainer: Trainer, activity: Activity) -> Self:
        rows, family = len(learner.examples), self.family
        settings = replace(
            paced(rows, family.epochs * FOLDS // self.stack.members),  # fewer members get the others' time
            step=float(f"{family.step / math.sqrt(self.features.variance):.2g}"),
            l1=float(f"{self.strength * family.l1 * learner.cost.slope_factor / math.sqrt(rows):.2g}"),
            decay=self.strength * family.decay,
            masking=self.strength * family.masking,
        )
        gap = min(math.ceil(_ROWS_A_MEASUREMENT / rows), settings.epochs // (2 if self.history else 6) + 1)
        run = trainer.run(
            learner, settings, replace(activity, epochs_before=epochs_in(self.history), gap=gap)
        )
        remarks = trainer.remarks_on(run, learner, self.frame.output)
        return replace(self, history=self.history + run.history, remarks=remarks)


def _examples(problem: Problem, features: Features, scaling: Logarithm | Scaling) -> Examples:
    return Examples(problem.inputs, scaling.apply(problem.targets), features.prepare, np.float32)
