"""The Report, section by section. It holds values only, and no single row unless those are asked for."""

from collections.abc import Sequence

import numpy as np

from xlnn.columns.coding import TargetColumn
from xlnn.evaluation.assessment import Assessment, TargetAssessment
from xlnn.evaluation.outcomes import Amounts
from xlnn.job.trained import Trained
from xlnn.messages import counted, in_plain_words, listed, worded
from xlnn.sheets import styles
from xlnn.sheets.report.amounts import add_amounts
from xlnn.sheets.report.answers import answers
from xlnn.sheets.report.axes import Axis, axis_for
from xlnn.sheets.report.classes import add_classes
from xlnn.sheets.report.figure import Figure, Line
from xlnn.sheets.report.importance import add_importance
from xlnn.sheets.report.page import Page
from xlnn.sheets.report.ranking import add_ranking
from xlnn.sheets.report.scores import add_overview, add_scores
from xlnn.sheets.sheet import Sheet
from xlnn.training.history import Epoch

_MOST_TARGETS_IN_DETAIL = 6
_MOST_EPOCHS = 200
_LOG_SCALE_FROM = 30


def report_sheet(trained: Trained) -> Sheet:
    coding, record = trained.predictor.coding, trained.record
    page = Page("Report")
    page.title(f"Predicting {listed(coding.target_names, most=4)}")
    sizes = f"{counted(len(coding.inputs), 'input')} and {counted(record.rows, 'row')}"
    page.text(f'The network "{record.options.name}", made from a table of {sizes}.', styles.REMARK)
    page.gap()
    page.answers(answers(trained))
    if trained.assessment:
        _add_assessment(page, trained, trained.assessment)
        _add_notes(page, trained)
    _add_training(page, trained)
    return page.finish()


def _add_assessment(page: Page, trained: Trained, assessment: Assessment) -> None:
    targets = trained.predictor.coding.targets
    if len(targets) > 1 and trained.record.scores:
        page.gap()
        add_overview(page, assessment.targets)
    if len(targets) > _MOST_TARGETS_IN_DETAIL:
        page.text(f"Details follow for the first {_MOST_TARGETS_IN_DETAIL} targets.", styles.REMARK)
    for target, findings in zip(targets[:_MOST_TARGETS_IN_DETAIL], assessment.targets, strict=False):
        if findings.tested:
            if len(targets) > 1:
                page.heading(f"Scores for {target.name}")
            else:
                page.gap()
            add_scores(page, findings.tested, assessment.linear_sample)
        _add_details(page, trained, target, findings)


def _add_details(page: Page, trained: Trained, target: TargetColumn, findings: TargetAssessment) -> None:
    show_rows = trained.record.options.show_rows
    if tested := findings.tested:
        outcomes = tested.outcomes
        if isinstance(outcomes, Amounts):
            add_amounts(page, target, outcomes, tested, show_rows)
        else:
            add_classes(page, target.name, outcomes, tested, show_rows)
            if outcomes.is_binary:
                add_ranking(page, target.name, outcomes, tested, trained.predictor.threshold)
    if findings.has_importance:
        add_importance(page, trained.predictor.coding, target, findings)


def _add_notes(page: Page, trained: Trained) -> None:
    page.heading("What was done to the data")
    for note in trained.notes or ["Nothing: no row or column was left out, and no blank had to be filled."]:
        page.text(worded(note, in_plain_words))


def _add_training(page: Page, trained: Trained) -> None:
    page.heading("How it was trained")
    page.text(trained.record.summary)
    if len(trained.history) > 1:
        page.wide_figure(_cost_curve(trained.history))
        page.text(
            "Cost is the error that training lowers. On training rows it is no guide to new ones.",
            styles.REMARK,
        )
    elif trained.assessment:
        page.text("There is no cost curve, as training took a single step.", styles.REMARK)
    if trained.assessment is None:
        page.text(
            "This is a short report, made from what the network's cells hold. Training writes the full one.",
            styles.REMARK,
        )


def _cost_curve(history: Sequence[Epoch]) -> Figure:
    shown = np.unique(np.linspace(0, len(history) - 1, _MOST_EPOCHS).round().astype(int))
    epochs, costs, validation = np.array(
        [(each.number, each.cost, each.validation_cost) for each in history], float
    )[shown].T
    lines = [Line("Training rows", costs)]
    if np.isfinite(validation).any():
        lines.append(Line("Rows not trained on", validation, styles.ORANGE))
    both = np.concatenate([line.y[np.isfinite(line.y)] for line in lines])
    is_log = bool(len(both)) and 0 < both.min() * _LOG_SCALE_FROM < both.max()
    across = axis_for("Epoch", np.append(epochs, [0, 6]))
    return Figure("Cost while training", across, Axis("Cost"), epochs, lines, log_y=is_log)
