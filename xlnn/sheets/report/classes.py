"""The part of the Report on classes: which are confused and, of two, how well they are ranked."""

from dataclasses import replace

import numpy as np

from xlnn.evaluation import Classes, HeldOut, Ranking, Scores, binned_thresholds, roc_curve, threshold_scores
from xlnn.model import Predictor
from xlnn.sheets import styles
from xlnn.sheets.axes import axis_for, share_axis
from xlnn.sheets.report.amounts import WORST_MISSES, begin_worst_misses
from xlnn.sheets.report.page import TABLE_COLUMNS, Figure, Page, ReportTable, Trace, number_cell, short
from xlnn.sheets.report.score_tables import COUNT, PERCENT, score_cells
from xlnn.sheets.report.threshold import add_threshold
from xlnn.sheets.sheet import Area, Style
from xlnn.values import Value, as_text

_MOST_LISTED = 20
_COMMONEST_CONFUSIONS = 10
_LARGEST_CONFUSION_TABLE = 200


def add_classes(page: Page, name: str, outcomes: Classes, tested: HeldOut, shows_rows: bool) -> None:
    page.heading(f"Which classes of {name} are confused")
    if len(outcomes.labels) <= TABLE_COLUMNS:
        page.text("Test rows by actual class (down) and predicted class (across).", styles.REMARK)
        body = page.table(_confusion_table(outcomes))
        page.sheet.styles += [(body.cell(index + 1, index), styles.RESULT) for index in range(body.rows)]
    else:
        _add_commonest_confusions(page, name, outcomes)
    page.gap()
    _add_by_class(page, name, outcomes)
    if shows_rows:
        _add_worst_misses(page, name, outcomes, tested)


def _confusion_table(outcomes: Classes) -> ReportTable:
    counts = outcomes.confusion[:-1].astype(float).tolist()
    lines = [[as_text(label), *line] for label, line in zip(outcomes.labels, counts, strict=True)]
    return ReportTable(["Actual class", *map(short, outcomes.labels)], lines, [COUNT] * len(lines))


def _add_commonest_confusions(page: Page, name: str, outcomes: Classes) -> None:
    labels = outcomes.labels
    wrong = outcomes.confusion[:-1] * (1 - np.eye(len(labels)))
    count = min(_COMMONEST_CONFUSIONS, np.count_nonzero(wrong))
    commonest = np.argsort(-wrong, axis=None, kind="stable")[:count]
    remark = "The commonest mistakes on test rows." if len(commonest) else "No test row was mistaken."
    if len(labels) <= _LARGEST_CONFUSION_TABLE:
        remark += " The whole confusion table is under the report."
        page.append_later(
            f"Confusion table of {name}: the predicted class runs across", _confusion_table(outcomes)
        )
    page.text(remark, styles.REMARK)
    if len(commonest):
        pairs = zip(*np.unravel_index(commonest, wrong.shape), strict=True)
        lines: list[list[Value]] = [
            [as_text(labels[actual]), float(wrong[actual, taken]), None, short(labels[taken], 60)]
            for actual, taken in pairs
        ]
        _add_with_last_column_as_text(
            page, ReportTable(["Actual class", "Rows", None, "Taken for"], lines, [COUNT])
        )


def _add_by_class(page: Page, name: str, outcomes: Classes) -> None:
    scores = outcomes.by_class()
    header = ["Class", "Rows", "Caught", "Missed", "False alarms", "% caught", "% right"]
    formats = [COUNT, COUNT, COUNT, COUNT, PERCENT, PERCENT]
    caught = outcomes.confusion.diagonal()
    rows = outcomes.confusion[:-1].sum(axis=1)
    counts = np.column_stack([rows, caught, rows - caught, outcomes.confusion.sum(axis=0) - caught])
    lines: list[list[Value]] = [
        [as_text(label), *own_counts, *score_cells(own, ("recall", "precision"))]
        for label, own_counts, own in zip(outcomes.labels, counts.astype(float).tolist(), scores, strict=True)
    ]
    remark = (
        "A false alarm is a row of another class that was given this one. % caught is also called recall. "
        "% right, or precision, is the share of the rows given this class that had it."
    )
    if len(lines) > _MOST_LISTED:
        page.append_later(f"Every class of {name}", ReportTable(header, lines, formats))
        recalls = [np.inf if own["recall"] is None else own["recall"] for own in scores]
        lines = [lines[index] for index in np.argsort(recalls, kind="stable")[:_MOST_LISTED]]
        remark += f" These {_MOST_LISTED} are caught least; every class is listed under the report."
    page.table(ReportTable(header, lines, formats))
    page.text(remark, styles.REMARK)


def _add_worst_misses(page: Page, name: str, outcomes: Classes, tested: HeldOut) -> None:
    wrong = np.flatnonzero(outcomes.actual != outcomes.predicted)
    worst = wrong[np.argsort(outcomes.given_to_actual[wrong], kind="stable")[:WORST_MISSES]]
    labels = [*(short(label) for label in outcomes.labels), "an unknown class"]
    lines: list[list[Value]] = [
        [
            f"Row {tested.row_numbers[row]}",
            number_cell(outcomes.given_to_actual[row]),
            None,
            f"Was {labels[outcomes.actual[row]]}, taken for {labels[outcomes.predicted[row]]}",
        ]
        for row in worst
    ]
    if lines:
        begin_worst_misses(page, name)
        header = ["In your table", "Chance of its class", None, "Mistake"]
        _add_with_last_column_as_text(page, ReportTable(header, lines, [PERCENT]))


def _add_with_last_column_as_text(page: Page, table: ReportTable) -> None:
    """Aligned left, long text runs on into the empty cells beside it."""
    filled = [*table.header, *[None] * (1 + TABLE_COLUMNS - len(table.header))]
    body = page.table(replace(table, header=filled))
    page.sheet.styles.append((Area(body.row - 1, body.last_column, body.rows + 1), Style(align="left")))


def add_ranking(page: Page, name: str, outcomes: Classes, tested: HeldOut, predictor: Predictor) -> None:
    positive = f"{short(name, 40)} = {short(outcomes.labels[1], 40)}"
    thresholds = binned_thresholds(outcomes, tested.copies, predictor.threshold)
    table = [threshold_scores(outcomes, threshold) for threshold in thresholds]
    add_threshold(page, positive, tested, table, predictor)
    ranking = Ranking.of(outcomes, tested.copies)
    roc = roc_curve(outcomes, tested.copies)
    if ranking is None or roc is None or len(ranking.rows) < 2:
        return
    page.section(
        f"How good the probabilities of {positive} are",
        "The ROC curve and the lift show how well they put such rows first: the further above the dashed "
        "line, the better. Calibration shows whether to take them at face value: the closer, the better.",
    )
    curve = Figure(
        f"ROC curve (AUC {tested.scores['auc']:.3f})",
        share_axis("Other rows flagged (false alarms)"),
        share_axis("Positive rows flagged (recall)"),
        roc[0],
        [Trace("Network", roc[1]), Trace("Chance", roc[0], styles.ORANGE, "dashed")],
    )
    page.figures([curve, _lift(ranking), _calibration(ranking), _trade_off(table)])


def _lift(ranking: Ranking) -> Figure:
    lines = [
        Trace("Network", ranking.lift, look="line and points"),
        Trace("Chance", np.ones(len(ranking.rows)), styles.ORANGE, "dashed"),
    ]
    up = axis_for("Times as many positives as by chance", np.append(ranking.lift, 0))
    return Figure("Lift", share_axis("Rows taken, likeliest first"), up, ranking.reach, lines)


def _calibration(ranking: Ranking) -> Figure:
    lines = [
        Trace("Network", ranking.rates, look="line and points"),
        Trace("Perfect", ranking.probabilities, styles.ORANGE, "dashed"),
    ]
    highest = max(ranking.rates.max(), ranking.probabilities.max())
    across = share_axis("Predicted probability", highest)
    up = share_axis("Share that were positive", highest)
    return Figure("Calibration", across, up, ranking.probabilities, lines)


def _trade_off(table: list[Scores]) -> Figure:
    thresholds, precision, recall = np.array(
        [[line[name] for line in table] for name in ("threshold", "precision", "recall")], float
    )
    lines = [Trace("Precision", precision), Trace("Recall", recall, styles.ORANGE)]
    across = axis_for("Threshold", np.append(thresholds, 0))
    return Figure("Precision and recall", across, share_axis("Share of rows"), thresholds, lines)
