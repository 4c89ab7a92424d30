"""Deciding a column's kind from its cells, and reading it as that kind for training."""

import re

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns.dataset import Kind, Series
from xlnn.columns.labels import as_category, category_of, label_in
from xlnn.columns.reading import LARGEST_NUMBER, Reading
from xlnn.tables.meaning import Sort
from xlnn.tables.number_text import CURRENCY

_PADDED_CODE = re.compile(r"0[0-9]{2,}")
_OPEN_ENDED = re.compile(r"[0-9]+ ?\+")
_FEW = 10
_TEN_YEARS = 3653
_HOLDS = {Kind.NUMBER: "numbers", Kind.DATE: "dates", Kind.LOGICAL: "TRUE and FALSE"}


def kind_of(reading: Reading) -> Kind:
    """What most of the cells are. A few stray words leave a column one of numbers, which is then refused."""
    if not reading.column.others:
        return Kind.NUMBER
    numbers, dates, truths = map(reading.count, (Sort.NUMBER, Sort.DATE, Sort.LOGICAL))
    words = reading.count(Sort.WORD)
    if words and _is_text(reading, numbers + dates, words):
        return Kind.CATEGORY
    if truths > numbers + dates or (truths and not dates and _has_only_bits(reading)):
        return Kind.LOGICAL
    if dates and (dates >= numbers or not _strays_among_dates(reading).any()):
        return Kind.DATE
    return Kind.CATEGORY if _has_padded_codes(reading) else Kind.NUMBER


def series_of(reading: Reading, kind: Kind) -> Series:
    """Refuses the first cell that does not fit."""
    column = reading.column
    _refuse_errors(reading)
    if kind is Kind.CATEGORY:
        decimal_comma = has_decimal_comma(reading)
        return category_of(column, [label_in(cell, decimal_comma) for cell in column.others])
    if kind is Kind.DATE:
        amounts = reading.serials()
        _refuse_strays(reading, kind, _strays_among_dates(reading))
    else:
        amounts = reading.amounts((Sort.NUMBER, Sort.DASH if kind is Kind.NUMBER else Sort.LOGICAL))
    if column.others:
        is_read = np.isin(amounts, (0, 1)) if kind is Kind.LOGICAL else ~np.isnan(amounts)
        _refuse_strays(reading, kind, ~is_read & ~reading.missing())
        _refuse_mixed_currencies(reading)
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
    return as_category(series_of(reading, Kind.CATEGORY if has_text or is_padded else kind))


def has_decimal_comma(reading: Reading) -> bool:
    origin = reading.table.origin
    if origin.options.decimal:
        return origin.options.decimal == "comma"
    return origin.delimiter == ";" and reading.table.styles.get(Sort.NUMBER, True)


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


def _has_only_bits(reading: Reading) -> bool:
    amounts = reading.column.filled([meaning.american for meaning in reading.meanings])
    return bool(np.isin(amounts[reading.where(Sort.NUMBER)], (0, 1)).all())


def _has_padded_codes(reading: Reading) -> bool:
    """Whether the numbers are like 007 or postcodes. Months and hours, 01 to 12, stay numbers."""
    texts = [text.strip() for text in reading.texts(Sort.NUMBER)]
    padded = sum(bool(_PADDED_CODE.fullmatch(text)) for text in texts)
    if not padded or not all(map(str.isdigit, texts)):
        return False
    return 2 * padded >= len(texts) or len(set(map(len, texts))) == 1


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


def _refuse_errors(reading: Reading) -> None:
    if reading.column.others and (errors := reading.where(Sort.ERROR)).any():
        raise reading.refusal(
            errors, f"an error value, in column {reading.column.name}. Correct the formula or clear the cell."
        )


def _refuse_strays(reading: Reading, kind: Kind, strays: Mask) -> None:
    if not strays.any():
        return
    name = reading.column.name
    if kind is Kind.NUMBER and reading.where(Sort.DASH)[strays.argmax()]:
        raise reading.refusal(
            strays,
            f"which in column {name} could be 0 or a blank. Say which with --dash zero or --dash blank.",
        )
    remedy = "Correct or clear the cell"
    if (count := int(strays.sum())) > 1:
        remedy += f" and {count - 1:,} more like it, or use --category if the values are labels"
    raise reading.refusal(strays, f"but {name} is a column of {_HOLDS[kind]}. {remedy}.")


def _refuse_mixed_currencies(reading: Reading) -> None:
    pairs = zip(reading.column.others, reading.meanings, strict=True)
    found = [CURRENCY.search(str(cell)) if meaning.sort is Sort.NUMBER else None for cell, meaning in pairs]
    first = next((match[0] for match in found if match), None)
    others = [bool(match and match[0] != first) for match in found]
    if any(others):
        raise reading.refusal(
            reading.column.where(others),
            f"but {reading.column.name} also has amounts in {first}. Convert them to one currency.",
        )
