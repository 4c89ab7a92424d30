"""Deciding a column's kind, reading it as that kind for training, and refusing cells that do not fit."""

import datetime as dt
import re

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.columns.dataset import Kind, Series
from xlnn.columns.labels import as_category, category_of
from xlnn.columns.parsing import LARGEST_NUMBER, ColumnParser
from xlnn.errors import DataError
from xlnn.messages import Message, Option
from xlnn.tables.meaning import CellType, proven_conventions
from xlnn.tables.number_text import CURRENCY, PADDED_CODE, unit_in

_OPEN_ENDED = re.compile(r"[0-9]+ ?(?:\+|(?:or |and )?(?:more|over|less|fewer))|[<>≤≥]=? ?[0-9]+")
_BAND = re.compile(r"[0-9]+-")
_FEW = 10
_TEN_YEARS = 3653
_HOLDS = {Kind.NUMBER: "numbers", Kind.DATE: "dates", Kind.LOGICAL: "TRUE and FALSE"}
_FEWEST_TO_SUSPECT = 6
_FRACTION = re.compile(r"[0-9]+[.,][0-9]*[1-9]0*")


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
    """The column as a series of this kind. Refuses the first cell that does not fit."""
    column = parser.column
    _refuse_errors(parser)
    if kind is Kind.CATEGORY:
        return category_of(column, parser.labels())
    if kind is Kind.DATE:
        amounts = parser.serials()
        _refuse_strays(parser, kind, _strays_among_dates(parser))
    else:
        amounts = parser.amounts(
            (CellType.NUMBER, CellType.DASH if kind is Kind.NUMBER else CellType.LOGICAL)
        )
    if column.others:
        is_read = np.isin(amounts, (0, 1)) if kind is Kind.LOGICAL else ~np.isnan(amounts)
        _refuse_strays(parser, kind, ~is_read & ~parser.missing())
        _refuse_mixed_currencies(parser)
        _refuse_times_among_amounts(parser, amounts)
        _refuse_half_converted_dates(parser)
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
        _refuse_codes_of_equal_value(parser)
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


def _refuse_errors(parser: ColumnParser) -> None:
    if parser.column.others and (errors := parser.where(CellType.ERROR)).any():
        raise parser.refusal(
            errors, f"an error value, in column {parser.column.name}. Correct the formula or clear the cell."
        )


def _refuse_strays(parser: ColumnParser, kind: Kind, strays: Mask) -> None:
    if not strays.any():
        return
    name = parser.column.name
    if kind is Kind.NUMBER and parser.where(CellType.DASH)[strays.argmax()]:
        raise parser.refusal(
            strays,
            f"which in column {name} could be 0 or a blank. Say which with ",
            Option("dash", "zero"),
            " or ",
            Option("dash", "blank"),
            ".",
        )
    remedy, count = "Correct or clear the cell", int(strays.sum())
    unit = unit_in(str(parser.column.cell(int(strays.argmax()))))
    if unit and kind is Kind.NUMBER and count > parser.count(CellType.NUMBER):
        remedy = Message(
            f'Remove the unit, or name the column "{name} ({unit})", or use ',
            Option("category"),
            " if these are labels",
        )
    elif count > 1:
        remedy = Message(
            f"Correct or clear the cell and {count - 1:,} more like it, or use ",
            Option("category"),
            " if the values are labels",
        )
    raise parser.refusal(strays, f"but {name} is a column of {_HOLDS[kind]}. ", remedy, ".")


def _refuse_mixed_currencies(parser: ColumnParser) -> None:
    currency_of = {
        text: found[0] for text in parser.texts(CellType.NUMBER) if (found := CURRENCY.search(text))
    }
    if len(set(currency_of.values())) > 1:
        first = next(iter(currency_of.values()))
        raise parser.refusal(
            parser.where_text(CellType.NUMBER, lambda text: currency_of.get(text, first) != first),
            f"but {parser.column.name} also has amounts in {first}. Convert them to one currency.",
        )


def _refuse_times_among_amounts(parser: ColumnParser, amounts: Floats) -> None:
    """Refuse times among larger plain numbers: beside 8, the text 7:30 hardly means 0.3125 days."""
    times = parser.where_text(CellType.NUMBER, lambda text: ":" in text)
    if times.any() and (amounts[~times] > np.ceil(amounts[times].max())).any():
        raise parser.refusal(
            times, f"but {parser.column.name} also holds plain numbers. Write them all as times, or none."
        )


def _refuse_half_converted_dates(parser: ColumnParser) -> None:
    """Excel swaps the day and month of foreign dates up to the 12th, and leaves the rest as text."""
    days = [cell.day for cell in parser.column.others if isinstance(cell, dt.date)]
    if (
        len(days) < _FEWEST_TO_SUSPECT
        or max(days) > 12
        or not proven_conventions(parser.meanings, CellType.DATE)
    ):
        return
    if len(set(days)) > 1 and not any(meaning.is_ambiguous for meaning in parser.meanings):
        raise parser.refusal(
            parser.where_text(CellType.DATE),
            f"as text, while no date cell of {parser.column.name} is past the 12th. "
            "Excel has probably swapped their days and months. Import the column again in the right order.",
        )


def _refuse_codes_of_equal_value(parser: ColumnParser) -> None:
    """Refuse labels such as 1.1 beside 1.10, which may be one size or two versions."""
    table, place = parser.table, parser.table.columns.index(parser.column)
    spelling_of: dict[str, str] = {}
    for row, cells in enumerate(table.rows()):
        text = str(cells[place]).strip()
        if _FRACTION.fullmatch(text) and (first := spelling_of.setdefault(text.rstrip("0"), text)) != text:
            raise DataError(
                f'{table.address(row, parser.column)} holds "{text}", and an earlier row "{first}". If '
                "these are one label, spell them alike; if not, put a letter before every value."
            )
