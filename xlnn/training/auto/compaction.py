"""Making a network smaller than pruning alone can: prune it hard, then train it to copy the wide one."""

from collections.abc import Callable

import numpy as np

from xlnn.arrays import Floats
from xlnn.network import Output
from xlnn.training.auto.joining import Matrices, output_sums
from xlnn.training.auto.pruning import pruned
from xlnn.training.stack import Array

_GOAL, _LEAST_WEIGHTS_AN_INPUT, _MOST_COST = 6000, 40, 0.012
"""The weights to aim for, and the share that the squared error may grow by for them."""
_DRAWS = 7
_STEPS, _BATCH_ROWS, _STEP_SIZE, _MOMENTUM = 500, 192, 0.7, 0.9
_STEPS_A_CURVATURE, _CURVATURE_ROWS = 100, 1500
_INPUT_DAMPING, _SLOPE_DAMPING = 1e-3, 1e-2


def compacted(
    network: Matrices,
    wide: Matrices,
    draw_rows: Callable[[], Floats],
    output: Output,
    error: float,
    rng: np.random.Generator,
) -> Matrices:
    """A much smaller network in place of a large pruned one, if it is nearly as close to the wide one.

    `draw_rows` gives new probe rows each time, and `error` is the wide network's held-out squared error.
    """
    if sum(layer.size for layer in network) <= _GOAL or network[0].shape[1] * _LEAST_WEIGHTS_AN_INPUT > _GOAL:
        return network
    draws = [draw_rows() for _ in range(_DRAWS)]
    wanted = np.vstack([output_sums(wide, rows) for rows in draws])
    small = imitating(pruned(network, draws[0], output, error, _GOAL), np.vstack(draws), wanted, output, rng)
    fresh = draw_rows()
    ideal, *others = (output.apply(output_sums(each, fresh)) for each in (wide, network, small))
    before, after = (np.square(each - ideal).sum(axis=1).mean() for each in others)
    return small if after <= before + _MOST_COST * error else network


def imitating(
    network: Matrices, scaled: Floats, wanted: Floats, output: Output, rng: np.random.Generator
) -> Matrices:
    """The network after training towards the wanted output sums, by K-FAC with Polyak's step.

    A pruned network has nearly collinear neurons and weights of every size, on which Adam makes no headway.
    """
    network, velocities = [layer.copy() for layer in network], [np.zeros_like(layer) for layer in network]
    for step in range(_STEPS):
        if not step % _STEPS_A_CURVATURE:
            rows = rng.integers(len(scaled), size=_CURVATURE_ROWS)
            inputs, slopes, _ = _backpropagate(network, scaled[rows], wanted[rows], output)
            inverses = list(map(_inverse_curvatures, inputs, slopes))
        rows = rng.integers(len(scaled), size=_BATCH_ROWS)
        inputs, slopes, cost = _backpropagate(network, scaled[rows], wanted[rows], output)
        gradients = [after.T @ before for before, after in zip(inputs, slopes, strict=True)]
        moves = [left @ gradient @ right for gradient, (left, right) in zip(gradients, inverses, strict=True)]
        size = _STEP_SIZE * (1 - step / _STEPS) * cost / (sum(map(np.vdot, moves, gradients)) + 1e-300)
        for layer, velocity, move in zip(network, velocities, moves, strict=True):
            velocity *= _MOMENTUM
            velocity += (1 - _MOMENTUM) * size * move
            layer -= velocity
    return network


def _backpropagate(
    network: Matrices, scaled: Floats, wanted: Floats, output: Output
) -> tuple[list[Floats], list[Floats], float]:
    """Each layer's inputs with a column of ones, the cost's slopes by its sums, and twice the cost."""
    ones = np.ones((len(scaled), 1))
    inputs = [np.hstack([scaled, ones])]
    for layer in network[:-1]:
        inputs.append(np.hstack([np.tanh(inputs[-1] @ layer.T), ones]))
    sums = inputs[-1] @ network[-1].T
    slopes = [output.apply(sums) - output.apply(wanted)]
    for layer, values in zip(network[:0:-1], inputs[:0:-1], strict=True):
        slopes.insert(0, slopes[0] @ layer[:, :-1] * (1 - np.square(values[:, :-1])))
    return inputs, slopes, float(np.vdot(slopes[-1], sums - wanted))


def _inverse_curvatures(inputs: Floats, slopes: Floats) -> tuple[Array, Array]:
    before, after = inputs.T @ inputs / len(inputs), slopes.T @ slopes / len(slopes)
    before += np.diag(_INPUT_DAMPING * inputs.var(axis=0) + 1e-6 * before.diagonal() + 1e-12)
    after += np.diag(_SLOPE_DAMPING * (after.diagonal() + 1e-3 * after.diagonal().mean()) + 1e-30)
    return np.linalg.inv(after), np.linalg.inv(before)
