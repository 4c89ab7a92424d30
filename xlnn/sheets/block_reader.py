"""From the cells of a `net` block, of any released format, back to a trained network."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from xlnn import option_types
from xlnn.arrays import Floats
from xlnn.errors import NetworkFileError, OptionError
from xlnn.job import Grade, Outlook, Provenance, Record, Score, Scoring, Trained, Verdict
from xlnn.messages import quoted
from xlnn.model import (
    CATEGORY,
    CODED_KINDS,
    DAMPED,
    FEATURES,
    LOOKUP,
    PACKED_YEAR,
    CategoryColumn,
    Coding,
    DatePart,
    DateParts,
    Domain,
    Feature,
    InputColumn,
    Intervals,
    Join,
    Kind,
    Layer,
    Margin,
    Mixture,
    Network,
    Novelty,
    NumberColumn,
    Output,
    PackedPeriod,
    Part,
    Predictor,
    Scaling,
    TargetColumn,
    Task,
    TimeColumn,
    YearAndPeriod,
    from_cells,
)
from xlnn.options import TrainOptions
from xlnn.plan import HeldOutRows, JobKind
from xlnn.sheets import block as layout
from xlnn.sheets.block import Block, Extra, Fact, Line, predicting_part
from xlnn.sheets.outlook_lines import VALUES_A_LINE, OutlookPart, read_outlook
from xlnn.sheets.sheet import Area
from xlnn.tables import Location
from xlnn.training import Epoch
from xlnn.values import SHEET_COLUMNS, SHEET_ROWS, ErrorValue, Label, Value, as_text, match_key

Rows = Sequence[Sequence[Value]]
_Word = TypeVar("_Word", bound=str)

_FIRST_CELL = Area(0, 0)
_LARGEST_COUNT = 1e15
_OUTPUTS = {
    Task.REGRESSION: tuple(output for output in Output if output.is_regression),
    Task.TWO_CLASSES: (Output.SIGMOID,),
    Task.MANY_CLASSES: (Output.SOFTMAX,),
}


@dataclass(frozen=True)
class BlockCells:
    """Typed access to a block's cells, counted from `corner` among `rows`, with errors that name the cell."""

    rows: Sequence[Sequence[Value]]
    corner: Area
    prefix: str
    """What goes before an address in a message, such as `Network!`."""

    @property
    def height(self) -> int:
        return len(self.rows) - self.corner.row

    def get(self, row: int, column: int) -> Value:
        cells = self.rows[self.corner.row + row] if row < self.height else ()
        value = cells[self.corner.column + column] if self.corner.column + column < len(cells) else None
        return None if value == "" else value

    def fault(self, row: int, column: int, wanted: str) -> NetworkFileError:
        value = self.get(row, column)
        found = "is empty" if value is None else f"holds {quoted(as_text(value))}"
        return NetworkFileError(
            f"{self.prefix}{self.corner.cell(column, row).a1()} {found}, but the network needs {wanted} "
            "there. Undo the change, use an earlier copy, or train again."
        )

    def expect(self, row: int, column: int, wanted: Value) -> None:
        if as_text(self.get(row, column)) != as_text(wanted):
            raise self.fault(row, column, quoted(as_text(wanted)))

    def label(self, row: int, column: int = 1) -> Label:
        value = self.get(row, column)
        if value is None or isinstance(value, ErrorValue):
            raise self.fault(row, column, "a name")
        return value

    def word(self, row: int, choices: Iterable[_Word], column: int = 1) -> _Word:
        words = list(choices)
        for word in words:
            if self.get(row, column) == word:
                return word
        raise self.fault(row, column, " or ".join(f'"{word}"' for word in words))

    def number(self, row: int, column: int = 1) -> float:
        value = self.get(row, column)
        if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
            raise self.fault(row, column, "a number")
        return float(value)

    def whole(self, row: int, low: int, high: float, column: int = 1) -> int:
        number = self.number(row, column)
        if not number.is_integer() or not low <= number <= high:
            raise self.fault(row, column, f"a whole number from {low} to {high:,.0f}")
        return int(number)

    def numbers(self, row: int, count: int) -> Floats:
        return np.array([self.number(row, column) for column in range(1, count + 1)])

    def matrix(self, row: int, rows: int, count: int) -> Floats:
        """A matrix of shape (count, rows), which the block holds transposed."""
        return np.column_stack([self.numbers(row + down, count) for down in range(rows)])

    def values(self, row: int) -> list[Value]:
        """The line's values, up to its first empty cell."""
        values: list[Value] = []
        while (value := self.get(row, len(values) + 1)) is not None:
            values.append(value)
        return values

    @cached_property
    def extra_rows(self) -> dict[Extra, list[int]]:
        rows: dict[Extra, list[int]] = {extra: [] for extra in Extra}
        for row in range(min(self.height, self.whole(Line.ROWS.row, 1, SHEET_ROWS))):
            if (label := self.get(row, 0)) in rows:
                rows[Extra(str(label))].append(row)
        return rows

    def filled(self, extra: Extra, column: int) -> list[int]:
        """Those of the extra's rows that have a value in this column."""
        return [row for row in self.extra_rows[extra] if self.get(row, column) is not None]

    def extra_number(self, extra: Extra, column: int, default: Any) -> Any:
        return next((self.number(row, column) for row in self.filled(extra, column)), default)

    def extra_text(self, extra: Extra, column: int) -> str:
        return "".join(as_text(self.get(row, column)) for row in self.filled(extra, column))


def find_blocks(rows: Rows) -> list[Area]:
    """The first cell of each block among a sheet's rows.

    A user's header or label may equal the block's first label, but never has its other labels underneath.
    """
    others = {line.label for line in Line if line is not Line.FORMAT}

    def starts_block(corner: Area) -> bool:
        cells = BlockCells(rows, corner, "")
        return sum(cells.get(down, 0) in others for down in range(9)) > 4

    return [
        Area(row, column)
        for row, cells in enumerate(rows)
        for column, value in enumerate(cells)
        if value == Line.FORMAT.label and starts_block(Area(row, column))
    ]


def read_block(rows: Rows, corner: Area = _FIRST_CELL, prefix: str = "") -> Trained:
    """The network whose block starts at `corner`, with any history under it. `prefix` names the sheet."""
    cells = BlockCells(rows, corner, prefix)
    _check_version(cells)
    for line in Line:
        cells.expect(line.row, 0, line.label)
    predictor = _predictor(cells)
    expected = predicting_part(predictor)
    _check_against(cells, expected)
    training_row = len(expected.rows) + 1
    if cells.get(training_row, 0) == layout.CHECK_SUM:
        _check_weights(cells, training_row, expected)
        training_row += 2
    end_row = cells.whole(Line.ROWS.row, 1, SHEET_ROWS) - 1
    cells.expect(end_row, 0, layout.END)
    return Trained(
        predictor,
        _record(cells, training_row, end_row, predictor),
        _history(cells, end_row + 2),
        outlook=_outlook(cells, range(training_row, end_row), predictor.coding),
    )


def _check_version(cells: BlockCells) -> None:
    cells.expect(Line.FORMAT.row, 0, Line.FORMAT.label)
    version = cells.whole(Line.FORMAT.row, 1, _LARGEST_COUNT)
    if version > layout.FORMAT_VERSION:
        raise NetworkFileError(
            f"{cells.prefix}{cells.corner.cell(1).a1()} says format version {version}, but this xlnn reads "
            f"up to version {layout.FORMAT_VERSION}. Install a newer xlnn."
        )


def _check_against(cells: BlockCells, expected: Block) -> None:
    """Make sure that the formulas would see this same network.

    They read some cells that Python derives, so each cell is compared with what would be written for it.
    """
    for row, values in enumerate(expected.rows):
        for column, value in enumerate(values[:1] if row in expected.captions else values):
            if isinstance(value, float):
                matches = abs(cells.number(row, column) - value) <= 1e-14 * abs(value) + 1e-300
            else:
                matches = value is None or as_text(cells.get(row, column)) == as_text(value)
            if not matches:
                raise cells.fault(row, column, quoted(as_text(value)))


def _check_weights(cells: BlockCells, row: int, block: Block) -> None:
    if cells.get(row, 1) is not None and abs(cells.number(row) - block.check_sum()) > layout.CHECK_SUM_SLACK:
        raise NetworkFileError(
            f"{cells.prefix}{cells.corner.cell(1, row).a1()} holds a check sum that does not match. "
            f"{layout.WEIGHTS_CHANGED}: one was changed, or they were saved rounded. Undo that, use an "
            "earlier copy, or train again. To use them as they are, clear that cell."
        )


def _predictor(cells: BlockCells) -> Predictor:
    task = cells.word(Line.TASK.row, Task)
    layers = cells.whole(Line.LAYER_COUNT.row, 1, option_types.MOST_HIDDEN_LAYERS + 1)
    sizes = [cells.whole(Line.SIZES.row, 1, SHEET_COLUMNS, column) for column in range(1, layers + 2)]
    coding = Coding(_inputs(cells, sizes[0]), _targets(cells, task, sizes[-1]), task)
    cells.expect(Line.SIZES.row, 1, float(len(coding.sources)))
    return Predictor(
        coding,
        _network(cells, task, sizes),
        unknown_is_typical=cells.word(Line.UNKNOWN.row, ("error", "typical")) == "typical",
        threshold=_threshold(cells) if task is Task.TWO_CLASSES else Predictor.threshold,
        intervals=_intervals(cells, sizes) if task is Task.REGRESSION else None,
        novelty=_novelty(cells, coding),
    )


def _threshold(cells: BlockCells) -> float:
    threshold = cells.number(Line.THRESHOLD.row)
    if not 0 < threshold < 1:
        raise cells.fault(Line.THRESHOLD.row, 1, "a probability between 0 and 1")
    return threshold


def _distinct(
    cells: BlockCells, positions: Iterable[tuple[int, int]], key: Callable[[Value], str] = match_key
) -> tuple[Label, ...]:
    labels: dict[str, Label] = {}
    for row, column in positions:
        label = cells.label(row, column)
        if key(label) in labels:
            raise cells.fault(row, column, "a name unlike those before it")
        labels[key(label)] = label
    return tuple(labels.values())


def _names(cells: BlockCells, line: Line, count: int) -> list[str]:
    positions = [(line.row, column + 1) for column in range(count)]
    return [as_text(name) for name in _distinct(cells, positions, as_text)]


def _inputs(cells: BlockCells, coded_count: int) -> tuple[InputColumn, ...]:
    count = cells.whole(Line.INPUT_COUNT.row, 1, SHEET_COLUMNS)
    coded: list[dict[int, str]] = [{} for _ in range(count)]
    for column in range(1, coded_count + 1):
        kind = cells.word(Line.CODED_KIND.row, CODED_KINDS, column)
        coded[cells.whole(Line.SOURCE.row, 1, count, column) - 1][column] = kind
    texts: list[list[int]] = [[] for _ in range(count)]
    for row in cells.extra_rows[Extra.TEXT]:
        texts[cells.whole(row, 1, count) - 1].append(row)
    columns: list[InputColumn] = []
    for index, name in enumerate(_names(cells, Line.INPUT, count)):
        column = index + 1
        kind = cells.word(Line.KIND.row, Kind, column)
        if kind is Kind.CATEGORY:
            columns.append(_category_column(cells, column, name, coded[index], texts[index]))
        else:
            number = _number_column(cells, column, name, kind, texts[index])
            columns.append(_as_time(cells, column, number, coded[index], count) or number)
    return tuple(columns)


def _had_blanks(cells: BlockCells, column: int) -> bool:
    return cells.word(Line.HAD_BLANKS.row, (layout.YES, layout.NO), column) == layout.YES


def _missing(cells: BlockCells, column: int) -> tuple[Label, ...]:
    return tuple(cells.label(row, column) for row in cells.filled(Extra.MISSING, column))


def _number_column(cells: BlockCells, column: int, name: str, kind: Kind, texts: list[int]) -> NumberColumn:
    return NumberColumn(
        name,
        kind,
        typical=cells.number(Line.TYPICAL.row, column),
        low=cells.number(Line.LOW.row, column),
        high=cells.number(Line.HIGH.row, column),
        had_blanks=_had_blanks(cells, column),
        missing=_missing(cells, column),
        spellings=tuple((as_text(cells.label(row, 2)), cells.number(row, 3)) for row in texts),
        unit=cells.extra_text(Extra.UNIT, column),
        date_order=cells.extra_text(Extra.DATE_ORDER, column),
    )


def _as_time(
    cells: BlockCells, column: int, number: NumberColumn, coded: dict[int, str], inputs: int
) -> TimeColumn | None:
    """The column as the table's time, unless its own value is all that the network gets of it."""
    features = tuple(
        Feature(
            kind,
            cells.extra_number(Extra.A, coded_column, 0.0),
            cells.extra_number(Extra.B, coded_column, 0.0),
            cells.extra_text(Extra.FEATURE, coded_column),
        )
        for coded_column, kind in coded.items()
        if kind in FEATURES
    )
    join: Join | None = _date_parts(cells, column, inputs)
    for row in cells.filled(Extra.JOINED, column):
        partner = cells.whole(row, 1, inputs, column)
        if cells.get(Line.KIND.row, partner) == Kind.CATEGORY:
            raise cells.fault(row, column, "the position of a column of numbers")
        multiple = cells.extra_number(Extra.TIMES, column, 1.0)
        if partner == column:
            join = PackedPeriod(multiple + PACKED_YEAR)
        else:
            join = YearAndPeriod(partner - 1, multiple)
    horizon = cells.extra_number(Extra.HORIZON, column, None)
    if features == (Feature(),) and join is None and horizon is None:
        return None
    return replace(TimeColumn.of(number), features=features, join=join, horizon=horizon)


def _date_parts(cells: BlockCells, column: int, inputs: int) -> DateParts | None:
    """If this column leads a date that is kept as numbers, or in several columns."""
    parts = {}
    for other in range(1, inputs + 1):
        for row in cells.filled(Extra.DATE_PART, other):
            if cells.get(Line.KIND.row, other) == Kind.CATEGORY:
                raise cells.fault(row, other, "nothing, as its column holds labels")
            first = cells.extra_number(Extra.FIRST, other, 0.0)
            parts[other - 1] = DatePart(cells.word(row, list(Part), other), first)
    if column - 1 not in parts or not parts[column - 1].part.leads:
        return None
    return DateParts(tuple(sorted(parts.items(), key=lambda pair: pair[0] != column - 1)))


def _category_column(
    cells: BlockCells, column: int, name: str, coded: dict[int, str], texts: list[int]
) -> CategoryColumn:
    flags = [coded_column for coded_column, kind in coded.items() if kind == CATEGORY]
    lookups = [coded_column for coded_column, kind in coded.items() if kind == LOOKUP]
    listed = [row for row in texts if lookups and cells.get(row, 4) is not None]
    labels = _distinct(cells, [(row, 2) for row in listed] or [(Line.LABEL.row, flag) for flag in flags])
    keys = list(map(match_key, labels))
    typical = match_key(cells.label(Line.TYPICAL.row, column))
    if typical not in keys:
        raise cells.fault(Line.TYPICAL.row, column, "one of the column's categories")
    target_codes = tuple(
        (*(cells.number(row, 3 + code) for row in listed), cells.number(Line.FALLBACK.row, lookup))
        for code, lookup in enumerate(lookups, 1)
    )
    first = cells.whole(listed[0], 1, SHEET_ROWS, 3) if listed else flags[0]
    spellings = tuple(
        (as_text(cells.label(row, 2)), float(cells.whole(row, first, first + len(labels) - 1, 3) - first))
        for row in texts[len(listed) :]
    )
    return CategoryColumn(
        name,
        labels,
        keys.index(typical),
        had_blanks=_had_blanks(cells, column),
        missing=_missing(cells, column),
        spellings=spellings,
        has_other=bool(cells.filled(Extra.HAS_OTHER, column)),
        target_codes=target_codes,
    )


def _targets(cells: BlockCells, task: Task, outputs: int) -> tuple[TargetColumn, ...]:
    count = 1 if task is Task.MANY_CLASSES else outputs
    targets = []
    for column, name in enumerate(_names(cells, Line.TARGET, count), 1):
        labels: tuple[Label, ...] = ()
        if task is Task.TWO_CLASSES:
            labels = (cells.label(Line.NEGATIVE.row, column), cells.label(Line.POSITIVE.row, column))
        elif task is Task.MANY_CLASSES:
            labels = _distinct(cells, [(Line.OUTPUT.row, index + 1) for index in range(outputs)])
        kinds = [kind for kind in Kind if (kind is Kind.CATEGORY) == bool(labels)]
        kind = cells.word(Line.TARGET_KIND.row, kinds, column)
        unit = cells.extra_text(Extra.TARGET_UNIT, column)
        low = cells.extra_number(Extra.FLOOR, column, -math.inf)
        high = cells.extra_number(Extra.CEILING, column, math.inf)
        targets.append(TargetColumn(name, kind, labels, low, high, unit))
    return tuple(targets)


def _network(cells: BlockCells, task: Task, sizes: Sequence[int]) -> Network:
    layers = []
    for number in range(1, len(sizes)):
        row = cells.whole(Line.LAYER_ROWS.row, 1, cells.height, number) - 1
        before = sizes[number - 1]
        neurons = sizes[number]
        cells.expect(row + neurons, 0, layout.BIASES)
        layers.append(Layer(cells.matrix(row, neurons, before), cells.numbers(row + neurons, neurons)))
    outputs = Scaling.identity(sizes[-1])
    if task is Task.REGRESSION:
        outputs = _scaling(cells, Line.OUTPUT_CENTRE, Line.OUTPUT_SCALE, sizes[-1])
    inputs = _scaling(cells, Line.CENTRE, Line.SCALE, sizes[0])
    return Network(inputs, from_cells(layers), cells.word(Line.FUNCTION.row, _OUTPUTS[task]), outputs)


def _scaling(cells: BlockCells, centre: Line, scale: Line, count: int) -> Scaling:
    scales = cells.numbers(scale.row, count)
    if scales.min() <= 0:
        raise cells.fault(scale.row, int(scales.argmin()) + 1, "a number above 0")
    return Scaling(cells.numbers(centre.row, count), scales)


def _intervals(cells: BlockCells, sizes: Sequence[int]) -> Intervals | None:
    row = cells.whole(Line.INTERVAL_ROW.row, 0, cells.height) - 1
    if row < 0:
        return None
    coded = sizes[0]
    targets = sizes[-1]
    parts = {part: cells.numbers(row + down, targets) for down, part in enumerate(layout.INTERVAL_LINES)}
    for index, part in enumerate(layout.INTERVAL_WEIGHTS):
        parts[part] = cells.matrix(row + len(layout.INTERVAL_LINES) + index * targets, targets, coded)
    return Intervals(**parts)


def _novelty(cells: BlockCells, coding: Coding) -> Novelty | None:
    rows = cells.extra_rows[Extra.DISTANCE]
    if not rows:
        return None
    indices = tuple(index for index in coding.number_columns if cells.get(rows[0], 3 + index) is not None)
    if not indices or len(rows) % len(indices):
        raise cells.fault(rows[0], 3, "a weight for each line of its cluster")
    columns = [2, *(3 + index for index in indices)]  # the offset, then the weights
    numbers = np.array([[cells.number(row, column) for column in columns] for row in rows])
    clusters = numbers.reshape(-1, len(indices), 1 + len(indices))
    return Novelty(indices, clusters[:, :, 1:], clusters[:, :, 0])


@dataclass(frozen=True)
class _Facts:
    """The lines of the training record, by their labels. An older file lacks some."""

    cells: BlockCells
    heading_row: int
    row_of: dict[str, int]

    def __contains__(self, fact: Fact) -> bool:
        return fact in self.row_of

    def row(self, fact: Fact) -> int:
        if fact not in self:
            raise self.cells.fault(self.heading_row + 1 + list(Fact).index(fact), 0, quoted(fact))
        return self.row_of[fact]

    def get(self, fact: Fact, column: int = 1) -> Value:
        return self.cells.get(self.row(fact), column)

    def text(self, fact: Fact, column: int = 1) -> str:
        return as_text(self.get(fact, column))

    def number(self, fact: Fact, column: int = 1) -> float:
        return self.cells.number(self.row(fact), column)

    def count(self, fact: Fact) -> int:
        return self.cells.whole(self.row(fact), 0, _LARGEST_COUNT)

    def word(self, fact: Fact, choices: Iterable[_Word], column: int = 1) -> _Word:
        return self.cells.word(self.row(fact), choices, column)

    def values(self, fact: Fact) -> list[Value]:
        return self.cells.values(self.row(fact))


def _record(cells: BlockCells, training_row: int, end_row: int, predictor: Predictor) -> Record:
    row_of = {}
    options_row = training_row + 1
    while options_row < end_row and (label := cells.get(options_row, 0)) != layout.OPTIONS:
        row_of[as_text(label)] = options_row
        options_row += 1
    cells.expect(options_row, 0, layout.OPTIONS)
    facts = _Facts(cells, training_row, row_of)
    scores = tuple(
        Score(facts.text(Fact.SCORED_TARGET, column), as_text(name), facts.number(Fact.SCORE_VALUE, column))
        for column, name in enumerate(facts.values(Fact.SCORE), 1)
    )
    verdicts = tuple(
        Verdict(as_text(sentence), facts.word(Fact.GRADE, Grade, column) if Fact.GRADE in facts else None)
        for column, sentence in enumerate(facts.values(Fact.VERDICT), 1)
    )
    return Record(
        options=_options(cells, range(options_row + 1, end_row - 1), predictor),
        job=facts.word(Fact.JOB, JobKind) if Fact.JOB in facts else _job_before_format_3(predictor.coding),
        rows=facts.count(Fact.ROWS),
        epochs=facts.count(Fact.EPOCHS),
        summary=facts.text(Fact.SUMMARY),
        testing=facts.text(Fact.TESTING),
        verdicts=verdicts,
        errors=tuple(map(as_text, facts.values(Fact.ERRORS))) if Fact.ERRORS in facts else (),
        scores=scores,
        scoring=_scoring(facts) if Fact.HELD_OUT in facts else None,
        row_digest=facts.text(Fact.DIGEST),
        provenance=_provenance(facts) if Fact.DATE in facts else None,
        direction_cost=facts.number(Fact.DIRECTION_COST) if Fact.DIRECTION_COST in facts else None,
        domain=_domain(facts, predictor.coding),
    )


def _scoring(facts: _Facts) -> Scoring:
    return Scoring(
        held_out=facts.word(Fact.HELD_OUT, HeldOutRows),
        column=facts.text(Fact.HELD_OUT_BY),
        parts=facts.count(Fact.PARTS),
        periods_ahead=facts.count(Fact.PERIODS_AHEAD),
        is_resumed=facts.word(Fact.RESUMED, (layout.YES, layout.NO)) == layout.YES,
        rows=facts.count(Fact.SCORED_ROWS),
    )


def _provenance(facts: _Facts) -> Provenance:
    location = Location(facts.text(Fact.FILE), facts.text(Fact.SHEET), facts.text(Fact.RANGE))
    return Provenance(facts.text(Fact.DATE), facts.text(Fact.VERSION), location)


def _domain(facts: _Facts, coding: Coding) -> Domain:
    """Before format 3, an input is taken for whole if all the numbers that are stored of it are."""
    amounts = {index: column for index, column in coding.number_columns.items() if column.kind is Kind.NUMBER}
    if Fact.WHOLE in facts:
        whole = [index for index in amounts if facts.get(Fact.WHOLE, index + 1) == layout.YES]
    else:
        stored = {index: (column.low, column.typical, column.high) for index, column in amounts.items()}
        whole = [index for index, numbers in stored.items() if all(map(float.is_integer, numbers))]
    mixtures = []
    if Fact.MIXTURE in facts and Fact.MIXTURE_SUM in facts:
        for number in range(1, len(facts.values(Fact.MIXTURE_SUM)) + 1):
            parts = [index for index in amounts if facts.get(Fact.MIXTURE, index + 1) == number]
            mixtures.append(Mixture(tuple(parts), facts.number(Fact.MIXTURE_SUM, number)))
    margins = tuple(
        Margin(index, facts.number(Fact.BELOW, index + 1), facts.number(Fact.ABOVE, index + 1))
        for index in coding.number_columns
        if Fact.BELOW in facts and facts.get(Fact.BELOW, index + 1) is not None
    )
    return Domain(tuple(whole), tuple(mixture for mixture in mixtures if mixture.indices), margins)


def _outlook(cells: BlockCells, rows: range, coding: Coding) -> Outlook | None:
    heading = next((row for row in rows if cells.get(row, 0) == layout.OUTLOOK), None)
    if heading is None:
        return None
    numbers: dict[OutlookPart, list[float]] = {part: [] for part in OutlookPart}
    for row in range(heading, rows.stop):
        if (label := cells.get(row, 0)) in numbers:
            numbers[OutlookPart(str(label))] += [
                math.nan if cells.get(row, column) is None else cells.number(row, column)
                for column in range(1, VALUES_A_LINE + 1)
            ]
    try:
        return read_outlook({part: np.array(found) for part, found in numbers.items()}, coding)
    except ValueError:
        raise NetworkFileError(
            f"The lines from {cells.prefix}{cells.corner.cell(0, heading).a1()} down are damaged. Undo the "
            "change, use an earlier copy, or train again."
        ) from None


def _job_before_format_3(coding: Coding) -> JobKind:
    """The kind of job, which those files do not store. Only a forecast has a fading trend."""
    if any(coded.kind == DAMPED for coded in coding.coded):
        return JobKind.FORECAST
    return JobKind.DATED if coding.time_columns else JobKind.PLAIN


def _options(cells: BlockCells, rows: range, predictor: Predictor) -> TrainOptions:
    given: dict[str, Any] = {}
    for row in rows:
        name = as_text(cells.label(row, 0))
        values = cells.values(row)
        if name in TrainOptions.specs():  # any other is from a later xlnn, and no prediction depends on it
            given[name] = values[0] if len(values) == 1 else values
    try:
        options = TrainOptions.parse(given)
    except OptionError as error:
        first = cells.corner.cell(0, rows.start).a1()
        raise NetworkFileError(
            f"The options stored from {cells.prefix}{first} down are damaged. ", error.message
        ) from error
    # Users may edit these two at the top of the block, where the formulas read them.
    options = replace(options, unknown="typical" if predictor.unknown_is_typical else "error")
    stored_threshold = options.threshold or Predictor.threshold
    if predictor.coding.task is Task.TWO_CLASSES and stored_threshold != predictor.threshold:
        options = replace(options, threshold=predictor.threshold)
    return options


def _history(cells: BlockCells, title_row: int) -> tuple[Epoch, ...]:
    history: list[Epoch] = []
    if cells.get(title_row, 0) == layout.HISTORY:
        while cells.get(row := title_row + 2 + len(history), 0) is not None:
            parts = {
                part: _history_value(cells, row, column, part)
                for column, part in enumerate(layout.HISTORY_COLUMNS)
            }
            history.append(Epoch(**parts))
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
