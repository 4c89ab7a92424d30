"""Five networks of one family, each blind to one fold, trained under an ever weaker penalty.

Each strength starts from the weights of the one before, so the whole path costs little more than one fit.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.auto.candidate import Trainer
from xlnn.training.auto.families import Family
from xlnn.training.auto.features import Basis, Features
from xlnn.training.auto.gates import GatedAdam
from xlnn.training.auto.joining import Matrices, followed_by, side_by_side
from xlnn.training.auto.logarithm import Logarithm
from xlnn.training.auto.pace import paced
from xlnn.training.auto.starting import initialised, rates_for
from xlnn.training.auto.study import FOLDS, Study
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
_WORSE = 1.006
"""A rise in held-out squared error that ends the path."""
_SHIFT, _HEADROOM = 0.1, 2
_MEASURED_ROWS, _MEASUREMENTS = 512, 3


@dataclass(frozen=True, eq=False)
class Committee:
    family: Family
    frame: Frame
    features: Features
    logarithm: Logarithm | None
    stack: Stack
    gates: Array
    held_out: Floats
    """(rows, outputs). The output sums for each of the study's rows, from the member blind to it."""
    strength: float = 1.0
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()

    @classmethod
    def search(cls, family: Family, study: Study, basis: Basis, trainer: Trainer, activity: Activity) -> Self:
        """The committee at the strength of penalty that does best on held-out rows."""
        features, problem = Features(basis, family), study.problem
        logarithm = (
            Logarithm.suiting(problem, study.frame.outputs, _SHIFT, _HEADROOM) if family.logarithm else None
        )
        stack = initialised(family, features, problem, FOLDS, trainer.rng)
        gates = np.ones_like(stack.layers[0][:, :1])
        best = latest = cls(family, study.frame, features, logarithm, stack, gates, np.empty(0))
        examples, least = latest._examples(problem), math.inf
        learner = latest._learner(examples.only(~study.held_out), trainer)
        learner.watched = examples.only(study.held_out)
        for place, strength in enumerate(_STRENGTHS):
            latest = replace(latest, strength=strength)._trained(
                learner, trainer, activity.part(place, len(_STRENGTHS))
            )
            sums = study.own_fold(learner.sums())
            sums = logarithm.undo(sums) if logarithm else sums
            miss = study.misses(sums).mean()
            if miss < least or not place:
                best, least = replace(latest._copy(), held_out=sums), miss
            if miss > least * _WORSE or trainer.control.finishing:
                break
        return best

    @property
    def name(self) -> str:
        return self.family.name

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        fresh = self._copy(self.family.kept)
        fresh = fresh._trained(fresh._learner(fresh._examples(problem), trainer), trainer, activity)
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

    def _examples(self, problem: Problem) -> Examples:
        targets = (self.logarithm or self.frame.outputs).apply(problem.targets)
        return Examples(problem.inputs, targets, self.features.prepare, np.float32)

    def _learner(self, examples: Examples, trainer: Trainer) -> Learner:
        rates = rates_for(self.stack, self.family, self.features)
        gate_rate = self.family.gate_rate * math.sqrt(self.features.variance)
        adam: Optimiser = (
            GatedAdam(self.stack, self.gates, rates, gate_rate)
            if gate_rate
            else Adam(self.stack.values, self.stack.is_weight, rates, slice(self.stack.layers[0].size))
        )
        learner = Learner(self.stack, natural_cost(self.frame.output), adam, examples, trainer.rng)
        learner.most_measured = _MEASURED_ROWS
        return learner

    def _trained(self, learner: Learner, trainer: Trainer, activity: Activity) -> Self:
        rows, family = len(learner.examples), self.family
        settings = replace(
            paced(rows, family.epochs),
            step=float(f"{family.step / math.sqrt(self.features.variance):.2g}"),
            l1=float(f"{self.strength * family.l1 * learner.cost.slope_factor / math.sqrt(rows):.2g}"),
            decay=self.strength * family.decay,
            masking=self.strength * family.masking,
        )
        gap = math.ceil(settings.epochs / _MEASUREMENTS)
        run = trainer.run(
            learner, settings, replace(activity, epochs_before=epochs_in(self.history), gap=gap)
        )
        remarks = trainer.remarks_on(run, learner, self.frame.output)
        return replace(self, history=self.history + run.history, remarks=remarks)
