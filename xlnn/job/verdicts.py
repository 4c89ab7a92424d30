"""The test's outcome for each target, in a manager's words: how wrong it is, and whether it is any good."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from xlnn.arrays import Indices, count_distinct
from xlnn.evaluation import (
    FEWEST_CALIBRATION_ROWS,
    SMALLEST_BIN,
    Amounts,
    Assessment,
    Baseline,
    BaselineModel,
    Classes,
    HeldOut,
    Leak,
    Outcomes,
    Ranking,
    Standing,
)
from xlnn.job.metrics import score_text, short_number
from xlnn.messages import counted, listed, quoted
from xlnn.values import as_text

LEADING_TARGETS = 6
"""So many targets get sentences and charts. Every target gets its scores."""

PLAIN_BASELINE_NAMES = {
    BaselineModel.MEAN: "guessing the average",
    BaselineModel.EARLIER_MEAN: "guessing the past average",
    BaselineModel.COMMONEST_CLASS: "guessing the commonest class",
    BaselineModel.LINEAR: "a straight-line fit",
    BaselineModel.LOGISTIC: "a simple scorecard",
    BaselineModel.QUADRATIC: "a simple curve",
    BaselineModel.LAST_SEASON: "repeating last season",
}

_PROMISING_RATIO = 0.8
"""Under this share of guessing's error, a gain that may be luck is called unproved rather than nothing."""
_LOPSIDED = 0.75
"""Where one class has this share of the rows, guessing it is mostly right, so accuracy would flatter."""


class Grade(StrEnum):
    GOOD = "good"
    """It beats every baseline."""
    FAIR = "fair"
    """It beats guessing, but another baseline does as well."""
    POOR = "poor"
    """It does not beat guessing, a baseline beats it, or an input gives the target away."""


@dataclass(frozen=True)
class Verdict:
    text: str
    grade: Grade | None
    """None in a file from before format 3."""


_IN_BRIEF = {
    Grade.GOOD: "The network beats every simpler method tried.",
    Grade.FAIR: "The network is not clearly better than a simpler method.",
    Grade.POOR: "Do not rely on the network before you have read the scores.",
}


def about_target(assessment: Assessment, name: str, text: str) -> str:
    """The text, after its target's name if there are several."""
    return f"{name}: {text}" if len(assessment.targets) > 1 else text


def verdicts_of(assessment: Assessment, leaks: Sequence[Leak]) -> tuple[Verdict, ...]:
    """One for each leading target that was tested. The other targets share one for each grade."""
    verdicts = []
    others: dict[Grade | None, list[str]] = {}
    for index, target in enumerate(assessment.targets):
        if target.tested is None:
            continue
        tested = target.tested
        found = verdict(tested.simple, (tested.linear, *tested.others), tested.is_linear)
        # The network's cells keep the verdicts but not the warnings, so this one goes with its verdict.
        if leak := next((leak for leak in leaks if leak.target == target.name), None):
            caution = f"Beware that {leak.source} all but gives {leak.target} away."
            found = Verdict(f"{found.text} {caution}", Grade.POOR)
        if index < LEADING_TARGETS:
            verdicts.append(Verdict(about_target(assessment, target.name, found.text), found.grade))
        else:
            others.setdefault(found.grade, []).append(target.name)
    for grade, text in _IN_BRIEF.items():
        if grade in others:
            verdicts.append(Verdict(f"{listed(others[grade])}: {text}", grade))
    return tuple(verdicts)


def verdict(guess: Baseline, rivals: Sequence[Baseline], is_linear: bool = False) -> Verdict:
    """A conclusion, and then the differences that are beyond luck. No other difference gets a figure."""
    winners = [rival for rival in rivals if rival.standing is Standing.WORSE]
    equals = [rival for rival in rivals if rival.standing is Standing.SAME]
    if guess.standing is Standing.SAME and guess.error_ratio < _PROMISING_RATIO:
        doubt = f"Nothing is proved: the network has {_gap(guess)}, but in so small a test that may be luck."
        return Verdict(doubt + _evidence(winners), Grade.POOR)
    if guess.standing is not Standing.BETTER:
        conclusion = f"Nothing was learned: the network is no better than {_names([guess])}."
        return Verdict(conclusion + _evidence([guess, *winners]), Grade.POOR)
    evidence = _evidence([guess, *rivals])
    if winners:
        return Verdict(f"The network beats guessing, but loses to {_names(winners)}.{evidence}", Grade.POOR)
    if not equals:
        return Verdict(_IN_BRIEF[Grade.GOOD] + evidence, Grade.GOOD)
    if is_linear and equals[0].model in (BaselineModel.LINEAR, BaselineModel.LOGISTIC):
        return Verdict(
            f"The network beats guessing, and is itself {_names(equals[:1])}.{evidence}", Grade.FAIR
        )
    conclusion = f"The network beats guessing, but is not clearly better than {_names(equals)}."
    return Verdict(conclusion + evidence, Grade.FAIR)


def _names(baselines: Sequence[Baseline]) -> str:
    return listed([PLAIN_BASELINE_NAMES[baseline.model] for baseline in baselines])


def _evidence(baselines: Sequence[Baseline]) -> str:
    """A sentence on the baselines that are clearly better or worse, after a space; or nothing."""
    clear = [baseline for baseline in baselines if baseline.standing is not Standing.SAME]
    if not clear:
        return ""
    if clear[0].aucs:
        theirs = [
            f"{baseline.aucs[1]:.1%} for {'guessing' if baseline is clear[0] else _names([baseline])}"
            for baseline in clear
            if baseline.aucs
        ]
        return (
            " Given one rare row and one ordinary row, it tells which is which "
            f"{score_text('accuracy', clear[0].aucs[0])} of the time, against {listed(theirs)}."
        )
    subject = "Its probabilities have" if "accuracy" in clear[0].scores else "It has"
    return f" {subject} {listed([_gap(baseline) for baseline in clear])}."


def _gap(baseline: Baseline) -> str:
    """Such as "40% less error than a straight-line fit"."""
    ratio = baseline.error_ratio
    name = _names([baseline])
    if ratio < 0.01:
        return f"over 99% less error than {name}"
    if ratio < 1:
        return f"{1 - ratio:.0%} less error than {name}"
    if ratio < 2:
        return f"{ratio - 1:.0%} more error than {name}"
    times = f"{ratio:.1f}" if ratio < 100 else "over 100"
    return f"{times} times the error of {name}"


def how_wrong(assessment: Assessment) -> tuple[str, ...]:
    """A few sentences for each leading target, or nothing if there was no test."""
    if not any(target.tested for target in assessment.targets):
        return ()
    texts = []
    for index, target in enumerate(assessment.targets[:LEADING_TARGETS]):
        text = "Unknown, as no test row has this target."
        if target.tested:
            text = _mistakes(target.tested) + _for_new_labels(assessment, index, target.tested)
        texts.append(about_target(assessment, target.name, text))
    return tuple(texts)


def _mistakes(tested: HeldOut) -> str:
    outcomes = tested.outcomes
    if isinstance(outcomes, Amounts):
        return _misses(tested, outcomes)
    common = _dominant_class(outcomes)
    if common is None:
        return _accuracy(tested) + _weakest_class(outcomes)
    return _rare_rows(outcomes, common) + _likeliest_rows(tested, outcomes, common)


def _misses(tested: HeldOut, outcomes: Amounts) -> str:
    """The percentage is of the miss that it follows. MAPE is another measure, and stays with the scores."""
    misses = np.abs(outcomes.actual - outcomes.predicted)
    subject = "Its forecasts miss" if tested.distances.any() else "On new rows it misses"
    text = f"{subject} by {_amount(outcomes, misses.mean())} on average"
    average = float(outcomes.actual.mean())
    gives_no_row_away = count_distinct(tested.copies) >= SMALLEST_BIN
    if not outcomes.is_date and outcomes.actual.min() >= 0 and average > 0 and gives_no_row_away:
        text += (
            f", which is {_percent(misses.mean() / average)} of the average value of {short_number(average)}"
        )
    if len(misses) < FEWEST_CALIBRATION_ROWS:
        return f"{text}."
    half, most = (_amount(outcomes, miss) for miss in np.quantile(misses, [0.5, 0.9]))
    return f"{text}. Half of the time it is within {half}, and nine times in ten within {most}."


def _amount(outcomes: Amounts, miss: float) -> str:
    return short_number(float(miss)) + (" days" if outcomes.is_date else "")


def _percent(share: float) -> str:
    if share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.1 else f"{share:,.0%}"


def _dominant_class(outcomes: Classes) -> int | None:
    counts = outcomes.confusion[:-1].sum(axis=1)
    return int(counts.argmax()) if counts.max() >= _LOPSIDED * len(outcomes.actual) else None


def _label(outcomes: Classes, index: int) -> str:
    return quoted(as_text(outcomes.labels[index]))


def _accuracy(tested: HeldOut) -> str:
    ours, guessing = (
        score_text("accuracy", scores["accuracy"] or 0) for scores in (tested.scores, tested.simple.scores)
    )
    return (
        f"It picks the right class for {ours} of new rows, "
        f"where always guessing the commonest class is right for {guessing}."
    )


def _weakest_class(outcomes: Classes) -> str:
    """Of the classes with enough rows to tell, the one that is missed most often."""
    rows: Indices = outcomes.confusion[:-1].sum(axis=1)
    caught = outcomes.confusion.diagonal()
    candidates = np.flatnonzero((rows >= SMALLEST_BIN) & (caught < rows))
    if not len(candidates):
        return ""
    weakest = int(candidates[np.argmin(caught[candidates] / rows[candidates])])
    return (
        f" It is weakest on {_label(outcomes, weakest)}: of {counted(rows[weakest], 'such test row')} "
        f"it {_caught_and_missed(caught[weakest], rows[weakest])}."
    )


def _caught_and_missed(caught: int, rows: int) -> str:
    if not caught:
        return "catches none"
    return f"catches {caught:,} and misses {f'{rows - caught:,}' if caught < rows else 'none'}"


def rare_class_note(outcomes: Outcomes) -> str | None:
    """What is caught and missed, where one class is so common that accuracy would flatter."""
    if not isinstance(outcomes, Classes) or not len(outcomes.rows):
        return None
    common = _dominant_class(outcomes)
    return None if common is None else _rare_rows(outcomes, common)


def _rare_rows(outcomes: Classes, common: int) -> str:
    """What becomes of the rows that are not of the common class, as they are what the network is for."""
    is_rare = outcomes.actual != common
    if not is_rare.any():
        return f"Every test row was {_label(outcomes, common)}, so the test cannot show what it catches."
    rows = int(is_rare.sum())
    kind = _label(outcomes, 1 - common) if outcomes.is_binary else f"not {_label(outcomes, common)}"
    caught = int(np.sum(is_rare & (outcomes.predicted == outcomes.actual)))
    false_alarms = int(np.sum(~is_rare & (outcomes.predicted != common)))
    alarms = counted(false_alarms, "false alarm") if false_alarms else "no false alarm"
    return (
        f"Of the {counted(rows, 'test row')} that {'was' if rows == 1 else 'were'} {kind}, "
        f"it {_caught_and_missed(caught, rows)}. "
        f"It raises {alarms} among the other {len(is_rare) - rows:,}."
    )


def _likeliest_rows(tested: HeldOut, outcomes: Classes, common: int) -> str:
    """A rare class is seldom the predicted one, but its probability can still put its rows first."""
    ranking = Ranking.of(outcomes, tested.copies) if outcomes.is_binary and tested.has_learned else None
    if ranking is None or len(ranking.rows) < 2:
        return ""
    rows = ranking.rows
    rare = ranking.positives
    if common == 1:  # the user made the common class the positive one
        rows = rows[::-1]
        rare = rows - rare[::-1]
    if rare[0] <= np.sum((outcomes.actual != common) & (outcomes.predicted != common)):
        return ""
    return (
        f" Checking the {rows[0] / rows.sum():.0%} of rows that it rates likeliest to be "
        f"{_label(outcomes, 1 - common)} would catch {rare[0]:,.0f}, "
        f"where as many rows picked at random hold about {rows[0] / rows.sum() * rare.sum():,.0f}."
    )


def _for_new_labels(assessment: Assessment, index: int, tested: HeldOut) -> str:
    outcomes = tested.outcomes
    text = ""
    for found in assessment.new_labels:
        scores = found.scores[index]
        if (mae := scores.get("mae")) is not None and isinstance(outcomes, Amounts):
            effect = f"misses by about {_amount(outcomes, mae)}"
        elif (accuracy := scores.get("accuracy")) is not None and isinstance(outcomes, Classes):
            is_lopsided = _dominant_class(outcomes) is not None
            effect = "does worse" if is_lopsided else f"is right for about {accuracy:.0%}"
        else:
            continue
        text += f" That is for a known {found.name}: for a new one it {effect}."
    return text
