"""The Explain sheet: what each input of the calculator's row adds to its prediction, without LAMBDA."""

from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats
from xlnn.expressions import Operand, Term
from xlnn.model import (
    DAYS_TO_1900,
    InputColumn,
    Kind,
    Predictor,
    Task,
    as_days,
    explain,
    mixed_rows,
    mixtures,
    typical_coded,
)
from xlnn.sheets import styles
from xlnn.sheets.block import Line
from xlnn.sheets.calculator import GUARD, calculator_area
from xlnn.sheets.example_row import MOST_EXPLAINED_INPUTS, example_row
from xlnn.sheets.prediction_columns import contribution_style, target_style
from xlnn.sheets.sheet import Area, Chart, Content, Formula, Plot, Sheet, Style
from xlnn.sheets.terms import BlockTerms, shown_amount
from xlnn.values import Label, as_text

EXPLAIN_SHEET = "Explain"

_SHOWN = 10
_TABLE_ROW = 7
_CHART_ROWS = 18
_WIDTHS = (34, 18, 18, 18)
_RIGHT = Style(align="right")


def can_explain(predictor: Predictor) -> bool:
    """Whether the network has few enough inputs for the sheet, which lists them for each mixture."""
    return len(predictor.coding.inputs) <= MOST_EXPLAINED_INPUTS


def largest_area(count: int) -> Area:
    """The cells that list so many contributions, the largest first."""
    return Area(_TABLE_ROW + 1, 3, count)


def explain_sheet(predictor: Predictor, network_sheet: str, block: Area) -> Sheet:
    """The Explain sheet. `block` is on `network_sheet`, under the calculator."""
    return _Explanation(predictor, network_sheet, block).sheet


class _Explanation(BlockTerms):
    """Each formula is stored with its result for the example row, which the calculator starts with."""

    def __init__(self, predictor: Predictor, network_sheet: str, block: Area) -> None:
        super().__init__(predictor, network_sheet, block)
        self.sheet = Sheet(EXPLAIN_SHEET, gridlines=False)
        self.count = len(self.coding.inputs)
        self.shown = min(_SHOWN, self.count)
        self.example = example_row(predictor)
        self.predictions = predictor.predict(self.example)
        self.start, *self.amounts = explain(predictor, self.predictions.checks)[0].tolist()
        self.sizes = [_size(amount, index) for index, amount in enumerate(self.amounts)]
        self.order = np.argsort(np.negative(self.sizes)).tolist()
        self.guard = f"N({self._calculator(GUARD)})"
        printed = Area(0, 0, _TABLE_ROW + self.shown + _CHART_ROWS + 2, len(_WIDTHS))
        base, contributions = self._add_working(printed.rows + 1)
        self._add_summary(base, contributions)
        self.sheet.print_area = printed
        self.sheet.widths = [(Area(0, column), width) for column, width in enumerate(_WIDTHS)]

    def _calculator(self, label: str, count: int = 1) -> Term:
        return self.reference(calculator_area(self.predictor, label, 0, count))

    @property
    def _has_many_classes(self) -> bool:
        return self.coding.task is Task.MANY_CLASSES

    def _add_working(self, top: int) -> tuple[Term, Area]:
        """The typical row's prediction, and the row of contributions."""
        sheet = self.sheet
        taken, weights = mixtures(self.count)
        sheet.put(top, 0, [["Working", None, None, *self.coding.input_names]], styles.HEADER)
        layer = sheet.put(
            top + 3, 3, [self.predictor.network.inputs.apply(typical_coded(self.coding)).tolist()]
        )
        sheet.put(top + 1, 0, [["Contribution"], ["Its size, ties parted"], ["Typical input layer"]])
        captions: list[Content] = [None, "Mixture", "Its opposite", "Inputs that it takes from the row"]
        sheet.put(top + 5, 0, [[*captions, *[None] * (self.count - 1), "Its weights"]], styles.HEADER)
        table = sheet.put(top + 6, 3, [_sparse(row) for row in np.hstack([taken, weights])])
        from_row = replace(table, columns=self.count)
        [mixed] = mixed_rows(self.coding, self.coding.encode_inputs(self.example), taken)
        columns = []
        for column, chosen in enumerate((f"1*{from_row}", f"1-{from_row}"), 1):
            scaled = Term(
                f"IF({self.widened(chosen)},{self._calculator('Input layer', layer.columns)},{layer})"
            )
            first, *under = self._stored_outputs(mixed[column - 1]).tolist()
            formula = Formula(f"TRANSPOSE({self._outputs(scaled)})", first, True, under=under)
            sheet.put(table.row, column, [[formula]])
            columns.append(Area(table.row, column, table.rows))
        change = self._explained(Term(f"{columns[0]}")) - self._explained(Term(f"{columns[1]}"))
        weighted = (Area(table.row, 3 + self.count + index, table.rows) for index in range(self.count))
        sources = [f"{self.guard}+SUMPRODUCT({change * Term(f'{area}')})" for area in weighted]
        contributions = sheet.put(top + 1, 3, [list(map(Formula, sources, self.amounts))])
        sizes = [
            Formula(f"ABS({contributions.cell(index)})*(1-{index}E-12)-{index}E-300", size)
            for index, size in enumerate(self.sizes)
        ]
        sheet.put(top + 2, 3, [sizes])
        return self._explained(Term(f"{columns[0].cell(0)}")), contributions

    def _outputs(self, scaled: Term) -> str:
        """For each mixture, the first output's sum; or the probability of the calculator's class, of many."""
        weights = self.reference(self.block.weights(-1))
        biases = self.reference(self.block.biases(-1))
        if not self._has_many_classes:
            first = (
                self.reference(self.block.weights(-1).line(0)),
                self.reference(self.block.biases(-1).cell(0)),
            )
            return f"{self.output_sums(scaled, *first)}"
        shares = self._calculator("Output sum", self.predictor.network.sizes[-1])
        own = f"MATCH(MAX({shares}),{shares},0)"
        less = weights - Term(f"INDEX({weights},{own},0)"), biases - Term(f"INDEX({biases},1,{own})")
        return f"1/MMULT(COLUMN({biases})^0,IFERROR(EXP({self.output_sums(scaled, *less)}),1E+300))"

    def _stored_outputs(self, coded: Floats) -> Floats:
        """What `_outputs` gives for these mixtures."""
        network = self.predictor.network
        if self._has_many_classes:
            return network.forward(coded)[:, self.predictions.outputs[0].argmax()]
        return network.sums(network.inputs.apply(coded))[:, 0]

    def _explained(self, outputs: Term) -> Operand:
        if self._has_many_classes:
            return outputs
        value = self.predictor.network.output.apply(outputs)
        if self.coding.task is Task.TWO_CLASSES:
            return value
        amount = self.line(Line.OUTPUT_CENTRE, 0) + self.line(Line.OUTPUT_SCALE, 0) * value
        return shown_amount(amount, self.coding.targets[0], lambda line: self.line(line, 0))

    def _add_summary(self, base: Term, contributions: Area) -> None:
        sheet = self.sheet
        target = self.coding.targets[0]
        sheet.put(0, 0, [["Why this prediction?"]], styles.TITLE)
        sheet.put(
            1,
            0,
            [[f"For the row in the calculator. Type your own there, on the sheet {self.sheet_name}."]],
            styles.REMARK,
        )
        sheet.put(3, 0, [[self._subject(), None]], styles.HEADER)
        total = Formula(f"{Area(4, 1)}+SUM({contributions})", self.start + sum(self.amounts))
        results = sheet.put(
            4, 0, [["For the typical row", Formula(f"{base}", self.start)], ["For this row", total]]
        )
        sheet.put(_TABLE_ROW, 0, [["Input", "In this row", "Typical", "Contribution"]], styles.HEADER)
        table = sheet.put(
            _TABLE_ROW + 1, 0, [self._ranked(rank, contributions) for rank in range(self.shown)]
        )
        amounts = largest_area(self.shown)
        if self.count > self.shown:
            others = sum(self.amounts[index] for index in self.order[self.shown :])
            rest = Formula(f"SUM({contributions})-SUM({amounts})", others)
            sheet.put(table.last_row + 1, 0, [["All other inputs", None, None, rest]])
            amounts = replace(amounts, rows=self.shown + 1)
        look = styles.PROBABILITY if target.labels else target_style(self.predictor, 0)
        plain = contribution_style(self.predictor, 0).number_format
        signed = f"+{plain};-{plain};0"
        sheet.styles += [
            (Area(results.row, 1, 2), look or Style()),
            (results.cell(1, 1), styles.RESULT),
            (amounts, Style(number_format=signed)),
            (Area(_TABLE_ROW, 1, amounts.rows + 1, 3), _RIGHT),
        ]
        plot = Plot("Contribution", replace(amounts, column=0), amounts, styles.BLUE)
        chart_area = Area(_TABLE_ROW + self.shown + 3, 0, _CHART_ROWS - 1, len(_WIDTHS))
        sheet.charts.append(
            Chart(
                "bar", "What each input adds", "Input", "Contribution", (plot,), chart_area, y_format=signed
            )
        )

    def _subject(self) -> Content:
        """What is explained: the first target's amount, or the probability of a class."""
        target = self.coding.targets[0]
        if self._has_many_classes:
            predicted = as_text(self.predictions.values[0][0])
            return Formula(
                f'"Probability of "&{self._calculator("Prediction")}', f"Probability of {predicted}"
            )
        return (
            f"Probability of {target.name} = {as_text(target.labels[-1])}" if target.labels else target.name
        )

    def _ranked(self, rank: int, contributions: Area) -> list[Content]:
        sizes = replace(contributions, row=contributions.row + 1)
        index = self.order[rank]
        column = self.coding.inputs[index]
        position = f"MATCH(LARGE({sizes},{rank + 1}),{sizes},0)" if self.count > 1 else "1"

        def of(cells: Area | Term) -> str:
            return f"INDEX({cells},1,{position})"

        def shown(value: str, stored: float, shift: str = "") -> Formula:
            """The column has values of every kind, so dates and truth values are spelled out."""
            day = f"({value}{shift})"
            kind = of(self.line(Line.KIND))
            date = f'YEAR({day})&"-"&RIGHT(100+MONTH({day}),2)&"-"&RIGHT(100+DAY({day}),2)'
            truth = f'IF({value},"TRUE","FALSE")'
            number = f'IF({kind}="{Kind.DATE}",{date},IF({kind}="{Kind.LOGICAL}",{truth},{value}))'
            source = f'IF({value}="","",IF(ISTEXT({value}),{value},{number}))'
            return Formula(source, _as_shown(column, stored))

        return [
            Formula(of(self.line(Line.INPUT)), column.name),
            shown(of(self._calculator("Input", self.count)), self.example[index].numbers.item()),
            shown(of(self.line(Line.TYPICAL)), column.typical, f"-{DAYS_TO_1900}"),
            Formula(of(contributions), self.amounts[index]),
        ]


def _size(contribution: float, index: int) -> float:
    """As its cell has it: a hair smaller for each later input, so that no two are equal."""
    return abs(contribution) * (1 - index * 1e-12) - index * 1e-300


def _as_shown(column: InputColumn, number: float) -> Label:
    if column.kind is Kind.DATE:
        return str(as_days(np.array(number)))
    value = column.value_of(number)
    return as_text(value) if column.kind is Kind.LOGICAL else value


def _sparse(numbers: Floats) -> list[Content]:
    return [number or None for number in numbers.tolist()]
