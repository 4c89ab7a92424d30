"""Networks with random weights over every kind of column, and rows that try them."""

import itertools

import numpy as np

from xlnn.job import Record, Score, Scoring, Trained
from xlnn.model import (
    FEATURES,
    CategoryColumn,
    Coding,
    Feature,
    Intervals,
    Kind,
    Layer,
    Network,
    Novelty,
    NumberColumn,
    Output,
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
from xlnn.training import Epoch
from xlnn.values import ErrorValue

INPUTS = (
    NumberColumn("Size", Kind.NUMBER, 5.5, -2.0, 12.0),
    CategoryColumn("Region", ("North", "a*", "007", 7.0, 'say "hi"', "=1+1"), 1),
    NumberColumn("Age", Kind.NUMBER, 1e9, 1e9 - 3, 1e9 + 3, had_blanks=True),
    NumberColumn("Start", Kind.DATE, 45000.0, 44000.0, 46000.0),
    NumberColumn("Member", Kind.LOGICAL, 1.0, 0.0, 1.0),
    CategoryColumn("1-2", ("Ärger", "two words", "x1" * 150), 0, had_blanks=True),
)
NOVELTY = Novelty(
    (0, 2),
    np.array([[[0.25, 0.0], [0.125, 0.5]], [[0.125, 0.0], [0.0, 0.5]]]),
    np.array([[-0.25, -500_000_000.75], [-1.0, -500_000_000.0]]),
)
"""Of the rows below, those with the lowest Size or Age are unusual."""

TARGETS = {
    "one amount": (Task.REGRESSION, Output.LINEAR, [TargetColumn("Price", Kind.NUMBER)]),
    "two amounts": (
        Task.REGRESSION,
        Output.SOFTSIGN,
        [TargetColumn("Price", Kind.NUMBER), TargetColumn("End", Kind.DATE)],
    ),
    "bounded amounts": (
        Task.REGRESSION,
        Output.EXPONENTIAL,
        [
            TargetColumn("Claim", Kind.NUMBER, low=45_500.0, unit="EUR"),
            TargetColumn("Paid on", Kind.DATE, low=45_100.0, high=45_950.0),
        ],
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
SCORING = Scoring(
    HeldOutRows.NEW_GROUPS, "Cust. region", parts=5, periods_ahead=0, is_resumed=False, rows=100
)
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


def _rows(good, changes):
    changed = (
        [*good[:place], value, *good[place + 1 :]] for place, values in changes.items() for value in values
    )
    return [good, *changed]


ROWS = [
    *_rows(_GOOD, _CHANGES),
    [99.0, "South", None, 50000.0, "maybe", None],
    [99.0, "a*", None, 50000.0, True, None],
]
"""A usable row, then the same with one cell changed to each thing that a cell might hold."""

RICH_INPUTS = (
    NumberColumn("Depth", Kind.NUMBER, 5.5, -2.0, 12.0, True, missing=("n/a", "?", -999.0, -9.5), unit="m"),
    CategoryColumn(
        "Street",
        typical=0,
        labels=("Hauptstraße", "Hauptstrasse", "Men's wear", "Café", "“A”–B"),
        spellings=(("Cafe\u0301", 3.0), ("Men’s wear", 2.0)),
    ),
    CategoryColumn(
        "Product",
        typical=1,
        had_blanks=True,
        labels=(12.0, "Bolt", "Nut", "æ"),
        missing=("n/a",),
        spellings=(("Ｎut", 2.0),),
        has_other=True,
        target_codes=((0.5, -1.0, 0.0, 2.0, 0.25), (1.0, 0.0, -0.5, 0.75, -0.125)),
    ),
    CategoryColumn("Job", ("Cook", "Clerk"), 1, has_other=True),
    TimeColumn(
        *("When", Kind.DATE, 45000.0, 44000.0, 46000.0, True),
        spellings=(("Q1 2025", 45658.0), ("Q1 1890", -3650.0)),
        features=tuple(
            Feature(kind, *((44_500.0, 45_700.0) if kind == "value between" else (a, 2.0)), f"{kind} {a:g}")
            for kind in FEATURES
            for a in (1.0, 7.0)
        ),
        horizon=46_100.0,
    ),
    TimeColumn(
        "Year",
        Kind.NUMBER,
        2020.0,
        2015.0,
        2024.0,
        False,
        features=(Feature(),),
        join=YearAndPeriod(6, 12.0),
        horizon=2025 * 12.0 + 6,
    ),
    TimeColumn("Month", Kind.NUMBER, 6.0, 1.0, 12.0, False, spellings=(("Jan", 1.0), ("Jul", 7.0))),
)
"""Columns that need every optional line of the block."""

RICH_ROWS = _rows(
    [1.25, "Hauptstrasse", "Nut", "Cook", 45_500.0, 2025.0, 3.0],
    {
        0: [-999.0, -9.5, "N/A", " n/a\u00a0", "?", "na", "\u00a0", -998.0, None, "x"],
        1: ["Hauptstraße", "MEN’S\u00a0wear\u00a0", "Men‘s\nwear", "Cafe\u0301", '"a"-b', "Cafe", "n/a"],
        2: [12.0, "12", "Bolt", "Ｎut", "æ", "ae", "New", "N/A", None, ErrorValue("#N/A")],
        3: ["Clerk", "Chief", None],
        4: ["q1 2025", "Q1 1890", "Q2 2025", None, 45_839.75, 46_050.0, 46_200.0, 43_000.0, 3e6, 1_900.0],
        5: [2010.0, 2026.0, None],
        6: ["Jan", "JUL", 7.0, "Feb", 13.0, None],
    },
)
TABLES = {"plain": (INPUTS, ROWS), "rich": (RICH_INPUTS, RICH_ROWS)}


def _centre_and_scale(column, coded):
    times = getattr(column.join, "per_year", 1) if isinstance(column, TimeColumn) else 1
    is_amount = coded.kind in ("value", "value between")
    return (column.typical * times, (column.high - column.low) * times) if is_amount else (0.25, 0.5)


def random_network(targets="one amount", hidden=(3,), inputs=INPUTS, seed=0, **options):
    rng = np.random.default_rng(seed)
    task, output, columns = TARGETS[targets] if isinstance(targets, str) else targets
    coding = Coding(tuple(inputs), tuple(columns), task)
    count = len(columns[0].labels) if task is Task.MANY_CLASSES else len(columns)
    sizes = (len(coding.sources), *hidden, count)
    spans = [_centre_and_scale(column, each) for column in inputs for each in column.coded]
    layers = [
        Layer(rng.normal(size=(before, after)) * before**0.5 * 1.5, rng.normal(size=after) / 3)
        for before, after in itertools.pairwise(sizes)
    ]
    outputs, intervals = Scaling.identity(count), None
    if task is Task.REGRESSION:
        outputs = Scaling(rng.uniform(45000, 46000, count), rng.uniform(10, 90, count))
        size = 0.1 if output is Output.EXPONENTIAL else 1
        by_input, by_distance = rng.normal(size=(2, sizes[0], count))
        lines = (rng.uniform(0.9, 1.1, count) * times for times in (1, 5, 3, 8, -1.5 * size, 1.7 * size))
        intervals = Intervals(by_input, by_distance, *lines).rounded()
    network = Network(Scaling(*np.array(spans).T), from_cells(layers), output, outputs).rounded()
    novelty = NOVELTY if tuple(inputs[:3]) == INPUTS[:3] else None
    parsed = TrainOptions.parse(options)
    predictor = Predictor(
        coding, network, parsed.unknown == "typical", parsed.threshold or 0.5, intervals, novelty
    )
    scores = (Score(columns[0].name, "rmse", 0.25),)
    return Trained(
        predictor,
        Record(parsed, JobKind.PLAIN, 100, 20, "Random weights.", "Not tested.", (), scores, SCORING, ""),
        HISTORY,
    )


STORE_ROWS = [[2.0, store, "North"] for store in ("S0", "s29", "S7", "New", None)]


def stores(hidden=(3,), has_other=False):
    """As in a forecast, the flags of its many labels are not centred."""
    store = CategoryColumn("Store", tuple(f"S{index}" for index in range(30)), 7, has_other=has_other)
    trained = random_network(hidden=hidden, inputs=[INPUTS[0], store, INPUTS[1]], unknown="typical")
    trained.predictor.network.inputs.centre[1:31] = 0
    return trained
