"""Made-up input rows for the calculator and the Predict sheet, and how their cells look."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind, Series, Task
from xlnn.predictor import Predictor
from xlnn.sheets import styles
from xlnn.sheets.sheet import Area, Style


def series_of(column: InputColumn, numbers: Sequence[float]) -> Series:
    return Series(column.name, column.kind, np.array(numbers, float), column.labels)


def input_style(column: InputColumn) -> Style | None:
    if any(isinstance(label, str) and not label[:1].isalpha() for label in column.labels):
        return styles.TEXT  # or 007 and 1-2, once typed or picked, would be a number and a date
    return {Kind.DATE: styles.DATE, Kind.LOGICAL: styles.LOGICAL}.get(column.kind)


def label_areas(inputs: Sequence[InputColumn], first: Area) -> Iterator[Area | None]:
    """Each column's labels, if it has any, in the block's row of categories that starts at `first`."""
    start = first.column
    for column in inputs:
        yield Area(first.row, start, 1, len(column.labels)) if column.labels else None
        start += column.width


def target_style(predictor: Predictor, place: int) -> Style | None:
    if predictor.coding.task is not Task.REGRESSION:
        return None
    if predictor.coding.targets[place].kind is Kind.DATE:
        return styles.DATE
    return styles.amounts(predictor.network.outputs.scale[place])
