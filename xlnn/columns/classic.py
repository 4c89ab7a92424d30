"""The stricter data rules of recipe classic, which are those of the original application."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns.dataset import Kind, Series
from xlnn.columns.reading import Reading
from xlnn.errors import DataError
from xlnn.tables.meaning import Sort
from xlnn.tables.table import Table

_USE_AUTO = "or use --recipe auto."


def check_cells(table: Table, names: Sequence[str]) -> None:
    """Every cell must hold a number, but for empty rows."""
    readings = [Reading.named(table, name) for name in names]
    is_empty = reduce(np.logical_and, (reading.where(Sort.BLANK) for reading in readings))
    for reading in readings:
        _check_column(reading, is_empty)


def _check_column(reading: Reading, is_empty: Mask) -> None:
    column, table = reading.column, reading.table
    if "\n" in column.name:
        raise DataError(
            f"{table.header_address(column)} has a line break, "
            f"which recipe classic does not take. Remove it, {_USE_AUTO}"
        )
    broken = column.where(
        [isinstance(cell, str) and ("\n" in cell or "\r" in cell) for cell in column.others]
    )
    if broken.any():
        raise reading.refusal(
            broken, f"with a line break, which recipe classic does not take. Remove it, {_USE_AUTO}"
        )
    is_number = is_empty | (reading.where(Sort.NUMBER, Sort.DASH) & ~reading.missing())
    if not is_number.all():
        raise reading.refusal(
            ~is_number,
            f"but recipe classic needs a number in every cell of {column.name}. Enter one, {_USE_AUTO}",
        )


def check_inputs(inputs: Sequence[Series]) -> None:
    if len(inputs) < 2:
        raise DataError(
            f"Recipe classic needs at least two inputs, but {inputs[0].name} is the only one. "
            f"Add another, {_USE_AUTO}"
        )
    for series in inputs:
        if series.kind is Kind.CATEGORY or series.is_constant:
            problem = "is a category" if series.kind is Kind.CATEGORY else "is constant"
            raise DataError(
                f"The input {series.name} {problem}, which recipe classic does not take. "
                f"Leave it out with --ignore, {_USE_AUTO}"
            )
