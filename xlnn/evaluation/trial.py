"""Testing one network, and the baselines, on the rows that its split held out."""

from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.columns.coding import Coding
from xlnn.columns.dataset import Dataset, Task
from xlnn.evaluation.baselines import Standing, paired_test
from xlnn.evaluation.inspection import permutation_losses
from xlnn.evaluation.linear import fit_linear
from xlnn.evaluation.outcomes import outcomes_of
from xlnn.evaluation.splits import Split, Splitter, at_most
from xlnn.network import Output
from xlnn.predictor import Predictor

OUTPUT_FOR = {
    Task.REGRESSION: Output.LINEAR,
    Task.TWO_CLASSES: Output.SIGMOID,
    Task.MANY_CLASSES: Output.SOFTMAX,
}

_CHUNK_CELLS = 2**21
_LINEAR_CELLS = 6_000_000
_LINEAR_ROWS = 50_000
_MUCH_WORSE = 1.5


@dataclass(frozen=True, eq=False)
class Trial:
    """The answers and three sets of predictions are each (held-out rows, outputs)."""

    rows: Indices
    answers: Floats
    network: Floats
    simple: Floats
    """The training rows' mean, which for classes is each one's share."""
    linear: Floats
    linear_sample: int | None
    """How many rows the linear baseline was fitted on, if not on all the training rows."""
    permutation_losses: Floats


def run_trial(predictor: Predictor, dataset: Dataset, split: Split) -> Trial:
    coding = predictor.coding
    taught = coded_targets(coding, dataset, split.train)
    mean = np.nansum(taught, axis=0) / np.maximum(1, (~np.isnan(taught)).sum(axis=0))
    cells_a_row = len(coding.sources) + 3 * taught.shape[1]
    sample = at_most(min(_LINEAR_ROWS, _LINEAR_CELLS // cells_a_row), split.train)
    linear = fit_linear(
        coded_inputs(coding, dataset, sample), coded_targets(coding, dataset, sample), OUTPUT_FOR[coding.task]
    )
    inputs = coded_inputs(coding, dataset, split.test)
    return Trial(
        rows=split.test,
        answers=coded_targets(coding, dataset, split.test),
        network=predictor.network.forward(inputs),
        simple=np.tile(mean, (len(inputs), 1)),
        linear=linear.forward(inputs),
        linear_sample=len(sample) if len(sample) < len(split.train) else None,
        permutation_losses=permutation_losses(predictor, dataset, split.test),
    )


def does_much_worse(refitted: Predictor, splitter: Splitter, trial: Trial) -> bool:
    """Whether a network that trained on a trial's rows still misses them by far more than the trial did."""
    outputs = refitted.network.forward(coded_inputs(refitted.coding, splitter.dataset, trial.rows))
    each = (outcomes_of(refitted, trial.answers, one) for one in (outputs, trial.network, trial.simple))
    comparisons = (
        paired_test(ours, tested, simple, splitter.copies[trial.rows[ours.rows]])
        for ours, tested, simple in zip(*each, strict=True)
        if len(ours.rows)
    )
    return any(standing is Standing.WORSE and ratio > _MUCH_WORSE for standing, ratio in comparisons)


def coded_inputs(coding: Coding, dataset: Dataset, rows: Indices) -> Floats:
    """(rows, coded inputs), made in chunks so that the table is never copied whole."""
    coded = np.empty((len(rows), len(coding.sources)))
    size = _CHUNK_CELLS // coded.shape[1]
    for start in range(0, len(rows), size):
        chunk = rows[start : start + size]
        coded[start : start + size] = coding.encode_inputs([series.take(chunk) for series in dataset.inputs])
    return coded


def coded_targets(coding: Coding, dataset: Dataset, rows: Indices) -> Floats:
    return coding.encode_targets([series.take(rows) for series in dataset.targets])
