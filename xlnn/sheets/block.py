"""The `net` block: where things stand in it, and a trained network written as its cells.

The first column holds only xlnn's own labels; each line's values run to its right. The lines of `Line` have
fixed rows. The layers and intervals follow, then any lines of `Extra`, and a check sum. Formulas read no
further. Under that stand the lines of `Fact`, any outlook and the options, which only xlnn reads.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from itertools import zip_longest
from typing import Any

import numpy as np

from xlnn.expressions import Operand
from xlnn.job import Outlook, Record, Trained
from xlnn.model import (
    CATEGORY,
    PACKED_YEAR,
    VALUE,
    WAS_BLANK,
    CategoryColumn,
    Coding,
    Novelty,
    PackedPeriod,
    Predictor,
    Task,
    YearAndPeriod,
)
from xlnn.sheets.outlook_lines import outlook_lines
from xlnn.sheets.sheet import Area
from xlnn.training import Epoch
from xlnn.values import Value, cell_precision, formula_key

FORMAT_VERSION = 3
CHECK_SUM = "Check sum"
CHECK_SUM_SLACK = 1e-4
"""It lets pass the rounding of a text file that a spreadsheet has saved again."""
WEIGHTS_CHANGED = "The weights are no longer the trained ones"
_LONGEST_CAPTION = 100
END = "End of network"
BIASES = "Biases"
TRAINING = "Training"
OUTLOOK = "What to forecast"
OPTIONS = "Options"
HISTORY = "Training history"
YES = "yes"
NO = "no"


class Line(Enum):
    """Each line's row in the block, counted from 0, and its label."""

    FORMAT = 0, "xlnn network format"
    ROWS = 1, "Rows in this block"
    TASK = 2, "Task"
    UNKNOWN = 3, "New blanks and categories"
    THRESHOLD = 4, "Threshold"
    INPUT_COUNT = 5, "Number of input columns"
    TARGET_COUNT = 6, "Number of targets"
    LAYER_COUNT = 7, "Layers of weights"
    SIZES = 8, "Layer sizes"
    LAYER_ROWS = 9, "Weights start at row"
    INTERVAL_ROW = 10, "Intervals start at row"
    FUNCTION = 11, "Output function"

    INPUT = 13, "Input column"
    KIND = 14, "Kind"
    TYPICAL = 15, "Typical value"
    LOW = 16, "Lowest value"
    HIGH = 17, "Highest value"
    HAD_BLANKS = 18, "Had blanks"

    TARGET = 20, "Target column"
    TARGET_KIND = 21, "Kind of target"
    NEGATIVE = 22, "Negative class"
    POSITIVE = 23, "Positive class"

    OUTPUT = 25, "Output"
    OUTPUT_CENTRE = 26, "Output centre"
    OUTPUT_SCALE = 27, "Output scale"

    CODED = 29, "Coded input"
    SOURCE = 30, "From input column"
    CODED_KIND = 31, "Stands for"
    LABEL = 32, "Category"
    FALLBACK = 33, "When missing"
    CENTRE = 34, "Centre"
    SCALE = 35, "Scale"

    def __init__(self, row: int, label: str) -> None:
        self.row = row
        self.label = label


class Extra(StrEnum):
    """Lines that a block has only if it needs them, found by their labels. An empty cell means "none"."""

    UNIT = "Unit of input"
    DATE_ORDER = "Order of day and month"
    HAS_OTHER = "Takes new categories"
    JOINED = "Joined with input column"
    TIMES = "Joined times"
    """For a number such as 202401, what its year must count for beyond `PACKED_YEAR`."""
    DATE_PART = "Part of the date"
    FIRST = "First month or hour"
    HORIZON = "Tested horizon"
    MISSING = "Read as blank"
    """As many lines as the column with the most such marks needs."""

    TARGET_UNIT = "Unit of target"
    FLOOR = "Lowest possible"
    CEILING = "Highest possible"

    FEATURE = "Name of feature"
    A = "Parameter a"
    B = "Parameter b"

    TEXT = "Label or spelling"
    """A line for each: its input column, the text, the number that it is read as, and any codes."""

    DISTANCE = "Distance term"
    """A line for each: its cluster, its offset, and a weight for each input column that counts."""


_ExtraLines = list[tuple[Extra, Sequence[Any]]]

INTERVAL_LINES = {
    "by_prediction": "Spread by prediction",
    "base": "Base spread",
    "least": "Least spread",
    "most": "Most spread",
    "below": "Low end in spreads",
    "above": "High end in spreads",
}
"""A line for each, with a value for each target."""

INTERVAL_WEIGHTS = {"by_input": "Spread by input", "by_distance": "Spread by distance"}
"""After those, each has a line for every target, with a value for each coded input."""


class Fact(StrEnum):
    """The lines of the training record. A reader finds them by their labels, and passes over any others."""

    ROWS = "Rows trained on"
    EPOCHS = "Epochs"
    SUMMARY = "Summary"
    TESTING = "Testing"
    VERDICT = "Verdict"
    DIGEST = "Digest of rows seen"
    SCORED_TARGET = "Scored target"
    SCORE = "Score"
    SCORE_VALUE = "Held-out value"

    # From format 3 on
    JOB = "Kind of job"
    HELD_OUT = "Scores stand for"
    HELD_OUT_BY = "Held out by"
    PARTS = "Parts of the test"
    PERIODS_AHEAD = "Periods tested ahead"
    RESUMED = "Tested after resuming"
    SCORED_ROWS = "Rows scored"
    DATE = "Trained on"
    VERSION = "Version of xlnn"
    FILE = "Table's file"
    SHEET = "Table's sheet"
    RANGE = "Table's range"
    DIRECTION_COST = "Cost of rising and falling"
    GRADE = "Grade of each verdict"
    ERRORS = "How wrong it is"
    WHOLE = "Input is a whole number"
    MIXTURE = "Input is a part of mixture"
    """For each input, the number of its mixture from 1, or nothing."""
    MIXTURE_SUM = "Sum of each mixture"
    BELOW = "Lowest is rounded by up to"
    ABOVE = "Highest is rounded by up to"


HISTORY_COLUMNS = {
    "number": "Epoch",
    "cost": "Cost",
    "validation_cost": "Validation cost",
    "step": "Step",
    "batch": "Batch",
    "momentum": "Momentum",
    "dropout": "Dropout",
    "l1": "L1",
    "l2": "L2",
    "batch_norm": "Batch norm",
}


@dataclass
class Block:
    """The block's ragged rows, and where its parts are if its first cell is at `corner`."""

    rows: list[list[Value]] = field(default_factory=list)
    captions: list[int] = field(default_factory=list)
    """Rows that head a section."""
    layer_rows: list[int] = field(default_factory=list)
    """The row of each layer's first neuron."""
    interval_row: int = 0
    """The first row under the intervals' heading."""
    extra_rows: dict[Extra, range] = field(default_factory=dict)
    distinct_texts: int = 0
    """How many of the first `Extra.TEXT` lines differ by `formula_key`. Only the text form needs the rest."""
    check_row: int = 0
    corner: Area = field(default_factory=lambda: Area(0, 0))

    def add(self, label: str, values: Iterable[Any] = ()) -> None:
        self.rows.append([str(label), *map(_cell, values)])

    def begin(self, label: str, captions: Iterable[Any] = ()) -> None:
        self.rows.append([])
        self.captions.append(len(self.rows))
        self.add(label, captions)

    def set(self, line: Line, values: Iterable[Any]) -> None:
        self.rows[line.row] = [line.label, *map(_cell, values)]

    def area(self, row: int, index: int = 0, count: int | None = 1, rows: int = 1) -> Area:
        """The area of `count` values from `index` on, or of all the rest if `count` is None."""
        count = count or max(map(len, self.rows[row : row + rows])) - 1 - index
        return Area(self.corner.row + row, self.corner.column + 1 + index, rows, count)

    def line(self, line: Line | Extra, index: int = 0, count: int | None = 1) -> Area:
        rows = range(line.row, line.row + 1) if isinstance(line, Line) else self.extra_rows[line]
        return self.area(rows.start, index, count, len(rows))

    def weights(self, layer: int) -> Area:
        """The area of a layer's weights, with a row for each neuron."""
        top = self.layer_rows[layer]
        neurons = next(row for row in range(top, len(self.rows)) if self.rows[row][0] == BIASES) - top
        return self.area(top, count=None, rows=neurons)

    def biases(self, layer: int) -> Area:
        return self.area(self.layer_rows[layer] + self.weights(layer).rows, count=None)

    def interval(self, part: str, target: int) -> Area:
        """A target's cell in one of `INTERVAL_LINES`, or its row of one of `INTERVAL_WEIGHTS`."""
        if part in INTERVAL_LINES:
            return self.area(self.interval_row + list(INTERVAL_LINES).index(part), target)
        targets = self.line(Line.TARGET, 0, None).columns
        above = len(INTERVAL_LINES) + list(INTERVAL_WEIGHTS).index(part) * targets
        return self.area(self.interval_row + above + target, count=None)

    def labels(self, coding: Coding, index: int) -> Area | None:
        """The cells that list an input column's labels."""
        categories = coding.category_columns
        if index not in categories:
            return None
        count = len(categories[index].labels)
        if not categories[index].target_codes:
            return self.line(Line.LABEL, coding.spans[index].start, count)
        above = sum(
            len(column.labels)
            for other, column in categories.items()
            if other < index and column.target_codes
        )
        return self.area(self.extra_rows[Extra.TEXT][above], 1, rows=count)

    def distance_terms(self) -> tuple[Area, Area, Area]:
        """The areas of their clusters, their offsets and their weights."""
        return self.line(Extra.DISTANCE, 0), self.line(Extra.DISTANCE, 1), self.line(Extra.DISTANCE, 2, None)

    def checked(self) -> list[Area]:
        """The trained numbers, which the check sum covers."""
        areas = [self.area(line.row, count=None, rows=2) for line in (Line.OUTPUT_CENTRE, Line.CENTRE)]
        areas += [
            part(layer) for layer in range(len(self.layer_rows)) for part in (self.weights, self.biases)
        ]
        if self.interval_row:
            rows = len(INTERVAL_LINES) + len(INTERVAL_WEIGHTS) * areas[0].columns
            areas.append(self.area(self.interval_row, count=None, rows=rows))
        if Extra.TEXT in self.extra_rows:
            areas.append(self.line(Extra.TEXT, 2, None))
        return areas

    def check_sum(self) -> float:
        numbers = [
            value or 0.0
            for area in self.checked()
            for row in self.rows[area.row - self.corner.row :][: area.rows]
            for value in row[area.column - self.corner.column :]
        ]
        return round(float(check_sum_terms(np.array(numbers)).sum()), 6)


def check_sum_terms(numbers: Operand) -> Operand:
    """The numbers' signed logarithms, so that a large one does not hide a change in a small one."""
    return np.sign(numbers) * np.log(1 + np.abs(numbers))


def block_cells(trained: Trained) -> list[list[Value]]:
    """The block as a rectangle of values."""
    rows = write_block(trained).rows
    width = max(map(len, rows))
    return [[*row, *[None] * (width - len(row))] for row in rows]


def write_block(trained: Trained) -> Block:
    """The whole block: what the formulas read, the check sum and the training record."""
    block = predicting_part(trained.predictor)
    block.begin(CHECK_SUM, [block.check_sum()])
    block.check_row = len(block.rows) - 1
    _add_record(block, trained.record, trained.predictor.coding, trained.outlook)
    block.begin(END)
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
    _add_extras(block, predictor.coding)
    _add_texts(block, predictor.coding)
    if predictor.novelty:
        _add_novelty(block, predictor.coding, predictor.novelty)
    return block


def history_rows(history: Iterable[Epoch]) -> list[list[Value]]:
    lines = [[_cell(getattr(epoch, part)) for part in HISTORY_COLUMNS] for epoch in history]
    return [[HISTORY], list(HISTORY_COLUMNS.values()), *lines]


def _settings(predictor: Predictor) -> dict[Line, Iterable[Any]]:
    coding = predictor.coding
    network = predictor.network
    return {
        Line.FORMAT: [FORMAT_VERSION],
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
    coding = predictor.coding
    inputs = coding.inputs
    targets = coding.targets
    pairs = [target.labels for target in targets] if predictor.coding.task is Task.TWO_CLASSES else []
    return {
        Line.INPUT: [column.name for column in inputs],
        Line.KIND: [column.kind for column in inputs],
        Line.TYPICAL: [
            column.value_of(column.typical) if isinstance(column, CategoryColumn) else column.typical
            for column in inputs
        ],
        Line.LOW: _by_input(coding, {index: column.low for index, column in coding.number_columns.items()}),
        Line.HIGH: _by_input(coding, {index: column.high for index, column in coding.number_columns.items()}),
        Line.HAD_BLANKS: [YES if column.had_blanks else NO for column in inputs],
        Line.TARGET: [target.name for target in targets],
        Line.TARGET_KIND: [target.kind for target in targets],
        Line.NEGATIVE: [negative for negative, _ in pairs],
        Line.POSITIVE: [positive for _, positive in pairs],
    }


def _by_input(coding: Coding, values: Mapping[int, Any]) -> list[Any]:
    """A line with a cell for each input column, which is empty for those that have no value."""
    return [values.get(index) for index in range(len(coding.inputs))]


def _neurons(predictor: Predictor) -> dict[Line, Iterable[Any]]:
    coding = predictor.coding
    network = predictor.network
    return {
        Line.OUTPUT: coding.targets[0].labels if coding.task is Task.MANY_CLASSES else coding.target_names,
        Line.OUTPUT_CENTRE: network.outputs.centre,
        Line.OUTPUT_SCALE: network.outputs.scale,
        Line.CODED: coded_captions(coding),
        Line.SOURCE: (coding.sources + 1).tolist(),
        Line.CODED_KIND: [coded.kind for coded in coding.coded],
        Line.LABEL: [coded.label for coded in coding.coded],
        Line.FALLBACK: [coded.fallback for coded in coding.coded],
        Line.CENTRE: network.inputs.centre,
        Line.SCALE: network.inputs.scale,
    }


def coded_captions(coding: Coding) -> list[str]:
    return [coded.name[:_LONGEST_CAPTION] for coded in coding.coded]


def _add_layers(block: Block, predictor: Predictor) -> None:
    layers = predictor.network.in_cells()
    before = coded_captions(predictor.coding)
    for number, layer in enumerate(layers, 1):
        is_hidden = number < len(layers)
        block.begin(
            f"Weights of hidden layer {number}" if is_hidden else "Weights of the output layer", before
        )
        block.layer_rows.append(len(block.rows))
        word = "Neuron" if is_hidden else "Output"
        before = [f"{word} {index + 1}" for index in range(len(layer.biases))]
        for neuron, weights in zip(before, layer.weights.T, strict=True):
            block.rows.append([neuron, *weights.tolist()])  # they are rounded already
        block.add(BIASES, layer.biases)
    block.set(Line.LAYER_ROWS, [row + 1 for row in block.layer_rows])


def _add_intervals(block: Block, predictor: Predictor) -> None:
    if predictor.intervals is None:
        block.set(Line.INTERVAL_ROW, [0])
        return
    block.begin("Prediction interval", predictor.coding.target_names)
    block.interval_row = len(block.rows)
    block.set(Line.INTERVAL_ROW, [len(block.rows) + 1])
    for part, label in INTERVAL_LINES.items():
        block.add(label, getattr(predictor.intervals, part))
    for part, label in INTERVAL_WEIGHTS.items():
        for weights in getattr(predictor.intervals, part).T:
            block.add(label, weights)


def _add_extras(block: Block, coding: Coding) -> None:
    _add_section(block, "More on the input columns", coding.input_names, _about_inputs(coding))
    _add_section(block, "More on the targets", coding.target_names, _about_targets(coding))
    _add_section(block, "More on the coded inputs", coded_captions(coding), _about_coded(coding))


def _about_inputs(coding: Coding) -> _ExtraLines:
    units = {index: column.unit or None for index, column in coding.number_columns.items()}
    orders = {index: column.date_order or None for index, column in coding.number_columns.items()}
    has_other = {index: YES for index, column in coding.category_columns.items() if column.has_other}
    horizons = {index: column.horizon for index, column in coding.time_columns.items()}
    parts = {index: kept.part for index, kept in coding.date_parts.items()}
    firsts = {index: kept.first or None for index, kept in coding.date_parts.items()}
    partners = {}
    multiples = {}
    for index, column in coding.time_columns.items():
        if isinstance(column.join, PackedPeriod):
            partners[index] = index + 1
            multiples[index] = column.join.per_year - PACKED_YEAR
        elif isinstance(column.join, YearAndPeriod):
            partners[index] = column.join.period_index + 1
            multiples[index] = column.join.per_year
    return [
        (Extra.UNIT, _by_input(coding, units)),
        (Extra.DATE_ORDER, _by_input(coding, orders)),
        (Extra.HAS_OTHER, _by_input(coding, has_other)),
        (Extra.JOINED, _by_input(coding, partners)),
        (Extra.TIMES, _by_input(coding, multiples)),
        (Extra.DATE_PART, _by_input(coding, parts)),
        (Extra.FIRST, _by_input(coding, firsts)),
        (Extra.HORIZON, _by_input(coding, horizons)),
        *((Extra.MISSING, marks) for marks in zip_longest(*(column.missing for column in coding.inputs))),
    ]


def _about_targets(coding: Coding) -> _ExtraLines:
    targets = coding.targets
    return [
        (Extra.TARGET_UNIT, [target.unit or None for target in targets]),
        (Extra.FLOOR, [target.low if math.isfinite(target.low) else None for target in targets]),
        (Extra.CEILING, [target.high if math.isfinite(target.high) else None for target in targets]),
    ]


def _about_coded(coding: Coding) -> _ExtraLines:
    features = [coded.feature for coded in coding.coded]
    lines: _ExtraLines = [(Extra.FEATURE, [feature.name or None for feature in features])]
    if any(coded.kind not in (VALUE, CATEGORY, WAS_BLANK) for coded in coding.coded):
        lines.append((Extra.A, [feature.a for feature in features]))
        lines.append((Extra.B, [feature.b for feature in features]))
    return lines


def _add_texts(block: Block, coding: Coding) -> None:
    """A label is read as the position of its flag among the coded inputs, or of its line here, from 1."""
    texts: list[list[Any]] = []
    spellings: list[list[Any]] = []
    twins: list[list[Any]] = []
    for number, (column, span) in enumerate(zip(coding.inputs, coding.spans, strict=True), 1):
        first = 0
        keys = set()
        if isinstance(column, CategoryColumn):
            first = 1 + (len(texts) if column.target_codes else span.start)
            keys = set(map(formula_key, column.labels))
            if column.target_codes:
                for index, label in enumerate(column.labels):
                    own_codes = [codes[index] for codes in column.target_codes]
                    texts.append([number, label, first + index, *own_codes])
        for text, meaning in column.spellings:
            group = twins if formula_key(text) in keys else spellings
            group.append([number, text, first + meaning])
            keys.add(formula_key(text))
    block.distinct_texts = len(texts) + len(spellings)
    most_codes = max((len(column.target_codes) for column in coding.category_columns.values()), default=0)
    codes = [f"Code {number}" for number in range(1, most_codes + 1)]
    lines = [(Extra.TEXT, values) for values in (*texts, *spellings, *twins)]
    _add_section(block, "Labels and spellings", ["Input column", "Spelling", "Read as", *codes], lines)


def _add_novelty(block: Block, coding: Coding, novelty: Novelty) -> None:
    lines = []
    for cluster, (offsets, matrix) in enumerate(zip(novelty.offsets, novelty.weights, strict=True), 1):
        for offset, weights in zip(offsets, matrix, strict=True):
            by_input = _by_input(coding, dict(zip(novelty.indices, weights, strict=True)))
            lines.append((Extra.DISTANCE, [cluster, offset, *by_input]))
    _add_section(block, "Distance from the training rows", ["Cluster", "Offset", *coding.input_names], lines)


def _add_section(
    block: Block, heading: str, captions: Iterable[str], lines: Iterable[tuple[Extra, Sequence[Any]]]
) -> None:
    needed = [(extra, values) for extra, values in lines if any(value is not None for value in values)]
    if needed:
        block.begin(heading, captions)
    for extra, values in needed:
        first = block.extra_rows[extra].start if extra in block.extra_rows else len(block.rows)
        block.add(extra, values)
        block.extra_rows[extra] = range(first, len(block.rows))


def _add_record(block: Block, record: Record, coding: Coding, outlook: Outlook | None) -> None:
    block.begin(TRAINING)
    for fact, values in _facts(record, coding).items():
        block.add(fact, values)
    if outlook:
        block.begin(OUTLOOK)
        for line in outlook_lines(outlook):
            block.add(*line)
    block.begin(OPTIONS)
    always = {"recipe": record.options.recipe, "seed": record.options.seed}
    for name, value in (always | record.options.given()).items():
        block.add(name, (value or [0]) if isinstance(value, tuple) else [value])


def _facts(record: Record, coding: Coding) -> dict[Fact, Iterable[Any]]:
    facts: dict[Fact, Iterable[Any]] = {
        Fact.ROWS: [record.rows],
        Fact.EPOCHS: [record.epochs],
        Fact.SUMMARY: [record.summary],
        Fact.TESTING: [record.testing],
        Fact.VERDICT: [verdict.text for verdict in record.verdicts],
        Fact.DIGEST: [record.row_digest],
        Fact.SCORED_TARGET: [score.target for score in record.scores],
        Fact.SCORE: [score.name for score in record.scores],
        Fact.SCORE_VALUE: [score.value for score in record.scores],
        Fact.JOB: [record.job],
    }
    if scoring := record.scoring:
        facts |= {
            Fact.HELD_OUT: [scoring.held_out],
            Fact.HELD_OUT_BY: [scoring.column],
            Fact.PARTS: [scoring.parts],
            Fact.PERIODS_AHEAD: [scoring.periods_ahead],
            Fact.RESUMED: [YES if scoring.is_resumed else NO],
            Fact.SCORED_ROWS: [scoring.rows],
        }
    whole = record.domain.whole
    mixtures = record.domain.mixtures
    facts[Fact.WHOLE] = [YES if index in whole else NO for index in range(len(coding.inputs))]
    if mixtures:
        numbers = {index: number for number, mixture in enumerate(mixtures, 1) for index in mixture.indices}
        facts[Fact.MIXTURE] = _by_input(coding, numbers)
        facts[Fact.MIXTURE_SUM] = [mixture.total for mixture in mixtures]
    if margins := record.domain.margins:
        facts[Fact.BELOW] = _by_input(coding, {margin.column: margin.below for margin in margins})
        facts[Fact.ABOVE] = _by_input(coding, {margin.column: margin.above for margin in margins})
    if provenance := record.provenance:
        facts |= {
            Fact.DATE: [provenance.date],
            Fact.VERSION: [provenance.version],
            Fact.FILE: [provenance.table.file],
            Fact.SHEET: [provenance.table.sheet],
            Fact.RANGE: [provenance.table.cells],
        }
    if record.direction_cost is not None:
        facts[Fact.DIRECTION_COST] = [record.direction_cost]
    if record.errors:
        facts[Fact.GRADE] = [verdict.grade for verdict in record.verdicts]
        facts[Fact.ERRORS] = record.errors
    return facts


def _cell(value: Any) -> Value:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value) or None
    return cell_precision(value)
