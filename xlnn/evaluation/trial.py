"""Testing one network, and the baselines, on the rows that its split held out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices, at_most
from xlnn.evaluation.baselines import BaselineModel
from xlnn.evaluation.inspection import permutation_losses
from xlnn.evaluation.outcomes import mean_losses
from xlnn.model import Coding, Dataset, Feature, Kind, Predictor, Task, fit_linear, predict_quadratic

_LINEAR_CELLS = 6_000_000
_LINEAR_ROWS = 50_000
_MOST_QUADRATIC_INPUTS = 10
_QUADRATIC_ROWS = 20_000
_NEGLIGIBLE_LOSS = 1e-6
"""As a share of the mean's loss."""


@dataclass(frozen=True, eq=False)
class Fold:
    """The rows of one split, with what only the maker of the split can know of them."""

    train: Indices
    test: Indices
    distances: Floats
    """(held-out rows,). In a test on the future, how far ahead each lies. Otherwise 0."""
    baselines: Mapping[BaselineModel, Floats]
    """Further predictions to compare with, (held-out rows, outputs). The mean stands in for NaN."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The answers and every set of predictions are (held-out rows, outputs)."""

    rows: Indices
    answers: Floats
    network: Floats
    simple: Floats
    """The training rows' mean, which for classes is each one's share."""
    linear: Floats
    linear_sample: int | None
    """How many rows the linear baseline was fitted on, if not on all the training rows."""
    permutation_losses: Floats
    others: dict[BaselineModel, Floats]
    """The predictions of any further baselines."""
    distances: Floats


def run_trial(predictor: Predictor, dataset: Dataset, fold: Fold) -> Trial:
    coding = predictor.coding.with_time_features([Feature()])  # the linear baseline is a trend line
    taught = coding.targets_of(dataset, fold.train)
    mean = np.nansum(taught, axis=0) / np.maximum(1, (~np.isnan(taught)).sum(axis=0))
    cells_a_row = len(coding.sources) + 3 * taught.shape[1]
    sample = at_most(min(_LINEAR_ROWS, _LINEAR_CELLS // cells_a_row), fold.train)
    linear = fit_linear(coding.inputs_of(dataset, sample), coding.targets_of(dataset, sample), coding.output)
    inputs = coding.inputs_of(dataset, fold.test)
    others = {model: np.where(np.isnan(given), mean, given) for model, given in fold.baselines.items()}
    if _suits_quadratic(coding):
        rows = at_most(_QUADRATIC_ROWS, sample)
        quadratic = predict_quadratic(
            coding.inputs_of(dataset, rows), coding.targets_of(dataset, rows), coding.sources, inputs
        )
        others[BaselineModel.QUADRATIC] = coding.bounded(quadratic)
    return Trial(
        rows=fold.test,
        answers=coding.targets_of(dataset, fold.test),
        network=predictor.outputs_of(dataset, fold.test),
        simple=np.tile(mean, (len(inputs), 1)),
        linear=coding.bounded(linear.forward(inputs)),
        linear_sample=len(sample) if len(sample) < len(fold.train) else None,
        permutation_losses=permutation_losses(predictor, dataset, fold.test),
        others=others,
        distances=fold.distances,
    )


def _suits_quadratic(coding: Coding) -> bool:
    """Whether an engineer would try a response surface: amounts from a few inputs, some of them numbers."""
    is_small = len(coding.inputs) <= _MOST_QUADRATIC_INPUTS and not coding.time_columns
    has_numbers = any(column.kind is Kind.NUMBER for column in coding.inputs)
    return is_small and has_numbers and coding.task is Task.REGRESSION


def pooled(trials: Sequence[Trial]) -> Trial:
    sizes = [len(trial.rows) for trial in trials]
    return replace(
        trials[0],
        rows=np.concatenate([trial.rows for trial in trials]),
        answers=np.vstack([trial.answers for trial in trials]),
        network=np.vstack([trial.network for trial in trials]),
        simple=np.vstack([trial.simple for trial in trials]),
        linear=np.vstack([trial.linear for trial in trials]),
        permutation_losses=np.average([trial.permutation_losses for trial in trials], axis=0, weights=sizes),
        others={model: np.vstack([trial.others[model] for trial in trials]) for model in trials[0].others},
        distances=np.concatenate([trial.distances for trial in trials]),
    )


def error_ratio(predictor: Predictor, dataset: Dataset, trial: Trial) -> float:
    """A network's RMSE on a trial's rows over the trial's own, for the target where that is largest."""
    simple, tested, own = (
        mean_losses(predictor, trial.answers, outputs)
        for outputs in (trial.simple, trial.network, predictor.outputs_of(dataset, trial.rows))
    )
    floor = _NEGLIGIBLE_LOSS * simple + np.finfo(float).tiny
    return float(np.sqrt((own + floor) / (tested + floor)).max())
