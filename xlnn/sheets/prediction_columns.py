"""The columns that a prediction adds beside a table, and how they and the inputs look."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap, zip_longest
from typing import NamedTuple

from xlnn.model import (
    TIME_OF_DAY,
    CategoryColumn,
    Coding,
    DateParts,
    InputColumn,
    Kind,
    Part,
    Predictions,
    Predictor,
    Task,
    TimeColumn,
)
from xlnn.sheets import styles
from xlnn.sheets.sheet import Area, Formula, Sheet, Style
from xlnn.values import Label, Value, as_text, free_name, match_key


def prediction_headers(predictor: Predictor, taken: Iterable[str] = (), intervals: bool = False) -> list[str]:
    """The headers of `prediction_cells`, each numbered if the table already has one like it."""
    return free_headers([*result_headers(predictor.coding, intervals), "note"], taken)


def result_headers(coding: Coding, intervals: bool) -> list[str]:
    targets = coding.targets
    headers = [f"predicted {target.name}" for target in targets]
    headers += [f"P({target.name}={as_text(label)})" for target in targets for label in target.labels]
    if intervals:
        headers += [f"predicted {target.name} {end}" for target in targets for end in ("low", "high")]
    return headers


def explanation_headers(predictor: Predictor, taken: Iterable[str]) -> list[str]:
    inputs = predictor.coding.input_names
    return free_headers(["typical prediction", *(f"contribution of {name}" for name in inputs)], taken)


def free_headers(headers: Iterable[str], taken: Iterable[str]) -> list[str]:
    def free(header: str) -> str:
        name = free_name(header, lambda number: f"{header} ({number})", lambda name: match_key(name) in keys)
        keys.add(match_key(name))
        return name

    keys = set(map(match_key, taken))
    return list(map(free, headers))


def prediction_styles(predictor: Predictor, intervals: bool = False) -> list[Style | None]:
    """How to show each of `prediction_cells`."""
    targets = predictor.coding.targets
    amounts = [target_style(predictor, index) for index in range(len(targets))]
    shares = [styles.PROBABILITY for target in targets for _ in target.labels]
    ends = [style for style in amounts for _ in ("low", "high")] if intervals else []
    return [*amounts, *shares, *ends, None]


def prediction_cells(
    predictor: Predictor, predictions: Predictions, intervals: bool = False
) -> Iterator[list[Label | None]]:
    """For each row: its predictions, each class's probability or each interval, and its note."""
    for row, values in enumerate(predictions.values):
        numbers: list[float] = []
        if predictor.coding.task is Task.TWO_CLASSES:
            numbers = [
                share for positive in predictions.outputs[row].tolist() for share in (1 - positive, positive)
            ]
        elif predictor.coding.task is Task.MANY_CLASSES:
            numbers = predictions.outputs[row].tolist()
        elif intervals and predictions.intervals is not None:
            numbers = predictions.intervals[row].tolist()
        shown = [None] * len(numbers) if values[0] is None else numbers
        yield [*values, *shown, predictions.notes[row] or None]


class ResultColumn(NamedTuple):
    header: str
    values: Sequence[Value]
    style: Style | None


def result_columns(predictor: Predictor, predictions: Predictions) -> list[ResultColumn]:
    """The columns beside a sheet's inputs: `prediction_cells`, with any intervals."""
    intervals = bool(predictor.intervals)
    headers = prediction_headers(predictor, predictor.coding.input_names, intervals)
    values = zip(*prediction_cells(predictor, predictions, intervals), strict=True)
    looks = [*prediction_styles(predictor, intervals)[:-1], styles.WARNING]
    return list(starmap(ResultColumn, zip(headers, values, looks, strict=True)))


class RowFormula(NamedTuple):
    """A formula to fill down beside the inputs."""

    source: str
    is_array: bool = False
    values: Sequence[Value] = ()
    """For a working cell, its results in the first rows."""


def add_results(
    sheet: Sheet, columns: Sequence[ResultColumn], formulas: Sequence[RowFormula], cells: Area
) -> Area:
    """Fill the rows of `cells` and head them. With no formulas, the results are values.

    Formulas beyond the columns' own are working cells. Their columns are returned, for the caller to hide.
    """
    working = [
        ResultColumn(f"working {number}", formula.values, None)
        for number, formula in enumerate(formulas[len(columns) :], 1)
    ]
    for position, (column, formula) in enumerate(zip_longest([*columns, *working], formulas), cells.column):
        sheet.put(0, position, [[column.header]], styles.HEADER)
        if formula:
            values = ["" if value is None else value for value in column.values]
            values += [""] * (cells.rows - len(values))
            first = Formula(formula.source, None, formula.is_array)
            sheet.fill_down(cells.row, position, first, values, column.style)
        else:
            sheet.put(cells.row, position, ([value] for value in column.values), column.style)
    sheet.styles += [(Area(0, cells.column, 1, len(columns)), styles.RESULT), (cells, styles.LABEL)]
    return Area(0, cells.column + len(columns), 1, len(working))


def input_style(column: InputColumn) -> Style | None:
    labels = column.labels if isinstance(column, CategoryColumn) else ()
    if any(isinstance(label, str) and not label[:1].isalpha() for label in labels):
        return styles.TEXT  # or 007 and 1-2, once typed or picked, would be a number and a date
    if isinstance(column, TimeColumn) and column.kind is Kind.NUMBER:
        return _time_style(column)
    if any(coded.kind == TIME_OF_DAY for coded in column.coded) and not _leading_part(column):
        return styles.DATE_AND_TIME
    return {Kind.DATE: styles.DATE, Kind.LOGICAL: styles.LOGICAL}.get(column.kind)


def _time_style(column: TimeColumn) -> Style | None:
    """For a time that is kept as numbers, or a part of one."""
    if any(text[:1].isdigit() for text, _ in column.spellings):
        return styles.TEXT  # or 1-2022, once typed, would be a date
    if 0 <= column.low < column.high < 1:
        return Style(number_format="hh:mm")
    formats = {Part.SECONDS: "0", Part.MILLISECONDS: "0", Part.YEAR_POINT_MONTH: "0.00"}
    part = _leading_part(column)
    return Style(number_format=formats[part]) if part in formats else None


def _leading_part(column: InputColumn) -> Part | None:
    join = column.join if isinstance(column, TimeColumn) else None
    return join.parts[0][1].part if isinstance(join, DateParts) else None


def target_style(predictor: Predictor, index: int) -> Style | None:
    if predictor.coding.task is not Task.REGRESSION:
        return None
    if predictor.coding.targets[index].kind is Kind.DATE:
        return styles.DATE
    return styles.amounts(predictor.network.outputs.scale[index])


def contribution_style(predictor: Predictor, index: int) -> Style:
    is_amount = predictor.coding.task is Task.REGRESSION
    return styles.amounts(predictor.network.outputs.scale[index]) if is_amount else styles.PROBABILITY
