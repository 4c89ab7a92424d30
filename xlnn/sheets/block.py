"""The `net` block: a trained network as cells, and cells as a trained network."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xlnn import option_types
from xlnn.columns.dataset import Task
from xlnn.errors import NetworkFileError, OptionError
from xlnn.job.trained import Record, Score, Trained
from xlnn.messages import quoted
from xlnn.options import TrainOptions
from xlnn.predictor import Predictor
from xlnn.sheets import block_layout as layout
from xlnn.sheets.block_cells import BlockCells
from xlnn.sheets.block_layout import Line
from xlnn.sheets.block_reader import read_predictor
from xlnn.sheets.block_writer import predicting_part, write_block
from xlnn.sheets.sheet import Area
from xlnn.training.history import Epoch
from xlnn.values import SHEET_ROWS, Value, as_text

Rows = Sequence[Sequence[Value]]

_FIRST_CELL = Area(0, 0)
_LARGEST_COUNT = 1e15


def block_cells(trained: Trained) -> list[list[Value]]:
    """The block as a rectangle of values."""
    rows = write_block(trained).rows
    width = max(map(len, rows))
    return [[*row, *[None] * (width - len(row))] for row in rows]


def find_blocks(rows: Rows) -> list[Area]:
    """The first cell of each block among a sheet's rows.

    A user's header or label may equal the block's first label, but never has its other labels underneath.
    """
    others = {line.label for line in Line if line is not Line.FORMAT}
    return [
        Area(row, column)
        for row, cells in enumerate(rows)
        for column, value in enumerate(cells)
        if value == Line.FORMAT.label
        and sum(BlockCells(rows, Area(row, column), "").get(down, 0) in others for down in range(9)) > 4
    ]


def read_block(rows: Rows, corner: Area = _FIRST_CELL, place: str = "") -> Trained:
    """The network whose block starts at `corner`, with any history under it. `place` names the sheet."""
    cells = BlockCells(rows, corner, place)
    _check_version(cells)
    for line in Line:
        cells.expect(line.row, 0, line.label)
    predictor = read_predictor(cells)
    training_row = _check_against(cells, predictor) + 1
    end_row = cells.whole(Line.ROWS.row, 1, SHEET_ROWS) - 1
    cells.expect(end_row, 0, layout.END)
    return Trained(predictor, _record(cells, training_row, end_row, predictor), _history(cells, end_row + 2))


def _check_version(cells: BlockCells) -> None:
    cells.expect(Line.FORMAT.row, 0, Line.FORMAT.label)
    version = cells.whole(Line.FORMAT.row, 1, _LARGEST_COUNT)
    if version > layout.FORMAT_VERSION:
        raise NetworkFileError(
            f"{cells.place}{cells.corner.cell(1).a1()} says format version {version}, but this xlnn reads "
            f"up to version {layout.FORMAT_VERSION}. Install a newer xlnn."
        )


def _check_against(cells: BlockCells, predictor: Predictor) -> int:
    """Make sure that the formulas would see this same network, and count the rows that hold it.

    They read some cells that Python derives, so each cell is compared with what would be written for it.
    """
    expected = predicting_part(predictor)
    for row, values in enumerate(expected.rows):
        for column, value in enumerate(values[:1] if row in expected.captions else values):
            if isinstance(value, float):
                matches = abs(cells.number(row, column) - value) <= 1e-14 * abs(value) + 1e-300
            else:
                matches = value is None or as_text(cells.get(row, column)) == as_text(value)
            if not matches:
                raise cells.fault(row, column, quoted(as_text(value)))
    return len(expected.rows)


def _record(cells: BlockCells, training_row: int, end_row: int, predictor: Predictor) -> Record:
    labels = layout.RECORD_LINES | layout.SCORE_LINES
    row_of = {part: row for row, part in enumerate(labels, training_row + 1)}
    for part, row in row_of.items():
        cells.expect(row, 0, labels[part])
    options_row = max(row_of.values()) + 2
    cells.expect(options_row, 0, layout.OPTIONS)
    scores = tuple(
        Score(
            as_text(cells.get(row_of["target"], column)), as_text(name), cells.number(row_of["value"], column)
        )
        for column, name in enumerate(cells.values(row_of["name"]), 1)
    )
    return Record(
        _options(cells, range(options_row + 1, end_row - 1), predictor),
        rows=cells.whole(row_of["rows"], 0, _LARGEST_COUNT),
        epochs=cells.whole(row_of["epochs"], 0, _LARGEST_COUNT),
        scores=scores,
        **{
            part: as_text(cells.get(row_of[part], 1))
            for part in ("summary", "testing", "verdict", "row_digest")
        },
    )


def _options(cells: BlockCells, rows: range, predictor: Predictor) -> TrainOptions:
    given: dict[str, Any] = {}
    for row in rows:
        values = cells.values(row)
        given[cells.word(row, TrainOptions.specs(), column=0)] = values[0] if len(values) == 1 else values
    try:
        options = TrainOptions.parse(given)
    except OptionError as error:
        first = cells.corner.cell(0, rows.start).a1()
        raise NetworkFileError(
            f"The options stored from {cells.place}{first} down are damaged. {error}"
        ) from error
    # Users may edit these two at the top of the block, where the formulas read them.
    options = replace(options, unknown="typical" if predictor.unknown_is_typical else "error")
    if (
        predictor.coding.task is Task.TWO_CLASSES
        and (options.threshold or Predictor.threshold) != predictor.threshold
    ):
        options = replace(options, threshold=predictor.threshold)
    return options


def _history(cells: BlockCells, title_row: int) -> tuple[Epoch, ...]:
    history: list[Epoch] = []
    if cells.get(title_row, 0) == layout.HISTORY:
        while cells.get(row := title_row + 2 + len(history), 0) is not None:
            history.append(
                Epoch(
                    **{
                        part: _history_value(cells, row, column, part)
                        for column, part in enumerate(layout.HISTORY_COLUMNS)
                    }
                )
            )
    return tuple(history)


def _history_value(cells: BlockCells, row: int, column: int, part: str) -> Any:
    value = cells.get(row, column)
    if part == "batch_norm":
        return bool(value)
    if (part, value) in (("validation_cost", None), ("batch", option_types.FULL_BATCH)):
        return value
    if part in ("number", "batch"):
        return cells.whole(row, 0, _LARGEST_COUNT, column)
    return cells.number(row, column)
