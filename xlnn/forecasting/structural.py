"""A structural time series model: a level, a slope, a season and a passing deviation.

Each part is a random process with a known covariance, so a forecast is one linear solve. The parts' variances
are those of greatest likelihood. Arrays only.
"""

from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices

SLOPE_FADES, DEVIATION_FADES = 0.5, 0.1
"""The shares of the horizon in which a change of slope, and a passing deviation, fall to 1/e."""

_ROUNDS, _ROUNDS_BEFORE_SHOCKS = 25, 6
_SPIKE, _JUMP = 3.5, 4.5  # standard deviations
_MOST_PATTERNS = 5
_UNKNOWN_MEAN, _JITTER = 100.0, 1e-6


@dataclass(frozen=True)
class Structure:
    start: float
    """A time just before the first."""
    horizon: float
    season: float
    harmonics: int

    def covariances(self, these: Floats, those: Floats) -> Floats:
        """(parts, these, those), for a variance of 1 in each part."""
        s, t = (these[:, None] - self.start) / self.horizon, (those - self.start) / self.horizon
        level, apart, middle = np.minimum(s, t), np.abs(s - t), t.max() / 2
        fading = np.exp(-s / SLOPE_FADES) + np.exp(-t / SLOPE_FADES) - np.exp(-apart / SLOPE_FADES) - 1
        parts = [
            level,
            (s - middle) * (t - middle),  # a lasting slope
            SLOPE_FADES * (2 * level + SLOPE_FADES * fading),
            np.exp(-apart / DEVIATION_FADES),
        ]
        counts = np.arange(1.0, self.harmonics + 1)
        first, second = (
            np.exp(2j * np.pi * each[:, None] * counts / (self.season or 1)) for each in (these, those)
        )
        for weights in (counts**-4, counts**-0.5) if self.harmonics else ():  # a smooth shape and a sharp one
            season = ((first * weights / weights.sum()) @ second.conj().T).real
            parts += [season, season * level * self.horizon / (10 * self.season)]  # lasting, and drifting
        return np.array(parts)


@dataclass(frozen=True, eq=False)
class _Pattern:
    """Series that are known at the same times, which share one inverse."""

    bins: Indices
    series: Indices
    noise: Floats
    """(bins,). The relative variance of each bin's mean."""

    def precision(self, covariance: Floats, noise: float) -> Floats:
        own = covariance[np.ix_(self.bins, self.bins)]
        return np.asarray(
            np.linalg.inv(own + np.diag(noise * self.noise + _JITTER) + _UNKNOWN_MEAN), np.float64
        )


def smooth(structure: Structure, times: Floats, means: Floats, counts: Floats, wanted: Floats) -> Floats:
    """(wanted times, series). The expected values, given each bin's mean and count, (bins, series)."""
    centres, scales = _standardising(means, counts)
    values = np.where(counts > 0, (means - centres) / scales, 0)
    parts, patterns = structure.covariances(times, times), _patterns(counts)
    shocks = _Shocks(values)
    variances = _variances(parts, shocks, patterns[:_MOST_PATTERNS])
    covariance, weights = np.tensordot(variances[:-1], parts, 1), np.zeros_like(values)
    for each in patterns:
        block = np.ix_(each.bins, each.series)
        weights[block] = each.precision(covariance, variances[-1]) @ shocks.cleaned[block]
    cross = np.tensordot(variances[:-1], structure.covariances(wanted, times), 1) + _UNKNOWN_MEAN
    return np.asarray(centres + scales * (cross @ weights + (wanted[:, None] >= times) @ shocks.jumps))


def _standardising(means: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each series' mean and the size of its changes, by which large and small series share variances."""
    columns = [values[known > 0] for values, known in zip(means.T, counts.T, strict=True)]
    centres = np.array([each.mean() if len(each) else 0 for each in columns])
    scales = np.array([np.sqrt(np.square(np.diff(each)).mean()) if len(each) > 3 else 0 for each in columns])
    is_usable = scales > 1e-9
    return centres, np.where(is_usable, scales, np.median(scales[is_usable]) if is_usable.any() else 1)


def _patterns(counts: Floats) -> list[_Pattern]:
    """The fullest first."""
    shapes, places = np.unique(counts.T > 0, axis=0, return_inverse=True)
    found = []
    for place, shape in enumerate(shapes):
        bins, series = np.flatnonzero(shape), np.flatnonzero(places.ravel() == place)
        if len(bins):
            rows = counts[np.ix_(bins, series)].mean(axis=1)
            found.append(_Pattern(bins, series, np.median(rows) / rows))
    return sorted(found, key=lambda each: -len(each.bins) * len(each.series))


class _Shocks:
    """Spikes, and jumps in level, that are too large to be the parts' doing."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._is_spike = np.zeros(values.shape, bool)
        self.jumps = np.zeros_like(values)
        """(bins, series). The rise from the bin before."""
        self.cleaned = values.copy()
        """The values without the jumps, and with the spikes drawn in."""

    def update(self, pattern: _Pattern, precision: Floats, weights: Floats) -> None:
        """`weights` is the precision times the cleaned values. Each series can gain or mend one jump."""
        block, across = np.ix_(pattern.bins, pattern.series), np.arange(len(pattern.series))
        sureness = np.abs(precision.diagonal()[:, None])
        surprises = np.pad(np.abs(weights) / np.sqrt(sureness), ((1, 1), (0, 0)))
        # At a jump, a neighbour is as far from what the others predict.
        is_spike = surprises[1:-1] > np.maximum(_SPIKE, 1.25 * np.maximum(surprises[:-2], surprises[2:]))
        self._is_spike[block] |= is_spike

        pull = weights[::-1].cumsum(axis=0)[::-1]
        information = np.abs(precision[::-1, ::-1].cumsum(axis=0).cumsum(axis=1).diagonal()[::-1])
        evidence = np.abs(pull) / np.sqrt(information[:, None])
        evidence[:2] = evidence[-1:] = 0  # one value alone is a spike
        evidence *= (evidence > np.maximum(_JUMP, surprises.max(axis=0))) | (self.jumps[block] != 0)
        best = evidence.argmax(axis=0)
        rises = pull[best, across] / information[best] * (evidence[best, across] > 0)
        self.jumps[pattern.bins[best], pattern.series] += rises

        level = self._values[block] - self.jumps[block].cumsum(axis=0)
        moved = rises * (np.arange(len(level))[:, None] >= best)
        from_others, limit = self.cleaned[block] - weights / sureness - moved, _SPIKE / np.sqrt(sureness)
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
        moments, of_noise = np.zeros((2, *covariance.shape)), np.zeros(2)
        for each in patterns:
            precision = each.precision(covariance, variances[-1])
            weights = precision @ shocks.cleaned[np.ix_(each.bins, each.series)]
            both = np.array([weights @ weights.T, len(each.series) * precision])
            moments[:, each.bins[:, None], each.bins] += both
            of_noise += both.diagonal(axis1=1, axis2=2) @ each.noise
            if done >= _ROUNDS_BEFORE_SHOCKS:
                shocks.update(each, precision, weights)
        found, expected = np.column_stack([np.tensordot(moments, parts, ([1, 2], [1, 2])), of_noise])
        variances *= (found / np.maximum(expected, 1e-12)).clip(0.1, 10) ** 0.8
    return variances
