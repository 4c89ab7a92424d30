"""A network as one SELECT, which gives a table's columns and then those of `xlnn predict`."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from xlnn import __version__
from xlnn.errors import OptionError
from xlnn.expressions import Operand, clipped
from xlnn.files.sql_inputs import TABLE, SqlInputs
from xlnn.files.sql_terms import DAY_0, Row, Sql, Steps, first_of, identifier, literal, number, text, total
from xlnn.messages import Option, quoted
from xlnn.model import (
    LONGEST_NOTE,
    SECONDS_A_DAY,
    UNUSUAL,
    Flaw,
    Intervals,
    Kind,
    Layer,
    Output,
    Predictor,
    TargetColumn,
    Task,
    clippings,
)
from xlnn.sheets import prediction_headers
from xlnn.values import LAST_SERIAL, as_text

SQL_SUFFIX = ".sql"
_MOST_NAMED_INPUTS = 1000
"""More are written out in each neuron's sum, as a row in PostgreSQL has at most 1,664 values."""


def network_sql(predictor: Predictor, table: str | None, intervals: bool) -> str:
    """A dot in `table` follows the name of its schema."""
    table = TABLE if table is None else table
    if not all(table.split(".")):
        raise OptionError(Option("table"), f" takes a name such as loans or risk.loans, not {quoted(table)}.")
    coding = predictor.coding
    query = _Query(predictor)
    results = query.amounts(intervals) if coding.task is Task.REGRESSION else query.classes()
    results = [*(first_of({f"NOT {query.refused}": f"{result}"}) for result in results), query.note()]
    headers = prediction_headers(predictor, [*coding.input_names, *coding.target_names], intervals)
    columns = (f"  {result} AS {identifier(header)}" for result, header in zip(results, headers, strict=True))
    source = f"FROM {'.'.join(map(identifier, table.split('.')))} AS {TABLE}"
    lines = [
        "SELECT",
        f"  -- A neural network, written by xlnn {__version__} for PostgreSQL and DuckDB.",
        ",\n".join([f"  {TABLE}.*", *columns]),
        source,
        *query.steps.joins,
    ]
    return "\n".join(lines) + "\n"


class _Query:
    """A refused row goes through the network with typical values, so that no step can fail on it."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._targets = predictor.coding.targets
        self.steps = Steps()
        self._inputs = SqlInputs(predictor.coding, self.steps)
        [self._worst] = self.steps.add("worst", [_over("GREATEST", self._inputs.flaws)])
        self._checks = predictor.checks(())
        self.refused = f"({self._worst} >= {self._checks.least_refusing.value})"
        self._clippings: list[Sql] = []

        network = predictor.network
        scaled = Row.of(network.inputs.apply(Row.of(self._inputs.coded())))
        self._scaled = self.steps.add("scaled", scaled) if len(scaled) <= _MOST_NAMED_INPUTS else scaled
        values = self._scaled
        for depth, layer in enumerate(network.layers[:-1], 1):
            values = self.steps.add(f"hidden_{depth}", map(np.tanh, layer.sums(values)))
        self._sums = self.steps.add("sums", network.layers[-1].sums(values))

    def amounts(self, with_intervals: bool) -> list[Sql]:
        network = self._predictor.network
        free = network.outputs.undo(Row.of(map(network.output.apply, self._sums)))
        amounts = self.steps.add("amounts", map(_bounded, free, self._targets))
        for amount, target in zip(amounts, self._targets, strict=True):
            bounds = (target.low, target.high)
            for bound, (words, test) in zip(bounds, clippings(amount, *bounds).items(), strict=True):
                if math.isfinite(bound):
                    self._clippings.append(first_of({f"{test} > 0": text(target.name + words)}))
        results = list(map(_shown, amounts, self._targets))
        if with_intervals and self._predictor.intervals:
            results += self._ends(self._predictor.intervals, amounts)
        return results

    def classes(self) -> list[Sql]:
        output = self._predictor.network.output
        if output is Output.SOFTMAX:
            [largest] = self.steps.add("largest", [_over("GREATEST", self._sums)])
            powers = self.steps.add("powers", (np.exp(own - largest) for own in self._sums))
            [whole] = self.steps.add("whole", [total(list(powers))])
            cases = dict(zip(map(number, self._sums), _literals(self._targets[0]), strict=True))
            return [first_of(cases, of=largest), *(power / whole for power in powers)]
        positives = self.steps.add("positive", map(output.apply, self._sums))
        answers = []
        for probability, target in zip(positives, self._targets, strict=True):
            no, yes = _literals(target)
            answers.append(first_of({f"{probability} >= {number(self._predictor.threshold)}": yes}, no))
        return [*answers, *(share for positive in positives for share in (1 - positive, positive))]

    def note(self) -> Sql:
        """As `Checks.notes` words it."""
        findings = []
        for column, found in zip(self._predictor.coding.inputs, self._inputs.flaws, strict=True):
            is_noted = f"{found} >= {Flaw.BLANK.value} OR NOT {self.refused}"
            words = {str(flaw.value): text(self._checks.words(column, flaw)) for flaw in Flaw if flaw}
            findings.append(first_of({is_noted: f"{first_of(words, of=found)}"}))
        if self._predictor.novelty:
            is_unusual = f"{self._worst} = {Flaw.NONE.value} AND {self._squared_distance()} > 1"
            findings.append(first_of({is_unusual: text(UNUSUAL)}))
        clipped = [first_of({f"NOT {self.refused}": f"{finding}"}) for finding in self._clippings]
        parts = self.steps.add("notes", map(_joined, filter(None, [findings, clipped])))
        return _joined([_shortened(part) for part in parts])

    def _ends(self, intervals: Intervals, amounts: Row) -> list[Sql]:
        network = self._predictor.network
        free = intervals.free_spread(self._scaled, network.outputs.apply(amounts))
        spreads = self.steps.add("spreads", map(clipped, free, intervals.least, intervals.most))
        ends = []
        for index, target in enumerate(self._targets):
            for times in (intervals.below, intervals.above):
                offset = spreads[index] * times[index]
                end = network.output.interval_end(amounts[index], network.outputs.centre[index], offset)
                ends.append(_shown(_bounded(end, target), target))
        return ends

    def _squared_distance(self) -> Sql:
        novelty = self._predictor.novelty
        assert novelty
        numbers = Row.of(self._inputs.numbers[index] for index in novelty.indices)
        squares = []
        for cluster, (weights, offsets) in enumerate(zip(novelty.weights, novelty.offsets, strict=True), 1):
            terms = self.steps.add(f"cluster_{cluster}", Layer(weights.T, offsets).sums(numbers))
            squares.append(total([term * term for term in terms]))
        return _over("LEAST", squares)


def _over(function: str, terms: Iterable[Operand]) -> Sql:
    return Sql(f"{function}({', '.join(map(number, terms))})")


def _bounded(amount: Sql, target: TargetColumn) -> Operand:
    return clipped(amount, *(bound if math.isfinite(bound) else None for bound in (target.low, target.high)))


def _shown(amount: Sql, target: TargetColumn) -> Sql:
    """A date becomes a timestamp."""
    if target.kind is not Kind.DATE:
        return amount
    moment = f"{DAY_0} + {amount * SECONDS_A_DAY} * INTERVAL '1 second'"
    return first_of({f"ABS({amount}) < {LAST_SERIAL}": moment})


def _literals(target: TargetColumn) -> list[str]:
    """A column has one type, so classes of several become text."""
    is_uniform = len(set(map(type, target.labels))) == 1
    return [literal(label if is_uniform else as_text(label)) for label in target.labels]


def _joined(texts: Sequence[Sql]) -> Sql:
    """Those that are not NULL. CONCAT_WS would take only 100."""
    return Sql(f"NULLIF(ARRAY_TO_STRING(ARRAY[{', '.join(map(number, texts))}], '; '), '')")


def _shortened(note: Sql) -> Sql:
    return first_of({f"LENGTH({note}) > {LONGEST_NOTE}": f"LEFT({note}, {LONGEST_NOTE}) || '...'"}, f"{note}")
