"""Recipe auto: a search among candidates, or one plain network where the user has decided its shape."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.model import Network, is_designed
from xlnn.options import TrainOptions
from xlnn.training.auto import single
from xlnn.training.auto.blend import Blend, refit, with_process
from xlnn.training.auto.distillation import Student
from xlnn.training.auto.ensemble import Ensemble
from xlnn.training.auto.families import DETAILED, FAMILIES, LINEAR, SPARSE, WIDE_FAMILIES, Basis, Family
from xlnn.training.auto.growth import Growth
from xlnn.training.auto.linear import LinearModel, ResidualEnsemble, has_trend
from xlnn.training.auto.precise import Precise
from xlnn.training.auto.quadratic import Quadratic
from xlnn.training.auto.trainer import Trainer
from xlnn.training.auto.validation import EXACT, CrossValidation, blend_shares
from xlnn.training.control import Control
from xlnn.training.loop import Activity
from xlnn.training.problem import Fit, Problem
from xlnn.training.scaling import Scaler

_PROCESS_SHARE = 0.2
_FAMILIES_SHARE = 0.5
_PRECISE_SHARE = 0.55
_SEARCH_SHARE = 0.65
"""The shares of a fit that are done when each part of the search ends."""
_LEAST_GAIN = 0.005
"""The share of the linear candidate's squared error that a blend must take off."""
_COPYING_ERROR = 1e-6
"""A network's copy of a process adds about this share of the variance to its error, or more."""
_ROWS_FOR_DETAIL = 100
"""From so many rows, the detailed family is among the first to run beside a Gaussian process."""
_MOST_SOLVED_INPUTS = 1000
"""Solving for a line takes work as the cube of the inputs. With more, the line is trained."""
_CLOSE_FIT = 0.01
"""The share of the variance that a line through very few rows may leave unexplained."""
_CLOSE_QUADRATIC = 0.2
"""The same for a quadratic, which must also bend by more than chance."""


def fit(problem: Problem, options: TrainOptions, control: Control, start: Network | None) -> Fit:
    specs = options.specs()
    given = {
        name: value for name, value in options.given().items() if specs[name].changeable or name == "hidden"
    }
    trainer = Trainer(given, control, np.random.default_rng(options.seed))
    cv = CrossValidation.of(problem, trainer.rng, Scaler.resuming(start, problem) if start else None)
    if start is None and "hidden" not in given and "epochs" not in given:
        found = _search(cv, trainer) if cv.can_validate else _close_fit(cv, trainer)
        if found:
            return refit(found, problem, trainer, start=_SEARCH_SHARE)
    return single.fit(problem, cv, trainer, start)


def _search(cv: CrossValidation, trainer: Trainer) -> Blend:
    """Try every candidate that suits the rows, and blend the best."""
    trainer.control.checkpoint(f"Trying {LINEAR.name}", 0)
    basis = Basis(cv)
    linear = _linear(cv, basis, trainer)
    student = _student(linear, cv, basis, trainer)
    candidates: list[LinearModel | Ensemble | ResidualEnsemble | Student] = [linear]
    # Held-out corners of a factorial design cannot show that a network goes astray between the levels.
    tries_networks = not (student and _is_factorial(cv.problem))
    if tries_networks:
        candidates += _ensembles(linear, student, cv, basis, trainer)
    held_out = [candidate.held_out for candidate in candidates]
    shares = blend_shares(held_out, cv.squared_errors, _LEAST_GAIN)[:, None]
    if student:
        shares = with_process(shares[:, 0], held_out, student.held_out, cv)
        candidates = [*candidates, student]
        held_out = [*held_out, student.held_out]
    sums = (shares[:, None] * held_out).sum(axis=0)
    order = np.argsort(-shares.sum(axis=1), kind="stable")[: shares.any(axis=1).sum()]
    chosen = tuple(candidates[index] for index in order)
    blend = Blend(basis, chosen, shares[order], cv.errors_by_output(sums), has_trend(linear, cv))
    if trainer.tuned:
        return blend

    activity = Activity("Trying a precise fit", _FAMILIES_SHARE, _PRECISE_SHARE)
    errors = cv.squared_errors(sums) + (_COPYING_ERROR if student in chosen else 0)
    if tries_networks and (precise := Precise.beating(errors, cv, basis, trainer, activity)):
        return Blend(basis, (precise,), np.ones((1, 1)), np.zeros(sums.shape[1]))
    if not (student or trainer.control.finishing) and Growth.suits(cv, basis, linear.held_out, sums):
        trend = linear.layer if isinstance(linear, LinearModel) and blend.keeps_trend else None
        activity = Activity("Trying a large network", _PRECISE_SHARE, _SEARCH_SHARE)
        return replace(blend, growth=Growth.beating(sums, trend, cv, trainer, activity))
    return replace(blend, quadratic=Quadratic.rivalling(blend.errors, cv))


def _close_fit(cv: CrossValidation, trainer: Trainer) -> Blend | None:
    """For rows too few to search on: a line or a quadratic, if it all but passes through them."""
    if not _is_solvable(cv.problem, trainer):
        return None
    basis = Basis(cv)
    line = LinearModel.through(cv, basis)
    errors = cv.errors_by_output(line.held_out)
    quadratic = Quadratic.rivalling(np.full(len(errors), _CLOSE_QUADRATIC), cv)
    if errors.sum() < _CLOSE_FIT or (quadratic and quadratic.is_alone):
        return Blend(basis, (line,), np.ones((1, 1)), errors, quadratic=quadratic)
    return None


def _is_solvable(problem: Problem, trainer: Trainer) -> bool:
    """Whether a linear model can be solved for exactly. That would ignore any hyperparameter."""
    suits = problem.output.is_regression and problem.inputs.shape[1] <= _MOST_SOLVED_INPUTS
    return suits and not np.isnan(problem.targets).any() and not trainer.tuned


def _is_factorial(problem: Problem) -> bool:
    """Whether the rows are an experiment that sets each input to a few levels."""
    return problem.output.is_regression and is_designed(problem.inputs, share=1)


def _linear(cv: CrossValidation, basis: Basis, trainer: Trainer) -> LinearModel | Ensemble:
    if _is_solvable(cv.problem, trainer):
        return LinearModel.search(cv, basis)
    return Ensemble.search(LINEAR, cv, basis, trainer, Activity(end=0))


def _student(
    linear: LinearModel | Ensemble, cv: CrossValidation, basis: Basis, trainer: Trainer
) -> Student | None:
    is_exact = cv.squared_errors(linear.held_out).mean() < EXACT
    if is_exact or trainer.tuned or trainer.control.finishing or not Student.suits(cv.problem, basis):
        return None
    return Student.taught(
        cv, has_trend(linear, cv), trainer, Activity("Trying a Gaussian process", end=_PROCESS_SHARE)
    )


def _ensembles(
    linear: LinearModel | Ensemble,
    student: Student | None,
    cv: CrossValidation,
    basis: Basis,
    trainer: Trainer,
) -> list[Ensemble | ResidualEnsemble]:
    """An ensemble of each family. Beside a Gaussian process, most only add time unless the first beat it."""

    def trained(families: Sequence[Family], activity: Activity) -> list[Ensemble | ResidualEnsemble]:
        return [
            _try(family, linear, cv, basis, trainer, activity.part(index, len(families)))
            for index, family in trainer.control.until_finished(enumerate(families))
        ]

    activity = Activity("Trying other networks", _PROCESS_SHARE if student else 0, _FAMILIES_SHARE)
    if not student:
        return trained(WIDE_FAMILIES if basis.is_wide else FAMILIES, activity)
    first = (SPARSE, DETAILED) if len(cv.folds) >= _ROWS_FOR_DETAIL else (SPARSE,)
    found = trained(first, activity.part(0, 2))
    to_beat = cv.squared_errors(student.held_out).mean()
    if any(cv.squared_errors(ensemble.held_out).mean() < to_beat for ensemble in found):
        found += trained([family for family in FAMILIES if family not in first], activity.part(1, 2))
    return found


def _try(
    family: Family,
    linear: LinearModel | Ensemble,
    cv: CrossValidation,
    basis: Basis,
    trainer: Trainer,
    activity: Activity,
) -> Ensemble | ResidualEnsemble:
    if isinstance(linear, LinearModel) and not family.logarithm and has_trend(linear, cv):
        return ResidualEnsemble.search(linear, family, cv, trainer, activity)
    return Ensemble.search(family, cv, basis, trainer, activity)
