"""The Predict button: predictions in empty cells beside the selected rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import xlwings

from xlnn.errors import DataError, ExcelError
from xlnn.excel import native
from xlnn.excel.dates import as_formulas_give
from xlnn.excel.link import ask, choose
from xlnn.excel.networks import Networks, inputs_of
from xlnn.excel.ranges import cells_at, chunks, read_formulas, read_values, write_cells
from xlnn.excel.row_names import RowNames
from xlnn.excel.selection import Selection, input_cells
from xlnn.excel.store import (
    define_functions,
    functions_format,
    python_row,
    require_agreement,
    require_open_structure,
)
from xlnn.excel.transaction import Transaction
from xlnn.excel.writer import apply_style
from xlnn.messages import counted, listed
from xlnn.model import Predictor
from xlnn.plan import converted_cells, read_inputs, reshape_to_predict
from xlnn.sheets import (
    FORMAT_VERSION,
    Area,
    Content,
    Formula,
    Style,
    prediction_headers,
    styles,
    target_style,
)
from xlnn.tables import Table
from xlnn.values import match_key

LARGEST_ARRAY = 53_687_091
"""The most values that Excel holds in one array."""

_PLAIN = Style(number_format="General")  # a cell formatted as Text would keep a formula as text


def predict(app: xlwings.App, as_values: bool = False) -> None:
    networks = Networks.of(app.books.active)
    networks.require()
    predict_rows(Selection.current(app), networks, as_values)


def predict_rows(
    selection: Selection, networks: Networks, as_values: bool = False, with_lambda: bool = True
) -> None:
    region = region_around(selection)
    table = _selected_rows(region.read(every_row=True), selection)
    if not (name := _choose_network(networks, table)):
        return
    trained = networks.sound[name]
    if reshape_to_predict(table, trained.predictor.coding, trained.record.options).origin.sources:
        period = trained.record.options.total
        raise DataError(
            f"{name} predicts a {period}'s total, which would mislead beside single rows. "
            f"See its Forecast sheet, or select rows that each hold a {period}'s first day."
        )
    writer = PredictionWriter(region, table, name, trained.predictor)
    writer.fill(as_values or writer.user_prefers_values(), with_lambda)


@dataclass(frozen=True)
class PredictionWriter:
    """Writes one network's predictions beside a table's rows."""

    region: Selection
    """The whole table on its sheet."""
    table: Table
    """The rows to predict."""
    name: str
    predictor: Predictor

    def user_prefers_values(self) -> bool:
        """Offer values where a cell is merged or holds text such as $1,200, which only Python reads."""
        addresses = converted_cells(self.table, self.predictor.coding)
        what = "the merged cells or text" if self.table.merges else "the text"
        return bool(addresses) and ask(
            self.region.sheet.book.app,
            f"xlnn can read {what} in {listed(addresses)}, but formulas cannot. "
            "Write the predictions as values instead?",
        )

    def fill(self, as_values: bool, with_lambda: bool = True) -> None:
        """Without `with_lambda`, it writes the row formulas even where it could call NNPREDICT."""
        sheet = self.region.sheet
        has_lambda = with_lambda and native.has_lambda(sheet.book.app)
        in_table = self.region.excel_table is not None
        area, headers = self._destination()
        self._check(area, bool(headers), needs_every_row=as_values or in_table or not has_lambda)
        write: Callable[[Area], None]
        names = None
        if as_values:
            write = self._write_values
        elif has_lambda:
            self._define_functions()
            # An Excel Table cannot hold a spill.
            write = self._write_in_each_cell if in_table else self._write_spills
        else:
            names = self._define_row_formulas()
            write = partial(self._fill_down, names.results(self.predictor))
        if headers:
            self._add_columns(area, headers)
        for index in range(area.columns):
            style = target_style(self.predictor, index) or _PLAIN
            apply_style(cells_at(sheet, replace(area, column=area.column + index, columns=1)), style)
        write(area)
        if not as_values:
            self._verify(area, names)

    def _verify(self, area: Area, names: RowNames | None) -> None:
        """Compare the first row with Python. If they differ, take the formulas out again."""
        sheet = self.region.sheet
        header, indices = self._inputs
        [row] = read_values(sheet, replace(header, row=area.row))
        inputs = [row[index] for index in indices]
        if all(cell is None for cell in inputs):  # the row formulas leave such a row empty
            return
        first = area.line(0)
        expected = python_row(self.predictor, inputs, self.table.origin.from_1904)
        try:
            require_agreement(read_values(sheet, first), expected, f"{sheet.name}!{first.a1()}")
        except ExcelError as error:
            cells_at(sheet, area).clear_contents()
            if names:
                names.delete()
            raise ExcelError(
                "This Excel does not calculate the formulas rightly, so they were taken out again. ",
                error.message,
                " Click Predict as values, and Self-test to see what else differs.",
            ) from None

    def _define_functions(self) -> None:
        book = self.region.sheet.book
        transaction = Transaction()
        if "NNPREDICT" not in book.names or functions_format(book) < FORMAT_VERSION:
            with transaction.open(book):
                define_functions(book, transaction)
                self.region.sheet.activate()

    def _define_row_formulas(self) -> RowNames:
        sheet = self.region.sheet
        require_open_structure(sheet.book)
        names = RowNames.unused(sheet.book)
        transaction = Transaction()
        with transaction.open(sheet.book):
            names.define(transaction, self.name, self.predictor, sheet, self.table)
            sheet.activate()
        return names

    def _add_columns(self, area: Area, headers: list[str]) -> None:
        sheet = self.region.sheet
        top = replace(area, row=self.table.header_number - 1, rows=1)
        if excel_table := self.region.excel_table:
            for header in headers:
                excel_table.columns.add(header)
        else:
            write_cells(sheet, top, [headers])
        for index, header in enumerate(headers):
            cell = cells_at(sheet, top.cell(index))
            cell.column_width = max(cell.column_width or 0, styles.width_for([header]))

    def _destination(self) -> tuple[Area, list[str]]:
        """The cells to fill, and their headers if these are new. Earlier predictions' columns are reused."""
        first, last = self.table.row_numbers[[0, -1]].tolist()
        count = len(self.predictor.coding.targets)
        area = Area(first - 1, self.region.bounds.last_column + 1, last - first + 1, count)
        earlier = [self.table.find(header) for header in prediction_headers(self.predictor)[:count]]
        numbers = [column.number for column in earlier if column]
        if numbers and numbers == list(range(numbers[0], numbers[0] + count)):
            reused = replace(area, column=numbers[0] - 1)
            if not self._first_filled(reused):
                return reused, []
        return area, prediction_headers(self.predictor, self.table.names)[:count]

    def _check(self, area: Area, has_new_headers: bool, needs_every_row: bool) -> None:
        sheet = self.region.sheet
        if native.is_protected(sheet):
            raise ExcelError(
                f"Sheet {sheet.name} is protected. Click Review > Unprotect Sheet, and try again."
            )
        beside = replace(self.region.bounds, column=area.column, columns=area.columns)
        if has_new_headers and (filled := self._first_filled(beside)):
            raise ExcelError(
                f"{sheet.name}!{filled.a1()} is in the way of the predictions. "
                f"Insert {counted(area.columns, 'empty column')} to the right of the table, and try again."
            )
        # Excel repeats a block's first value when it is written across rows that a filter hides.
        if needs_every_row and native.count_hidden_rows(sheet, area.row + 1, area.last_row + 1):
            raise ExcelError(
                f"{sheet.name}!{area.a1()} has hidden rows, and Excel cannot fill across them. "
                "Clear the filter, or show the rows, and try again."
            )

    def _first_filled(self, area: Area) -> Area | None:
        sheet = self.region.sheet
        for row, lines in enumerate(zip(read_values(sheet, area), read_formulas(sheet, area), strict=True)):
            for column, (value, entry) in enumerate(zip(*lines, strict=True)):
                if value is not None or entry != "":
                    return area.cell(column, row)
        return None

    def _write_values(self, area: Area) -> None:
        rows: list[list[Content]] = [[None] * area.columns for _ in range(area.rows)]
        results = as_formulas_give(
            self.predictor,
            self.predictor.predict(read_inputs(self.table, self.predictor.coding)),
            self.table.origin.from_1904,
        )
        for number, cells in zip(self.table.row_numbers, results, strict=True):
            rows[number - 1 - area.row] = [*cells]
        write_cells(self.region.sheet, area, rows)

    def _write_spills(self, area: Area) -> None:
        """One formula, or several where a layer for all rows would pass Excel's limit on an array."""
        header, _ = self._inputs
        for part in chunks(area, LARGEST_ARRAY // max(header.columns, *self.predictor.network.sizes)):
            write_cells(self.region.sheet, part, [[Formula(self._call(part), None, is_array=True)]])

    def _write_in_each_cell(self, area: Area) -> None:
        calls = (self._call(Area(row, 0)) for row in range(area.row, area.last_row + 1))
        rows = [
            [Formula(f"INDEX({call},1,{index + 1})", None, is_array=True) for index in range(area.columns)]
            for call in calls
        ]
        write_cells(self.region.sheet, area, rows)

    def _fill_down(self, names: list[str], area: Area) -> None:
        for index, name in enumerate(names):
            native.set_array_formula(cells_at(self.region.sheet, area.cell(index)), f"={name}")
        if area.rows > 1:  # one row would be filled from the row above it
            native.fill_down(cells_at(self.region.sheet, area))

    def _call(self, rows: Area) -> str:
        header, _ = self._inputs
        inputs = replace(header, row=rows.row, rows=rows.rows)
        return f"NNPREDICT({self.name},{inputs.a1()},{self._headers})"

    @cached_property
    def _headers(self) -> str:
        """The header's cells, or the names where those are unclear, as is Temp under Inlet or d beside D."""
        header, indices = self._inputs
        names = self.predictor.coding.input_names
        spanned = range(header.column + 1, header.last_column + 2)
        keys = [match_key(column.heading) for column in self.table.columns if column.number in spanned]
        columns = map(self.table.column, names)
        if all(
            column.heading == column.name and keys.count(match_key(column.name)) == 1 for column in columns
        ):
            return header.a1(absolute=True)
        quoted = {index: name.replace('"', '""') for index, name in zip(indices, names, strict=True)}
        return "{" + ",".join(f'"{quoted.get(index, "")}"' for index in range(header.columns)) + "}"

    @cached_property
    def _inputs(self) -> tuple[Area, list[int]]:
        return input_cells(self.table, self.predictor.coding)


def region_around(selection: Selection) -> Selection:
    """The table of the selected rows. Only a selection that includes the header can make it wider."""
    region = selection.surroundings()
    if selection.excel_table:
        return region
    both = replace(region, areas=[*region.areas, *selection.areas]).bounds
    has_header = selection.bounds.row <= region.bounds.row
    return replace(region, areas=[both if has_header else replace(region.bounds, rows=both.rows)])


def _selected_rows(table: Table, selection: Selection) -> Table:
    """From the first selected row to the last. The header alone stands for every row."""
    bounds = selection.bounds
    numbers = table.row_numbers
    if (bounds.row + 1, bounds.rows) == (table.header_number, 1):
        return table
    rows = np.flatnonzero((numbers > bounds.row) & (numbers <= bounds.last_row + 1))
    if not len(rows):
        raise DataError(f"{selection.address} holds no rows of data. Select the rows to predict.")
    return table.take(rows)


def _choose_network(networks: Networks, table: Table) -> str | None:
    missing = {
        name: [column for column in inputs_of(old) if not table.find(column)]
        for name, old in networks.current.items()
    }
    fitting = [name for name, columns in missing.items() if not columns]
    if fitting:
        return choose("Predict with which network?", networks.described(fitting))
    if networks.damaged:
        raise next(iter(networks.damaged.values()))
    nearest = min(missing, key=lambda name: len(missing[name]))
    raise DataError(
        f"{table.origin.line(table.header_number)} lacks {listed(missing[nearest])}, which {nearest} needs. "
        "Select rows in a table whose header names every input."
    )
