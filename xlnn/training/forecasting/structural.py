"""A structural time series model, as Harvey's: a level, a slope, a season and a passing deviation.

Each part is a Gaussian process with a known covariance, so a forecast is one linear solve. The parts'
variances are those of greatest likelihood. Arrays only.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices

SLOPE_FADES = 0.5
"""The share of the horizon in which a change of slope falls to 1/e."""
DEVIATION_FADES = 0.1
"""The same for a passing deviation."""

_TREND_PARTS = 4
"""The season's parts follow them."""
_ROUNDS = 25
_ROUNDS_BEFORE_SHOCKS = 6
"""A shock is measured against the variances, so those must settle first."""
_SPIKE = 3.5
"""In standard deviations."""
_JUMP = 4.5
_MOST_PATTERNS = 5
"""The variances are learned from the series of so many patterns."""
_MEAN_VARIANCE = 100.0
"""The prior variance of a series' mean, which is all but unknown."""
_JITTER = 1e-6


@dataclass(frozen=True)
class Structure:
    start: float
    """A time just before the first."""
    middle: float
    """The time about which the lasting slope turns."""
    horizon: float
    season: float
    harmonics: int

    def covariances(self, these: Floats, those: Floats) -> Floats:
        """(parts, these, those), for a variance of 1 in each part."""
        s = (these[:, None] - self.start) / self.horizon
        t = (those - self.start) / self.horizon
        random_walk = np.minimum(s, t)
        apart = np.abs(s - t)
        middle = (self.middle - self.start) / self.horizon
        lasting_slope = (s - middle) * (t - middle)
        fading = np.exp(-s / SLOPE_FADES) + np.exp(-t / SLOPE_FADES) - np.exp(-apart / SLOPE_FADES) - 1
        fading_slope = SLOPE_FADES * (2 * random_walk + SLOPE_FADES * fading)
        parts = [random_walk, lasting_slope, fading_slope, np.exp(-apart / DEVIATION_FADES)]
        if self.harmonics:
            orders = np.arange(1.0, self.harmonics + 1)
            these_waves = np.exp(2j * np.pi * these[:, None] * orders / self.season)
            those_waves = np.exp(2j * np.pi * those[:, None] * orders / self.season)
            for spectrum in (orders**-4, orders**-0.5):  # a smooth shape and a sharp one
                lasting = ((these_waves * spectrum / spectrum.sum()) @ those_waves.conj().T).real
                drifting = lasting * random_walk * self.horizon / (10 * self.season)
                parts += [lasting, drifting]
        return np.array(parts)


@dataclass(frozen=True, eq=False)
class _Pattern:
    """Series that are known at the same times, which share one inverse."""

    bins: Indices
    series: Indices
    noise: Floats
    """(bins,). The relative variance of each bin's mean."""

    @property
    def block(self) -> tuple[Indices, ...]:
        """Its part of an array of (bins, series)."""
        return np.ix_(self.bins, self.series)

    def precision(self, covariance: Floats, noise: float) -> Floats:
        own = covariance[np.ix_(self.bins, self.bins)] + np.diag(noise * self.noise + _JITTER)
        return np.asarray(np.linalg.inv(own + _MEAN_VARIANCE), np.float64)


@dataclass(frozen=True, eq=False)
class StructuralModel:
    """Fitted to several series, which share its variances. Its results are (times, series)."""

    structure: Structure
    times: Floats
    counts: Floats
    centres: Floats
    scales: Floats
    variances: Floats
    """Of each part and then of the noise."""
    shocks: "_Shocks"
    patterns: list[_Pattern]

    @classmethod
    def fit(cls, structure: Structure, times: Floats, means: Floats, counts: Floats) -> Self:
        """From each bin's mean and count of rows, (bins, series)."""
        centres, scales = _standardising(means, counts)
        patterns = _patterns(counts)
        shocks = _Shocks(np.where(counts > 0, (means - centres) / scales, 0))
        variances = _variances(structure.covariances(times, times), shocks, patterns[:_MOST_PATTERNS])
        return cls(structure, times, counts, centres, scales, variances, shocks, patterns)

    def refitted(self, means: Floats, latest: int) -> Self:
        """A model of the same structure for other values, from only so many of the latest bins."""
        times = self.times[-latest:]
        start = times[0] - (self.times[0] - self.structure.start)
        structure = replace(self.structure, start=start, middle=times.mean())
        return self.fit(structure, times, means[-latest:], self.counts[-latest:])

    def expected(self, wanted: Floats, at_latest_level: bool = False) -> Floats:
        jumps = ((wanted[:, None] >= self.times) | at_latest_level) @ self.shocks.jumps
        values = (self._covariance(wanted, self.times) + _MEAN_VARIANCE) @ self._alpha + jumps
        return np.asarray(self.centres + self.scales * values)

    def season(self, wanted: Floats) -> Floats:
        """The season's share of the expected values."""
        parts = self.structure.covariances(wanted, self.times)[_TREND_PARTS:]
        return np.asarray(
            self.scales * (np.tensordot(self.variances[_TREND_PARTS:-1], parts, 1) @ self._alpha)
        )

    def standard_errors(self, wanted: Floats) -> Floats:
        """Those of the expected values, for a series with the fullest past."""
        fullest = self.patterns[0]
        cross = self._covariance(wanted, self.times[fullest.bins]) + _MEAN_VARIANCE
        explained = (cross @ fullest.precision(self._own_covariance, self.variances[-1]) * cross).sum(axis=1)
        variances = self._covariance(wanted, wanted).diagonal() + _MEAN_VARIANCE - explained
        return np.outer(np.sqrt(variances.clip(0)), self.scales)

    @property
    def noise(self) -> Floats:
        """(series,). The standard deviation of a bin about its expected value."""
        return np.asarray(self.scales * np.sqrt(self.variances[-1]))

    @property
    def steadied(self) -> Floats:
        """The bins with their spikes drawn in, and moved by every later jump to the latest level."""
        return np.asarray(self.centres + self.scales * (self.shocks.cleaned + self.shocks.jumps.sum(axis=0)))

    def _covariance(self, these: Floats, those: Floats) -> Floats:
        return np.tensordot(self.variances[:-1], self.structure.covariances(these, those), 1)

    @cached_property
    def _own_covariance(self) -> Floats:
        return self._covariance(self.times, self.times)

    @cached_property
    def _alpha(self) -> Floats:
        """The precision times the cleaned values."""
        alpha = np.zeros_like(self.shocks.cleaned)
        for pattern in self.patterns:
            precision = pattern.precision(self._own_covariance, self.variances[-1])
            alpha[pattern.block] = precision @ self.shocks.cleaned[pattern.block]
        return alpha


def _standardising(means: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each series' mean and the size of its changes, by which large and small series share variances."""
    columns = [values[rows > 0] for values, rows in zip(means.T, counts.T, strict=True)]
    centres = np.array([values.mean() if len(values) else 0 for values in columns])
    scales = np.array(
        [np.sqrt(np.square(np.diff(values)).mean()) if len(values) > 3 else 0 for values in columns]
    )
    is_usable = scales > 1e-9
    return centres, np.where(is_usable, scales, np.median(scales[is_usable]) if is_usable.any() else 1)


def _patterns(counts: Floats) -> list[_Pattern]:
    """The fullest first."""
    shapes, series_shapes = np.unique(counts.T > 0, axis=0, return_inverse=True)
    patterns = []
    for index, shape in enumerate(shapes):
        bins = np.flatnonzero(shape)
        series = np.flatnonzero(series_shapes.ravel() == index)
        if len(bins):
            rows = counts[np.ix_(bins, series)].mean(axis=1)
            patterns.append(_Pattern(bins, series, np.median(rows) / rows))
    return sorted(patterns, key=lambda pattern: -len(pattern.bins) * len(pattern.series))


class _Shocks:
    """Spikes, and jumps in level, that are too large to be the parts' doing."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._is_spike = np.zeros(values.shape, bool)
        self.jumps = np.zeros_like(values)
        """(bins, series). The rise from the bin before."""
        self.cleaned = values.copy()
        """The values without the jumps, and with the spikes drawn in."""

    def update(self, pattern: _Pattern, precision: Floats, alpha: Floats) -> None:
        """`alpha` is the precision times the cleaned values. Each series can gain or mend one jump."""
        block = pattern.block
        own_precision = np.abs(precision.diagonal()[:, None])
        # Each value's leave-one-out error in standard deviations, with a 0 before and after.
        surprises = np.pad(np.abs(alpha) / np.sqrt(own_precision), ((1, 1), (0, 0)))
        # At a jump, a neighbour is as far from what the others predict.
        neighbours = np.maximum(surprises[:-2], surprises[2:])
        self._is_spike[block] |= surprises[1:-1] > np.maximum(_SPIKE, 1.25 * neighbours)

        # The score test of a step that starts in each bin.
        score = alpha[::-1].cumsum(axis=0)[::-1]
        information = np.abs(precision[::-1, ::-1].cumsum(axis=0).cumsum(axis=1).diagonal()[::-1])
        evidence = np.abs(score) / np.sqrt(information[:, None])
        evidence[:2] = evidence[-1:] = 0  # one value alone is a spike
        evidence *= (evidence > np.maximum(_JUMP, surprises.max(axis=0))) | (self.jumps[block] != 0)
        best = evidence.argmax(axis=0)
        series = np.arange(len(pattern.series))
        rises = score[best, series] / information[best] * (evidence[best, series] > 0)
        self.jumps[pattern.bins[best], pattern.series] += rises

        level = self._values[block] - self.jumps[block].cumsum(axis=0)
        moved = rises * (np.arange(len(level))[:, None] >= best)
        from_others = self.cleaned[block] - alpha / own_precision - moved
        limit = _SPIKE / np.sqrt(own_precision)
        drawn_in = level.clip(from_others - limit, from_others + limit)
        self.cleaned[block] = np.where(self._is_spike[block], drawn_in, level)


def _variances(parts: Floats, shocks: _Shocks, patterns: list[_Pattern]) -> Floats:
    """The variance of each part and then of the noise, while `shocks` is brought up to date.

    At the greatest likelihood each part explains as much as it is expected to, so each round multiplies a
    variance by a power of that ratio.
    """
    variances = np.full(len(parts) + 1, 0.1)
    for done in range(_ROUNDS):
        covariance = np.tensordot(variances[:-1], parts, 1)
        moments = np.zeros((2, *covariance.shape))
        noise_moments = np.zeros(2)
        for pattern in patterns:
            precision = pattern.precision(covariance, variances[-1])
            alpha = precision @ shocks.cleaned[pattern.block]
            found_and_expected = np.array([alpha @ alpha.T, len(pattern.series) * precision])
            moments[:, pattern.bins[:, None], pattern.bins] += found_and_expected
            noise_moments += found_and_expected.diagonal(axis1=1, axis2=2) @ pattern.noise
            if done >= _ROUNDS_BEFORE_SHOCKS:
                shocks.update(pattern, precision, alpha)
        found, expected = np.column_stack([np.tensordot(moments, parts, ([1, 2], [1, 2])), noise_moments])
        variances *= (found / np.maximum(expected, 1e-12)).clip(0.1, 10) ** 0.8
    return variances
