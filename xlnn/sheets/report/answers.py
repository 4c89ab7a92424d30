"""The Report's first screen: the questions that an analyst will be asked, answered in plain words."""

from collections.abc import Iterator, Sequence

from xlnn.columns.coding import Coding
from xlnn.columns.dataset import Task
from xlnn.evaluation.assessment import TargetAssessment, leading
from xlnn.evaluation.baselines import Standing
from xlnn.evaluation.intervals import FEWEST_CALIBRATION_ROWS
from xlnn.job.sentences import LEADING_TARGETS, for_leading_targets, how_wrong
from xlnn.job.summary import score_lines
from xlnn.job.trained import Trained
from xlnn.messages import in_plain_words, listed, worded
from xlnn.sheets import styles
from xlnn.sheets.report.figure import short
from xlnn.sheets.sheet import Area, Style

Answer = tuple[str, str, Style | None]

_MOST_NAMES = 10


def answers(trained: Trained) -> list[Answer]:
    record = trained.record
    found = [*_asked("How wrong is it?", _errors(trained), None if record.scores else styles.WARNING)]
    if record.verdict:
        is_amount = trained.predictor.coding.task is Task.REGRESSION
        question = "Better than a trend line?" if is_amount else "Better than a baseline?"
        found.append((question, record.verdict, _verdict_style(trained)))
    found += _asked("What drives it?", _leading_inputs(trained))
    if record.scores:
        found.append(("How was it tested?", record.testing, None))
    found += _asked("Beware", trained.warnings, styles.WARNING)
    return [*found, ("How do I predict?", _how_to_predict(trained), None)]


def _asked(question: str, sentences: Sequence[str], style: Style | None = None) -> Iterator[Answer]:
    for place, sentence in enumerate(sentences):
        yield "" if place else question, worded(sentence, in_plain_words), style


def _verdict_style(trained: Trained) -> Style:
    tests = [each.tested for each in trained.assessment.targets if each.tested] if trained.assessment else []
    is_poor = any(not tested.has_learned or tested.linear.standing is Standing.WORSE for tested in tests)
    return Style(bold=True, colour=styles.WARNING.colour if is_poor else None)


def _errors(trained: Trained) -> list[str]:
    if not trained.record.scores:
        return [f"Unknown, so check its predictions before you rely on them. {trained.record.testing}"]
    if trained.assessment is None:
        return score_lines(trained)
    return how_wrong(trained.predictor.coding, trained.assessment)


def _leading_inputs(trained: Trained) -> list[str]:
    if trained.assessment is None:
        return []
    coding = trained.predictor.coding
    sentences = for_leading_targets(coding, [_leans_on(coding, each) for each in trained.assessment.targets])
    if any(each.has_importance for each in trained.assessment.targets[:LEADING_TARGETS]):
        sentences[-1] += " That shows what the network uses, not what causes what."
    return sentences


def _leans_on(coding: Coding, findings: TargetAssessment) -> str:
    if not len(findings.importance):
        return "There are too few rows to tell."
    if not findings.has_importance:
        return "No input was shown to matter."
    names = listed([coding.inputs[place].name for place in leading(findings.importance)])
    return f"It leans most on {names}{'' if findings.tested else ', judged by the training rows alone'}."


def _how_to_predict(trained: Trained) -> str:
    predictor, name = trained.predictor, trained.record.options.name
    inputs = [short(column.name, 40) for column in predictor.coding.inputs]
    cells = Area(1, 0, 1, len(inputs)).a1()
    order = ", in the order of the training table" if len(inputs) > 1 else ""
    if predictor.coding.task is not Task.REGRESSION:
        more = "NNPROBA gives probabilities, and NNCHECK"
    elif predictor.intervals:
        more = "NNINTERVAL gives a range that should hold 9 answers in 10, and NNCHECK"
    else:
        more = f"NNINTERVAL gives #N/A, as it needs {FEWEST_CALIBRATION_ROWS} held-out rows. NNCHECK"
    return (
        f"Type =NNPREDICT({name}, {cells}), where {cells} holds {listed(inputs, _MOST_NAMES)}{order}. "
        f"{more} warns of an input outside the training range. "
        "To try values one row at a time, use the calculator on the Network sheet."
    )
