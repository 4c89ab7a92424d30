"""The table in a dict of columns, a DataFrame, or rows with a header first."""

import datetime as dt
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence, Sized
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from xlnn.arrays import Floats
from xlnn.errors import DataError, OptionError
from xlnn.messages import Option
from xlnn.options import ReadOptions
from xlnn.tables import limits
from xlnn.tables.cells import Cell, Row, shown
from xlnn.tables.grid import Batch, assemble, table_from_rows
from xlnn.tables.header import ROWS_TO_SEARCH, Head
from xlnn.tables.table import Origin, Table
from xlnn.values import ErrorValue

_NAME = "The data"
_FORMS = "Give a path, a dict of columns, a DataFrame, or rows with a header first."
_PANDAS_BLANKS = ("NAType", "NaTType")


def read_memory(data: Any, options: ReadOptions, wanted: Sequence[str], every_row: bool) -> Table:
    if options.sheet or options.range:
        raise OptionError(
            "Data in memory has no sheets or ranges. Leave out ",
            Option("sheet"),
            " and ",
            Option("range"),
            ".",
        )
    origin = Origin(_NAME, "memory", options, wanted=wanted, every_row=every_row)
    if hasattr(data, "items"):  # a dict or a pandas DataFrame
        return _from_columns(origin, list(data.items()))
    if hasattr(data, "columns"):  # other libraries' frames
        return _from_columns(origin, [(name, data[name]) for name in data.columns])
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _from_columns(origin, [(name, data[name]) for name in data.dtype.names])
    if not _is_many(data):
        raise DataError(f"{_NAME} is of type {type(data).__name__}, which is not a table. {_FORMS}")
    if isinstance(data, Sized):
        limits.check_size(_NAME, len(data) - 1, 0)
    rows = iter(data)
    first = next(rows, ())
    if isinstance(first, Mapping):
        return _from_records(origin, [first, *rows])
    numbered = enumerate(chain([first], rows), start=1)
    return table_from_rows(origin, (_row(number, cells) for number, cells in numbered))


def _cell_from(value: Any) -> Cell:
    """A Python, numpy or pandas value as a cell."""
    if value is None or type(value).__name__ in _PANDAS_BLANKS or value is np.ma.masked:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        moment = value.astype(f"{value.dtype.char}8[us]").item()
        return ErrorValue("#NUM!") if isinstance(moment, int) else moment
    if isinstance(value, numbers.Real | Decimal):
        return _number(value)
    if isinstance(value, dt.date | dt.time | dt.timedelta | ErrorValue):
        return value
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.encode(errors="replace").decode()  # no file can hold half a surrogate pair


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except OverflowError:
        return math.inf
    except ValueError:  # a signalling NaN
        return None
    return None if math.isnan(number) else number


def _is_many(value: Any) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


def _row(number: int, cells: Any) -> Row:
    if not _is_many(cells):
        raise DataError(f"Row {number} of the data is a single value, not a row. {_FORMS}")
    return Row(number, [_cell_from(cell) for cell in cells])


def _from_records(origin: Origin, records: list[Any]) -> Table:
    if not all(isinstance(record, Mapping) for record in records):
        raise DataError(f"{_NAME} mixes dicts with other rows. {_FORMS}")
    names = dict.fromkeys(chain.from_iterable(records))
    limits.check_size(_NAME, len(records), len(names))
    return _from_columns(origin, [(name, [record.get(name) for record in records]) for name in names])


def _from_columns(origin: Origin, items: list[tuple[Any, Any]]) -> Table:
    """Rows count from 1. All are kept, even empty ones, so that predictions line up with them."""
    if not items:
        raise DataError(f"{_NAME} has no columns. {_FORMS}")
    names = [_cell_from(name) for name, _ in items]
    columns = [_sized(values) for _, values in items]
    rows = len(columns[0])
    limits.check_size(_NAME, rows, len(columns))
    for name, values in zip(names, columns, strict=True):
        if len(values) != rows:
            raise DataError(
                f"Column {shown(name)} has {len(values):,} values, but {shown(names[0])} has {rows:,}. "
                "Make the columns equally long."
            )
    cells = [_cells(values) for values in columns]
    first = [Row(1, column[:ROWS_TO_SEARCH]) for column in cells if not isinstance(column, np.ndarray)]
    return assemble(origin, Head(0, Row(0, names), first), [Batch(np.arange(rows) + 1, cells)])


def _sized(values: Any) -> Any:
    if not _is_many(values):
        return [values]
    if isinstance(values, Mapping):  # as DataFrame.to_dict gives
        return list(values.values())
    return values if isinstance(values, Sized) else list(values)


def _cells(values: Any) -> Sequence[Cell] | Floats:
    dtype = getattr(values, "dtype", None)
    if (
        isinstance(dtype, np.dtype)
        and dtype.kind in "iuf"
        and values.ndim == 1
        and not np.ma.is_masked(values)
    ):
        return np.asarray(values, dtype=float)
    return [_cell_from(value) for value in values]
