"""A trained network as the cells of the `net` block."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind, Task
from xlnn.job.trained import Record, Trained
from xlnn.predictor import Predictor
from xlnn.sheets import block_layout as layout
from xlnn.sheets.block_layout import Line, Role
from xlnn.training.history import Epoch
from xlnn.values import Value, cell_precision

_LONGEST_CAPTION = 100


@dataclass
class Block:
    """The block's ragged rows, and its landmarks."""

    rows: list[list[Value]] = field(default_factory=list)
    captions: list[int] = field(default_factory=list)
    """Rows that head a section."""
    layer_rows: list[int] = field(default_factory=list)
    """The row of each layer's first neuron."""
    interval_row: int = 0
    """The first row under the intervals' heading."""

    def add(self, label: str, values: Iterable[Any] = ()) -> None:
        self.rows.append([label, *map(_cell, values)])

    def begin(self, label: str, captions: Iterable[Any] = ()) -> None:
        self.rows.append([])
        self.captions.append(len(self.rows))
        self.add(label, captions)

    def set(self, line: Line, values: Iterable[Any]) -> None:
        self.rows[line.row] = [line.label, *map(_cell, values)]


def write_block(trained: Trained) -> Block:
    block = predicting_part(trained.predictor)
    _add_record(block, trained.record)
    block.begin(layout.END)
    block.set(Line.ROWS, [len(block.rows)])
    return block


def predicting_part(predictor: Predictor) -> Block:
    """The top of the block: all that the formulas read."""
    headers = (Line.FORMAT, Line.INPUT, Line.TARGET, Line.OUTPUT, Line.CODED)
    block = Block([[] for _ in range(max(line.row for line in Line) + 1)], [line.row for line in headers])
    for line, values in (_settings(predictor) | _columns(predictor) | _neurons(predictor)).items():
        block.set(line, values)
    _add_layers(block, predictor)
    _add_intervals(block, predictor)
    return block


def history_rows(history: Iterable[Epoch]) -> list[list[Value]]:
    lines = [[_cell(getattr(epoch, part)) for part in layout.HISTORY_COLUMNS] for epoch in history]
    return [[layout.HISTORY], list(layout.HISTORY_COLUMNS.values()), *lines]


def _settings(predictor: Predictor) -> dict[Line, Iterable[Any]]:
    coding, network = predictor.coding, predictor.network
    return {
        Line.FORMAT: [layout.FORMAT_VERSION],
        Line.TASK: [coding.task],
        Line.UNKNOWN: ["typical" if predictor.unknown_is_typical else "error"],
        Line.THRESHOLD: [predictor.threshold] if coding.task is Task.TWO_CLASSES else [],
        Line.INPUT_COUNT: [len(coding.inputs)],
        Line.TARGET_COUNT: [len(coding.targets)],
        Line.LAYER_COUNT: [len(network.layers)],
        Line.SIZES: network.sizes,
        Line.FUNCTION: [network.output],
    }


def _columns(predictor: Predictor) -> dict[Line, Iterable[Any]]:
    inputs, targets = predictor.coding.inputs, predictor.coding.targets
    pairs = [target.labels for target in targets] if predictor.coding.task is Task.TWO_CLASSES else []
    return {
        Line.INPUT: [column.name for column in inputs],
        Line.KIND: [column.kind for column in inputs],
        Line.TYPICAL: [column.typical_value if column.labels else column.typical for column in inputs],
        Line.LOW: [None if column.kind is Kind.CATEGORY else column.low for column in inputs],
        Line.HIGH: [None if column.kind is Kind.CATEGORY else column.high for column in inputs],
        Line.HAD_BLANKS: [layout.YES if column.had_blanks else layout.NO for column in inputs],
        Line.TARGET: [target.name for target in targets],
        Line.TARGET_KIND: [target.kind for target in targets],
        Line.NEGATIVE: [negative for negative, _ in pairs],
        Line.POSITIVE: [positive for _, positive in pairs],
    }


def _neurons(predictor: Predictor) -> dict[Line, Iterable[Any]]:
    coding, network = predictor.coding, predictor.network
    roles, labels, fallbacks = zip(
        *(part for column in coding.inputs for part in _coded(column)), strict=True
    )
    many_classes = coding.task is Task.MANY_CLASSES
    return {
        Line.OUTPUT: coding.targets[0].labels if many_classes else coding.target_names,
        Line.OUTPUT_CENTRE: network.outputs.centre,
        Line.OUTPUT_SCALE: network.outputs.scale,
        Line.CODED: coded_captions(predictor),
        Line.SOURCE: (coding.sources + 1).tolist(),
        Line.ROLE: roles,
        Line.LABEL: labels,
        Line.FALLBACK: fallbacks,
        Line.CENTRE: network.inputs.centre,
        Line.SCALE: network.inputs.scale,
    }


def _coded(column: InputColumn) -> list[tuple[Role, Value, float]]:
    """Each coded input's role, its category, and its value when the cell is blank or unknown."""
    parts: list[tuple[Role, Value, float]] = [
        (Role.CATEGORY, label, float(place == column.typical)) for place, label in enumerate(column.labels)
    ] or [(Role.VALUE, None, column.typical)]
    return [*parts, (Role.BLANK, None, 0.0)] if column.had_blanks else parts


def coded_captions(predictor: Predictor) -> list[str]:
    return [name[:_LONGEST_CAPTION] for column in predictor.coding.inputs for name in column.coded_names]


def _add_layers(block: Block, predictor: Predictor) -> None:
    layers, before = predictor.network.layers, coded_captions(predictor)
    for number, layer in enumerate(layers, 1):
        is_hidden = number < len(layers)
        block.begin(
            f"Weights of hidden layer {number}" if is_hidden else "Weights of the output layer", before
        )
        block.layer_rows.append(len(block.rows))
        before = [
            f"{'Neuron' if is_hidden else 'Output'} {place}" for place in range(1, len(layer.biases) + 1)
        ]
        for neuron, weights in zip(before, layer.weights.T, strict=True):
            block.add(neuron, weights)
        block.add(layout.BIASES, layer.biases)
    block.set(Line.LAYER_ROWS, [row + 1 for row in block.layer_rows])


def _add_intervals(block: Block, predictor: Predictor) -> None:
    if predictor.intervals is None:
        block.set(Line.INTERVAL_ROW, [0])
        return
    block.begin("Prediction interval", predictor.coding.target_names)
    block.interval_row = len(block.rows)
    block.set(Line.INTERVAL_ROW, [len(block.rows) + 1])
    for part, label in layout.INTERVAL_LINES.items():
        block.add(label, getattr(predictor.intervals, part))
    for part, label in layout.INTERVAL_WEIGHTS.items():
        for weights in getattr(predictor.intervals, part).T:
            block.add(label, weights)


def _add_record(block: Block, record: Record) -> None:
    block.begin("Training")
    for part, label in layout.RECORD_LINES.items():
        block.add(label, [getattr(record, part)])
    for part, label in layout.SCORE_LINES.items():
        block.add(label, [getattr(score, part) for score in record.scores])
    block.begin(layout.OPTIONS)
    always = {"recipe": record.options.recipe, "seed": record.options.seed}
    for name, value in (always | record.options.given()).items():
        block.add(name, (value or [0]) if isinstance(value, tuple) else [value])


def _cell(value: Any) -> Value:
    if value is None or isinstance(value, bool):
        return value
    return (str(value) or None) if isinstance(value, str) else cell_precision(value)
