"""The search that runs when the user leaves the layers and the epochs to xlnn."""

from functools import partial

import numpy as np

from xlnn.training.auto.blend import shares_of
from xlnn.training.auto.committee import Committee
from xlnn.training.auto.families import FAMILIES, LINEAR, WIDE_FAMILIES, Family
from xlnn.training.auto.features import Basis
from xlnn.training.auto.parallel import run_all, workers_for
from xlnn.training.auto.plan import Plan
from xlnn.training.auto.precise import Precise
from xlnn.training.auto.ridge import Ridge
from xlnn.training.auto.study import Study
from xlnn.training.auto.trainer import Trainer
from xlnn.training.auto.trend import Trended, has_trend
from xlnn.training.loop import Activity
from xlnn.training.problem import Problem

SEARCH_SHARE = 0.8
_FAMILIES_SHARE = 0.7
_MOST_SOLVED_INPUTS, _CLOSE_FIT = 1000, 0.01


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


def _is_solvable(problem: Problem, trainer: Trainer) -> bool:
    """Whether a linear model can be solved for exactly. That would ignore any hyperparameter."""
    suits = problem.output.is_regression and problem.inputs.shape[1] <= _MOST_SOLVED_INPUTS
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
