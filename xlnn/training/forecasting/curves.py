"""The trend and season of each series, as weights on features of the time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, group_means, renumber
from xlnn.model import Feature, Scaling, features
from xlnn.plan import Timeline, harmonics
from xlnn.ridge import ridge_weights
from xlnn.training.forecasting.average import averaged
from xlnn.training.forecasting.structural import DEVIATION_FADES, SLOPE_FADES, StructuralModel, Structure
from xlnn.training.logarithm import TargetScale
from xlnn.values import cell_precision

DISTANCES = np.linspace(0.05, 1, 12)
"""In horizons."""

_MOST_BINS = 240
"""Only the latest are smoothed, as the work grows with their cube."""
_MOST_AVERAGED_SERIES = 10
"""More series pin down the structural model's variances, and it then does better alone."""
_MOST_SEGMENTS = 16
_FEWEST_BINS_A_SEGMENT = 5
_FUTURE_POINTS = 120
_FUTURE_WEIGHT = 1e3
"""The features must follow the forecast far more closely than the past."""
_PENALTY = 1e-6
_FAR = 1000
"""In horizons, after which even a lasting slope stops."""


def trend_inputs(timeline: Timeline, times: Floats) -> list[Feature]:
    """Straight segments through the past, and then a lasting slope and two that fade."""
    first = times.min()
    last = times.max()
    count = int(np.clip((last - first) / timeline.bin_width // _FEWEST_BINS_A_SEGMENT, 1, _MOST_SEGMENTS))
    # The last segment is short, so that the past can lead up to wherever the forecast starts.
    knots = np.linspace(first, max(last - timeline.bin_width, (first + last) / 2), count + 1)
    segments = [
        Feature(features.BETWEEN, start, end, f"trend {number}")
        for number, (start, end) in enumerate(pairwise(map(cell_precision, [*knots, last])), 1)
    ]
    end = cell_precision(last)
    return [
        *segments,
        Feature(features.BETWEEN, end, cell_precision(last + _FAR * timeline.horizon), "lasting trend"),
        Feature(features.DAMPED, end, cell_precision(SLOPE_FADES * timeline.horizon), "fading trend"),
        Feature(
            features.DAMPED, end, cell_precision(DEVIATION_FADES * timeline.horizon), "return to the trend"
        ),
    ]


def time_scaling(timeline: Timeline, inputs: Sequence[Feature]) -> Scaling:
    """A segment of the trend counts horizons from its start. Every other feature stays as it is."""
    centres = [feature.a if feature.kind == features.BETWEEN else 0.0 for feature in inputs]
    scales = [
        cell_precision(timeline.horizon) if feature.kind == features.BETWEEN else 1.0 for feature in inputs
    ]
    return Scaling(np.array(centres), np.array(scales))


def time_design(timeline: Timeline, inputs: Sequence[Feature], times: Floats) -> Floats:
    """(times, features). The features as the network scales them."""
    values = np.column_stack([np.empty((len(times), 0)), *(feature.of(times) for feature in inputs)])
    return time_scaling(timeline, inputs).apply(values)


def with_ones(design: Floats) -> Floats:
    """With a last column for the bias."""
    return np.column_stack([design, np.ones(len(design))])


def least_squares(
    design: Floats, targets: Floats, sample_weight: Floats | float, penalties: Floats | float
) -> Floats:
    """(terms, targets). Weighted ridge regression for each target, on the rows where it is not NaN."""
    pairs = zip(np.nan_to_num(targets).T, (~np.isnan(targets) * sample_weight).T, strict=True)
    return np.array([ridge_weights(design, values, penalties, weights) for values, weights in pairs]).T


@dataclass(frozen=True, eq=False)
class Curves:
    weights: Floats
    """(features + 1, series). The last is the bias."""
    fitted: Floats
    """(rows,). The model's own value for each row, which has finer turns than the segments can show."""
    variance: Floats
    """(distances,). The structural model's variance of a typical series' curve, at each of `DISTANCES`."""
    noise: float
    """Its variance of a bin about the curve."""

    @classmethod
    def fit(
        cls,
        timeline: Timeline,
        inputs: Sequence[Feature],
        times: Floats,
        series: Indices,
        values: Floats,
        count: int,
        scale: TargetScale | None,
    ) -> Self:
        """For `count` series, from each row's time, series and value. NaN is a blank value.

        `scale` gives the amounts of the whole table's curve. Other curves are departures from that one.
        """
        bins = renumber(-timeline.bins(times, times.max()))
        centres = group_means(times, bins)
        means, counts = _binned(values, bins, series, (len(centres), count))

        recent = slice(-_MOST_BINS, None)
        future = _future(timeline, times)
        start = centres[recent][0] - timeline.bin_width
        structure = Structure(
            start, centres[recent].mean(), timeline.horizon, timeline.season, harmonics(timeline)
        )
        model = StructuralModel.fit(structure, centres[recent], means[recent], counts[recent])
        is_averaged = timeline.series.max() < _MOST_AVERAGED_SERIES
        coming = averaged(model, timeline.bin_width, future, scale) if is_averaged else model.expected(future)
        expected = np.vstack([model.expected(model.times), coming])

        # Bins before those that were smoothed still shape the past, so that old rows are predicted well too.
        older = len(centres) - len(centres[recent])
        targets = np.vstack([means[:older], expected])
        sample_weight = np.vstack([counts[:older] > 0, np.ones_like(expected)])
        is_near = future[:, None] < times.max() + timeline.horizon + timeline.step
        sample_weight[len(centres) :] = np.where(is_near, _FUTURE_WEIGHT, _FUTURE_WEIGHT / 10)
        design = with_ones(time_design(timeline, inputs, np.append(centres, future)))
        weights = least_squares(design, targets, sample_weight, _PENALTY)

        finer = np.zeros_like(means)
        finer[older:] = (targets - design @ weights)[older : len(centres)]
        periods, row_periods = np.unique(times, return_inverse=True)
        on_segments = with_ones(time_design(timeline, inputs, periods)) @ weights
        errors = model.standard_errors(times.max() + DISTANCES * timeline.horizon)
        return cls(
            weights,
            fitted=on_segments[row_periods, series] + finer[bins, series],
            variance=np.square(errors).mean(axis=1),
            noise=float(np.square(model.noise).mean()),
        )


def _binned(values: Floats, bins: Indices, series: Indices, shape: tuple[int, int]) -> tuple[Floats, Floats]:
    """The mean and the count of the known values, each (bins, series)."""
    is_known = ~np.isnan(values)
    cells = (bins[is_known], series[is_known])
    sums = np.zeros(shape)
    counts = np.zeros(shape)
    np.add.at(sums, cells, values[is_known])
    np.add.at(counts, cells, 1)
    return sums / np.maximum(counts, 1), counts


def _future(timeline: Timeline, times: Floats) -> Floats:
    """Times that pin down each feature: through two horizons and two seasons, and closely at first."""
    reach = 2 * max(timeline.horizon, timeline.season)
    if reach / timeline.step <= _FUTURE_POINTS:
        return timeline.coming(times, max(round(reach / timeline.step), 8))
    return np.asarray(times.max() + reach * np.linspace(0.01, 1, 2 * _FUTURE_POINTS) ** 1.2)
