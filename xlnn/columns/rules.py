"""The data rules that training and resuming share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns.dataset import Dataset, Kind, Series
from xlnn.columns.digests import hash_rows
from xlnn.columns.reading import Reading
from xlnn.errors import DataError
from xlnn.options import TrainOptions
from xlnn.tables.meaning import Sort
from xlnn.tables.table import Table
from xlnn.tables.wording import counted, listed

_USE_AUTO = "or use --recipe auto."


def with_targets_only(table: Table, blanks: Sequence[Mask], names: Sequence[str]) -> Table:
    """The table without the rows in which every target is blank."""
    unknown = np.logical_and.reduce(blanks)
    if unknown.all():
        raise DataError(
            f"{table.origin} has no row with a value for {listed(names)}. Fill in the known answers, "
            "or check that the right column is the target."
        )
    if not unknown.any():
        return table
    note = f"Left out {counted(int(unknown.sum()), 'row')} with a blank target."
    return table.take(np.flatnonzero(~unknown)).noting(note)


def settle_duplicates(dataset: Dataset, options: TrainOptions) -> Dataset:
    digests = hash_rows(dataset.inputs + dataset.targets)
    copies = int(np.count_nonzero(np.diff(np.sort(digests)) == 0))
    if not copies:
        return dataset
    rows = counted(copies, "duplicate row")
    if (options.duplicates or ("ignore" if options.recipe == "classic" else "count")) == "ignore":
        first_rows = np.sort(np.unique(digests, return_index=True)[1])
        dataset, note = dataset.take(first_rows), f"Left out {rows}."
    else:
        note = f"Counted {rows} like any other; --duplicates ignore leaves duplicates out."
    return replace(dataset, notes=(*dataset.notes, note))


def is_constant(series: Series) -> bool:
    return bool(series.numbers.min() == series.numbers.max())  # never so with a blank, which is NaN


def check_classic_cells(table: Table, names: Sequence[str]) -> None:
    """Recipe classic keeps the original application's rule: a number in every cell, but for empty rows."""
    readings = [Reading(table, table.column(name)) for name in names]
    is_empty = reduce(np.logical_and, (reading.where(Sort.BLANK) for reading in readings))
    for reading in readings:
        _check_classic_column(reading, is_empty)


def _check_classic_column(reading: Reading, is_empty: Mask) -> None:
    column, table = reading.column, reading.table
    if "\n" in column.name:
        raise DataError(
            f"{table.origin.address(table.header_number, column.number)} has a line break, "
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


def check_classic_inputs(inputs: Sequence[Series]) -> None:
    if len(inputs) < 2:
        raise DataError(
            f"Recipe classic needs at least two inputs, but {inputs[0].name} is the only one. "
            f"Add another, {_USE_AUTO}"
        )
    for series in inputs:
        if series.kind is Kind.CATEGORY or is_constant(series):
            problem = "is a category" if series.kind is Kind.CATEGORY else "is constant"
            raise DataError(
                f"The input {series.name} {problem}, which recipe classic does not take. "
                f"Leave it out with --ignore, {_USE_AUTO}"
            )
