"""Making a network smaller than pruning alone can: prune it hard, then train it to copy the wide one."""

from collections.abc import Callable

import numpy as np

from xlnn.arrays import Floats
from xlnn.network import Output
from xlnn.training.auto.joining import Matrices, output_sums
from xlnn.training.auto.pruning import pruned
from xlnn.training.stack import Array

_GOAL, _LEAST_WEIGHTS_AN_INPUT = 6000, 40
_ROUNDS, _HOPELESS_COST = ((500, 0.012), (1200, 0.025)), 0.05
"""Each round's steps, and the share that it may add to the squared error. Made-up rows overstate that."""
_DRAWS = 4
_BATCH_ROWS, _STEP_SIZE, _MOMENTUM = 192, 0.7, 0.9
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
    fresh = draw_rows()
    ideal = output.apply(output_sums(wide, fresh))

    def gap(other: Matrices) -> float:
        return float(np.square(output.apply(output_sums(other, fresh)) - ideal).sum(axis=1).mean())

    small, draws, wanted = pruned(network, draw_rows(), output, error, _GOAL), [], []
    for steps, most_cost in _ROUNDS:
        draws += [draw_rows() for _ in range(_DRAWS)]
        wanted += [output_sums(wide, rows) for rows in draws[-_DRAWS:]]
        small = imitating(small, np.vstack(draws), np.vstack(wanted), output, steps, rng)
        added = gap(small) - gap(network)
        if added <= most_cost * error:
            return small
        if added > _HOPELESS_COST * error:
            break
    return network


def imitating(
    network: Matrices, scaled: Floats, wanted: Floats, output: Output, steps: int, rng: np.random.Generator
) -> Matrices:
    """The network after training towards the wanted output sums, by K-FAC with Polyak's step.

    A pruned network has nearly collinear neurons and weights of every size, on which Adam makes no headway.
    """
    network, velocities = [layer.copy() for layer in network], [np.zeros_like(layer) for layer in network]
    scaled, wanted = scaled.astype(np.float32), wanted.astype(np.float32)
    for step in range(steps):
        if not step % _STEPS_A_CURVATURE:
            rows = rng.integers(len(scaled), size=_CURVATURE_ROWS)
            inputs, slopes, _ = _backpropagate(network, scaled[rows], wanted[rows], output)
            inverses = list(map(_inverse_curvatures, inputs, slopes))
        rows = rng.integers(len(scaled), size=_BATCH_ROWS)
        inputs, slopes, cost = _backpropagate(network, scaled[rows], wanted[rows], output)
        gradients = [after.T @ before for before, after in zip(inputs, slopes, strict=True)]
        moves = [left @ gradient @ right for gradient, (left, right) in zip(gradients, inverses, strict=True)]
        size = _STEP_SIZE * (1 - step / steps) * cost / (sum(map(np.vdot, moves, gradients)) + 1e-300)
        for layer, velocity, move in zip(network, velocities, moves, strict=True):
            velocity *= _MOMENTUM
            velocity += (1 - _MOMENTUM) * size * move
            layer -= velocity
    return network


def _backpropagate(
    network: Matrices, scaled: Floats, wanted: Floats, output: Output
) -> tuple[list[Floats], list[Floats], float]:
    """Each layer's inputs with a column of ones, the cost's slopes by its sums, and twice the cost."""
    ones, network = np.ones((len(scaled), 1), np.float32), [layer.astype(np.float32) for layer in network]
    inputs = [np.hstack([scaled, ones])]
    for layer in network[:-1]:
        inputs.append(np.hstack([np.tanh(inputs[-1] @ layer.T), ones]))
    sums = inputs[-1] @ network[-1].T
    slopes = [output.apply(sums) - output.apply(wanted)]
    for layer, values in zip(network[:0:-1], inputs[:0:-1], strict=True):
        slopes.insert(0, slopes[0] @ layer[:, :-1] * (1 - np.square(values[:, :-1])))
    return inputs, slopes, float(np.vdot(slopes[-1], sums - wanted))


def _inverse_curvatures(inputs: Floats, slopes: Floats) -> tuple[Array, Array]:
    inputs, slopes = inputs.astype(np.float64), slopes.astype(np.float64)
    before, after = inputs.T @ inputs / len(inputs), slopes.T @ slopes / len(slopes)
    before += np.diag(_INPUT_DAMPING * inputs.var(axis=0) + 1e-6 * before.diagonal() + 1e-12)
    after += np.diag(_SLOPE_DAMPING * (after.diagonal() + 1e-3 * after.diagonal().mean()) + 1e-30)
    return np.linalg.inv(after).astype(np.float32), np.linalg.inv(before).astype(np.float32)
