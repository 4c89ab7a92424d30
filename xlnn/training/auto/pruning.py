"""Making a wide network small: keep the neurons from which least squares can stand in for the rest."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, holds_amounts
from xlnn.model import Layer, Network, Output
from xlnn.training.problem import Problem
from xlnn.training.scaling import Scaler
from xlnn.training.stack import weight_count

_TRIES = 6
"""The steps of the bisection for the least gain that earns a neuron its keep."""
_FINEST_GAIN = 3e-7
"""The bisection's lower end, as a share of the squared error."""
_MOST_COST = 0.01
"""The share that pruning may add to the squared error of a large network."""
_LARGE_WEIGHTS = 6000
"""Under so many weights, that share falls as their square."""
_LEAST_COST = 0.0005
_SWING = 1e-6
"""A penalty on a neuron's squared mean. One that is near 1 or -1 on every probe can swing far elsewhere."""
_RIDGE = 1e-7
_LEAST_NEW_VARIANCE = 1e-5
"""Both are shares of a neuron's variance. They keep out large weights that cancel only on the rows seen."""

_REAL_ROWS = 600
MADE_UP_ROWS = 1100
"""The rows on which one network must match another."""
_SWAPPED = 0.2
"""The share of its columns that a made-up row takes from another row."""
_MARGIN = 0.3
"""How far a made-up number may pass its column's end, as a share of the way there from the median."""
_TAIL = 0.05
"""The share of the rows at each end of a column that count as outlying."""
_PLAUSIBLE_REACH = 1
"""How far a made-up row's amount may lie beyond the target's range, as a multiple of that range."""
_FAR_ROWS = 60
"""The rows far beyond the others that keep a trend straight."""


def pruned(network: Network, scaled: Floats, output: Output, error: float, most_weights: int) -> Network:
    """The smallest network found that adds little to a squared error, or else the closest that fits.

    A larger network may add more, as it has more to gain by shrinking.
    """
    layers = _survey(network, scaled)
    wanted = output.apply(layers[-1].sums_after)
    low = math.log(_FINEST_GAIN * error + 1e-14)
    high = math.log(layers[-1].sums_after.var(axis=0).sum() + 1e-12)
    found: dict[Network, tuple[float, int]] = {}
    for _ in range(_TRIES):
        middle = (low + high) / 2
        kept = _worth_keeping(math.exp(middle), network, layers)
        size = weight_count([scaled.shape[1], *map(len, kept), network.sizes[-1]])
        if size > most_weights:
            low = middle
            continue
        smaller, sums = _rebuilt(network.layers[0], layers, kept, scaled)
        added = np.square(output.apply(sums) - wanted).sum(axis=1).mean()
        excess = added - error * np.clip(_MOST_COST * (size / _LARGE_WEIGHTS) ** 2, _LEAST_COST, _MOST_COST)
        found[smaller] = (max(excess, 0), size)
        if excess <= 0:
            low = middle
        else:
            high = middle
    if not found:
        return _rebuilt(network.layers[0], layers, _worth_keeping(math.inf, network, layers), scaled)[0]
    return min(found, key=found.__getitem__)


@dataclass(frozen=True, eq=False)
class _Survey:
    """A hidden layer of the wide network, on the probe rows."""

    values: Floats
    covariance: Floats
    derivatives: Floats
    """The mean product of each two neurons' derivatives."""
    sums_after: Floats
    """The next layer's sums."""


def _survey(network: Network, scaled: Floats) -> list[_Survey]:
    """Each hidden layer on the probe rows."""
    layers = []
    for values, sums_after in islice(network.trace(scaled), 1, None):
        means = values.mean(axis=0)
        covariance = _gram(values - means, means) / len(values)
        derivatives = 1 - np.square(values[::4])  # a quarter of the rows will do
        layers.append(_Survey(values, covariance, derivatives.T @ derivatives / len(derivatives), sums_after))
    return layers


def _worth_keeping(least_gain: float, network: Network, layers: list[_Survey]) -> list[Indices]:
    """Each hidden layer's neurons to keep. From the output back, so each serves only those kept after it."""
    # An error `e` in the kept neurons' sums adds about `e @ importance @ e` to the squared error.
    kept = [np.arange(network.sizes[-1])]
    importance = np.eye(network.sizes[-1])
    for after, layer in zip(reversed(network.layers[1:]), reversed(layers), strict=True):
        cross = layer.covariance @ after.weights[:, kept[0]]
        root = np.linalg.cholesky(_steadied(importance))
        chosen = _select(layer.covariance, cross @ root, least_gain)
        among = np.ix_(chosen, chosen)
        weights = np.linalg.solve(_steadied(layer.covariance[among]), cross[chosen])
        kept = [chosen, *kept]
        importance = weights @ importance @ weights.T * layer.derivatives[among]
    return kept[:-1]


def _rebuilt(
    first: Layer, layers: list[_Survey], kept: list[Indices], scaled: Floats
) -> tuple[Network, Floats]:
    """The network of the kept neurons and its output sums. Each layer makes up for the errors before it."""
    rebuilt = [first.take(kept[0])]
    values = layers[0].values[:, kept[0]]
    for layer, neurons in zip(layers, [*kept[1:], np.arange(layers[-1].sums_after.shape[1])], strict=True):
        wanted = layer.sums_after[:, neurons]
        means = values.mean(axis=0)
        centred = values - means
        weights = np.linalg.solve(_steadied(_gram(centred, means)), centred.T @ wanted)
        rebuilt.append(Layer(weights, wanted.mean(axis=0) - means @ weights))
        sums = rebuilt[-1].sums(values)
        values = np.tanh(sums)
    return Network.of(*rebuilt), sums


def _gram(centred: Floats, means: Floats) -> Floats:
    """The sums of products, from centred values lest a saturated neuron's variance be lost in rounding."""
    return centred.T @ centred + np.diag(_SWING * len(centred) * means**2)


def _steadied(gram: Floats) -> Floats:
    """The matrix with a small ridge, so that it can be solved."""
    return gram + np.diag(_RIDGE * gram.diagonal() + 1e-14)


def _select(covariance: Floats, cross: Floats, least_gain: float) -> Indices:
    """Forward selection: take the neuron that explains most of what the ones taken do not."""
    unexplained = covariance.diagonal().copy()
    least = _LEAST_NEW_VARIANCE * unexplained + 1e-14
    factors = np.empty_like(covariance)
    kept: list[int] = []
    # `factors` grows into a Cholesky factor. `explained` is the squared length of what is left of `cross`.
    explained = np.einsum("ns,ns->n", cross, cross)
    taken_cross = np.empty_like(cross)
    while True:
        gains = explained / np.where(unexplained > least, unexplained, np.inf)
        best = int(gains.argmax())
        taken = len(kept)
        if gains[best] <= (least_gain if kept else 0):
            return np.sort(kept or [best])
        spread = math.sqrt(unexplained[best])
        earlier = factors[:taken]
        factor = (covariance[best] - earlier[:, best] @ earlier) / spread
        own = (cross[best] - earlier[:, best] @ taken_cross[:taken]) / spread
        overlap = cross @ own - (taken_cross[:taken] @ own) @ earlier
        explained += factor * (factor * (own @ own) - 2 * overlap)
        unexplained -= np.square(factor)
        factors[taken] = factor
        taken_cross[taken] = own
        kept.append(best)


def probe_rows(problem: Problem, rng: np.random.Generator) -> Floats:
    """The rows on which a pruned network must match the wide one: ordinary, outlying and made-up."""
    rows = rng.permutation(len(problem.inputs))[:_REAL_ROWS]
    if len(problem.inputs) > _REAL_ROWS:
        rows = np.union1d(rows, _outlying(problem, _REAL_ROWS, rng))
    real = problem.inputs[rows]
    return np.vstack([real, rows_around(real, problem.sources, MADE_UP_ROWS, rng)])


def rows_around(inputs: Floats, sources: Indices, count: int, rng: np.random.Generator) -> Floats:
    """Made-up rows like those that users will ask about, which reach a little beyond each column's range.

    Each takes a few columns from another row. Most also move their numbers by part of the gap between two
    rows, which keeps the columns' correlations.
    """
    own, first, second = (inputs[rng.integers(len(inputs), size=count)] for _ in range(3))
    rows = np.where((rng.random((count, sources.max() + 1)) < _SWAPPED)[:, sources], first, own)
    low, middle, high = np.quantile(inputs, [0, 0.5, 1], axis=0)
    moved = own + rng.random((count, 1)) * (first - second)
    moved = moved.clip(low - _MARGIN * (middle - low), high + _MARGIN * (high - middle))
    # A lone column of two values may be a factor of an experiment, which can also be set between them.
    is_lone = np.bincount(sources)[sources] == 1
    position = np.linspace(0, 1, count)[:, None]
    is_moved = (holds_amounts(inputs) & (position > 1 / 3)) | (is_lone & (position > 5 / 6))
    return np.where(is_moved, moved, rows)


def is_plausible(sums: Floats, scaler: Scaler, problem: Problem) -> Mask:
    """Which made-up rows predict amounts near the real ones.

    Among closely related columns, as in a spectrum, a swap predicts wildly and would swamp the other rows.
    """
    if not scaler.output.is_regression:
        return np.ones(len(sums), bool)
    targets = scaler.outputs.apply(problem.targets)
    low = np.fmin.reduce(targets)
    high = np.fmax.reduce(targets)
    return np.asarray(
        ~(np.maximum(low - sums, sums - high) > _PLAUSIBLE_REACH * (high - low) + 1e-6).any(axis=1)
    )


def rows_beyond(inputs: Floats, rng: np.random.Generator) -> Floats:
    """Rows with one number far outside its range. Without them, pruning could bend a straight line."""
    rows = inputs[rng.integers(len(inputs), size=_FAR_ROWS)]
    amounts = np.flatnonzero(holds_amounts(inputs))
    if len(amounts):
        columns = rng.choice(amounts, _FAR_ROWS)
        rows[np.arange(_FAR_ROWS), columns] += rng.uniform(-2, 2, _FAR_ROWS) * np.ptp(inputs, axis=0)[columns]
    return rows


def _outlying(problem: Problem, most: int, rng: np.random.Generator) -> Indices:
    """Rows from both tails of every column, ever closer together towards the ends."""
    columns = [*problem.inputs.T, *problem.targets.T]
    depths = np.geomspace(1, _TAIL * len(problem.inputs), math.ceil(most / 2 / len(columns))).astype(np.intp)
    ranks = np.concatenate([depths - 1, -depths])
    rows = np.unique([np.argsort(column)[ranks] for column in columns])
    return rng.permutation(rows)[:most]
