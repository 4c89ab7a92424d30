"""From the cells of a `net` block back to a predictor."""

from collections.abc import Sequence

from xlnn.columns.coding import Coding, InputColumn, TargetColumn
from xlnn.columns.dataset import Kind, Task
from xlnn.network import Intervals, Layer, Network, Output, Scaling
from xlnn.option_types import MOST_HIDDEN_LAYERS
from xlnn.predictor import Predictor
from xlnn.sheets import block_layout as layout
from xlnn.sheets.block_cells import BlockCells
from xlnn.sheets.block_layout import Line, Role
from xlnn.values import SHEET_COLUMNS, Label, as_text, match_key

_OUTPUTS = {
    Task.REGRESSION: (Output.LINEAR, Output.SOFTSIGN),
    Task.TWO_CLASSES: (Output.SIGMOID,),
    Task.MANY_CLASSES: (Output.SOFTMAX,),
}


def read_predictor(cells: BlockCells) -> Predictor:
    task = cells.word(Line.TASK.row, Task)
    layers = cells.whole(Line.LAYER_COUNT.row, 1, MOST_HIDDEN_LAYERS + 1)
    sizes = [cells.whole(Line.SIZES.row, 1, SHEET_COLUMNS, column) for column in range(1, layers + 2)]
    coding = Coding(_inputs(cells, sizes[0]), _targets(cells, task, sizes[-1]), task)
    cells.expect(Line.SIZES.row, 1, float(len(coding.sources)))
    return Predictor(
        coding,
        _network(cells, task, sizes),
        unknown_is_typical=cells.word(Line.UNKNOWN.row, ("error", "typical")) == "typical",
        threshold=_threshold(cells) if task is Task.TWO_CLASSES else Predictor.threshold,
        intervals=_intervals(cells, sizes) if task is Task.REGRESSION else None,
    )


def _threshold(cells: BlockCells) -> float:
    threshold = cells.number(Line.THRESHOLD.row)
    if not 0 < threshold < 1:
        raise cells.fault(Line.THRESHOLD.row, 1, "a probability between 0 and 1")
    return threshold


def _distinct(cells: BlockCells, line: Line, columns: Sequence[int]) -> tuple[Label, ...]:
    labels: dict[str, Label] = {}
    for column in columns:
        label = cells.label(line.row, column)
        if match_key(label) in labels:
            raise cells.fault(line.row, column, "a name unlike those before it")
        labels[match_key(label)] = label
    return tuple(labels.values())


def _inputs(cells: BlockCells, coded: int) -> tuple[InputColumn, ...]:
    count = cells.whole(Line.INPUT_COUNT.row, 1, coded)
    categories: dict[int, list[int]] = {column: [] for column in range(1, count + 1)}
    for column in range(1, coded + 1):
        if cells.word(Line.ROLE.row, Role, column) is Role.CATEGORY:
            categories[cells.whole(Line.SOURCE.row, 1, count, column)].append(column)
    names = _distinct(cells, Line.INPUT, list(categories))
    return tuple(
        _input(cells, column, as_text(name), _distinct(cells, Line.LABEL, categories[column]))
        for column, name in enumerate(names, 1)
    )


def _input(cells: BlockCells, column: int, name: str, labels: tuple[Label, ...]) -> InputColumn:
    kind = cells.word(Line.KIND.row, Kind, column)
    had_blanks = cells.word(Line.HAD_BLANKS.row, (layout.YES, layout.NO), column) == layout.YES
    if kind is Kind.CATEGORY:
        typical = cells.label(Line.TYPICAL.row, column)
        keys = [match_key(label) for label in labels]
        if match_key(typical) not in keys:
            raise cells.fault(Line.TYPICAL.row, column, "one of the column's categories")
        return InputColumn(name, kind, keys.index(match_key(typical)), 0, len(keys) - 1, had_blanks, labels)
    number, low, high = (cells.number(line.row, column) for line in (Line.TYPICAL, Line.LOW, Line.HIGH))
    return InputColumn(name, kind, number, low, high, had_blanks)


def _targets(cells: BlockCells, task: Task, outputs: int) -> tuple[TargetColumn, ...]:
    count = 1 if task is Task.MANY_CLASSES else outputs
    targets = []
    for column, name in enumerate(_distinct(cells, Line.TARGET, range(1, count + 1)), 1):
        labels: tuple[Label, ...] = ()
        if task is Task.TWO_CLASSES:
            labels = (cells.label(Line.NEGATIVE.row, column), cells.label(Line.POSITIVE.row, column))
        elif task is Task.MANY_CLASSES:
            labels = _distinct(cells, Line.OUTPUT, range(1, outputs + 1))
        kinds = [kind for kind in Kind if (kind is Kind.CATEGORY) == bool(labels)]
        targets.append(TargetColumn(as_text(name), cells.word(Line.TARGET_KIND.row, kinds, column), labels))
    return tuple(targets)


def _network(cells: BlockCells, task: Task, sizes: Sequence[int]) -> Network:
    layers = []
    for number in range(1, len(sizes)):
        row = cells.whole(Line.LAYER_ROWS.row, 1, cells.height, number) - 1
        before, neurons = sizes[number - 1], sizes[number]
        cells.expect(row + neurons, 0, layout.BIASES)
        layers.append(Layer(cells.matrix(row, neurons, before), cells.numbers(row + neurons, neurons)))
    outputs = Scaling.identity(sizes[-1])
    if task is Task.REGRESSION:
        outputs = _scaling(cells, Line.OUTPUT_CENTRE, Line.OUTPUT_SCALE, sizes[-1])
    inputs = _scaling(cells, Line.CENTRE, Line.SCALE, sizes[0])
    return Network(inputs, tuple(layers), cells.word(Line.FUNCTION.row, _OUTPUTS[task]), outputs)


def _scaling(cells: BlockCells, centre: Line, scale: Line, count: int) -> Scaling:
    scales = cells.numbers(scale.row, count)
    if scales.min() <= 0:
        raise cells.fault(scale.row, int(scales.argmin()) + 1, "a number above 0")
    return Scaling(cells.numbers(centre.row, count), scales)


def _intervals(cells: BlockCells, sizes: Sequence[int]) -> Intervals | None:
    row = cells.whole(Line.INTERVAL_ROW.row, 0, cells.height) - 1
    if row < 0:
        return None
    coded, targets = sizes[0], sizes[-1]
    parts = {part: cells.numbers(row + down, targets) for down, part in enumerate(layout.INTERVAL_LINES)}
    for place, part in enumerate(layout.INTERVAL_WEIGHTS):
        parts[part] = cells.matrix(row + len(layout.INTERVAL_LINES) + place * targets, targets, coded)
    return Intervals(**parts)
