"""A row's predictions as formulas that need no LAMBDA, printed for one network.

They use only functions that Excel 2016, LibreOffice and Google Sheets all have. Without LET, each step that
is needed twice has a working cell, so no formula grows with the number of inputs, labels or targets. Only the
steps that must be are array formulas: a file stores any other once for its whole column.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlnn.expressions import Operand, Term, clipped
from xlnn.model import (
    CATEGORY,
    DAYS_TO_1900,
    FEATURES,
    FLAW_WORDS,
    LOOKUP,
    TAKEN_AS_TYPICAL,
    UNUSUAL,
    VALUE,
    WAS_BLANK,
    Flaw,
    Intervals,
    Kind,
    Predictions,
    Predictor,
    Task,
    clippings,
    is_outside,
)
from xlnn.sheets.block import Extra, Line
from xlnn.sheets.calculator import WARNING_CELL
from xlnn.sheets.prediction_columns import RowFormula, prediction_headers
from xlnn.sheets.row_reading import KNOWN_BLANK, READ_AS, Reading, as_one, first_of, read_values
from xlnn.sheets.sheet import LONGEST_FORMULA, Area, Formula
from xlnn.sheets.terms import BlockTerms, as_array, first_label, joined_number, shown_amount
from xlnn.values import Value

FILL_WHOLE_ROW = "Fill the whole row down, with its hidden columns"

_NEEDS_ARRAY = re.compile(r"\b(IF|IFERROR|TRANSPOSE)\(")
"""Even within SUMPRODUCT, Excel gives these functions only one value of a range."""
_MANY_INPUTS = 50
_MANY_LABELS = 20
_NO_FINDING = 10**6


class _Inputs(Enum):
    """Where the inputs are, once they have been read."""

    IN_CELLS = auto()
    IN_ONE_NAME = auto()
    WRITTEN_OUT = auto()


def row_cells(
    predictor: Predictor,
    sheet: str,
    block: Area,
    row: Area,
    predictions: Predictions,
    every_class: bool = True,
    first: Area | None = None,
) -> list[RowFormula]:
    """The formulas that stand right of a row of inputs: `prediction_headers`, and then the working cells.

    `block` is on `sheet`, under a calculator. The working cells get their results for the rows of
    `predictions`. Without `every_class`, only the predicted one of many classes has its probability.
    `first` is the cell of the first formula, if it is not next to the inputs.
    """

    def printed(inputs: _Inputs) -> list[RowFormula]:
        printer = _RowFormulas(predictor, sheet, block, row, range(row.columns), inputs, predictions)
        return printer.formulas(first or row.cell(row.columns), every_class)

    if row.columns > _MANY_INPUTS:  # a cell for each would make the sheet heavy
        formulas = printed(_Inputs.WRITTEN_OUT)
        longest = max(len(Formula(formula.source, None).text(Area.a1)) for formula in formulas)
        if longest < LONGEST_FORMULA / 2:
            return formulas
    return printed(_Inputs.IN_CELLS)


def row_names(
    predictor: Predictor, sheet: str, block: Area, row: Area, indices: Sequence[int], first: Area
) -> list[str]:
    """The same as sources for defined names, each of which stands for a cell from `first` on.

    `indices` gives each input's index in the row. The predictions come first.
    """
    typical = predictor.predict(predictor.coding.typical_row())
    printer = _RowFormulas(predictor, sheet, block, row, indices, _Inputs.IN_ONE_NAME, typical)
    return [formula.source for formula in printer.formulas(first, every_class=False)]


class _RowFormulas(BlockTerms):
    def __init__(
        self,
        predictor: Predictor,
        sheet: str,
        block: Area,
        row: Area,
        indices: Sequence[int],
        inputs: _Inputs,
        predictions: Predictions,
    ) -> None:
        super().__init__(predictor, sheet, block)
        self.row = row
        self.indices = list(indices)
        self.inputs = inputs
        self.reads_inline = inputs is _Inputs.WRITTEN_OUT
        self.coded = self.coding.coded
        self.predictions = predictions
        self.checks = predictions.checks
        self.neurons = predictor.network.neurons(self.coding.encode_inputs(self.checks.inputs))
        self._first_part = Area(0, 0)
        self._parts: dict[str, tuple[Area, RowFormula]] = {}

    def formulas(self, first: Area, every_class: bool) -> list[RowFormula]:
        task = self.coding.task
        count = len(prediction_headers(self.predictor, intervals=bool(self.predictor.intervals)))
        if task is Task.MANY_CLASSES and not every_class:
            count -= self.predictor.network.sizes[-1] - 1
        self._first_part = first.cell(count)
        self.read = self._read_all()
        self.refusals = self._count_refusals()
        if task is Task.TWO_CLASSES:
            sources = self._two_classes(first)
        elif task is Task.MANY_CLASSES:
            sources = self._many_classes(first, every_class)
        else:
            sources = self._amounts(first)
        results = [RowFormula(source) for source in (*sources, self._note(first))]
        return [*results, *(formula for _, formula in self._parts.values())]

    def _part(
        self, source: str | Term, values: NDArray[Any] | Sequence[Value], is_array: bool = False
    ) -> Term:
        """The working cell of this formula. It is empty for an empty row, and never an error."""
        source = f'IF(COUNTA({self.row})=0,"",{source})'
        if source not in self._parts:
            results = values.astype(float).tolist() if isinstance(values, np.ndarray) else values
            self._parts[source] = (
                self._first_part.cell(len(self._parts)),
                RowFormula(source, is_array, results),
            )
        return Term(f"{self._parts[source][0]}", is_lone=True)

    def _latest_parts(self, count: int) -> Term:
        return Term(f"{replace(self._first_part.cell(len(self._parts) - count), columns=count)}")

    # The inputs

    def _read_one(self, index: int) -> Term:
        reading = Reading(self, f"{self.row.cell(self.indices[index])}", index)
        return self._part(reading.source(), read_values(self, self.checks, index))

    def _read_all(self) -> Term:
        """For each input, its number or a word of `READ_AS`."""
        if self.inputs is _Inputs.IN_CELLS:
            for index in range(len(self.indices)):
                self._read_one(index)
            return self._latest_parts(len(self.indices))
        source = Reading(self, as_one(self.row, self.indices)).source()
        return Term(source if self.reads_inline else self._part(source, ()).source)

    def _numbers(self) -> str:
        """Each input's number. Where its cell gave none, it is the typical one, or 0 for a category."""
        typical = f"{self.line(Line.TYPICAL)}"
        if self.coding.category_columns:
            typical = f"IF({self.says(Line.KIND, Kind.CATEGORY)},0,{typical})"
        return f"IFERROR({self.read}+0,{typical})"

    def _own_number(self, index: int) -> Term:
        read = self._read_one(index)
        return Term(f"IF(ISTEXT({read}),{self.line(Line.TYPICAL, index)},{read})", is_lone=True)

    def _time(self, index: int) -> Term:
        number = self._own_number(index)
        if join := self.coding.time_columns[index].join:
            number = joined_number(join, number, lambda line: self.line(line, index), self._own_number)
        return self._part(number, self.coding.numbers(index, self.checks.inputs))

    # The network

    def _features(self, index: int, span: range) -> str:
        """A time's features, valid only at their own positions among the coded inputs of `span`."""
        own = [position for position in self.coding.spans[index] if position in span]
        cases = []
        for kind in dict.fromkeys(self.coded[position].kind for position in own):
            if kind == WAS_BLANK:
                continue
            positions = [position for position in own if self.coded[position].kind == kind]
            a, b = (
                self.line(line, positions[0] if len(positions) == 1 else span)
                if line in self.block.extra_rows
                else 0
                for line in (Extra.A, Extra.B)
            )
            cases.append((self.says(Line.CODED_KIND, kind, span), FEATURES[kind](self._time(index), a, b)))
        return first_of(cases)

    def _coded(self, kind: str, span: range) -> str:
        """The coded inputs of one kind, valid only at their own positions."""
        if kind == VALUE:
            return self.widened(self._numbers(), span)
        if kind == WAS_BLANK:
            return self.widened(f'1*({self.read}="{KNOWN_BLANK}")', span)
        number = self.widened(f"IFERROR({self.read}+0,0)", span)
        fallback = self.line(Line.FALLBACK, span)
        if kind == CATEGORY:  # an unknown label is 0 here, which makes the error
            return f"IFERROR(1*({self.positions(Line.SOURCE, span)}/{number}=1),{fallback})"
        encoded = [column for column in self.coding.category_columns.values() if column.target_codes]
        rows = sum(len(column.labels) for column in encoded)
        codes = self.texts(3, max(len(column.target_codes) for column in encoded), rows)
        ranks = f"TRANSPOSE(COLUMN({codes})-COLUMN({self.texts(2, 1, 1)}))"
        table = f"MMULT(1*{codes},1*({ranks}={self.line(Extra.A, span)}))"
        ones = f"TRANSPOSE(ROW({codes})^0)"
        return f"{fallback}+MMULT({ones},({self.texts(2, 1, rows)}={number})*({table}-{fallback}))"

    def _scaled(self, span: range) -> Operand:
        """A part of the input layer, as a row."""
        sources = self.coding.sources.tolist()
        times = self.coding.time_columns
        kinds = set()
        with_features = set()
        for position in span:
            if sources[position] in times and self.coded[position].kind != WAS_BLANK:
                with_features.add(sources[position])
            else:
                kinds.add(self.coded[position].kind)
        cases = [
            (self.says(Line.CODED_KIND, kind, span), self._coded(kind, span))
            for kind in (WAS_BLANK, CATEGORY, LOOKUP)
            if kind in kinds
        ]
        cases += [
            (self.line(Line.SOURCE, span) == index + 1, self._features(index, span))
            for index in sorted(with_features)
        ]
        if VALUE in kinds:
            cases.append((None, self._coded(VALUE, span)))
        return (Term(f"({first_of(cases)})") - self.line(Line.CENTRE, span)) / self.line(Line.SCALE, span)

    @cached_property
    def _picked(self) -> int | None:
        """The input with the most flags, if it has many and all but one are 0 in the input layer.

        Its label then picks one column of weights, which saves multiplying by all the others.
        """
        centres = self.predictor.network.inputs.centre
        counts = {
            index: len(column.labels)
            for index, column in self.coding.category_columns.items()
            if not column.target_codes
            and len(column.labels) >= _MANY_LABELS
            and not centres[self._flags(index)].any()
        }
        return max(counts, key=counts.__getitem__, default=None)

    def _flags(self, index: int) -> range:
        return self.coding.spans[index][: len(self.coding.category_columns[index].labels)]

    def _pick(self, index: int, weights: Area) -> Operand:
        column = self.coding.category_columns[index]
        read = self._read_one(index)
        position = f"IF(ISTEXT({read}),{first_label(self.block, self.coding, index) + column.typical},{read})"
        picked = Term(
            f"INDEX({self.reference(weights)},0,{position})/INDEX({self.line(Line.SCALE)},1,{position})"
        )
        return picked * read.within("ISNUMBER") if column.has_other else picked

    def _weighted(self, weights: Area, used: range | None = None, absolute: bool = False) -> Term:
        """A column with the input layer's total by each row of weights, which are 0 outside `used`."""
        used = used or range(len(self.coded))
        spans = [used]
        totals = []
        if self._picked is not None:
            flags = self._flags(self._picked)
            spans = [
                range(used.start, min(used.stop, flags.start)),
                range(max(used.start, flags.stop), used.stop),
            ]
            if sum(map(len, spans)) < len(used):
                totals.append(self._pick(self._picked, weights))
        for span in filter(None, spans):
            own = self.reference(replace(weights, column=weights.column + span.start, columns=len(span)))
            scaled = np.abs(self._scaled(span)) if absolute else self._scaled(span)
            if weights.rows == 1:
                totals.append((own * scaled).within("SUMPRODUCT"))
            else:
                totals.append(Term(f"MMULT({own},TRANSPOSE({scaled}))"))
        total: Term = reduce(add, totals)
        return total

    def _sums(self, output: int | None = None) -> Term:
        """The output layer's sums as a column, or only one of them."""
        weights = self.block.weights(-1)
        biases = self.block.biases(-1)
        if output is not None:
            weights = weights.line(output)
            biases = biases.cell(output)
        first = self.block.weights(0) if self.predictor.network.hidden else weights
        return self.sums_after(self._weighted(first), self.reference(weights), self.reference(biases))

    def _sum(self, output: int) -> Term:
        return self._part(f"SUM({self._sums(output)})", self.neurons[-1][:, output], is_array=True)

    # The results

    def _guarded(self, result: str | Term) -> str:
        return _after(self.refusals, f"IF({self.refusals}>0,NA(),{result})")

    def _two_classes(self, first: Area) -> list[str]:
        count = len(self.coding.targets)
        classes = []
        shares = []
        for index in range(count):
            share = first.cell(count + 2 * index + 1)
            labels = f"{self.line(Line.POSITIVE, index)},{self.line(Line.NEGATIVE, index)}"
            classes.append(_after(share, f"IF({share}>={self.line(Line.THRESHOLD)},{labels})"))
            positive = self.predictor.network.output.apply(self._sum(index))
            shares += [_after(share, f"1-{share}"), self._guarded(positive)]
        return classes + shares

    def _many_classes(self, first: Area, every_class: bool) -> list[str]:
        values = self.neurons[-1]
        own = [self._sum(index) for index in range(values.shape[1])] if every_class else []
        sums = self._latest_parts(len(own)) if own else self._sums()
        most = values.max(axis=1, keepdims=True)
        largest = self._part(f"MAX({sums})", most[:, 0], is_array=not own)
        winner = self._part(f"MATCH({largest},{sums},0)", values.argmax(axis=1) + 1.0, is_array=not own)
        powers = np.exp(sums - largest).within("SUMPRODUCT")
        total = self._part(powers, np.exp(values - most).sum(axis=1), is_array=not own)
        shares = [np.exp(one - largest) / total for one in own] or [1 / total]
        predicted = self._guarded(f"INDEX({self.line(Line.OUTPUT)},1,{winner})")
        return [predicted, *(_after(first, share) for share in shares)]

    def _amounts(self, first: Area) -> list[str]:
        output = self.predictor.network.output
        amounts = []
        ends = []
        for index in range(len(self.coding.targets)):
            centre = self.line(Line.OUTPUT_CENTRE, index)
            scale = self.line(Line.OUTPUT_SCALE, index)
            amounts.append(self._guarded(self._shown(centre + scale * output.apply(self._sum(index)), index)))
            if intervals := self.predictor.intervals:
                amount = self._from_1900(first, index)
                spread = self._spread(intervals, index, (amount - centre) / scale)
                for times in ("below", "above"):
                    end = output.interval_end(amount, centre, spread * self._interval(times, index))
                    ends.append(_after(first.cell(index), self._shown(end, index)))
        return amounts + ends

    def _from_1900(self, first: Area, index: int) -> Operand:
        """A target's prediction, as the network counts it."""
        amount = Term(f"{first.cell(index)}", is_lone=True)
        return amount + DAYS_TO_1900 if self.coding.targets[index].kind is Kind.DATE else amount

    def _shown(self, amount: Operand, index: int) -> Term:
        return shown_amount(amount, self.coding.targets[index], lambda line: self.line(line, index))

    def _interval(self, part: str, index: int) -> Term:
        return self.reference(self.block.interval(part, index))

    def _spread(self, intervals: Intervals, index: int, scaled_amount: Term) -> Operand:
        spread = scaled_amount * self._interval("by_prediction", index) + self._interval("base", index)
        for part, absolute in (("by_input", False), ("by_distance", True)):
            weights = getattr(intervals, part)[:, index]
            if len(used := np.flatnonzero(weights)):
                total = self._weighted(
                    self.block.interval(part, index), range(used[0], used[-1] + 1), absolute
                )
                inputs = np.abs(self.neurons[0]) if absolute else self.neurons[0]
                spread = spread + self._part(total, inputs @ weights, bool(_NEEDS_ARRAY.search(total.source)))
        return clipped(spread, self._interval("least", index), self._interval("most", index))

    # The checks

    def _count_refusals(self) -> Term:
        flaws = [flaw for flaw in READ_AS if flaw >= Flaw.BLANK]
        always = _constants((int(flaw is Flaw.UNUSABLE) for flaw in flaws), ";")
        refuses = f'({always}+({self.line(Line.UNKNOWN)}<>"typical")>0)'
        counts = (self.checks.flaws >= self.checks.least_refusing).sum(axis=1)
        return self._part(f"SUMPRODUCT({self._is_read_as(flaws)}*{refuses})", counts, self.reads_inline)

    def _is_read_as(self, flaws: Sequence[Flaw]) -> str:
        """A row for each flaw, and a column for each input."""
        words = _constants((f'"{READ_AS[flaw]}"' for flaw in flaws), ";")
        return f"({self.read}={words})"

    def _time_flaw(self, index: int) -> Term:
        """For a time with a horizon, which takes the place of its highest value."""
        read = self._read_one(index)
        high = self.line(Line.HIGH, index)
        outside = is_outside(clipped(read, None, high), self.line(Line.LOW, index), high)
        beyond = self._time(index) > self.line(Extra.HORIZON, index)
        source = first_of([(f"ISTEXT({read})", 0), (beyond, Flaw.BEYOND_HORIZON.value), (None, outside)])
        flaws = self.checks.flaws[:, index]
        return self._part(source, flaws * (flaws <= Flaw.BEYOND_HORIZON))

    def _flaws(self) -> str:
        """Each input's `Flaw`. In a refused row, those that come with a prediction count as none."""
        refusing = [flaw for flaw in READ_AS if flaw >= Flaw.BLANK]
        codes = _constants(flaw.value for flaw in refusing)
        doubts = []
        horizons = [index for index, time in self.coding.time_columns.items() if time.horizon is not None]
        if len(horizons) < len(self.coding.number_columns):
            is_number = self.read < Term('""')  # every number counts as less than any text
            outside = is_number * is_outside(
                self.read, as_array(self.line(Line.LOW)), as_array(self.line(Line.HIGH))
            )
            if self.coding.category_columns:
                outside = outside * (self.line(Line.KIND) != Term(f'"{Kind.CATEGORY}"'))
            if horizons:
                outside = outside * self.says(Extra.HORIZON, "", range(len(self.indices)))
            doubts.append(f"{outside}")
        doubts += [
            f"({self.positions(Line.INPUT)}={index + 1})*{self._time_flaw(index)}" for index in horizons
        ]
        if Extra.HAS_OTHER in self.block.extra_rows:
            doubts.append(f"{Flaw.OTHER.value}*{self._is_read_as([Flaw.OTHER])}")
        flaws = f"MMULT({codes},1*{self._is_read_as(refusing)})"
        return f"{flaws}+({self.refusals}=0)*({'+'.join(doubts)})" if doubts else flaws

    def _note_on_inputs(self) -> str:
        """NNCHECK's first finding, after a separator. To join them all would need TEXTJOIN."""
        findings = _finding(self.positions(Line.INPUT), Term(f"({self._flaws()})"))
        stored = _finding(np.arange(len(self.indices)) + 1, self.checks.noted_flaws()).min(axis=1)
        finding = self._part(f"SUMPRODUCT(MIN({findings}))", stored, self.reads_inline)

        def of_input(line: Line) -> str:
            cells = self.line(line)
            return f"{cells}" if cells.is_lone else f"INDEX({cells},1,INT({finding}))"

        typical = f'&IF({self.says(Line.UNKNOWN, "typical")},"{TAKEN_AS_TYPICAL}","")'
        endings = {
            Flaw.BLANK: typical,
            Flaw.UNKNOWN_CATEGORY: typical,
            Flaw.UNUSABLE: f"&{of_input(Line.KIND)}",
        }
        choices = ",".join(f'"{FLAW_WORDS[flaw]}"{endings.get(flaw, "")}' for flaw in sorted(FLAW_WORDS))
        said = f'"; "&{of_input(Line.INPUT)}&CHOOSE(ROUND(1/MOD({finding},1),0),{choices})'
        return f"IF({finding}<{_NO_FINDING},{said},{self._note_on_novelty()})"

    def _note_on_novelty(self) -> str:
        if not (novelty := self.predictor.novelty):
            return '""'
        clusters, offsets, weights = map(self.reference, self.block.distance_terms())
        terms = f"MMULT(1*{weights},TRANSPOSE({self._numbers()}))+{offsets}"
        source = f"MIN(MMULT(1*({clusters}=TRANSPOSE({clusters})),({terms})^2))"
        nearest = self._part(source, novelty.distances(self.coding, self.checks.inputs) ** 2, is_array=True)
        return f'IF({nearest}>1,"; {UNUSUAL}","")'

    def _note_on_bounds(self, first: Area) -> str:
        """Each bounded target's working cell adds a separator and its finding to the one before."""
        note = '""'
        stored = np.full(len(self.predictions.outputs), "", object)
        for index, target in enumerate(self.coding.targets):
            bounds = [
                self.line(line, index) if math.isfinite(bound) else 0
                for line, bound in ((Extra.FLOOR, target.low), (Extra.CEILING, target.high))
            ]
            tests = clippings(self._from_1900(first, index), *bounds)
            found = clippings(self.predictions.outputs[:, index], target.low, target.high)
            cases: list[tuple[object, str]] = []
            for bound, words in zip(bounds, tests, strict=True):
                if isinstance(bound, Term):
                    cases.append((tests[words], f'"; "&{self.line(Line.TARGET, index)}&"{words}"'))
                    stored[found[words]] += f"; {target.name}{words}"
            if cases:
                own = first_of([(f"{self.refusals}>0", '""'), *cases, (None, '""')])
                note = self._part(f"{note}&{own}", stored.tolist()).source
        return note

    def _note(self, first: Area) -> str:
        notes = f"{self._note_on_inputs()}&{self._note_on_bounds(first)}"
        warning = self.reference(WARNING_CELL)
        return first_of(
            [
                (f"COUNTA({self.row})=0", '""'),
                (f'{self.refusals}=""', f'"{FILL_WHOLE_ROW}"'),
                (f'{warning}<>""', warning),
                (None, f'REPLACE({notes},1,2,"")'),
            ]
        )


def _constants(values: Iterable[object], separator: str = ",") -> str:
    """A row of constants, or with `;` a column."""
    return "{" + separator.join(map(str, values)) + "}"


def _finding(position: Operand, code: Operand) -> Operand:
    """One number for both: the position, plus the code's reciprocal. A code of 0 gives over `_NO_FINDING`."""
    return position + 1 / (code + 1 / _NO_FINDING)


def _after(cell: Area | Term, source: str | Term) -> str:
    """A formula that is empty, or an error, whenever that cell is."""
    return f'IF({cell}="","",{source})'
