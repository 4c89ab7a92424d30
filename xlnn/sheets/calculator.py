"""The calculator: the network as ordinary formulas, one cell to a neuron.

Only the cell that names a predicted class has a formula with more than one argument. The rest need no
argument separator, so pasted as text they work whether Excel expects `,` or `;`.
"""

import numpy as np

from xlnn.arrays import Floats
from xlnn.columns.checks import RANGE_SLACK, TOO_LARGE
from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind, Task
from xlnn.predictor import Predictor
from xlnn.sheets import styles
from xlnn.sheets.block_layout import YES, Line
from xlnn.sheets.block_writer import Block, coded_captions
from xlnn.sheets.calculator_intervals import add_intervals
from xlnn.sheets.calculator_rows import ENDS, GUARD, OUTSIDE_COUNT, CalculatorRows, row_labels
from xlnn.sheets.examples import input_style, label_areas, series_of, target_style
from xlnn.sheets.lambdas import DAYS_TO_1900
from xlnn.sheets.sheet import Area, Choices, Content, Formula, Sheet, Style
from xlnn.values import Label

_FLAGS = ("Outside that range", "Usable", "Is blank", "Is known")
_FEWEST_PRINTED_COLUMNS, _MOST_PRINTED_COLUMNS = 7, 14
_RED_UNLESS_ZERO = Style(number_format="[Red]0;0;0")


def add_calculator(sheet: Sheet, predictor: Predictor, block: Block) -> None:
    """Fill an empty sheet with the calculator, for a block that will stand right under it."""
    labels = row_labels(predictor)
    sheet.append([[label or None] for label in labels])
    calculator = _Calculator(sheet, predictor, block, labels)
    inputs = predictor.coding.inputs
    typical = [series_of(column, [column.typical]) for column in inputs]
    neurons = predictor.network.neurons(predictor.coding.encode_inputs(typical))
    predictions = predictor.predict_inputs(typical)
    calculator.add_inputs()
    calculator.add_checks()
    calculator.add_input_layer(neurons[0][0])
    calculator.add_layers([values[0] for values in neurons[1:]])
    if predictor.coding.task is Task.REGRESSION:
        calculator.add_amounts(predictions.outputs[0])
        if predictor.intervals:
            add_intervals(calculator, predictor.intervals, neurons[0][0], predictions.outputs[0])
    else:
        calculator.add_probabilities(neurons[-1][0], predictions.outputs[0])
        calculator.add_classes(predictions.values[0])
    calculator.add_styles()


class _Calculator(CalculatorRows):
    def add_inputs(self) -> None:
        coding = self.predictor.coding
        for label in ("Column", "Checks", "Working"):
            self.put(label, coding.input_names)
        self.put("Input", [column.typical_value for column in coding.inputs], styles.ENTRY)
        for place, labels in enumerate(label_areas(coding.inputs, self.cell(Line.LABEL))):
            if labels:
                self.sheet.choices.append(Choices(self.cell("Input", place), labels))
        self.put("Target", coding.target_names)
        self.put("Neurons", list(coded_captions(self.predictor)))

    def add_checks(self) -> None:
        start = 0
        for place, column in enumerate(self.predictor.coding.inputs):
            for label, formula in (self._validity(place, column, start) | self._range(place, column)).items():
                self.sheet.put(self.labels.index(label), 1 + place, [[formula]])
            start += column.width
        usable = self.cell("Usable", count=len(self.predictor.coding.inputs))
        outside = self.cell("Outside that range", count=usable.columns)
        self.put(OUTSIDE_COUNT, [Formula(f"SUMPRODUCT(1*{outside})", 0.0)], _RED_UNLESS_ZERO)
        # ERROR.TYPE gives a number for an error and #N/A for anything else, which stands in for IF here.
        self.put(GUARD, [Formula(f"0*ERROR.TYPE(1/ISERROR(1/AND({usable})))", 0.0)])

    def _validity(self, place: int, column: InputColumn, start: int) -> dict[str, Formula]:
        given, blank, known = (self.cell(label, place) for label in ("Input", "Is blank", "Is known"))
        lenient = f'({self.cell(Line.UNKNOWN)}="typical")'
        if column.kind is Kind.CATEGORY:
            is_known = f"SUM({self.cell('Matches its category', start, len(column.labels))})=1"
        elif column.kind is Kind.LOGICAL:
            is_known = f"(ISLOGICAL({given})+ISNUMBER({given}))*((N({given})=0)+(N({given})=1))>0"
        else:
            is_known = f"ISNUMBER({given})*NOT(ISLOGICAL({given}))*(ABS(N({given}))<{TOO_LARGE:G})>0"
        stands_in = lenient if column.kind is Kind.CATEGORY else f"{blank}*{lenient}"
        return {
            "Is blank": Formula(f'LEN(TRIM({given}&""))=0', False),
            "Is known": Formula(is_known, True),
            "Usable": Formula(
                f'{known}+{blank}*({self.cell(Line.HAD_BLANKS, place)}="{YES}")+{stands_in}>0', True
            ),
        }

    def _range(self, place: int, column: InputColumn) -> dict[str, Formula]:
        if column.kind is Kind.CATEGORY:
            return {}
        given, known = self.cell("Input", place), self.cell("Is known", place)
        low, high = self.cell("Lowest in training", place), self.cell("Highest in training", place)
        shift = f"-{DAYS_TO_1900}" if column.kind is Kind.DATE else ""
        slack = f"(ABS({low})+ABS({high}))*{RANGE_SLACK:G}"
        outside = f"{known}*(({low}-N({given})>{slack})+(N({given})-{high}>{slack}))>0"
        return {
            "Lowest in training": Formula(f"{self.cell(Line.LOW, place)}{shift}", column.low),
            "Highest in training": Formula(f"{self.cell(Line.HIGH, place)}{shift}", column.high),
            "Outside that range": Formula(outside, False),
        }

    def add_input_layer(self, values: Floats) -> None:
        coded: list[str] = []
        for place, column in enumerate(self.predictor.coding.inputs):
            given, known = self.cell("Input", place), self.cell("Is known", place)
            shift = f"+{DAYS_TO_1900}" if column.kind is Kind.DATE else ""
            readings = [
                self._add_match(given, len(coded) + offset, offset == column.typical)
                for offset in range(len(column.labels))
            ] or [f"(N({given}){shift})"]
            for reading in readings:
                coded.append(f"{known}*{reading}+(1-{known})*{self.cell(Line.FALLBACK, len(coded))}")
            if column.had_blanks:
                coded.append(f"{self.cell('Is blank', place)}")
        self.put(
            "Input layer",
            [
                Formula(
                    f"({source}-{self.cell(Line.CENTRE, place)})/{self.cell(Line.SCALE, place)}",
                    values[place],
                )
                for place, source in enumerate(coded)
            ],
        )

    def _add_match(self, given: Area, place: int, is_typical: bool) -> str:
        match = self.cell("Matches its category", place)
        source = f'1*(LOWER(TRIM({given}&""))=LOWER(TRIM({self.cell(Line.LABEL, place)}&"")))'
        self.sheet.put(match.row, match.column, [[Formula(source, float(is_typical))]])
        return f"{match}"

    def add_layers(self, values: list[Floats]) -> None:
        names = ["Input layer", *(f"Hidden layer {number}" for number in range(1, len(values))), "Output sum"]
        sizes = self.predictor.network.sizes
        for number, first_row in enumerate(self.block.layer_rows):
            before, top = self.cell(names[number], count=sizes[number]), len(self.labels) + first_row
            biases = Area(top + sizes[number + 1], 1)
            activation = "2*TANH({})" if number + 1 < len(values) else "{}"
            cells: list[Content] = []
            for neuron, value in enumerate(values[number]):
                weights = Area(top + neuron, 1, 1, sizes[number])
                total = f"SUMPRODUCT({before}*{weights})/{sizes[number]}+{biases.cell(neuron)}"
                cells.append(Formula(activation.format(total), value))
            self.put(names[number + 1], cells)

    def add_amounts(self, amounts: Floats) -> None:
        cells: list[Content] = []
        for place, target in enumerate(self.predictor.coding.targets):
            output = self.scaled_amount(place)
            centre, scale = self.cell(Line.OUTPUT_CENTRE, place), self.cell(Line.OUTPUT_SCALE, place)
            shift = f"-{DAYS_TO_1900}" if target.kind is Kind.DATE else ""
            cells.append(self._guarded(f"{centre}+{scale}*{output}{shift}", amounts[place]))
        self.put("Prediction", cells, styles.RESULT)

    def add_probabilities(self, sums: Floats, probabilities: Floats) -> None:
        targets, count = self.predictor.coding.targets, len(sums)
        totals = [self.cell("Output sum", place) for place in range(count)]
        if self.predictor.coding.task is Task.TWO_CLASSES:
            self.put("Class", [target.labels[-1] for target in targets])
            sources = [f"(1+TANH({total}/2))/2" for total in totals]
        else:
            self.put("Class", list(targets[0].labels))
            largest, powers = (
                f"MAX({self.cell('Output sum', count=count)})",
                self.cell("Exponential", count=count),
            )
            pairs = zip(totals, np.exp(sums - sums.max()), strict=True)
            self.put("Exponential", [Formula(f"EXP({total}-{largest})", power) for total, power in pairs])
            sources = [f"{powers.cell(place)}/SUM({powers})" for place in range(count)]
        self.put("Probability", list(map(self._guarded, sources, probabilities)), styles.PROBABILITY)

    def add_classes(self, classes: list[Label | None]) -> None:
        if self.predictor.coding.task is Task.TWO_CLASSES:
            sources = [
                f"IF({self.cell('Probability', place)}>={self.cell(Line.THRESHOLD)},"
                f"{self.cell(Line.POSITIVE, place)},{self.cell(Line.NEGATIVE, place)})"
                for place in range(len(classes))
            ]
        else:
            count = self.predictor.network.sizes[-1]
            shares, labels = self.cell("Probability", count=count), self.cell(Line.OUTPUT, count=count)
            sources = [f"INDEX({labels},1,MATCH(MAX({shares}),{shares},0))"]
        self.put("Prediction", list(map(Formula, sources, classes)), styles.RESULT)

    def _guarded(self, source: str, result: float) -> Formula:
        # N makes LibreOffice meet the #N/A before any other error, as Excel does by going from the left.
        return Formula(f"N({self.cell(GUARD)})+{source}", result)

    def add_styles(self) -> None:
        sheet, coding = self.sheet, self.predictor.coding
        sheet.styles += [(Area(0, 0), styles.TITLE), (Area(1, 0), styles.REMARK)]
        for label in ("Column", "Target", "Checks", "Class", "Working", "Neurons"):
            if label in self.labels:
                row = self.labels.index(label)
                sheet.styles.append((Area(row, 0, 1, len(sheet.rows[row])), styles.HEADER))
        sheet.styles += [(self.cell(label, count=len(coding.inputs)), styles.LOGICAL) for label in _FLAGS]
        # Neurons keep the General format: under "Set precision as displayed", any other would round them.
        printed = min(max(map(len, sheet.rows[: self.labels.index("Working")])), _MOST_PRINTED_COLUMNS)
        sheet.print_area = Area(0, 0, self.labels.index("Working") - 1, max(printed, _FEWEST_PRINTED_COLUMNS))
        for place, column in enumerate(coding.inputs):
            if style := input_style(column):
                ends = Area(self.labels.index("Lowest in training"), 1 + place, rows=2)
                sheet.styles += [(self.cell("Input", place), style), (ends, style)]
        amounts = 1 + len(ENDS) * bool(self.predictor.intervals)
        for place in range(len(coding.targets)):
            if style := target_style(self.predictor, place):
                sheet.styles.append((Area(self.labels.index("Prediction"), 1 + place, amounts), style))
