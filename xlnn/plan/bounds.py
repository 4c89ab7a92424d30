"""The limits that a target cannot pass: where its rows pile up, or its spread shrinks to nothing."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from xlnn.arrays import Floats, at_most
from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.model import UNBOUNDED, Bounds, Dataset, Kind, Series, TargetColumn, Task, hash_rows, residuals
from xlnn.option_types import NONE, limits_in
from xlnn.options import TrainOptions
from xlnn.plan.decision import AS_ASKED, Decision
from xlnn.plan.timeline import Timeline
from xlnn.values import as_text

_FEWEST_VALUES = 10
_SMALLEST_PILE = 5
"""Fewer rows are no evidence, and a bound at their value would give it away."""
_PILE_SHARE = 0.02
_WHOLES = (1.0, 100.0)
"""What a share can be of."""
_CLEAR_GAIN = 4.0
"""In log likelihood."""
_SAMPLE_ROWS = 5_000
_SAMPLE_CELLS = 1_000_000

_PILED = "rows pile up against it"
_SHRINKING = "the spread seems to shrink towards it"


def decide_bounds(
    dataset: Dataset, timeline: Timeline | None, options: TrainOptions, saved: Sequence[TargetColumn] = ()
) -> tuple[Decision[Bounds], ...]:
    """For each target: the bounds that were asked for, or else the saved or the evident ones."""
    if dataset.task is not Task.REGRESSION:
        if options.bounds not in (None, NONE):
            raise OptionError(Option("bounds"), " is for amounts, but this target has classes. Leave it out.")
        return tuple(Decision(UNBOUNDED, "it has classes", None) for _ in dataset.targets)
    if options.bounds:
        found = [(_asked_for(target, options.bounds), AS_ASKED) for target in dataset.targets]
    elif saved:
        pairs = zip(dataset.targets, saved, strict=True)
        found = [(_still_holding(*pair), "as saved") for pair in pairs]
    else:
        found = [_evident(target, dataset, timeline) for target in dataset.targets]
    return tuple(Decision(bounds, evidence, "bounds") for bounds, evidence in found)


def bounds_in_words(low: float, high: float) -> str:
    if math.isinf(high):
        return f"at {as_text(low)} or above"
    if math.isinf(low):
        return f"at {as_text(high)} or below"
    return f"between {as_text(low)} and {as_text(high)}"


def _asked_for(target: Series, text: str) -> Bounds:
    low, high = limits_in(text)
    if outside := np.count_nonzero((target.numbers < low) | (target.numbers > high)):
        raise OptionError(
            Option("bounds", text),
            f" would keep {target.name} {bounds_in_words(low, high)}, but {outside:,} of its values are not. "
            "Widen the bounds, or correct those cells.",
        )
    return low, high


def _still_holding(target: Series, saved: TargetColumn) -> Bounds:
    low = -math.inf if (target.observed < saved.low).any() else saved.low
    high = math.inf if (target.observed > saved.high).any() else saved.high
    return low, high


def _evident(target: Series, dataset: Dataset, timeline: Timeline | None) -> tuple[Bounds, str]:
    values = target.observed
    if target.kind is not Kind.NUMBER or len(values) < _FEWEST_VALUES or not np.ptp(values):
        return UNBOUNDED, "it has too few amounts to tell"
    noise = _noise_of(target, dataset, timeline)
    low, high = UNBOUNDED
    evidence = "nothing shows a limit"
    if values.min() >= 0:
        # Where zero could stop a trend it needs a clear case. Elsewhere it holds unless clearly refuted.
        for_zero = _gain(target.numbers, noise)
        if for_zero > (_CLEAR_GAIN if timeline else -_CLEAR_GAIN):
            low = 0.0
            evidence = _SHRINKING
        whole = next((whole for whole in _WHOLES if whole / 2 < values.max() <= whole), None)
        if whole and _gain(target.numbers / whole, noise, are_shares=True) > _CLEAR_GAIN + max(for_zero, 0):
            low = 0.0
            high = whole
            evidence = _SHRINKING
    if _piles_up(-target.numbers, dataset, timeline):
        low = float(values.min())
        evidence = _PILED
    if _piles_up(target.numbers, dataset, timeline):
        high = float(values.max())
        evidence = _PILED
        if high in _WHOLES and values.min() >= 0:  # a share is never negative either
            low = max(low, 0.0)
    return (low, high), evidence


def _piles_up(numbers: Floats, dataset: Dataset, timeline: Timeline | None) -> bool:
    """Whether the largest value is common, and the rows do not thin out towards it."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    is_common = counts[-1] >= max(_SMALLEST_PILE, _PILE_SHARE * counts.sum())
    is_zero = values[-1] == 0  # counts thin out towards it, and still cannot pass it
    if not is_common or not (is_zero or 2 * counts[-1] >= counts[-2]):
        return False
    if is_zero:
        return True
    if timeline is None:  # replicates of one run can be equal without any limit
        rows = np.flatnonzero(numbers == values[-1])
        return len(np.unique(hash_rows([series.take(rows) for series in dataset.inputs]))) > 1
    # A series that climbs in steps also stays a while at its highest value, but only at the end.
    times = timeline.times[~np.isnan(timeline.times) & (numbers == values[-1])]
    return bool(len(times) and times.min() < timeline.last - timeline.span / 2)


def _noise_of(target: Series, dataset: Dataset, timeline: Timeline | None) -> Callable[[Floats], Floats]:
    """A function from the rows' values, on any scale, to what is unforeseen in some of them."""
    rows = np.flatnonzero(~np.isnan(target.numbers))
    if timeline and timeline.is_regular:
        rows = rows[np.lexsort([timeline.times[rows], timeline.series[rows]])]
        is_next = np.diff(timeline.series[rows]) == 0
        if is_next.sum() >= _FEWEST_VALUES:
            return lambda values: np.diff(values[rows])[is_next]
    rows = at_most(min(_SAMPLE_ROWS, max(_FEWEST_VALUES, _SAMPLE_CELLS // len(dataset.inputs))), rows)
    inputs = [series.take(rows) for series in dataset.inputs]
    return lambda values: residuals(inputs, values[rows])


def _gain(amounts: Floats, noise: Callable[[Floats], Floats], are_shares: bool = False) -> float:
    """How much likelier the rows are if their spread shrinks towards 0, and for shares towards 1 too.

    It is Box and Cox's log likelihood of square roots, or of their arcsines, less that of the amounts.
    """
    margin = 1e-3 * np.nanmean(amounts)  # a row may lie on the bound
    if are_shares:
        amounts = amounts.clip(margin, 1 - margin)
        roots = np.arcsin(np.sqrt(amounts))
        variances = amounts * (1 - amounts)
    else:
        amounts = amounts + margin
        variances = amounts
        roots = np.sqrt(amounts)
    roots *= 2 * np.exp(np.nanmean(np.log(variances)) / 2)
    plain = noise(amounts)
    floor = 1e-12 * np.nanvar(amounts)
    return float(len(plain) / 2 * np.log((plain.var() + floor) / (noise(roots).var() + floor)))
