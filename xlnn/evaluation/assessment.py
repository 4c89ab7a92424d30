"""A network's held-out scores, baselines, permutation importance and partial dependence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from xlnn.arrays import Floats, Indices, at_most, count_distinct
from xlnn.evaluation.baselines import Baseline, BaselineModel, Standing, by_ranking, compare
from xlnn.evaluation.inspection import PartialDependence, factors, partial_dependence, permutation_losses
from xlnn.evaluation.new_labels import NewLabels
from xlnn.evaluation.outcomes import Classes, Outcomes, Scores, mean_loss, outcomes_of
from xlnn.evaluation.trial import Trial, pooled
from xlnn.evaluation.uncertainty import Range, score_ranges
from xlnn.model import FEWEST_ROWS_TO_SCORE, Component, Dataset, Predictor, Task, is_designed

_LEADING_INPUTS = 3
_TRAINING_SAMPLE = 2_000
_FEWEST_RUNS = 12
_FEWEST_DESIGNED_RUNS = 8
"""For amounts. An experiment this small cannot be tested, but its curves are what it was made for."""
_HOPEFUL_RATIO = 0.9
"""Under this share of the mean's error, a network may have learned what a small test cannot prove."""


@dataclass(frozen=True, eq=False)
class Design:
    """How the rows of a test hang together."""

    copies: Indices
    """(rows,). Equal for copies and replicates."""
    groups_of: Callable[[Indices], Indices]
    """For some held-out rows, numbers that are equal for those which are not independent."""
    tests_later_rows: bool = False
    ahead: float = 0.0
    """How far beyond the rows a what-if curve of the trend goes."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One target's scores, on the held-out rows where it is not blank."""

    outcomes: Outcomes
    rows: Indices
    """Indices in the dataset."""
    row_numbers: Indices
    copies: Indices
    groups: Indices
    """Rows with equal numbers are not independent: copies, or the groups to hold out."""
    scores: Scores
    ranges: dict[str, Range]
    simple: Baseline
    linear: Baseline
    others: tuple[Baseline, ...]
    distances: Floats
    """In a test on the future, how far ahead each row was predicted. A row can be there more than once."""
    is_linear: bool = False
    """Whether the saved network is a linear model itself."""

    @property
    def has_learned(self) -> bool:
        return self.simple.standing is Standing.BETTER

    @property
    def may_have_learned(self) -> bool:
        return self.has_learned or self.simple.error_ratio < _HOPEFUL_RATIO


@dataclass(frozen=True, eq=False)
class TargetAssessment:
    """One target's held-out scores, if it was tested, and how it depends on the inputs."""

    name: str
    tested: HeldOut | None
    importance: Floats
    """(factors,). The rise in RMSE when a factor is shuffled: on held-out rows, if there are any.

    Empty where the rows are too few.
    """
    dependences: tuple[PartialDependence, ...]
    factor_names: tuple[str, ...] = ()
    has_rare_class: bool = False
    """If so, importance is the fall in AUC."""

    @property
    def has_importance(self) -> bool:
        """Where nothing was learned, importance only shows the noise that the network fitted."""
        return bool(self.importance.max(initial=0) > 0) and (
            self.tested is None or self.tested.may_have_learned
        )


@dataclass(frozen=True, eq=False)
class Assessment:
    targets: tuple[TargetAssessment, ...]
    rows: int
    """How many rows were scored."""
    folds: int
    """0 without a test, 1 for a holdout, and more for cross-validation."""
    refitted: bool
    linear_sample: int | None
    new_labels: tuple[NewLabels, ...] = ()
    """The columns in which a new label does clearly worse than a known one."""


def assess(
    predictor: Predictor, dataset: Dataset, design: Design, trials: Sequence[Trial], refitted: bool
) -> Assessment:
    """Pool the trials. `predictor` is the saved network, which gives the what-if curves."""
    if not trials:
        targets = _untested(predictor, dataset, design)
        return Assessment(targets, rows=0, folds=0, refitted=False, linear_sample=None)
    trial = pooled(trials)
    outcomes = outcomes_of(predictor, trial.answers, trial.network)
    inspected = _inspected(predictor, dataset, design, outcomes, trial.permutation_losses)
    tests = _tests(predictor, dataset, design, trial)
    targets = tuple(replace(target, tested=tested) for target, tested in zip(inspected, tests, strict=True))
    return Assessment(targets, len(np.unique(trial.rows)), len(trials), refitted, trial.linear_sample)


def leading(importance: Floats) -> Indices:
    """The indices of the most important inputs, without those that count for next to nothing."""
    indices = np.argsort(-importance, kind="stable")[:_LEADING_INPUTS]
    return indices[importance[indices] > max(0, importance.max() / 100)]


def _tests(predictor: Predictor, dataset: Dataset, design: Design, trial: Trial) -> Iterator[HeldOut | None]:
    if predictor.coding.task is Task.REGRESSION:
        simple_model = BaselineModel.EARLIER_MEAN if design.tests_later_rows else BaselineModel.MEAN
        linear_model = BaselineModel.LINEAR
    else:
        simple_model = BaselineModel.COMMONEST_CLASS
        linear_model = BaselineModel.LOGISTIC
    handicap = len(predictor.coding.sources) / trial.linear_sample if trial.linear_sample else 0
    is_linear = not predictor.network.hidden and not design.tests_later_rows
    others = {
        model: outcomes_of(predictor, trial.answers, outputs) for model, outputs in trial.others.items()
    }
    for (index, target), network, simple, linear in zip(
        enumerate(dataset.targets),
        outcomes_of(predictor, trial.answers, trial.network),
        outcomes_of(replace(predictor, threshold=0.5), trial.answers, trial.simple),
        outcomes_of(predictor, trial.answers, trial.linear),
        strict=True,
    ):
        rows = trial.rows[network.rows]
        if not len(rows):
            yield None
            continue
        groups = design.groups_of(rows)
        to_simple = compare(simple_model, network, simple, simple, groups)
        to_linear = compare(linear_model, network, linear, simple, groups, handicap)
        if isinstance(network, Classes) and isinstance(linear, Classes):
            to_simple, to_linear = _for_rare_classes(
                to_simple, to_linear, network, linear, target.common_class(), groups
            )
        if is_linear and to_linear.standing is Standing.BETTER:  # by its penalty alone
            to_linear = replace(to_linear, standing=Standing.SAME)
        yield HeldOut(
            outcomes=network,
            rows=rows,
            row_numbers=dataset.row_numbers[rows],
            copies=design.copies[rows],
            groups=groups,
            scores=network.scores(),
            ranges=score_ranges(network, groups),
            simple=to_simple,
            linear=to_linear,
            others=tuple(
                compare(model, network, found[index], simple, groups) for model, found in others.items()
            ),
            distances=trial.distances[network.rows],
            is_linear=is_linear,
        )


def _for_rare_classes(
    to_simple: Baseline,
    to_linear: Baseline,
    network: Classes,
    linear: Classes,
    common: int | None,
    groups: Indices,
) -> tuple[Baseline, Baseline]:
    """Where the network ranks rare rows better than chance does, both standings go by ranking."""
    if common is not None and 0 < np.count_nonzero(network.actual == common) < len(network.rows):
        ranked = by_ranking(to_simple, network, None, common, groups)
        if ranked.standing is Standing.BETTER:
            return ranked, by_ranking(to_linear, network, linear, common, groups)
    return to_simple, to_linear


def _untested(predictor: Predictor, dataset: Dataset, design: Design) -> tuple[TargetAssessment, ...]:
    coding = predictor.coding
    if count_distinct(design.copies) < _fewest_to_inspect(dataset):
        return tuple(TargetAssessment(target.name, None, np.empty(0), ()) for target in coding.targets)
    rows = at_most(_TRAINING_SAMPLE, dataset.every_row)
    outputs = predictor.network.forward(coding.inputs_of(dataset, rows))
    outcomes = outcomes_of(predictor, coding.targets_of(dataset, rows), outputs)
    return tuple(
        _inspected(predictor, dataset, design, outcomes, permutation_losses(predictor, dataset, rows))
    )


def _fewest_to_inspect(dataset: Dataset) -> int:
    if dataset.task is not Task.REGRESSION:
        return FEWEST_ROWS_TO_SCORE
    is_design = all(is_designed(series.numbers[:, None], share=1) for series in dataset.inputs)
    return _FEWEST_DESIGNED_RUNS if is_design else _FEWEST_RUNS


def _inspected(
    predictor: Predictor, dataset: Dataset, design: Design, outcomes: Sequence[Outcomes], rises: Floats
) -> Iterator[TargetAssessment]:
    """`rises` holds the permutation losses, (factors, targets)."""
    every = factors(predictor.coding)
    is_shown = [len(factor.coded) > 0 or factor.component is Component.TREND for factor in every]
    shown = list(compress(every, is_shown))
    names = tuple(factor.name for factor in shown)
    cycles = [factor for factor in shown if factor.component not in (None, Component.SPECIAL_DAYS)]
    for index, target in enumerate(dataset.targets):
        has_rare_class = target.common_class() is not None
        importance = rises[is_shown, index]
        if not has_rare_class:
            loss = mean_loss(outcomes[index])
            importance = np.sqrt(np.maximum(loss + importance, 0)) - np.sqrt(loss)
        leaders = [shown[leader] for leader in leading(importance)]
        charted = {factor.name: factor for factor in (*leaders, *cycles) if len(factor.coded)}
        curves = partial_dependence(predictor, dataset, index, list(charted.values()), design.ahead)
        yield TargetAssessment(target.name, None, importance, curves, names, has_rare_class)
