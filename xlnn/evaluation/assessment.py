"""Everything that the held-out rows say about a network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.columns.dataset import Dataset, Task
from xlnn.evaluation.copies import count_distinct
from xlnn.evaluation.inspection import PartialDependence, partial_dependence, shuffling_losses
from xlnn.evaluation.outcomes import Outcomes, Scores, mean_loss, outcomes_of
from xlnn.evaluation.splits import Splitter, at_most
from xlnn.evaluation.trial import Trial, coded_inputs, coded_targets
from xlnn.evaluation.uncertainty import Range, score_ranges
from xlnn.evaluation.verdict import Baseline, Standing, compare, verdict
from xlnn.predictor import Predictor

FEWEST_ROWS = 20
"""With fewer different rows, a test or an importance would be mostly luck."""
_LEADING_INPUTS = 3
_TRAINING_SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class Tested:
    """One target on the held-out rows where it is known."""

    outcomes: Outcomes
    rows: Indices
    """Places in the dataset."""
    row_numbers: Indices
    copies: Indices
    groups: Indices
    """Rows with equal numbers are not independent: copies, or the groups to hold out."""
    scores: Scores
    ranges: dict[str, Range]
    simple: Baseline
    linear: Baseline

    @property
    def verdict(self) -> str:
        return verdict(self.simple, self.linear)

    @property
    def has_learned(self) -> bool:
        return self.simple.standing is Standing.BETTER


@dataclass(frozen=True, eq=False)
class TargetAssessment:
    """What is known about one target."""

    name: str
    tested: Tested | None
    importance: Floats
    """(input columns,). The rise in RMSE when a column is shuffled: on held-out rows, if there are any.

    Empty where the rows are too few.
    """
    dependences: tuple[PartialDependence, ...]

    @property
    def has_importance(self) -> bool:
        """Where nothing was learned, importance only shows the noise that the network fitted."""
        return bool(self.importance.max(initial=0) > 0) and (self.tested is None or self.tested.has_learned)


@dataclass(frozen=True, eq=False)
class Assessment:
    targets: tuple[TargetAssessment, ...]
    rows: int
    """How many rows were scored."""
    folds: int
    """0 without a test, 1 for a holdout, and more for cross-validation."""
    refitted: bool
    linear_sample: int | None


def assess(predictor: Predictor, splitter: Splitter, trials: Sequence[Trial], refitted: bool) -> Assessment:
    """Pool the trials. `predictor` is the saved network, which gives the what-if curves."""
    if not trials:
        return Assessment(_untested(predictor, splitter), rows=0, folds=0, refitted=False, linear_sample=None)
    trial = _pooled(trials)
    outcomes = outcomes_of(predictor, trial.answers, trial.network)
    findings = _findings(predictor, splitter.dataset, outcomes, trial.shuffling_losses)
    tests = _tests(predictor, splitter, trial)
    targets = tuple(replace(each, tested=tested) for each, tested in zip(findings, tests, strict=True))
    return Assessment(targets, len(trial.rows), len(trials), refitted, trial.linear_sample)


def leading(importance: Floats) -> Indices:
    """The places of the most important inputs, without those that count for next to nothing."""
    places = np.argsort(-importance, kind="stable")[:_LEADING_INPUTS]
    return places[importance[places] > max(0, importance.max() / 100)]


def _pooled(trials: Sequence[Trial]) -> Trial:
    sizes = [len(trial.rows) for trial in trials]
    return replace(
        trials[0],
        rows=np.concatenate([trial.rows for trial in trials]),
        answers=np.vstack([trial.answers for trial in trials]),
        network=np.vstack([trial.network for trial in trials]),
        simple=np.vstack([trial.simple for trial in trials]),
        linear=np.vstack([trial.linear for trial in trials]),
        shuffling_losses=np.average([trial.shuffling_losses for trial in trials], axis=0, weights=sizes),
    )


def _tests(predictor: Predictor, splitter: Splitter, trial: Trial) -> list[Tested | None]:
    is_regression = predictor.coding.task is Task.REGRESSION
    # Later rows can have quite another mean, against which R² may be poor however this baseline does.
    mean_name = "the earlier rows' mean" if splitter.by_time else "the mean"
    simple_name = mean_name if is_regression else "guessing the commonest class"
    linear_name = "linear regression" if is_regression else "logistic regression"
    handicap = len(predictor.coding.sources) / trial.linear_sample if trial.linear_sample else 0
    tests: list[Tested | None] = []
    for network, simple, linear in zip(
        outcomes_of(predictor, trial.answers, trial.network),
        outcomes_of(replace(predictor, threshold=0.5), trial.answers, trial.simple),
        outcomes_of(predictor, trial.answers, trial.linear),
        strict=True,
    ):
        rows = trial.rows[network.rows]
        if not len(rows):
            tests.append(None)
            continue
        # The latest year is one group, but still many observations of that year.
        groups = (splitter.copies if splitter.by_time else splitter.groups)[rows]
        tests.append(
            Tested(
                outcomes=network,
                rows=rows,
                row_numbers=splitter.dataset.row_numbers[rows],
                copies=splitter.copies[rows],
                groups=groups,
                scores=network.scores(),
                ranges=score_ranges(network, groups),
                simple=compare(simple_name, network, simple, simple, groups),
                linear=compare(linear_name, network, linear, simple, groups, handicap),
            )
        )
    return tests


def _untested(predictor: Predictor, splitter: Splitter) -> tuple[TargetAssessment, ...]:
    coding, dataset = predictor.coding, splitter.dataset
    if count_distinct(splitter.copies) < FEWEST_ROWS:
        return tuple(TargetAssessment(target.name, None, np.empty(0), ()) for target in coding.targets)
    rows = at_most(_TRAINING_SAMPLE, np.arange(len(dataset)))
    outputs = predictor.network.forward(coded_inputs(coding, dataset, rows))
    outcomes = outcomes_of(predictor, coded_targets(coding, dataset, rows), outputs)
    return tuple(_findings(predictor, dataset, outcomes, shuffling_losses(predictor, dataset, rows)))


def _findings(
    predictor: Predictor, dataset: Dataset, outcomes: Sequence[Outcomes], rises: Floats
) -> Iterator[TargetAssessment]:
    for place, target in enumerate(predictor.coding.targets):
        loss = mean_loss(outcomes[place])
        importance = np.sqrt(np.maximum(loss + rises[:, place], 0)) - np.sqrt(loss)
        curves = partial_dependence(predictor, dataset, place, leading(importance))
        yield TargetAssessment(target.name, None, importance, curves)
