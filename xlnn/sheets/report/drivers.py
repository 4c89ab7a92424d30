"""The part of the Report on what drives the predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats
from xlnn.columns.coding import Coding, TargetColumn
from xlnn.columns.dataset import Kind
from xlnn.evaluation.assessment import Findings
from xlnn.evaluation.drivers import WhatIf
from xlnn.sheets import styles
from xlnn.sheets.report.figure import Axis, Figure, Line, axis_for, number_cell, short
from xlnn.sheets.report.page import Page, Table
from xlnn.sheets.report.scores import amount_format
from xlnn.values import Value

_MOST_BARS = 10
_CLASS_COLOURS = (styles.BLUE, styles.ORANGE, "#3A8F5C", "#8E5BB5")


def add_drivers(page: Page, coding: Coding, target: TargetColumn, findings: Findings) -> None:
    rows = (
        "held-out rows" if findings.tested else "the training rows, where an input can look useful by chance"
    )
    page.heading(f"What drives the predictions of {target.name}")
    page.text(
        f"Importance is how much the error rises when one input is shuffled, on {rows}. A what-if curve is "
        "the average prediction when every row is given the same value of one input. Neither shows cause, "
        "and inputs that move together can stand in for each other.",
        styles.REMARK,
    )
    order = np.argsort(-findings.importance, kind="stable")
    names, rises = [coding.inputs[place].name for place in order], findings.importance[order]
    measure = "Rise in root Brier" if target.labels else "Rise in RMSE"
    title = "Importance"
    if len(names) > _MOST_BARS:
        title += f": the leading {_MOST_BARS} of {len(names):,} inputs"
        lines: list[list[Value]] = [
            [name, number_cell(rise)] for name, rise in zip(names, rises, strict=True)
        ]
        largest = float(np.abs(rises).max())
        table = Table(["Input", measure], lines, [amount_format(largest / 10, largest)])
        page.append_later(f"Importance of every input for {target.name}", table)
    bars = np.maximum(rises[:_MOST_BARS], 0)
    up = axis_for(f"{measure} when shuffled", np.append(bars, 0))
    importance = Figure(
        title,
        Axis("Input"),
        up,
        [short(name) for name in names[:_MOST_BARS]],
        [Line(measure, bars)],
        "bar",
    )
    page.figures([importance, *_what_ifs(target, findings.what_ifs)])


def _what_ifs(target: TargetColumn, curves: Sequence[WhatIf]) -> list[Figure]:
    """On one scale, so that their slopes can be compared."""
    if not curves:
        return []
    lines = [_lines(target, curve) for curve in curves]
    up = _prediction_axis(target, np.concatenate([line.y for each in lines for line in each]))
    return [_what_if(curve, each, up) for curve, each in zip(curves, lines, strict=True)]


def _lines(target: TargetColumn, curve: WhatIf) -> list[Line]:
    """Of many classes, those that move most."""
    if curve.predictions.shape[1] == 1:
        return [Line("Prediction", curve.predictions[:, 0])]
    moving = np.argsort(-np.ptp(curve.predictions, axis=0), kind="stable")[: len(_CLASS_COLOURS)]
    return [
        Line(short(target.labels[place], 18), curve.predictions[:, place], colour)
        for place, colour in zip(np.sort(moving), _CLASS_COLOURS, strict=False)
    ]


def _prediction_axis(target: TargetColumn, predictions: Floats) -> Axis:
    if not target.labels:
        return axis_for(f"Predicted {short(target.name)}", predictions, target.kind)
    title = f"Probability of {short(target.labels[1], 20)}" if len(target.labels) == 2 else "Probability"
    return replace(axis_for(title, np.append(predictions, [0, 0.05])), number_format="0%")


def _what_if(curve: WhatIf, lines: list[Line], up: Axis) -> Figure:
    column = curve.column
    title, name = f"What if {short(column.name)} changes", short(column.name, 50)
    if column.kind not in (Kind.CATEGORY, Kind.LOGICAL):
        return Figure(title, axis_for(name, curve.values, column.kind), up, curve.values, lines)
    labels = column.labels or (False, True)
    if len(curve.values) < len(labels):
        name += f": the commonest {len(curve.values)} of {len(labels):,}"
    return Figure(
        title, Axis(name), up, [short(labels[int(place)], 16) for place in curve.values], lines, "column"
    )
