"""A job's result in words: what was trained, how it was tested, how wrong it is, and what to beware of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from xlnn.arrays import count_distinct
from xlnn.evaluation import (
    FEWEST_CALIBRATION_ROWS,
    Amounts,
    Assessment,
    Baseline,
    BaselineModel,
    Classes,
    HeldOut,
    Ranking,
    Shift,
    Standing,
    TargetAssessment,
    find_drift,
)
from xlnn.job.metrics import score_text, short_number
from xlnn.job.outlook import needed_inputs
from xlnn.job.result import Result
from xlnn.messages import Message, Option, counted, listed, quoted
from xlnn.model import FEWEST_ROWS_TO_SCORE, Checks, Coding, Component, Kind, Output, TargetColumn, Task
from xlnn.option_types import NONE
from xlnn.plan import FEWEST_PATTERNS, Plan, SeenRows, Timeline, WhyTest, is_log
from xlnn.training import Fit, Outcome, epochs_in
from xlnn.values import as_text

_STOPPED_EARLY = "Training was stopped early, so this is the best network found until then."
_REFIT_FAILED = "Refitting on all rows gave a worse network than the scores claim, so a tested one was kept."

BASELINE_NAMES = {
    BaselineModel.MEAN: "the mean",
    BaselineModel.EARLIER_MEAN: "the earlier rows' mean",
    BaselineModel.COMMONEST_CLASS: "guessing the commonest class",
    BaselineModel.LINEAR: "linear regression",
    BaselineModel.LOGISTIC: "logistic regression",
    BaselineModel.QUADRATIC: "a quadratic fit",
    BaselineModel.LAST_SEASON: "the same period last season",
}

_WHY_NO_TEST: dict[str, str] = {
    WhyTest.NONE_WANTED: "no rows were held out to test on.",
    WhyTest.NOT_BY_DEFAULT: "recipe {recipe} trains on every row unless some are held out.",
    WhyTest.FEW_ROWS: "there are too few rows to test on: {rows}, where a test needs {fewest_rows}.",
    WhyTest.FEW_GROUPS: (
        "there are too few rows to test on: {groups} apart from copies, where a test needs {fewest_groups}."
    ),
    WhyTest.MAY_HAVE_SEEN: "the resumed network may have seen any of these rows. Train afresh to test it.",
    WhyTest.HAS_SEEN: "the resumed network has seen all or most of these rows. Train afresh to test it.",
}

_PROMISING_RATIO = 0.8
_MOST_LEAKS = 3
_MOST_VERDICTS = 3
LEADING_TARGETS = 6
"""So many targets get sentences and charts. Every target gets its scores."""
_FEW_SCORED_ROWS = 30


def summary(result: Result) -> str:
    """What was trained."""
    plan = result.plan
    fit = result.fitted.fit
    sentences = []
    if plan.timeline and plan.is_forecast:
        sentences.append(_forecast_summary(result, plan.timeline))
    elif fit:
        sentences.append(fit_summary(fit))
    if result.was_stopped:
        sentences.append(_STOPPED_EARLY)
    return " ".join(sentences)


def fit_summary(fit: Fit) -> str:
    outcome = fit.outcome
    hidden = fit.network.hidden
    recipe = f"Recipe {outcome.recipe}"
    if outcome.kind == "run":
        epochs = counted(epochs_in(fit.history), "epoch")
        return f"{recipe} trained a network with {_layers(hidden)} for {epochs}."
    if outcome.kind == "linear":
        if outcome.interrupted:
            return f"{recipe} chose a linear model, the best so far."
        return f"{recipe} chose a linear model, as no network with hidden layers did clearly better."
    network = f"a network of {counted(sum(hidden), 'hidden neuron')}"
    if outcome.kind == "quadratic":
        return f"{recipe} chose a quadratic, as it suits this experiment, and wrote it as {network}."
    if outcome.kind == "grown":
        return f"{recipe} found a rich pattern, and grew {network} to hold it."
    if outcome.kind == "precise":
        return f"{recipe} found next to no noise, and fitted {network} very closely."
    return f"{recipe} condensed {_blended(outcome)} into {network}."


def _layers(hidden: tuple[int, ...]) -> str:
    if not hidden:
        return "no hidden layer"
    if len(hidden) == 1:
        return f"one hidden layer of {counted(hidden[0], 'neuron')}"
    return f"hidden layers of {listed([f'{size:,}' for size in hidden])} neurons"


def _blended(outcome: Outcome) -> str:
    parts = []
    if outcome.networks:
        parts.append(f"its best {outcome.networks} networks" if outcome.networks > 1 else "its best network")
    if outcome.processes:
        parts.append("a Gaussian process")
    if outcome.has_quadratic:
        parts.append("a quadratic")
    if outcome.lines:
        parts.append("a linear model")
    return listed(parts)


def _forecast_summary(result: Result, timeline: Timeline) -> str:
    fitted = result.fitted
    coding = fitted.predictor.coding
    present = {feature.component for feature in coding.time_columns[timeline.index].features}
    parts = listed([component.value for component in Component if component in present])
    sentence = f"Recipe auto forecasts from {_input_names(result.plan, timeline.indices)}, by its {parts}"
    if timeline.keys:
        sentence += f", for each {_input_names(result.plan, timeline.keys)}"
    if fitted.predictor.network.output is Output.EXPONENTIAL:
        sentence += ", with effects that grow with the level"
    if fitted.fit and fitted.fit.network.hidden:
        neurons = counted(sum(fitted.fit.network.hidden), "hidden neuron")
        return f"{sentence}. A network of {neurons} learned how the inputs combine."
    return f"{sentence}."


def _input_names(plan: Plan, indices: Sequence[int]) -> str:
    return listed([plan.dataset.inputs[index].name for index in indices])


def testing(result: Result) -> str:
    """Which rows the scores come from, or why there are none."""
    plan = result.plan
    if plan.test.evidence in _WHY_NO_TEST:
        return "There are no scores, because " + _WHY_NO_TEST[plan.test.evidence].format(
            recipe=plan.options.recipe,
            rows=len(plan.dataset),
            fewest_rows=FEWEST_ROWS_TO_SCORE,
            groups=count_distinct(plan.splitter.groups),
            fewest_groups=FEWEST_PATTERNS,
        )
    fitted_rows = len(result.fitted.split.train)
    if result.assessment.refitted:
        return f"{_source_of_scores(result)} The saved network was then refitted on all {fitted_rows:,} rows."
    return (
        f"{_source_of_scores(result)} The saved network was fitted on {counted(fitted_rows, 'row')}, "
        "and not refitted on all."
    )


def _source_of_scores(result: Result) -> str:
    plan = result.plan
    holdout = plan.holdout.value
    parts = result.assessment.folds
    rows = counted(result.assessment.rows, "held-out row")
    if plan.is_resumed:
        rows += " new to the resumed network"
    elif holdout.column:
        rows += (
            f" {'with the latest' if holdout.rows.are_later else 'in whole groups of'} {holdout.column.name}"
        )
    if plan.future and not plan.is_resumed:
        forecast = f"forecast from {parts} starting points" if parts > 1 else "forecast"
        return (
            f"Scores come from {rows}, {forecast} up to {plan.future.in_words(result.reach)} ahead. "
            "Each forecast knew only earlier rows."
        )
    if parts == 1:
        return f"Scores come from {rows}. They had no part in fitting or choosing the network."
    return (
        f"Scores come from cross-validation on {rows}: each of {parts} parts "
        "was predicted by a network fitted and chosen without it."
    )


def notes(result: Result) -> Iterator[str]:
    """What was done to the data."""
    plan = result.plan
    yield from plan.notes
    sizes = np.bincount(plan.splitter.copies)
    keeps_copies_together = result.assessment.folds and plan.test.evidence is not WhyTest.SMALL_DESIGN
    if keeps_copies_together and sizes.max() > 1 and not plan.holdout.value.column:
        yield (
            f"{sizes[sizes > 1].sum():,} rows are copies or replicates of another row. "
            "Such rows were held out together, so that none is tested on its own copy."
        )
    if plan.timeline:
        yield from _time_notes(result, plan.timeline)
    elif plan.options.traits.searches and not (plan.options.time or plan.is_resumed) and plan.untested_dates:
        yield f"There is no Forecast sheet, as {plan.untested_dates[0]} has few dates, or many blanks."


def _time_notes(result: Result, timeline: Timeline) -> Iterator[str]:
    yield Message(
        f"Took {_input_names(result.plan, timeline.indices)} as the table's time. ",
        Option("time", NONE),
        " makes it an input like any other.",
    )
    future = result.outlook.future() if result.outlook else None
    if result.outlook and future and result.outlook.is_planned:
        rows = counted(len(future.times), "later row")
        yield f"The Forecast sheet has the table's {rows} with a blank target."
    if future and (left_out := future.series_count - future.on_sheet().series_count):
        yield f"The Forecast sheet has no room for the {left_out:,} smallest series. The totals include them."
    if not result.outlook and (why := _why_no_forecast_sheet(result.plan, timeline)):
        yield Message("There is no Forecast sheet, as ", why)


def _why_no_forecast_sheet(plan: Plan, timeline: Timeline) -> str:
    dataset = plan.dataset
    if dataset.task is not Task.REGRESSION:
        are_numbers = all(isinstance(label, float) for target in dataset.targets for label in target.labels)
        remedy = Message(" If they are amounts, give ", Option("task", "regression"), ".")
        return Message("the target has classes. Use Predict for later rows.", remedy if are_numbers else "")
    if is_log(timeline):  # the plan's note on totals tells of a log with dates
        return (
            "" if timeline.is_dated or timeline.per_year else "the number of rows varies from time to time."
        )
    if plan.is_resumed:
        return Message("a saved network went on training. For one, train without ", Option("resume"), ".")
    if needed := needed_inputs(dataset, timeline):
        planned = "Add such rows to the table with a blank target, or use" if timeline.is_regular else "Use"
        return f"future rows need {listed(needed)} too. {planned} Predict."
    return "no series whose label is stored runs up to the table's last periods."


def overall_verdict(result: Result) -> str:
    """The `net` block keeps this sentence but not the warnings, so it carries the gravest of them."""
    text = _verdicts(result.assessment)
    if text and result.leaks:
        text += f" Beware that {result.leaks[0].source} all but gives {result.leaks[0].target} away."
    return text


def _verdicts(assessment: Assessment) -> str:
    tests = {target.name: target.tested for target in assessment.targets if target.tested}
    if len(assessment.targets) == 1:
        return "".join(map(_full_verdict, tests.values()))
    if len(tests) <= _MOST_VERDICTS:
        return " ".join(f"{name}: {_full_verdict(tested)}" for name, tested in tests.items())
    baseline = BASELINE_NAMES[next(iter(tests.values())).linear.model]
    names = defaultdict(list)
    for name, tested in tests.items():
        names[tested.linear.standing if tested.has_learned else None].append(name)
    wordings = {
        Standing.BETTER: f"the network is better than {baseline}",
        Standing.SAME: f"the network is no different from {baseline}",
        Standing.WORSE: f"the network is worse than {baseline}",
        None: "nothing was learned",
    }
    groups = {wording: names[standing] for standing, wording in wordings.items()}
    for name, tested in tests.items():
        for other in tested.others:
            if other.standing is Standing.WORSE:
                groups.setdefault(f"the network is worse than {BASELINE_NAMES[other.model]}", []).append(name)
    return " ".join(
        f"For {listed(targets, most=LEADING_TARGETS)} {wording}."
        for wording, targets in groups.items()
        if targets
    )


def _full_verdict(tested: HeldOut) -> str:
    sentence = verdict(tested.simple, tested.linear, tested.is_linear)
    for other in tested.others:
        luck = ", which may be luck" if other.standing is Standing.SAME else ""
        sentence += f" Against {BASELINE_NAMES[other.model]} its error is {_difference(other)}{luck}."
    return sentence


def verdict(simple: Baseline, linear: Baseline, is_linear: bool = False) -> str:
    guess = BASELINE_NAMES[simple.model]
    line = BASELINE_NAMES[linear.model]
    if simple.standing is Standing.SAME and simple.error_ratio < _PROMISING_RATIO:
        return (
            f"Nothing is proved. Against {guess} the network's error is {_difference(simple)}, "
            "but in so small a test that may be luck."
        )
    if simple.standing is not Standing.BETTER:
        sentence = f"Nothing was learned: the network is no better than {guess}."
        return sentence + (
            f" Its error is {_difference(simple)}." if simple.standing is Standing.WORSE else ""
        )
    learned = f"The network is better than {guess}, with an error {_difference(simple)}"
    if simple.aucs:
        auc = score_text("auc", simple.aucs[0])
        learned = f"The network is better than chance at finding the rare rows, with an AUC of {auc}"
    if linear.standing is Standing.SAME:
        if is_linear:
            return f"{learned}. It is itself a form of {line}."
        return f"{learned}, but no different from {line} as far as these rows can show."
    if linear.aucs:
        word = "and better" if linear.standing is Standing.BETTER else "but worse"
        return f"{learned}, {word} than {line}, which has {score_text('auc', linear.aucs[1])}."
    if linear.standing is Standing.WORSE:
        return f"{learned}, but worse than {line}: against that its error is {_difference(linear)}."
    return (
        f"The network is better than {line}: its error is {_difference(linear)}. "
        f"Against {guess} it is {_difference(simple)}."
    )


def _difference(baseline: Baseline) -> str:
    ratio = baseline.error_ratio
    if ratio < 0.01:
        return "over 99% smaller"
    if ratio < 1:
        return f"{1 - ratio:.0%} smaller"
    if ratio < 2:
        return f"{ratio - 1:.0%} larger"
    return f"{ratio:.1f} times as large" if ratio < 100 else "over 100 times as large"


def warnings(result: Result) -> Iterator[str]:
    """How far to trust the network."""
    assessment = result.assessment
    if result.was_stopped:
        yield _STOPPED_EARLY
    if result.fitted.fit:
        yield from result.fitted.fit.remarks
    if result.refit_failed:
        yield _REFIT_FAILED
    for source, target in result.leaks[:_MOST_LEAKS]:
        yield Message(
            f"{source} alone all but gives {target} away. If it is not known until {target} is, the network "
            "is too good to be true: leave it out with ",
            Option("ignore", source),
            ".",
        )
    yield from _roughness_warning(assessment, is_future=result.reach > 0)
    dates = result.plan.untested_dates
    if dates and assessment.folds:
        yield Message(
            f"{dates[0]} holds dates. If you will predict later dates than these, test on the latest ones "
            "with ",
            Option("holdout_by", dates[0]),
            ".",
        )
    for findings in assessment.targets[:LEADING_TARGETS]:
        yield from _accuracy_warning(findings)


def _roughness_warning(assessment: Assessment, is_future: bool) -> Iterator[str]:
    """A test on the future can score a row more than once, and its groups are stretches of time."""
    tests = [target.tested for target in assessment.targets if target.tested]
    if not tests:
        return
    groups = min((tested.rows if is_future else tested.groups for tested in tests), key=count_distinct)
    count = count_distinct(groups)
    if count < _FEW_SCORED_ROWS:
        scored = (
            counted(count, "row")
            if is_future or count == len(groups)
            else f"{counted(count, 'group')} of rows"
        )
        yield f"Only {scored} could be scored, so the scores are rough."


def _accuracy_warning(target: TargetAssessment) -> Iterator[str]:
    tested = target.tested
    if tested is None or not tested.has_learned or "accuracy" not in tested.scores:
        return
    if (tested.scores["accuracy"] or 0) <= (tested.simple.scores["accuracy"] or 0):
        yield (
            f"The probabilities of {target.name} are informative, but the predicted class is right "
            "no more often than the commonest class. Go by the probabilities, from NNPROBA"
            + (", or choose a threshold from your costs in the Report." if "auc" in tested.scores else ".")
        )


def for_leading_targets(coding: Coding, sentences: Sequence[str]) -> list[str]:
    if len(coding.targets) == 1:
        return list(sentences)
    pairs = zip(coding.targets[:LEADING_TARGETS], sentences, strict=False)
    return [f"{target.name}: {sentence}" for target, sentence in pairs]


def how_wrong(coding: Coding, assessment: Assessment) -> list[str]:
    sentences = [
        _error(column, assessment.targets[index].tested) + _for_new_labels(column, index, assessment)
        for index, column in enumerate(coding.targets)
    ]
    return for_leading_targets(coding, sentences)


def _for_new_labels(target: TargetColumn, index: int, assessment: Assessment) -> str:
    name, words = ("accuracy", "it is right for") if target.labels else ("rmse", "the RMSE is")
    return "".join(
        f" That is for a known {found.name}: for a new one {words} about {score_text(name, score)}."
        for found in assessment.new_labels
        if (score := found.scores[index].get(name)) is not None
    )


def _error(target: TargetColumn, tested: HeldOut | None) -> str:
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
        f"On new rows it misses by {scores['mae']}{unit} on average"
        f"{_in_percent(tested)}{_usually(tested, unit)}. "
        f"Its RMSE is {scores['rmse']}{unit}{_likely(tested, 'rmse')}"
    )
    r2 = tested.scores["r2"]
    if r2 is None:
        return f"{sentence}."
    explained = "none" if r2 < 0.005 else "over 99%" if r2 > 0.99 else f"{r2:.0%}"
    return f"{sentence}, and it explains {explained} of the variation."


def _in_percent(tested: HeldOut) -> str:
    """An amount that is 0 in some rows has no MAPE, so its misses are set against its mean."""
    outcomes = tested.outcomes
    scores = tested.scores
    assert isinstance(outcomes, Amounts)
    if "mape" in scores:
        return f" ({score_text('mape', scores['mape'] or 0)} of the actual value)"
    if outcomes.is_date or not outcomes.actual.min() == 0 < outcomes.actual.max():
        return ""
    return f" ({score_text('mape', (scores['mae'] or 0) / outcomes.actual.mean())} of the mean value)"


def _usually(tested: HeldOut, unit: str) -> str:
    if len(tested.rows) < FEWEST_CALIBRATION_ROWS:
        return ""
    miss = np.quantile(np.sqrt(tested.outcomes.losses), 0.9)
    return f", and by under {short_number(float(miss))}{unit} nine times in ten"


def _likely(tested: HeldOut, name: str) -> str:
    if name not in tested.ranges:
        return ""
    low, high = (score_text(name, end) for end in tested.ranges[name])
    return f" (95% range: {low} to {high})"


def _ranking(tested: HeldOut) -> str:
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


_DRIFTS = {
    Shift.OUTSIDE: "outside the training range in {}",
    Shift.NEW_LABELS: "new labels in {}",
    Shift.HIGHER: "above the training median in {}",
    Shift.LOWER: "below the training median in {}",
    Shift.COMBINATION: "unusual combinations of {}",
}


def drift_notes(checks: Checks, training_rows: int) -> list[str]:
    """A sentence if many of these rows are unlike the training rows."""
    drifts = sorted(find_drift(checks, training_rows), key=lambda drift: drift.shift.value)
    parts = [
        f"{_DRIFTS[drift.shift].format(listed(drift.inputs))} ({drift.share:.0%} of them)" for drift in drifts
    ]
    if not parts:
        return []
    return [
        f"These rows have drifted from the training rows: {listed(parts, most=8)}. "
        "The Report's scores may not hold for them, so consider training again with such rows."
    ]


def seen_rows_note(seen: SeenRows) -> str:
    rows = len(seen.held_out)
    trained_on = rows - seen.held_out.sum() - len(seen.added)
    return (
        f"The network was trained on {trained_on:,} of these {rows:,} rows, "
        "so the scores flatter it. Use new rows, or go by its Report."
    )
