"""Periods in a table's own spelling, such as Week 5, 2021/22, 2020-P01 or 20-Jan, and how they go on.

Labels of one pattern differ only in a year, the year after it, and a number or a month's name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from xlnn.arrays import Floats
from xlnn.model import PACKED_YEAR
from xlnn.plan import words
from xlnn.tables import full_year, month_name_like, month_number
from xlnn.values import YEARS

MOST_PERIODS = 53
USUAL_PERIODS = (4, 12, 13, 52, 53)
"""In a year."""
LIKELY_SERIALS = range(29_221, 54_789)
"""1980 to 2049. Such numbers may be dates that have lost their format."""
TOKEN = re.compile(r"([0-9]+|[^\W\d_]+)")
"""A number or a word."""


_MOST_TOKENS = 13
_LONGEST_NUMBER = 6


class _Field(Enum):
    YEAR = auto()
    NEXT_YEAR = auto()
    PERIOD = auto()


@dataclass(frozen=True, eq=False)
class LabelPattern:
    """One way to read some labels: as years, as plain numbers, or as both in one number such as 202401."""

    tokens: Sequence[Sequence[str]]
    """Each word, number or gap of the pattern, as each label has it."""
    fields: dict[int, _Field]
    """By their index among the tokens."""
    numbers: Floats
    """For each label."""

    @property
    def wording(self) -> str:
        """What all the labels have in common, such as Week."""
        return " ".join(found[0] for index, found in enumerate(self.tokens) if index not in self.fields)

    @property
    def is_packed(self) -> bool:
        return {_Field.YEAR, _Field.PERIOD} <= set(self.fields.values())

    @property
    def has_full_years(self) -> bool:
        return any(len(self.tokens[index][0]) == 4 for index in self.fields) and not self.names_months

    @property
    def names_months(self) -> bool:
        return not all(self.tokens[index][0].isdigit() for index in self.fields)

    def spell(self, number: float) -> str:
        year, period = divmod(round(number), PACKED_YEAR) if self.is_packed else (round(number),) * 2
        pieces = [found[-1] for found in self.tokens]
        for index, field in self.fields.items():
            width = min(map(len, self.tokens[index]))
            if field is not _Field.PERIOD:
                pieces[index] = str(year + (field is _Field.NEXT_YEAR))[-width:]
            elif pieces[index].isdigit():
                pieces[index] = str(period).zfill(width)
            else:  # May does not show whether June is Jun
                pieces[index] = month_name_like(
                    max(self.tokens[index], key=_is_not_may), (period - 1) % 12 + 1
                )
        return "".join(pieces)


def label_patterns(labels: Sequence[str]) -> Iterator[LabelPattern]:
    """Each way to read the labels. 20-11 could have its year first or last."""
    split = []
    for label in labels:
        split.append(TOKEN.split(label.strip()))
        if len(split[-1]) != len(split[0]) or len(split[0]) > _MOST_TOKENS:
            return
    tokens = list(zip(*split, strict=True))
    values = {}
    for index, found in enumerate(tokens):
        varies = len({token.lower() for token in found}) > 1
        numbers = _numbers_in(found)
        if numbers is not None and (varies or numbers[0] in YEARS):
            values[index] = numbers
        elif varies:
            return
    for index in values:
        if (pattern := _with_year_at(index, tokens, values)) is not None:
            yield pattern
    if len(values) == 1:
        [(index, numbers)] = values.items()
        yield LabelPattern(tokens, {index: _Field.PERIOD}, numbers)


def periods_in_year(years: Floats, periods: Floats, name: str = "") -> int:
    """How many periods the table's years have had. Until two have ended, it is one of the usual counts."""
    is_known = ~np.isnan(years + periods)
    years = years[is_known]
    periods = periods[is_known]
    most = int(periods.max(initial=1))
    lasts = [periods[years == year].max() for year in np.unique(years)[:-1]]
    if most == MOST_PERIODS:  # ISO's years have a 53rd week now and then, but WEEKNUM's always
        return most if set(lasts) == {most} and not all(map(_has_53_weeks, years[periods == most])) else 52
    if len(lasts) > 1 and set(lasts) == {most} and periods.min() == 1:
        return most
    named = [count for count, word in words.PERIODS_OF_YEAR.items() if word.occur_in(name)]
    return next((count for count in (*named, *USUAL_PERIODS) if count >= most), 0)


def periods_counted(packed: Floats, name: str = "") -> tuple[Floats, int]:
    """Numbers such as 202401 as a count of periods, and how many of them a year has."""
    years, periods = np.divmod(packed, PACKED_YEAR)
    per_year = periods_in_year(years, periods, name)
    return years * per_year + periods, per_year


def keep_own_calendar(labels: Sequence[str], dates: Floats) -> bool:
    """Whether labels run on without a gap by their own pattern, and would not as the dates they look like.

    So it is with quarters such as 1-2015, school years such as 2000-01, and years that all have a week 53.
    """
    gaps = np.diff(np.sort(dates))
    if not len(gaps) or (gaps.min() > 0.8 * gaps.max() and np.median(gaps) < 370):
        return False
    for pattern in label_patterns(labels):
        counts = periods_counted(pattern.numbers)[0] if pattern.is_packed else pattern.numbers
        if len(pattern.fields) > 1 and not pattern.names_months and (np.diff(np.sort(counts)) == 1).all():
            return True
    return False


def _has_53_weeks(year: float) -> bool:
    """Whether it starts or ends on a Thursday, the weekday of 1 January 1970."""
    ends = np.array([f"{year:.0f}-01-01", f"{year:.0f}-12-31"], "M8[D]")
    return bool((ends.astype(int) % 7 == 0).any())


def _is_not_may(name: str) -> bool:
    return month_number(name) != 5


def _numbers_in(tokens: Sequence[str]) -> Floats | None:
    if all(token.isascii() and token.isdigit() and len(token) <= _LONGEST_NUMBER for token in tokens):
        return np.array(tokens, float)
    if all(token.isalpha() and month_number(token) for token in tokens):
        return np.array(list(map(month_number, tokens)), float)
    return None


def _with_year_at(
    index: int, tokens: Sequence[Sequence[str]], values: dict[int, Floats]
) -> LabelPattern | None:
    if not all(token.isdigit() and len(token) in (2, 4) for token in tokens[index]):
        return None
    years = np.array(list(map(full_year, tokens[index])), float)
    fields = {
        other: _Field.NEXT_YEAR if ((numbers - years) % 100 == 1).all() else _Field.PERIOD
        for other, numbers in values.items()
    }
    fields[index] = _Field.YEAR
    periods = [values[other] for other, field in fields.items() if field is _Field.PERIOD]
    if (
        len(periods) > 1
        or not np.isin(years, YEARS).all()
        or not np.isin(periods, range(1, MOST_PERIODS + 1)).all()
    ):
        return None
    pattern = LabelPattern(tokens, fields, PACKED_YEAR * years + periods[0] if periods else years)
    is_bare = len(fields) == 1 and len(tokens[index][0]) == 2  # FY21 is a year, but Week 21 is not
    return None if is_bare and not words.YEAR.occur_in(pattern.wording) else pattern
