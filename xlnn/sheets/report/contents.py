"""The Report, section by section. It shows single rows only beside their table, or when asked to."""

from collections.abc import Iterable, Sequence

import numpy as np

from xlnn.evaluation import Amounts, Assessment, Classes, TargetAssessment, leading
from xlnn.job import LEADING_TARGETS, Grade, Trained, about_target, earlier_verdict, score_lines
from xlnn.messages import counted, in_plain_words, listed, worded
from xlnn.model import Task
from xlnn.plan import JobKind
from xlnn.sheets import styles
from xlnn.sheets.axes import cost_axis, epoch_axis
from xlnn.sheets.report.amounts import add_amounts
from xlnn.sheets.report.classes import add_classes, add_ranking
from xlnn.sheets.report.importance import add_importance
from xlnn.sheets.report.page import Answer, Figure, Page, Trace, short
from xlnn.sheets.report.score_tables import add_overview, add_scores
from xlnn.sheets.report.series import add_series
from xlnn.sheets.sheet import Area, Sheet, Style
from xlnn.training import Epoch

Paragraph = tuple[str, Style | None]

_MOST_EPOCHS = 200
_MOST_NAMES = 10
_VERDICT_STYLES: dict[Grade | None, Style] = {
    Grade.GOOD: Style(bold=True, colour="#1E6B3A"),
    Grade.FAIR: Style(bold=True, colour=styles.NAVY),
    Grade.POOR: Style(bold=True, colour=styles.WARNING.colour),
    None: Style(bold=True),
}


def report_sheet(trained: Trained, holds_data: bool = False) -> Sheet:
    """`holds_data` says that it is for the workbook that the table is in."""
    coding = trained.predictor.coding
    record = trained.record
    shows_rows = record.options.show_rows or holds_data
    page = Page("Report")
    page.title(f"Predicting {listed(coding.target_names, most=4)}")
    sizes = f"{counted(len(coding.inputs), 'input')} and {counted(record.rows, 'row')}"
    page.text(f'The network "{record.options.name}", made from a table of {sizes}.', styles.REMARK)
    page.gap()
    page.answers(_answers(trained, holds_data))
    for scores in trained.earlier_scores[:LEADING_TARGETS]:
        add_series(page, f"The earlier forecast of {scores.target} against the new rows", scores, shows_rows)
    if trained.assessment:
        _add_assessment(page, trained, trained.assessment, shows_rows)
        _add_notes(page, trained)
    _add_training(page, trained)
    return page.finish()


def _add_assessment(page: Page, trained: Trained, assessment: Assessment, shows_rows: bool) -> None:
    targets = trained.predictor.coding.targets
    if len(targets) > LEADING_TARGETS:
        if trained.record.scores:
            add_overview(page, assessment.targets)
        page.text(f"Details follow for the first {LEADING_TARGETS} targets.", styles.REMARK)
    for target, findings in zip(targets[:LEADING_TARGETS], assessment.targets, strict=False):
        if tested := findings.tested:
            outcomes = tested.outcomes
            # What anyone can read comes before the analyst's scores.
            if isinstance(outcomes, Amounts):
                add_amounts(page, target, outcomes, tested, shows_rows)
            else:
                add_classes(page, target.name, outcomes, tested, shows_rows)
            add_scores(page, target.name, tested, assessment.linear_sample)
            if isinstance(outcomes, Classes) and outcomes.is_binary:
                add_ranking(page, target.name, outcomes, tested, trained.predictor)
        for scores in trained.series_scores:
            if scores.target == target.name:
                title = f"Error and bias of {target.name}{' by series' if scores.series else ''}"
                add_series(page, title, scores, shows_rows)
        if findings.has_importance:
            add_importance(page, target, findings)


def _add_notes(page: Page, trained: Trained) -> None:
    page.heading("What was done to the data")
    for note in trained.notes or ["Nothing: no row or column was left out, and no blank had to be filled."]:
        page.text(worded(note, in_plain_words))


def _add_training(page: Page, trained: Trained) -> None:
    page.heading("How it was trained")
    if provenance := trained.record.provenance:
        page.text(provenance.sentence)
    page.text(trained.record.summary)
    if len(trained.history) > 1:
        page.wide_figure(_cost_curve(trained.history))
        page.text(
            "Cost is the error that training lowers. On training rows it is no guide to new ones.",
            styles.REMARK,
        )
    elif trained.assessment:
        page.text("There is no cost curve, as this network was worked out directly.", styles.REMARK)
    if trained.assessment is None:
        page.text(
            "This is a short report, made from what the network's cells hold. Training writes the full one.",
            styles.REMARK,
        )


def _cost_curve(history: Sequence[Epoch]) -> Figure:
    shown = np.unique(np.linspace(0, len(history) - 1, _MOST_EPOCHS).round().astype(int))
    epochs, costs, validation = np.array(
        [(epoch.number, epoch.cost, epoch.validation_cost) for epoch in history], float
    )[shown].T
    lines = [Trace("Training rows", costs)]
    if np.isfinite(validation).any():
        lines.append(Trace("Rows not trained on", validation, styles.ORANGE))
    up = cost_axis(np.append(costs, validation))
    return Figure("Cost while training", epoch_axis(epochs[-1]), up, epochs, lines)


def _answers(trained: Trained, holds_data: bool) -> list[Answer]:
    """The first screen: the questions that a manager asks, answered without a statistician's words."""
    record = trained.record
    verdicts: list[Paragraph] = [
        (verdict.text, _VERDICT_STYLES[verdict.grade]) for verdict in record.verdicts
    ]
    answers: dict[str, list[Paragraph]] = {
        "How did the last one do?": _styled(map(earlier_verdict, trained.earlier_scores)),
        "How wrong is it?": _errors(trained),
        "Is it any good?": verdicts,
        "Beware": _styled(trained.warnings, styles.WARNING),
        "What drives it?": _styled(_leading_inputs(trained.assessment) if trained.assessment else []),
        "What does it promise?": _styled([trained.promise]),
        "How was it tested?": _styled([record.testing] if record.scores else []),
        "What does it reveal?": _styled([_revealed(trained, holds_data)]),
        "How do I predict?": _styled([_how_to_predict(trained)]),
    }
    return [
        ("" if index else question, text, style)
        for question, paragraphs in answers.items()
        for index, (text, style) in enumerate(paragraphs)
    ]


def _styled(texts: Iterable[str], style: Style | None = None) -> list[Paragraph]:
    return [(worded(text, in_plain_words), style) for text in texts if text]


def _errors(trained: Trained) -> list[Paragraph]:
    record = trained.record
    if not record.scores:
        unknown = f"Unknown, so check its predictions before you rely on them. {record.testing}"
        return _styled([unknown], styles.WARNING)
    return _styled(record.errors or score_lines(trained))  # a file from before format 3 has only scores


def _leading_inputs(assessment: Assessment) -> list[str]:
    targets = assessment.targets[:LEADING_TARGETS]
    sentences = [about_target(assessment, findings.name, _leans_on(findings)) for findings in targets]
    if any(findings.has_importance for findings in targets):
        sentences[-1] += " That shows what the network uses, not what causes what."
    return sentences


def _leans_on(findings: TargetAssessment) -> str:
    if not len(findings.importance):
        return "There are too few rows to tell."
    if not findings.has_importance:
        return "No input was shown to matter."
    of_time = {curve.name: f"the {curve.component}" for curve in findings.dependences if curve.component}
    leaders = [findings.factor_names[index] for index in leading(findings.importance)]
    names = listed([of_time.get(name, name) for name in leaders])
    if findings.tested is None:
        return f"It leans most on {names}, judged by the training rows alone."
    return f"It leans most on {names}{'' if findings.tested.has_learned else ', though that may be luck'}."


def _revealed(trained: Trained, holds_data: bool) -> str:
    """What someone who is sent the network's file can read from it."""
    coding = trained.predictor.coding
    targets = listed(coding.target_names, most=4)
    held = ["the columns' names and ranges"]
    if labelled := [column.name for column in coding.category_columns.values()]:
        held.append(f"the labels of {listed(labelled)}")
    if trained.record.options.show_rows and trained.assessment and not holds_data:
        held.append("the single rows that you asked to see")
    if trained.outlook and trained.outlook.is_planned:
        held.append("the rows that you planned")
    if trained.outlook:
        keys = trained.outlook.timeline.keys
        fixed = [coding.inputs[index].name for index in trained.outlook.groupings if index not in keys]
        held.append(f"the latest periods and each series' {listed(fixed)}" if fixed else "the latest periods")
    if trained.record.job is JobKind.FORECAST:
        caution = f"A forecast follows the past closely, and can show recent values of {targets} exactly."
    else:
        caution = f"Anyone who knows a row's inputs can work out its {targets} as well as the network can."
    subject = "The workbook"
    if holds_data:
        subject = (
            "This workbook holds your table, so the Report shows single rows. "
            "To hand the network on, click Export. That file"
        )
    return f"{subject} does not hold your table, but it holds {listed(held)}. {caution}"


def _how_to_predict(trained: Trained) -> str:
    predictor = trained.predictor
    name = trained.record.options.name
    inputs = [short(column.name, 40) for column in predictor.coding.inputs]
    cells = Area(1, 0, 1, len(inputs)).a1()
    order = ", in the order of the training table" if len(inputs) > 1 else ""
    if predictor.coding.task is not Task.REGRESSION:
        more = "NNPROBA gives probabilities, and NNCHECK"
    elif predictor.intervals:
        more = "NNINTERVAL gives a range that should hold 9 answers in 10, and NNCHECK"
    else:
        more = "NNINTERVAL gives #N/A, as too few different rows were tested to go by. NNCHECK"
    forecast = "The Forecast sheet has the next periods, and Plan their totals. " if trained.outlook else ""
    return (
        f"{forecast}Type =NNPREDICT({name}, {cells}), "
        f"where {cells} holds {listed(inputs, _MOST_NAMES)}{order}. "
        f"{more} warns of an input outside the training range. "
        "To try values one row at a time, use the calculator on the Network sheet."
    )
