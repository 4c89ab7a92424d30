"""Reading a column as a series of its kind for training, and refusing cells that do not fit."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.errors import DataError
from xlnn.messages import Message, Option, listed, quoted
from xlnn.model import Kind, Series
from xlnn.options import TrainOptions
from xlnn.plan.kinds import FEW_VALUES, distinct_amounts, kind_of, strays_among_dates
from xlnn.plan.labels import as_category, category_of, label_in
from xlnn.plan.parsing import LARGEST_NUMBER, ColumnParser, either
from xlnn.plan.spellings import common_texts
from xlnn.plan.words import unit_in
from xlnn.tables import (
    CURRENCY,
    CellType,
    Column,
    Table,
    may_multiply,
    period_parts,
    proven_conventions,
    read_clock,
    split_unit,
    unit_key,
)
from xlnn.values import has_digits, match_key

_LIKE_NA = re.compile(r"(?!(?:[ynjtfmp]|no|ok|ng|ja|si|up)$)[a-z]{1,2}|emea|apac|apj|asia|latam")
_FRACTION = re.compile(r"[0-9]+[.,][0-9]*[1-9]0*")
_HOLDS = {Kind.NUMBER: "numbers", Kind.DATE: "dates", Kind.LOGICAL: "TRUE and FALSE"}
_LONGEST_ADVICE = 100
_FEWEST_TO_SUSPECT = 6


def series_of(parser: ColumnParser, kind: Kind) -> Series:
    """The column as a series of this kind. Refuses the first cell that does not fit."""
    column = parser.column
    missing = tuple(label for word in parser.missing_words if (label := label_in(word)) is not None)
    _refuse_errors(parser)
    if kind is Kind.CATEGORY:
        return replace(category_of(column, parser.labels()), missing=missing)
    if kind is Kind.DATE:
        amounts = parser.serials()
        _refuse_strays(parser, kind, strays_among_dates(parser))
    else:
        other_type = CellType.DASH if kind is Kind.NUMBER else CellType.LOGICAL
        amounts = parser.amounts((CellType.NUMBER, other_type))
    if column.others:
        is_read = np.isin(amounts, (0, 1)) if kind is Kind.LOGICAL else ~np.isnan(amounts)
        _refuse_strays(parser, kind, ~is_read & ~parser.missing())
        _refuse_mixed_currencies(parser)
        _refuse_bare_numbers(parser, amounts)
        _refuse_times_among_amounts(parser, amounts)
        _refuse_half_converted_dates(parser)
    if (too_large := np.abs(amounts) > LARGEST_NUMBER).any():
        raise parser.refusal(too_large, "but numbers must lie within ±3.4E+38. Correct or rescale it.")
    return Series(
        column.name,
        kind,
        amounts,
        missing=missing,
        spellings=common_texts(parser),
        unit=parser.unit,
        date_order=parser.known_date_order() if kind is Kind.DATE else "",
    )


def labelled_series(parser: ColumnParser) -> Series:
    """The column as a category, whatever it holds. Numbers go by their value, so 1.0 and 1 are one label."""
    kind = kind_of(parser)
    has_text = parser.count(CellType.WORD, CellType.DASH) or (
        kind is not Kind.LOGICAL and parser.count(CellType.LOGICAL)
    )
    is_padded = any(re.fullmatch(r"0[0-9]+", text.strip()) for text in parser.texts(CellType.NUMBER))
    stays_text = has_text or is_padded or parser.unit or any(map(period_parts, parser.texts(CellType.DATE)))
    series = series_of(parser, Kind.CATEGORY if stays_text else kind)
    if series.kind is Kind.NUMBER and (series.observed % 1).any():
        _refuse_codes_of_equal_value(parser)
    return as_category(series)


def target_parser(table: Table, column: Column, options: TrainOptions) -> ColumnParser:
    """A parser for which NA and its like are no class, but an unknown answer.

    They stay a class beside a single other one, or if the target is named as a category. Beside codes
    such as EU or APAC, NA is one more.
    """
    parser = ColumnParser(table, column)
    classes = set(map(match_key, parser.texts(CellType.WORD)))
    is_named = any(table.column(name).number == column.number for name in options.category)
    if is_named or not classes or len(classes) + parser.count(CellType.NUMBER, CellType.LOGICAL) < 2:
        return parser
    has_codes = any(map(_LIKE_NA.fullmatch, classes))
    words = [word for word in parser.texts(CellType.MISSING) if not (has_codes and word.strip() == "NA")]
    return ColumnParser(table, column, words) if words else parser


def refuse_stray_words(parsers: Sequence[ColumnParser]) -> None:
    """If several columns have words among their numbers, name them all at once."""
    found = {
        parser: words
        for parser in parsers
        if kind_of(parser) is not Kind.CATEGORY and (words := _stray_words(parser))
    }
    if len(found) < 2:
        return
    (first, first_words), *rest = found.items()
    others = [
        f"{parser.column.name} has {listed(list(map(quoted, words)), most=3)}" for parser, words in rest
    ]
    every_word = list({match_key(word): word for words in found.values() for word in words}.values())
    raise first.refusal(
        first.where_text(CellType.WORD, lambda text: text.strip() in first_words),
        f"but {first.column.name} is a column of {_HOLDS[kind_of(first)]}. ",
        f"Likewise, {listed(others, most=4)}. Correct or clear those cells, or ",
        _say_missing(every_word),
        ".",
    )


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
            either("dash", "zero", "blank"),
        )
    measurement = split_unit(str(parser.column.cell(int(strays.argmax()))))
    if parser.unit and measurement and unit_key(measurement[1]) != unit_key(parser.unit):
        raise parser.refusal(
            strays,
            f"but {name} is in {parser.unit}. Convert the column to one unit, or use ",
            Option("category"),
            " if the values are labels.",
        )
    remedy = "Correct or clear the cell"
    count = int(strays.sum())
    if count > 1:
        remedy += f" and {count - 1:,} more like it"
        if words := _stray_words(parser):
            remedy = Message(remedy, ", or ", _say_missing(words))
        if distinct_amounts(parser) <= FEW_VALUES:  # labels made of measurements would be learned by heart
            remedy = Message(remedy, ", or use ", Option("category"), " if the values are labels")
    raise parser.refusal(strays, f"but {name} is a column of {_HOLDS[kind]}. ", remedy, ".")


def _stray_words(parser: ColumnParser) -> list[str]:
    """The few words among a column's amounts that could mean a blank."""
    words = {match_key(word): word.strip() for word in parser.texts(CellType.WORD) if not has_digits(word)}
    return list(words.values()) if len(words) <= FEW_VALUES else []


def _say_missing(words: Sequence[str]) -> Message:
    """With the words themselves, where they are few and short enough to paste."""
    value = words[0] if len(words) == 1 else list(words)
    is_brief = (
        sum(map(len, words)) <= _LONGEST_ADVICE and len(words) <= FEW_VALUES and "".join(words).isprintable()
    )
    return Message("use ", Option("missing", value if is_brief else None), " if that means a blank")


def _refuse_bare_numbers(parser: ColumnParser, amounts: Floats) -> None:
    """Refuse 950 beside 1.2k, as it may lack the k or be smaller."""
    if parser.unit and may_multiply(parser.unit) and not unit_in(parser.column.name):
        bare = (np.abs(amounts) > 0) & ~parser.where_text(CellType.NUMBER, split_unit)
        if bare.any():
            raise parser.refusal(
                bare,
                f"but the rest of {parser.column.name} is in {parser.unit}. ",
                "Give every value that unit, or none.",
            )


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
    times = parser.where_text(CellType.NUMBER, lambda text: read_clock(text) is not None)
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
    table = parser.table
    index = parser.index
    spelling_of: dict[str, str] = {}
    for row, cells in enumerate(table.rows()):
        text = str(cells[index]).strip()
        if _FRACTION.fullmatch(text) and (first := spelling_of.setdefault(text.rstrip("0"), text)) != text:
            raise DataError(
                f'{table.address(row, parser.column)} holds "{text}", and an earlier row "{first}". If '
                "these are one label, spell them alike; if not, put a letter before every value."
            )
