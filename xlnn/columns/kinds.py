"""Deciding a column's kind from its cells, and reading it as that kind for training."""

import re

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns import refusals
from xlnn.columns.dataset import Kind, Series
from xlnn.columns.labels import as_category, category_of
from xlnn.columns.reading import LARGEST_NUMBER, Reading
from xlnn.tables.meaning import Sort
from xlnn.tables.number_text import PADDED_CODE, unit_in

_OPEN_ENDED = re.compile(r"[0-9]+ ?(?:\+|(?:or |and )?(?:more|over|less|fewer))|[<>≤≥]=? ?[0-9]+")
_BAND = re.compile(r"[0-9]+-")
_FEW = 10
_TEN_YEARS = 3653


def kind_of(reading: Reading) -> Kind:
    """What most of the cells are. A few stray words leave a column one of numbers, which is then refused."""
    if not reading.column.others:
        return Kind.NUMBER
    numbers, dates, truths = map(reading.count, (Sort.NUMBER, Sort.DATE, Sort.LOGICAL))
    words = reading.count(Sort.WORD)
    if words and _is_text(reading, numbers + dates, words) and not _are_measurements(reading):
        return Kind.CATEGORY
    if truths > numbers + dates or (truths and not dates and _has_only_bits(reading)):
        return Kind.LOGICAL
    if dates and (dates >= numbers or not _strays_among_dates(reading).any()):
        return Kind.DATE
    return Kind.CATEGORY if _has_padded_codes(reading) or _are_bands(reading) else Kind.NUMBER


def series_of(reading: Reading, kind: Kind) -> Series:
    """Refuses the first cell that does not fit."""
    column = reading.column
    refusals.refuse_errors(reading)
    if kind is Kind.CATEGORY:
        return category_of(column, reading.labels())
    if kind is Kind.DATE:
        amounts = reading.serials()
        refusals.refuse_strays(reading, kind, _strays_among_dates(reading))
    else:
        amounts = reading.amounts((Sort.NUMBER, Sort.DASH if kind is Kind.NUMBER else Sort.LOGICAL))
    if column.others:
        is_read = np.isin(amounts, (0, 1)) if kind is Kind.LOGICAL else ~np.isnan(amounts)
        refusals.refuse_strays(reading, kind, ~is_read & ~reading.missing())
        refusals.refuse_mixed_currencies(reading)
        refusals.refuse_times_among_amounts(reading, amounts)
        refusals.refuse_half_converted_dates(reading)
    if (too_large := np.abs(amounts) > LARGEST_NUMBER).any():
        raise reading.refusal(too_large, "but numbers must lie within ±3.4E+38. Correct or rescale it.")
    return Series(column.name, kind, amounts)


def labelled_series(reading: Reading) -> Series:
    """The column as a category, whatever it holds. Numbers go by their value, so 1.0 and 1 are one label."""
    kind = kind_of(reading)
    has_text = reading.count(Sort.WORD, Sort.DASH) or (
        kind is not Kind.LOGICAL and reading.count(Sort.LOGICAL)
    )
    is_padded = any(re.fullmatch(r"0[0-9]+", text.strip()) for text in reading.texts(Sort.NUMBER))
    series = series_of(reading, Kind.CATEGORY if has_text or is_padded else kind)
    if series.kind is Kind.NUMBER and (series.known % 1).any():
        refusals.refuse_codes_of_equal_value(reading)
    return as_category(series)


def _is_text(reading: Reading, amounts: int, words: int) -> bool:
    if not amounts:
        return True
    numbers = reading.column.numbers
    distinct_words = {word.strip().lower() for word in reading.texts(Sort.WORD)}
    distinct_amounts = len(np.unique(numbers[~np.isnan(numbers)])) + sum(
        meaning.sort in (Sort.NUMBER, Sort.DATE) for meaning in reading.meanings
    )
    if words >= amounts:  # unless it is "n.a." in most rows, and measurements in the rest
        return distinct_amounts <= max(_FEW, len(distinct_words))
    are_codes = len(distinct_words) > max(_FEW, distinct_amounts / 5)  # ticket or part numbers
    return are_codes or (distinct_amounts <= _FEW and all(map(_OPEN_ENDED.fullmatch, distinct_words)))


def _are_measurements(reading: Reading) -> bool:
    """Whether the words are like "16.5 kg", which as labels would be lost or learned by heart."""
    words = reading.texts(Sort.WORD)
    if len(words) <= 2 * _FEW or not unit_in(words[0]):
        return False
    units = set(map(unit_in, words))
    return None not in units and len(units) <= 3


def _has_only_bits(reading: Reading) -> bool:
    amounts = reading.column.filled([meaning.american for meaning in reading.meanings])
    return bool(np.isin(amounts[reading.where(Sort.NUMBER)], (0, 1)).all())


def _has_padded_codes(reading: Reading) -> bool:
    """Whether the numbers are like 007 or postcodes. Months and hours, 01 to 12, stay numbers."""
    texts = [text.strip() for text in reading.texts(Sort.NUMBER)]
    padded = sum(bool(PADDED_CODE.fullmatch(text)) for text in texts)
    if not padded or not all(map(str.isdigit, texts)):
        return False
    return 2 * padded >= len(texts) or len(set(map(len, texts))) == 1


def _are_bands(reading: Reading) -> bool:
    """Whether the numbers are all like the age bands 50- and 55-. Among others, 50- is minus fifty."""
    bands = reading.where_text(Sort.NUMBER, _BAND.fullmatch)
    return 0 < bands.sum() == reading.count(Sort.NUMBER) and len(reading.texts(Sort.NUMBER)) <= _FEW


def _strays_among_dates(reading: Reading) -> Mask:
    """Numbers that are not dates which have lost their format, as they lie far from all the dates."""
    numbers = reading.where(Sort.NUMBER)
    if not numbers.any() or not reading.count(Sort.DATE):
        return numbers
    days = reading.column.filled(
        [np.fmin(meaning.american, meaning.european) for meaning in reading.meanings]
    )
    dates = days[reading.where(Sort.DATE)]
    is_far: Mask = (days < dates.min() - _TEN_YEARS) | (days > dates.max() + _TEN_YEARS)
    return numbers & is_far
