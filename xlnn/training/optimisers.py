"""Ways to turn a batch's gradient into an update."""

import math
from typing import Protocol

import numpy as np

from xlnn.training.settings import Settings
from xlnn.training.stack import Array, Stack


class Optimiser(Protocol):
    def update(self, gradient: Array, scale: float, settings: Settings, share: float) -> None:
        """Move the weights, at `share` of the run. The mean cost's gradient is `scale * gradient`."""


class Descent:
    """Gradient descent with momentum, on the weights as the network form holds them."""

    def __init__(self, stack: Stack) -> None:
        self._values = stack.values
        self._gains = stack.spread(stack.gains, for_biases=1)
        self._to_weights = stack.spread([1 / gain for gain in stack.gains], for_biases=0)
        self._average = np.zeros_like(stack.values)

    def update(self, gradient: Array, scale: float, settings: Settings, share: float) -> None:
        gradient = scale * self._gains * gradient
        if settings.l1 or settings.l2:
            weights = self._values * self._to_weights
            gradient += settings.l1 * np.sign(weights) + 2 * settings.l2 * weights
        self._average += (1 - settings.momentum) * (gradient - self._average)
        self._values -= settings.step * self._gains * self._average


class Adam:
    """Adam, with a step that rises briefly and then falls to zero."""

    _MEMORY = 0.95
    _RISE = 0.05

    def __init__(
        self, values: Array, is_weight: Array, rates: Array | None = None, penalised: slice = slice(None)
    ) -> None:
        """`is_weight` is 0 for a bias and else 1, and `rates` multiply each value's step."""
        self._values, self._is_weight, self._rates, self._penalised = values, is_weight, rates, penalised
        self._mean, self._square, self._scratch = np.zeros((3, values.size), values.dtype)
        self._updates = 0

    def penalised(self, gradient: Array, scale: float, settings: Settings) -> Array:
        part = self._penalised
        for size, slope in ((settings.l1, np.sign), (2 * settings.l2, np.positive)):
            if size:
                slopes = slope(self._values[part], self._scratch[part])
                slopes *= self._is_weight[part]
                slopes *= size / scale
                gradient[part] += slopes
        return gradient

    def update(self, gradient: Array, scale: float, settings: Settings, share: float) -> None:
        gradient, momentum = self.penalised(gradient, scale, settings), settings.momentum
        self._updates += 1
        self._mean *= momentum
        self._mean += gradient
        self._square *= self._MEMORY
        self._square += np.square(gradient, gradient)
        # Both are running sums, which this turns into running means.
        to_means = (1 - momentum) / (1 - momentum**self._updates)
        to_means *= math.sqrt((1 - self._MEMORY**self._updates) / (1 - self._MEMORY))
        move = np.sqrt(self._square, gradient)
        move += 1e-8
        np.divide(self._mean, move, move)
        if settings.decay:
            np.multiply(self._values, self._is_weight, self._scratch)
            self._scratch *= settings.decay / to_means
            move += self._scratch
        if self._rates is not None:
            move *= self._rates
        move *= to_means * settings.step * min(share / self._RISE, (1 - share) / (1 - self._RISE))
        self._values -= move
