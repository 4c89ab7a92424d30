"""Networks with random weights over every kind of column, and rows that try them."""

import itertools

import numpy as np

from xlnn.columns.coding import Coding, InputColumn, TargetColumn
from xlnn.columns.dataset import Kind, Task
from xlnn.job.trained import Record, Score, Trained
from xlnn.network import Intervals, Layer, Network, Output, Scaling
from xlnn.options import TrainOptions
from xlnn.predictor import Predictor
from xlnn.training.history import Epoch
from xlnn.values import ErrorValue

INPUTS = (
    InputColumn("Size", Kind.NUMBER, 5.5, -2.0, 12.0, False),
    InputColumn("Region", Kind.CATEGORY, 1, 0, 5, False, ("North", "a*", "007", 7.0, 'say "hi"', "=1+1")),
    InputColumn("Age", Kind.NUMBER, 1e9, 1e9 - 3, 1e9 + 3, True),
    InputColumn("Start", Kind.DATE, 45000.0, 44000.0, 46000.0, False),
    InputColumn("Member", Kind.LOGICAL, 1.0, 0.0, 1.0, False),
    InputColumn("1-2", Kind.CATEGORY, 0, 0, 2, True, ("Ärger", "two words", "x1" * 150)),
)
TARGETS = {
    "one amount": (Task.REGRESSION, Output.LINEAR, [TargetColumn("Price", Kind.NUMBER)]),
    "two amounts": (
        Task.REGRESSION,
        Output.SOFTSIGN,
        [TargetColumn("Price", Kind.NUMBER), TargetColumn("End", Kind.DATE)],
    ),
    "two classes": (Task.TWO_CLASSES, Output.SIGMOID, [TargetColumn("Churn", Kind.CATEGORY, ("no", "yes"))]),
    "two flags": (
        Task.TWO_CLASSES,
        Output.SIGMOID,
        [TargetColumn("Late", Kind.CATEGORY, (0.0, 1.0)), TargetColumn("Lost", Kind.CATEGORY, (1.0, 0.0))],
    ),
    "many classes": (
        Task.MANY_CLASSES,
        Output.SOFTMAX,
        [TargetColumn("Grade", Kind.CATEGORY, ("A", "01", 3.0))],
    ),
}
HISTORY = (
    Epoch(1, 0.5, None, 0.1, "full", 0.9, 0.0, 0.0, 0.001, False),
    Epoch(20, 0.125, 0.25, 0.01, 32, 0.0, 0.25, 0.5, 0.0, True),
)

_GOOD = [1.25, "North", 1e9 + 1.5, 45500.0, False, "two words"]
_CHANGES = {
    0: [-2.0, 0.0, 99.0, -1e30, 1e40, None, " ", "abc", "12", True, ErrorValue("#DIV/0!")],
    1: ["a*", " NORTH ", "007", 7.0, "7", 'say "hi"', "=1+1", "ab", "Nort?", 8.0, None, ErrorValue("#N/A")],
    2: [None, "", 1e9 - 2.25, 1e9 + 9, "NA"],
    3: [44000.5, 43000.0, None, "2024-01-31"],
    4: [True, 1.0, 0.0, 2.0, "TRUE", None],
    5: [None, "ärger", "two   words", "X1" * 150, "x1" * 149],
}
ROWS = [
    _GOOD,
    *([*_GOOD[:place], value, *_GOOD[place + 1 :]] for place, values in _CHANGES.items() for value in values),
    [99.0, "South", None, 50000.0, "maybe", None],
    [99.0, "a*", None, 50000.0, True, None],
]
"""A usable row, then the same with one cell changed to each thing that a cell might hold."""


def random_network(targets="one amount", hidden=(3,), inputs=INPUTS, seed=0, **options):
    rng = np.random.default_rng(seed)
    task, output, columns = TARGETS[targets] if isinstance(targets, str) else targets
    coding = Coding(tuple(inputs), tuple(columns), task)
    count = len(columns[0].labels) if task is Task.MANY_CLASSES else len(columns)
    sizes = (len(coding.sources), *hidden, count)
    spans = [
        (column.typical, column.high - column.low) if part == 0 and not column.labels else (0.25, 0.5)
        for column in inputs
        for part in range(column.width)
    ]
    layers = [
        Layer(rng.normal(size=(before, after)) * before**0.5 * 1.5, rng.normal(size=after) / 3)
        for before, after in itertools.pairwise(sizes)
    ]
    outputs, intervals = Scaling.identity(count), None
    if task is Task.REGRESSION:
        outputs = Scaling(rng.uniform(45000, 46000, count), rng.uniform(10, 90, count))
        by_input, by_distance = rng.normal(size=(2, sizes[0], count))
        lines = (rng.uniform(0.9, 1.1, count) * size for size in (1, 5, 3, 8, -1.5, 1.7))
        intervals = Intervals(by_input, by_distance, *lines).rounded()
    network = Network(Scaling(*np.array(spans).T), tuple(layers), output, outputs).rounded()
    parsed = TrainOptions.parse(options)
    predictor = Predictor(coding, network, parsed.unknown == "typical", parsed.threshold or 0.5, intervals)
    scores = (Score(columns[0].name, "rmse", 0.25),)
    return Trained(
        predictor, Record(parsed, 100, 20, "Random weights.", "Not tested.", "", scores, ""), HISTORY
    )
