"""Deciding a column's kind from what its cells hold."""

import re
from itertools import takewhile

import numpy as np

from xlnn.arrays import Mask, distinct
from xlnn.model import Kind
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.period_labels import LIKELY_SERIALS, keep_own_calendar
from xlnn.plan.words import DATE
from xlnn.tables import PADDED_CODE, CellType, period_parts

FEW_VALUES = 10
"""So few different amounts may be labels."""

_OPEN_ENDED = re.compile(r"[0-9]+ ?(?:\+|(?:or |and )?(?:more|over|less|fewer))|[<>≤≥]=? ?[0-9]+")
_BAND = re.compile(r"[0-9]+-")
_ENGLISH_MONTH = re.compile(r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*-\d\d", re.IGNORECASE)
_TERM = re.compile(r"\d{4}-[1-4]")  # a semester or quarter, as months would go on to 12
_TEN_YEARS = 3653


def kind_of(parser: ColumnParser) -> Kind:
    """What most of the cells are. A few stray words leave a column one of numbers, which is then refused."""
    if _are_serials(parser):
        return Kind.DATE
    if not parser.column.others:
        return Kind.NUMBER
    numbers, dates, truths = map(parser.count, (CellType.NUMBER, CellType.DATE, CellType.LOGICAL))
    words = parser.count(CellType.WORD)
    if parser.unit:
        return Kind.NUMBER
    if dates and _keeps_own_calendar(parser):
        return Kind.CATEGORY
    if words and _is_text(parser, numbers + dates, words):
        return Kind.CATEGORY
    if dates > numbers and _only_look_like_periods(parser):
        return Kind.CATEGORY
    if truths > numbers + dates or (truths and not dates and _has_only_bits(parser)):
        return Kind.LOGICAL
    if dates and (dates >= numbers or not strays_among_dates(parser).any()):
        return Kind.DATE
    return Kind.CATEGORY if _has_padded_codes(parser) or _are_bands(parser) else Kind.NUMBER


def _is_text(parser: ColumnParser, amounts: int, words: int) -> bool:
    if not amounts:
        return True
    distinct_words = {word.strip().lower() for word in parser.texts(CellType.WORD)}
    values = distinct_amounts(parser)
    if words >= amounts:  # unless it is "n.a." in most rows, and measurements in the rest
        return values <= max(FEW_VALUES, len(distinct_words))
    are_codes = len(distinct_words) > max(FEW_VALUES, values / 5)  # ticket or part numbers
    return are_codes or (values <= FEW_VALUES and all(map(_OPEN_ENDED.fullmatch, distinct_words)))


def distinct_amounts(parser: ColumnParser) -> int:
    numbers = parser.column.numbers
    texts = sum(meaning.type in (CellType.NUMBER, CellType.DATE) for meaning in parser.meanings)
    return len(distinct(numbers)) + texts


def _keeps_own_calendar(parser: ColumnParser) -> bool:
    """Whether text such as 1-2015 or 2000-01 is no months, but quarters or school years."""
    cells = zip(parser.column.others, parser.meanings, strict=True)
    dates = {
        cell: meaning.american for cell, meaning in cells if meaning.type in (CellType.DATE, CellType.WORD)
    }
    are_texts = all(isinstance(cell, str) for cell in dates)
    if not are_texts or not all(map(period_parts, parser.texts(CellType.DATE))):
        return False
    return keep_own_calendar(list(map(str, dates)), np.array(list(dates.values())))


def _only_look_like_periods(parser: ColumnParser) -> bool:
    """Whether text such as Jan-24 is codes, as LED-20 and Q1-15 are, or days, as Jan 29 and Jan 30 are."""
    texts = parser.texts(CellType.DATE)
    periods = list(takewhile(bool, map(period_parts, texts)))
    years = {period[0].lower() for period in periods if period}
    parts = {period[1].lower() for period in periods if period}
    if texts and all(map(_TERM.fullmatch, texts)):
        return True
    if not texts or len(periods) < len(texts) or any(len(year) > 2 for year in years):
        return False
    return {"29", "30"} <= years or (len(parts) < 3 and not all(map(_ENGLISH_MONTH.fullmatch, texts)))


def _are_serials(parser: ColumnParser) -> bool:
    """Whether a column that is named like a date holds dates that have all lost their format."""
    if not DATE.spell(parser.column.name):
        return False
    numbers = parser.american_amounts()
    is_serial = (
        parser.where(CellType.NUMBER) & (numbers > LIKELY_SERIALS.start) & (numbers < LIKELY_SERIALS.stop)
    )
    return bool(is_serial.any() and (is_serial | parser.missing()).all())


def _has_only_bits(parser: ColumnParser) -> bool:
    amounts = parser.american_amounts()
    return bool(np.isin(amounts[parser.where(CellType.NUMBER)], (0, 1)).all())


def _has_padded_codes(parser: ColumnParser) -> bool:
    """Whether the numbers are like 007 or postcodes. Months and hours, 01 to 12, stay numbers."""
    texts = [text.strip() for text in parser.texts(CellType.NUMBER)]
    padded = sum(bool(PADDED_CODE.fullmatch(text)) for text in texts)
    if not padded or not all(map(str.isdigit, texts)):
        return False
    return 2 * padded >= len(texts) or len(set(map(len, texts))) == 1


def _are_bands(parser: ColumnParser) -> bool:
    """Whether the numbers are all like the age bands 50- and 55-. Among others, 50- is minus fifty."""
    bands = parser.where_text(CellType.NUMBER, _BAND.fullmatch)
    return (
        0 < bands.sum() == parser.count(CellType.NUMBER) and len(parser.texts(CellType.NUMBER)) <= FEW_VALUES
    )


def strays_among_dates(parser: ColumnParser) -> Mask:
    """Numbers that are not dates which have lost their format, as they lie far from all the dates."""
    numbers = parser.where(CellType.NUMBER)
    if not numbers.any() or not parser.count(CellType.DATE):
        return np.zeros_like(numbers)
    days = parser.column.filled([np.fmin(meaning.american, meaning.european) for meaning in parser.meanings])
    dates = days[parser.where(CellType.DATE)]
    is_far: Mask = (days < dates.min() - _TEN_YEARS) | (days > dates.max() + _TEN_YEARS)
    return numbers & is_far
