"""The calculator's 90% interval, for the spreadsheets that have no NNINTERVAL."""

from xlnn.arrays import Floats
from xlnn.network import Intervals
from xlnn.sheets.block_layout import INTERVAL_LINES, INTERVAL_WEIGHTS
from xlnn.sheets.calculator_rows import ENDS, CalculatorRows
from xlnn.sheets.sheet import Area, Formula


def add_intervals(rows: CalculatorRows, intervals: Intervals, scaled_inputs: Floats, amounts: Floats) -> None:
    """The inputs and amounts are those of the one row that the calculator starts with."""
    frees = intervals.free_spread(scaled_inputs, rows.predictor.network.outputs.apply(amounts))
    spreads = frees.clip(intervals.least, intervals.most)
    ends = amounts + spreads * intervals.below, amounts + spreads * intervals.above
    for label, results in zip(
        ("Spread before limits", "Spread", *ENDS), (frees, spreads, *ends), strict=True
    ):
        rows.put(label, [Formula(_sources(rows, place)[label], each) for place, each in enumerate(results)])


def _sources(rows: CalculatorRows, place: int) -> dict[str, str]:
    """One target's formulas, by their rows' labels."""
    coded, targets = rows.predictor.network.sizes[0], len(rows.predictor.coding.targets)
    top = len(rows.labels) + rows.block.interval_row
    by_prediction, base, least, most, below, above = (
        Area(top + line, 1 + place) for line in range(len(INTERVAL_LINES))
    )
    by_input, by_distance = (
        Area(top + len(INTERVAL_LINES) + part * targets + place, 1, 1, coded)
        for part in range(len(INTERVAL_WEIGHTS))
    )
    inputs, amount = rows.cell("Input layer", count=coded), rows.cell("Prediction", place)
    free, spread = rows.cell("Spread before limits", place), rows.cell("Spread", place)
    return {
        "Spread before limits": f"SUMPRODUCT({inputs}*{by_input}+ABS({inputs})*{by_distance})"
        f"+{rows.scaled_amount(place)}*{by_prediction}+{base}",
        "Spread": f"({free}<{least})*{least}+({free}>{most})*{most}"
        f"+({free}>={least})*({free}<={most})*{free}",
        ENDS[0]: f"N({amount})+{spread}*{below}",
        ENDS[1]: f"N({amount})+{spread}*{above}",
    }
