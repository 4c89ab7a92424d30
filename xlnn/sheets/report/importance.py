"""The part of the Report on what drives the predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats
from xlnn.evaluation import PartialDependence, TargetAssessment
from xlnn.model import Component, Kind, TargetColumn
from xlnn.sheets import styles
from xlnn.sheets.axes import Axis, axis_for, share_axis
from xlnn.sheets.report.page import Figure, Page, ReportTable, Trace, number_cell, short
from xlnn.sheets.report.score_tables import amount_format
from xlnn.values import Value

_MOST_BARS = 10
_LONGEST_LABEL = 36
_LONGEST_UNDER_COLUMN = 16
_SMALLEST_SEEN = 0.1
"""Bars that differ by less than this share of their height look alike."""
_COLOURS = (styles.BLUE, styles.ORANGE, "#3A8F5C", "#8E5BB5")


def add_importance(page: Page, target: TargetColumn, findings: TargetAssessment) -> None:
    rows = "test rows" if findings.tested else "training rows, where it can look useful by chance"
    page.section(
        f"What drives the predictions of {target.name}",
        f"Importance is how much the error rises when one input is shuffled, on {rows}. A what-if curve is "
        "the average prediction when every row is given the same value of one input. Neither shows cause, "
        "and inputs that move together can stand in for each other.",
    )
    measure = "Rise in root Brier" if target.labels else "Rise in RMSE"
    if findings.has_rare_class:
        measure = "Fall in AUC"
    order = np.argsort(-findings.importance, kind="stable")
    names = [findings.factor_names[index] for index in order]
    rises = findings.importance[order]
    if len(names) > _MOST_BARS:
        page.append_later(f"Importance of every input for {target.name}", _table(measure, names, rises))
    page.figures([_bars(measure, names, rises), *_what_ifs(target, findings.dependences)])


def _table(measure: str, names: Sequence[str], rises: Floats) -> ReportTable:
    lines: list[list[Value]] = [[name, number_cell(rise)] for name, rise in zip(names, rises, strict=True)]
    largest = float(np.abs(rises).max())
    return ReportTable(["Input", measure], lines, [amount_format(largest / 10, largest)])


def _bars(measure: str, names: Sequence[str], rises: Floats) -> Figure:
    title = "Importance"
    if len(names) > _MOST_BARS:
        title += f": the leading {_MOST_BARS} of {len(names):,} inputs"
    bars = Trace(measure, np.maximum(rises[:_MOST_BARS], 0))
    lengths = axis_for(f"{measure} when shuffled", np.append(bars.y, 0))
    return Figure(title, Axis("Input"), lengths, list(map(short, names[:_MOST_BARS])), [bars], "bar")


def _what_ifs(target: TargetColumn, curves: Sequence[PartialDependence]) -> list[Figure]:
    """The what-if charts. Of many classes they show those that move most.

    The curves share one scale to compare them by, and the bars another, which always holds 0.
    """
    if not curves:
        return []
    movement = np.sum([np.ptp(curve.predictions, axis=0) for curve in curves], axis=0)
    shown = np.sort(np.argsort(-movement, kind="stable")[: len(_COLOURS)])
    names = [short(label, 18) for label in target.labels] if len(movement) > 1 else ["Prediction"]
    line_axis = bar_axis = _prediction_axis(
        target, np.vstack([curve.predictions[:, shown] for curve in curves])
    )
    if not target.labels and any(map(_has_bars, curves)):
        curves, bar_axis = _from_zero(target, curves)
    looks = list(zip(shown, _COLOURS, strict=False))
    return [
        _what_if(
            curve,
            [Trace(names[index], curve.predictions[:, index], colour) for index, colour in looks],
            bar_axis if _has_bars(curve) else line_axis,
        )
        for curve in curves
    ]


def _has_bars(curve: PartialDependence) -> bool:
    return curve.kind in (Kind.CATEGORY, Kind.LOGICAL)


def _from_zero(
    target: TargetColumn, curves: Sequence[PartialDependence]
) -> tuple[list[PartialDependence], Axis]:
    """The curves, and an axis for the bars. Dates, and amounts that would look alike, become differences."""
    title = f"Predicted {short(target.name)}"
    heights = [curve.predictions for curve in curves if _has_bars(curve)]
    look_alike = max(map(np.ptp, heights)) < _SMALLEST_SEEN * np.abs(np.vstack(heights)).max()
    if target.kind is Kind.DATE or look_alike:
        title = f"{'Days' if target.kind is Kind.DATE else short(target.name, 18)} above the bars' average"
        curves = [
            replace(curve, predictions=curve.predictions - curve.predictions.mean())
            if _has_bars(curve)
            else curve
            for curve in curves
        ]
    heights = [curve.predictions for curve in curves if _has_bars(curve)]
    return list(curves), axis_for(title, np.append(np.vstack(heights), 0))


def _prediction_axis(target: TargetColumn, predictions: Floats) -> Axis:
    if not target.labels:
        return axis_for(f"Predicted {short(target.name)}", predictions, target.kind)
    title = f"Probability of {short(target.labels[1], 20)}" if len(target.labels) == 2 else "Probability"
    return share_axis(title, predictions.max())


def _what_if(curve: PartialDependence, lines: list[Trace], up: Axis) -> Figure:
    title = f"What if {short(curve.name)} changes"
    if curve.component:
        title = f"The {curve.component}" if curve.component is Component.TREND else f"By {curve.component}"
    name = short(curve.name, 50)
    if not _has_bars(curve):
        return Figure(title, axis_for(name, curve.values, curve.kind), up, curve.values, lines)
    labels = curve.labels or (False, True)
    if len(curve.values) < len(labels):
        name += f": the commonest {len(curve.values)} of {len(labels):,}"
    tried = [short(labels[int(index)], _LONGEST_LABEL) for index in curve.values]
    fits_under_columns = max(map(len, tried)) <= _LONGEST_UNDER_COLUMN
    return Figure(title, Axis(name), up, tried, lines, "column" if fits_under_columns else "bar")
