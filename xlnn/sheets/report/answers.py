"""The Report's first screen: the questions that an analyst will be asked, answered in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlnn.columns.coding import Coding, TargetColumn
from xlnn.columns.dataset import Kind, Task
from xlnn.evaluation.assessment import Findings, Tested, leading
from xlnn.evaluation.intervals import FEWEST_CALIBRATION_ROWS
from xlnn.evaluation.verdict import Standing
from xlnn.job.figures import score_text, short_number
from xlnn.job.summary import score_lines
from xlnn.job.trained import Trained
from xlnn.sheets import styles
from xlnn.sheets.cells import Area, Style
from xlnn.sheets.report.figure import short
from xlnn.tables.wording import listed

Answer = tuple[str, str, Style | None]

_MOST_TARGETS = 3
_MOST_NAMES = 10


def answers(trained: Trained) -> list[Answer]:
    record = trained.record
    found = [*_asked("How wrong is it?", _errors(trained), None if record.scores else styles.WARNING)]
    if record.verdict:
        is_amount = trained.predictor.coding.task is Task.REGRESSION
        question = "Better than a trend line?" if is_amount else "Better than a baseline?"
        found.append((question, record.verdict, _verdict_style(trained)))
    found += _asked("What drives it?", _drivers(trained))
    if record.scores:
        found.append(("How was it tested?", record.testing, None))
    found += _asked("Beware", trained.warnings, styles.WARNING)
    return [*found, ("How do I predict?", _how_to_predict(trained), None)]


def _asked(question: str, sentences: Sequence[str], style: Style | None = None) -> Iterator[Answer]:
    for place, sentence in enumerate(sentences):
        yield "" if place else question, sentence, style


def _verdict_style(trained: Trained) -> Style:
    tests = [each.tested for each in trained.assessment.targets if each.tested] if trained.assessment else []
    is_poor = any(not tested.has_learned or tested.linear.standing is Standing.WORSE for tested in tests)
    return Style(bold=True, colour=styles.WARNING.colour if is_poor else None)


def _for_leading_targets(coding: Coding, sentences: Sequence[str]) -> list[str]:
    if len(coding.targets) == 1:
        return list(sentences)
    pairs = zip(coding.targets[:_MOST_TARGETS], sentences, strict=False)
    return [f"{target.name}: {sentence}" for target, sentence in pairs]


def _errors(trained: Trained) -> list[str]:
    coding = trained.predictor.coding
    if not trained.record.scores:
        return [f"Unknown, so check its predictions before you rely on them. {trained.record.testing}"]
    if trained.assessment is None:
        return score_lines(trained)
    pairs = zip(coding.targets, trained.assessment.targets, strict=True)
    return _for_leading_targets(coding, [_error(target, findings.tested) for target, findings in pairs])


def _error(target: TargetColumn, tested: Tested | None) -> str:
    if tested is None:
        return "Unknown, as no held-out row has this target."
    scores = {name: score_text(name, value) for name, value in tested.scores.items() if value is not None}
    if target.labels:
        guessing = score_text("accuracy", tested.simple.scores["accuracy"] or 0)
        return (
            f"It picks the right class for {scores['accuracy']} of new rows{_likely(tested, 'accuracy')}. "
            f"Always guessing the commonest class is right for {guessing}."
        )
    unit = " days" if target.kind is Kind.DATE else ""
    sentence = (
        f"On new rows it misses by {scores['mae']}{unit} on average{_usually(tested, unit)}. "
        f"Its RMSE is {scores['rmse']}{unit}{_likely(tested, 'rmse')}"
    )
    r2 = tested.scores["r2"]
    if r2 is None:
        return f"{sentence}."
    explained = "none" if r2 < 0.005 else "over 99%" if r2 > 0.99 else f"{r2:.0%}"
    return f"{sentence}, and it explains {explained} of the variation."


def _usually(tested: Tested, unit: str) -> str:
    if len(tested.rows) < FEWEST_CALIBRATION_ROWS:
        return ""
    miss = np.quantile(np.sqrt(tested.outcomes.losses), 0.9)
    return f", and by under {short_number(float(miss))}{unit} nine times in ten"


def _likely(tested: Tested, name: str) -> str:
    if name not in tested.ranges:
        return ""
    low, high = (score_text(name, end) for end in tested.ranges[name])
    return f" (95% range: {low} to {high})"


def _drivers(trained: Trained) -> list[str]:
    if trained.assessment is None:
        return []
    coding = trained.predictor.coding
    sentences = _for_leading_targets(coding, [_leans_on(coding, each) for each in trained.assessment.targets])
    if any(each.has_drivers for each in trained.assessment.targets[:_MOST_TARGETS]):
        sentences[-1] += " That shows what the network uses, not what causes what."
    return sentences


def _leans_on(coding: Coding, findings: Findings) -> str:
    if not len(findings.importance):
        return "There are too few rows to tell."
    if not findings.has_drivers:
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
        f"{more} warns of an input outside the training range."
    )
