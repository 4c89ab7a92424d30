"""A header and the cells under it, each knowing its address."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Literal, NamedTuple, Self

import numpy as np
from openpyxl.utils import get_column_letter, quote_sheetname

from xlnn.arrays import Indices, Mask, chunks
from xlnn.errors import DataError
from xlnn.messages import listed, quoted
from xlnn.options import ReadOptions
from xlnn.tables.cells import Bounds, Cell, Column, Row, loose_key, name_key, shown
from xlnn.tables.meaning import CellType, Convention, meaning_of, proven_conventions
from xlnn.tables.plain_numbers import with_plain_numbers

_ROWS_AT_ONCE = 1024
_CELLS_AS_EVIDENCE = 1000
_SEPARATED_DIGITS = re.compile(r"[0-9][-.,/] ?[0-9]")
_DATE_OR_TIME = re.compile(r"\d\d?\.\d\d\.\d\d")


@dataclass(frozen=True, eq=False)
class Sources:
    """Where a reshaped table's cells stood. Each column has its header first, and then its rows."""

    row_numbers: tuple[Indices, ...]
    column_numbers: tuple[Indices, ...]


class Location(NamedTuple):
    """Where a table stands, without its folder. What does not apply is empty."""

    file: str = ""
    sheet: str = ""
    cells: str = ""
    """A sheet's range with the header, or a text file's lines."""


@dataclass(frozen=True)
class Origin:
    """Where cells come from, and what that says about how to read them."""

    name: str
    """The name of the sheet or file."""
    medium: Literal["sheet", "text", "memory"]
    options: ReadOptions = field(default_factory=ReadOptions)
    from_1904: bool = False
    delimiter: str = ""
    wanted: Sequence[str] = ()
    """Names that the header is expected to have."""
    every_row: bool = False
    """Whether totals and remarks stay, as they do for predicting."""
    workbook: str = ""
    """The name of a sheet's file."""
    sources: Sources | None = None
    """With these, rows and columns are numbered afresh from 1, and the header is row 0."""

    def chosen_convention(self, cell_type: CellType) -> Convention | None:
        """The convention that the option `decimal` or `dates` asks for, if it is given."""
        option = {CellType.NUMBER: self.options.decimal, CellType.DATE: self.options.dates}.get(cell_type)
        if option is None:
            return None
        return Convention.EUROPEAN if option in ("comma", "dmy") else Convention.AMERICAN

    @property
    def usual_convention(self) -> Convention:
        """The likely decimal mark. Excel separates fields with semicolons where that is the comma."""
        return Convention.EUROPEAN if self.delimiter == ";" else Convention.AMERICAN

    def __str__(self) -> str:
        if self.medium != "sheet":
            return self.name
        return f"Sheet {self.name} of {self.workbook}" if self.workbook else f"Sheet {self.name}"

    def address(self, row_number: int, column_number: int) -> str:
        if self.sources:
            index = column_number - 1
            column_number = int(self.sources.column_numbers[index][row_number])
            row_number = int(self.sources.row_numbers[index][row_number])
        if self.medium == "sheet":
            sheet = self.name if self.name.isidentifier() else quote_sheetname(self.name)
            return f"{sheet}!{get_column_letter(column_number)}{row_number}"
        return f"{self._line(row_number)}, column {column_number}"

    def line(self, row_number: int) -> str:
        return self._line(int(self.source_rows(np.array(row_number))))

    def source_rows(self, row_numbers: Indices) -> Indices:
        """Their numbers before any reshaping, by the last column, which holds the amounts."""
        return self.sources.row_numbers[-1][row_numbers] if self.sources else row_numbers

    def _line(self, row_number: int) -> str:
        if self.medium == "text":
            return f"{self.name} line {row_number}"
        return f"Row {row_number}" + (f" of sheet {self.name}" if self.medium == "sheet" else "")


def conventions_in(rows: Iterable[Row]) -> dict[CellType, Convention]:
    """How a table writes its numbers, and its dates, as far as its first rows prove it."""
    cells = (cell for row in rows for cell in row.cells)
    texts = (cell for cell in cells if isinstance(cell, str) and _SEPARATED_DIGITS.search(cell))
    meanings = [
        meaning_of(text)
        for text in set(islice(texts, _CELLS_AS_EVIDENCE))
        if not _DATE_OR_TIME.fullmatch(text.strip())
    ]
    proven = {
        cell_type: proven_conventions(meanings, cell_type) for cell_type in (CellType.NUMBER, CellType.DATE)
    }
    return {cell_type: found.pop() for cell_type, found in proven.items() if len(found) == 1}


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of cells, without empty rows, titles and totals. Rows and columns count from 0."""

    origin: Origin
    columns: tuple[Column, ...]
    header_number: int
    row_numbers: Indices
    """(rows,). Each row's number on its sheet, or its line in its file."""
    conventions: Mapping[CellType, Convention]
    """As `conventions_in` gives them."""
    notes: tuple[str, ...] = ()
    reread: Callable[[], Iterator[Row]] | None = None
    """A text file's rows again. The spelling of its numbers would take too much memory to keep."""
    decimal_mark: str = ""
    """The decimal mark of a text file's plain numbers."""
    merges: Sequence[Bounds] = ()
    """A sheet's merged cells. Their values are filled in here, but a formula finds blanks."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> tuple[str, ...]:
        """One for each column, empty where the header has none."""
        return tuple(column.name for column in self.columns)

    @property
    def location(self) -> Location:
        origin = self.origin
        if origin.medium == "memory":
            return Location()
        last = int(self.row_numbers.max(initial=self.header_number))
        first = self.header_number or int(self.row_numbers.min(initial=last))
        if origin.medium == "text":
            return Location(origin.name, cells=f"lines {first} to {last}")
        numbers = [column.number for column in self.columns]
        cells = f"{get_column_letter(min(numbers))}{first}:{get_column_letter(max(numbers))}{last}"
        return Location(origin.workbook, origin.name, cells)

    def address(self, row: int, column: Column) -> str:
        return self.origin.address(int(self.row_numbers[row]), column.number)

    def header_address(self, column: Column) -> str:
        return self.origin.address(self.header_number, column.number)

    def holding(self, row: int, column: Column) -> str:
        """The start of a message about a cell: its address and what it holds."""
        address = self.address(row, column)
        cell = column.cell(row)
        return f"{address} is blank" if cell is None else f"{address} holds {quoted(shown(cell))}"

    def find(self, name: str) -> Column | None:
        """The column of this name. Letter case counts only between names such as d and D."""
        return self._by_spelling.get(name_key(name)) or self._by_key.get(loose_key(name))

    def namesakes(self, column: Column) -> list[Column]:
        """The column, and any others that the header gives the same name."""
        first = column.repeats or column.number
        return [other for other in self.columns if first in (other.number, other.repeats)]

    def check_named_once(self, column: Column) -> None:
        """Refuse a column that is about to be used, if its name could as well mean another."""
        first, *others = self.namesakes(column)
        if others:
            raise DataError(
                f'{self.header_address(others[0])} repeats the name "{first.name}" of '
                f"{self.header_address(first)}. Give each column a name of its own, or leave both out.",
                column=column.name,
            )

    def covered(self, column: Column) -> Mask:
        """(rows,). Whether each cell lies under a merged cell, and is not the one that holds its value."""
        found = np.zeros(len(self), bool)
        for merge in self.merges:
            if merge.first_column <= column.number <= merge.last_column:
                holds_value = column.number == merge.first_column
                first = merge.first_row + 1 if holds_value else merge.first_row
                found[slice(*np.searchsorted(self.row_numbers, [first, merge.last_row + 1]))] = True
        return found

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise DataError(f"{self.origin} has no column {quoted(name)}. {self._remedy_for(name)}")

    @property
    def header(self) -> list[str]:
        """The names as the header has them, even if they repeat."""
        by_number = {column.number: column.name for column in self.columns}
        return [by_number[column.repeats or column.number] for column in self.columns]

    def rows(self) -> Iterator[Sequence[Cell]]:
        """Each row's original cells. From a text file they are all text, such as 007 or 1.50."""
        if not self.reread:
            yield from self.typed_rows()
            return
        kept = set(self.row_numbers.tolist())
        indices = [column.number - 1 for column in self.columns]
        for number, cells in self.reread():
            if number in kept:
                yield [cells[index] or None if index < len(cells) else None for index in indices]

    def typed_rows(self) -> Iterator[Sequence[Cell]]:
        """As `rows`, but a text file's columns of plain numbers are numbers."""
        columns = [
            with_plain_numbers(column, self.decimal_mark) if self.reread else column
            for column in self.columns
        ]
        for rows in chunks(len(self), _ROWS_AT_ONCE):
            yield from zip(*(column.cells(rows) for column in columns), strict=True)

    def rows_numbered(self, row_numbers: Indices) -> Indices:
        """The indices of the rows with these numbers."""
        return np.searchsorted(self.row_numbers, row_numbers)

    def take(self, rows: Indices | slice) -> Self:
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def without(self, rows: Indices) -> Self:
        """The table without these rows, given in order. Cutting off the end copies nothing."""
        end = len(self) - len(rows)
        return self.take(slice(end) if rows[0] == end else np.delete(np.arange(len(self)), rows))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def _remedy_for(self, unknown_name: str) -> str:
        if all(map(self.find, unknown_name.split(","))):
            return "Name each column by itself: repeat the option, or in Python give a list."
        names = {loose_key(name): name for name in self.names if name}
        if close := difflib.get_close_matches(loose_key(unknown_name), names, n=1):
            return f'Did you mean "{names[close[0]]}"?'
        return f"Its columns are {listed(list(filter(None, self.names)), most=20)}."

    @cached_property
    def _by_spelling(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in self.columns if column.name}

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        """Under a header of two rows, the lower name serves too, if only one column has it."""
        found: dict[str, Column] = {}
        for spelling in (attrgetter("heading"), attrgetter("name")):
            keys = [loose_key(spelling(column)) for column in self.columns]
            counts = Counter(keys)
            found |= {
                key: column
                for key, column in zip(keys, self.columns, strict=True)
                if key and counts[key] == 1
            }
        return found
