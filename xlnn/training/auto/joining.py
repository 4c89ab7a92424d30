"""Exact ways to make one network of several. A network is a list of (neurons, neurons before + 1)."""

from collections.abc import Sequence

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.auto.families import Steps

Matrices = list[Floats]

_CARRIED = 0.01
"""A sum made this much smaller passes through tanh all but unchanged."""


def output_sums(network: Matrices, values: Floats) -> Floats:
    """(rows, outputs) from (rows, inputs)."""
    for layer in network[:-1]:
        values = values @ layer[:, :-1].T
        values += layer[:, -1]
        np.tanh(values, values)  # in place, as fresh memory takes longer than the arithmetic
    return np.asarray(values @ network[-1][:, :-1].T + network[-1][:, -1])


def side_by_side(networks: Sequence[Matrices], shares: Floats) -> Matrices:
    """The network whose output sums are a weighted sum of theirs, by (networks,) or (networks, outputs)."""
    depth = max(map(len, networks))
    first, *later = zip(*(_deepened(network, depth) for network in networks), strict=True)
    layers = [np.vstack(first), *map(_block_diagonal, later)]
    outputs = len(networks[0][-1])
    layers[-1] = (shares.reshape(len(networks), -1, 1) * layers[-1].reshape(len(networks), outputs, -1)).sum(
        axis=0
    )
    return layers


def followed_by(network: Matrices, after: Matrices) -> Matrices:
    """The network that feeds its output sums to another."""
    joint = after[0][:, :-1] @ network[-1]
    joint[:, -1] += after[0][:, -1]
    return [*network[:-1], joint, *after[1:]]


def on_inputs(network: Matrices, steps: Steps) -> Matrices:
    """A network on the scaled inputs and the steps, as one on the scaled inputs alone."""
    first = network[0]
    inputs = first.shape[1] - 1 - len(steps)
    direct, stepped, biases = np.split(first, [inputs, -1], axis=1)
    if not stepped.any():
        return [np.hstack([direct, biases]), *network[1:]]
    (used,) = np.nonzero(direct.any(axis=0))
    carriers = _CARRIED * np.eye(inputs, inputs + 1)[used]
    second = np.hstack([direct[:, used] / _CARRIED, stepped, biases])
    return [np.vstack([carriers, steps.matrix(inputs)]), second, *network[1:]]


def _deepened(network: Matrices, depth: int) -> Matrices:
    same = np.eye(len(network[-1]), len(network[-1]) + 1)
    while len(network) < depth:
        network = followed_by(network, [same * _CARRIED, same / _CARRIED])
    return network


def _block_diagonal(layers: Sequence[Floats]) -> Floats:
    joined = np.zeros((sum(map(len, layers)), sum(layer.shape[1] - 1 for layer in layers) + 1))
    row = column = 0
    for layer in layers:
        neurons, before = len(layer), layer.shape[1] - 1
        joined[row : row + neurons, column : column + before] = layer[:, :-1]
        joined[row : row + neurons, -1] = layer[:, -1]
        row, column = row + neurons, column + before
    return joined
