"""The search that runs when the user leaves the layers and the epochs to xlnn."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from xlnn.arrays import Floats
from xlnn.network.activations import Output
from xlnn.network.form import Network
from xlnn.training import wording
from xlnn.training.auto.blend import shares_of
from xlnn.training.auto.candidate import Candidate, Trainer
from xlnn.training.auto.committee import Committee
from xlnn.training.auto.families import FAMILIES, LINEAR, WIDE_FAMILIES, Family
from xlnn.training.auto.features import Basis
from xlnn.training.auto.joining import on_inputs, side_by_side
from xlnn.training.auto.parallel import run_all, workers_for
from xlnn.training.auto.precise import Precise
from xlnn.training.auto.pruning import probe_rows, pruned
from xlnn.training.auto.ridge import Ridge
from xlnn.training.auto.study import Study
from xlnn.training.auto.trend import Trended, has_trend
from xlnn.training.examples import spaced
from xlnn.training.loop import Activity
from xlnn.training.problem import Fit, Problem
from xlnn.training.stack import Stack

SEARCH_SHARE = 0.8
_FAMILIES_SHARE = 0.7
_MOST_SOLVED_INPUTS, _CLOSE_FIT = 1000, 0.01
_MOST_WEIGHTS, _MOST_WEIGHTS_AN_INPUT = 20_000, 128
_PRUNING_COST = 0.006
"""The share that pruning may add to the squared error."""
_FEWEST_ROWS_TO_REUSE, _MOST_NEW_ROWS, _MOST_OUTSIDE = 750, 0.5, 0.02


@dataclass(frozen=True, eq=False)
class Plan:
    basis: Basis
    chosen: tuple[Candidate, ...]
    """The one with the largest share first."""
    shares: Floats
    miss: float
    """The blend's mean squared error on held-out rows."""
    rows: int

    def serves(self, problem: Problem) -> bool:
        """Whether these rows are enough like the ones searched for the chosen networks to learn on."""
        inputs = spaced(problem.inputs)
        enough = self.rows >= max(
            _FEWEST_ROWS_TO_REUSE, min(len(problem.inputs), 10_000) / (1 + _MOST_NEW_ROWS)
        )
        if not enough or inputs.shape[1] != len(self.basis.low):
            return False
        return bool(
            ((inputs < self.basis.low) | (inputs > self.basis.high)).mean(axis=0).max() <= _MOST_OUTSIDE
        )


def search(study: Study, trainer: Trainer) -> Plan:
    trainer.control.checkpoint(f"Trying {LINEAR.name}", 0)
    basis, rows = Basis(study), len(study.folds)
    linear = _linear(study, basis, trainer)
    candidates: list[Ridge | Committee | Trended] = [linear]
    if not trainer.control.finishing:
        families = WIDE_FAMILIES if basis.is_wide else FAMILIES
        tasks = [partial(_try, family, linear, study, basis) for family in families]
        activity = Activity("Trying other networks", end=_FAMILIES_SHARE)
        candidates += run_all(tasks, trainer, activity, workers_for(rows * basis.width))
    held_out = [candidate.held_out for candidate in candidates]
    shares = shares_of(held_out, study)
    misses = study.misses(np.tensordot(shares, held_out, axes=1))
    activity = Activity("Trying a precise fit", _FAMILIES_SHARE, SEARCH_SHARE)
    if not trainer.tuned and (precise := Precise.beating(misses, study, basis, trainer, activity)):
        return Plan(basis, (precise,), np.ones(1), 0, rows)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    return Plan(basis, tuple(candidates[place] for place in order), shares[order], misses.mean(), rows)


def close_line(study: Study, trainer: Trainer) -> Plan | None:
    """For rows too few to search on: a linear model, if it all but passes through them."""
    if not _is_solvable(study.problem, trainer):
        return None
    basis = Basis(study)
    line = Ridge.through(study, basis)
    miss = study.misses(line.held_out).mean()
    return Plan(basis, (line,), np.ones(1), miss, len(study.folds)) if miss < _CLOSE_FIT else None


def carry_out(plan: Plan, problem: Problem, trainer: Trainer, start: float) -> Fit:
    """Let the chosen candidates learn from every row, and make one small network of them."""
    frame, tasks = plan.basis.frame, [partial(candidate.refitted, problem) for candidate in plan.chosen]
    workers = workers_for(len(problem.inputs) * plan.basis.width)
    chosen = run_all(tasks, trainer, Activity("Refining the best", start), workers)
    matrices = on_inputs(side_by_side([each.matrices() for each in chosen], plan.shares), plan.basis.steps)
    if len(matrices) > 1 and not isinstance(chosen[0], Precise):
        scaled = frame.scaled(probe_rows(problem, trainer.rng))
        most = max(_MOST_WEIGHTS, _MOST_WEIGHTS_AN_INPUT * len(frame.used))
        matrices = pruned(matrices, scaled, frame.output, _PRUNING_COST * plan.miss, most)
    network = frame.network(Stack.of(matrices).fold())
    history = max((each.history for each in chosen), key=bool)
    remarks = max((each.remarks for each in chosen), key=bool)
    return Fit(network, history, _summary(chosen, network, trainer.control.finishing), remarks, plan)


def _is_solvable(problem: Problem, trainer: Trainer) -> bool:
    """Whether a linear model can be solved for exactly. That would ignore any hyperparameter."""
    suits = problem.output is Output.LINEAR and problem.inputs.shape[1] <= _MOST_SOLVED_INPUTS
    return suits and not np.isnan(problem.targets).any() and not trainer.tuned


def _linear(study: Study, basis: Basis, trainer: Trainer) -> Ridge | Committee:
    if _is_solvable(study.problem, trainer):
        return Ridge.search(study, basis)
    return Committee.search(LINEAR, study, basis, trainer, Activity(end=0))


def _try(
    family: Family,
    linear: Ridge | Committee,
    study: Study,
    basis: Basis,
    trainer: Trainer,
    activity: Activity,
) -> Committee | Trended:
    if isinstance(linear, Ridge) and not family.logarithm and has_trend(linear, study):
        return Trended.search(linear, family, study, trainer, activity)
    return Committee.search(family, study, basis, trainer, activity)


def _summary(chosen: list[Candidate], network: Network, interrupted: bool) -> str:
    size = f"a network of {wording.counted(sum(network.hidden), 'hidden neuron')}"
    if not network.hidden:
        reason = "the best so far" if interrupted else "as no network with hidden layers did clearly better"
        return f"Recipe auto chose a linear model, {reason}."
    if isinstance(chosen[0], Precise):
        return f"Recipe auto found next to no noise, and fitted {size} very closely."
    networks = sum(each.networks for each in chosen)
    best = f"its best {networks} networks" if networks > 1 else "its best network"
    linear = " and a linear model" * any(not each.networks for each in chosen)
    return f"Recipe auto condensed {best}{linear} into {size}."
