"""Extremely randomised trees (Geurts et al.), as a teacher. They all grow together, a level at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.training.stack import Array

_TREES = 20
_FEWEST_TRIES = 5
_MOST_TRIES = 12
"""A node takes the best of some random cuts: a third as many as there are inputs, within these limits."""
_SMALLEST_SPLIT = 4
"""A node with fewer rows is a leaf."""
_DEEPEST = 40
_NEIGHBOURHOOD = 12
"""The rows of a node that has no more than so many are neighbours."""
_LEVELS_A_SIFTING = 4
"""Rows that have reached a leaf walk on the spot, as sifting them out costs more than a step."""


@dataclass(frozen=True, eq=False)
class Forest:
    """All arrays but the last have a line for each node. The roots come first."""

    columns: Indices
    cuts: Array
    """Infinite for a leaf."""
    children: Indices
    """The node for values up to the cut, and the next one is for the rest. A leaf is its own child."""
    means: Array
    """(nodes, outputs). For a leaf, the mean of its rows' targets."""
    neighbours: Indices
    """(pairs, 2). Rows that are alike in the inputs that matter."""

    @classmethod
    def grown(cls, inputs: Floats, targets: Floats, rng: np.random.Generator) -> Self:
        values = np.ascontiguousarray(inputs, np.float32)
        # A walker is one row on its way down one tree. `nodes` count from the first of their level.
        walkers = np.arange(_TREES * len(values))
        nodes, rows = np.divmod(walkers, len(values))
        leaves = np.empty_like(walkers)
        neighbourhoods = np.empty_like(walkers)
        is_large = np.ones(len(walkers), bool)
        levels: list[tuple[Indices, Array, Indices]] = []
        first = 0
        while len(walkers):
            counts = np.bincount(nodes)
            # Cuts are judged on a random mixture of the outputs, so that many take no longer than one.
            scores = (targets @ rng.normal(size=targets.shape[1]))[rows]
            columns, cuts = _best_cuts(values, rows, nodes, scores, rng)
            splits = np.isfinite(cuts) & (counts >= _SMALLEST_SPLIT) & (len(levels) < _DEEPEST)
            lefts = 2 * (np.cumsum(splits) - 1)
            children = first + np.where(splits, len(counts) + lefts, np.arange(len(counts)))
            levels.append((columns, np.where(splits, cuts, np.inf), children))
            leaves[walkers] = first + nodes
            neighbourhoods[walkers[is_large]] = first + nodes[is_large]
            first += len(counts)

            goes_on = splits[nodes]
            walkers = walkers[goes_on]
            rows = rows[goes_on]
            nodes = nodes[goes_on]
            is_large = counts[nodes] > _NEIGHBOURHOOD
            nodes = lefts[nodes] + (_cells(values, rows, columns[nodes]) > cuts[nodes])
        means = np.empty((first, targets.shape[1]), np.float32)
        sizes = np.bincount(leaves).clip(1)
        for output, target in enumerate(targets.T):
            means[:, output] = np.bincount(leaves, np.tile(target, _TREES)) / sizes
        columns, cuts, children = map(np.concatenate, zip(*levels, strict=True))
        return cls(columns, cuts, children, means, _pairs(neighbourhoods, rng) % len(values))

    def predict(self, inputs: Floats) -> Floats:
        """(rows, outputs). The mean of the trees."""
        values = np.ascontiguousarray(inputs, np.float32)
        total = np.zeros((len(values), self.means.shape[1]))
        for root in range(_TREES):
            total += self.means[self._leaves(values, root)]
        return total / _TREES

    def _leaves(self, values: Array, root: int) -> Indices:
        leaves = np.empty(len(values), np.intp)
        rows = np.arange(len(values))
        nodes = np.full(len(values), root)
        while len(rows):
            for _ in range(_LEVELS_A_SIFTING):
                nodes = self.children[nodes] + (_cells(values, rows, self.columns[nodes]) > self.cuts[nodes])
            leaves[rows] = nodes
            goes_on = self.children[nodes] != nodes
            rows = rows[goes_on]
            nodes = nodes[goes_on]
        return leaves


def _cells(values: Array, rows: Indices, columns: Indices) -> Array:
    """`values[rows, columns]`, but quicker."""
    return np.asarray(values.ravel().take(rows * values.shape[1] + columns))


def _best_cuts(
    values: Array, rows: Indices, nodes: Indices, scores: Floats, rng: np.random.Generator
) -> tuple[Indices, Array]:
    """For each node, the column and cut that take most from the scores' squared error, or an infinite cut."""
    counts = np.bincount(nodes)
    scores = scores - (np.bincount(nodes, scores) / counts)[nodes]
    columns = np.zeros(len(counts), np.intp)
    cuts = np.full(len(counts), np.inf, np.float32)
    best = np.full(len(counts), 1e-20)  # less is only rounding
    for _ in range(np.clip(values.shape[1] // 3, _FEWEST_TRIES, _MOST_TRIES)):
        tried = rng.integers(values.shape[1], size=len(counts))
        cells = _cells(values, rows, tried[nodes])
        low = np.full(len(counts), np.inf, np.float32)
        high = -low
        np.minimum.at(low, nodes, cells)
        np.maximum.at(high, nodes, cells)
        at = low + rng.random(len(counts), np.float32) * (high - low)
        is_above = cells > at[nodes]
        above = np.bincount(nodes, is_above)
        gains = np.bincount(nodes, scores * is_above) ** 2 / (above * (counts - above)).clip(1)
        is_better = gains > best
        columns[is_better] = tried[is_better]
        cuts[is_better] = at[is_better]
        best[is_better] = gains[is_better]
    return columns, cuts


def _pairs(groups: Indices, rng: np.random.Generator) -> Indices:
    """(pairs, 2). The members of each group in a random order, each with the next."""
    order = np.argsort(groups + rng.random(len(groups)))
    pairs = np.column_stack([order[:-1], order[1:]])
    return np.asarray(pairs[groups[pairs[:, 0]] == groups[pairs[:, 1]]])
