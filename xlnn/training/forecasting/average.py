"""The median of five forecasts: the structural model, the same on square roots, and three classic ones."""

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.forecasting.members import holt_winters, naive, theta
from xlnn.training.forecasting.structural import StructuralModel
from xlnn.training.logarithm import TargetScale

_FEWEST_BINS = 5
_MOST_ROOT_BINS = 120
_LEEWAY = 1.5
"""How far the median may stray from the structural model, in that model's standard errors.

It keeps the others from damping a growth of which the rows leave no doubt.
"""
_WHOLE = 0.02
"""A season within this share of a whole number of bins is taken as one."""


def averaged(model: StructuralModel, bin_width: float, future: Floats, scale: TargetScale | None) -> Floats:
    """(future times, series), on the scale of the model's values.

    With a `scale`, those are the sums of one series' amounts. Without, they depart from a wider curve.
    """
    expected = model.expected(future)
    if len(model.times) < _FEWEST_BINS:
        return expected

    def amounts(values: Floats) -> Floats:
        return scale.amounts(values) if scale else values

    def sums(amounts: Floats) -> Floats:
        return scale.sums(amounts) if scale else amounts

    times, values = _without_gaps(model, bin_width)
    season = round(model.structure.season / bin_width)
    is_whole = abs(model.structure.season / bin_width - season) <= _WHOLE
    given_season = np.zeros_like(expected)
    if not (scale and is_whole and 1 < season < len(times) / 2):  # only the structural model can learn it
        season = 1
        values = values - model.season(times)
        given_season = model.season(future)

    past = amounts(values)
    steps = (future - times[-1]) / bin_width
    # Near 0 roots and ratios would bend a fall that is to pass through it.
    is_positive = bool(scale and min(past.min(), amounts(model.steadied).min(), amounts(expected).min()) > 0)
    paths = [theta(past, season, steps, is_positive), naive(past, season, steps, is_positive)]
    if is_positive:
        paths.append(_squared(holt_winters(np.sqrt(past), season, steps)))
        on_roots = model.refitted(np.sqrt(amounts(model.steadied)), _MOST_ROOT_BINS)
        twin = sums(_squared(on_roots.expected(future)))
    else:
        paths.append(holt_winters(past, season, steps))
        twin = expected
    members = [expected, twin, *(sums(path) + given_season for path in paths)]
    leeway = _LEEWAY * model.standard_errors(future)
    return np.asarray(np.median(members, axis=0).clip(expected - leeway, expected + leeway))


def _squared(roots: Floats) -> Floats:
    return np.asarray(np.square(roots.clip(0)))


def _without_gaps(model: StructuralModel, bin_width: float) -> tuple[Floats, Floats]:
    """Evenly spaced times and the steadied values there. The model's own value fills each gap."""
    last = model.times[-1]
    back = np.round((last - model.times) / bin_width).astype(np.intp)
    is_recent = back < 2 * len(back)
    times = last - bin_width * np.arange(back[is_recent].max(), -1, -1)
    values = model.expected(times, at_latest_level=True)
    positions = len(times) - 1 - back[is_recent]
    values[positions] = np.where(model.counts[is_recent] > 0, model.steadied[is_recent], values[positions])
    return times, values
