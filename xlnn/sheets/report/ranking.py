"""The part of the Report on two classes: how well the probabilities rank, and which threshold to choose."""

import numpy as np

from xlnn.evaluation.assessment import HeldOut
from xlnn.evaluation.curves import Ranking, roc_curve, threshold_table
from xlnn.evaluation.outcomes import Classes, Scores
from xlnn.sheets import styles
from xlnn.sheets.report.axes import axis_for, share_axis
from xlnn.sheets.report.figure import Figure, Line, short
from xlnn.sheets.report.page import Page, Table
from xlnn.sheets.report.scores import COUNT, PERCENT, score_cells
from xlnn.sheets.sheet import Area

_COLUMNS = {
    "flagged": ("Flagged", COUNT),
    "found": ("Found", COUNT),
    "false_alarms": ("False alarms", COUNT),
    "missed": ("Missed", COUNT),
    "precision": ("Precision", PERCENT),
    "recall": ("Recall", PERCENT),
    "f1": ("F1", PERCENT),
    "accuracy": ("Accuracy", PERCENT),
}


def add_ranking(page: Page, name: str, outcomes: Classes, tested: HeldOut, threshold: float) -> None:
    positive = f"{short(name, 40)} = {short(outcomes.labels[1], 40)}"
    table = [
        line
        for line in threshold_table(outcomes, threshold)
        if line["flagged"] or line["threshold"] == threshold
    ]
    _add_thresholds(page, positive, table, threshold)
    ranking, roc = Ranking.of(outcomes, tested.copies), roc_curve(outcomes, tested.copies)
    if ranking is None or roc is None or len(ranking.rows) < 2:
        return
    page.heading(f"How good the probabilities of {positive} are")
    page.text(
        "The ROC curve and the lift show how well they put such rows first: the further above the dashed "
        "line, the better. Calibration shows whether to take them at face value: the closer, the better.",
        styles.REMARK,
    )
    curve = Figure(
        f"ROC curve (AUC {tested.scores['auc']:.3f})",
        share_axis("Other rows flagged (false alarms)"),
        share_axis("Positive rows flagged (recall)"),
        roc[0],
        [Line("Network", roc[1]), Line("Chance", roc[0], styles.ORANGE, "dashed")],
    )
    page.figures([curve, _lift(ranking), _calibration(ranking), _trade_off(table)])


def _add_thresholds(page: Page, positive: str, table: list[Scores], threshold: float) -> None:
    page.heading(f"Choosing a threshold for {positive}")
    page.text(
        f"A row is flagged when its probability reaches the threshold, now {threshold:g}. Choose a lower "
        "one if a miss costs more than a false alarm, and type it beside Threshold on the Network sheet.",
        styles.REMARK,
    )
    titles, formats = zip(*_COLUMNS.values(), strict=True)
    body = page.table(
        Table(
            ["Threshold", *titles], [score_cells(line, ["threshold", *_COLUMNS]) for line in table], formats
        )
    )
    in_force = [line["threshold"] for line in table].index(threshold)
    page.sheet.styles.append((Area(body.row + in_force, 0, 1, body.columns), styles.RESULT))


def _lift(ranking: Ranking) -> Figure:
    lines = [
        Line("Network", ranking.lift, look="line and points"),
        Line("Chance", np.ones(len(ranking.rows)), styles.ORANGE, "dashed"),
    ]
    up = axis_for("Times as many positives as by chance", np.append(ranking.lift, 0))
    return Figure("Lift", share_axis("Rows taken, likeliest first"), up, ranking.reach, lines)


def _calibration(ranking: Ranking) -> Figure:
    lines = [
        Line("Network", ranking.rates, look="line and points"),
        Line("Perfect", ranking.probabilities, styles.ORANGE, "dashed"),
    ]
    highest = max(ranking.rates.max(), ranking.probabilities.max())
    across, up = share_axis("Predicted probability", highest), share_axis("Share that were positive", highest)
    return Figure("Calibration", across, up, ranking.probabilities, lines)


def _trade_off(table: list[Scores]) -> Figure:
    thresholds, precision, recall = np.array(
        [[line[name] for line in table] for name in ("threshold", "precision", "recall")], float
    )
    lines = [Line("Precision", precision), Line("Recall", recall, styles.ORANGE)]
    return Figure(
        "Precision and recall",
        axis_for("Threshold", np.arange(2.0)),
        share_axis("Share of rows"),
        thresholds,
        lines,
    )
