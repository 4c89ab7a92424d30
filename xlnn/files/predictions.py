"""A table with its predictions, and with the reasons for them."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from xlnn.arrays import Floats
from xlnn.errors import OptionError
from xlnn.files.result_table import ResultTable, as_date
from xlnn.files.xlsx_table import FormattedNumber
from xlnn.messages import Option
from xlnn.model import Kind, Predictions, Predictor, Task, explain
from xlnn.plan import read_inputs
from xlnn.sheets import (
    contribution_style,
    explanation_headers,
    free_headers,
    prediction_cells,
    prediction_headers,
    prediction_styles,
)
from xlnn.tables import Cell, Table, is_blank, shown

# Not +44123, 1E5, 00.5 or a whole number of over 15 digits, which a cell would change.
_FITS_A_NUMBER_CELL = re.compile(
    r"-?(?:[0-9]{1,15}|(?:0|[1-9][0-9]{0,14})?[.,][0-9]+(?:[eE][-+]?[0-9]+)?|[1-9][eE][-+][0-9]+)"
)
_DIGITS_WITH_EXPONENT = 12
_HIDDEN_BY_GENERAL = re.compile(
    rf"-?(?:[0-9]{{{_DIGITS_WITH_EXPONENT},}}|[0-9]*[.,](?P<decimals>[0-9]{{0,14}}0))"
)
_ROUNDING = 1e-9
"""A contribution under this share of the row's largest figure is only rounding."""


class PredictedTable(ResultTable):
    """Every row of a table in order, with its own columns and then its predictions."""

    def __init__(
        self,
        predictor: Predictor,
        table: Table,
        intervals: bool = False,
        contributions: bool = False,
        reasons: int | None = None,
        target: int = 0,
    ) -> None:
        """`target` is the index of the one that any contributions and reasons are for."""
        self._predictor = predictor
        self._table = table
        self._intervals = intervals
        self._target = target
        self._reason_count = 0 if reasons is None else reason_count(predictor, reasons)
        self._predictions = predictor.predict(read_inputs(table, predictor.coding))
        checks = self._predictions.checks
        self.checks = checks
        self.refused = int(checks.refused.sum())
        self.warned = int(np.sum((checks.flaws.any(axis=1) | checks.unusual) & ~checks.refused))
        """How many rows have a prediction, but inputs that cast doubt on it. A bound casts none."""

        nothing = np.empty((len(table), 0))
        self._explained = explain(predictor, checks, target) if contributions or reasons else nothing
        self._contributions = self._explained if contributions else nothing

        self.header = [*table.header, *prediction_headers(predictor, table.names, intervals)]
        reason_headers = [f"reason {index + 1}" for index in range(self._reason_count)]
        self.header += free_headers(reason_headers, map(shown, self.header))
        self._looks = [None] * len(table.names) + prediction_styles(predictor, intervals)
        self._looks += [None] * self._reason_count
        if contributions:
            self.header += explanation_headers(predictor, map(shown, self.header))
            self._looks += [contribution_style(predictor, target)] * self._contributions.shape[1]

    def __len__(self) -> int:
        return len(self._table)

    def _lines(self, are_typed: bool) -> Iterable[Sequence[Cell]]:
        return self._rows(self._typed_rows() if are_typed else self._table.rows())

    def _typed_rows(self) -> Iterator[Sequence[Cell]]:
        """A text file's numbers become number cells, but a column of codes stays text."""
        table = self._table
        coding = self._predictor.coding
        if not table.reread:
            yield from table.typed_rows()
            return
        amounts = {table.find(column.name) for column in coding.number_columns.values()}
        amounts |= {table.find(column.name) for column in coding.targets if not column.labels}
        codes = _codes_among(
            table, [index for index, column in enumerate(table.columns) if column not in amounts]
        )
        for texts, cells in zip(table.rows(), table.typed_rows(), strict=True):
            row = list(map(_as_written, cells, texts))
            for index in codes:
                row[index] = texts[index]
            yield row

    def _rows(self, originals: Iterable[Sequence[Cell]]) -> Iterator[Sequence[Cell]]:
        dates = [target.kind is Kind.DATE for target in self._predictor.coding.targets]
        if self._intervals:
            dates += [is_date for is_date in dates for _ in ("low", "high")]
        date_indices = [index for index, is_date in enumerate(dates) if is_date]
        added = prediction_cells(self._predictor, self._predictions, self._intervals)
        lines = zip(originals, added, self._reasons(), self._contributions, strict=True)
        for cells, results, reasons, contributions in lines:
            row: list[Cell] = [*cells, *results, *reasons, *[None] * (self._reason_count - len(reasons))]
            row += (None if math.isnan(number) else number for number in contributions.tolist())
            for index in date_indices:
                row[len(cells) + index] = as_date(results[index])
            yield row

    def _reasons(self) -> Iterable[list[str]]:
        if not self._reason_count:
            return itertools.repeat([], len(self._table))
        return reasons_for(
            self._predictor, self._table, self._predictions, self._explained, self._target, self._reason_count
        )


def reason_count(predictor: Predictor, asked: int) -> int:
    """A row has at most as many reasons as there are inputs."""
    if asked < 1:
        raise OptionError(Option("reasons"), f' takes a whole number from 1, not "{asked}".')
    return min(asked, len(predictor.coding.inputs))


def reasons_for(
    predictor: Predictor, table: Table, predictions: Predictions, explained: Floats, target: int, count: int
) -> Iterator[list[str]]:
    """For each row, up to `count` texts such as "Income = 23000", the strongest first.

    `explained` is what `explain` gives for that target. An input that pushes the other way is no reason.
    """
    coding = predictor.coding
    contributions = explained[:, 1:]
    if coding.task is Task.REGRESSION:  # towards the side of the typical prediction that the row is on
        contributions = contributions * np.where(contributions.sum(axis=1, keepdims=True) < 0, -1, 1)
    elif coding.task is Task.TWO_CLASSES:
        contributions = contributions * (2 * predictor.classes(predictions.outputs)[:, [target]] - 1)
    is_reason = contributions > _ROUNDING * np.abs(explained).max(axis=1, keepdims=True)
    strongest = np.argsort(-contributions, axis=1, kind="stable")[:, :count]
    names = coding.input_names
    positions = [table.columns.index(table.column(name)) for name in names]
    for cells, indices, are_reasons in zip(table.rows(), strongest.tolist(), is_reason, strict=True):
        yield [_with_value(names[index], cells[positions[index]]) for index in indices if are_reasons[index]]


def _with_value(name: str, cell: Cell) -> str:
    return f"{name} is blank" if is_blank(cell) else f"{name} = {shown(cell).strip()}"


def _codes_among(table: Table, indices: Sequence[int]) -> set[int]:
    """Those of a text file's columns that have a number which a cell would change."""
    if not indices:
        return set()
    return {
        index
        for texts, cells in zip(table.rows(), table.typed_rows(), strict=True)
        for index in indices
        if isinstance(cells[index], float) and not _FITS_A_NUMBER_CELL.fullmatch(str(texts[index]).strip())
    }


def _as_written(cell: Cell, text: Cell) -> Cell:
    """Excel's General format would show 1.10 as 1.1, and twelve digits with an exponent."""
    if not isinstance(cell, float):
        return cell
    text = str(text).strip()
    may_be_hidden = text.endswith("0") or len(text) >= _DIGITS_WITH_EXPONENT  # which spares most the pattern
    if not may_be_hidden or not (found := _HIDDEN_BY_GENERAL.fullmatch(text)):
        return cell
    number = FormattedNumber(cell)
    number.number_format = "0." + "0" * len(found["decimals"]) if found["decimals"] else "0"
    return number
