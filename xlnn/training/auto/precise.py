"""The candidate for data with next to no noise, such as a simulation's results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.auto.families import Basis
from xlnn.training.auto.joining import Matrices, followed_by, output_sums
from xlnn.training.auto.logarithm import LogTransform
from xlnn.training.auto.trainer import Trainer
from xlnn.training.auto.validation import EXACT, CrossValidation
from xlnn.training.history import Epoch, epochs_in
from xlnn.training.loop import Activity
from xlnn.training.optimisers import Hyperparameters
from xlnn.training.problem import Problem
from xlnn.training.stack import Array, Stack, weight_count

_HIDDEN, _MOST_WEIGHTS, _MOST_OUTPUTS = (12, 12), 520, 6
_LOW_NOISE = 0.05
"""The share of the variance left unexplained under which this candidate is tried."""
_FEWEST_ROWS, _SEARCH_ROWS, _FINAL_ROWS = 50, 1000, 2000
_ROUNDS, _ROUND_EPOCHS, _FINAL_EPOCHS = 8, 30, 250
_PROGRESS, _CLEAR_WIN = 0.8, 0.4
"""The shares of squared error that a round must get under to go on, and the whole search to be chosen."""
_HEADROOM = 1000

_TRIES = 8
_DAMPING_UP, _DAMPING_DOWN, _LEAST_DAMPING = 3.0, 0.4, 1e-12


class LevenbergMarquardt:
    """Fits a smooth function far more closely than gradient descent can. An epoch is one step.

    Weights have a normal prior, which counts for less as the errors shrink.
    """

    def __init__(self, stack: Stack, inputs: Floats, targets: Floats) -> None:
        """Scaled inputs, (rows, inputs), and scaled targets, (rows, outputs)."""
        self.stack = stack
        self._inputs, self._targets = np.vstack([inputs.T, np.ones(len(inputs))]), targets.T
        self._known = ~np.isnan(self._targets)
        self._damping = 0.01 * len(inputs)

    @property
    def values(self) -> Array:
        return self.stack.values

    def measure(self) -> tuple[float, float | None]:
        return float(np.square(self._forward()[1]).sum() / self._known.sum()), None

    def epoch(self, number: int, settings: Hyperparameters) -> Iterator[float]:
        (jacobian, errors), start = self.linearised(), self.values.copy()
        penalty = np.square(errors).sum() / self._known.sum()
        curvature, slopes = jacobian @ jacobian.T, jacobian @ errors + penalty * start
        diagonal, cost = curvature.diagonal() + penalty, np.square(errors).sum() + penalty * start @ start
        for _ in range(_TRIES):
            np.fill_diagonal(curvature, diagonal + self._damping)
            self.values[:] = start - np.linalg.solve(curvature, slopes)
            if np.square(self._forward()[1]).sum() + penalty * self.values @ self.values < cost:
                self._damping = max(self._damping * _DAMPING_DOWN, _LEAST_DAMPING)
                break
            self.values[:], self._damping = start, min(self._damping * _DAMPING_UP, 1 / _LEAST_DAMPING)
        yield number / settings.epochs

    def linearised(self) -> tuple[Floats, Floats]:
        """How each error moves with each weight, (weights, outputs * rows), and the errors."""
        neurons, errors = self._forward()
        slopes = np.eye(len(self._known))[:, :, None] * self._known  # (neurons, outputs, rows)
        jacobian = np.empty((self.values.size, self._known.size))
        end = len(jacobian)
        for layer, before in zip(reversed(self.stack.layers), reversed(neurons), strict=True):
            block = jacobian[end - layer.size : end].reshape(*layer.shape[1:], *self._known.shape)
            np.multiply(slopes[:, None], before[None, :, None], block)
            end -= layer.size
            if end:
                slopes = np.tensordot(layer[0, :, :-1].T, slopes, axes=1) * (1 - np.square(before[:-1, None]))
        return jacobian, errors.ravel()

    def _forward(self) -> tuple[list[Floats], Floats]:
        """What each layer is given, (neurons + 1, rows), and the errors, (outputs, rows)."""
        neurons = [self._inputs]
        for layer in self.stack.layers[:-1]:
            neurons.append(np.vstack([np.tanh(layer[0] @ neurons[-1]), self._inputs[-1]]))
        return neurons, np.where(self._known, self.stack.layers[-1][0] @ neurons[-1] - self._targets, 0)


@dataclass(frozen=True, eq=False)
class Precise:
    basis: Basis
    logarithm: LogTransform | None
    stack: Stack
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()
    networks: int = 1

    @classmethod
    def beating(
        cls, errors: Floats, cv: CrossValidation, basis: Basis, trainer: Trainer, activity: Activity
    ) -> Self | None:
        """A network that clearly beats these held-out squared errors on one fold, if one is found."""
        rows, outputs = cv.problem.targets.shape
        sizes = (len(cv.scaler.used), *_HIDDEN, outputs)
        affordable = weight_count(sizes) <= _MOST_WEIGHTS and outputs <= _MOST_OUTPUTS
        suits = cv.scaler.output.is_regression and EXACT < errors.mean() / outputs < _LOW_NOISE
        if not (affordable and suits and rows >= _FEWEST_ROWS):
            return None
        logarithm = LogTransform.suiting(cv.problem, cv.scaler.outputs, shift=0, headroom=_HEADROOM)
        forms = [None, logarithm] if logarithm else [None]
        best, least = None, _CLEAR_WIN * errors[cv.folds == 0].mean()
        for place, form in enumerate(forms):
            start = cls(basis, form, _starting_stack(sizes, cv, trainer.rng))
            found, error = start._searched(cv, trainer, activity.part(place, len(forms)))
            if error < least:  # the logarithm comes last, and wins a close race as it extrapolates better
                best, least = found, min(least, error / _CLEAR_WIN)
        return best

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        fresh = replace(self, stack=self.stack.copy())
        learner = fresh._learner(problem.sample(_FINAL_ROWS, trainer.rng))
        return fresh._trained(learner, _FINAL_EPOCHS, trainer, activity)

    def matrices(self) -> Matrices:
        first, *later = self._on_inputs()
        return [self.basis.without_steps(first), *later]

    def _on_inputs(self) -> Matrices:
        network = [layer[0] for layer in self.stack.layers]
        return followed_by(network, self.logarithm.undoing) if self.logarithm else network

    def _searched(self, cv: CrossValidation, trainer: Trainer, activity: Activity) -> tuple[Self, float]:
        held_out = cv.folds == 0
        learner = self._learner(cv.problem.take(~held_out).sample(_SEARCH_ROWS, trainer.rng))
        test = replace(cv, problem=cv.problem.take(held_out))
        scaled, latest, errors = cv.scaler.scaled(test.problem.inputs), self, np.full(2, np.inf)
        for place in range(_ROUNDS):
            latest = latest._trained(learner, _ROUND_EPOCHS, trainer, activity.part(place, _ROUNDS))
            squares = test.squared_errors(output_sums(self._on_inputs(), scaled))
            # One extreme held-out row can hide a round's progress, which the median then shows.
            before, errors = errors, np.array([squares.mean(), np.median(squares)])
            if (errors > _PROGRESS * before).all():
                break
        return latest, errors[0]

    def _learner(self, problem: Problem) -> LevenbergMarquardt:
        scaler = self.basis.scaler
        targets = (self.logarithm or scaler.outputs).apply(problem.targets)
        return LevenbergMarquardt(self.stack, scaler.scaled(problem.inputs), targets)

    def _trained(
        self, learner: LevenbergMarquardt, epochs: int, trainer: Trainer, activity: Activity
    ) -> Self:
        activity = replace(activity, epochs_before=epochs_in(self.history), gap=5)
        return replace(
            self,
            history=self.history + trainer.run(learner, Hyperparameters(epochs, step=1), activity).history,
        )


def _starting_stack(sizes: tuple[int, ...], cv: CrossValidation, rng: np.random.Generator) -> Stack:
    stack = Stack(sizes, dtype=np.float64)
    for layer in stack.layers:
        layer[:] = rng.normal(0, 0.5 / np.sqrt(layer.shape[2]), layer.shape)
    stack.layers[0][..., :-1] *= cv.scaler.used
    return stack
