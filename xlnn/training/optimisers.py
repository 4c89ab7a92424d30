"""Hyperparameters, and the ways to turn a batch's gradient into an update."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Protocol, Self

import numpy as np

from xlnn.option_types import FULL_BATCH
from xlnn.training.stack import Array, Stack, aligned

_MEMORY, _RISE = 0.95, 0.05
_UPDATES_A_DECAY = 8
"""Decay is slow, so it can be saved up and applied now and then."""


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of one run. They can be changed while it is paused."""

    epochs: int
    step: float
    batch: int | Literal["full"] = FULL_BATCH
    momentum: float = 0.0
    dropout: float = 0.0
    l1: float = 0.0
    l2: float = 0.0
    batch_norm: bool = False
    decay: float = 0.0
    """How far Adam shrinks each weight in an update, as a share of its step. No option sets it."""
    masking: float = 0.0
    """The share of inputs set to 0 at random in each update. No option sets it."""

    def overridden_by(self, given: Mapping[str, Any]) -> Self:
        """These settings, with any that are among the user's options put in their place."""
        names = [field.name for field in fields(self) if given.get(field.name) is not None]
        return replace(self, **{name: given[name] for name in names})

    def batch_rows(self, rows: int) -> int:
        return rows if self.batch == FULL_BATCH else min(self.batch, rows)


class Optimiser(Protocol):
    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
        """Move the weights, at `share` of the run. The mean cost's gradient is `scale * gradient`."""


class Descent:
    """Gradient descent with momentum, on the weights as the network form holds them."""

    def __init__(self, stack: Stack) -> None:
        self._values = stack.values
        self._gains = stack.spread(stack.gains, for_biases=1)
        self._to_weights = stack.spread([1 / gain for gain in stack.gains], for_biases=0)
        self._average = np.zeros_like(stack.values)

    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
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

    def penalised(self, gradient: Array, scale: float, settings: Hyperparameters) -> Array:
        part = self._penalised
        for size, slope in ((settings.l1, np.sign), (2 * settings.l2, np.positive)):
            if size:
                slopes = slope(self._values[part], self._scratch[part])
                slopes *= self._is_weight[part]
                slopes *= size / scale
                gradient[part] += slopes
        return gradient

    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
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


class GatedAdam:
    """Adam with a learned gate for each feature, which turns the whole feature up or down at once.

    First-layer weights are trained as free weights times gates, and their products are left in the stack.
    Penalties are on the free weights of the first layer, so a useful feature can escape them.
    """

    def __init__(self, stack: Stack, gates: Array, rates: Array, gate_rate: float) -> None:
        """`gates` is (members, 1, features + 1), and is changed in place. The biases' gates stay 1."""
        self._stack, self._gates = stack, gates
        is_gate = np.ones_like(gates)
        is_gate[..., -1] = 0
        self._values = np.concatenate([stack.values, gates.ravel()])
        self._gradient = np.empty_like(self._values)
        self._free, self._later, self._learned_gates = self._parts(self._values)
        self._by_free, self._by_later, self._by_gates = self._parts(self._gradient)
        np.divide(self._free, gates, self._free, where=gates != 0)
        self._adam = Adam(
            self._values,
            is_weight=np.concatenate([stack.is_weight, is_gate.ravel()]),
            rates=np.concatenate([rates, gate_rate * is_gate.ravel()]),
            penalised=slice(self._free.size),
        )

    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
        first = self._free.size
        by_product = gradient[:first].reshape(self._free.shape)
        np.einsum("mnf,mnf->mf", by_product, self._free, out=self._by_gates[:, 0])
        np.multiply(by_product, self._gates, self._by_free)
        self._by_later[:] = gradient[first:]
        self._adam.update(self._gradient, scale, settings, share)
        self._gates[:] = self._learned_gates
        np.multiply(self._free, self._gates, self._stack.layers[0])
        self._stack.values[first:] = self._later

    def _parts(self, flat: Array) -> tuple[Array, Array, Array]:
        first, later, gates = np.split(flat, [self._stack.layers[0].size, self._stack.values.size])
        return first.reshape(self._stack.layers[0].shape), later, gates.reshape(self._gates.shape)
