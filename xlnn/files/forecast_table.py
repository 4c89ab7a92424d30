"""A saved forecast's next periods, or their totals, as a table."""

from collections.abc import Iterator, Sequence

from xlnn.errors import OptionError
from xlnn.files.result_table import ColumnsTable
from xlnn.job import Outlook, Trained, totals_of
from xlnn.messages import Option, counted, listed, quoted
from xlnn.model import SECONDS_A_DAY, Coding, InputColumn, Kind, Series
from xlnn.option_types import NONE
from xlnn.options import TrainOptions
from xlnn.sheets import ResultColumn, as_typed, prediction_headers, prediction_styles, styles
from xlnn.tables import loose_key


class ForecastTable(ColumnsTable):
    """The inputs, or for totals the time and any group, and then the columns of `predict --interval`."""

    def __init__(self, trained: Trained, horizon: object = None, by: str | None = None) -> None:
        predictor = trained.predictor
        coding = predictor.coding
        outlook = trained.outlook
        periods = TrainOptions.parse({"horizon": horizon}).horizon
        if outlook is None:
            raise OptionError(_why_no_forecast(coding))
        grouping = None if by is None else _grouping(coding, outlook, by)
        future = outlook.future(periods)
        predictions = predictor.predict(future.inputs)
        amounts = predictions.outputs
        intervals = predictions.intervals
        notes = predictions.notes
        shown: Sequence[int] = range(len(coding.inputs))
        if by is not None:
            totals = totals_of(predictor, outlook, future, predictions, grouping)
            future = future.take(totals.rows)
            amounts = totals.amounts
            intervals = totals.intervals
            notes = totals.notes
            shown = [index for index in shown if index in (grouping, *outlook.timeline.indices)]

        has_intervals = intervals is not None
        results = amounts.T.tolist() + ([] if intervals is None else intervals.T.tolist())
        results.append([note or None for note in notes])
        headers = prediction_headers(predictor, coding.input_names, has_intervals)
        columns = [_input_column(coding.inputs[index], future.inputs[index]) for index in shown]
        columns += map(ResultColumn, headers, results, prediction_styles(predictor, has_intervals))
        super().__init__(columns)
        self.notes = list(_notes(outlook, periods, future.periods, has_intervals))


def _notes(outlook: Outlook, wanted: int | None, periods: int, has_intervals: bool) -> Iterator[str]:
    if wanted and periods < wanted:
        yield f"The table's planned rows reach only {counted(periods, 'period')} ahead."
    if outlook.unnamed_series:
        yield f"This leaves out {outlook.unnamed_series:,} series whose labels the network does not store."
    if not has_intervals:
        yield "There are no intervals, as these need a test on the latest rows."


def _why_no_forecast(coding: Coding) -> str:
    if coding.time_index is None:
        return "This network has no time to forecast along. Train it on a table with a date, or use predict."
    return (
        "This network holds no periods to forecast. If it needs a price or another input, use predict, or "
        "train it on a table that ends in planned rows with a blank target. If it is from an older xlnn, "
        "train again."
    )


def _grouping(coding: Coding, outlook: Outlook, by: str) -> int | None:
    """The index of the input to give totals by, or None for the grand total."""
    names = {coding.inputs[index].name: index for index in outlook.groupings}
    for name, index in names.items():
        if loose_key(name) == loose_key(by):
            return index
    if loose_key(by) == NONE:
        return None
    raise OptionError(
        Option("by"),
        f" takes a column that never changes within a series, or {NONE} for the grand total, "
        f"not {quoted(by)}.",
        f" Those are {listed(list(names))}." if names else " This forecast has no such column.",
    )


def _input_column(column: InputColumn, series: Series) -> ResultColumn:
    values = as_typed(column, series)
    if column.kind is not Kind.DATE:
        return ResultColumn(column.name, values, None)
    half_second = 0.5 / SECONDS_A_DAY  # a date is cut to whole seconds
    dates = [value + half_second if isinstance(value, float) else value for value in values]
    return ResultColumn(column.name, dates, styles.DATE)
