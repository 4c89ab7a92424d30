"""The arguments of a worksheet function: cells of a sheet, or values that a formula has computed."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import xlwings
from xlwings.conversion import Accessor, Pipeline

from xlnn.errors import DataError, OptionError
from xlnn.excel import native
from xlnn.excel.dates import as_formulas_give
from xlnn.excel.networks import network_in
from xlnn.excel.ranges import area_of, as_rows, as_value, read_values, used_part
from xlnn.excel.selection import Selection
from xlnn.job import Trained
from xlnn.model import Predictor
from xlnn.options import ReadOptions, TrainOptions, split_options
from xlnn.plan import read_inputs
from xlnn.sheets import Area
from xlnn.tables import Origin, Table, column_of, table_from_cells
from xlnn.values import ErrorValue, Value, as_text, match_key

_COMPUTED = "Argument"


@dataclass(frozen=True)
class Argument:
    """The range that a function was given, or else the values that a formula computed for it."""

    cells: xlwings.Range | None
    computed: Any

    @property
    def from_1904(self) -> bool:
        return self.cells is not None and native.counts_from_1904(self.cells.sheet.book)

    @property
    def address(self) -> str:
        return _COMPUTED if self.cells is None else f"{self.cells.sheet.name}!{self._area.a1()}"

    def values(self, trimmed: bool = False) -> list[list[Value]]:
        if self.cells is None:
            return [[as_value(cell) for cell in row] for row in as_rows(self.computed)]
        sheet = self.cells.sheet
        return read_values(sheet, used_part(sheet, self._area) if trimmed else self._area)

    def table(self, options: ReadOptions | None = None) -> Table:
        if self.cells is not None:
            return Selection.of(self.cells.sheet, native.addresses(self.cells)).read(options, in_formula=True)
        rows = self.values()
        return table_from_cells(
            rows,
            sheet=_COMPUTED,
            row_numbers=range(1, len(rows) + 1),
            column_numbers=range(1, len(rows[0]) + 1),
            options=options,
        )

    def network(self) -> Trained:
        sheet_name = _COMPUTED if self.cells is None else self.cells.sheet.name
        return network_in(self.values(trimmed=True), self._area, sheet_name)

    @property
    def _area(self) -> Area:
        if self.cells is None:
            return Area(0, 0)
        first, *others = native.addresses(self.cells)
        if others:
            raise DataError(
                f"{self.cells.sheet.name}!{self.cells.address} has several parts. Give one range."
            )
        return area_of(first)


class AsArgument(Accessor):
    """xlwings' converter to an Argument. Its own converters blank out errors and read whole columns whole."""

    @classmethod
    def reader(cls, options: Any) -> Any:
        def wrap(context: Any) -> None:
            context.value = Argument(context.range, context.value)

        return Pipeline([wrap])


def parse_options(target: Argument | None, options: Argument | None) -> tuple[TrainOptions, ReadOptions]:
    """An option's values stand to its right, or on rows that repeat its name."""
    given: dict[str, list[Value]] = defaultdict(list)
    targets = [cell for row in target.values(trimmed=True) for cell in row] if target else []
    for name, *values in [["target", *targets], *(options.values(trimmed=True) if options else [])]:
        values = [value for value in values if value is not None]
        if errors := [cell for cell in (name, *values) if isinstance(cell, ErrorValue)]:
            raise OptionError(f'The option "{as_text(name)}" holds {errors[0]}. Correct the cell.')
        if name is not None or values:
            given[match_key(name).lstrip("-")] += values
    single = {name: values if len(values) > 1 else next(iter(values), None) for name, values in given.items()}
    reading, training = split_options(single)
    if reading.sheet or reading.range:
        raise OptionError("NNTRAIN's first argument says where the table is. Leave out sheet and range.")
    return TrainOptions.parse(training), reading


def nnpredict_cells(
    predictor: Predictor, inputs: Argument, headers: Argument | None, from_1904: bool
) -> list[list[Value]]:
    """The cells that NNPREDICT should give for these arguments, as Python works them out."""
    table = _as_formulas_see(predictor.coding.input_names, inputs, headers, from_1904)
    predictions = predictor.predict(read_inputs(table, predictor.coding, as_formulas=True))
    return as_formulas_give(predictor, predictions, from_1904)


def _as_formulas_see(names: list[str], inputs: Argument, headers: Argument | None, from_1904: bool) -> Table:
    """A table of the named columns with every row of the argument, even an empty one or a total."""
    rows = inputs.values()
    given, *more = headers.values() if headers else [[*names]]
    if more or len(given) != len(rows[0]):
        wanted = (
            "one header row of the same width" if headers else f"a column for each of {len(names)} inputs"
        )
        raise DataError(f"{inputs.address} has {len(rows[0])} columns, but needs {wanted}. Change the range.")
    columns = []
    namesakes = Counter(map(match_key, names))
    for name in names:
        key = match_key if namesakes[match_key(name)] == 1 else as_text  # d is not D where both are inputs
        keys = list(map(key, given))
        if keys.count(key(name)) != 1:
            raise DataError(f'The headers of {inputs.address} must name "{name}" once. Change the range.')
        index = keys.index(key(name))
        columns.append(column_of(name, index + 1, [row[index] for row in rows]))
    origin = Origin(_COMPUTED, "sheet", from_1904=from_1904)
    return Table(origin, tuple(columns), 0, np.arange(len(rows)) + 1, {})
