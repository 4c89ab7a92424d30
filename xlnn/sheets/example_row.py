"""Made-up values of the inputs, for sheets to open on. No training row goes into a workbook."""

import math

import numpy as np

from xlnn.model import CategoryColumn, InputColumn, Predictor, Series, TimeColumn

MOST_EXPLAINED_INPUTS = 100
_MOST_CHANGES = 10
_SHARE_OF_THE_WAY = 0.3


def far_end(column: InputColumn) -> float:
    """The end of the column's range that is further from typical."""
    low: float
    high: float
    if isinstance(column, CategoryColumn):
        low = 0
        high = len(column.labels) - 1
    else:
        low = column.low
        high = column.high
    return high if high - column.typical >= column.typical - low else low


def example_row(predictor: Predictor) -> list[Series]:
    """The typical row with the inputs that matter most moved, so that the Explain sheet has bars to show.

    A move that would earn the row a note from NNCHECK is left out. Where the typical row is itself unusual,
    as when columns of 0 and 1 stand for labels, so is a move that takes it further from the training rows.
    """
    columns = predictor.coding.inputs
    row = predictor.coding.typical_row()
    if len(columns) > MOST_EXPLAINED_INPUTS:
        return row
    moved = [column.series([_nearby(column)]) for column in columns]

    def with_move(index: int) -> list[Series]:
        return [*row[:index], moved[index], *row[index + 1 :]]

    def distance(inputs: list[Series]) -> float:
        return float(predictor.novelty.distances(predictor.coding, inputs)[0]) if predictor.novelty else 0

    start = predictor.predict(row)
    alone = [
        column.series(np.where(np.arange(len(columns)) == index, series.numbers, column.typical))
        for index, (column, series) in enumerate(zip(columns, moved, strict=True))
    ]
    effects = np.abs(predictor.outputs(alone) - start.outputs)[:, 0]
    for index in np.argsort(-effects, kind="stable")[:_MOST_CHANGES]:
        candidate = with_move(index)
        has_new_note = predictor.predict(candidate).notes not in ([""], start.notes)
        if not has_new_note and distance(candidate) <= max(1, distance(row)):
            row = candidate
    return row


def _nearby(column: InputColumn) -> float:
    """Another label, the latest time, or a round number some of the way to the far end."""
    if isinstance(column, CategoryColumn):
        return far_end(column)
    if isinstance(column, TimeColumn):  # a number between two times, such as 202350, may be none
        return column.high if column.high != column.typical else column.low
    way = far_end(column) - column.typical
    if not way or column.spellings:
        return far_end(column)
    digits = -math.floor(math.log10(abs(way) * _SHARE_OF_THE_WAY)) + 1
    if all(float(number).is_integer() for number in (column.low, column.typical, column.high)):
        digits = min(digits, 0)
    nearby = float(round(column.typical + way * _SHARE_OF_THE_WAY, digits))
    return nearby if nearby != column.typical else far_end(column)
