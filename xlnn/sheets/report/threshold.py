"""The part of the Report that finds the cheapest threshold, in formulas that follow two costs."""

from dataclasses import dataclass, replace

import numpy as np

from xlnn.evaluation import Classes, HeldOut, Scores, threshold_scores
from xlnn.model import Predictor
from xlnn.sheets import styles
from xlnn.sheets.axes import Axis, axis_for
from xlnn.sheets.calculator import threshold_cell
from xlnn.sheets.report.page import Figure, Page, ReportTable
from xlnn.sheets.report.score_tables import COUNT, PERCENT, score_cells
from xlnn.sheets.sheet import Area, Formula, Plot, Sheet
from xlnn.values import Value, as_text

_COLUMNS = {
    "threshold": ("Threshold", "General"),
    "cost": ("Total cost", "[<1000]0.00;[<100000000]#,##0;0.00E+00"),
    "flagged": ("Flagged", COUNT),
    "found": ("Caught", COUNT),
    "false_alarms": ("False alarms", COUNT),
    "missed": ("Missed", COUNT),
    "precision": ("Precision", PERCENT),
    "recall": ("Recall", PERCENT),
    "f1": ("F1", PERCENT),
    "accuracy": ("Accuracy", PERCENT),
}
_TITLES = [title for title, _ in _COLUMNS.values()]
_FORMATS = [number_format for _, number_format in _COLUMNS.values()]
_INDICES = {name: index for index, name in enumerate(_COLUMNS)}
_NO_COSTS = "Type a number in each yellow cell. Neither may be negative, and one must be above 0."
_FLAG_NONE = "At these costs it is cheapest to flag no row."


@dataclass(frozen=True)
class _Costs:
    """The two cells that the user types in, and the costs that they start with."""

    cells: Area
    miss: float
    false_alarm: float

    def of(self, line: Scores) -> float:
        return self.miss * (line["missed"] or 0) + self.false_alarm * (line["false_alarms"] or 0)

    def fill_in(self, sheet: Sheet, table: Area, lines: list[Scores]) -> None:
        """Give each line of a table its total cost."""
        for row, line in enumerate(lines):
            missed, alarms, cost = (
                table.cell(_INDICES[name], row) for name in ("missed", "false_alarms", "cost")
            )
            source = f"N({self.cells.cell(0)})*{missed}+N({self.cells.cell(0, 1)})*{alarms}"
            sheet.put(cost.row, cost.column, [[Formula(source, self.of(line))]])


def add_threshold(
    page: Page, positive: str, tested: HeldOut, lines: list[Scores], predictor: Predictor
) -> None:
    """Add the section on choosing a threshold.

    `positive` names the target and its positive class. `lines` are the thresholds, highest first.
    """
    outcomes = tested.outcomes
    assert isinstance(outcomes, Classes)
    if len(lines) < 2 or not np.ptp(outcomes.actual):
        return
    page.section(
        f"Choosing a threshold for {positive}",
        f"A row is flagged when its probability reaches the threshold. A miss is a row with {positive} that "
        "is not flagged, and a false alarm is any other row that is. Type what each costs you in the yellow "
        "cells. They start at costs that give the two classes about equal weight.",
    )
    if not tested.has_learned:
        page.text("Nothing was shown to be learned, so any saving here may be luck.", styles.WARNING)
    costs = _add_costs(page, outcomes)
    best = _add_comparison(page, costs, outcomes, predictor.threshold)
    advice = page.sheet.append([[None]], styles.LABEL)
    scope = ", for every target" if len(predictor.coding.targets) > 1 else ""
    page.text(
        f"To use it, type it beside Threshold on the Network sheet, in {threshold_cell(predictor).a1()}. "
        f"Predicted classes follow at once{scope}. "
        "The best is chosen on the rows that score it, so expect it to save a little less. "
        "Every threshold tried is listed under the report.",
        styles.REMARK,
    )
    across = axis_for("Threshold", np.array([0, lines[0]["threshold"]]))
    cost_figure = Figure(
        f"Cost of the mistakes in {len(tested.rows):,} rows", across, Axis("Total cost"), (), ()
    )
    chart_area = page.room_for_chart()

    def connect(table: Area) -> None:
        costs.fill_in(page.sheet, table, lines)
        _pick_cheapest(page.sheet, costs, table, lines, best, advice)
        x, y = (_INDICES[name] for name in ("threshold", "cost"))
        plots = (
            Plot("Total cost", _column(table, x), _column(table, y), styles.BLUE),
            Plot("Best threshold", best.cell(x), best.cell(y), styles.ORANGE, "line and points"),
        )
        page.sheet.charts.append(replace(cost_figure.empty_chart, plots=plots, area=chart_area))

    every = ReportTable(_TITLES, [score_cells(line, _COLUMNS) for line in lines], _FORMATS[1:])
    page.append_later(f"Every threshold tried for {positive}", every, connect)


def _add_costs(page: Page, outcomes: Classes) -> _Costs:
    share = float(np.mean(outcomes.actual == 1))
    odds = share / (1 - share)
    miss = float(max(1, round(1 / odds)))
    false_alarm = float(max(1, round(odds)))
    area = page.sheet.append([["Cost of a miss", miss], ["Cost of a false alarm", false_alarm], []])
    cells = Area(area.row, 1, rows=2)
    page.sheet.styles.append((cells, styles.ENTRY))
    return _Costs(cells, miss, false_alarm)


def _add_comparison(page: Page, costs: _Costs, outcomes: Classes, in_force: float) -> Area:
    """The best threshold beside the plain choices. Returns its line, which is still empty."""
    choices = {"As trained": in_force, "Flag no row": np.inf, "Flag every row": -np.inf}
    lines = [threshold_scores(outcomes, threshold) for threshold in choices.values()]
    cells: list[list[Value]] = [
        [name, *score_cells(line, _COLUMNS)] for name, line in zip(choices, lines, strict=True)
    ]
    body = page.table(ReportTable(["On test rows", *_TITLES], [["Best threshold"], *cells], _FORMATS))
    costs.fill_in(page.sheet, Area(body.row + 1, 1), lines)
    page.sheet.styles.append((body.line(0), styles.RESULT))
    return Area(body.row, 1, 1, len(_COLUMNS))


def _pick_cheapest(
    sheet: Sheet, costs: _Costs, table: Area, lines: list[Scores], best: Area, advice: Area
) -> None:
    """Of equally cheap thresholds MATCH finds the first, which is the highest and flags the fewest rows."""
    cheapest = min(lines, key=costs.of)
    cheapest = cheapest | {"cost": costs.of(cheapest)}
    totals = _column(table, _INDICES["cost"])
    typed = costs.cells
    is_usable = f"AND(COUNT({typed})=2,MIN({typed})>=0,MAX({typed})>0)"
    formulas = [
        Formula(f'IF({is_usable},INDEX({_column(table, index)},MATCH(MIN({totals}),{totals},0)),"")', result)
        for index, result in enumerate(score_cells(cheapest, _COLUMNS))
    ]
    sheet.put(best.row, best.column, [formulas])

    def figure(*names: str) -> tuple[str, str]:
        """A sum of the best line's cells: in a formula, and as it starts."""
        source = "+".join(f"{best.cell(_INDICES[name])}" for name in names)
        return f'"&({source})&"', as_text(float(sum(cheapest[name] or 0 for name in names)))

    sentence = "At these costs, use a threshold of {}. It catches {} of {}, with {} flagged in all."
    parts = figure("threshold"), figure("found"), figure("found", "missed"), figure("flagged")
    source, result = (sentence.format(*figures) for figures in zip(*parts, strict=True))
    source = f'IF({is_usable},IF({best.cell(_INDICES["flagged"])}=0,"{_FLAG_NONE}","{source}"),"{_NO_COSTS}")'
    sheet.put(advice.row, advice.column, [[Formula(source, result if cheapest["flagged"] else _FLAG_NONE)]])


def _column(table: Area, index: int) -> Area:
    return replace(table.cell(index), rows=table.rows)
