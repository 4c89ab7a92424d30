"""The Forecast sheet: the periods to come with their predictions, and charts of the past and the future."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, product

import numpy as np

from xlnn.job import Outlook, PastLine, SeriesRows, past_line
from xlnn.model import InputColumn, Kind, Predictions, Predictor, Series
from xlnn.sheets import styles
from xlnn.sheets.forecast_chart import ForecastFigure, add_chart
from xlnn.sheets.network_sheet import NETWORK_SHEET
from xlnn.sheets.prediction_columns import (
    RowFormula,
    add_results,
    input_style,
    result_columns,
)
from xlnn.sheets.report.page import number_cell, short
from xlnn.sheets.row_formulas import row_cells
from xlnn.sheets.sheet import Area, Sheet, Style
from xlnn.values import Value

Sources = Callable[[Area, Predictions], list[RowFormula]]
"""The formulas beside a row of inputs, from its cells and the predictions of all rows."""

FORECAST_SHEET = "Forecast"
MOST_CHARTS = 4

_CHART_ROWS = 19
_CHART_COLUMNS = 9
_FIRST_CHART_ROW = 4
_NOTE_WIDTH = 30
_TIME_WIDTH = 17
_NUMBERS_COLUMNS = 4
"""For each chart."""
_LONGEST_LABEL = 60


def classic_formulas(predictor: Predictor, block: Area) -> Sources:
    """The Predict sheet's formulas, which need no LAMBDA. `block` is on the Network sheet."""
    return partial(row_cells, predictor, NETWORK_SHEET, block)


def function_calls(predictor: Predictor, name: str) -> Sources:
    """Calls of the worksheet functions, each giving one value, so that filling down never meets a spill."""
    targets = len(predictor.coding.targets)
    counts = {"NNPREDICT": targets, "NNINTERVAL": 2 * targets if predictor.intervals else 0, "NNCHECK": 1}

    def sources(inputs: Area, predictions: Predictions) -> list[RowFormula]:
        calls = []
        for function, count in counts.items():
            call = f"{function}({name},{inputs})"
            if count == 1:
                calls.append(call)
            else:
                calls += [f"INDEX({call},1,{index + 1})" for index in range(count)]
        return [RowFormula(call, is_array=True) for call in calls]

    return sources


def forecast_sheet(
    predictor: Predictor, outlook: Outlook, sources: Sources | None, shows_actual: bool = False
) -> Sheet:
    """Without `sources`, the predictions are values. `shows_actual` charts the table's own rows."""
    sheet = Sheet(FORECAST_SHEET, frozen_rows=1)
    columns = predictor.coding.inputs
    targets = len(predictor.coding.targets)
    future = outlook.future().on_sheet()
    predictions = predictor.predict(future.inputs)
    results = result_columns(predictor, predictions)
    sheet.append([predictor.coding.input_names], styles.HEADER)
    for index, (column, series) in enumerate(zip(columns, future.inputs, strict=True)):
        cells = sheet.put(1, index, ([cell] for cell in as_typed(column, series)), input_style(column))
    inputs = Area(1, 0, 1, len(columns))
    first = Area(1, len(columns))
    predicted = replace(first, rows=cells.rows, columns=targets)
    working = add_results(sheet, results, sources(inputs, predictions) if sources else [], predicted)
    beside = working.last_column + 2
    note = first.column + len(results) - 1
    sheet.styles += [
        (replace(inputs, rows=cells.rows), styles.ENTRY),
        (Area(0, 0, cells.rows + 1, note), Style(align="right")),
        (Area(0, note), Style(align="center")),
    ]
    sheet.widths = styles.fitted_widths([row[:note] for row in sheet.rows])
    sheet.widths += [(Area(0, note), _NOTE_WIDTH), (working, styles.HIDDEN), (Area(0, beside - 1), 2)]
    sheet.widths.append((_chart_numbers(beside), _TIME_WIDTH))
    timeline = outlook.timeline
    if timeline.step < 1 or timeline.date_parts:
        sheet.widths.append((Area(0, timeline.index), _TIME_WIDTH))

    past = _add_charts(sheet, predictor, outlook, future, predictions, beside, shows_actual)
    sheet.put(1, beside, [[hint] for hint in _hints(past, bool(sources))], styles.REMARK)
    sheet.print_area = Area(
        0, 0, max(cells.rows, sheet.charts[-1].area.last_row) + 1, beside + _CHART_COLUMNS
    )
    return sheet


def _add_charts(
    sheet: Sheet,
    predictor: Predictor,
    outlook: Outlook,
    future: SeriesRows,
    predictions: Predictions,
    left: int,
    shows_actual: bool,
) -> PastLine | None:
    """Those of the largest series, under each other from the column `left`. Returns the last one's past."""
    columns = predictor.coding.inputs
    targets = len(predictor.coding.targets)
    timeline = outlook.timeline
    is_position = not (columns[timeline.index].spellings or timeline.per_year or timeline.date_parts)
    past = outlook.latest()
    charted = islice(product(range(future.series_count), range(targets)), MOST_CHARTS)
    for number, (series, target) in enumerate(charted):
        rows = future.rows_of(series)
        figure = ForecastFigure(
            _title(predictor, outlook, future.take(rows), target),
            predictor.coding,
            timeline,
            target,
            past_line(predictor, past.take(past.rows_of(series)), shows_actual) if past else None,
            future.times[rows],
            predictions.outputs[rows],
            None if predictions.intervals is None else predictions.intervals[rows],
        )
        times = Area(1 + rows.start, timeline.index, len(figure.times))
        low = targets + 2 * target
        offsets = [target, low, low + 1][: len(figure.lines)]
        add_chart(
            sheet,
            figure,
            area=Area(_FIRST_CHART_ROW + number * (_CHART_ROWS + 1), left, _CHART_ROWS, _CHART_COLUMNS),
            lines=[replace(times, column=len(columns) + offset) for offset in offsets],
            free=_chart_numbers(left).cell(_NUMBERS_COLUMNS * number),
            times=times if is_position else None,
        )
    return figure.past


def _chart_numbers(left: int) -> Area:
    """The columns, beyond the charts, for the numbers that they draw."""
    return Area(0, left + _CHART_COLUMNS + 1, 1, _NUMBERS_COLUMNS * MOST_CHARTS)


def as_typed(column: InputColumn, series: Series) -> list[Value]:
    """The series as a user would type it: labels, text such as Q1 2025 if the table had it, or numbers."""
    spelled: dict[float, Value]
    if series.labels:
        spelled = dict(enumerate(series.labels))
    else:
        spelled = {number: text for text, number in reversed(column.spellings)}
    convert = bool if column.kind is Kind.LOGICAL else number_cell
    return [
        None if np.isnan(number) else spelled.get(number, convert(number))
        for number in series.numbers.tolist()
    ]


def _title(predictor: Predictor, outlook: Outlook, rows: SeriesRows, target: int) -> str:
    coding = predictor.coding
    labels = [as_typed(coding.inputs[key], rows.inputs[key])[0] for key in outlook.timeline.keys]
    return ", ".join(short(name, _LONGEST_LABEL) for name in (coding.targets[target].name, *labels))


def _hints(past: PastLine | None, is_live: bool) -> list[str]:
    how = (
        "Type other periods over the yellow cells, or fill the whole last row down for more."
        if is_live
        else "These are values, as this Excel has no LAMBDA. Click Predict for other periods."
    )
    if past is None:
        return [how]
    if past.is_actual:
        return [how, "The past is your own rows, which whoever gets this workbook can read."]
    return [how, "The past is the fitted curve. Train with Show rows to chart the actual one."]
