"""The calculator: the network as ordinary formulas, one cell to a neuron."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from xlnn.expressions import Operand, Term, clipped
from xlnn.model import (
    CATEGORY,
    DAYS_TO_1900,
    FEATURES,
    LOOKUP,
    WAS_BLANK,
    CategoryColumn,
    Intervals,
    Kind,
    Novelty,
    NumberColumn,
    Output,
    Predictor,
    Task,
    TimeColumn,
    hidden_cell,
    is_outside,
    is_too_large,
)
from xlnn.sheets import styles
from xlnn.sheets.block import (
    CHECK_SUM_SLACK,
    WEIGHTS_CHANGED,
    YES,
    Block,
    Extra,
    Line,
    check_sum_terms,
    coded_captions,
)
from xlnn.sheets.example_row import example_row
from xlnn.sheets.prediction_columns import input_style, target_style
from xlnn.sheets.sheet import Area, Choices, Content, Formula, Sheet, Style
from xlnn.sheets.terms import (
    as_array,
    first_label,
    joined_number,
    key_of,
    look_alikes_for,
    look_alikes_in,
    shown_amount,
)
from xlnn.values import Value

WARNING_CELL = Area(0, 1)
"""Empty text, unless the weights have been changed."""

_ENDS = {"90% low": "below", "90% high": "above"}
GUARD = "0, or #N/A if unusable"
_OUTSIDE_COUNT = "Inputs out of range"
_CHANGED = "Weights changed"
_DISTANCE = "Distance (over 1 is unusual)"
_FLAGS = ("Outside that range", "Usable", "Is blank", "Is known")
_FEWEST_PRINTED_COLUMNS = 7  # room for the remark under the title
_MOST_PRINTED_COLUMNS = 101  # the labels and a hundred values
_RED_UNLESS_ZERO = Style(number_format="[Red]0;0;0")


def add_calculator(sheet: Sheet, predictor: Predictor, block: Block, as_text: bool) -> None:
    """Fill an empty sheet with the calculator, and set the block's corner right under it.

    Pasted text must work whether Excel expects `,` or `;`. So with `as_text`, no function has a second
    argument, except in the cell that names a predicted class.
    """
    sheet.append([[label or None] for label in _row_labels(predictor)])
    block.corner = Area(len(sheet.rows), 0)
    calculator = _Calculator(sheet, predictor, block, as_text)
    calculator.add_inputs()
    calculator.add_checks()
    if predictor.novelty:
        calculator.add_distance(predictor.novelty)
    calculator.add_layers()
    if predictor.coding.task is Task.REGRESSION:
        calculator.add_amounts()
    else:
        calculator.add_probabilities()
        calculator.add_classes()
    calculator.add_styles()


def threshold_cell(predictor: Predictor) -> Area:
    """Where the block under the calculator has its threshold."""
    return Area(len(_row_labels(predictor)) + Line.THRESHOLD.row, 1)


def calculator_area(predictor: Predictor, label: str, index: int = 0, count: int = 1) -> Area:
    """Cells of the row with this label, counted from its first value."""
    return Area(_row_labels(predictor).index(label), 1 + index, 1, count)


def _row_labels(predictor: Predictor) -> list[str]:
    """The first cell of each row; empty for a gap."""
    coding = predictor.coding
    labels = [
        "Calculator",
        "Type values in the yellow cells. These are ordinary formulas, so Goal Seek and Solver work on them.",
    ]
    labels += ["Column", "Input", ""]

    labels += ["Target", "Prediction"]
    if predictor.intervals:
        labels += list(_ENDS)
    labels.append(_OUTSIDE_COUNT)
    if predictor.novelty:
        labels.append(_DISTANCE)
    labels.append("")
    if coding.task is not Task.REGRESSION:
        labels += ["Class", "Probability", ""]

    labels += ["Checks", "Lowest in training", "Highest in training", "Outside that range"]
    labels += ["Usable", _CHANGED, ""]

    labels += ["Working", "Is blank"]
    if coding.category_columns or any(column.spellings for column in coding.inputs):
        labels.append("Text read as")
    labels += ["Is known", "Number", GUARD, ""]
    if predictor.novelty:
        labels += ["Distance terms", "Distance by cluster", ""]

    labels += ["Neurons", "Input layer"]
    labels += [f"Hidden layer {number}" for number in range(1, len(predictor.network.layers))]
    labels.append("Output sum")
    if predictor.network.output is Output.SOFTMAX:
        labels.append("Exponential")
    if predictor.intervals:
        labels += ["Spread before limits", "Spread"]
    return [*labels, ""]


class _Calculator:
    """Each formula is stored with its result for the example row, which the calculator starts with."""

    def __init__(self, sheet: Sheet, predictor: Predictor, block: Block, as_text: bool) -> None:
        self.sheet = sheet
        self.predictor = predictor
        self.block = block
        self.as_text = as_text
        self.coding = predictor.coding
        self.labels = _row_labels(predictor)
        self.example = example_row(predictor)
        self.neurons = [
            rows[0] for rows in predictor.network.neurons(self.coding.encode_inputs(self.example))
        ]
        self.predictions = predictor.predict(self.example)
        self.look_alikes = "" if as_text else look_alikes_for(self.coding)
        self.stored_look_alikes = "" if as_text else look_alikes_in(self.coding)

    def area(self, line: str | Line | Extra, index: int = 0, count: int = 1) -> Area:
        """Cells of a row of the calculator, or of a line of the block, counted from the first value."""
        if isinstance(line, Line | Extra):
            return self.block.line(line, index, count)
        return Area(self.labels.index(line), 1 + index, 1, count)

    def cell(self, line: str | Line | Extra, index: int = 0, count: int = 1) -> Term:
        return Term(f"{self.area(line, index, count)}")

    def put(self, label: str, cells: Sequence[Content], style: Style | None = None) -> None:
        self.sheet.put(self.labels.index(label), 1, [cells], style)

    def enter(self, label: str, index: int, source: str | Term, result: Value) -> Term:
        """Write a formula in the row with this label, and return its cell."""
        self.sheet.put(self.labels.index(label), 1 + index, [[Formula(f"{source}", result)]])
        return self.cell(label, index)

    def add_inputs(self) -> None:
        for label in ("Column", "Checks", "Working"):
            self.put(label, self.coding.input_names)
        pairs = zip(self.coding.inputs, self.example, strict=True)
        self.put("Input", [column.value_of(series.numbers.item()) for column, series in pairs], styles.ENTRY)
        self.put("Target", self.coding.target_names)
        self.put("Neurons", list(coded_captions(self.coding)))
        for index, column in enumerate(self.coding.inputs):
            key = key_of(self.cell("Input", index), self.look_alikes)
            is_marked = ""
            if column.missing:
                is_marked = f'+SUMPRODUCT(1*({key}=LOWER({self.cell(Extra.MISSING, index)}&"")))'
            self.enter("Is blank", index, f'1*({key}=""){is_marked}>0', False)
            if isinstance(column, CategoryColumn):
                self._read_label(index, column, key)
            else:
                self._read_number(index, column, key)

    def _read_label(self, index: int, column: CategoryColumn, key: Term) -> None:
        labels = self.block.labels(self.coding, index)
        assert labels
        self.sheet.choices.append(Choices(self.area("Input", index), labels))
        if column.target_codes:
            found = self._among_texts(index, key)
        else:
            positions = f"(COLUMN({labels})-COLUMN({self.block.corner}))"
            found = f"SUMPRODUCT({self._matches(key, labels)}*{positions})"
            if column.spellings:
                found += f"+{self._among_texts(index, key)}"
        first = first_label(self.block, self.coding, index)
        number = self.enter("Text read as", index, found, first + self.example[index].numbers.item())
        known = self.enter("Is known", index, number > 0, True)
        takes_unknown = 1 if column.has_other else self._lenient
        self._add_usable(index, known + takes_unknown * (1 - self.cell("Is blank", index)))

    def _read_number(self, index: int, column: NumberColumn, key: Term) -> None:
        given = self.cell("Input", index)
        shift = DAYS_TO_1900 if column.kind is Kind.DATE else None
        number = given.within("N") + shift if shift else given.within("N")
        if column.kind is Kind.LOGICAL:
            fits = (given.within("ISLOGICAL") + given.within("ISNUMBER")) * ((number == 0) + (number == 1))
        else:
            is_number = given.within("ISNUMBER") * (1 - given.within("ISLOGICAL"))
            fits = is_number * (1 - is_too_large(number, column.kind is Kind.DATE))
        if column.spellings:
            found = self.enter("Text read as", index, f"ISTEXT({given})*{self._among_texts(index, key)}", 0.0)
            number = (found == 0) * number + found
            fits = fits + (found != 0)
        known = self.enter("Is known", index, fits * (1 - self.cell("Is blank", index)) > 0, True)
        self._add_usable(index, known)
        own = known * number + (1 - known) * self.cell(Line.TYPICAL, index)
        join = column.join if isinstance(column, TimeColumn) else None
        joined = own
        if join:
            joined = joined_number(
                join, own, lambda line: self.cell(line, index), partial(self.cell, "Number")
            )
        joined = self.enter("Number", index, joined, self.coding.numbers(index, self.example)[0])
        low = self.cell(Line.LOW, index)
        high = self.cell(Line.HIGH, index)
        self.enter("Lowest in training", index, low - shift if shift else low, column.low)
        self.enter("Highest in training", index, high - shift if shift else high, column.high)
        outside = is_outside(own if join else joined, low, high)
        if isinstance(column, TimeColumn) and column.horizon is not None:
            outside = outside * (own <= high) + (joined > self.cell(Extra.HORIZON, index))
        self.enter("Outside that range", index, outside > 0, False)

    @property
    def _lenient(self) -> Operand:
        return self.cell(Line.UNKNOWN) == Term('"typical"')

    def _add_usable(self, index: int, if_filled: Term) -> None:
        if_blank = (self.cell(Line.HAD_BLANKS, index) == Term(f'"{YES}"')) + self._lenient
        self.enter("Usable", index, if_filled + self.cell("Is blank", index) * if_blank > 0, True)

    def _matches(self, key: Term, texts: Area) -> str:
        keys = key_of(Term(f"{texts}"), self.stored_look_alikes)
        # Excel's = takes ß for ss. The lengths tell them apart where EXACT cannot be used.
        return f"({key}={keys})*(LEN({key})=LEN({keys}))" if self.as_text else f"EXACT({key},{keys})"

    def _among_texts(self, index: int, key: Term) -> str:
        lines = self.block.extra_rows[Extra.TEXT]
        count = len(lines) if self.as_text else self.block.distinct_texts
        if not count:
            return "0"
        sources, texts, numbers = (self.block.area(lines.start, part, rows=count) for part in range(3))
        return f"SUMPRODUCT({self._matches(key, texts)}*({sources}={index + 1})*{numbers})"

    def add_checks(self) -> None:
        usable, outside = (
            self.cell(label, 0, len(self.example)) for label in ("Usable", "Outside that range")
        )
        self.put(_OUTSIDE_COUNT, [Formula(f"SUMPRODUCT(1*{outside})", 0.0)], _RED_UNLESS_ZERO)
        # ERROR.TYPE gives a number for an error and #N/A for anything else, which stands in for IF here.
        self.enter(GUARD, 0, f"0*ERROR.TYPE(1/ISERROR(1/AND({usable})))", 0.0)
        stored = self.block.area(self.block.check_row)
        areas = (as_array(Term(f"{area}")) for area in self.block.checked())
        total = "+".join(f"SUMPRODUCT({check_sum_terms(area)})" for area in areas)
        differs = Term(f"ABS({total}-{stored})") > CHECK_SUM_SLACK
        changed = self.enter(_CHANGED, 0, Term(f"ISNUMBER({stored})") * differs > 0, False)
        if not self.as_text:
            warning = f'IF(IFERROR({changed},TRUE),"{WEIGHTS_CHANGED}","")'
            self.sheet.put(WARNING_CELL.row, WARNING_CELL.column, [[Formula(warning, "")]], styles.WARNING)

    def add_distance(self, novelty: Novelty) -> None:
        _, offsets, weights = self.block.distance_terms()
        numbers = self.cell("Number", 0, weights.columns)
        terms = novelty.terms(self.coding, self.example)[:, 0]
        for line, term in enumerate(terms.ravel()):
            self.enter(
                "Distance terms",
                line,
                f"SUMPRODUCT({numbers}*{weights.line(line)})+{offsets.cell(0, line)}",
                term,
            )
        lengths = np.linalg.norm(terms, axis=1)
        for cluster, length in enumerate(lengths):
            own = self.cell("Distance terms", cluster * terms.shape[1], terms.shape[1])
            self.enter("Distance by cluster", cluster, f"SQRT(SUMSQ({own}))", length)
        nearest = self.cell("Distance by cluster", 0, len(lengths)).within("MIN")
        self.enter(_DISTANCE, 0, self._guarded(nearest), lengths.min())
        self.sheet.styles.append((self.area(_DISTANCE), Style(number_format="[Red][>1]0.00;0.00")))

    def _coded(self, source: int, index: int, kind: str) -> Operand:
        """A coded input before it is scaled."""
        if kind == WAS_BLANK:
            return self.cell("Is blank", source)
        if kind in FEATURES:
            a, b = (
                self.cell(line, index) if line in self.block.extra_rows else 0 for line in (Extra.A, Extra.B)
            )
            return FEATURES[kind](self.cell("Number", source), a, b)
        number = self.cell("Text read as", source)
        if kind == CATEGORY:
            coded = number == index + 1
        else:
            assert kind == LOOKUP
            codes = self.cell(Extra.TEXT, 3 + index - self.coding.spans[source].start)
            coded = ((self.cell(Extra.TEXT, 2) == number) * codes).within("SUMPRODUCT")
        return coded + (number == 0) * self.cell(Line.FALLBACK, index)

    def add_layers(self) -> None:
        for index, (source, coded) in enumerate(zip(self.coding.sources, self.coding.coded, strict=True)):
            centre = self.cell(Line.CENTRE, index)
            scale = self.cell(Line.SCALE, index)
            scaled = (self._coded(source, index, coded.kind) - centre) / scale
            self.enter("Input layer", index, scaled, self.neurons[0][index])
        layers = range(len(self.neurons) - 1)
        names = ["Input layer", *(f"Hidden layer {number}" for number in layers[1:]), "Output sum"]
        for layer in layers:
            weights = self.block.weights(layer)
            biases = self.block.biases(layer)
            before = self.cell(names[layer], count=weights.columns)
            for neuron, value in enumerate(self.predictor.network.layers[layer].sums(self.neurons[layer])):
                products = before * Term(f"{weights.line(neuron)}")
                total = products.within("SUMPRODUCT") / weights.columns + Term(f"{biases.cell(neuron)}")
                if layer == layers[-1]:
                    self.enter(names[layer + 1], neuron, total, value)
                else:
                    self.enter(names[layer + 1], neuron, hidden_cell(total), hidden_cell(value))

    def add_amounts(self) -> None:
        output = self.predictor.network.output
        for index, amount in enumerate(self.predictions.outputs[0]):
            centre = self.cell(Line.OUTPUT_CENTRE, index)
            scale = self.cell(Line.OUTPUT_SCALE, index)
            free = centre + scale * output.apply(self.cell("Output sum", index))
            self.enter("Prediction", index, self._guarded(self._shown(free, index)), amount)
            if self.predictor.intervals:
                self._add_interval(self.predictor.intervals, index, centre, scale)
        self.sheet.styles.append((self.area("Prediction", 0, len(self.coding.targets)), styles.RESULT))

    def _shown(self, amount: Term, index: int) -> Term:
        return shown_amount(amount, self.coding.targets[index], lambda line: self.cell(line, index))

    def _add_interval(self, intervals: Intervals, index: int, centre: Term, scale: Term) -> None:
        def part(name: str) -> Term:
            return Term(f"{self.block.interval(name, index)}")

        network = self.predictor.network
        ends = self.predictions.intervals
        assert ends is not None
        amount = self.cell("Prediction", index).within("N")
        amount = amount + DAYS_TO_1900 if self.coding.targets[index].kind is Kind.DATE else amount
        inputs = self.cell("Input layer", count=network.sizes[0])
        free = (inputs * part("by_input") + np.abs(as_array(inputs)) * part("by_distance")).within(
            "SUMPRODUCT"
        )
        free = free + (amount - centre) / scale * part("by_prediction") + part("base")
        scaled = self.neurons[0], network.outputs.apply(self.predictions.outputs[0])
        free = self.enter("Spread before limits", index, free, intervals.free_spread(*scaled)[index])
        spread = clipped(free, part("least"), part("most"))
        spread = self.enter("Spread", index, spread, intervals.spread(*scaled)[index])
        for (label, times), end in zip(_ENDS.items(), ends[0, 2 * index :], strict=False):
            source = self._shown(network.output.interval_end(amount, centre, spread * part(times)), index)
            self.enter(label, index, self._guarded(source), end)

    def add_probabilities(self) -> None:
        targets = self.coding.targets
        sums = self.neurons[-1]
        is_many = self.coding.task is Task.MANY_CLASSES
        self.put("Class", list(targets[0].labels) if is_many else [target.labels[-1] for target in targets])
        for index, probability in enumerate(self.predictions.outputs[0]):
            total = self.cell("Output sum", index)
            if is_many:
                power = np.exp(total - self.cell("Output sum", count=len(sums)).within("MAX"))
                power = self.enter("Exponential", index, power, math.exp(sums[index] - sums.max()))
                share = power / self.cell("Exponential", count=len(sums)).within("SUM")
            else:
                share = self.predictor.network.output.apply(total)
            self.enter("Probability", index, self._guarded(share), probability)
        self.sheet.styles.append((self.area("Probability", 0, len(sums)), styles.PROBABILITY))

    def add_classes(self) -> None:
        classes = self.predictions.values[0]
        if self.coding.task is Task.TWO_CLASSES:
            sources = [
                f"IF({self.cell('Probability', index)}>={self.cell(Line.THRESHOLD)},"
                f"{self.cell(Line.POSITIVE, index)},{self.cell(Line.NEGATIVE, index)})"
                for index in range(len(classes))
            ]
        else:
            count = self.predictor.network.sizes[-1]
            shares = self.cell("Probability", count=count)
            labels = self.cell(Line.OUTPUT, count=count)
            sources = [f"INDEX({labels},1,MATCH(MAX({shares}),{shares},0))"]
        self.put("Prediction", list(map(Formula, sources, classes)), styles.RESULT)

    def _guarded(self, result: Term) -> str:
        # N makes LibreOffice meet the #N/A before any other error, as Excel does by going from the left.
        return f"N({self.cell(GUARD)})+{result}"

    def add_styles(self) -> None:
        sheet = self.sheet
        coding = self.coding
        sheet.styles += [(Area(0, 0), styles.TITLE), (Area(1, 0), styles.REMARK)]
        for label in ("Column", "Target", "Checks", "Class", "Working", "Neurons"):
            if label in self.labels:
                row = self.labels.index(label)
                sheet.styles.append((Area(row, 0, 1, len(sheet.rows[row])), styles.HEADER))
        flags = [*(self.area(label, count=len(coding.inputs)) for label in _FLAGS), self.area(_CHANGED)]
        sheet.styles += [(area, styles.LOGICAL) for area in flags]
        # Neurons keep the General format: under "Set precision as displayed", any other would round them.
        printed = min(max(map(len, sheet.rows[: self.labels.index("Working")])), _MOST_PRINTED_COLUMNS)
        sheet.print_area = Area(0, 0, self.labels.index("Working") - 1, max(printed, _FEWEST_PRINTED_COLUMNS))
        for index, column in enumerate(coding.inputs):
            if style := input_style(column):
                ends = Area(self.labels.index("Lowest in training"), 1 + index, rows=2)
                sheet.styles += [(self.area("Input", index), style), (ends, style)]
        amounts = 1 + len(_ENDS) if self.predictor.intervals else 1
        for index in range(len(coding.targets)):
            if style := target_style(self.predictor, index):
                sheet.styles.append((Area(self.labels.index("Prediction"), 1 + index, amounts), style))
