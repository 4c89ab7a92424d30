"""Hyperparameters, and the ways to turn a batch's gradient into an update."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Protocol, Self

import numpy as np

from xlnn.model import cell_gains
from xlnn.option_types import FULL_BATCH
from xlnn.training.stack import Array, Stack, aligned

_BETA_2 = 0.95
"""The share of Adam's mean squared gradient that each update keeps."""
_EPSILON = 1e-8
_WARM_UP = 0.05
"""The share of a run over which Adam's step rises from zero."""
_UPDATES_A_DECAY = 8
"""Decay is slow, so it can be saved up and applied now and then."""
_UPDATES_A_SAMPLE = 5
_UPDATES_A_TURN = 100
_FIRST_TURNS = (20, 50)
"""SOAP's axes change slowly after the start, and are dear to find."""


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
    """Gradient descent with momentum, on the weights as a sheet's cells hold them."""

    def __init__(self, stack: Stack) -> None:
        self._values = stack.values
        gains = cell_gains(stack.sizes)
        self._gains = stack.spread(gains, for_biases=1)
        self._to_cells = stack.spread([1 / gain for gain in gains], for_biases=0)
        self._average = np.zeros_like(stack.values)

    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
        gradient = scale * self._gains * gradient
        if settings.l1 or settings.l2:
            weights = self._values * self._to_cells
            gradient += settings.l1 * np.sign(weights) + 2 * settings.l2 * weights
        self._average += (1 - settings.momentum) * (gradient - self._average)
        self._values -= settings.step * self._gains * self._average


class Adam:
    """Adam (Kingma and Ba) with decoupled weight decay (Loshchilov and Hutter). `beta_1` is the momentum.

    The step rises briefly and then falls to zero. All arithmetic is in place, for speed.
    """

    def __init__(
        self, values: Array, is_weight: Array, rates: Array | None = None, penalised: slice = slice(None)
    ) -> None:
        """`is_weight` is 0 for a bias and else 1, and `rates` multiply each value's step."""
        self._values = values
        self._is_weight = is_weight
        self._rates = rates
        self._penalised = penalised
        self._decay_rates = is_weight if rates is None else is_weight * rates
        self._first_moment = aligned(values.shape, values.dtype)
        self._second_moment = aligned(values.shape, values.dtype)
        self._scratch = aligned(values.shape, values.dtype)
        # numpy takes an array more quickly than it takes a Python number.
        self._beta_2 = np.array(_BETA_2, values.dtype)
        self._epsilon = np.array(_EPSILON, values.dtype)
        self._factor = np.array(0, values.dtype)
        self._updates = 0
        self._decay_due = 0.0

    def penalised(self, gradient: Array, scale: float, settings: Hyperparameters) -> Array:
        """The gradient, with those of the L1 and L2 penalties added in place."""
        part = self._penalised
        for strength, derivative in ((settings.l1, np.sign), (2 * settings.l2, np.positive)):
            if strength:
                of_penalty = derivative(self._values[part], self._scratch[part])
                of_penalty *= self._is_weight[part]
                of_penalty *= strength / scale
                gradient[part] += of_penalty
        return gradient

    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
        self._prepare(gradient, scale, settings)
        beta_1 = settings.momentum
        factor = self._factor
        self._updates += 1
        factor.fill(beta_1)
        self._first_moment *= factor
        self._first_moment += gradient
        self._second_moment *= self._beta_2
        self._second_moment += np.square(gradient, gradient)
        move = np.sqrt(self._second_moment, gradient)
        move += self._epsilon
        np.divide(self._first_moment, move, move)
        if self._rates is not None:
            move *= self._rates
        step = settings.step * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        # The moments are kept as running sums, which these corrections make unbiased running means.
        first_correction = (1 - beta_1) / (1 - beta_1**self._updates)
        second_correction = math.sqrt((1 - _BETA_2**self._updates) / (1 - _BETA_2))
        factor.fill(step * first_correction * second_correction)
        move *= factor
        self._apply(move)
        self._decay_due += step * settings.decay
        if self._decay_due and not self._updates % _UPDATES_A_DECAY:
            self._values *= np.exp(self._decay_rates * -self._decay_due)
            self._decay_due = 0.0

    def _prepare(self, gradient: Array, scale: float, settings: Hyperparameters) -> None:
        if settings.l1 or settings.l2:
            self.penalised(gradient, scale, settings)

    def _apply(self, move: Array) -> None:
        self._values -= move


class Soap(Adam):
    """Adam along the principal axes of each layer's gradients (SOAP, Vyas et al.), for a stack of one member.

    An update takes about twice as long as Adam's, and a large network needs far fewer.
    """

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack.values, stack.is_weight)
        self._shapes = [layer.shape[1:] for layer in stack.layers]
        # Each layer has two of each: one over its neurons, and one over what it reads.
        self._products = [[np.zeros((size, size), np.float32) for size in shape] for shape in self._shapes]
        self._axes = [[np.eye(size, dtype=np.float32) for size in shape] for shape in self._shapes]

    def _prepare(self, gradient: Array, scale: float, settings: Hyperparameters) -> None:
        super()._prepare(gradient, scale, settings)
        if not self._updates % _UPDATES_A_SAMPLE:
            for layer, (left, right) in zip(self._layers(gradient), self._products, strict=True):
                left += (1 - _BETA_2) * (layer @ layer.T - left)
                right += (1 - _BETA_2) * (layer.T @ layer - right)
        is_due = self._updates in _FIRST_TURNS or not self._updates % _UPDATES_A_TURN
        if is_due and np.isfinite(gradient).all():
            self._find_axes()
        for layer, (left, right) in zip(self._layers(gradient), self._axes, strict=True):
            np.dot(left.T @ layer, right, layer)

    def _apply(self, move: Array) -> None:
        for layer, (left, right) in zip(self._layers(move), self._axes, strict=True):
            np.dot(left @ layer, right.T, layer)
        super()._apply(move)

    def _find_axes(self) -> None:
        """Both moments move to the new axes. With only the first, a quiet axis could take a huge step."""
        moments = zip(self._layers(self._first_moment), self._layers(self._second_moment), strict=True)
        for index, (first, second) in enumerate(moments):
            axes = [np.linalg.eigh(products)[1] for products in self._products[index]]
            left, right = (old.T @ new for old, new in zip(self._axes[index], axes, strict=True))
            first[:] = left.T @ first @ right
            second[:] = np.square(left.T) @ second @ np.square(right)
            self._axes[index] = axes

    def _layers(self, flat: Array) -> Iterator[Array]:
        start = 0
        for neurons, before in self._shapes:
            yield flat[start : start + neurons * before].reshape(neurons, before)
            start += neurons * before


class GatedAdam:
    """Adam with a learned gate for each feature, which turns the whole feature up or down at once.

    First-layer weights are trained as free weights times gates, and their products are left in the stack.
    Penalties are on the free weights of the first layer, so a useful feature can escape them.
    """

    def __init__(self, stack: Stack, gates: Array, rates: Array, gate_rate: float) -> None:
        """`gates` is (members, 1, features + 1), and is changed in place. The biases' gates stay 1."""
        self._stack = stack
        self._gates = gates
        is_gate = np.ones_like(gates)
        is_gate[..., -1] = 0
        self._values = np.concatenate([stack.values, gates.ravel()])
        self._gradient = np.empty_like(self._values)
        self._free, self._later, self._learned_gates = self._parts(self._values)
        self._free_gradient, self._later_gradient, self._gate_gradient = self._parts(self._gradient)
        np.divide(self._free, gates, self._free, where=gates != 0)
        self._adam = Adam(
            self._values,
            is_weight=np.concatenate([stack.is_weight, is_gate.ravel()]),
            rates=np.concatenate([rates, gate_rate * is_gate.ravel()]),
            penalised=slice(self._free.size),
        )

    def update(self, gradient: Array, scale: float, settings: Hyperparameters, share: float) -> None:
        first = self._free.size
        product_gradient = gradient[:first].reshape(self._free.shape)
        np.einsum("mnf,mnf->mf", product_gradient, self._free, out=self._gate_gradient[:, 0])
        np.multiply(product_gradient, self._gates, self._free_gradient)
        self._later_gradient[:] = gradient[first:]
        self._adam.update(self._gradient, scale, settings, share)
        self._gates[:] = self._learned_gates
        np.multiply(self._free, self._gates, self._stack.layers[0])
        self._stack.values[first:] = self._later

    def _parts(self, flat: Array) -> tuple[Array, Array, Array]:
        """Views of the first layer, the later layers and the gates."""
        first, later, gates = np.split(flat, [self._stack.layers[0].size, self._stack.values.size])
        return first.reshape(self._stack.layers[0].shape), later, gates.reshape(self._gates.shape)
