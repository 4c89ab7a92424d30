"""The effects of the other inputs and of the calendar's days, shared and by series, apart from the trend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, at_most, rows_by_group
from xlnn.model import Feature, Layer, Network
from xlnn.plan import Timeline, short_cycles, special_days
from xlnn.training.forecasting.curves import least_squares, time_design, with_ones
from xlnn.training.logarithm import TargetScale
from xlnn.training.scaling import standard_scaling
from xlnn.training.steps import Steps

REACH = 20
"""The largest sum that a forecast's lines must pass through tanh unbent, as a trend can go far."""

_MOST_ROWS = 40_000
_MOST_CELLS = 12_000_000
_ADDED_TERMS = 200
"""About the most that the steps, the calendar and the knots add to the other inputs."""
_PENALTY = 0.3
"""On the other inputs."""
_CALENDAR_PENALTY = 3e-3
_MOST_KNOTS = 40
_HALF_LIFE = 1.5
"""In horizons: the age at which a row counts half."""
_LEAST_WEIGHT = 0.02
_STEP_QUANTILES = (0.1, 0.5, 0.9)
_STEP_WIDTH = 0.8
"""In standard deviations."""
_ROWS_A_STEP = 30
_MOST_STEPS = 60
_FEWEST_VALUES = 13
"""An input with fewer gets no steps."""
_PRIOR_ROWS = 10
"""A series with so many rows gets half of the effect of its own that they show."""
_SERIES_PENALTY = 1e-3


@dataclass(frozen=True, eq=False)
class Regression:
    scale: TargetScale
    days: list[Feature]
    """Weekdays, times of day and special days."""
    network: Network
    """From the scaled other inputs, and then the days, to their effects on each target."""

    @classmethod
    def fit(
        cls, timeline: Timeline, season: Sequence[Feature], times: Floats, others: Floats, targets: Floats
    ) -> Self:
        """From the rows' times, scaled other inputs and amounts."""
        plain = standard_scaling(targets)
        last = times.max()
        rows = at_most(
            min(_MOST_ROWS, _MOST_CELLS // (others.shape[1] + _ADDED_TERMS)), np.arange(len(times))
        )
        times = times[rows]
        others = others[rows]
        targets = targets[rows]
        days = short_cycles(timeline, times)
        steps = _steps(others)
        heights = np.tanh(steps.layer(others.shape[1]).sums(others))
        slow = slow_terms(timeline, season, times)

        def solve(sums: Floats, sample_weight: Floats) -> tuple[Floats, Floats]:
            """The weights of all but the slow terms, (terms, targets), and the residuals."""
            terms = np.hstack([heights, others, time_design(timeline, days, times), slow])
            penalties = np.full(terms.shape[1], _CALENDAR_PENALTY)
            penalties[: len(steps) + others.shape[1]] = _PENALTY
            weights = least_squares(terms, sums, sample_weight[:, None], penalties)
            return weights[: -slow.shape[1]], sums - terms @ weights

        scale, residuals = _likeliest_scale(
            TargetScale.choices(targets, plain), targets, lambda sums: solve(sums, np.ones(len(rows)))[1]
        )
        if timeline.is_daily:
            days += special_days(times, np.nan_to_num(residuals[:, 0]))
        recency = 0.5 ** ((last - times) / (_HALF_LIFE * timeline.horizon))
        weights, _ = solve(scale.sums(targets), recency / recency.mean() + _LEAST_WEIGHT)
        # The effects average 0, which leaves the trend at the amounts' own level.
        mean = np.hstack([heights, others, time_design(timeline, days, times)]).mean(axis=0) @ weights
        line = Network.of(Layer(weights[len(steps) :], -mean))
        if not len(steps):
            return cls(scale, days, line)
        bends = Network.of(steps.layer(line.sizes[0]), Layer(weights[: len(steps)], np.zeros_like(mean)))
        return cls(scale, days, Network.add([line, bends], reach=REACH))

    def effects(self, timeline: Timeline, times: Floats, others: Floats) -> Floats:
        return self.network.sums(np.hstack([others, time_design(timeline, self.days, times)]))


def slow_terms(timeline: Timeline, season: Sequence[Feature], times: Floats) -> Floats:
    """(rows, terms), which span a trend and this season."""
    return with_ones(np.hstack([_knots(timeline, times), time_design(timeline, season, times)]))


def series_effects(series: Indices, inputs: Floats, slow: Floats, left: Floats) -> list[Layer]:
    """For each series from 0, a line from the inputs to what the regression has `left`. Its mean is 0.

    `slow` spans any trend and season, which must not pass for an input's effect.
    """
    by_series = rows_by_group(series)
    detrended = []  # each series' inputs, and beside them what is left
    for rows in by_series:
        both = np.hstack([inputs[rows], left[rows]])
        detrended.append(both - slow[rows] @ least_squares(slow[rows], both, 1.0, _SERIES_PENALTY))
    count = inputs.shape[1]
    pooled = np.vstack(detrended)
    penalties = _PRIOR_ROWS * np.square(pooled[:, :count]).mean(axis=0) + _SERIES_PENALTY
    shared = least_squares(pooled[:, :count], pooled[:, count:], 1.0, penalties)
    layers = []
    for rows, both in zip(by_series, detrended, strict=True):
        unexplained = both[:, count:] - both[:, :count] @ shared
        weights = shared + least_squares(both[:, :count], unexplained, 1.0, penalties)
        layers.append(Layer(weights, -inputs[rows].mean(axis=0) @ weights))
    return layers


def _knots(timeline: Timeline, times: Floats) -> Floats:
    """(rows, knots). A linear spline's basis, which spans any trend too slow to be mistaken for a cycle."""
    apart = timeline.season or max(8 * timeline.step, 14 if timeline.is_dated else 0)
    count = int(np.clip(np.ptp(times) // apart, 1, _MOST_KNOTS))
    positions = (times - times.min()) / (np.ptp(times) or 1) * count
    return np.asarray(np.maximum(0, 1 - np.abs(positions[:, None] - np.arange(count + 1))))


def _steps(others: Floats) -> Steps:
    """A few along each amount, or a U-shaped effect of the weather would pass for a trend."""
    amounts = np.flatnonzero([len(np.unique(column)) >= _FEWEST_VALUES for column in others[:2000].T])
    if len(amounts) * len(_STEP_QUANTILES) > min(_MOST_STEPS, len(others) / _ROWS_A_STEP):
        amounts = amounts[:0]
    centres = np.ravel([np.quantile(others[:, column], _STEP_QUANTILES) for column in amounts])
    return Steps(np.repeat(amounts, len(_STEP_QUANTILES)), centres, np.full(len(centres), 1 / _STEP_WIDTH))


def _likeliest_scale(
    scales: Sequence[TargetScale], targets: Floats, residuals_of: Callable[[Floats], Floats]
) -> tuple[TargetScale, Floats]:
    """As Box and Cox choose: by the spread of the residuals, in the amounts' own units."""
    residuals = [residuals_of(scale.sums(targets)) for scale in scales]
    # The scale is the slope from sums to amounts at the geometric mean, which is the Jacobian's share.
    spreads = [
        np.log(np.nansum(np.square(left * scale.scaling.scale), axis=0) + 1e-300).sum()
        for scale, left in zip(scales, residuals, strict=True)
    ]
    best = int(np.argmin(spreads))
    return scales[best], residuals[best]
