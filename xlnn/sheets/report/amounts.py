"""The part of the Report on a target that is an amount or a date."""

import numpy as np

from xlnn.arrays import Floats, Indices, at_most, first_rows
from xlnn.evaluation import SMALLEST_BIN, Amounts, Bins, HeldOut
from xlnn.model import Kind, TargetColumn
from xlnn.sheets import styles
from xlnn.sheets.axes import axis_for
from xlnn.sheets.report.page import Figure, Page, ReportTable, Trace, number_cell, short
from xlnn.sheets.report.score_tables import amount_format
from xlnn.values import Value

WORST_MISSES = 10
_MOST_BINS = 20
_MOST_POINTS = 500


def add_amounts(
    page: Page, target: TargetColumn, outcomes: Amounts, tested: HeldOut, shows_rows: bool
) -> None:
    if shows_rows:
        worst = _worst_misses(outcomes, tested)
        _add_rows(page, target, outcomes, tested, worst)
        _list_misses(page, target, outcomes, tested, worst)
    else:
        _add_bins(page, target, outcomes, tested)


def _add_bins(page: Page, target: TargetColumn, outcomes: Amounts, tested: HeldOut) -> None:
    bins = Bins.of(outcomes.predicted, tested.copies, _MOST_BINS, SMALLEST_BIN)
    if bins is None or len(bins.sizes) < 2:
        return
    what = "similar forecasts" if tested.distances.any() else "test rows with similar predictions"
    errors = outcomes.actual - outcomes.predicted
    middle = bins.means(errors)
    spread = bins.deviations(errors)
    lines = [
        Trace("Average", middle, look="line and points"),
        Trace("High", middle + spread, styles.PALE_BLUE),
        Trace("Low", middle - spread, styles.PALE_BLUE),
    ]
    page.section(
        f"Where {target.name} is missed",
        f"Each point is the average of about {round(float(np.median(bins.sizes))):,} {what}, and about two "
        "in three of them lie between the pale lines. The nearer the dashed line, the better. To see and "
        "find single rows, train in Excel, or with Show rows.",
    )
    page.figures(_figures(target, bins.means(outcomes.predicted), lines))


def _worst_misses(outcomes: Amounts, tested: HeldOut) -> Indices:
    """Indices in the outcomes, worst first. A row that was forecast more than once is there once."""
    order = np.argsort(-outcomes.losses, kind="stable")
    return order[np.sort(first_rows(tested.rows[order]))[:WORST_MISSES]]


def _add_rows(page: Page, target: TargetColumn, outcomes: Amounts, tested: HeldOut, worst: Indices) -> None:
    count = len(outcomes.rows)
    shown = np.union1d(worst, at_most(_MOST_POINTS, np.arange(count)))
    shown = shown[np.argsort(outcomes.predicted[shown])]
    remark = f"Each point is one {'forecast in the test' if tested.distances.any() else 'test row'}."
    if len(shown) < count:
        remark += f" These are the worst misses, and {_MOST_POINTS} of all {count:,} picked at random."
    page.section(f"Where {target.name} is missed", f"{remark} The nearer the dashed line, the better.")
    errors = Trace("Rows", (outcomes.actual - outcomes.predicted)[shown], look="points")
    page.figures(_figures(target, outcomes.predicted[shown], [errors]))


def _figures(target: TargetColumn, predicted: Floats, errors: list[Trace]) -> list[Figure]:
    name = short(target.name)
    actual = [Trace(line.name, predicted + line.y, line.colour, line.look) for line in errors]
    everything = np.concatenate([predicted, *(line.y for line in actual)])
    across = axis_for(f"Predicted {name}", everything, target.kind)
    up = axis_for(f"Actual {name}", everything, target.kind)
    largest = max(np.abs(line.y).max() for line in errors)
    unit = ", in days" if target.kind is Kind.DATE else ""
    residual = axis_for(f"Actual minus predicted{unit}", np.array([-largest, largest]))
    return [
        Figure("Predicted against actual", across, up, predicted, [*actual, _perfect(predicted)]),
        Figure("Misses", across, residual, predicted, [*errors, _perfect(np.zeros(len(predicted)))]),
    ]


def _perfect(values: Floats) -> Trace:
    return Trace("Perfect", values, styles.ORANGE, "dashed")


def _list_misses(
    page: Page, target: TargetColumn, outcomes: Amounts, tested: HeldOut, worst: Indices
) -> None:
    actual = outcomes.actual[worst]
    predicted = outcomes.predicted[worst]
    numbers = np.column_stack([actual, predicted, actual - predicted])
    lines: list[list[Value]] = [
        [f"Row {row}", *map(number_cell, line)]
        for row, line in zip(tested.row_numbers[worst], numbers, strict=True)
    ]
    sizes = np.abs(numbers)
    shown = amount_format(sizes[:, 2].max(), sizes.max())
    value_format = "yyyy-mm-dd" if target.kind is Kind.DATE and numbers[:, :2].min() >= 1 else shown
    begin_worst_misses(page, target.name)
    formats = [value_format, value_format, amount_format(sizes[:, 2].max(), sizes[:, 2].max())]
    page.table(ReportTable(["In your table", "Actual", "Predicted", "Miss"], lines, formats))


def begin_worst_misses(page: Page, name: str) -> None:
    page.section(
        f"The worst misses of {name}",
        "A row that is missed by far more than the next may hold a mistake. Check it in your table.",
    )
