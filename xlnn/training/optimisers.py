"""Ways to turn a batch's gradient into an update."""

import math
from typing import Protocol

import numpy as np

from xlnn.training.settings import Settings
from xlnn.training.stack import Array, Stack


class Optimiser(Protocol):
    def update(self, gradient: Array, scale: float, settings: Settings, share: float) -> None:
        """Move the weights, at `share` of the run. The mean cost's gradient is `scale * gradient`."""


def penalty_slopes(weights: Array, settings: Settings) -> Array:
    """The gradient of `l1*sum(abs(w)) + l2*sum(w**2)`."""
    return settings.l1 * np.sign(weights) + 2 * settings.l2 * weights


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
            gradient += penalty_slopes(self._values * self._to_weights, settings)
        self._average += (1 - settings.momentum) * (gradient - self._average)
        self._values -= settings.step * self._gains * self._average


class Adam:
    """Adam, with a step that rises briefly and then falls to zero."""

    _MEMORY = 0.95
    _RISE = 0.05

    def __init__(self, stack: Stack) -> None:
        self._values = stack.values
        self._is_weight = stack.spread([1] * len(stack.layers), for_biases=0)
        self._mean, self._square = np.zeros_like(stack.values), np.zeros_like(stack.values)
        self._updates = 0

    def penalised(self, gradient: Array, scale: float, settings: Settings) -> Array:
        if settings.l1 or settings.l2:
            gradient += penalty_slopes(self._values * self._is_weight, settings) / scale
        return gradient

    def update(self, gradient: Array, scale: float, settings: Settings, share: float) -> None:
        gradient = self.penalised(gradient, scale, settings)
        self._updates += 1
        self._mean *= settings.momentum
        self._mean += gradient
        self._square *= self._MEMORY
        self._square += np.square(gradient, gradient)
        step = settings.step * min(share / self._RISE, (1 - share) / (1 - self._RISE))
        step *= (1 - settings.momentum) / (1 - settings.momentum**self._updates)
        step *= math.sqrt((1 - self._MEMORY**self._updates) / (1 - self._MEMORY))
        np.sqrt(self._square, gradient)
        gradient += 1e-8
        np.divide(self._mean, gradient, gradient)
        gradient *= step
        self._values -= gradient
