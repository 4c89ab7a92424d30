"""Getting cheap groups right beside dear ones, whose squared errors would otherwise decide the whole fit."""

from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.model import FEWEST_ROWS_FOR_EFFECT, Layer, Network, Output, Scaling
from xlnn.options import TrainOptions
from xlnn.training.algorithms import fit_network
from xlnn.training.control import Control
from xlnn.training.logarithm import bias_factors
from xlnn.training.problem import Fit, Problem

_SMALL_GROUP = 0.5
"""As a share of the mean of all rows."""
_MOST_OFF = 1.3
"""The factor by which a small group's predictions may miss its own mean."""
_STANDARD_ERRORS = 2
_MOST_ZEROS = 0.2
"""With more, a logarithm would chiefly learn which rows are 0."""
_MOST_LOSS = 1.25
"""How much larger the RMSE on the training rows may become. The plain fit is nearer to their noise."""
_RAKINGS = 10
_PRIOR_ROWS = 2
"""A group's correction is shrunk as if it had so many more rows that needed none."""


def with_small_groups_right(fit: Fit, problem: Problem, options: TrainOptions, control: Control) -> Fit:
    """The fit, or one to the target's logarithm if it is far off the mean of a group with small amounts."""
    targets = problem.targets
    if fit.network.output is not Output.LINEAR or targets.shape[1] > 1 or control.finishing:
        return fit
    if targets.min() < 0 or np.mean(targets == 0) > _MOST_ZEROS:
        return fit
    predicted = fit.network.forward(problem.inputs).clip(0)
    if not _misses_a_small_group(predicted * bias_factors(predicted, targets), problem):
        return fit
    other = fit_logarithm(problem, options, control)
    loss = np.linalg.norm(other.network.forward(problem.inputs) - targets)
    return other if loss <= _MOST_LOSS * np.linalg.norm(predicted - targets) else fit


def fit_logarithm(
    problem: Problem, options: TrainOptions, control: Control, start: Network | None = None
) -> Fit:
    """Learn the logarithm of one target, and then make each label's predictions add up to its amounts.

    `start` must have an exponential output.
    """
    targets = problem.targets
    if start:
        shift = -start.outputs.centre
        logs = Scaling(np.log(start.outputs.scale), np.ones(1))
        start = replace(start, output=Output.LINEAR, outputs=logs)
    else:
        shift = np.zeros(1) if targets.min() > 0 else np.quantile(targets[targets > 0], [0.05])
    least = (targets + shift)[targets + shift > 0].min(initial=np.inf)  # a resumed table may have zeros
    logged = replace(problem, targets=np.log((targets + shift).clip(least)), watched=None)
    fit = fit_network(logged, options, control, start=start)
    sums = _raked(fit.network, problem, (targets + shift)[:, 0].clip(least))
    network = Network(fit.network.inputs, sums.layers, Output.EXPONENTIAL, Scaling(0 - shift, np.ones(1)))
    return replace(fit, network=network.rounded())


def _flags(problem: Problem) -> Indices:
    """The coded inputs of 0 and 1 that enough rows have set."""
    is_flag = ((problem.inputs == 0) | (problem.inputs == 1)).all(axis=0)
    return np.flatnonzero(is_flag & (problem.inputs.sum(axis=0) >= FEWEST_ROWS_FOR_EFFECT))


def _misses_a_small_group(predicted: Floats, problem: Problem) -> bool:
    flags = problem.inputs[:, _flags(problem)]
    amounts = problem.targets[:, 0]
    rows = flags.sum(axis=0)
    means = amounts @ flags / rows
    standard_errors = np.sqrt((amounts**2 @ flags / rows - means**2).clip(0) / rows)
    found = predicted[:, 0] @ flags / rows
    is_off = (found > _MOST_OFF * means) | (means > _MOST_OFF * found)
    is_clear = np.abs(found - means) > _STANDARD_ERRORS * standard_errors
    return bool((is_off & is_clear & (means > 0) & (means < _SMALL_GROUP * amounts.mean())).any())


def _raked(network: Network, problem: Problem, amounts: Floats) -> Network:
    """The bare network of the scaled inputs, plus the logarithm of a factor for each flag.

    A logarithm's predictions are too low, the more so the more a group's amounts vary.
    """
    indices = _flags(problem)
    predicted = np.exp(network.forward(problem.inputs)[:, 0])
    lifts = np.zeros(network.sizes[0])
    bias = 0.0
    for _ in range(_RAKINGS):
        for source in np.unique(problem.sources[indices]):
            own = indices[problem.sources[indices] == source]
            flags = problem.inputs[:, own]
            rows = flags.sum(axis=0)
            ratios = (amounts @ flags) / (predicted @ flags)
            steps = np.log((rows * ratios + _PRIOR_ROWS * np.exp(-lifts[own])) / (rows + _PRIOR_ROWS))
            lifts[own] += steps
            predicted *= np.exp(flags @ steps)
        overall = amounts.sum() / predicted.sum()
        bias += np.log(overall)
        predicted *= overall
    scaling = network.inputs
    line = Network.of(Layer((lifts * scaling.scale)[:, None], np.array([bias + lifts @ scaling.centre])))
    return Network.add([network.bare(scaling), line], reach=1 + np.abs(problem.inputs @ lifts + bias).max())
