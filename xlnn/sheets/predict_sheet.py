"""The Predict sheet: a few made-up rows, and formulas ready for a thousand of the user's own."""

from collections.abc import Sequence
from dataclasses import replace

from xlnn.model import InputColumn, Predictor, Series
from xlnn.sheets import styles
from xlnn.sheets.block import predicting_part
from xlnn.sheets.example_row import far_end
from xlnn.sheets.network_sheet import NETWORK_SHEET
from xlnn.sheets.prediction_columns import (
    ResultColumn,
    add_results,
    free_headers,
    input_style,
    result_columns,
)
from xlnn.sheets.row_formulas import row_cells
from xlnn.sheets.sheet import Area, Choices, Sheet, Style

READY_ROWS = 1000

_MOST_FORMULAS = 200_000
"""A network that needs a working cell for each of very many inputs gets fewer rows."""
_VARIED_INPUTS = 4
_MOST_CLASSES = 8
"""With more, only the predicted class's probability is shown, as each one works the network out again."""
_PRINTED_ROWS = 30
"""Empty rows have formulas too, and would print as dozens of blank pages."""
_NOTE_WIDTH = 44
_RIGHT = Style(align="right")


def predict_sheet(predictor: Predictor, name: str, block: Area) -> Sheet:
    """The Predict sheet. `block` is the area of the Network sheet that `name` refers to."""
    inputs = predictor.coding.inputs
    sheet = Sheet("Predict", frozen_rows=1)
    examples = _example_inputs(inputs)
    rows = len(examples[0].numbers)
    entries = Area(1, 0, 1, len(inputs))
    predictions = predictor.predict(examples)
    every_class = len(predictor.coding.targets[0].labels) <= _MOST_CLASSES
    results = result_columns(predictor, predictions)
    if not every_class:
        header = f"P({predictor.coding.targets[0].name}=predicted)"
        results[1:-1] = [ResultColumn(header, predictions.outputs.max(axis=1).tolist(), styles.PROBABILITY)]
    first = Area(1, len(inputs))
    note = len(inputs) + len(results) - 1
    formulas = row_cells(predictor, NETWORK_SHEET, block, entries, predictions, every_class)
    ready_rows = min(READY_ROWS, _MOST_FORMULAS // len(formulas))
    own = len(inputs) + len(formulas)
    placed = replace(predicting_part(predictor), corner=block.cell(0))
    [own_header] = free_headers(["ID"], predictor.coding.input_names)
    sheet.append([predictor.coding.input_names], styles.HEADER)
    sheet.put(0, own, [[own_header]], styles.HEADER)
    for index, column in enumerate(inputs):
        sheet.put(1, index, [[column.value_of(number)] for number in examples[index].numbers.tolist()])
        cells = Area(1, index, ready_rows)
        if style := input_style(column):
            sheet.styles.append((cells, style))
        if choices := placed.labels(predictor.coding, index):
            sheet.choices.append(Choices(cells, choices, NETWORK_SHEET))
    predicted = replace(first, rows=ready_rows, columns=len(predictor.coding.targets))
    working = add_results(sheet, results, formulas, predicted)
    sheet.styles += [
        (replace(entries, rows=rows), styles.ENTRY),
        (Area(1, own, rows), styles.ENTRY),
        (Area(0, 0, rows + 1, note), _RIGHT),
        (Area(1, len(inputs), ready_rows, note - len(inputs)), _RIGHT),
    ]
    sheet.widths = styles.fitted_widths([row[:note] for row in sheet.rows[: rows + 1]])
    sheet.widths += [
        (Area(0, note), _NOTE_WIDTH),
        (working, styles.HIDDEN),
        (Area(0, own), styles.NUMBER_WIDTH),
    ]
    sheet.print_area = Area(0, 0, 1 + _PRINTED_ROWS, own + 1)
    sheet.landscape = True
    # Beside the table, as pasted rows would run into anything under it.
    hints = _hints(name, entries, ready_rows, own_header)
    sheet.put(1, own + 2, [[hint] for hint in hints], styles.REMARK)
    return sheet


def _example_inputs(columns: Sequence[InputColumn]) -> list[Series]:
    """The typical row, and then a few rows with one input each at its far end."""
    variable = [column for column in columns if far_end(column) != column.typical]
    varied = [None, *variable[:_VARIED_INPUTS]]
    return [
        column.series([far_end(column) if column is changed else column.typical for changed in varied])
        for column in columns
    ]


def _hints(name: str, entries: Area, ready_rows: int, own_header: str) -> list[str]:
    return [
        f"Type or paste up to {ready_rows:,} rows from A2. For more, fill the whole last row down.",
        f"The first row is typical, and each other changes one input. {own_header} is yours to fill.",
        f"The first {_PRINTED_ROWS} rows print. For more, set Page Layout > Print Area.",
        "These formulas need no add-in and no LAMBDA. The short way, in Microsoft 365, is:",
        f"=NNPREDICT({name}, {entries.a1()})",
    ]
