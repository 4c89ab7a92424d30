"""The calculator's rows, and how its formulas find their cells and the block's."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlnn.columns.dataset import Task
from xlnn.network import Output
from xlnn.predictor import Predictor
from xlnn.sheets.block_layout import Line
from xlnn.sheets.block_writer import Block
from xlnn.sheets.sheet import Area, Content, Sheet, Style

GUARD = "0, or #N/A if unusable"
OUTSIDE_COUNT = "Inputs out of range"
ENDS = ("90% low", "90% high")


def row_labels(predictor: Predictor) -> list[str]:
    """The first cell of each row; empty for a gap."""
    has_classes = predictor.coding.task is not Task.REGRESSION
    has_categories = any(column.labels for column in predictor.coding.inputs)
    return [
        "Calculator",
        "Type values in the yellow cells. These are ordinary formulas, so Goal Seek and Solver work on them.",
        *("Column", "Input", ""),
        *("Target", "Prediction", *(ENDS if predictor.intervals else ()), OUTSIDE_COUNT, ""),
        *(("Class", "Probability", "") if has_classes else ()),
        *("Checks", "Lowest in training", "Highest in training", "Outside that range", "Usable", ""),
        *("Working", "Is blank", "Is known", GUARD, ""),
        *("Neurons", *(("Matches its category",) if has_categories else ()), "Input layer"),
        *(f"Hidden layer {number}" for number in range(1, len(predictor.network.layers))),
        *("Output sum", *(("Exponential",) if predictor.network.output is Output.SOFTMAX else ())),
        *(("Spread before limits", "Spread") if predictor.intervals else ()),
        "",
    ]


@dataclass(frozen=True)
class CalculatorRows:
    sheet: Sheet
    predictor: Predictor
    block: Block
    labels: list[str]

    def cell(self, line: str | Line, place: int = 0, count: int = 1) -> Area:
        """Cells of a row of the calculator, or of a line of the block, counted from the first value."""
        row = len(self.labels) + line.row if isinstance(line, Line) else self.labels.index(line)
        return Area(row, 1 + place, 1, count)

    def put(self, label: str, cells: Sequence[Content], style: Style | None = None) -> None:
        self.sheet.put(self.labels.index(label), 1, [cells], style)

    def scaled_amount(self, place: int) -> str:
        """The source of a target's prediction before it is put in the target's units."""
        total = self.cell("Output sum", place)
        return f"{total}" if self.predictor.network.output is Output.LINEAR else f"2*{total}/(1+ABS({total}))"
