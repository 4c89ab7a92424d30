"""The Predict sheet: a few made-up rows, and formulas ready for a thousand of the user's own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap, zip_longest
from typing import NamedTuple

from xlnn.columns.coding import InputColumn
from xlnn.predictor import Predictions, Predictor
from xlnn.sheets import styles
from xlnn.sheets.network_sheet import NETWORK_SHEET
from xlnn.sheets.prediction_columns import (
    free_headers,
    input_style,
    prediction_cells,
    prediction_headers,
    prediction_styles,
    working_headers,
)
from xlnn.sheets.row_formulas import RowFormulas
from xlnn.sheets.sheet import Area, Choices, Formula, Sheet, Style
from xlnn.values import Value

READY_ROWS = 1000

_VARIED_INPUTS = 4
_MOST_CLASSES = 8
"""With more, only the predicted class's probability is shown, as each one works the network out again."""
_PRINTED_ROWS = 30
"""Empty rows have formulas too, and would print as dozens of blank pages."""
_NOTE_WIDTH = 44
_RIGHT = Style(align="right")


class _Result(NamedTuple):
    header: str
    source: str
    """For the first row."""
    values: Sequence[Value] | None
    style: Style | None


def predict_sheet(predictor: Predictor, name: str, block: Area) -> Sheet:
    """`block` is the area of the Network sheet that `name` refers to."""
    inputs, sheet = predictor.coding.inputs, Sheet("Predict", frozen_rows=1)
    varied = [None, *[column for column in inputs if column.high > column.low][:_VARIED_INPUTS]]
    numbers = [
        [_other(column) if column is changed else column.typical for changed in varied] for column in inputs
    ]
    entries = Area(1, 0, 1, len(inputs))
    formulas = RowFormulas(predictor, NETWORK_SHEET, block, entries, warns=True)
    predictions = predictor.predict_inputs(list(map(InputColumn.series, inputs, numbers)))
    results = _results(formulas, predictions, entries.cell(len(inputs)))
    headers = [*predictor.coding.input_names, *(result.header for result in results)]
    headers += free_headers(["ID"], headers)
    sheet.append([headers], styles.HEADER)
    for place, column in enumerate(inputs):
        sheet.put(1, place, [[replace(column, typical=number).typical_value] for number in numbers[place]])
        cells = Area(1, place, READY_ROWS)
        if style := input_style(column):
            sheet.styles.append((cells, style))
        if labels := formulas.block.labels(predictor.coding, place):
            sheet.choices.append(Choices(cells, labels, NETWORK_SHEET))
    for place, result in enumerate(results, len(inputs)):
        values = ["" if value is None else value for value in result.values or ()]
        values += [""] * (READY_ROWS - len(values))
        sheet.fill_down(
            1,
            place,
            Formula(result.source, None, is_array=True),
            values,
            result.style if result.values else styles.REMARK,
        )
    note = len(inputs) + sum(result.values is not None for result in results) - 1
    examples = replace(entries, rows=len(varied))
    sheet.styles += [
        (examples, styles.ENTRY),
        (replace(examples, column=len(headers) - 1, columns=1), styles.ENTRY),
        (Area(1, len(inputs), READY_ROWS, len(predictor.coding.targets)), styles.LABEL),
        (Area(0, len(inputs), 1, note + 1 - len(inputs)), styles.RESULT),
        (Area(0, 0, len(varied) + 1, note), _RIGHT),
        (Area(1, len(inputs), READY_ROWS, note - len(inputs)), _RIGHT),
    ]
    sheet.widths = styles.fitted_widths(sheet.rows[: len(varied) + 1])
    sheet.widths.append((Area(0, note), _NOTE_WIDTH))
    sheet.print_area, sheet.landscape = Area(0, 0, 1 + _PRINTED_ROWS, len(headers)), True
    # Beside the table, as pasted rows would run into anything under it.
    hints = [
        f"Type or paste up to {READY_ROWS:,} rows from A2. For more, fill the last row's formulas down.",
        f"The first row is typical, and each other changes one input. {headers[-1]} is yours to fill.",
        f"The first {_PRINTED_ROWS} rows print. For more, set Page Layout > Print Area.",
        "These formulas need no add-in and no LAMBDA. The short way, in Microsoft 365, is:",
        f"=NNPREDICT({name}, {entries.a1()})",
    ]
    sheet.put(1, len(headers) + 1, [[hint] for hint in hints], styles.REMARK)
    return sheet


def _other(column: InputColumn) -> float:
    """The end of the column's range that is further from typical."""
    return column.high if column.high - column.typical >= column.typical - column.low else column.low


def _results(formulas: RowFormulas, predictions: Predictions, first: Area) -> list[_Result]:
    predictor = formulas.predictor
    coding, intervals = predictor.coding, bool(predictor.intervals)
    headers = prediction_headers(predictor, coding.input_names, intervals)
    values: list[Sequence[Value]] = list(
        zip(*prediction_cells(predictor, predictions, intervals), strict=True)
    )
    looks = [*prediction_styles(predictor, intervals)[:-1], styles.WARNING]
    every_class = len(coding.targets[0].labels) <= _MOST_CLASSES
    if not every_class:
        headers[1:-1], looks[1:-1] = [f"P({coding.targets[0].name}=predicted)"], [styles.PROBABILITY]
        values[1:-1] = [predictions.outputs.max(axis=1).tolist()]
    sources = formulas.results(first, first.cell(len(headers)), every_class=every_class)
    headers += working_headers(len(sources) - len(headers))
    return list(starmap(_Result, zip_longest(headers, sources, values, looks)))
