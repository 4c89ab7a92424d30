"""The large network, for a table with a richer pattern than the families can hold.

It first learns from the rows, and is tried beside a forest. If the two improve on the blend, it then learns
what all three predict on made-up rows, and so takes the blend's place.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, holds_amounts
from xlnn.model import Layer, Network
from xlnn.training.auto.ensemble import starting_stack
from xlnn.training.auto.families import Basis, Family, Features
from xlnn.training.auto.forest import Forest
from xlnn.training.auto.trainer import Trainer
from xlnn.training.auto.validation import CrossValidation, blend_shares
from xlnn.training.history import Epoch, epochs_in
from xlnn.training.learner import Learner, natural_cost
from xlnn.training.loop import Activity
from xlnn.training.optimisers import Hyperparameters, Soap
from xlnn.training.problem import Problem
from xlnn.training.scaling import Examples, chunks
from xlnn.training.stack import Stack

_FEWEST_ROWS = 1000
_MOST_INPUTS = 150
_MOST_OUTPUTS = 50
"""A forest's memory grows with the outputs."""
_RICH = 0.85
"""A pattern is rich if the blend has less than this share of the linear model's squared error."""
_LEAST_GAIN = 0.02
"""The share of the blend's squared error that growing must take off."""

_LARGE = Family("a large network", (128, 96), step=0.025, flags=0.5, steps=1.4, bias_spread=0.5)
_MOST_STEPS = 140
_MOST_STEPS_A_COLUMN = 32
_LEARNING = Hyperparameters(0, _LARGE.step, batch=384, momentum=0.9, dropout=0.08, decay=0.2)
_COPYING = replace(_LEARNING, step=0.012, dropout=0, decay=0.01)
_UPDATES_A_ROOT_ROW = 9
_MOST_UPDATES = 3500
"""A run has so many updates for each square root of the rows, up to this limit."""
_MEASURED_ROWS = 1000
_MEASUREMENTS = 12

_MOST_FOREST_ROWS = 40_000
_MADE_UP_A_ROW = 16
_MOST_MADE_UP = 70_000
_REACH = 0.7
"""How far a made-up row's numbers can move from one row's towards its neighbour's."""


@dataclass(frozen=True, eq=False)
class Growth:
    """The large network. All three teachers are taken to predict what `line` leaves, over `spread`."""

    basis: Basis
    features: Features
    stack: Stack
    line: Layer
    """On the scaled inputs. It is 0 unless a trend is to continue beyond the rows."""
    spread: float = 1.0
    shares: tuple[float, ...] = ()
    """Of the blend, the large network and the forest."""
    history: tuple[Epoch, ...] = ()

    @staticmethod
    def suits(cv: CrossValidation, basis: Basis, linear: Floats, blended: Floats) -> bool:
        """Whether a trial is worth its time, given the held-out sums of the linear model and of the blend."""
        rows, outputs = cv.problem.targets.shape
        is_narrow = len(cv.scaler.used) <= _MOST_INPUTS and outputs <= _MOST_OUTPUTS and not basis.is_wide
        is_rich = cv.squared_errors(blended).mean() < _RICH * cv.squared_errors(linear).mean()
        return rows >= _FEWEST_ROWS and is_narrow and is_rich and not np.isnan(cv.problem.targets).any()

    @classmethod
    def beating(
        cls, blended: Floats, trend: Layer | None, cv: CrossValidation, trainer: Trainer, activity: Activity
    ) -> Self | None:
        """The large network, if it and a forest clearly improve on the blend's held-out sums in one fold."""
        basis = Basis(cv, _MOST_STEPS, _MOST_STEPS_A_COLUMN)
        features = Features(basis, _LARGE)
        stack = starting_stack(_LARGE, features, cv.problem, 1, trainer.rng)
        outputs = stack.sizes[-1]
        line = trend or Layer(np.zeros((len(cv.scaler.used), outputs)), np.zeros(outputs))
        growth = cls(basis, features, stack, line)
        if trend:
            growth = replace(growth, spread=float(growth._rest(cv.problem).targets.std()))

        is_held_out = cv.folds == 0
        rest = growth._rest(cv.problem)
        shown = rest.take(~is_held_out)
        test = rest.take(is_held_out)
        growth = growth._trained(shown, _LEARNING, _updates(shown), trainer, activity, test)
        if trainer.control.finishing:
            return None
        forest = Forest.grown(cv.scaler.scaled(shown.inputs), shown.targets, trainer.rng)
        answers = growth._answers(cv.scaler.scaled(test.inputs), blended[is_held_out], forest)
        shares = blend_shares(answers, lambda mean: np.square(mean - test.targets).sum(axis=1), _LEAST_GAIN)
        return None if shares[0] == 1 else replace(growth, shares=tuple(shares))

    def taught(self, blend: Network, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        """The large network after learning from every row, and then from all three teachers."""
        rest = self._rest(problem)
        growth = self._trained(rest, _LEARNING, _updates(rest) // 2, trainer, activity.part(0, 3))
        if trainer.control.finishing:
            return growth
        scaler = self.basis.scaler
        sample = rest.sample(_MOST_FOREST_ROWS, trainer.rng)
        forest = Forest.grown(scaler.scaled(sample.inputs), sample.targets, trainer.rng)
        inputs = np.vstack([sample.inputs, _rows_between(sample, forest, trainer.rng)])
        activity = replace(activity, name="Teaching the large network", start=activity.part(1, 3).start)
        targets = np.empty((len(inputs), rest.targets.shape[1]))
        for part in chunks(*inputs.shape):
            trainer.report(activity.name, activity.start)
            scaled = scaler.scaled(inputs[part])
            answers = growth._answers(scaled, _sums(blend, scaled), forest)
            targets[part] = np.tensordot(self.shares, answers, axes=1)
        lessons = replace(problem, inputs=inputs, targets=targets)
        student = replace(growth, history=())._trained(lessons, _COPYING, _updates(rest), trainer, activity)
        return replace(student, history=growth.history)

    def as_network(self) -> Network:
        """The bare network on the scaled inputs."""
        network = self._on_inputs().times(self.spread)
        return Network.add([network, Network.of(self.line)]) if self.line.weights.any() else network

    def _on_inputs(self) -> Network:
        return self.basis.steps.feeding(self.features.absorbed(self.stack.member()))

    def _rest(self, problem: Problem) -> Problem:
        """The problem with the teachers' targets in place of its own."""
        scaler = self.basis.scaler
        targets = scaler.outputs.apply(problem.targets)
        for part in chunks(*problem.inputs.shape):
            targets[part] -= self.line.sums(scaler.scaled(problem.inputs[part]))
        return replace(problem, targets=targets / self.spread)

    def _answers(self, scaled: Floats, blended: Floats, forest: Forest) -> list[Floats]:
        """What each teacher predicts. `blended` has the blend's sums for these rows."""
        output = self.basis.scaler.output
        return [
            output.apply((blended - self.line.sums(scaled)) / self.spread),
            output.apply(_sums(self._on_inputs(), scaled)),
            forest.predict(scaled),
        ]

    def _trained(
        self,
        problem: Problem,
        settings: Hyperparameters,
        updates: int,
        trainer: Trainer,
        activity: Activity,
        watched: Problem | None = None,
    ) -> Self:
        def examples(rows: Problem) -> Examples:
            return Examples(rows.inputs, rows.targets, self.features.prepare, np.float32)

        stack = self.stack.copy()
        learner = Learner(stack, natural_cost(problem.output), Soap(stack), examples(problem), trainer.rng)
        learner.measured = learner.examples.sample(_MEASURED_ROWS)
        learner.watched = examples(watched).sample(_MEASURED_ROWS) if watched else None
        rows = len(problem.inputs)
        epochs = math.ceil(updates * settings.batch_rows(rows) / rows)
        gap = math.ceil(epochs / _MEASUREMENTS)
        activity = replace(activity, epochs_before=epochs_in(self.history), gap=gap)
        run = trainer.run(learner, replace(settings, epochs=epochs), activity)
        return replace(self, stack=stack, history=self.history + run.history)


def _updates(problem: Problem) -> int:
    return min(round(_UPDATES_A_ROOT_ROW * math.sqrt(len(problem.inputs))), _MOST_UPDATES)


def _sums(network: Network, scaled: Floats) -> Floats:
    return np.vstack([network.sums(scaled[part]) for part in chunks(len(scaled), max(network.sizes))])


def _rows_between(problem: Problem, forest: Forest, rng: np.random.Generator) -> Floats:
    """Made-up rows, each between two neighbours. A label is taken whole from one or the other."""
    count = min(_MADE_UP_A_ROW * len(problem.inputs), _MOST_MADE_UP)
    own, other = problem.inputs[rng.choice(forest.neighbours, count).T]
    ways = _REACH * rng.random((count, problem.sources.max() + 1))[:, problem.sources]
    return np.asarray(own + np.where(holds_amounts(problem.inputs), ways, ways.round()) * (other - own))
