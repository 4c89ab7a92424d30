"""Ways to turn a batch's gradient into an update."""

import math
from typing import Protocol

import numpy as np

from xlnn.training.settings import Settings
from xlnn.training.stack import Array, Stack, aligned

_MEMORY, _RISE = 0.95, 0.05
_UPDATES_A_DECAY = 8
"""Decay is slow, so it can be saved up and applied now and then."""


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
    """Adam with decoupled weight decay, and a step that rises briefly and then falls to zero."""

    def __init__(
        self, values: Array, is_weight: Array, rates: Array | None = None, penalised: slice = slice(None)
    ) -> None:
        """`is_weight` is 0 for a bias and else 1, and `rates` multiply each value's step."""
        self._values, self._is_weight, self._rates, self._penalised = values, is_weight, rates, penalised
        self._decay_rates = is_weight if rates is None else is_weight * rates
        self._mean, self._square, self._scratch = (aligned(values.shape, values.dtype) for _ in range(3))
        # numpy takes an array more quickly than it takes a Python number.
        self._memory, self._tiny, self._number = (np.array(x, values.dtype) for x in (_MEMORY, 1e-8, 0))
        self._updates, self._decay_due = 0, 0.0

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
        if settings.l1 or settings.l2:
            self.penalised(gradient, scale, settings)
        mean, square, number, momentum = self._mean, self._square, self._number, settings.momentum
        self._updates += 1
        number.fill(momentum)
        mean *= number
        mean += gradient
        square *= self._memory
        square += np.square(gradient, gradient)
        move = np.sqrt(square, gradient)
        move += self._tiny
        np.divide(mean, move, move)
        if self._rates is not None:
            move *= self._rates
        step = settings.step * min(share / _RISE, (1 - share) / (1 - _RISE))
        # `mean` and `square` are running sums, which these factors make running means.
        to_mean = (1 - momentum) / (1 - momentum**self._updates)
        number.fill(step * to_mean * math.sqrt((1 - _MEMORY**self._updates) / (1 - _MEMORY)))
        move *= number
        self._values -= move
        self._decay_due += step * settings.decay
        if self._decay_due and not self._updates % _UPDATES_A_DECAY:
            self._values *= np.exp(self._decay_rates * -self._decay_due)
            self._decay_due = 0.0
