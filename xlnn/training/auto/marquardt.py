"""Levenberg-Marquardt, which fits a smooth function far more closely than gradient descent can."""

from collections.abc import Iterator

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.settings import Settings
from xlnn.training.stack import Array, Stack

_TRIES = 8
_DAMPING_UP, _DAMPING_DOWN, _LEAST_DAMPING = 3.0, 0.4, 1e-12


class Marquardt:
    """An epoch is one step. Weights have a normal prior, which counts for less as the errors shrink."""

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

    def epoch(self, number: int, settings: Settings) -> Iterator[float]:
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
