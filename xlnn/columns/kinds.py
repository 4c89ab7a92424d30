"""Deciding a column's kind from its cells, and reading it as that kind for training."""

import re

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns import refusals
from xlnn.columns.dataset import Kind, Series
from xlnn.columns.labels import as_category, category_of
from xlnn.columns.parsing import LARGEST_NUMBER, ColumnParser
from xlnn.tables.meaning import CellType
from xlnn.tables.number_text import PADDED_CODE, unit_in

_OPEN_ENDED = re.compile(r"[0-9]+ ?(?:\+|(?:or |and )?(?:more|over|less|fewer))|[<>≤≥]=? ?[0-9]+")
_BAND = re.compile(r"[0-9]+-")
_FEW = 10
_TEN_YEARS = 3653


def kind_of(parser: ColumnParser) -> Kind:
    """What most of the cells are. A few stray words leave a column one of numbers, which is then refused."""
    if not parser.column.others:
        return Kind.NUMBER
    numbers, dates, truths = map(parser.count, (CellType.NUMBER, CellType.DATE, CellType.LOGICAL))
    words = parser.count(CellType.WORD)
    if words and _is_text(parser, numbers + dates, words) and not _are_measurements(parser):
        return Kind.CATEGORY
    if truths > numbers + dates or (truths and not dates and _has_only_bits(parser)):
        return Kind.LOGICAL
    if dates and (dates >= numbers or not _strays_among_dates(parser).any()):
        return Kind.DATE
    return Kind.CATEGORY if _has_padded_codes(parser) or _are_bands(parser) else Kind.NUMBER


def series_of(parser: ColumnParser, kind: Kind) -> Series:
    """Refuses the first cell that does not fit."""
    column = parser.column
    refusals.refuse_errors(parser)
    if kind is Kind.CATEGORY:
        return category_of(column, parser.labels())
    if kind is Kind.DATE:
        amounts = parser.serials()
        refusals.refuse_strays(parser, kind, _strays_among_dates(parser))
    else:
        amounts = parser.amounts(
            (CellType.NUMBER, CellType.DASH if kind is Kind.NUMBER else CellType.LOGICAL)
        )
    if column.others:
        is_read = np.isin(amounts, (0, 1)) if kind is Kind.LOGICAL else ~np.isnan(amounts)
        refusals.refuse_strays(parser, kind, ~is_read & ~parser.missing())
        refusals.refuse_mixed_currencies(parser)
        refusals.refuse_times_among_amounts(parser, amounts)
        refusals.refuse_half_converted_dates(parser)
    if (too_large := np.abs(amounts) > LARGEST_NUMBER).any():
        raise parser.refusal(too_large, "but numbers must lie within ±3.4E+38. Correct or rescale it.")
    return Series(column.name, kind, amounts)


def labelled_series(parser: ColumnParser) -> Series:
    """The column as a category, whatever it holds. Numbers go by their value, so 1.0 and 1 are one label."""
    kind = kind_of(parser)
    has_text = parser.count(CellType.WORD, CellType.DASH) or (
        kind is not Kind.LOGICAL and parser.count(CellType.LOGICAL)
    )
    is_padded = any(re.fullmatch(r"0[0-9]+", text.strip()) for text in parser.texts(CellType.NUMBER))
    series = series_of(parser, Kind.CATEGORY if has_text or is_padded else kind)
    if series.kind is Kind.NUMBER and (series.observed % 1).any():
        refusals.refuse_codes_of_equal_value(parser)
    return as_category(series)


def _is_text(parser: ColumnParser, amounts: int, words: int) -> bool:
    if not amounts:
        return True
    numbers = parser.column.numbers
    distinct_words = {word.strip().lower() for word in parser.texts(CellType.WORD)}
    distinct_amounts = len(np.unique(numbers[~np.isnan(numbers)])) + sum(
        meaning.type in (CellType.NUMBER, CellType.DATE) for meaning in parser.meanings
    )
    if words >= amounts:  # unless it is "n.a." in most rows, and measurements in the rest
        return distinct_amounts <= max(_FEW, len(distinct_words))
    are_codes = len(distinct_words) > max(_FEW, distinct_amounts / 5)  # ticket or part numbers
    return are_codes or (distinct_amounts <= _FEW and all(map(_OPEN_ENDED.fullmatch, distinct_words)))


def _are_measurements(parser: ColumnParser) -> bool:
    """Whether the words are like "16.5 kg", which as labels would be lost or learned by heart."""
    words = parser.texts(CellType.WORD)
    if len(words) <= 2 * _FEW or not unit_in(words[0]):
        return False
    units = set(map(unit_in, words))
    return None not in units and len(units) <= 3


def _has_only_bits(parser: ColumnParser) -> bool:
    amounts = parser.column.filled([meaning.american for meaning in parser.meanings])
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
    return 0 < bands.sum() == parser.count(CellType.NUMBER) and len(parser.texts(CellType.NUMBER)) <= _FEW


def _strays_among_dates(parser: ColumnParser) -> Mask:
    """Numbers that are not dates which have lost their format, as they lie far from all the dates."""
    numbers = parser.where(CellType.NUMBER)
    if not numbers.any() or not parser.count(CellType.DATE):
        return numbers
    days = parser.column.filled([np.fmin(meaning.american, meaning.european) for meaning in parser.meanings])
    dates = days[parser.where(CellType.DATE)]
    is_far: Mask = (days < dates.min() - _TEN_YEARS) | (days > dates.max() + _TEN_YEARS)
    return numbers & is_far
