"""The training job: fit on each split, score, refit on all rows, and assess."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from xlnn.arrays import Indices, first_rows
from xlnn.evaluation import (
    Assessment,
    BaselineModel,
    Design,
    Fold,
    Leak,
    Trial,
    assess,
    error_ratio,
    find_leaks,
    pooled,
    run_trial,
    try_new_labels,
)
from xlnn.job.directions import direction_cost
from xlnn.job.intervals import intervals_for
from xlnn.job.outlook import Outlook, outlook_for
from xlnn.job.rounding import without_single_values
from xlnn.job.totals import with_correlations
from xlnn.model import Novelty, Predictor, Task
from xlnn.plan import Plan, Split
from xlnn.training import (
    Control,
    Fitted,
    ForecastRecipe,
    NetworkRecipe,
    Recipe,
    forecast_with_directions,
)

_REFITS = 2
_REFIT_TOLERANCE = 1.02
"""A refit has seen the held-out rows. With so many times the test's error on them, it has collapsed."""


@dataclass(frozen=True, eq=False)
class Result:
    """What a job has found, as data. `sentences` puts it into words."""

    plan: Plan
    fitted: Fitted
    """The model to save."""
    assessment: Assessment
    reach: float
    """How far beyond its training rows a test on the future went. Otherwise 0."""
    leaks: Sequence[Leak]
    outlook: Outlook | None
    changes: Mapping[str, Any]
    """The options that were changed while training was paused."""
    was_stopped: bool
    """Whether the user ended the training early."""
    refit_failed: bool
    """Whether a tested network was kept, as those from all rows were worse."""
    direction_cost: float | None = None
    """The share by which rising and falling inputs raised the held-out error."""


def run_job(plan: Plan, control: Control, saved: Predictor | None = None) -> Result:
    """`saved` is the network that a resumed plan goes on training."""
    with threadpool_limits(1, user_api="blas"):  # so that the intervals' last digits never vary
        recipe: Recipe
        if plan.timeline and plan.is_forecast:
            recipe = ForecastRecipe(plan, plan.timeline, control)
        else:
            recipe = NetworkRecipe(plan, control, saved)

        tested = recipe.tested(plan.test.value) if plan.test.value else []
        tested = [forecast_with_directions(fitted, plan, control) for fitted in tested]
        trials = [run_trial(fitted.predictor, plan.dataset, _fold(plan, fitted.split)) for fitted in tested]
        final, refit_failed = _refit(plan, recipe, tested, trials)
        final = forecast_with_directions(final, plan, control)
        if plan.options.traits.searches:  # the other recipes keep their networks exactly as they are defined
            rounded = without_single_values(final.predictor, plan.dataset)
            coding = final.predictor.coding if saved else rounded.coding
            final = replace(final, predictor=replace(rounded, coding=coding))

        was_refitted = bool(trials) and not len(final.split.test)
        design = _design(plan, final.predictor)
        assessment = assess(final.predictor, plan.dataset, design, trials, was_refitted)
        new_labels = try_new_labels([fitted.predictor for fitted in tested], trials, plan.dataset)
        assessment = replace(assessment, new_labels=tuple(new_labels))
        reach = max((float(trial.distances.max()) for trial in trials), default=0.0)
        predictor = _completed(plan, final, assessment, reach, saved)
        outlook = outlook_for(plan, predictor)
        return Result(
            plan=plan,
            fitted=replace(final, predictor=predictor),
            assessment=assessment,
            reach=reach,
            leaks=find_leaks(plan.dataset, design.copies, plan.timeline.indices if plan.timeline else ()),
            outlook=outlook and with_correlations(outlook, plan, assessment),
            changes=control.changes,
            was_stopped=control.finishing,
            refit_failed=refit_failed,
            direction_cost=direction_cost(plan.dataset, tested, trials),
        )


def _fold(plan: Plan, split: Split) -> Fold:
    """A test on the future also has distances, and the last season as a baseline."""
    future = plan.future
    if future is None:
        return Fold(split.train, split.test, np.zeros(len(split.test)), {})
    baselines = {}
    if future.is_regular and plan.dataset.task is Task.REGRESSION:
        repeated = future.last_season(split.train, split.test)
        amounts = np.column_stack([target.numbers[repeated] for target in plan.dataset.targets])
        baselines[BaselineModel.LAST_SEASON] = np.where(repeated[:, None] >= 0, amounts, np.nan)
    distances = np.fmax(future.times[split.test] - future.known_times(split.train).max(), 0)
    return Fold(split.train, split.test, distances, baselines)


def _refit(
    plan: Plan, recipe: Recipe, tested: Sequence[Fitted], trials: Sequence[Trial]
) -> tuple[Fitted, bool]:
    """A model from all rows that lives up to the scores; or else the best of those tested, and True."""
    if not tested:
        return recipe.final(None), False
    trial = pooled(trials)
    for attempt in range(_REFITS):
        final = recipe.final(tested[-1], attempt)
        # A forecast is made for the rows after the last, so it need not fit earlier ones as closely.
        if final is tested[-1] or plan.is_forecast:
            return final, False
        if error_ratio(final.predictor, plan.dataset, trial) <= _REFIT_TOLERANCE:
            return final, False
    return min(tested, key=lambda fitted: error_ratio(fitted.predictor, plan.dataset, trial)), True


def _design(plan: Plan, predictor: Predictor) -> Design:
    splitter = plan.splitter
    are_later = plan.holdout.value.rows.are_later

    def groups_of(rows: Indices) -> Indices:
        if plan.future and predictor.coding.ahead_index is not None:
            return plan.future.stretches(rows)
        # The latest year is one group, but still many observations of that year.
        return (splitter.copies if are_later else splitter.groups)[rows]

    return Design(splitter.copies, groups_of, are_later, plan.timeline.horizon if plan.timeline else 0.0)


def _completed(
    plan: Plan, final: Fitted, assessment: Assessment, reach: float, saved: Predictor | None
) -> Predictor:
    """The predictor with its intervals, and with what tells a row that it was not tested for."""
    dataset = plan.dataset
    predictor = replace(final.predictor, intervals=intervals_for(plan, final, assessment))
    if saved:  # like the inputs' ranges, the rest stays as it was saved
        return replace(predictor, novelty=saved.novelty)
    coding = predictor.coding
    if plan.future:
        coding = plan.future.with_tested_horizon(coding, final.split.train, reach)
    groups = dataset.subjects.groups() if dataset.subjects else plan.splitter.copies
    return replace(predictor, coding=coding, novelty=Novelty.fit(coding, dataset.inputs, first_rows(groups)))
