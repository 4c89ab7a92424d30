"""What the job asks of a recipe, and the recipe of one network: auto, classic or n42."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from xlnn.model import Coding, Encoding, Network, Output, Predictor, Scaling
from xlnn.options import TrainOptions
from xlnn.plan import Plan, Split, with_calendar
from xlnn.training.algorithms import fit_network
from xlnn.training.control import Control
from xlnn.training.cores import Core, Task, cores_for, run_tasks
from xlnn.training.logarithm import bias_factors
from xlnn.training.monotone import with_directions
from xlnn.training.problem import Fit, Problem
from xlnn.training.signs import coded_directions
from xlnn.training.small_groups import fit_logarithm, with_small_groups_right
from xlnn.values import cell_precision

ALL_ROWS = "Training on all rows"
_NEGLIGIBLE_BIAS = 0.01


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model that was fitted to the training rows of a split."""

    split: Split
    predictor: Predictor
    fit: Fit | None
    """The training of its network, unless all of it was solved for."""
    free: Predictor | None = None
    """If the predictor keeps to directions, the one that it was copied from."""


class Recipe(Protocol):
    def tested(self, splits: Sequence[Split]) -> list[Fitted]:
        """The model to test on each split. When told to finish, on some of them."""

    def final(self, tested: Fitted | None, attempt: int = 0) -> Fitted:
        """The model to save: like the tested one, but fitted to all rows. It may be the tested one itself."""


def predictor_of(coding: Coding, network: Network, options: TrainOptions) -> Predictor:
    threshold = cell_precision(options.threshold or Predictor.threshold)
    return Predictor(coding, network, options.unknown == "typical", threshold)


def testing_tasks(splits: Sequence[Split], fit: Callable[[Split, Core], Fitted]) -> list[Task[Fitted]]:
    if len(splits) == 1:
        return [Task("Training and testing", partial(fit, splits[0]))]
    return [
        Task(f"Testing, part {number} of {len(splits)}", partial(fit, split))
        for number, split in enumerate(splits, 1)
    ]


@dataclass(eq=False)
class NetworkRecipe:
    """One network, trained by the algorithm that the options name, in the same way for every split."""

    plan: Plan
    control: Control
    saved: Predictor | None = None
    """The one that goes on training."""
    _whole: Fitted | None = None
    """The fit to all rows that was made beside the tests."""

    def tested(self, splits: Sequence[Split]) -> list[Fitted]:
        tasks = testing_tasks(splits, self._fit)
        if self.plan.options.traits.searches:
            tasks.append(Task(ALL_ROWS, partial(self._fit, self.plan.splitter.whole())))
        dataset = self.plan.dataset
        self.control.begin_fit(self.plan.options)
        results = run_tasks(tasks, self.control, cores_for(len(dataset) * len(dataset.inputs)), end=1)
        self._whole = results.pop(len(splits), None)
        return [results[index] for index in sorted(results)]

    def final(self, tested: Fitted | None, attempt: int = 0) -> Fitted:
        """When told to finish, a network that was fitted to its end is kept over a half-fitted one."""
        if tested and not attempt:
            return self._whole or tested
        self.control.begin_stage(*((ALL_ROWS, 1, 1) if tested else ("Training", 0, 1)))
        fitted = self._fit(self.plan.splitter.whole(), lambda work: work(self.control), attempt)
        return tested if tested and self.control.finishing else fitted

    def _fit(self, split: Split, core: Core, attempt: int = 0) -> Fitted:
        options = replace(self.plan.options, seed=self.plan.options.seed + attempt)
        start = self.saved.network if self.saved else None
        encoding = Encoding.of(self._coding(split), self.plan.dataset, split.train, start)
        problem = self._problem(encoding, split)
        fit = core(partial(_fit_free, problem, options, start))

        def finished(network: Network) -> Predictor:
            network = encoding.completed(network)
            if options.traits.searches:
                network = _without_bias(network, encoding.coding, problem)
            return predictor_of(encoding.coding, network, options)

        free = None
        if self.plan.directions:
            free = finished(fit.network)
            directions = coded_directions(encoding.coding, self.plan.directions)
            fit = replace(
                fit, network=core(partial(with_directions, fit.network, problem, directions, options))
            )
        return Fitted(split, finished(fit.network), fit, free=free)

    def _coding(self, split: Split) -> Coding:
        dataset = self.plan.dataset
        if self.saved:
            return self.saved.coding.with_bounds_of(dataset)
        coding = Coding.fit(dataset, split.train)
        return (
            with_calendar(coding, dataset, self.plan.timeline, split.train) if self.plan.timeline else coding
        )

    def _problem(self, encoding: Encoding, split: Split) -> Problem:
        dataset = self.plan.dataset
        options = self.plan.options
        coding = encoding.coding
        chooses_nothing = not options.traits.searches or (options.hidden is not None and options.epochs)
        watched = None
        if chooses_nothing and len(split.test):
            watched = coding.inputs_of(dataset, split.test), coding.targets_of(dataset, split.test)
        return Problem(
            inputs=encoding.inputs,
            targets=coding.targets_of(dataset, split.train),
            output=coding.output,
            groups=self.plan.validation_groups(split.train, coding),
            sources=coding.sources,
            labelled=any(isinstance(label, str) for target in coding.targets for label in target.labels),
            watched=watched,
        )


def _fit_free(problem: Problem, options: TrainOptions, start: Network | None, control: Control) -> Fit:
    """The network that keeps to no directions."""
    if start and start.output is Output.EXPONENTIAL:
        return fit_logarithm(problem, options, control, start)
    fit = fit_network(problem, options, control, start=start)
    if options.traits.searches and options.hidden is None and not start:
        return with_small_groups_right(fit, problem, options, control)
    return fit


def _without_bias(network: Network, coding: Coding, problem: Problem) -> Network:
    """The network with each never-negative output scaled so that its predictions add up to the answers.

    Clipping at zero raises their sum, and learning a long tail as logarithms lowers it.
    """
    is_scaled = np.array([(target.low, target.high) == (0, np.inf) for target in coding.targets])
    if not is_scaled.any():
        return network
    factors = bias_factors(coding.bounded(network.forward(problem.inputs)), problem.targets)
    is_scaled &= np.abs(factors - 1) > _NEGLIGIBLE_BIAS
    if not is_scaled.any():
        return network
    factors = np.where(is_scaled, factors, 1)
    outputs = Scaling(network.outputs.centre * factors, network.outputs.scale * factors)
    return replace(network, outputs=outputs.rounded())
