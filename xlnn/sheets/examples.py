"""Made-up input rows for the calculator and the Predict sheet, and how their cells look."""

from collections.abc import Sequence

import numpy as np

from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind, Series, Task
from xlnn.predictor import Predictor
from xlnn.sheets import styles
from xlnn.sheets.cells import Style


def series_of(column: InputColumn, numbers: Sequence[float]) -> Series:
    return Series(column.name, column.kind, np.array(numbers, float), column.labels)


def input_style(column: InputColumn) -> Style | None:
    return styles.DATE if column.kind is Kind.DATE else None


def target_style(predictor: Predictor, place: int) -> Style | None:
    if predictor.coding.task is not Task.REGRESSION:
        return None
    if predictor.coding.targets[place].kind is Kind.DATE:
        return styles.DATE
    return styles.amounts(predictor.network.outputs.scale[place])
