"""Dates, periods, times and durations as Excel's serial numbers."""

import datetime as dt
import math
import re
from functools import lru_cache

from openpyxl.utils.datetime import to_excel

from xlnn.tables.calendar_names import is_weekday, month_name_like, month_number, plain_form
from xlnn.tables.cells import Moment
from xlnn.values import LAST_SERIAL, cell_precision

_ONE_DAY = dt.timedelta(days=1)
_DAY_ZERO = dt.date(1899, 12, 30)  # from March 1900 on
_LONGEST = 80  # characters; longer text is not tried against the patterns
_LONGEST_PERIOD = 24  # the same for a period, such as September 2024

_FILLERS = {
    *("of", "the", "st", "nd", "rd", "th", "de", "del", "den", "le", "er"),
    *("d", "m", "o", "r", "gada", "г", "р", "года"),
}
_YEARS_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?:fy ?|')?(?P<year>(?:19|20)?\d\d)"
_QUARTER = r"(?:q|qtr|quarter|quartal) ?(?P<quarter>[1-4])"
_WEEK = r"(?:w|wk|week|[kc]w) ?(?P<week>[0-4]?\d|5[0-3])"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_NAME = r"(?P<name>[^\W\d]{3,})\.?"
_PERIODS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?:[-/]|[- ]?m){_MONTH}",
        rf"{_MONTH}[-/]{_YEAR}",
        rf"{_YEAR} ?[年년] ?{_MONTH} ?[月월]",
        rf"{_QUARTER}[-/, ]+{_ANY_YEAR}",
        rf"q(?P<quarter>[1-4]){_ANY_YEAR}",
        rf"(?P<quarter>[1-4])(?:q|(?:st|nd|rd|th|\.) (?:qtr|quarter|quartal))[- ]?{_ANY_YEAR}",
        rf"{_ANY_YEAR}[-/. ]?{_QUARTER}",
        rf"{_YEAR}年第?(?P<quarter>[1-4])(?:季度|四半期)",
        rf"h(?P<half>[12])[-/ ]{_YEAR}",
        rf"{_YEAR}[-/ ]?h(?P<half>[12])",
        rf"{_WEEK}[-/, ]+{_YEAR}",
        rf"{_YEAR}[-/ ]?{_WEEK}",
        rf"{_NAME}(?:[-./]|,? (?:de )?){_ANY_YEAR}(?: г\.)?",
        rf"{_YEAR}(?:[-/]|\.? ){_NAME}",
    )
]
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6}

_YEAR_FIRST = re.compile(r"(\d{4}) ?([-/.]) ?(\d\d?) ?\2 ?(\d\d?)\.?")
_YEAR_LAST = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?:\.| ?[гр]\.| r\.)?")
_VERSION = re.compile(r"\d\.\d\d?\.\d\d|\d\d\.\d\.\d\d")
_EAST_ASIAN = re.compile(
    rf"(?:({'|'.join(_YEARS_BEFORE_ERA)}) ?(\d{{1,3}}|元)|(\d{{4}}))"
    r" ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日号일]"
)
_EAST_ASIAN_WEEKDAY = re.compile(r",? ?(?:(?:星期|周|週)\w|\w(?:曜日|요일)|\(\w\))$")
_WORDS_AND_NUMBERS = re.compile(r"[-\w.,/' ]+")
_WITH_WEEKDAY = (
    re.compile(r"(?P<word>[^\W\d]+(?:-feira)?)\.?,? (?P<day>(?:\S+ )?\d.+)"),
    re.compile(r"(?P<day>\d.{4,}\d(?:\.| d\.)?),? (?P<word>[^\W\d]+)"),
)
# These two spare most other text the patterns, at a fraction of their cost.
_MAY_BE_A_DATE = re.compile(r"(?<!\d)(?:\d{4}|\d\d)(?!\d)|\d ?[年년]|q\d{3}")
_MAY_BE_A_TIME = re.compile(r"\d ?(?:[:h時时点시]|[ap]\.? ?m|uhr)")

_MORNING = r"a\.? ?m\.?|上午|午前|오전|π\.?μ\.?"
_AFTERNOON = r"p\.? ?m\.?|下午|午後|오후|μ\.?μ\.?"
_HALF = f"{_MORNING}|{_AFTERNOON}"
_SECONDS = r"\d\d?(?:[.,]\d{1,9})?"
_CLOCKS = [
    re.compile(
        rf"(?P<minus>-)?(?:(?P<days>\d{{1,6}}) days?,? )?(?:(?P<before>{_HALF}) ?)?(?P<hours>\d{{1,6}})"
        rf"{rest}(?: ?(?P<after>{_HALF})| ?uhr| ?h(?:rs)?)?"
    )
    for rest in (
        rf":(?P<minutes>\d\d)(?::(?=\d\d)(?P<seconds>{_SECONDS}))?",
        rf" ?(?:h|hrs?|[時时点시]) ?(?P<minutes>\d\d|\d(?=.))(?: ?(?:m|mins?|[分분])"
        rf"(?: ?(?P<seconds>{_SECONDS}) ?(?:s|secs?|[秒초]))?)?",
        rf"(?:\.(?P<minutes>\d\d))?(?= ?(?:{_HALF}|uhr))",
    )
]
_DOTTED_CLOCK = re.compile(r"([01]?\d|2[0-3])\.([0-5]\d)(?:\.([0-5]\d(?:[.,]\d{1,9})?))?")
_WITH_TIME = re.compile(
    rf"(?P<day>.{{6,}}?)(?:,? (?:at |um |a |klo |kl\. |- )?|(?<=\d)t|(?<=\d{{4}}):|(?<=[日일]))"
    rf"(?P<clock>(?:(?:{_HALF}) ?)?\d\d?(?:[:h時时点시]|\.\d\d| ?(?:{_HALF})).*?)"
    r" ?(?:z|utc|gmt)?(?:[-+][01]\d(?::?[0-5]\d)?)?"
)


def serial(moment: Moment) -> float:
    """A date's number in the 1900 system as it is written in any zone, or a time's length in days."""
    if isinstance(moment, dt.datetime):
        moment = moment.replace(tzinfo=None)
    return cell_precision(to_excel(moment))


def read_date(text: str) -> tuple[float, float] | None:
    """The serial number with the month first and with the day first, NaN where there is no such day."""
    if len(text) > _LONGEST or not _MAY_BE_A_DATE.search(text := plain_form(text)):
        return None
    if ":" not in text and (period := _period(text)):
        return (_first_day(period),) * 2
    if ":" not in text and (days := _read_day(text)):
        return days
    if not (match := _WITH_TIME.fullmatch(text)) or not (days := _read_day(match["day"])):
        return None
    clock = match["clock"]
    time = read_dotted_clock(clock) if _DOTTED_CLOCK.fullmatch(clock) else read_clock(clock)
    if time is None:
        return None
    month_first, day_first = (day if math.isnan(day) else cell_precision(day + time) for day in days)
    return month_first, day_first


def read_clock(text: str) -> float | None:
    """A time or duration, such as 06:00, 6 PM, 6h30, 下午6:00 or 30:00, in days."""
    if len(text) > _LONGEST or not _MAY_BE_A_TIME.search(text := plain_form(text)):
        return None
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _CLOCKS)), None)
    if not match:
        return None
    parts = match.groupdict("")
    hours = int(parts["hours"])
    minutes = int(parts["minutes"] or 0)
    seconds = float(parts.get("seconds", "").replace(",", ".") or 0)
    half = parts["before"] or parts["after"]
    if minutes >= 60 or seconds >= 60 or (half and hours > 12) or (parts["minus"] and parts["days"]):
        return None
    if half:
        hours %= 12
        if re.fullmatch(_AFTERNOON, half):
            hours += 12
    length = dt.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return (-length if parts["minus"] else length) / _ONE_DAY + int(parts["days"] or 0)


def read_dotted_clock(text: str) -> float | None:
    """A time such as 18.00.00, in days. It could be a date or a version, so the caller must know better."""
    match = _DOTTED_CLOCK.fullmatch(text.strip())
    return read_clock(":".join(filter(None, match.groups()))) if match else None


def starts_month(day: float) -> bool:
    return 0 < day < LAST_SERIAL and (_DAY_ZERO + dt.timedelta(day)).day == 1


def period_parts(text: str) -> tuple[str, str] | None:
    """The year of a period such as Jan-24 or Q1 2024, and its month, quarter or week, as they are written."""
    match = _period(text.strip())
    return (match["year"], match[_part(match)]) if match else None


def period_text(example: str, day: float) -> str | None:
    """The period of a serial number, spelled as `example` spells its own. None if that is no period."""
    if not (match := _period(example := example.strip())):
        return None
    date = _DAY_ZERO + dt.timedelta(math.floor(day))
    part = _part(match)
    year, number = date.isocalendar()[:2] if part == "week" else (date.year, date.month)
    if part == "name":
        spelled = month_name_like(match[part], number)
    else:
        number = (number - 1) // _MONTHS_IN.get(part, 1) + 1
        spelled = str(number).zfill(len(match[part]))
    pieces = {"year": str(year)[-len(match["year"]) :], part: spelled}
    for group in sorted(pieces, key=match.start, reverse=True):
        example = example[: match.start(group)] + pieces[group] + example[match.end(group) :]
    return example


def full_year(digits: str) -> int:
    """Two digits mean 1930 to 2029, as in Excel, and not a window that moves with today's date."""
    year = int(digits)
    if len(digits) > 2:
        return year
    return 2000 + year if year < 30 else 1900 + year


def _day(year: int, month: int, day: int) -> float:
    try:
        return serial(dt.date(year, month, day))
    except ValueError:
        return math.nan


def _period(text: str) -> re.Match[str] | None:
    if len(text) > _LONGEST_PERIOD:
        return None
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _PERIODS)), None)
    return match if match and (_part(match) != "name" or month_number(match["name"])) else None


def _part(period: re.Match[str]) -> str:
    """Which part of the year the period gives: "month", "quarter", "half", "week" or a month's "name"."""
    return next(name for name in period.groupdict() if name != "year")


def _first_day(period: re.Match[str]) -> float:
    year = full_year(period["year"])
    part = _part(period)
    if part == "week":  # counted on, as Excel's own week numbers reach 53 in every year
        return serial(dt.date.fromisocalendar(year, 1, 1)) + 7 * (int(period[part]) - 1)
    month = month_number(period[part]) if part == "name" else (int(period[part]) - 1) * _MONTHS_IN[part] + 1
    return _day(year, month or 0, 1)


@lru_cache(maxsize=1 << 15)
def _read_day(text: str) -> tuple[float, float] | None:
    text = _EAST_ASIAN_WEEKDAY.sub("", text)
    if match := _YEAR_FIRST.fullmatch(text):
        days = (_day(int(match[1]), int(match[3]), int(match[4])),) * 2
    elif (match := _YEAR_LAST.fullmatch(text)) and not _VERSION.fullmatch(text):
        year = full_year(match[4])
        first = int(match[1])
        second = int(match[3])
        days = _day(year, first, second), _day(year, second, first)
    elif match := _EAST_ASIAN.fullmatch(text):
        era, era_year, year_digits, month, day = match.groups()
        year = _YEARS_BEFORE_ERA[era] + int(era_year.replace("元", "1")) if era else int(year_digits)
        days = (_day(year, int(month), int(day)),) * 2
    else:
        days = (_read_day_in_words(text),) * 2
    if not all(map(math.isnan, days)):
        return days
    for pattern in _WITH_WEEKDAY:
        match = pattern.fullmatch(text)
        if match and (rest := _read_day(match["day"])) and is_weekday(match["word"]):
            return rest
    return None


def _read_day_in_words(text: str) -> float:
    """Such as 31 Dec 2026, December 31st, 2026, 31 de diciembre de 2026 or 2026. dec. 31."""
    numbers = re.findall(r"[0-9]+", text)
    if len(numbers) != 2 or not _WORDS_AND_NUMBERS.fullmatch(text):
        return math.nan
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    names = [word for word in re.findall(r"[^\W\d]+", text) if word not in _FILLERS]
    if len(day) > 2 or len(year) not in (2, 4) or len(names) != 1 or len(names[0]) < 3:
        return math.nan
    return _day(full_year(year), month_number(names[0]) or 0, int(day))
