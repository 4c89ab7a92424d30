"""The Predict sheet: a few made-up rows with the worksheet functions filled in."""

from dataclasses import dataclass, replace

from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Task
from xlnn.predictor import Predictions, Predictor
from xlnn.sheets import styles
from xlnn.sheets.block import predicting_part
from xlnn.sheets.network_sheet import NETWORK_SHEET
from xlnn.sheets.prediction_columns import input_style, series_of, target_style
from xlnn.sheets.sheet import Area, Choices, Formula, Sheet, Style
from xlnn.values import Value, as_text

_VARIED_INPUTS = 4
ENDS = ("90% low", "90% high")
_NOTE_WIDTH = 36
_RIGHT = Style(align="right")
_HINTS = (
    "Type or paste your own rows over the yellow cells, and fill the formulas down.",
    "The first row is typical; each of the others changes one input.",
    "These functions need Microsoft 365, Excel 2024 or Excel on the web.",
    "In any other spreadsheet, use the calculator on the Network sheet.",
)


@dataclass(frozen=True)
class _Result:
    """A column of formulas. `source` has {} for the function's arguments."""

    header: str
    source: str
    values: list[Value]
    style: Style | None = None


def predict_sheet(predictor: Predictor, name: str, block: Area) -> Sheet:
    """`block` is the area of the Network sheet that `name` refers to."""
    inputs, sheet = predictor.coding.inputs, Sheet("Predict", frozen_rows=1)
    varied = [None, *[column for column in inputs if column.high > column.low][:_VARIED_INPUTS]]
    numbers = [
        [_other(column) if column is changed else column.typical for changed in varied] for column in inputs
    ]
    results = _results(predictor, predictor.predict_inputs(list(map(series_of, inputs, numbers))))
    headers = [column.name for column in inputs] + [result.header for result in results]
    sheet.append([headers], styles.HEADER)
    entries = Area(1, 0, len(varied), len(inputs))
    _add_entries(sheet, predictor, numbers, block)
    sheet.styles.append((entries, styles.ENTRY))
    arguments = [f"{name},{replace(entries, row=row, rows=1)}" for row in range(1, len(varied) + 1)]
    for place, result in enumerate(results, len(inputs)):
        pairs = zip(arguments, result.values, strict=True)
        cells = [[Formula(result.source.format(text), value, is_array=True)] for text, value in pairs]
        sheet.put(1, place, cells, result.style)
    sheet.styles += [
        (replace(entries, column=len(inputs), columns=len(predictor.coding.targets)), styles.RESULT),
        (Area(0, 0, len(varied) + 1, len(headers) - 1), _RIGHT),
    ]
    sheet.widths = styles.fitted_widths([row[:-1] for row in sheet.rows])
    sheet.widths.append((Area(0, len(headers) - 1), _NOTE_WIDTH))
    # Beside the table, as pasted rows would run into anything under it.
    sheet.put(1, len(headers) + 1, [[hint] for hint in _HINTS], styles.REMARK)
    return sheet


def _add_entries(sheet: Sheet, predictor: Predictor, numbers: list[list[float]], block: Area) -> None:
    inputs, cells_of = predictor.coding.inputs, replace(predicting_part(predictor), corner=block)
    labels = [cells_of.labels(predictor.coding, place) for place in range(len(inputs))]
    for place, (column, source) in enumerate(zip(inputs, labels, strict=True)):
        cells = [[replace(column, typical=number).typical_value] for number in numbers[place]]
        area = sheet.put(1, place, cells, input_style(column))
        if source:
            sheet.choices.append(Choices(area, source, NETWORK_SHEET))


def _other(column: InputColumn) -> float:
    """The end of the column's range that is further from typical."""
    return column.high if column.high - column.typical >= column.typical - column.low else column.low


def _results(predictor: Predictor, predictions: Predictions) -> list[_Result]:
    targets, outputs = predictor.coding.targets, predictions.outputs
    results = [
        _Result(
            f"predicted {target.name}",
            _part("NNPREDICT", place, len(targets)),
            [values[place] for values in predictions.values],
            target_style(predictor, place),
        )
        for place, target in enumerate(targets)
    ]
    if predictor.coding.task is Task.MANY_CLASSES:
        results.append(
            _Result("its probability", "MAX(NNPROBA({}))", outputs.max(axis=1).tolist(), styles.PROBABILITY)
        )
    for place, target in enumerate(targets):
        if predictor.coding.task is Task.TWO_CLASSES:
            header, source = (
                f"P({target.name}={as_text(target.labels[-1])})",
                _part("NNPROBA", place, len(targets)),
            )
            results.append(_Result(header, source, outputs[:, place].tolist(), styles.PROBABILITY))
        elif predictions.intervals is not None:
            for end, header in enumerate(ENDS, 2 * place):
                header = header if len(targets) == 1 else f"{target.name} {header}"
                source, ends = (
                    _part("NNINTERVAL", end, 2 * len(targets)),
                    predictions.intervals[:, end].tolist(),
                )
                results.append(replace(results[place], header=header, source=source, values=ends))
    return [*results, _Result("note", "NNCHECK({})", list(predictions.notes), styles.WARNING)]


def _part(function: str, place: int, count: int) -> str:
    """One value of a function that gives `count` of them, so that filling down never meets a spill."""
    return f"{function}({{}})" if count == 1 else f"INDEX({function}({{}}),1,{place + 1})"
