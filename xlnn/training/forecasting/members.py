"""Three classic forecasts that are averaged with the structural model's. Arrays only.

Each maps evenly spaced values, (periods, series), to a forecast, (steps, series). `season` is a count of
periods, or 1 for none, and `steps` holds the distances from the last period.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, Indices

_ALPHAS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 0.99)
_BETAS_AND_PHIS = (
    (0, 0.9),
    (0, 0.98),
    (0, 1),
    (0.03, 0.9),
    (0.03, 0.98),
    (0.03, 1),
    (0.15, 0.9),
    (0.15, 0.98),
)
_GAMMAS = (0.02, 0.15, 0.3, 0.6)
_STARTING_SEASONS = 6
"""Holt-Winters starts from the mean shape of so many."""
_THETA_HALF_LIFE = 4
"""In seasons: the age at which one counts half towards the shape."""
_NAIVE_HALF_LIFE = 1
_TINY = 1e-30


class _Smoothing(NamedTuple):
    """A grid of exponential smoothing's parameters, each (candidates,)."""

    alpha: Floats
    beta: Floats
    phi: Floats
    gamma: Floats


def theta(values: Floats, season: int, steps: Floats, multiplies: bool) -> Floats:
    """Assimakopoulos and Nikolopoulos's method: smoothing without the season, and half of the slope."""
    effects = _seasonal_effects(np.log(values) if multiplies else values, season, _THETA_HALF_LIFE)
    past = effects[np.arange(len(values)) % season]
    coming = effects[_phases(len(values), season, steps)]
    adjusted = values / np.exp(past) if multiplies else values - past
    grid = _Smoothing(*np.transpose([(alpha, 0, 1, 0) for alpha in _ALPHAS]))
    path = _smoothed(adjusted, grid, _slope(adjusted) / 2, np.zeros_like(values[:1]), steps)
    return path * np.exp(coming) if multiplies else path + coming


def holt_winters(values: Floats, season: int, steps: Floats) -> Floats:
    """Smoothing of a level, a damped slope and a season that adds to them."""
    candidates = product(_ALPHAS, _BETAS_AND_PHIS, _GAMMAS if season > 1 else [0])
    grid = _Smoothing(*np.transpose([(alpha, *trend, gamma) for alpha, trend, gamma in candidates]))
    effects = _seasonal_effects(values[: _STARTING_SEASONS * season], season, np.inf)
    return _smoothed(values, grid, _slope(values - effects[np.arange(len(values)) % season]), effects, steps)


def naive(values: Floats, season: int, steps: Floats, multiplies: bool) -> Floats:
    """The last season's level with half of the past's drift, in the shape of the latest seasons."""
    count = len(values) // season
    seasons = values[-count * season :].reshape(count, season, -1)
    levels = seasons.mean(axis=1, keepdims=True)
    recency = 0.5 ** (np.arange(count)[::-1] / _NAIVE_HALF_LIFE)
    shape = np.average(seasons / levels if multiplies else seasons - levels, axis=0, weights=recency)
    coming = shape[_phases(0, season, steps)]
    drift = (levels[-1] - levels[0]) / max(count - 1, 1)
    path = levels[-1] + drift / 2 * (steps[:, None] + (season - 1) / 2) / season
    return np.asarray(path * coming if multiplies else path + coming)


def _phases(periods: int, season: int, steps: Floats) -> Indices:
    """Each step's position in the season, after so many periods."""
    return (periods - 1 + np.round(steps).astype(np.intp)) % season


def _slope(values: Floats) -> Floats:
    return np.asarray(np.polyfit(np.arange(len(values)), values, 1)[0], float)


def _seasonal_effects(values: Floats, season: int, half_life: float) -> Floats:
    """(season, series). The mean departures from a moving average, shrunk by their noise (James-Stein)."""
    if season == 1:
        return np.zeros_like(values[:1])
    window = np.convolve(np.ones(season), np.ones(2 - season % 2))
    trend = np.lib.stride_tricks.sliding_window_view(values, len(window), axis=0) @ window / window.sum()
    periods = season // 2 + np.arange(len(trend))
    departures = values[periods] - trend
    recency = 0.5 ** ((periods[-1] - periods) / season / half_life)
    weights = recency * (periods % season == np.arange(season)[:, None])
    weights /= weights.sum(axis=1, keepdims=True)
    effects = weights @ departures
    # A mean of n departures has 1/n of their variance, and leaves them n - 1 degrees of freedom.
    share = np.square(weights).sum(axis=1).mean()
    scatter = (weights @ np.square(departures - effects[periods % season])).mean(axis=0)
    noise = scatter * share / max(1 - share, 0.2)
    effects -= effects.mean(axis=0)
    return np.asarray(effects * (1 - noise / (np.square(effects).mean(axis=0) + _TINY)).clip(0))


def _smoothed(values: Floats, grid: _Smoothing, slope: Floats, effects: Floats, steps: Floats) -> Floats:
    """Exponential smoothing from a starting slope and season, averaged over the grid by likelihood.

    Its states are (series, candidates).
    """
    season = len(effects)
    periods = np.arange(len(values))
    memory = (1 - grid.alpha) ** periods[:, None]
    steady = values - effects[periods % season] - slope * (periods[:, None] + 1)
    level = steady.T @ memory / memory.sum(axis=0)  # a backcast
    trend = np.zeros_like(level) + slope[:, None]
    seasonal = np.zeros_like(level) + effects[:, :, None]
    squares = np.full_like(level, _TINY)
    for period, value in enumerate(values):
        trend *= grid.phi
        error = value[:, None] - level - trend - seasonal[period % season]
        level += trend + grid.alpha * error
        trend += grid.alpha * grid.beta * error
        seasonal[period % season] += grid.gamma * (1 - grid.alpha) * error
        squares += error**2

    likelihood = (squares.min(axis=1, keepdims=True) / squares) ** (len(values) / 2)
    likelihood /= likelihood.sum(axis=1, keepdims=True)
    phi = np.minimum(grid.phi, 1 - 1e-9)  # for which the geometric series is all but the steps
    damped_steps = phi * (1 - phi ** steps[:, None]) / (1 - phi)
    path = (level * likelihood).sum(axis=1) + damped_steps @ (trend * likelihood).T
    return np.asarray(path + (seasonal * likelihood).sum(axis=2)[_phases(len(values), season, steps)])
