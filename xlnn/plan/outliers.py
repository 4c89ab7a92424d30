"""Finding values that are not measurements: codes for missing, such as -999, and slips of the keyboard."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from xlnn.arrays import Floats, Indices, renumber
from xlnn.model import YEAR_DAYS, Dataset, Kind, Series, log_like, residuals
from xlnn.values import YEARS, as_text

MOST_SLIPS = 10
"""In one column."""

_NINES = re.compile(r"-?9+(?:\.9+)?|-?9+[78]|-?(?:7{3,}|8{3,})")
_MOST_CODES = 3
_WIDE_GAP = 3
"""In ranges of the other values."""
_EVIDENCE = math.log(5_000)
"""The odds against chance that bear a value out, as a logarithm."""
_LEAST_EXCESS = 0.4
"""How much larger a share of the odd rows than of all rows must stand together."""
_FEWEST_FOR_TAIL = 20
"""Rows. Fewer show too little of a tail to tell a value from it."""
_FEWEST_VALUES = 5
_TAIL_ROWS = 20
_TAIL_SCALES = 8
"""A real tail leaves such a gap in about one column in a thousand."""
_LEAST_JUMP = math.log(3)
"""From the next largest value."""
_LEAST_MISS = math.log(5)
"""From what the other columns suggest."""
_HARMFUL_SHARE = 0.02
"""Of the other rows' squared error."""
_MOST_ROWS_TO_MODEL = 100_000
_NARROW = 1.5
"""In a narrow range, the usual values' high end is less than so many times their low end."""
_YEARS_ASTRAY = 50
_SAME_SEASON = 0.03
"""In years."""
_SHORTEST_CYCLE = 4


def missing_codes(dataset: Dataset, columns: Sequence[Series]) -> dict[Series, list[float]]:
    """For each of these columns: its lowest and highest values, where they are codes for missing.

    A code lies far from the rest. A value such as -999 is then always one. Any other is real if the rest of
    the table bears it out. A target's rows are lost, so its code must also be made of nines, be another
    column's too, or lie very far out.
    """
    suspects = {series: _suspects(series, series in dataset.targets) for series in columns}
    columns_with = Counter(code for codes in suspects.values() for code in codes)
    columns_with.update(
        mark for series in dataset.inputs for mark in series.missing if isinstance(mark, float)
    )
    found = {}
    for series, codes in suspects.items():
        if not codes:
            continue
        if any(_is_borne_out(np.flatnonzero(series.numbers == code), series, dataset) for code in codes):
            found[series] = list(filter(is_unmistakable, codes))
        elif series in dataset.targets:
            rest = series.observed[~np.isin(series.observed, codes)]
            wide = _WIDE_GAP * np.ptp(rest)
            found[series] = [
                code for code in codes if _is_nines(code) or columns_with[code] > 1 or _gap(code, rest) > wide
            ]
        else:
            found[series] = codes
    return found


def is_unmistakable(code: float) -> bool:
    """Such as -99 or -999, which no price, loss or temperature is, again and again, far from all others."""
    return code < -90 and _is_nines(code)


def _suspects(series: Series, is_target: bool) -> list[float]:
    """The lowest and highest values that look like codes, and lie far from the rest."""
    if series.kind is not Kind.NUMBER or not len(observed := series.observed):
        return []
    if not (_may_be_code(observed.min()) or _may_be_code(observed.max())):
        return []
    values, counts = np.unique(observed, return_counts=True)
    is_repeated = counts > 1

    def run_of_codes(indices: range) -> int:
        for count, index in enumerate(indices):
            if not (_is_nines(values[index]) or (_may_be_code(values[index]) and is_repeated[index])):
                return count
        return len(indices)

    most = max(0, min(_MOST_CODES, len(values) - 2))
    low = run_of_codes(range(most))
    high = run_of_codes(range(-1, -most - 1, -1))
    for below, above in sorted(np.ndindex(low + 1, high + 1), key=sum, reverse=True):
        rest = values[below : len(values) - above]
        codes = [*values[:below], *values[len(values) - above :]]
        if len(rest) > 1 and all(_is_far(code, rest, is_target) for code in codes):
            return list(map(float, codes))
    return []


def _is_nines(value: float) -> bool:
    return (value < 0 or value > 90) and bool(_NINES.fullmatch(as_text(float(value))))


def _may_be_code(value: float) -> bool:
    return _is_nines(value) or (value <= -9 and value == round(value))


def _gap(code: float, rest: Floats) -> float:
    return float(max(rest.min() - code, code - rest.max()))


def _is_far(code: float, rest: Floats, is_target: bool) -> bool:
    """`rest` holds the other values, each once and in order."""
    gap = _gap(code, rest)
    span = rest[-1] - rest[0]
    if gap <= 3 * np.median(np.diff(rest)):
        return False
    if code > 0:
        are_price_points = np.mean(np.floor(rest) % 10 == 9) > 0.5
        return bool(gap > (2 * span if is_target else span)) and not are_price_points
    return bool(gap > span or rest[0] >= 0)


def _is_borne_out(rows: Indices, series: Series, dataset: Dataset) -> bool:
    """Whether these rows of an input stand together in a target, or those of a target in an input.

    A slip or a failed reading strikes at random. Rows stand together if most have one label, or lie at one
    end of a column, and Chernoff's bound says that chance would seldom put them there.
    """
    others = dataset.inputs if series in dataset.targets else dataset.targets
    needed = _EVIDENCE + math.log(len(others))
    for other in filter(None, (*others, dataset.subjects)):
        numbers = np.nan_to_num(other.numbers, nan=np.inf)
        values, counts = np.unique(numbers, return_counts=True)
        own = np.bincount(np.searchsorted(values, numbers[rows]), minlength=len(values)) / len(rows)
        shares = counts / len(numbers)
        if not other.labels:
            own = np.concatenate([own.cumsum(), own[::-1].cumsum()])
            shares = np.concatenate([shares.cumsum(), shares[::-1].cumsum()])
        is_most = own - shares >= _LEAST_EXCESS
        if (len(rows) * _divergence(own[is_most], shares[is_most]) > needed).any():
            return True
    return False


def _divergence(found: Floats, expected: Floats) -> Floats:
    """Kullback and Leibler's, of a share that was found from the one expected."""
    others = np.maximum(1 - found, 1e-12)
    return np.asarray(found * np.log(found / expected) + others * np.log(others / (1 - expected)))


def find_slips(dataset: Dataset, time_names: Collection[str]) -> dict[int, str]:
    """The rows that hold a typing mistake, each with the name of the column that it is in."""
    slips: dict[int, str] = {}
    amounts = [series for series in dataset.columns if series.kind in (Kind.NUMBER, Kind.DATE)]
    for series in amounts:
        is_target = series in dataset.targets
        rows = _outside_narrow_range(series)
        if not is_target:
            rows += _far_too_large(series.numbers)
        elif series.kind is Kind.NUMBER:
            rows += _far_from_expected(dataset, series, list(slips))
        if rows and _is_borne_out(np.unique(rows), series, dataset):
            continue
        if series.name not in time_names:
            rows = _outside_runs(rows, [column for column in dataset.inputs if column.name in time_names])
        for row in rows:
            towering = [other for other in amounts if _towers(other.numbers, row)]
            is_large_all_round = series in towering and len(towering) > 1
            is_usual = is_target and (_is_shared(row, rows, dataset) or _recurs(row, rows, dataset))
            if not is_large_all_round and not is_usual:
                cause = _likeliest_cause(dataset.inputs, row) if is_target else None
                slips.setdefault(row, cause or series.name)
    return dict(sorted(slips.items()))


def _outside_runs(rows: list[int], time: Sequence[Series]) -> list[int]:
    """Those of the rows that have no other in the period before or after. A run of periods is a new level."""
    if not rows or not time:
        return rows
    periods = renumber(
        *(series.numbers for series in sorted(time, key=lambda series: not series.holds_years))
    )
    odd_periods = set(periods[rows].tolist())
    return [row for row in rows if not {periods[row] - 1, periods[row] + 1} & odd_periods]


def _likeliest_cause(inputs: Sequence[Series], row: int) -> str | None:
    """An odd target is owed to an input that is well outside the other rows' range, if there is one."""
    for series in inputs:
        sizes = np.where(series.numbers > 0, series.numbers, np.nan)
        if series.kind is Kind.NUMBER and (_towers(sizes, row, 1.2) or _towers(1 / sizes, row)):
            return series.name
    return None


def _isolated(values: Floats, least_gap: float, rows: int) -> Indices:
    """The indices of the few largest values, if a gap parts them from the rest that no tail would leave.

    The tail's scale is Hill's estimate, from the spacing of the next largest values. NaN is ignored.
    """
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < _FEWEST_FOR_TAIL:
        return known[:0]
    most = min(max(3, rows // 200), len(known) // _FEWEST_FOR_TAIL, MOST_SLIPS)
    tail = min(_TAIL_ROWS, len(known) // 2)
    top = known[np.argpartition(-values[known], most + tail)[: most + tail + 1]]
    top = top[np.argsort(-values[top], kind="stable")]
    for count in range(most, 0, -1):
        rest = values[top[count : count + tail + 1]]
        gap = values[top[count - 1]] - rest[0]
        if gap > max(least_gap, _TAIL_SCALES * (rest[:-1] - rest[-1]).mean()):
            shows_a_tail = len(np.unique(values[known])) - count >= _FEWEST_VALUES
            return top[:count] if shows_a_tail or gap > 2.5 * least_gap else top[:0]
    return top[:0]


def _sample_ends(numbers: Floats) -> Floats:
    """The ends of the middle 80% of a sample, which rule most columns out quickly."""
    sample = numbers[:: max(1, len(numbers) // 2000)]
    sample = sample[np.abs(sample) > 0]
    return np.quantile(sample, [0.1, 0.9]) if len(sample) else np.zeros(2)


def _far_too_large(numbers: Floats) -> list[int]:
    rows: list[int] = []
    for signed in (numbers, -numbers):
        near_top = np.count_nonzero(signed > np.nanmax(signed, initial=0) / 3)
        if 0 < near_top <= MOST_SLIPS:  # this rules most columns out quickly
            sizes = np.log(np.where(signed > 0, signed, np.nan))
            rows += _isolated(sizes, _LEAST_JUMP, len(numbers)).tolist()
    return rows


def _outside_narrow_range(series: Series) -> list[int]:
    """Among heights, a dropped digit is as wild as an added one. Among dates and years, a century is."""
    numbers = series.numbers
    low, high = _sample_ends(numbers)
    rows: list[int] = []
    if 0 < high < _NARROW * low:
        gaps = (2 * high, 2 * low / 3)
        if series.kind is Kind.DATE or YEARS[0] <= low <= high <= YEARS[-1]:
            year = 365 if series.kind is Kind.DATE else 1
            gaps = (4 * (high - low) + _YEARS_ASTRAY * year,) * 2
        for signed, edge, gap in zip((numbers, -numbers), (high, -low), gaps, strict=True):
            if np.nanmax(signed) > edge + gap:
                rows += _isolated(np.where(numbers == 0, np.nan, signed), gap / 2, len(numbers)).tolist()
    return rows


def _towers(numbers: Floats, row: int, times: float = 2) -> bool:
    """Whether the row is far the largest in this column too, as a big customer is and a slip is not."""
    sizes = np.abs(numbers)
    rivals = np.count_nonzero(sizes * times > sizes[row])
    return bool(0 < rivals <= 1 + len(numbers) // 500 and np.count_nonzero(sizes > 0) >= _FEWEST_FOR_TAIL)


def _far_from_expected(dataset: Dataset, target: Series, set_aside: Sequence[int]) -> Iterator[int]:
    """The rows whose target is many times what the additive model expects, or a small part of it."""
    is_used = np.abs(target.numbers) > 0  # a zero is no slip, and has no logarithm
    is_used[list(set_aside)] = False
    rows = np.flatnonzero(is_used)
    values = target.numbers[rows]
    if len(rows) < _FEWEST_FOR_TAIL or len(np.unique(values[:_MOST_ROWS_TO_MODEL])) < 2 * _FEWEST_VALUES:
        return
    inputs = [series.take(rows) for series in dataset.inputs] if len(rows) <= _MOST_ROWS_TO_MODEL else []
    misses = residuals(inputs, log_like(values), is_robust=True)
    for sign in (1, -1):
        found = _isolated(sign * misses, _LEAST_JUMP, len(rows))
        found = found[sign * misses[found] > _LEAST_MISS]
        if values.min() > 0:
            errors = (values * np.expm1(-misses.clip(-50, 50))) ** 2
            found = found[errors[found] > _HARMFUL_SHARE * np.delete(errors, found).sum()]
        else:
            found = np.intersect1d(found, _far_too_large(values)).astype(np.intp)
        yield from rows[found].tolist()


def _is_shared(row: int, suspects: list[int], dataset: Dataset) -> bool:
    """Whether most rows with one of this row's labels are as odd, as the director's salaries are."""
    for series in filter(None, (*dataset.inputs, dataset.subjects)):
        same = series.numbers == series.numbers[row]
        if same[np.unique(suspects)].sum() > max(1, same.sum() / 2):
            return True
    return False


def _recurs(row: int, suspects: list[int], dataset: Dataset) -> bool:
    """Whether the row is a seasonal peak: one as odd came whole years away, or they come at even gaps."""
    for series in dataset.inputs:
        if series.kind is Kind.DATE:
            years = (series.numbers[suspects] - series.numbers[row]) / YEAR_DAYS
            if ((years.round() != 0) & (np.abs(years - years.round()) < _SAME_SEASON)).any():
                return True
        elif series.kind is Kind.NUMBER:
            gaps = np.diff(np.unique(series.numbers[suspects]))
            if len(gaps) > 1 and gaps[0] >= _SHORTEST_CYCLE and not np.ptp(gaps):
                return True
    return False
