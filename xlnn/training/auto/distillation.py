"""The candidate for small tables: Gaussian processes as teachers, and a network that copies them.

The student's first layer holds broad steps along each input, and its second a dictionary of neurons that
are drawn at random in the teachers' length scales. Only the output layer is fitted, by least squares.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, holds_amounts, renumber
from xlnn.model import Layer, Network, Output, Scaling
from xlnn.ridge import ridge_weights
from xlnn.training.auto.families import Basis
from xlnn.training.auto.process import FOR_CLASSES, ROUGH, SMOOTH, GaussianProcess, Kernel, Prior, Sites
from xlnn.training.auto.pruning import MADE_UP_ROWS, is_plausible, rows_around
from xlnn.training.auto.trainer import Trainer
from xlnn.training.auto.validation import EXACT, CrossValidation
from xlnn.training.history import Epoch
from xlnn.training.logarithm import LogTransform
from xlnn.training.loop import Activity
from xlnn.training.problem import Problem
from xlnn.training.steps import Steps

_MOST_ROWS = 1500
"""For one amount. The work of a process grows as the cube of the rows."""
_CLASS_WORK = 1.5
"""The work for a class over that for an amount, as its sites take further passes."""
_MOST_OUTPUTS = 12
_MOST_INPUTS = 400
_FEWEST_KNOWN = 5
"""The values that every target must have."""

_BATCH_ROWS = 170
"""Seen by each step that tunes a process."""
_LOG_SCALES = np.array([1e3, 3, 1, 0.3, 0.1, 0.03])
"""A column becomes `log(1 + x/scale)`, with the largest of these scales that leaves it little skew."""
_MOST_SKEW = 0.5
FLAG_SIZE = 1.4
"""The distance between a flag's two values, where an amount's standard deviation is 1."""
_LOG_SHIFT = 0.1
"""The share of the mean that is added to a target before its logarithm, so that it may be 0."""
_LOG_HEADROOM = 4
"""No prediction from a logarithm can pass this multiple of the largest target."""
_LEAST_SHARE = 0.1
"""A model with a smaller share is dropped."""

_NEURONS = 220
_MOST_STEPS = 200
_MOST_STEPS_A_COLUMN = 7
_FEWEST_STEPS_A_COLUMN = 3
_STEP_STEEPNESS = 0.6
"""The rise of a step's sum from one step to the next. So little makes them overlap widely."""
_LEAST_RAMP_SPREAD = 0.4
_MOST_RAMP_SPREAD = 1.2
"""The range of the standard deviations of the ramps' sums. A kernel of short length scales raises its top."""
_BROADEST_BUMP = 0.5
_NARROWEST_BUMP = 2.0
"""The range of the factors on a bump's squared distance, in the kernel's length scales."""
_BUMPS_A_RAMP = 2
_ROWS_A_CENTRE = 5
"""A bump is centred on the mean of so many rows, so that its weights show no single one."""
_RIDGE = 1e-6
_RIDGE_AN_ERROR = 1e-5
"""The output layer's penalty grows with the held-out error, as a noisy target needs no close copy."""
_LEAST_ERROR = 1e-5
"""A smaller held-out error lowers that penalty no further."""


@dataclass(frozen=True, eq=False)
class Warp:
    """Standardises the inputs, after taking logarithms of skewed ones."""

    used: Indices
    is_amount: Mask
    signs: Floats
    """-1 where a column's long tail is the lower one."""
    shifting: Scaling
    standardising: Scaling

    @classmethod
    def of(cls, scaled: Floats) -> Self:
        (used,) = np.nonzero(np.ptp(scaled, axis=0))
        values = scaled[:, used]
        is_amount = holds_amounts(values)
        signs = np.where(_skew(values) < 0, -1.0, 1.0)
        values = values * signs
        low = values.min(axis=0)
        spread = values.std(axis=0)
        skews = np.abs([_skew(np.log1p((values - low) / (spread * scale))) for scale in _LOG_SCALES])
        mildest = np.where(is_amount, skews.clip(_MOST_SKEW).argmin(axis=0), 0)
        shifting = Scaling(low, spread * _LOG_SCALES[mildest])
        logs = np.log1p(shifting.apply(values))
        scales = np.where(is_amount, logs.std(axis=0), np.ptp(logs, axis=0) / FLAG_SIZE)
        return cls(used, is_amount, signs, shifting, Scaling(logs.mean(axis=0), scales))

    def apply(self, scaled: Floats) -> Floats:
        shifted = self.shifting.apply(scaled[:, self.used] * self.signs)
        return self.standardising.apply(np.sign(shifted) * np.log1p(np.abs(shifted)))

    def steps(self, scaled: Floats) -> Steps:
        """One step for a flag. A number's steps are evenly spaced once warped, and overlap widely."""
        room = _MOST_STEPS // max(1, self.is_amount.sum())
        count = int(np.clip(room, _FEWEST_STEPS_A_COLUMN, _MOST_STEPS_A_COLUMN))
        warped = self.apply(scaled)
        low = warped.min(axis=0)
        high = warped.max(axis=0)
        half = np.where(self.is_amount, 0.5 / (count - 1), 0.25) * (high - low)
        centres = np.where(self.is_amount, np.linspace(low, high, count), (low + high) / 2)
        is_kept = self.is_amount | (np.arange(count) == 0)[:, None]
        gaps = np.abs(self._undo(centres + half) - self._undo(centres - half))
        columns = np.broadcast_to(self.used, centres.shape)
        return Steps(columns[is_kept], self._undo(centres)[is_kept], _STEP_STEEPNESS / gaps[is_kept])

    def _undo(self, warped: Floats) -> Floats:
        logs = self.standardising.undo(warped)
        return self.signs * self.shifting.undo(np.sign(logs) * np.expm1(np.abs(logs)))


def _skew(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    squares = np.square(centred)
    return np.asarray((squares * centred).mean(axis=0) / squares.mean(axis=0) ** 1.5)


@dataclass(frozen=True, eq=False)
class _Teacher:
    """One process for one output. Its predictions are scaled amounts, or logits."""

    process: GaussianProcess
    logarithm: LogTransform | None
    held_out: Floats
    """(rows,), and NaN where the target is blank."""

    @classmethod
    def of(cls, prior: Prior, index: int, cv: CrossValidation, warp: Warp, rng: np.random.Generator) -> Self:
        scaler = cv.scaler
        is_known = ~np.isnan(cv.problem.targets[:, index])
        problem = replace(cv.problem, targets=cv.problem.targets[:, [index]]).take(is_known)
        outputs = Scaling(scaler.outputs.centre[[index]], scaler.outputs.scale[[index]])
        logarithm = (
            None if prior.is_smooth else LogTransform.suiting(problem, outputs, _LOG_SHIFT, _LOG_HEADROOM)
        )
        sites = Sites((logarithm or outputs).apply(problem.targets)[:, 0], not problem.output.is_regression)
        kernel = Kernel(prior, renumber(problem.sources[warp.used]), warp.is_amount)
        warped = warp.apply(scaler.scaled(problem.inputs))
        process = GaussianProcess(kernel, warped, problem.groups, sites, rng, _BATCH_ROWS)
        held_out = np.full(len(is_known), np.nan)
        sums = process.held_out(cv.folds[is_known])[:, None]
        logarithm = logarithm and logarithm.unbiased(sums, problem.targets)
        held_out[is_known] = (logarithm.undo(sums) if logarithm else sums)[:, 0]
        return cls(process, logarithm, held_out)

    def predict(self, warped: Floats) -> Floats:
        sums = self.process.predict(warped)
        return self.logarithm.undo(sums[:, None])[:, 0] if self.logarithm else sums


@dataclass(frozen=True, eq=False)
class _Teachers:
    """For each output, the processes that have a share in it."""

    mixtures: list[list[tuple[float, _Teacher]]]
    warp: Warp
    output: Output

    @classmethod
    def of(cls, cv: CrossValidation, trainer: Trainer, activity: Activity) -> Self:
        problem = cv.problem
        warp = Warp.of(cv.scaler.scaled(cv.problem.inputs))
        priors = (SMOOTH, ROUGH) if problem.output.is_regression else (FOR_CLASSES,)
        targets = cv.scaler.outputs.apply(problem.targets).T
        mixtures = []
        for index, target in enumerate(targets):
            trainer.report(activity.name, activity.part(index, len(targets)).start)
            teachers = [_Teacher.of(prior, index, cv, warp, trainer.rng) for prior in priors]
            errors = [np.nanmean((teacher.held_out - target) ** 2) for teacher in teachers]
            shares = inverse_error_shares(errors)
            mixtures.append(
                [(share, teacher) for share, teacher in zip(shares, teachers, strict=True) if share]
            )
        return cls(mixtures, warp, problem.output)

    @property
    def kernels(self) -> list[Kernel]:
        return [teacher.process.kernel for mixture in self.mixtures for _, teacher in mixture]

    @property
    def held_out(self) -> Floats:
        return self._mixed(lambda teacher: teacher.held_out)

    def sums(self, scaled: Floats) -> Floats:
        warped = self.warp.apply(scaled)
        return self._mixed(lambda teacher: teacher.predict(warped))

    def _mixed(self, predict: Callable[[_Teacher], Floats]) -> Floats:
        """(rows, outputs). The output sums that the teachers' predictions give together."""
        values = np.column_stack(
            [sum(share * predict(teacher) for share, teacher in mixture) for mixture in self.mixtures]
        )
        if self.output is not Output.SOFTMAX:
            return values
        # Each class is fitted against the rest, so a softmax takes the logarithms of their probabilities.
        logs = -np.logaddexp(0, -values)
        return np.asarray(logs - logs.mean(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Student:
    """The candidate that is a network's copy of Gaussian processes."""

    network: Network
    """On the scaled inputs."""
    teachers: _Teachers
    held_out: Floats
    """The teachers' held-out output sums."""
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()
    network_count: int = 0

    @staticmethod
    def suits(problem: Problem, basis: Basis) -> bool:
        """Whether the work is small enough: it grows with the outputs, and as the cube of the rows."""
        rows, outputs = problem.targets.shape
        work = outputs * (1 if problem.output.is_regression else _CLASS_WORK)
        is_small = outputs <= _MOST_OUTPUTS and work * rows**3 <= _MOST_ROWS**3
        is_narrow = 0 < basis.scaler.used.sum() <= _MOST_INPUTS and not basis.is_wide
        return is_small and is_narrow and np.isfinite(problem.targets).sum(axis=0).min() >= _FEWEST_KNOWN

    @classmethod
    def taught(cls, cv: CrossValidation, has_trend: bool, trainer: Trainer, activity: Activity) -> Self:
        """With a trend, a line is copied first, so that its slope continues beyond the rows."""
        problem = cv.problem
        rng = trainer.rng
        scaled = cv.scaler.scaled(cv.problem.inputs)
        teachers = _Teachers.of(cv, trainer, activity)
        probes = np.vstack([scaled, rows_around(scaled, problem.sources, MADE_UP_ROWS, rng)])
        sums = teachers.sums(probes)
        held_out = teachers.held_out
        warp = teachers.warp
        is_kept = is_plausible(sums, cv.scaler, problem) | (np.arange(len(sums)) < len(scaled))
        probes = probes[is_kept]
        sums = sums[is_kept]
        errors = cv.errors_by_output(held_out)
        error = errors.min() if problem.output.is_regression else errors.mean()
        ridge = _RIDGE_AN_ERROR * max(error, _LEAST_ERROR)
        one_a_group = np.unique(problem.groups, return_index=True)[1]
        neurons = _dictionary(teachers.kernels, warp.apply(probes), one_a_group, _NEURONS, rng)
        if has_trend:
            line = _least_squares(probes, sums, _RIDGE)
            rest = _copy(probes, sums - line.sums(probes), warp, neurons, ridge)
            network = _plus(rest, line, probes)
        else:
            network = _copy(probes, sums, warp, neurons, ridge)
        return cls(network, teachers, np.nan_to_num(held_out))

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        return self  # the teachers have seen every row

    def as_network(self) -> Network:
        return self.network


def inverse_error_shares(errors: list[float]) -> Floats:
    """Shares that fall as the square of each model's mean squared error. Those under a tenth become 0."""
    weights = np.square((min(errors) + EXACT) / (np.array(errors) + EXACT))
    weights[weights < _LEAST_SHARE * weights.sum()] = 0
    return np.asarray(weights / weights.sum())


def _copy(probes: Floats, wanted: Floats, warp: Warp, neurons: Floats, ridge: float) -> Network:
    """A network that gives the wanted sums on the probe rows, and levels off beyond them.

    `neurons` holds the sums that the second layer should have on the probe rows.
    """
    first = warp.steps(probes).layer(probes.shape[1])
    heights = np.tanh(first.sums(probes))
    second = _least_squares(heights, neurons, _RIDGE)
    last = _least_squares(np.hstack([np.tanh(second.sums(heights)), heights]), wanted, ridge)
    from_second, from_heights = np.split(last.weights, [len(second.biases)])
    through = Network.of(second, Layer(from_second, last.biases))
    direct = Layer(from_heights, np.zeros_like(last.biases))
    return Network.of(first, *_plus(through, direct, heights).layers)


def _plus(network: Network, line: Layer, inputs: Floats) -> Network:
    """The sum of a network and a line, which stays straight well beyond these inputs."""
    reach = 10 * np.abs(line.sums(inputs)).max() + 1
    return Network.add([network, Network.of(line)], reach=reach)


def _dictionary(
    kernels: list[Kernel], warped: Floats, rows: Indices, neurons: int, rng: np.random.Generator
) -> Floats:
    """The second layer's sums, (probes, about `neurons`). Ramps follow a broad shape, and bumps detail."""
    count = math.ceil(neurons / len(kernels) / (1 + _BUMPS_A_RAMP))
    ramps = [_ramp_sums(kernel, warped, count, rng) for kernel in kernels]
    bumps = [bump_sums(kernel, warped, rows, _BUMPS_A_RAMP * count, rng) for kernel in kernels]
    return np.hstack(ramps + bumps)


def _ramp_sums(kernel: Kernel, warped: Floats, neurons: int, rng: np.random.Generator) -> Floats:
    """(probes, neurons). Each is 0 at one row and rises towards another, in the kernel's length scales."""
    stationary, _, quadratic = kernel.weights
    relevance = stationary * math.sqrt(kernel.amplitude * stationary.sum()) + quadratic * quadratic.sum()
    points = kernel.bent(warped) * np.sqrt(relevance)
    centres, others = points[rng.integers(len(points), size=(2, neurons))]
    directions = centres - others + 0.5 * rng.normal(size=centres.shape) * points.std(axis=0)
    sums = points @ directions.T - (centres * directions).sum(axis=1)
    spreads = np.geomspace(
        _LEAST_RAMP_SPREAD, _MOST_RAMP_SPREAD * math.sqrt(max(1, stationary.sum())), neurons
    )
    return np.asarray(sums * spreads / sums.std(axis=0))


def bump_sums(
    kernel: Kernel, warped: Floats, rows: Indices, neurons: int, rng: np.random.Generator
) -> Floats:
    """(probes, neurons). Squared distances from a centre, of which tanh makes a bump like the kernel's own.

    A squared distance is a sum over the inputs, so the steps can form it. The weights show each centre, so
    it is the mean of several of `rows`, and never a row of the table.
    """
    points = kernel.bent(warped) * np.sqrt(kernel.weights[0] * (1 if kernel.prior.is_smooth else 2))
    seeds = np.append(rng.permutation(rows), rng.permutation(len(points)))[:neurons]
    nearest = _squared_distances(points[seeds], points[rows]).argsort(axis=1)[:, :_ROWS_A_CENTRE]
    squares = _squared_distances(points, points[rows[nearest]].mean(axis=1))
    return squares * np.geomspace(_BROADEST_BUMP, _NARROWEST_BUMP, neurons)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    lengths = np.square(first).sum(axis=1, keepdims=True) + np.square(second).sum(axis=1)
    return np.asarray(lengths - 2 * first @ second.T)


def _least_squares(values: Floats, wanted: Floats, ridge: float) -> Layer:
    """The layer whose sums from these values come closest to the wanted ones."""
    means = values.mean(axis=0)
    weights = ridge_weights(values - means, wanted, ridge * len(values))
    return Layer(weights, wanted.mean(axis=0) - means @ weights)
