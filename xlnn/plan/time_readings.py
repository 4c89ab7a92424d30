"""The ways in which a column, alone or with others, can be read as a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, distinct, filled_down, first_rows
from xlnn.model import (
    PACKED_YEAR,
    SECONDS_A_DAY,
    YEAR_DAYS,
    DatePart,
    Kind,
    Part,
    Series,
    numbers_of,
    serial_of,
    year,
)
from xlnn.plan import words
from xlnn.plan.period_labels import (
    LIKELY_SERIALS,
    MOST_PERIODS,
    USUAL_PERIODS,
    LabelPattern,
    label_patterns,
    periods_counted,
    periods_in_year,
)
from xlnn.plan.timeline import LEAST_EVEN, is_steady, series_keys, usual_step
from xlnn.values import YEARS

Reading = tuple[Series, ...]
"""A date, a year or a running period, and then the columns of any finer parts."""

FEWEST_PERIODS = 8
_FEWEST_LONE_PERIODS = 5

_MOST_BLANK = 0.2
_MOST_SLIPS = 0.02
_LEAST_SORTED = 0.7
"""The share of steps that go one way, less the share that go the other."""
_LEAST_IN_ORDER = 0.94
"""The same for the steps between new times."""
_CHECKED_ROWS = 5_000
_SIZES = {
    Part.PACKED: (1900_01_01, 2101_01_01),
    Part.PACKED_WEEK: (1901_01, 2100_01),
    Part.PACKED_QUARTER: (1900_1, 2101_1),
    Part.MONTH_POINT_YEAR: (1.19, 12.22),
    Part.SECONDS: (3e8, 2.6e9),
    Part.MILLISECONDS: (3e11, 2.6e12),
    **dict.fromkeys(
        (Part.YEAR_POINT_MONTH, Part.YEAR_POINT_QUARTER, Part.YEAR_WITH_FRACTION), (YEARS.start, YEARS.stop)
    ),
}
"""The ways to keep a date as one number, each with the numbers that it can give."""
_MARKS_A_DAY = 288
"""A timetable keeps to five minutes."""


def readings(series: Series, others: Sequence[Series]) -> Iterator[Reading]:
    """Those that start with this column, the finest first. Labels come back as numbers with spellings."""
    first = _as_time(series)
    if first is None:
        return
    others = [other for other in others if other.name != series.name and _is_filled(other)]
    if _is_filled(first):
        found = [*_with_finer_parts(first, others), (first,)]
    else:  # a year may be typed only beside its first month
        filled = replace(first, numbers=filled_down(first.numbers))
        found = [
            reading for reading in _with_finer_parts(filled, others) if runs_on(times_of(reading), first)
        ]
    yield from (reading for reading in found if has_enough_periods(times_of(reading)))


def times_of(reading: Sequence[Series]) -> Floats:
    """(rows,). Dates' serial numbers, or a count of periods."""
    first = reading[0]
    if first.date_part:
        return np.asarray(
            serial_of((series.date_part, series.numbers) for series in reading if series.date_part)
        )
    if len(reading) > 1:
        return first.numbers * per_year_of(reading) + reading[1].numbers
    return periods_counted(first.numbers, first.name)[0] if _is_packed(first) else first.numbers


def per_year_of(reading: Sequence[Series]) -> int:
    """How many periods a year has, where the time is a year with its period. Else 0."""
    first = reading[0]
    if first.date_part:
        return 0
    if len(reading) > 1:
        return periods_in_year(first.numbers, reading[1].numbers, described(reading[1]))
    return periods_counted(first.numbers, first.name)[1] if _is_packed(first) else 0


def has_enough_periods(times: Floats) -> bool:
    """Fewer will do where each row has its own, as such a small table has nothing else to teach."""
    count = len(distinct(times))
    return count >= (_FEWEST_LONE_PERIODS if count == len(times) else FEWEST_PERIODS)


def runs_steadily(times: Floats, is_dated: bool = True) -> bool:
    periods = distinct(times)
    return len(periods) > 1 and is_steady(periods, usual_step(periods, is_dated), is_dated)


def is_sorted(times: Floats) -> bool:
    """Whether nearly all steps go one way. Each series may start again."""
    steps = np.sign(np.diff(times[~np.isnan(times)]))
    return bool(abs(steps.sum()) > _LEAST_SORTED * np.abs(steps).sum())


def come_in_order(times: Floats) -> bool:
    """Whether each new time is later than all before it, or each earlier, but for a rare slip."""
    times = times[~np.isnan(times)]
    steps = np.sign(np.diff(times[np.sort(first_rows(times))]))
    return bool(abs(steps.sum()) >= _LEAST_IN_ORDER * len(steps))


def runs_on(times: Floats, typed: Series) -> bool:
    """Whether each row that is blank in this column goes on from the row above it, all in one direction."""
    steps = np.diff(times)[np.isnan(typed.numbers[1:])]
    return bool((steps >= 0).all() or (steps <= 0).all())


def described(series: Series) -> str:
    """The column's name, or the word that its labels share, such as Week, if that names a period."""
    pattern = pattern_of(series)
    return pattern.wording if pattern and words.CALENDAR.occur_in(pattern.wording) else series.name


def pattern_of(series: Series) -> LabelPattern | None:
    """The pattern by which a column's labels were read as its numbers."""
    numbers = [number for _, number in series.spellings]
    patterns = label_patterns([text for text, _ in series.spellings])
    return next((pattern for pattern in patterns if pattern.numbers.tolist() == numbers), None)


def _is_filled(series: Series) -> bool:
    return series.blanks <= _MOST_BLANK * len(series.numbers)


def _as_time(series: Series) -> Series | None:
    """The column as dates or as whole numbers."""
    if not len(series.observed):
        return None
    if series.kind is Kind.DATE:  # times of day alone say nothing of which row is later
        return series if series.observed.max() >= 2 else None
    if series.labels and all(isinstance(label, float) for label in series.labels):  # they looked like codes
        return _as_dates(_with_numbers(series, np.array(series.labels)))
    numbers = _as_numbers(series)
    if numbers is None:
        return None
    return _as_dates(numbers) or (numbers if numbers.is_whole else None)


def _as_numbers(series: Series) -> Series | None:
    """Numbers as they are, and labels of one pattern as the numbers that they spell."""
    if series.kind is not Kind.CATEGORY:
        return series if series.kind is Kind.NUMBER else None
    texts = [label for label in series.labels if isinstance(label, str)]
    for pattern in label_patterns(texts if len(texts) == len(series.labels) else ()):
        spelled = [*zip(texts, range(len(texts)), strict=True), *series.spellings]
        numbers = replace(
            _with_numbers(series, pattern.numbers),
            spellings=tuple((text, float(pattern.numbers[int(index)])) for text, index in spelled),
        )
        # Only the order of the rows tells whether 20-Jan is a month, or a day.
        is_in_order = come_in_order(numbers.numbers)
        if not pattern.is_packed or (_is_packed(numbers) and (is_in_order or pattern.has_full_years)):
            return numbers
    return None


def _with_numbers(series: Series, by_label: Floats) -> Series:
    return replace(series, kind=Kind.NUMBER, numbers=series.by_label(by_label), labels=(), spellings=())


def _as_part(series: Series, part: Part, first: float = 0) -> Series:
    return replace(series, date_part=DatePart(part, first))


def _as_dates(series: Series) -> Series | None:
    """Numbers that are dates, such as 20240304, 2021.01 or seconds since 1970."""
    values = distinct(series.numbers)
    if len(values) < 2 or series.spellings or series.holds_years:
        return None
    if series.is_whole and int(values[0]) in LIKELY_SERIALS and int(values[-1]) in LIKELY_SERIALS:
        step = usual_step(values, is_dated=False)
        are_weeks_or_months = step in (7, 14, 30, 31, 91, 92) and runs_steadily(values)
        return replace(series, kind=Kind.DATE) if are_weeks_or_months else None
    for part, (low, high) in _SIZES.items():
        if low <= values[0] and values[-1] < high and _could_be(DatePart(part), values, series.name):
            return _as_part(series, part)
    return None


def _could_be(kept: DatePart, values: Floats, name: str) -> bool:
    serials = serial_of([(kept, values)])
    if kept.part in (Part.SECONDS, Part.MILLISECONDS):  # any number is some moment, and IDs step by 1
        step = round(usual_step(serials, is_dated=False) * SECONDS_A_DAY)
        is_round = step > 1 and (SECONDS_A_DAY % step == 0 or step % SECONDS_A_DAY == 0)
        return words.TIME.occur_in(name) or (is_round and runs_steadily(serials))
    slack = 0.005 if kept.part is Part.YEAR_WITH_FRACTION else 1e-6
    misfits = np.abs(numbers_of([kept], serials)[0] - values) > slack
    if kept.part is Part.PACKED:
        return bool(misfits.mean() <= _MOST_SLIPS)
    if kept.part is Part.PACKED_WEEK and not (values % PACKED_YEAR == MOST_PERIODS).any():
        return False  # only a 53rd week shows that they are not 52 periods, or months
    if misfits.any() or not np.isin(year(serials), YEARS).all():
        return False
    return runs_steadily(serials) and usual_step(np.unique(serials), is_dated=True) < YEAR_DAYS


def _is_packed(series: Series) -> bool:
    """Whether the column holds a run of years and periods, such as 202401."""
    observed = series.observed
    if series.kind is not Kind.NUMBER or not (len(observed) and int(observed[0] // PACKED_YEAR) in YEARS):
        return False
    values = np.unique(observed)
    years, periods = np.divmod(values, PACKED_YEAR)
    if not (np.isin(years, YEARS).all() and np.isin(periods, range(1, MOST_PERIODS + 1)).all()):
        return False
    counts = periods_counted(values, series.name)[0]
    is_run = len(values) >= max(FEWEST_PERIODS, LEAST_EVEN * np.ptp(counts))
    return bool(is_run and (np.ptp(years) or series.spellings or words.CALENDAR.occur_in(series.name)))


def _with_finer_parts(first: Series, others: Sequence[Series]) -> Iterator[Reading]:
    if first.holds_years:
        numbers = [series for series in map(_as_numbers, others) if series and series.is_whole]
        for day in _with_days(first, numbers):
            yield from _with_clock(day, others)
            yield day
        periods = filter(None, (_with_period(first, series, others) for series in numbers))
        yield from sorted(periods, key=_coarseness)
    elif first.kind is Kind.DATE and first.is_whole:
        yield from _with_clock((_as_part(first, Part.DATE),), others)
    elif first.date_part == DatePart(Part.PACKED):
        yield from _with_clock((first,), others)


def _counts_to(series: Series, highest: int) -> bool:
    values = series.observed
    return bool(1 <= values.min() < values.max() <= highest)


def _coarseness(reading: Reading) -> tuple[int, int]:
    """The finest period comes first. Of twelve months and twelve items, it is the one that changes less."""
    times = times_of(reading)
    return -len(distinct(times)), int(np.count_nonzero(np.diff(times)))


def _names_period(series: Series) -> bool:
    pattern = pattern_of(series)
    is_named = any(word.occur_in(described(series)) for word in words.PERIODS_OF_YEAR.values())
    return (is_named or bool(pattern and pattern.names_months)) and not words.ATTRIBUTE.occur_in(series.name)


def _with_period(years: Series, periods: Series, others: Sequence[Series]) -> Reading | None:
    """A year with its month, quarter or week, if the column is named so or cycles within the years."""
    if not _counts_to(periods, MOST_PERIODS):
        return None
    per_year = periods_in_year(years.numbers, periods.numbers, described(periods))
    weeks = (_as_part(years, Part.YEAR_OF_WEEKS), _as_part(periods, Part.WEEK))
    reading: Reading = (years, periods)
    if per_year == 12:
        reading = _in_fiscal_order(years, periods)
    elif per_year < periods.observed.max() and _are_real(weeks):
        reading = weeks
    if _names_period(periods):
        return reading
    pattern = pattern_of(periods)
    wording = pattern.wording.strip() if pattern else ""
    has_other_word = len(wording) > 1 and wording.isascii()  # as Store 1 has, and Q1 has not
    is_whole_cycle = per_year in USUAL_PERIODS and len(distinct(periods.numbers)) >= per_year
    if has_other_word or not is_whole_cycle or len(distinct(years.numbers)) <= np.ptp(years.observed):
        return None
    times = times_of(reading)
    if len(distinct(times)) < LEAST_EVEN * per_year * np.ptp(years.observed) or not runs_steadily(times):
        return None
    if come_in_order(times) and is_sorted(times):
        return reading
    # Stores 1 to 12 look like months, but their rows tend to stand together.
    rest = [series for series in others if series.name != periods.name]
    is_shuffled = np.mean(np.diff(periods.numbers) == 0) < 0.5
    return reading if is_shuffled and series_keys(times, rest, years) is not None else None


def _in_fiscal_order(years: Series, months: Series) -> Reading:
    """With the months counted from the one with which every new year starts, as July does for some."""
    firsts = np.unique(months.numbers[1:][np.diff(years.numbers) == 1])
    wraps = (np.diff(years.numbers) == 0) & (np.diff(months.numbers) == -11)
    if len(firsts) != 1 or not firsts[0] > 1 or not wraps.any():
        return years, months
    return _as_part(years, Part.YEAR), _as_part(months, Part.MONTH, float(firsts[0]))


def _with_days(years: Series, numbers: Sequence[Series]) -> Iterator[Reading]:
    """A year with a month and its day, or with the day of the year, where they give real dates."""
    leading = _as_part(years, Part.YEAR)
    # A few months are no whole cycle, but their days show them to be months.
    months = [series for series in numbers if series.observed.min() >= 1 and series.observed.max() <= 12]
    for days in numbers:
        is_named = words.DAY.occur_in(days.name) and not words.ATTRIBUTE.occur_in(days.name)
        last = days.observed.max()
        if _counts_to(days, 366) and last > MOST_PERIODS:
            reading: Reading = (leading, _as_part(days, Part.DAY_OF_YEAR))
            if (is_named or _fill_their_span(times_of(reading))) and _are_real(reading):
                yield reading
        for month in months if _counts_to(days, 31) else ():
            reading = (leading, _as_part(month, Part.MONTH), _as_part(days, Part.DAY))
            is_one_month = month.is_constant and years.is_constant
            if month is days or not (last > 28 or is_one_month) or not _are_real(reading):
                continue
            times = times_of(reading)
            # Within one month any small count would pass for the day, but for the order of the rows.
            runs_as_days = runs_steadily(times) and (is_sorted(times) or not is_one_month)
            if runs_as_days or (is_named and _names_period(month)):
                yield reading


def _fill_their_span(times: Floats) -> bool:
    """Whether most days are there in turn, as they are not where 1 to 100 only numbers each year's items."""
    periods = distinct(times)
    return bool(len(periods) > LEAST_EVEN * np.ptp(periods)) and is_sorted(times)


def _are_real(reading: Reading) -> bool:
    """Whether there is no such date as 31 April."""
    sample = [series.take(slice(_CHECKED_ROWS)) for series in reading]
    times = times_of(sample)
    is_known = ~np.isnan(times)
    parts = [series.date_part for series in reading if series.date_part]
    return bool((numbers_of(parts, times[is_known])[-1] == sample[-1].numbers[is_known]).all())


def _with_clock(day: Reading, others: Sequence[Series]) -> Iterator[Reading]:
    """Days with a column of times or hours, where together they keep to a timetable."""
    days = len(distinct(times_of(day)))
    for series in others:
        if series.kind not in (Kind.NUMBER, Kind.DATE) or any(series.name == part.name for part in day):
            continue
        low = series.observed.min()
        high = series.observed.max()
        if not 0 <= low < high <= 24:
            continue
        values = distinct(series.numbers)
        marks = values * _MARKS_A_DAY
        if high < 1 and np.allclose(marks, np.round(marks), rtol=0, atol=1e-3):
            clock = _as_part(series, Part.TIME)
        elif series.is_whole and (len(values) == 24 or words.HOUR.spell(series.name)):
            clock = _as_part(series, Part.HOUR, float(high == 24))
        else:
            continue
        times = times_of((*day, clock))
        if len(distinct(times)) > LEAST_EVEN * days * len(values) and runs_steadily(times):
            yield (*day, clock)
