"""A table's amounts as the effects of its other inputs, plus the trend and season of each of its series."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.model import CATEGORY, WAS_BLANK, Coding, Dataset, Encoding, Feature, Layer, Scaling
from xlnn.plan import Timeline, distance_ahead, held_time, season_inputs
from xlnn.training.forecasting.curves import Curves, trend_inputs
from xlnn.training.forecasting.regression import Regression, series_effects, slow_terms
from xlnn.training.scaling import standard_scaling

MOST_SERIES = 200
"""So many series have a trend and a season of their own. Smaller ones have only their own level."""
_CHUNK_ROWS = 10_000
_MOST_EFFECT_CELLS = 12_000_000


class SeriesCurve(NamedTuple):
    flags: tuple[int, ...]
    """The coded inputs that are all 1 for the series' rows. The curve that every row shares has none."""
    layer: Layer
    """From the features of the time to the targets."""
    effects: Layer | None = None
    """From the scaled other inputs to the targets: how the series differs from the regression."""


class Smoothed(NamedTuple):
    curves: list[SeriesCurve]
    """The shared one first. Each is fitted to what the wider ones leave."""
    total: Floats
    """(rows, targets)"""
    spread: Floats
    """(distances, targets). The standard deviation that the structural model expects of a row to come."""


@dataclass(frozen=True, eq=False)
class Decomposition:
    dataset: Dataset
    timeline: Timeline
    rows: Indices
    coding: Coding
    """Of the other inputs: the time has no feature in it."""
    scaling: Scaling
    regression: Regression
    held_time: Feature

    @classmethod
    def fit(cls, dataset: Dataset, timeline: Timeline, rows: Indices, encoding: Encoding) -> Self:
        coding = encoding.coding
        standard = standard_scaling(encoding.inputs)
        is_flag = np.array([coded.kind in (CATEGORY, WAS_BLANK) for coded in coding.coded], bool)
        scaling = Scaling(np.where(is_flag, 0, standard.centre), np.where(is_flag, 1, standard.scale))
        times = _filled_times(timeline, rows)
        season = season_inputs(dataset, timeline)
        targets = coding.targets_of(dataset, rows)
        regression = Regression.fit(timeline, season, times, scaling.apply(encoding.inputs), targets)
        return cls(dataset, timeline, rows, coding, scaling, regression, held_time(times))

    @cached_property
    def times(self) -> Floats:
        return _filled_times(self.timeline, self.rows)

    @cached_property
    def targets(self) -> Floats:
        return self.coding.targets_of(self.dataset, self.rows)

    def others(self, indices: Indices) -> Floats:
        """The coded inputs of some of the rows."""
        return self.coding.inputs_of(self.dataset, self.rows[indices])

    @cached_property
    def effects(self) -> Floats:
        """(rows, targets). What the regression gives."""
        chunks = np.array_split(np.arange(len(self.rows)), len(self.rows) // _CHUNK_ROWS + 1)
        return np.vstack(
            [
                self.regression.effects(
                    self.timeline, self.times[chunk], self.scaling.apply(self.others(chunk))
                )
                for chunk in chunks
            ]
        )

    @cached_property
    def calendar(self) -> list[Feature]:
        """The features that the network learns from."""
        return [
            *self.regression.days,
            self.held_time,
            *season_inputs(self.dataset, self.timeline, smooth=True),
        ]

    @cached_property
    def time_features(self) -> list[Feature]:
        """All of them. They start with the network's, which start with the regression's."""
        ahead = distance_ahead(self.timeline, self.times.max())
        return [*self.regression.days, self.held_time, *self._curve_features, ahead]

    @property
    def width(self) -> int:
        """How many coded inputs the forecast has."""
        return len(self.scaling.centre) + len(self.time_features)

    @cached_property
    def _curve_features(self) -> list[Feature]:
        return [*season_inputs(self.dataset, self.timeline), *trend_inputs(self.timeline, self.times)]

    def groupings(self) -> Iterator[tuple[Indices, list[tuple[int, ...]]]]:
        """Each row's series, or -1, and each series' flags: for the table, each key, and all keys."""
        yield np.zeros(len(self.rows), np.intp), [()]
        row_flags: list[Indices] = []
        for key in self.timeline.keys:
            column = self.coding.category_columns[key]
            if not column.target_codes:
                labels = self.dataset.inputs[key].take(self.rows).indices_in(column.labels)
                row_flags.append(
                    np.where(labels >= 0, labels + self.coding.spans[key].start, -1).astype(np.intp)
                )
        choices = [[flags] for flags in row_flags]
        if len(row_flags) > 1:
            choices.append(row_flags)
        for chosen in choices:
            table = np.column_stack(chosen)
            is_flagged = table.min(axis=1) >= 0
            members, numbers = np.unique(table[is_flagged], axis=0, return_inverse=True)
            series = np.full(len(self.rows), -1, np.intp)
            series[is_flagged] = numbers.ravel()
            if len(members) and (len(chosen) == 1 or len(members) <= MOST_SERIES):
                yield series, list(map(tuple, members.tolist()))

    @cached_property
    def smoothed(self) -> Smoothed:
        scale = self.regression.scale
        left = scale.sums(self.targets) - self.effects
        left[np.isnan(self.timeline.times[self.rows])] = np.nan
        groupings = list(self.groupings())
        lines, total = self._own_effects(*groupings[-1], left)
        # A curve has no weight for the days and the held time before its features, or the distance after.
        unused_features = ((len(self.regression.days) + 1, 1), (0, 0))
        found: list[SeriesCurve] = []
        variances = []
        for series, members in groupings:
            is_member = series[:, None] >= 0
            by_target = [
                Curves.fit(
                    self.timeline,
                    self._curve_features,
                    self.times,
                    series.clip(0),
                    values,
                    len(members),
                    None if found else scale.of_target(target),
                )
                for target, values in enumerate(np.where(is_member, left - total, np.nan).T)
            ]
            total += np.column_stack([curves.fitted for curves in by_target]) * is_member
            variances.append(np.column_stack([curves.variance for curves in by_target]))
            for number, flags in enumerate(members):
                weights = np.column_stack([curves.weights[:, number] for curves in by_target])
                layer = Layer(np.pad(weights[:-1], unused_features), weights[-1])
                found.append(SeriesCurve(flags, layer, lines.get(flags)))
        # Where a bin has several rows, each strays further than their mean does.
        noise = np.fmax([curves.noise for curves in by_target], np.nanmean(np.square(left - total), axis=0))
        return Smoothed(found, total, np.sqrt(np.sum(variances, axis=0) + noise))

    def _own_effects(
        self, series: Indices, members: list[tuple[int, ...]], left: Floats
    ) -> tuple[dict[tuple[int, ...], Layer], Floats]:
        """Each series' line in the other inputs, by its flags, and what that adds to each row."""
        effects = np.zeros_like(left)
        is_other = self.timeline.other_inputs(self.coding)
        rows = np.flatnonzero(series >= 0)
        is_too_large = len(members) > MOST_SERIES or len(rows) * len(is_other) > _MOST_EFFECT_CELLS
        if len(members) < 2 or not is_other.any() or is_too_large:
            return {}, effects
        inputs = self.scaling.apply(self.others(rows))[:, is_other]
        season = season_inputs(self.dataset, self.timeline, smooth=True)
        slow = slow_terms(self.timeline, season, self.times[rows])
        lines = {}
        for number, line in enumerate(series_effects(series[rows], inputs, slow, left[rows])):
            lines[members[number]] = Layer(np.eye(len(is_other))[:, is_other] @ line.weights, line.biases)
            is_own = series[rows] == number
            effects[rows[is_own]] = line.sums(inputs[is_own])
        return lines, effects


def _filled_times(timeline: Timeline, rows: Indices) -> Floats:
    """A blank counts as the middle time, as it does in predicting."""
    times = timeline.times[rows]
    return np.nan_to_num(times, nan=np.nanmedian(times))
