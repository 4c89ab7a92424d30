"""How far a row's numbers are, taken together, from those of the training rows.

The rows are summed up as a few clusters, and a row's distance is its Mahalanobis distance to the nearest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, in_cell_precision
from xlnn.model.coding import Coding
from xlnn.model.dataset import Kind, Series
from xlnn.model.designs import is_designed

UNUSUAL = "The inputs are an unusual combination"

_SMALLEST_CLUSTER = 20
"""In rows, so that its mean and covariance tell of no single row."""
_MOST_ROWS = 4000
_MOST_COLUMNS = 20
_MOST_CLUSTERS = 6
_MOST_TERMS = 48
"""Clusters times columns. Each term is a line of the block."""
_ROWS_A_CLUSTER = 60
_K_MEANS_ROUNDS = 20
_BLUR = 0.05
"""The share of all rows' covariance that a cluster gains, as its own is noisy and can be flat."""
_RIDGE = 1e-3
_FOLDS = 5
_FLAGGED = 0.006
"""The share of new rows to flag. The rest of the 2% that is promised is left to chance."""
_FEWEST_RUNS = 8
"""Of a designed experiment, whose levels were chosen and so tell of nobody."""
_BEYOND_DESIGN = 1.3
"""A design's runs mark out its region. A row so many times as far out as the farthest is unusual."""


@dataclass(frozen=True, eq=False)
class Novelty:
    """A cluster's distance is the length of `weights @ numbers + offsets`. Above 1 for all is unusual."""

    indices: tuple[int, ...]
    """Of the input columns that count."""
    weights: Floats
    """(clusters, columns, columns)"""
    offsets: Floats
    """(clusters, columns)"""

    @classmethod
    def fit(cls, coding: Coding, inputs: Sequence[Series], rows: Indices) -> Self | None:
        """From `rows`, which must be independent of each other. None for too few of them, or of numbers."""
        rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
        sample = [series.take(rows) for series in inputs]
        amounts = {
            index: coding.numbers(index, sample)
            for index, column in coding.number_columns.items()
            if column.kind is Kind.NUMBER and column.is_plain
        }
        varying = [
            index for index, numbers in amounts.items() if numbers.std() > 1e-9 * np.abs(numbers).max()
        ]
        if len(varying) < 2 or len(rows) < _FEWEST_RUNS:
            return None
        numbers = np.column_stack([amounts[index] for index in varying])
        is_design = is_designed(numbers)
        if len(rows) < _SMALLEST_CLUSTER and not is_design:
            return None
        centre = numbers.mean(axis=0)
        scale = numbers.std(axis=0)
        standard = (numbers - centre) / scale
        kept = _most_related(standard)
        standard = standard[:, kept]
        means, whitenings = _clusters(standard)
        limit = _limit(standard)
        if is_design:
            limit = min(limit, _BEYOND_DESIGN * _nearest(standard, means, whitenings).max())
        weights = whitenings / scale[kept] / limit
        offsets = -np.einsum("kij,kj->ki", weights, centre[kept] + scale[kept] * means)
        indices = tuple(varying[index] for index in kept)
        return cls(indices, in_cell_precision(weights), in_cell_precision(offsets))

    def terms(self, coding: Coding, inputs: Sequence[Series]) -> Floats:
        """(clusters, rows, columns)"""
        numbers = np.column_stack([coding.numbers(index, inputs) for index in self.indices])
        terms: Floats = numbers @ self.weights.transpose(0, 2, 1) + self.offsets[:, None]
        return terms

    def distances(self, coding: Coding, inputs: Sequence[Series]) -> Floats:
        return _shortest(self.terms(coding, inputs))

    def usual_numbers(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, columns). Made-up rows from all the clusters, at any distance up to 1."""
        clusters = rng.integers(len(self.weights), size=count)
        terms = rng.normal(size=(count, len(self.indices)))
        terms *= np.sqrt(rng.random((count, 1))) / np.linalg.norm(terms, axis=1, keepdims=True)
        inverses = np.linalg.pinv(self.weights)[clusters]
        return np.asarray(np.einsum("rij,rj->ri", inverses, terms - self.offsets[clusters]))

    def causes(self, coding: Coding, inputs: Sequence[Series]) -> list[int]:
        """The columns in which these rows are furthest from what their other numbers suggest, worst first."""
        terms = self.terms(coding, inputs)
        nearest = np.linalg.norm(terms, axis=2).argmin(axis=0)
        weights = self.weights[nearest]
        own_terms = terms[nearest, np.arange(len(nearest))]
        deviations = np.einsum("ri,rij->rj", own_terms, weights) / np.linalg.norm(weights, axis=1)
        surprises = np.abs(deviations).mean(axis=0)
        worst_first = np.argsort(-surprises)
        return [self.indices[index] for index in worst_first if surprises[index] > surprises.max() / 2]


def _most_related(standard: Floats) -> Indices:
    """The columns that go most with another, as one that goes with none has no unusual combinations."""
    links = np.abs(standard.T @ standard)
    np.fill_diagonal(links, 0)
    return np.sort(np.argsort(-links.max(axis=0), kind="stable")[: min(_MOST_COLUMNS, len(standard) // 3)])


def _clusters(standard: Floats) -> tuple[Floats, Floats]:
    """By k-means: each cluster's mean, and the matrix that whitens its rows."""
    rows, columns = standard.shape
    count = max(1, min(_MOST_CLUSTERS, rows // _ROWS_A_CLUSTER, _MOST_TERMS // columns))
    overall = np.cov(standard.T)
    along_main_axis = np.argsort(standard @ np.linalg.eigh(overall).eigenvectors[:, -1], kind="stable")
    clusters = np.array_split(standard[along_main_axis], count)
    for _ in range(_K_MEANS_ROUNDS):
        means = np.array([cluster.mean(axis=0) for cluster in clusters])
        nearest = (np.square(means).sum(axis=1) - 2 * standard @ means.T).argmin(axis=1)
        found = (standard[nearest == index] for index in range(len(means)))
        clusters = [cluster for cluster in found if len(cluster) >= _SMALLEST_CLUSTER] or [standard]
    means = np.array([cluster.mean(axis=0) for cluster in clusters])
    covariances = [np.cov(cluster.T) + _BLUR * overall + _RIDGE * np.eye(columns) for cluster in clusters]
    return means, np.linalg.inv(np.linalg.cholesky(covariances))


def _nearest(standard: Floats, means: Floats, whitenings: Floats) -> Floats:
    """(rows,). Each row's distance to the nearest cluster."""
    return _shortest((standard - means[:, None]) @ whitenings.transpose(0, 2, 1))


def _shortest(terms: Floats) -> Floats:
    """(rows,). The length of each row's shortest vector, from (clusters, rows, columns)."""
    return np.asarray(np.linalg.norm(terms, axis=2).min(axis=0))


def _limit(standard: Floats) -> float:
    """The distance that few new rows pass, by cross-validation.

    A row outside a column's range has its own warning, and counting it would let a long tail blunt this one.
    """
    distances = []
    folds = np.arange(len(standard)) % _FOLDS
    for fold in range(_FOLDS):
        known = standard[folds != fold]
        new = standard[folds == fold]
        nearest = _nearest(new, *_clusters(known))
        is_inside = ((new >= known.min(axis=0)) & (new <= known.max(axis=0))).all(axis=1)
        distances += nearest[is_inside].tolist()
    passing = max(0, math.floor(_FLAGGED * len(standard)) - 1)
    # The largest of few distances is often too small. Most ordinary rows lie within 1 of the width's root.
    limit: float = max([*sorted(distances, reverse=True)[passing:], math.sqrt(standard.shape[1]) + 1])
    return limit * (1 + 9 / len(standard))
