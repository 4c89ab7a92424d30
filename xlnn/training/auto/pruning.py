"""Making a wide network small: keep the neurons from which least squares can stand in for the rest."""

import math
from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.network.activations import Output
from xlnn.training.auto.joining import Matrices, output_sums
from xlnn.training.problem import Problem

_REAL_ROWS, _MIXED_ROWS, _SWAPPED = 3000, 1000, 0.25
_TRIES, _FIRST_JUMP = 6, 30.0
_RIDGE, _LEAST_NEW_VARIANCE = 1e-7, 1e-5
"""As shares of a neuron's variance. They keep out large weights that cancel only on the rows seen."""


def probe_rows(problem: Problem, rng: np.random.Generator) -> Floats:
    """Real rows, and rows with some columns taken from another, so that the result holds between them too."""
    inputs, rows = problem.inputs, len(problem.inputs)
    swapped = (rng.random((_MIXED_ROWS, problem.sources.max() + 1)) < _SWAPPED)[:, problem.sources]
    mixed = np.where(swapped, *inputs[rng.integers(rows, size=(2, _MIXED_ROWS))])
    return np.vstack([inputs[rng.permutation(rows)[:_REAL_ROWS]], mixed])


def pruned(network: Matrices, scaled: Floats, output: Output, allowed: float, most_weights: int) -> Matrices:
    """The smallest network found within `allowed` squared error of this one, or the closest that fits."""
    layers, wanted = _survey(network, scaled, output)
    tolerance, jump, found = allowed, _FIRST_JUMP, []
    for _ in range(_TRIES):
        smaller = _within(tolerance, network, layers)
        size = sum(layer.size for layer in smaller)
        error = np.square(output.apply(output_sums(smaller, scaled)) - wanted).sum(axis=1).mean()
        found.append(((max(size, most_weights), max(error, allowed), size), smaller))
        tolerance *= jump if size > most_weights or error <= allowed else 1 / jump
        jump = jump if all(key[0] > most_weights for key, _ in found) else math.sqrt(jump)
    return min(found, key=lambda each: each[0])[1]


@dataclass(frozen=True, eq=False)
class _Neurons:
    """A hidden layer's values on the probe rows."""

    means: Floats
    covariance: Floats
    slopes: Floats
    """The mean squared slope of tanh."""


def _survey(network: Matrices, values: Floats, output: Output) -> tuple[list[_Neurons], Floats]:
    layers = []
    for layer in network[:-1]:
        values = np.tanh(values @ layer[:, :-1].T + layer[:, -1])
        means = values.mean(axis=0)
        centred = values - means
        slopes = np.square(1 - np.square(values[::4])).mean(axis=0)
        layers.append(_Neurons(means, centred.T @ centred / len(values), slopes))
    return layers, output.apply(output_sums(network[-1:], values))


def _within(tolerance: float, network: Matrices, layers: list[_Neurons]) -> Matrices:
    """From the output back, so that each layer need only serve the neurons kept after it."""
    after, importance, smaller = network[-1], np.ones(len(network[-1])), []
    for layer, neurons in zip(reversed(network[:-1]), reversed(layers), strict=True):
        cross = neurons.covariance @ after[:, :-1].T
        variance = importance @ np.einsum("sn,ns->s", after[:, :-1], cross)
        kept = _select(neurons.covariance, cross * np.sqrt(importance), variance - tolerance)
        gram = neurons.covariance[np.ix_(kept, kept)]
        weights = np.linalg.solve(gram + np.diag(_RIDGE * gram.diagonal() + 1e-30), cross[kept]).T
        biases = after[:, -1] + after[:, :-1] @ neurons.means - weights @ neurons.means[kept]
        smaller.append(np.column_stack([weights, biases]))
        after, importance = layer[kept], importance @ np.square(weights) * neurons.slopes[kept]
    return [after, *reversed(smaller)]


def _select(covariance: Floats, cross: Floats, to_explain: float) -> Indices:
    """Forward selection: take the neuron that explains most of what the ones taken do not."""
    unexplained = covariance.diagonal().copy()
    least = _LEAST_NEW_VARIANCE * unexplained + 1e-14
    factors, kept = np.empty_like(covariance), list[int]()
    while not kept or to_explain > 0:
        gains = np.einsum("ns,ns->n", cross, cross) / np.where(unexplained > least, unexplained, np.inf)
        best, taken = int(gains.argmax()), len(kept)
        if gains[best] <= 0:
            return np.array(kept or [best])
        spread = math.sqrt(unexplained[best])
        factors[taken] = (covariance[best] - factors[:taken, best] @ factors[:taken]) / spread
        cross = cross - np.outer(factors[taken], cross[best] / spread)
        unexplained -= np.square(factors[taken])
        to_explain -= gains[best]
        kept.append(best)
    return np.sort(kept)
