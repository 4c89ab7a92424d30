"""Which rows are copies or replicates of each other, and so must stay on one side of every split."""

from collections.abc import Sequence

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, count_distinct, distinct, first_rows, renumber
from xlnn.model import Dataset, Kind, Series, hash_rows

FEWEST_PATTERNS = 10
"""Different combinations of the inputs that a test needs."""

_FEW_VALUES = 10
_FEW_COUNTS = 100
_MOST_REPLICATES = 10
_MOST_NEW = 0.1
"""The share of rows that are one of a kind, which is the chance that the next row is new."""
_LEAST_UNEVEN = 0.2
_SAMPLE_ROWS = 5_000


def find_copies(dataset: Dataset) -> Indices:
    """(rows,). A number from 0 for each row, equal for copies and replicates.

    Equal measurements do not happen by chance, so they mark a copy. Equal labels and counts often do:
    holding out every third-class man together would test the network on a kind of row that it never saw.
    """
    continuous = _continuous_inputs(dataset)
    measured = np.zeros(len(dataset), bool)
    for series in continuous:
        measured |= np.abs(series.numbers) > 0  # blanks and zeros are shared by unrelated rows
    copies = np.empty(len(dataset), np.intp)
    if measured.any():
        copies[measured] = _by_measurements(dataset, continuous, measured)
    if not measured.all():
        copies[~measured] = len(dataset) + _by_labels(dataset.take(np.flatnonzero(~measured)))
    # Numbered in the order of the rows. The hashes' order, and with it the folds, would change with a unit.
    copies = renumber(copies)
    return renumber(first_rows(copies)[copies])


def _sample_values(series: Series) -> Floats:
    numbers = series.numbers
    if len(numbers) > _SAMPLE_ROWS:
        numbers = numbers[np.random.default_rng(0).integers(len(numbers), size=_SAMPLE_ROWS)]
    return distinct(numbers)


def _has_many_values(series: Series) -> bool:
    return series.kind is not Kind.CATEGORY and len(_sample_values(series)) > _FEW_VALUES


def _continuous_inputs(dataset: Dataset) -> list[Series]:
    """None where the only candidate is a small count, such as a month or an age."""
    candidates = [series for series in dataset.inputs if _has_many_values(series)]
    if len(candidates) == 1:
        values = _sample_values(candidates[0])
        if len(values) <= _FEW_COUNTS and np.array_equal(values, values.round()):
            return []
    return candidates


def _by_measurements(dataset: Dataset, continuous: Sequence[Series], rows: Mask) -> Indices:
    """Replicates may differ in a label, such as the operator. A price that many rows share is no mark."""
    groups = renumber(hash_rows(continuous)[rows])
    if count_distinct(groups) * _MOST_REPLICATES >= len(groups):
        return groups
    return renumber(hash_rows(dataset.inputs)[rows])


def _by_labels(dataset: Dataset) -> Indices:
    """Equal inputs are replicates where they are few, and the other rows can stand in for them."""
    patterns = renumber(hash_rows(dataset.inputs))
    effects = sum(max(1, len(series.labels)) for series in dataset.inputs)
    whole_rows = renumber(hash_rows(dataset.columns))
    if _are_drawn_again(whole_rows):
        return _by_pasting(whole_rows)
    if count_distinct(patterns) >= max(FEWEST_PATTERNS, 2 * effects, len(dataset) / _MOST_REPLICATES):
        return patterns
    if any(_has_many_values(series) for series in dataset.targets):
        return whole_rows
    return _by_pasting(whole_rows)


def _are_drawn_again(whole_rows: Indices) -> bool:
    """Whether nearly every row recurs, some often and some seldom, as orders from a menu do.

    A new row will then repeat an old one too (Good and Turing), so a test must let it.
    """
    counts = np.bincount(whole_rows)
    counts //= np.gcd.reduce(counts)
    return bool(
        np.sum(counts == 1) < _MOST_NEW * counts.sum() and counts.std() > _LEAST_UNEVEN * counts.mean()
    )


def _by_pasting(whole_rows: Indices) -> Indices:
    """A table pasted three times has each of its rows a multiple of three times: keep those together."""
    counts = np.bincount(whole_rows)
    times = int(np.gcd.reduce(counts))
    if len(whole_rows) < times * FEWEST_PATTERNS:
        times = 1
    starts = np.cumsum(counts) - counts
    occurrences = np.argsort(np.argsort(whole_rows, kind="stable")) - starts[whole_rows]
    copies: Indices = starts[whole_rows] + occurrences % (counts // times)[whole_rows]
    return copies
