"""A job's result in words: what was trained, how it was tested, what was done, and what to beware of."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlnn.arrays import count_distinct
from xlnn.evaluation import Assessment, Shift, TargetAssessment, find_drift
from xlnn.job.outlook import needed_inputs
from xlnn.job.run import Result
from xlnn.job.verdicts import LEADING_TARGETS
from xlnn.messages import Message, Option, counted, listed
from xlnn.model import FEWEST_ROWS_TO_SCORE, Checks, Component, Output, Task
from xlnn.option_types import NONE
from xlnn.plan import FEWEST_PATTERNS, Plan, SeenRows, Timeline, WhyTest, is_log
from xlnn.training import Fit, Outcome, epochs_in

_STOPPED_EARLY = "Training was stopped early, so this is the best network found until then."
_REFIT_FAILED = "Training on all rows gave a worse network than the scores claim, so a tested one was kept."

_WHY_NO_TEST: dict[str, str] = {
    WhyTest.NONE_WANTED: "no rows were kept back to test on.",
    WhyTest.NOT_BY_DEFAULT: "recipe {recipe} trains on every row unless some are kept back.",
    WhyTest.FEW_ROWS: "there are too few rows to test on: {rows}, where a test needs {fewest_rows}.",
    WhyTest.FEW_GROUPS: (
        "there are too few rows to test on: {groups} apart from copies, where a test needs {fewest_groups}."
    ),
    WhyTest.MAY_HAVE_SEEN: "the resumed network may have seen any of these rows. Train afresh to test it.",
    WhyTest.HAS_SEEN: "the resumed network has seen all or most of these rows. Train afresh to test it.",
}

_MOST_LEAKS = 3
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
        why = "the best so far" if outcome.interrupted else "as no larger one did clearly better"
        return f"{recipe} chose the simplest network, with no hidden layer, {why}."
    network = f"a network of {counted(sum(hidden), 'hidden neuron')}"
    if outcome.kind == "quadratic":
        return f"{recipe} chose a quadratic curve, as it suits this experiment, and wrote it as {network}."
    if outcome.kind == "grown":
        return f"{recipe} found a rich pattern, and grew {network} to hold it."
    if outcome.kind == "precise":
        return f"{recipe} found next to no noise, and fitted {network} very closely."
    return f"{recipe} tried several models, and made {network} from the best: {_blended(outcome)}."


def _layers(hidden: tuple[int, ...]) -> str:
    if not hidden:
        return "no hidden layer"
    if len(hidden) == 1:
        return f"one hidden layer of {counted(hidden[0], 'neuron')}"
    return f"hidden layers of {listed([f'{size:,}' for size in hidden])} neurons"


def _blended(outcome: Outcome) -> str:
    parts = []
    if outcome.networks:
        parts.append(counted(outcome.networks, "network"))
    if outcome.processes:
        parts.append("a smooth surface")
    if outcome.has_quadratic:
        parts.append("a quadratic curve")
    if outcome.lines:
        parts.append("a straight-line fit")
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
        return f"{_how_tested(result)} The saved network was then trained on all {fitted_rows:,} rows."
    return (
        f"{_how_tested(result)} The saved network was trained on {counted(fitted_rows, 'row')}, not on all."
    )


def _how_tested(result: Result) -> str:
    plan = result.plan
    holdout = plan.holdout.value
    parts = result.assessment.folds
    rows = counted(result.assessment.rows, "row")
    if plan.is_resumed:
        rows += " new to the resumed network"
    elif holdout.column and holdout.rows.are_later:
        rows = f"the {rows} with the latest {holdout.column.name}"
    elif holdout.column:
        rows += f", in whole groups of {holdout.column.name}"
    if plan.future and not plan.is_resumed:
        forecast = f"forecast from {parts} starting points" if parts > 1 else "forecast"
        return (
            f"It was tested on {rows}, {forecast} up to {plan.future.in_words(result.reach)} ahead. "
            "Each forecast knew only earlier rows."
        )
    if parts == 1:
        return f"It was tested on {rows}. Those had no part in training or choosing the network."
    return (
        f"It was tested on {rows}. They were split into {parts} parts, "
        "and each part was predicted by a network that had never seen it."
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
            "The test kept such rows together, so that none was predicted from its own copy."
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
        if is_future or count == len(groups):
            yield f"Only {counted(count, 'row')} could be tested, so these figures are rough."
        else:
            yield (
                f"The test had only {counted(count, 'separate case')}, as repeated or related rows count as "
                "one. So these figures are rough."
            )


def _accuracy_warning(target: TargetAssessment) -> Iterator[str]:
    tested = target.tested
    if tested is None or not tested.has_learned or "accuracy" not in tested.scores:
        return
    if (tested.scores["accuracy"] or 0) <= (tested.simple.scores["accuracy"] or 0):
        yield (
            f"The predicted class of {target.name} is right no more often than a guess, but the "
            "probabilities are useful. Go by those, from NNPROBA"
            + (", or choose a threshold from your costs in the Report." if "auc" in tested.scores else ".")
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
