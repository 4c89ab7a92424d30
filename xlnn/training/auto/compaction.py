"""Making a network smaller and closer than pruning can: prune it hard, then train it to copy the blend."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from xlnn.arrays import Floats
from xlnn.model import Network, Output
from xlnn.training.auto.pruning import pruned
from xlnn.training.stack import Array, Backprop, Stack

_GOAL_WEIGHTS = 6000
_MOST_WEIGHTS = 20_000
_MOST_WEIGHTS_AN_INPUT = 128
"""A larger network may have whichever of the two limits is more."""
_LEAST_WEIGHTS_AN_INPUT = 40
"""A network with too many inputs to give each so many weights is only pruned."""
_CLOSE_GAP = 0.003
"""A mean squared difference from the blend, as a share of its squared error, that needs no training."""
_WORTH_OF_SHRINKING = 0.015
"""The gap that a small network may add. Made-up rows overstate what it costs on real ones."""
_STEPS_A_DRAW = 240
"""Longer training needs more probe rows, or the network learns them and goes astray between them."""
MOST_DRAWS = 4

_BATCH_ROWS = 192
_STEP_SIZE = 0.7
"""The share of Polyak's step that is taken at first. It falls to zero."""
_MOMENTUM = 0.9
_STEPS_A_CURVATURE = 100
"""The curvature changes slowly and is dear to invert, so it serves for so many steps."""
_CURVATURE_ROWS = 1500
_INPUT_DAMPING = 1e-3
_DELTA_DAMPING = 1e-2
"""The shares by which the diagonals of the curvature's two factors are raised."""


def compacted(
    wide: Network,
    draw: Callable[[], tuple[Floats, Floats]],
    output: Output,
    error: float,
    rng: np.random.Generator,
) -> Network:
    """A small network that is close to the blend, or else a larger one that is clearly closer.

    `draw` gives new probe rows with the blend's output sums, and `error` is its held-out squared error.
    """
    probes, wanted = draw()
    inputs = wide.sizes[0]
    most_weights = max(_MOST_WEIGHTS, _MOST_WEIGHTS_AN_INPUT * inputs)
    if (inputs + 1) * _LEAST_WEIGHTS_AN_INPUT > _GOAL_WEIGHTS:
        return pruned(wide, probes, output, error, most_weights)
    fresh, ideal = draw()

    @cache
    def gap(network: Network) -> float:
        gaps = output.apply(network.sums(fresh)) - output.apply(ideal)
        return float(np.square(gaps).sum(axis=1).mean() / error)

    small = pruned(wide, probes, output, error, _GOAL_WEIGHTS)
    if gap(small) > _CLOSE_GAP:
        draws = min(math.ceil(math.sqrt(gap(small) / _CLOSE_GAP)), MOST_DRAWS)
        lessons = [(probes, wanted), *(draw() for _ in range(draws - 1))]
        scaled, sums = map(np.vstack, zip(*lessons, strict=True))
        small = min(small, imitating(small, scaled, sums, output, draws * _STEPS_A_DRAW, rng), key=gap)
    if gap(small) < gap(wide) + _WORTH_OF_SHRINKING:
        return small
    large = pruned(wide, probes, output, error, most_weights)
    return large if gap(large) + _WORTH_OF_SHRINKING < gap(small) else small


def imitating(
    network: Network, scaled: Floats, wanted: Floats, output: Output, steps: int, rng: np.random.Generator
) -> Network:
    """The network after training towards the wanted sums, by K-FAC (Martens and Grosse) with Polyak's step.

    A pruned network has nearly collinear neurons and weights of every size, on which Adam makes no headway.
    """
    weights = Stack.holding(network)
    velocity = weights.zeros()
    stack = Stack(network.sizes)  # the passes run on a copy in single precision, for speed
    gradient = stack.zeros()
    batch_pass = Backprop(stack, gradient, _BATCH_ROWS)
    curvature_pass = Backprop(stack, gradient, _CURVATURE_ROWS)
    gradients = [layer[0] for layer in gradient.layers]
    all_inputs = np.column_stack([scaled, np.ones(len(scaled))]).astype(np.float32)
    all_wanted = np.ascontiguousarray(wanted.T[None], np.float32)

    def sample(count: int) -> tuple[Array, Array]:
        rows = rng.integers(len(scaled), size=count)
        return all_inputs.take(rows, axis=0), all_wanted.take(rows, axis=2)

    for step in range(steps):
        stack.values[:] = weights.values
        if step % _STEPS_A_CURVATURE == 0:
            inverses = _inverse_curvatures(curvature_pass, *sample(_CURVATURE_ROWS), output)
        inputs, targets = sample(_BATCH_ROWS)
        cost = _to_gradient(batch_pass.forward(inputs), targets, output)
        batch_pass.backward(inputs)
        moves = [left @ layer @ right for layer, (left, right) in zip(gradients, inverses, strict=True)]
        descent = sum(map(np.vdot, moves, gradients))
        size = _STEP_SIZE * (1 - step / steps) * cost / descent if descent else 0.0
        velocity.values *= _MOMENTUM
        for layer, move in zip(velocity.layers, moves, strict=True):
            layer += (1 - _MOMENTUM) * size * move
        weights.values -= velocity.values
    return weights.member()


def _to_gradient(sums: Array, wanted: Array, output: Output) -> float:
    """Replace the sums by the cost's gradient by them, and give twice the cost."""
    gaps = sums - wanted
    np.subtract(output.apply(sums), output.apply(wanted), out=sums)
    return float(np.vdot(sums.mT, gaps.mT))


def _inverse_curvatures(
    backprop: Backprop, inputs: Array, wanted: Array, output: Output
) -> list[tuple[Array, Array]]:
    """For each layer, the inverses of its curvature's Kronecker factors: of its deltas, and of its inputs."""
    _to_gradient(backprop.forward(inputs), wanted, output)
    layer_inputs = backprop.layer_inputs(inputs)
    backprop.backward(inputs)
    inverses = []
    for deltas, values in zip(backprop.deltas, layer_inputs, strict=True):
        left = _mean_products(deltas)
        left += np.diag(_DELTA_DAMPING * (left.diagonal() + 1e-5 * left.diagonal().mean()) + 1e-30)
        right = _mean_products(values)
        # By the mean square, not the variance, or a saturated neuron would get weights that swing elsewhere.
        right += np.diag(_INPUT_DAMPING * right.diagonal() + 1e-12)
        inverses.append((np.linalg.inv(left).astype(np.float32), np.linalg.inv(right).astype(np.float32)))
    return inverses


def _mean_products(values: Array) -> Floats:
    """(neurons, neurons) in double precision, from (neurons, rows)."""
    doubles = values.astype(np.float64)
    return np.asarray(doubles @ doubles.T / doubles.shape[1])
