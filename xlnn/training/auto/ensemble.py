"""Five networks of one family, each with one fold held out, trained under an ever weaker penalty.

Each strength starts from the weights of the one before, so the whole path costs little more than one fit.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.model import Network, Scaling
from xlnn.training.auto.families import Basis, Family, Features
from xlnn.training.auto.trainer import Trainer, paced
from xlnn.training.auto.validation import FOLDS, CrossValidation
from xlnn.training.history import Epoch, epochs_in
from xlnn.training.learner import Learner, constant_sums, natural_cost
from xlnn.training.logarithm import LogTransform
from xlnn.training.loop import Activity, LoopResult
from xlnn.training.optimisers import Adam, GatedAdam, Optimiser
from xlnn.training.problem import Problem
from xlnn.training.scaling import Examples, Scaler
from xlnn.training.stack import Array, Stack

_STRENGTHS = tuple(0.3**power for power in range(6))
"""The path of penalties, as shares of a family's strongest."""
_PROGRESS = 0.995
"""The share of the held-out squared error that a strength must get under for the path to go on."""
_LOG_SHIFT = 0.1
"""The share of the mean that is added to a target before its logarithm, so that it may be 0."""
_LOG_HEADROOM = 2
"""No prediction from a logarithm can pass this multiple of the largest target."""
_MEASURED_ROWS = 400
"""The cost curve is only shown, so a sample will do for it."""
_ROWS_A_MEASUREMENT = 4000
"""The rows to learn from between two points of the curve."""
_OUTPUT_SPREAD = 0.3
"""The standard deviation of the output layer's starting sums."""
_BIAS_RATE = 0.3
"""A bias's step, as a share of the family's."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The candidate that is the mean of one family's networks."""

    family: Family
    scaler: Scaler
    features: Features
    logarithm: LogTransform | None
    stack: Stack
    gates: Array
    measured: Examples
    """The rows whose cost is shown, the same throughout so that the curve is of one piece."""
    held_out: Floats
    """(rows, outputs). The output sums for each searched row, from the member that held it out."""
    strength: float = 1.0
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()

    @classmethod
    def search(
        cls, family: Family, cv: CrossValidation, basis: Basis, trainer: Trainer, activity: Activity
    ) -> Self:
        """The ensemble at the strength of penalty that does best on held-out rows."""
        features = Features(basis, family)
        problem = cv.problem
        scaler = cv.scaler
        logarithm = (
            LogTransform.suiting(problem, scaler.outputs, _LOG_SHIFT, _LOG_HEADROOM)
            if family.logarithm
            else None
        )
        stack = starting_stack(family, features, problem, FOLDS, trainer.rng)
        gates = np.ones_like(stack.layers[0][:, :1])
        examples = _examples(problem, features, logarithm or scaler.outputs)
        shown = examples.only(~cv.held_out)
        start = cls(
            family, scaler, features, logarithm, stack, gates, shown.sample(_MEASURED_ROWS), np.empty(0)
        )
        learner = start._learner(shown, trainer)
        learner.watched = examples.only(cv.held_out).sample(_MEASURED_ROWS)
        return start._best_on_path(learner, cv, trainer, replace(activity, name=f"Trying {family.name}"))

    @property
    def network_count(self) -> int:
        return self.stack.members if self.family.hidden else 0

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        fresh = self._copy(self.family.kept)
        examples = _examples(problem, self.features, self.logarithm or self.scaler.outputs)
        fresh, run = fresh._trained(fresh._learner(examples, trainer), trainer, activity)
        return self if run.interrupted else fresh

    def as_network(self) -> Network:
        count = self.stack.members
        mean = Network.add([self.stack.member(index) for index in range(count)], np.full(count, 1 / count))
        network = self.features.absorbed(mean)
        return network.chain(self.logarithm.inverse) if self.logarithm else network

    def _copy(self, members: int | None = None) -> Self:
        return replace(self, stack=self.stack.copy(members), gates=self.gates[:members].copy())

    def _best_on_path(
        self, learner: Learner, cv: CrossValidation, trainer: Trainer, activity: Activity
    ) -> Self:
        best = latest = self
        least = math.inf
        for index, strength in trainer.control.until_finished(enumerate(_STRENGTHS), at_least_one=True):
            latest = replace(latest, strength=strength)
            latest, _ = latest._trained(learner, trainer, activity.part(index, len(_STRENGTHS)))
            sums = cv.out_of_fold(learner.sums())
            if self.logarithm:
                logarithm = self.logarithm.unbiased(sums, cv.problem.targets)
                latest = replace(latest, logarithm=logarithm)
                sums = logarithm.undo(sums)
            before = least
            error = cv.squared_errors(sums).mean()
            if error < least or index == 0:
                best = replace(latest._copy(), held_out=sums)
                least = error
            if error > _PROGRESS * before:
                break
        return best

    def _learner(self, examples: Examples, trainer: Trainer) -> Learner:
        rates = _rates(self.stack, self.family, self.features)
        gate_rate = self.family.gate_rate * math.sqrt(self.features.variance)
        adam: Optimiser = (
            GatedAdam(self.stack, self.gates, rates, gate_rate)
            if gate_rate
            else Adam(self.stack.values, self.stack.is_weight, rates, slice(self.stack.layers[0].size))
        )
        learner = Learner(self.stack, natural_cost(self.scaler.output), adam, examples, trainer.rng)
        learner.measured = self.measured
        return learner

    def _trained(self, learner: Learner, trainer: Trainer, activity: Activity) -> tuple[Self, LoopResult]:
        """The ensemble after one run at its strength of penalty, and how that run went."""
        rows = len(learner.examples)
        family = self.family
        step = family.step / math.sqrt(self.features.variance)
        l1 = self.strength * family.l1 * learner.cost.gradient_factor / math.sqrt(rows)
        settings = replace(
            paced(rows, family.epochs * FOLDS // self.stack.members),  # fewer members get the others' time
            step=float(f"{step:.2g}"),  # rounded, as the history shows them
            l1=float(f"{l1:.2g}"),
            decay=self.strength * family.decay,
            masking=self.strength * family.masking,
        )
        points = 2 if self.history else 6  # the cost falls fastest in the first run
        gap = min(math.ceil(_ROWS_A_MEASUREMENT / rows), settings.epochs // points + 1)
        run = trainer.run(
            learner, settings, replace(activity, epochs_before=epochs_in(self.history), gap=gap)
        )
        remarks = trainer.remarks_on(run, learner)
        return replace(self, history=self.history + run.history, remarks=remarks), run


def _examples(problem: Problem, features: Features, scaling: LogTransform | Scaling) -> Examples:
    return Examples(problem.inputs, scaling.apply(problem.targets), features.prepare, np.float32)


def starting_stack(
    family: Family, features: Features, problem: Problem, members: int, rng: np.random.Generator
) -> Stack:
    stack = Stack((len(features.used), *family.hidden, problem.targets.shape[1]), members)
    spreads = [family.weight_spread for _ in family.hidden]
    spreads.append(_OUTPUT_SPREAD if family.hidden else 0)
    for layer, spread, fan in zip(stack.layers, spreads, _fans(family, features), strict=True):
        layer[..., :-1] = rng.normal(0, spread / math.sqrt(fan), layer[..., :-1].shape)
        layer[..., -1] = rng.normal(0, family.bias_spread, layer.shape[:2])
    stack.layers[0][..., :-1] *= features.used
    stack.layers[-1][..., -1] = 0
    if not problem.output.is_regression:
        stack.layers[-1][..., -1] = constant_sums(problem.targets, problem.output)
    return stack


def _rates(stack: Stack, family: Family, features: Features) -> Array:
    """Each weight's step, as a multiple of the first layer's."""
    rates = [math.sqrt(features.variance / fan) for fan in _fans(family, features)]
    if family.hidden:
        rates[-1] *= family.output_rate
    return stack.spread(rates, for_biases=_BIAS_RATE * math.sqrt(features.variance))


def _fans(family: Family, features: Features) -> list[float]:
    """Each layer's fan-in. The first layer's is the features' total variance, as they differ in size."""
    return [features.variance, *family.hidden]
