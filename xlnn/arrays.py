"""The array types that pass between packages, and a few operations that many of them need."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlnn.values import cell_precision

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

NORMAL_90 = 1.645
"""The standard deviations to each end of a 90% interval."""

_CELL_DIGITS = 15
_EXACT_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # all that a float holds exactly


def renumber(*columns: NDArray[Any]) -> Indices:
    """(rows,). A number from 0 for each different combination of the columns' values, in their order."""
    numbers = np.unique(columns[0], return_inverse=True)[1]
    for column in columns[1:]:
        numbers = renumber(numbers * len(column) + renumber(column))
    return numbers


def count_distinct(groups: Indices) -> int:
    """How many different numbers from 0 there are."""
    return int(np.count_nonzero(np.bincount(groups)))


def distinct(numbers: Floats) -> Floats:
    """The different numbers in order, without NaN."""
    return np.unique(numbers[~np.isnan(numbers)])


def group_means(values: Floats, groups: Indices) -> Floats:
    """(groups,). The mean of each group's values, or 0 for a group with no rows."""
    return np.asarray(np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))


def less_group_means(values: Floats, groups: Indices) -> Floats:
    """(rows,). Each value less the mean of its group."""
    return values - group_means(values, groups)[groups]


def chunks(rows: int, size: int) -> Iterator[slice]:
    """Slices that cover so many rows, `size` at a time but at least one."""
    size = max(1, size)
    return (slice(start, start + size) for start in range(0, rows, size))


def first_rows(groups: NDArray[Any]) -> Indices:
    """The index of each group's first row."""
    return np.unique(groups, return_index=True)[1]


def rows_by_group(groups: Indices) -> list[Indices]:
    """The rows of each group, in their order. The groups are numbered from 0."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def at_most(count: int, rows: Indices) -> Indices:
    """The rows, or a fixed random sample of them, in order."""
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, count, replace=False))


def random_folds(groups: Indices, folds: int) -> Indices:
    """(rows,). A fixed random fold for each row, the same for all the rows of a group."""
    shuffled: Indices = np.random.default_rng(0).permutation(groups.max() + 1)
    return shuffled[groups] % folds


def filled_down(numbers: Floats) -> Floats:
    """The numbers with each NaN as the one above it."""
    rows = np.where(np.isnan(numbers), 0, np.arange(len(numbers)))
    return np.asarray(numbers[np.maximum.accumulate(rows)])


def holds_amounts(values: Floats) -> Mask:
    """Which columns hold more than two values, as a flag does not."""
    return np.asarray(((values > values.min(axis=0)) & (values < values.max(axis=0))).any(axis=0))


def in_cell_precision(numbers: Floats) -> Floats:
    """The numbers as cells keep them, so that saving and loading changes nothing."""
    flat = numbers.ravel().astype(float)
    with np.errstate(all="ignore"):
        decimals = _CELL_DIGITS - 1 - np.floor(np.log10(np.abs(flat)))
        power = _EXACT_POWERS[np.nan_to_num(decimals).clip(0, len(_EXACT_POWERS) - 1).astype(int)]
        shifted = flat * power
        digits = np.rint(shifted)
        rounded: Floats = digits / power
        # Dividing exact numbers rounds as reading them does. Only a seeming tie may have gone the wrong way.
        has_all_digits = (np.abs(shifted) > 10 ** (_CELL_DIGITS - 1)) & (np.abs(shifted) < 10**_CELL_DIGITS)
        is_unsure = ~has_all_digits | (np.abs(shifted - digits) == 0.5)
    rounded[is_unsure] = list(map(cell_precision, flat[is_unsure].tolist()))
    return rounded.reshape(numbers.shape)
