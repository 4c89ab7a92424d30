"""The two ways to read a column whose kind a network fixes: as files are read, and as formulas read cells."""

import datetime as dt
import math
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind, Series
from xlnn.columns.labels import category_of
from xlnn.columns.reading import LARGEST_NUMBER, Reading
from xlnn.tables.cells import Cell, Column, Moment, column_of, loose_key
from xlnn.tables.date_text import DAYS_BEFORE_1904, LAST_SERIAL, serial
from xlnn.tables.meaning import Convention, Sort, meaning_of
from xlnn.values import ErrorValue, Label, Value, as_text, match_key

_LIKELY_SERIALS = range(10_000, 80_000)


def lenient_series(reading: Reading, known: InputColumn) -> Series:
    if known.kind is Kind.CATEGORY:
        return _lenient_category(reading, known)
    if known.kind is Kind.DATE:
        amounts = reading.serials()
        fits = np.abs(amounts) < LAST_SERIAL
    elif known.kind is Kind.LOGICAL:
        amounts = reading.amounts((Sort.NUMBER, Sort.LOGICAL))
        fits = np.isin(amounts, (0, 1))
    else:
        amounts = reading.amounts(_sorts_of_number(known))
        fits = np.abs(amounts) <= LARGEST_NUMBER
    return _marked(known, amounts, ~fits & ~reading.missing())


def strict_series(reading: Reading, known: InputColumn) -> Series:
    column, shift = reading.column, DAYS_BEFORE_1904 * reading.table.origin.from_1904
    values = [_value_in(cell, shift) for cell in column.others]
    if known.kind is Kind.CATEGORY:
        errors = column.where([isinstance(value, ErrorValue) for value in values])
        labels = [None if isinstance(value, ErrorValue) else value for value in values]
        return replace(category_of(column, labels, match_key), name=known.name, unusable=errors)
    wanted = bool | float if known.kind is Kind.LOGICAL else float
    amounts = column.filled([float(value) if isinstance(value, wanted) else math.nan for value in values])
    fits = np.isin(amounts, (0, 1)) if known.kind is Kind.LOGICAL else np.isfinite(amounts)
    is_filled = ~np.isnan(column.numbers) | column.where([value is not None for value in values])
    return _marked(known, amounts + shift if known.kind is Kind.DATE else amounts, is_filled & ~fits)


def _value_in(cell: Cell, shift: int) -> Value:
    """What a formula finds in the cell. TRIM makes a blank of spaces, but not of other white space."""
    if isinstance(cell, Moment):
        return serial(cell) - shift * isinstance(cell, dt.date)
    return None if isinstance(cell, str) and not cell.strip(" ") else cell


def _marked(known: InputColumn, amounts: Floats, unusable: Mask) -> Series:
    numbers = np.where(unusable, np.nan, amounts) if unusable.any() else amounts
    return Series(known.name, known.kind, numbers, unusable=unusable)


def _sorts_of_number(known: InputColumn) -> list[Sort]:
    """Training may have seen TRUE and FALSE as 1 and 0, or dates as bare serial numbers."""
    sorts = [Sort.NUMBER, Sort.DASH]
    if (known.low, known.high) == (0, 1):
        sorts.append(Sort.LOGICAL)
    if int(known.low) in _LIKELY_SERIALS and int(known.high) in _LIKELY_SERIALS:
        sorts.append(Sort.DATE)
    return sorts


def _lenient_category(reading: Reading, known: InputColumn) -> Series:
    """Match by spelling, or failing that by value, so 1,0 finds 1, and 7 finds 007 after Excel has had it."""
    by_key, by_value = {loose_key(label): label for label in known.labels}, _labels_by_value(known)
    sorts = {meaning_of(label).sort for label in known.labels if not isinstance(label, float)}
    if sorts & {Sort.NUMBER, Sort.LOGICAL} and not np.isnan(reading.column.numbers).all():
        reading = Reading(reading.table, _as_written(reading))
    labels: list[Label | None] = []
    for label, meaning in zip(reading.labels(), reading.meanings, strict=True):
        matches = {by_value[amount] for amount in map(meaning.under, Convention) if amount in by_value}
        if loose_key(label) in by_key:
            labels.append(by_key[loose_key(label)])
        elif len(matches) == 1:
            labels.append(matches.pop())
        elif meaning.sort is Sort.ERROR or (meaning.sort is Sort.MISSING and Sort.WORD not in sorts):
            labels.append(None)
        else:
            labels.append(label)
    return replace(category_of(reading.column, labels), name=known.name, unusable=reading.where(Sort.ERROR))


def _labels_by_value(known: InputColumn) -> dict[float, Label]:
    """The labels that are the only one with their value."""
    found: dict[float, list[Label]] = {}
    for label in known.labels:
        found.setdefault(meaning_of(label).american, []).append(label)
    return {
        amount: labels[0] for amount, labels in found.items() if len(labels) == 1 and not math.isnan(amount)
    }


def _as_written(reading: Reading) -> Column:
    """The column with its numbers as text, spelled as in the file."""
    table, column = reading.table, reading.column
    place = table.columns.index(column)
    cells = [row[place] for row in table.rows()] if table.reread else column.cells()
    texts = [as_text(cell) if isinstance(cell, float) else cell for cell in cells]
    return column_of(column.name, column.number, texts)
