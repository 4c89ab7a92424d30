"""What it cost to keep a network rising or falling with some inputs, and the sentence that says so."""

from collections.abc import Sequence

import numpy as np

from xlnn.evaluation import Trial, mean_losses, pooled
from xlnn.messages import listed
from xlnn.model import Coding, Dataset, Task
from xlnn.options import TrainOptions
from xlnn.training import Fitted
from xlnn.values import as_text, cell_precision

_LEAST_SHOWN = 0.0005
_HIGH_COST = 0.05
_MOST_NAMES = 20


def direction_cost(dataset: Dataset, tested: Sequence[Fitted], trials: Sequence[Trial]) -> float | None:
    """The share by which the held-out RMSE passes the free network's, for the target that loses most."""
    free = [fitted.free.outputs_of(dataset, fitted.split.test) for fitted in tested if fitted.free]
    if not free:
        return None
    trial = pooled(trials)
    with_directions = mean_losses(tested[0].predictor, trial.answers, trial.network)
    without = mean_losses(tested[0].predictor, trial.answers, np.vstack(free))
    floor = 1e-12 * np.nanvar(trial.answers) + np.finfo(float).tiny  # an exact fit has only rounding to lose
    return cell_precision(float(np.sqrt((with_directions + floor) / (without + floor)).max() - 1))


def direction_sentence(coding: Coding, options: TrainOptions, cost: float | None) -> str:
    """The promise and its cost, or empty text if none was made."""
    promises = [
        f"never {verb} as {listed(names, _MOST_NAMES)} {'grows' if len(names) == 1 else 'grow'}"
        for verb, names in (("falls", options.rising), ("rises", options.falling))
        if names
    ]
    if not promises:
        return ""
    subject = "The prediction" if len(coding.targets) == 1 else "Each prediction"
    if coding.task is Task.TWO_CLASSES:
        positives = listed([f"{target.name} = {as_text(target.labels[-1])}" for target in coding.targets])
        subject = f"The probability of {positives}"
    promise = f"{subject} {', and '.join(promises)}, for any row and beyond the training range."
    if cost is None:
        return f"{promise} Without a test, what that cost is unknown."
    if abs(cost) < _LEAST_SHOWN:
        return f"{promise} That cost nothing: its error in the test is the same without it."
    if cost < 0:
        return f"{promise} That cost nothing: it has {-cost:.1%} less error in the test than without it."
    doubt = " So much suggests that the data go against it." if cost > _HIGH_COST else ""
    return f"{promise} That cost {cost:.1%} more error in the test.{doubt}"
