"""Cells that training refuses, because any guess at them could give a confident wrong network."""

import datetime as dt
import re

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.columns.dataset import Kind
from xlnn.columns.parsing import ColumnParser
from xlnn.errors import DataError
from xlnn.messages import Message, Option
from xlnn.tables.meaning import CellType, proven_conventions
from xlnn.tables.number_text import CURRENCY, unit_in

_HOLDS = {Kind.NUMBER: "numbers", Kind.DATE: "dates", Kind.LOGICAL: "TRUE and FALSE"}
_FEWEST_TO_SUSPECT = 6
_FRACTION = re.compile(r"[0-9]+[.,][0-9]*[1-9]0*")


def refuse_errors(parser: ColumnParser) -> None:
    if parser.column.others and (errors := parser.where(CellType.ERROR)).any():
        raise parser.refusal(
            errors, f"an error value, in column {parser.column.name}. Correct the formula or clear the cell."
        )


def refuse_strays(parser: ColumnParser, kind: Kind, strays: Mask) -> None:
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


def refuse_mixed_currencies(parser: ColumnParser) -> None:
    currency_of = {
        text: found[0] for text in parser.texts(CellType.NUMBER) if (found := CURRENCY.search(text))
    }
    if len(set(currency_of.values())) > 1:
        first = next(iter(currency_of.values()))
        raise parser.refusal(
            parser.where_text(CellType.NUMBER, lambda text: currency_of.get(text, first) != first),
            f"but {parser.column.name} also has amounts in {first}. Convert them to one currency.",
        )


def refuse_times_among_amounts(parser: ColumnParser, amounts: Floats) -> None:
    """Beside 8, the text 7:30 hardly means 0.3125."""
    times = parser.where_text(CellType.NUMBER, lambda text: ":" in text)
    if times.any() and (amounts[~times] > np.ceil(amounts[times].max())).any():
        raise parser.refusal(
            times, f"but {parser.column.name} also holds plain numbers. Write them all as times, or none."
        )


def refuse_half_converted_dates(parser: ColumnParser) -> None:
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


def refuse_codes_of_equal_value(parser: ColumnParser) -> None:
    """As labels, 1.1 and 1.10 may be one size or two versions."""
    table, place = parser.table, parser.table.columns.index(parser.column)
    spelling_of: dict[str, str] = {}
    for row, cells in enumerate(table.rows()):
        text = str(cells[place]).strip()
        if _FRACTION.fullmatch(text) and (first := spelling_of.setdefault(text.rstrip("0"), text)) != text:
            raise DataError(
                f'{table.address(row, parser.column)} holds "{text}", and an earlier row "{first}". If '
                "these are one label, spell them alike; if not, put a letter before every value."
            )
