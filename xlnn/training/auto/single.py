"""One plain network, for when the user gives its layers or its epochs, resumes it, or has very few rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from xlnn.model import Network
from xlnn.training.auto.trainer import Trainer, paced
from xlnn.training.auto.validation import CrossValidation
from xlnn.training.learner import Learner, constant_sums, natural_cost
from xlnn.training.loop import Activity, LoopResult
from xlnn.training.optimisers import Adam
from xlnn.training.problem import Fit, Outcome, Problem
from xlnn.training.scaling import Scaler, spaced
from xlnn.training.stack import Array, Stack

_SHAPES = ((16,), (48, 24), ())
_DECAYS = (0.1, 0.01, 0.5, 2.0)
_RESUMING_STEPS = (0.03, 0.003, 0.0003, 0.3)
"""The values to try. The first of each is used when the rows are too few to hold any out."""
_EPOCHS = 100
"""For a table of middling size."""
_STEP = 0.15
"""It is divided by the square root of the widest layer, taken as at least `_NARROWEST_LAYER`."""
_NARROWEST_LAYER = 16
_BIAS_SPREAD = 0.7
"""The standard deviation of the starting biases."""
_OUTPUT_SPREAD = 0.3
"""The output layer's starting weights, as a share of another layer's."""
_MEASURED_ROWS = 1024
"""The cost is measured on a sample of so many rows."""
_TRIALS_SHARE = 0.8
"""The share of the fit that is done when the trials end."""


@dataclass(frozen=True)
class Configuration:
    """The choices that the trials make."""

    hidden: tuple[int, ...]
    step: float
    decay: float


def fit(problem: Problem, cv: CrossValidation, trainer: Trainer, start: Network | None) -> Fit:
    """Train on all rows, in the configuration that does best in trials."""
    single = _Single(cv.scaler, trainer, start)
    configurations = single.configurations(cv.problem)
    is_fixed = "epochs" in trainer.given and (start or "hidden" in trainer.given)
    if len(configurations) == 1 or not cv.can_validate or is_fixed:
        return single.train(problem, configurations[0], Activity())[0]
    configuration, trial = single.best_of(configurations, cv)
    final, run = single.train(problem, configuration, Activity(start=_TRIALS_SHARE))
    return trial if run.interrupted else final


@dataclass(frozen=True)
class _Single:
    """Trains one network, afresh or from a saved start."""

    scaler: Scaler
    trainer: Trainer
    start: Network | None

    def configurations(self, problem: Problem) -> list[Configuration]:
        """Those worth a trial, given the user's options."""
        given = self.trainer.given
        if self.start:
            # The closer a network already fits, the less it takes to spoil it.
            error = math.sqrt(self._error(self.start, problem)) + 1e-9
            steps = (
                [given["step"]]
                if "step" in given
                else [float(f"{step * min(error, 1):.1g}") for step in _RESUMING_STEPS]
            )
            return [Configuration(self.start.hidden, step, decay=0) for step in steps]
        shapes = [given["hidden"]] if "hidden" in given else _SHAPES
        decays = [0.0] if "l1" in given or "l2" in given else _DECAYS
        return [Configuration(hidden, self._step_for(hidden), decay) for hidden in shapes for decay in decays]

    def best_of(self, configurations: list[Configuration], cv: CrossValidation) -> tuple[Configuration, Fit]:
        """The configuration that does best on one fold when trained without it, and its fit."""
        test = cv.problem.take(cv.folds == 0)
        problem = replace(cv.problem.take(cv.folds != 0), watched=(test.inputs, test.targets))
        trials: list[tuple[float, Configuration, Fit]] = []
        for index, configuration in self.trainer.control.until_finished(
            enumerate(configurations), at_least_one=True
        ):
            activity = Activity(f"Trial {index + 1} of {len(configurations)}", end=_TRIALS_SHARE)
            result, _ = self.train(problem, configuration, activity.part(index, len(configurations)))
            trials.append((self._error(result.network, test), configuration, result))
        return min(trials, key=lambda trial: trial[0])[1:]

    def train(
        self, problem: Problem, configuration: Configuration, activity: Activity
    ) -> tuple[Fit, LoopResult]:
        learner = self._learner(problem, configuration.hidden)
        settings = replace(
            paced(len(problem.inputs), _EPOCHS), step=configuration.step, decay=configuration.decay
        )
        run = self.trainer.run(learner, settings, activity)
        network = self.scaler.network(learner.stack.member())
        remarks = self.trainer.remarks_on(run, learner)
        return Fit(network, run.history, Outcome("auto", "run", run.interrupted), remarks), run

    def _error(self, network: Network, problem: Problem) -> float:
        errors = (network.forward(problem.inputs) - problem.targets) / self.scaler.outputs.scale
        return float(np.nansum(np.square(errors)) / max(1, len(errors)))

    def _step_for(self, hidden: tuple[int, ...]) -> float:
        widest = max(len(self.scaler.used), *hidden, _NARROWEST_LAYER)
        return float(f"{_STEP / math.sqrt(widest):.1g}")

    def _learner(self, problem: Problem, hidden: tuple[int, ...]) -> Learner:
        scaler = self.scaler
        # A saved network can hold large weights that cancel, which single precision would spoil.
        stack = Stack.holding(self.start, np.float64) if self.start else self._fresh(problem, hidden)
        adam = Adam(
            stack.values, stack.is_weight, self._resuming_rates(stack, problem) if self.start else None
        )
        examples = scaler.examples(problem.inputs, problem.targets, stack.values.dtype)
        learner = Learner(stack, natural_cost(scaler.output), adam, examples, self.trainer.rng)
        learner.measured = examples.sample(_MEASURED_ROWS)
        if problem.watched:
            learner.watched = scaler.examples(*problem.watched, stack.values.dtype).sample(_MEASURED_ROWS)
        return learner

    def _fresh(self, problem: Problem, hidden: tuple[int, ...]) -> Stack:
        stack = Stack((len(self.scaler.used), *hidden, problem.targets.shape[1]))
        rng = self.trainer.rng
        for layer in stack.layers:
            layer[:] = rng.normal(0, layer.shape[2] ** -0.5, layer.shape)
            layer[..., -1] = rng.normal(0, _BIAS_SPREAD, layer.shape[1])
        stack.layers[0][..., :-1] *= self.scaler.used
        stack.layers[-1] *= _OUTPUT_SPREAD
        stack.layers[-1][..., -1] = constant_sums(self.scaler.outputs.apply(problem.targets), problem.output)
        return stack

    def _resuming_rates(self, stack: Stack, problem: Problem) -> Array:
        """Shorter steps where they move the output most: from large inputs, or before large weights."""
        rates = stack.zeros()
        loudness = [np.linalg.norm(layer[0, :, :-1], axis=0) for layer in stack.layers[1:]]
        for layer, after in zip(rates.layers, [*loudness, np.ones(1)], strict=True):
            layer[0] = 1 / (after.clip(1)[:, None] * math.sqrt(layer.shape[2]))
        scaled = self.scaler.scaled(spaced(problem.inputs))
        rates.layers[0][..., :-1] /= np.sqrt(np.square(scaled).mean(axis=0)).clip(1)
        return rates.values
