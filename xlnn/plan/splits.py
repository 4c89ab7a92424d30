"""Dividing a table's rows into those to train on and those to test on."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, count_distinct, first_rows, renumber
from xlnn.model import Dataset, Series, hash_rows
from xlnn.plan.copies import find_copies
from xlnn.plan.timeline import Timeline

_GOLDEN_RATIO = (5**0.5 - 1) / 2
_FEWEST_GROUPS_TO_VALIDATE = 5
_MOST_JOINED = 3
"""Groups that share copied rows become one only up to so many times the size of the largest."""

_MOST_ORIGINS = 7
_HORIZONS_TESTED = 2.5
_MOST_TRAININGS = 4
_ENOUGH_ROWS = 200
"""A network without a trend is tested on ever earlier stretches, until so many rows are scored."""
_LEAST_TRAINED = 0.4
"""The share of the rows that must lie before a starting point."""


class HeldOutRows(StrEnum):
    """What the scores stand for."""

    SIMILAR = "similar rows"
    NEW_GROUPS = "new groups"
    LATEST = "the latest dates"
    """Of a column that is not the table's time."""
    FUTURE = "the future"

    @property
    def are_later(self) -> bool:
        return self in (HeldOutRows.LATEST, HeldOutRows.FUTURE)


@dataclass(frozen=True, eq=False)
class Holdout:
    """Which rows a test holds out together."""

    rows: HeldOutRows = HeldOutRows.SIMILAR
    column: Series | None = None
    """The groups or the times, unless the rows are similar ones."""

    def take(self, rows: Indices) -> Self:
        return replace(self, column=self.column.take(rows) if self.column else None)


@dataclass(frozen=True)
class Cut:
    """The size, held-out share and seed of a split, which are enough to repeat it on the same rows."""

    rows: int
    share: float = 0.0
    seed: int = 0
    part: int = 0
    """Parts 0, 1, 2... hold out different rows, as cross-validation needs."""


@dataclass(frozen=True, eq=False)
class Split:
    train: Indices
    test: Indices
    cuts: tuple[Cut, ...] = ()
    """What gave this split, one cut for each run of rows."""


class Splitter:
    """Divides a table's rows, keeping each group of related rows on one side."""

    def __init__(self, dataset: Dataset, holdout: Holdout) -> None:
        self.dataset = dataset
        self.holdout = holdout
        self.copies = find_copies(dataset)
        self.groups = self.copies
        """(rows,). The copies, or the dates or groups to hold out."""
        self._twins = self.copies
        """(rows,). Rows with equal numbers are not scored if one of them was trained on."""
        if holdout.column and holdout.rows.are_later:
            self.groups = renumber(np.nan_to_num(holdout.column.numbers, nan=-np.inf))
        elif holdout.column:
            whole_rows = renumber(hash_rows(dataset.columns))
            self.groups = self._twins = _joined(holdout.column.groups(), whole_rows)

    def whole(self) -> Split:
        return Split(self.dataset.every_row, np.empty(0, np.intp), (Cut(len(self.dataset)),))

    def held_out(self, cut: Cut) -> Mask:
        """(rows,). Whole groups that make up the cut's share of the rows, but never all of them."""
        sizes = np.bincount(self.groups)
        if not cut.share or len(sizes) < 2:
            return np.zeros(len(self.groups), bool)
        order = (
            np.arange(len(sizes))[::-1] if self.holdout.rows.are_later else self._stratified_order(cut.seed)
        )
        middles = (np.cumsum(sizes[order]) - sizes[order] / 2) / len(self.groups)
        parts = np.floor(middles / cut.share)
        parts[0] = 0
        parts[-1] = max(parts[-1], 1)
        is_chosen = np.empty(len(sizes), bool)
        is_chosen[order] = parts == cut.part
        return is_chosen[self.groups]

    def split(self, held_out: Mask, cuts: tuple[Cut, ...]) -> Split:
        """Train on all but the held-out rows, and test on those of them that have no relative in training."""
        train = np.flatnonzero(~held_out)
        test = np.flatnonzero(held_out)
        test = test[~np.isin(self.groups[test], self.groups[train])]
        # Most inputs may recur on every date, as a chain's stores do.
        uncopied = test[~np.isin(self._twins[test], self._twins[train])]
        return Split(train, uncopied if 2 * len(uncopied) >= len(test) else test, cuts)

    def validation_groups(self, rows: Indices) -> Indices:
        """A group number for each of these rows, for a recipe's own validation splits."""
        groups = self.groups[rows]
        if self.holdout.rows.are_later:
            groups = _joined(renumber(groups), self.copies[rows])
        return renumber(groups if count_distinct(groups) >= _FEWEST_GROUPS_TO_VALIDATE else self.copies[rows])

    def _stratified_order(self, seed: int) -> Indices:
        """The groups in an order in which any stretch has its fair share of each class, or of each size."""
        rng = np.random.default_rng(seed)
        firsts = first_rows(self.groups)
        shuffled = np.argsort(firsts)[rng.permutation(len(firsts))]
        targets = self.dataset.targets[0].numbers[firsts[shuffled]]
        by_target = shuffled[np.argsort(targets, kind="stable")]
        # Multiples of the golden ratio spread any run of neighbours evenly between 0 and 1.
        return by_target[np.argsort((rng.random() + _GOLDEN_RATIO * np.arange(len(by_target))) % 1)]


def rolling_splits(timeline: Timeline, overlapping: bool) -> tuple[Split, ...]:
    """A rolling-origin test, earliest first: each split trains up to a starting point, and tests after it.

    Stretches that overlap show how the error grows with distance. Where each costs a whole training, they
    follow one another instead, until they hold enough rows.
    """
    times = timeline.times
    span = timeline.span
    nearest = min(timeline.horizon, max(span / 5, min(4 * timeline.step, span / 3)))
    distances: Floats
    if overlapping:
        # A past shorter than a season would test quite another model than the one that is saved.
        farthest = min(_HORIZONS_TESTED * timeline.horizon, span / 2, max(span - timeline.season, nearest))
        distances = np.linspace(nearest * 0.6, farthest, _MOST_ORIGINS)
    else:
        distances = nearest * np.arange(1.0, _MOST_TRAININGS + 1)
    length = timeline.horizon if overlapping else nearest
    splits: list[Split] = []
    for steps_back in np.unique(np.maximum(np.round(distances / timeline.step), 1)):
        origin = timeline.last - (steps_back - 0.5) * timeline.step
        train = np.flatnonzero(~(times > origin))
        test = np.flatnonzero((times > origin) & (times <= origin + length))
        if len(train) < _LEAST_TRAINED * len(times) or not np.ptp(timeline.known_times(train)):
            break
        if len(test):
            splits.append(Split(train, test))
        if not overlapping and sum(len(split.test) for split in splits) >= _ENOUGH_ROWS:
            break
    return tuple(reversed(splits))


def _joined(groups: Indices, copies: Indices) -> Indices:
    """Groups that share a copied row, made one. Rows that would chain many groups are equal by chance."""
    most = min(len(groups) / 2, _MOST_JOINED * np.bincount(groups).max())
    joined = groups
    while np.bincount(joined).max() <= most:
        lowest = _lowest_in(groups, _lowest_in(copies, joined))
        if np.array_equal(lowest, joined):
            return renumber(joined)
        joined = lowest
    return groups


def _lowest_in(groups: Indices, values: Indices) -> Indices:
    lowest = np.full(groups.max() + 1, values.max())
    np.minimum.at(lowest, groups, values)
    return lowest[groups]
