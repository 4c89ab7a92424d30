"""Dates, times and durations as Excel's serial numbers."""

import datetime as dt
import math
import re
from functools import lru_cache

from dateutil import parser
from openpyxl.utils.datetime import to_excel

from xlnn.tables.cells import Moment
from xlnn.values import cell_precision

DAYS_BEFORE_1904 = 1462
LAST_SERIAL = 2_958_466
_ONE_DAY = dt.timedelta(days=1)

# dateutil makes a date of nearly anything, such as 1-2 or May, so it is given only text of these shapes.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:\d\d){1,2}"
_DATE = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},?\ )?
    (?P<day>(?P<either>\d\d?/\d\d?/{_YEAR} | \d\d?-\d\d?-{_YEAR} | \d\d?\.\d\d?\.\d{{4}} | \d\d\.\d\d\.\d\d)
      | \d{{4}}(?P<gap>[-/.])\d\d?(?P=gap)\d\d? | (?:19|20)\d\d-\d\d
      | {_DAY}[-/\ ]?{_MONTH}[-/,\ ]{{0,2}}{_YEAR} | {_MONTH}[-/\ ]{_DAY}[-/,\ ]{{1,2}}{_YEAR}
      | {_MONTH}\ \d{{4}} | (?P<month>{_MONTH})-(?P<year>{_YEAR}))
    (?:(?:,?\ |T)(?P<clock>\d\d?:[\d:.,]+(?:\ ?[ap]m)?)
      \ ?(?:Z|UTC|GMT)?(?P<offset>[-+][01]\d(?::?[0-5]\d)?)?)?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_CLOCK = re.compile(
    r"(-?)(?:(\d{1,6}) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,9})?))?(?: ?([ap])m)?",
    re.IGNORECASE | re.ASCII,
)


class _ExcelYears(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """Two digits mean 1930 to 2029, as in Excel, and not a window that moves with today's date."""
        return year if year > 99 or century_specified else year + (2000 if year < 30 else 1900)


_PARSER = parser.parser(_ExcelYears())


def serial(moment: Moment) -> float:
    """A date's number in the 1900 system, or a time's or duration's length in days."""
    if isinstance(moment, dt.datetime):
        return cell_precision(to_excel(moment.replace(tzinfo=None)) - _days_ahead(moment))
    return cell_precision(to_excel(moment))


def read_date(text: str) -> tuple[float, float] | None:
    """The serial number with the month first and with the day first, NaN where there is no such day."""
    match = _DATE.fullmatch(" ".join(text.split()))
    time = read_clock(match["clock"] or "0:00") if match else None
    if not match or time is None:
        return None
    if match["offset"]:
        time -= _days_ahead(parser.isoparse("2000-01-01T00" + match["offset"]))
    day = f"1 {match['month']} {match['year']}" if match["month"] else match["day"]
    month_first, day_first = _read_either_way(day) if match["either"] else (_read_day(day)[0],) * 2
    if math.isnan(month_first) and math.isnan(day_first):
        return None
    return _at(month_first, time), _at(day_first, time)


def read_clock(text: str) -> float | None:
    """A time or duration, such as 06:00, 6:00 PM or 30:00, in days."""
    match = _CLOCK.fullmatch(" ".join(text.split()))
    if not match:
        return None
    minus, days, hours, minutes, seconds, half = match.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    if (half and int(hours) > 12) or (minus and days):
        return None
    length = dt.timedelta(hours=hour, minutes=int(minutes), seconds=float(seconds.replace(",", ".") or 0))
    return (-length if minus else length) / _ONE_DAY + int(days or 0)


def _days_ahead(moment: dt.datetime) -> float:
    """How far the moment's time zone is ahead of UTC, in days."""
    return (moment.utcoffset() or dt.timedelta()) / _ONE_DAY


def _at(day: float, time: float) -> float:
    return day if math.isnan(day) else cell_precision(day + time)


def _read_either_way(text: str) -> tuple[float, float]:
    # dateutil swaps day and month where it must, so each result is checked against the text.
    first, second = map(int, re.findall(r"\d+", text)[:2])
    month_first, month = _read_day(text)
    day_first, other_month = _read_day(text, day_first=True)
    return (
        month_first if month == first else math.nan,
        day_first if other_month == second and first <= 31 else math.nan,
    )


@lru_cache(maxsize=1 << 15)
def _read_day(text: str, day_first: bool = False) -> tuple[float, int]:
    """The serial number and the month."""
    try:
        day = _PARSER.parse(text, default=dt.datetime(2000, 1, 1), dayfirst=day_first)
    except (ValueError, OverflowError):
        return math.nan, -1
    return serial(day), day.month
