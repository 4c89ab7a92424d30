"""How well a network predicts for a label that it has never seen, such as a new customer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices, at_most
from xlnn.evaluation.outcomes import Scores, mean_losses, outcomes_of
from xlnn.evaluation.trial import Trial
from xlnn.model import Dataset, Predictor, Series

_MOST_ROWS = 5_000
_CLEARLY_WORSE = 1.1**2
"""As a ratio of mean losses."""
_NEW_LABEL = "\0"


@dataclass(frozen=True, eq=False)
class NewLabels:
    """Held-out rows, each predicted as if its label in one column were new."""

    index: int
    """The column's, among the inputs."""
    name: str
    rows: Indices
    outputs: Floats
    """(rows, outputs)"""
    scores: list[Scores]
    """For each target."""


def try_new_labels(
    predictors: Sequence[Predictor], trials: Sequence[Trial], dataset: Dataset
) -> Iterator[NewLabels]:
    """The columns in which a new label does clearly worse. Each trial comes with its own network."""
    open_columns = [index for index, series in enumerate(dataset.inputs) if series.has_other]
    if not open_columns or not trials:
        return
    samples = [
        (predictor, trial, at_most(_MOST_ROWS // len(trials), np.arange(len(trial.rows))))
        for predictor, trial in zip(predictors, trials, strict=True)
    ]
    rows = np.concatenate([trial.rows[sample] for _, trial, sample in samples])
    answers = np.vstack([trial.answers[sample] for _, trial, sample in samples])
    known = np.vstack([trial.network[sample] for _, trial, sample in samples])
    last = predictors[-1]
    limits = _CLEARLY_WORSE * mean_losses(last, answers, known)
    for index in open_columns:
        relabelled = with_new_label(dataset, index)
        outputs = np.vstack(
            [predictor.outputs_of(relabelled, trial.rows[sample]) for predictor, trial, sample in samples]
        )
        if (mean_losses(last, answers, outputs) > limits).any():
            scores = [outcomes.scores() for outcomes in outcomes_of(last, answers, outputs)]
            yield NewLabels(index, dataset.inputs[index].name, rows, outputs, scores)


def with_new_label(dataset: Dataset, index: int) -> Dataset:
    """The dataset with a label that no network knows in every row of one input."""
    old = dataset.inputs[index]
    new = Series(old.name, old.kind, np.zeros(len(dataset)), (_NEW_LABEL,))
    return replace(dataset, inputs=(*dataset.inputs[:index], new, *dataset.inputs[index + 1 :]))
