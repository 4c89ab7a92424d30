"""How wrong the network is, in words that need no statistics."""

from collections.abc import Sequence

import numpy as np

from xlnn.columns.coding import Coding, TargetColumn
from xlnn.columns.dataset import Kind
from xlnn.evaluation.assessment import Assessment, Tested
from xlnn.evaluation.curves import Ranking
from xlnn.evaluation.intervals import FEWEST_CALIBRATION_ROWS
from xlnn.evaluation.outcomes import Classes
from xlnn.job.figures import score_text, short_number
from xlnn.values import as_text
from xlnn.wording import quoted

LEADING_TARGETS = 3


def for_leading_targets(coding: Coding, sentences: Sequence[str]) -> list[str]:
    if len(coding.targets) == 1:
        return list(sentences)
    pairs = zip(coding.targets[:LEADING_TARGETS], sentences, strict=False)
    return [f"{target.name}: {sentence}" for target, sentence in pairs]


def how_wrong(coding: Coding, assessment: Assessment) -> list[str]:
    pairs = zip(coding.targets, assessment.targets, strict=True)
    return for_leading_targets(coding, [_error(target, findings.tested) for target, findings in pairs])


def _error(target: TargetColumn, tested: Tested | None) -> str:
    if tested is None:
        return "Unknown, as no held-out row has this target."
    scores = {name: score_text(name, value) for name, value in tested.scores.items() if value is not None}
    if target.labels:
        guessing = score_text("accuracy", tested.simple.scores["accuracy"] or 0)
        return (
            f"It picks the right class for {scores['accuracy']} of new rows{_likely(tested, 'accuracy')}. "
            f"Always guessing the commonest class is right for {guessing}.{_ranking(tested)}"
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


def _ranking(tested: Tested) -> str:
    """With a rare class, accuracy hides what matters: whether the likeliest rows hold the positive ones."""
    outcomes = tested.outcomes
    if not (isinstance(outcomes, Classes) and outcomes.is_binary and tested.has_learned):
        return ""
    ranking = Ranking.of(outcomes, tested.copies)
    if ranking is None or len(ranking.rows) < 2:
        return ""
    label = quoted(as_text(outcomes.labels[1]))
    return (
        f" Of the {ranking.reach[0]:.0%} of rows that it rates likeliest to be {label}, "
        f"{ranking.rates[0]:.0%} are, against {ranking.positives.sum() / ranking.rows.sum():.0%} of all rows."
    )
