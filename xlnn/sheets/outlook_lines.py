"""The block's lines on what to forecast, which only xlnn reads. They hold numbers, and so name no label."""

from collections.abc import Iterator, Mapping
from enum import StrEnum

import numpy as np

from xlnn.arrays import Floats, renumber
from xlnn.job import Outlook, SeriesRows
from xlnn.model import Coding, DateParts, Kind, PackedPeriod, YearAndPeriod
from xlnn.plan import Timeline

VALUES_A_LINE = 20
"""A list goes on in further lines, so that it does not widen the block."""


class OutlookPart(StrEnum):
    PERIODS = "Periods to forecast"
    STEP = "Step of the time"
    IS_REGULAR = "Has one row a period"
    IS_PLANNED = "Rows are planned"
    UNNAMED = "Series left out"
    KEYS = "Series by input column"
    GROUPINGS = "Totals by input column"
    CORRELATIONS = "Correlation of errors"
    LATEST = "Latest periods"
    ROW_COUNT = "Number of rows"
    ROWS = "Inputs of the rows"
    """Row after row. A label is its position among the column's, from 0."""


def outlook_lines(outlook: Outlook) -> Iterator[tuple[OutlookPart, list[float | None]]]:
    timeline = outlook.timeline
    parts = {
        OutlookPart.PERIODS: outlook.periods,
        OutlookPart.STEP: timeline.step,
        OutlookPart.IS_REGULAR: timeline.is_regular,
        OutlookPart.IS_PLANNED: outlook.is_planned,
        OutlookPart.UNNAMED: outlook.unnamed_series,
        OutlookPart.KEYS: np.add(timeline.keys, 1),
        OutlookPart.GROUPINGS: np.add(outlook.groupings, 1),
        OutlookPart.CORRELATIONS: () if outlook.correlations is None else outlook.correlations,
        OutlookPart.LATEST: timeline.times,
        OutlookPart.ROW_COUNT: len(outlook.rows.times),
        OutlookPart.ROWS: np.column_stack([series.numbers for series in outlook.rows.inputs]),
    }
    for part, numbers in parts.items():
        values = [
            None if np.isnan(number) else number for number in np.ravel(np.array(numbers, float)).tolist()
        ]
        for start in range(0, len(values), VALUES_A_LINE):
            yield part, values[start : start + VALUES_A_LINE]


def read_outlook(lines: Mapping[OutlookPart, Floats], coding: Coding) -> Outlook:
    """From each part's numbers, in which a blank is NaN. Raises ValueError if they are damaged."""

    def known(part: OutlookPart) -> Floats:
        return lines[part][~np.isnan(lines[part])]

    def whole(part: OutlookPart, low: int, high: float) -> list[int]:
        if not all(number.is_integer() and low <= number <= high for number in known(part).tolist()):
            raise ValueError(part)
        return list(map(int, known(part)))

    width = len(coding.inputs)
    [periods] = whole(OutlookPart.PERIODS, 1, 1e6)
    [is_regular] = whole(OutlookPart.IS_REGULAR, 0, 1)
    [is_planned] = whole(OutlookPart.IS_PLANNED, 0, 1)
    [unnamed] = whole(OutlookPart.UNNAMED, 0, 1e9)
    [count] = whole(OutlookPart.ROW_COUNT, 1, len(lines[OutlookPart.ROWS]))
    [step] = known(OutlookPart.STEP)
    keys = tuple(column - 1 for column in whole(OutlookPart.KEYS, 1, width))
    groupings = tuple(column - 1 for column in whole(OutlookPart.GROUPINGS, 1, width))
    correlations = known(OutlookPart.CORRELATIONS)
    latest = known(OutlookPart.LATEST)
    numbers = lines[OutlookPart.ROWS][: count * width].reshape(count, width).T
    are_labels_known = all(
        np.isin(np.nan_to_num(numbers[index]), range(len(column.labels))).all()
        for index, column in coding.category_columns.items()
    )
    is_sound = (
        step > 0
        and len(latest) > 1
        and (np.diff(latest) > 0).all()
        and ((correlations >= 0) & (correlations <= 1)).all()
    )
    if coding.time_index is None or not (is_sound and are_labels_known):
        raise ValueError(coding.input_names)

    inputs = tuple(column.series(own) for column, own in zip(coding.inputs, numbers, strict=True))
    labels = renumber(np.zeros(count), *(numbers[key] for key in keys))
    series = np.cumsum(np.diff(labels, prepend=labels[0]) != 0)
    return Outlook(
        _timeline(coding, coding.time_index, latest, step, bool(is_regular), keys),
        SeriesRows(inputs, coding.numbers(coding.time_index, inputs), series),
        bool(is_planned),
        periods,
        groupings,
        unnamed,
        correlations.reshape(1 + len(groupings), len(coding.targets)) if len(correlations) else None,
    )


def _timeline(
    coding: Coding, index: int, times: Floats, step: float, is_regular: bool, keys: tuple[int, ...]
) -> Timeline:
    """As much of it as tells the coming periods."""
    column = coding.time_columns[index]
    join = column.join
    return Timeline(
        index=index,
        period_index=join.period_index if isinstance(join, YearAndPeriod) else None,
        per_year=int(join.per_year) if isinstance(join, YearAndPeriod | PackedPeriod) else 0,
        is_dated=column.kind is Kind.DATE or isinstance(join, DateParts),
        step=step,
        season=0,
        horizon=0,
        is_regular=is_regular,
        keys=keys,
        times=times,
        series=np.zeros(len(times), np.intp),
        date_parts=join.parts if isinstance(join, DateParts) else (),
    )
