"""The Best settings sheet: the settings with live predictions, maps around the best, and the next runs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from xlnn.arrays import Floats
from xlnn.model import Coding, Kind, Task
from xlnn.optimisation import Aims, Best, Map, Quantity, Runs, Term
from xlnn.sheets import styles
from xlnn.sheets.prediction_columns import (
    ResultColumn,
    free_headers,
    input_style,
    result_columns,
    result_headers,
)
from xlnn.sheets.row_formulas import row_cells
from xlnn.sheets.sheet import Area, Formula, Sheet, Style

BEST_SHEET = "Best settings"

_WIDTH = 15
_FEWEST_COLUMNS = 12
"""Those of a map."""
_LINE_POINTS = 15
_SHADES = ("#FFFFE5", "#F7FCB9", "#E4F4AB", "#C9E89A", "#ADDD8E", "#8FCF81", "#6FC173")
_BARRED = Style(colour="#9CA3AF", italic=True)
_FEWEST_ALLOWED = 0.15
"""Where a smaller share of a map meets the conditions, all of it is coloured."""
_COLUMN_HEADER = replace(styles.HEADER, wrap=True, align="right", vertical="bottom")


def best_columns(best: Best) -> list[ResultColumn]:
    """The inputs, what `predict --interval` adds to them, and each sum that is a goal."""
    coding = best.predictor.coding
    columns = [*_input_columns(coding, best.settings), *result_columns(best.predictor, best.predictions)]
    return [*columns, *_sum_columns(best, columns)]


def run_columns(runs: Runs) -> list[ResultColumn]:
    """The inputs, and what is expected of each run."""
    coding = runs.coding
    if coding.task is Task.REGRESSION:
        headers = result_headers(coding, intervals=True)
        values = [*runs.outputs.T, *runs.intervals.reshape(len(runs.settings), -1).T]
        looks = [
            styles.DATE
            if target.kind is Kind.DATE
            else styles.amounts(float(np.ptp(runs.intervals[:, index])))
            for index, target in enumerate(coding.targets)
        ]
        looks += [look for look in looks for _ in ("low", "high")]
    else:  # only the probabilities, as a run is made to find out its class
        headers = result_headers(coding, intervals=False)[len(coding.targets) :]
        values = [
            Term(index, is_target=True, label=label).values(coding, runs.settings, runs.outputs)
            for index, target in enumerate(coding.targets)
            for label in range(len(target.labels))
        ]
        looks = [styles.PROBABILITY] * len(values)
    results = zip(free_headers(headers, coding.input_names), values, looks, strict=True)
    return [
        *_input_columns(coding, runs.settings),
        *(ResultColumn(header, numbers.tolist(), look) for header, numbers, look in results),
    ]


def best_sheet(
    aims: Aims,
    best: Best | None,
    runs: Runs | None,
    block: tuple[str, Area] | None,
    remarks: Sequence[str] = (),
) -> Sheet:
    """`block` is the network's sheet and area. Without it, the predictions are values."""
    sheet = Sheet(BEST_SHEET, gridlines=False, landscape=True)
    sheet.append([[BEST_SHEET]], styles.TITLE)
    sheet.heights[0] = 24
    lines = [("Goal", str(goal)) for goal in aims.goals] or [("Goal", "To learn where least is known")]
    lines += [("Limit", condition.text) for condition in aims.conditions]
    sheet.styles.append((replace(sheet.append(lines), columns=1), styles.LABEL))
    for remark in remarks:
        sheet.append([[remark]], styles.WARNING)
    columns = _FEWEST_COLUMNS
    if best:
        columns = max(columns, _add_settings(sheet, best, block))
        for goal_map in best.maps:
            _add_map(sheet, best, goal_map)
    _add_heading(sheet, "Next runs")
    if runs:
        columns = max(columns, _add_runs(sheet, runs, bool(aims.goals)))
    else:
        advice = (
            "Try the best setting first. To choose further runs, xlnn needs the table of those made so far."
        )
        sheet.append([[advice]], styles.REMARK)
    sheet.widths.append((Area(0, 0, 1, columns), _WIDTH))
    sheet.print_area = Area(0, 0, len(sheet.rows), columns)
    return sheet


def _input_columns(coding: Coding, settings: Floats) -> list[ResultColumn]:
    return [
        ResultColumn(column.name, list(map(column.value_of, numbers.tolist())), input_style(column))
        for column, numbers in zip(coding.inputs, settings.T, strict=True)
    ]


def _sums(best: Best) -> list[Quantity]:
    return [goal.quantity for goal in best.search.aims.goals if not goal.quantity.lone_term]


def _sum_columns(best: Best, others: Sequence[ResultColumn]) -> list[ResultColumn]:
    sums = _sums(best)
    headers = free_headers([quantity.name for quantity in sums], [column.header for column in others])
    columns = []
    for header, quantity in zip(headers, sums, strict=True):
        values = quantity.values(best.predictor.coding, best.settings, best.predictions.outputs)
        columns.append(
            ResultColumn(header, values.tolist(), styles.amounts(float(np.abs(values).max()) or 1))
        )
    return columns


def _add_heading(sheet: Sheet, heading: str, *remarks: str) -> None:
    sheet.put(len(sheet.rows) + 1, 0, [[heading]], styles.HEADING)
    for remark in remarks:
        sheet.append([[remark]], styles.REMARK)


def _add_table(sheet: Sheet, title: str, columns: Sequence[ResultColumn]) -> Area:
    """Numbered rows under a header. Gives the area of the columns' values."""
    top = len(sheet.rows)
    rows = len(columns[0].values)
    sheet.append([[title, *(column.header for column in columns)]], _COLUMN_HEADER)
    longest = max(len(column.header) for column in columns)
    sheet.heights[top] = _LINE_POINTS * min(math.ceil(longest / (_WIDTH - 3)), 6) + 2
    sheet.append(([float(number + 1)] for number in range(rows)), styles.LABEL)
    cells = Area(top + 1, 1, rows, len(columns))
    sheet.styles.append((cells, Style(align="right")))
    for index, column in enumerate(columns, 1):
        sheet.put(top + 1, index, ([value] for value in column.values), column.style)
    return cells


def _add_settings(sheet: Sheet, best: Best, block: tuple[str, Area] | None) -> int:
    """Gives the number of columns to print."""
    predictor = best.predictor
    advice = "These are predictions: try a setting before you rely on it."
    _add_heading(
        sheet,
        "The settings, the best first",
        f"{advice} Type over a yellow cell to see what changes." if block else advice,
    )
    columns = best_columns(best)
    inputs = len(predictor.coding.inputs)
    results = result_columns(predictor, best.predictions)
    # The sums go before the results, so that a long note can run on into empty cells.
    sums = columns[inputs + len(results) :]
    cells = _add_table(sheet, "Setting", [*columns[:inputs], *sums, *results])
    entries = replace(cells, rows=1, columns=inputs)
    first = cells.cell(inputs + len(sums))
    note = Area(cells.row - 1, cells.last_column, cells.rows + 1)
    sheet.styles += [
        (replace(first, rows=cells.rows, columns=len(predictor.coding.targets)), styles.RESULT),
        (note, Style(align="left")),
        (note.cell(0), Style(align="center")),
    ]
    if block:
        sheet.styles.append((replace(entries, rows=cells.rows), styles.ENTRY))
        _make_live(sheet, best, block, entries, first)
        for index, (quantity, column) in enumerate(zip(_sums(best), sums, strict=True), 1 + inputs):
            source = "".join(
                f"{term.weight:+.15G}*{_cell_of(term, best, entries, first)}" for term in quantity.terms
            )
            sheet.fill_down(cells.row, index, Formula(source.removeprefix("+"), None), column.values)
    return cells.last_column + 1


def _make_live(sheet: Sheet, best: Best, block: tuple[str, Area], entries: Area, first: Area) -> None:
    """The results from `first` on repeat the Predict sheet's formulas, which are hidden past the maps."""
    results = result_columns(best.predictor, best.predictions)
    working = first.cell(len(results) + _FEWEST_COLUMNS)
    formulas = row_cells(best.predictor, *block, entries, best.predictions, first=working)
    for index, formula in enumerate(formulas):
        known = results[index].values if index < len(results) else formula.values
        values = ["" if value is None else value for value in known] or [""] * len(best.settings)
        sheet.fill_down(
            first.row, working.column + index, Formula(formula.source, None, formula.is_array), values
        )
        if index < len(results):
            sheet.fill_down(first.row, first.column + index, Formula(f"{working.cell(index)}", None), values)
    sheet.widths.append((replace(working, columns=len(formulas)), styles.HIDDEN))


def _cell_of(term: Term, best: Best, entries: Area, first: Area) -> Area:
    """The cell of a setting's row that holds a term of a sum. `first` is the row's first result."""
    targets = best.predictor.coding.targets
    if not term.is_target:
        return entries.cell(term.column)
    if term.label is None:
        return first.cell(term.column)
    return first.cell(len(targets) + 2 * term.column + term.label)


def _add_map(sheet: Sheet, best: Best, goal_map: Map) -> None:
    coding = best.predictor.coding
    columns = [coding.inputs[index] for index in goal_map.indices]
    quantity = goal_map.goal.quantity
    axes = " and ".join(
        f"{column.name} ({way})" for column, way in zip(columns, ("across", "down"), strict=False)
    )
    rest = ", but for the parts that make up a mixture's sum" if best.search.domain.mixtures else ""
    _add_heading(
        sheet,
        f"{quantity.name} by {axes}",
        f"Other inputs are as found for setting 1{rest}. That setting is bold; greener is better.",
        "A value in grey italics breaks a limit, or is unlike the training rows.",
    )
    top = len(sheet.rows)
    ticks = [
        list(map(column.value_of, own.tolist())) for column, own in zip(columns, goal_map.ticks, strict=True)
    ]
    header = replace(styles.HEADER, align="right")
    labels = [sheet.put(top, 1, [ticks[0]], header)]
    if len(ticks) > 1:
        labels.append(sheet.put(top + 1, 0, ([tick] for tick in ticks[1]), header))
    sheet.styles += [
        (area, look) for area, column in zip(labels, columns, strict=True) if (look := input_style(column))
    ]
    cells = _add_map_values(sheet, top + 1, goal_map)
    position = [
        int(np.argmax(own == best.settings[0, index]))
        for own, index in zip(goal_map.ticks, goal_map.indices, strict=True)
    ]
    sheet.styles.append((cells.cell(*position), styles.LABEL))


def _add_map_values(sheet: Sheet, top: int, goal_map: Map) -> Area:
    values = goal_map.values
    term = goal_map.goal.quantity.lone_term
    look = styles.amounts(10 * float(np.nanmax(values) - np.nanmin(values)) or 1)
    if term and term.label is not None:
        look = styles.PROBABILITY
    rows = [[None if math.isnan(value) else value for value in row] for row in values.tolist()]
    cells = sheet.put(top, 1, rows, look)
    for row, looks in enumerate(_map_styles(goal_map)):
        across = 0
        for style, run in groupby(looks):  # as each area costs live Excel a few calls
            count = len(list(run))
            sheet.styles.append((replace(cells.cell(across, row), columns=count), style))
            across += count
    return cells


def _map_styles(goal_map: Map) -> list[list[Style]]:
    is_allowed = goal_map.is_allowed
    is_coloured = is_allowed if is_allowed.mean() >= _FEWEST_ALLOWED else ~np.isnan(goal_map.values)
    losses = np.nan_to_num(goal_map.goal.losses(goal_map.values))
    merits = (losses[is_coloured].max() - losses) / (np.ptp(losses[is_coloured]) or 1)
    shades = (merits.clip(0) ** 2 * len(_SHADES)).clip(0, len(_SHADES) - 1).astype(int)

    def style(shade: int, coloured: bool, allowed: bool) -> Style:
        return replace(Style() if allowed else _BARRED, fill=_SHADES[shade] if coloured else "#F3F4F6")

    return [list(map(style, *row)) for row in zip(shades, is_coloured, is_allowed, strict=True)]


def _add_runs(sheet: Sheet, runs: Runs, has_goals: bool) -> int:
    why = "may beat the runs so far, or show another peak" if has_goals else "lie where least is known"
    advice = f"These {why}. Make them, add them to your table with their results, and train again."
    for remark in (advice, *runs.notes):
        sheet.append([[remark]], styles.REMARK)
    return _add_table(sheet, "Run", run_columns(runs)).last_column + 1
