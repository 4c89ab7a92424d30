"""What the user has selected, and the table that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import xlwings

from xlnn.arrays import Mask
from xlnn.errors import DataError
from xlnn.excel import native
from xlnn.excel.ranges import (
    area_of,
    cells_at,
    read_cells,
    read_formulas,
    read_values,
    used_part,
)
from xlnn.messages import counted
from xlnn.model import Coding
from xlnn.options import ReadOptions
from xlnn.sheets import Area
from xlnn.tables import NN_FORMULA, Bounds, Row, Table, check_size, table_from_cells, with_merged_cells


@dataclass(frozen=True)
class Selection:
    """One or more areas of a live sheet."""

    sheet: xlwings.Sheet
    areas: Sequence[Area]
    """Whole rows and columns are cut down to their used part."""

    @classmethod
    def of(cls, sheet: xlwings.Sheet, addresses: Sequence[str]) -> Self:
        return cls(sheet, [used_part(sheet, area_of(address)) for address in addresses])

    @classmethod
    def current(cls, app: xlwings.App) -> Self:
        """One selected cell means its table."""
        sheet = app.books.active.sheets.active
        addresses = native.selected_addresses(app)
        selection = cls.of(sheet, addresses)
        first = sheet.range(selection.areas[0].cell(0).a1())
        return selection.surroundings() if addresses == [first.merge_area.address] else selection

    @property
    def bounds(self) -> Area:
        top = min(area.row for area in self.areas)
        left = min(area.column for area in self.areas)
        bottom = max(area.last_row for area in self.areas)
        right = max(area.last_column for area in self.areas)
        return Area(top, left, bottom - top + 1, right - left + 1)

    @property
    def address(self) -> str:
        return f"{self.sheet.name}!{','.join(area.a1() for area in self.areas)}"

    @cached_property
    def excel_table(self) -> xlwings.main.Table | None:
        """The Excel Table that the selection starts in."""
        return self._start.table

    @cached_property
    def _start(self) -> xlwings.Range:
        """The first filled cell of the first row, as a whole row can begin left of its table."""
        [values] = read_values(self.sheet, replace(self.areas[0], rows=1))
        first_filled = next((index for index, value in enumerate(values) if value is not None), 0)
        return cells_at(self.sheet, self.areas[0].cell(first_filled))

    def surroundings(self) -> Self:
        """The Excel Table, or else the block of filled cells, that the selection starts in."""
        if table := self.excel_table:
            return replace(self, areas=[area_of(table.range.address)])
        return replace(self, areas=[area_of(self._start.current_region.address)])

    def read(
        self, options: ReadOptions | None = None, in_formula: bool = False, every_row: bool = False
    ) -> Table:
        """The table in the selected cells. While a formula calculates, Excel will not say what is hidden."""
        bounds = self.bounds
        rows, columns = self._lines()
        has_header, totals_row = self._table_parts()
        row_numbers = bounds.row + 1 + np.arange(bounds.rows)
        is_totals = rows & (row_numbers == totals_row)
        rows &= ~is_totals
        merges = self._merges()
        # A filter can hide the row that holds a merged cell's value.
        left_out = set(row_numbers[~rows].tolist())
        every_line = with_merged_cells(
            map(Row, row_numbers.tolist(), read_cells(self.sheet, bounds)),
            [merge for merge in merges if merge.first_row in left_out],
            range(bounds.column + 1, bounds.last_column + 2),
        )
        table = table_from_cells(
            (list(compress(row.cells, columns)) for row in compress(every_line, rows)),
            sheet=self.sheet.name,
            row_numbers=row_numbers[rows].tolist(),
            column_numbers=(bounds.column + 1 + np.flatnonzero(columns)).tolist(),
            formula_columns=self._prediction_columns(),
            from_1904=native.counts_from_1904(self.sheet.book),
            header_is_first=has_header,
            merges=merges,
            options=options,
            every_row=every_row,
        )
        table = replace(table, origin=replace(table.origin, workbook=self.sheet.book.name))
        if is_totals.any():
            table = table.noting("Left out 1 row with totals under the table.")
        hidden = 0 if in_formula else self._count_hidden(table, rows)
        return table.noting(f"Used {counted(hidden, 'hidden row')} like any other.") if hidden else table

    def _merges(self) -> list[Bounds]:
        """Excel lists no merged cells, so blanks are asked one by one, after halving where none is merged."""
        bounds = self.bounds
        found: list[Bounds] = []
        if cells_at(self.sheet, bounds).merge_cells is False:  # None means that some are
            return found
        unasked = np.array([[value is None for value in row] for row in read_values(self.sheet, bounds)])
        spans = [(column, 0, bounds.rows) for column in range(bounds.columns)]
        while spans:
            column, start, stop = spans.pop()
            blanks = start + np.flatnonzero(unasked[start:stop, column])
            if not len(blanks):
                continue
            start = int(blanks[0])
            stop = int(blanks[-1]) + 1
            first = bounds.cell(column, start)
            if cells_at(self.sheet, replace(first, rows=stop - start)).merge_cells is False:
                continue
            area = area_of(cells_at(self.sheet, first).merge_area.address)
            if area != first:
                found.append(Bounds(area.column + 1, area.row + 1, area.last_column + 1, area.last_row + 1))
            top = max(0, area.row - bounds.row)
            left = max(0, area.column - bounds.column)
            unasked[top : area.last_row + 1 - bounds.row, left : area.last_column + 1 - bounds.column] = False
            middle = (start + stop) // 2
            spans += [(column, middle, stop), (column, start, middle)]
        return sorted(found)

    def _count_hidden(self, table: Table, rows: Mask) -> int:
        """With gaps between the selected rows, as after selecting only visible cells, nothing is counted."""
        first, last = table.row_numbers[[0, -1]].tolist()
        has_gaps = not rows[first - 1 - self.bounds.row : last - self.bounds.row].all()
        return 0 if has_gaps else native.count_hidden_rows(self.sheet, first, last)

    def _lines(self) -> tuple[Mask, Mask]:
        """Which rows and which columns of the bounds are selected."""
        bounds = self.bounds
        check_size(self.address, bounds.rows - 1, bounds.columns)
        selected = np.zeros((bounds.rows, bounds.columns), bool)
        for area in self.areas:
            top = area.row - bounds.row
            left = area.column - bounds.column
            selected[top : top + area.rows, left : left + area.columns] = True
        rows = np.logical_or.reduce(selected, axis=1)
        columns = np.logical_or.reduce(selected, axis=0)
        if selected.sum() != rows.sum() * columns.sum():
            raise DataError(
                f"The parts of {self.address} do not line up. Select the same rows in every column."
            )
        return rows, columns

    def _table_parts(self) -> tuple[bool, int | None]:
        """Whether the selection starts at an Excel Table's header, and the number of its totals row."""
        if not (table := self.excel_table):
            return False, None
        area = area_of(table.range.address)
        return (
            table.show_headers and area.row == self.bounds.row,
            area.last_row + 1 if table.show_totals else None,
        )

    def _prediction_columns(self) -> set[int]:
        """The numbers of the columns that hold an NN formula, or that one spills into."""
        bounds = self.bounds
        first_of: dict[int, tuple[int, Sequence[object]]] = {}
        for row, entries in enumerate(read_formulas(self.sheet, bounds), bounds.row):
            for index, entry in enumerate(entries):
                if isinstance(entry, str) and entry.startswith("=") and NN_FORMULA.search(entry):
                    first_of.setdefault(index, (row, entries))
        indices = set(first_of)
        for index, (row, entries) in first_of.items():
            [values] = read_values(self.sheet, replace(bounds, row=row, rows=1))
            for beside in range(index + 1, len(values)):
                is_spilled = entries[beside] == "" and values[beside] is not None
                if not is_spilled:
                    break
                indices.add(beside)
        return {bounds.column + 1 + index for index in indices}


def input_cells(table: Table, coding: Coding) -> tuple[Area, list[int]]:
    """The header's cells from the first input to the last, and each input's index among those."""
    numbers = [table.column(name).number for name in coding.input_names]
    left = min(numbers)
    header = Area(table.header_number - 1, left - 1, 1, max(numbers) - left + 1)
    return header, [number - left for number in numbers]
