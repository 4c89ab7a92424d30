"""The folds on which a search compares its candidates, and the shares that their errors earn them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.model import Scaling
from xlnn.training.problem import Problem
from xlnn.training.scaling import Scaler, spaced, standard_scaling, varying

FOLDS = 5
EXACT = 1e-12
"""A mean squared error of scaled targets that is only rounding."""
_MOST_ROWS = 25_000
_MOST_NUMBERS = 2**24
"""Rows times inputs. A larger table is searched on a sample of its rows."""
_FEWEST_SAMPLED_ROWS = 5_000
"""A sample has so many rows, however wide the table."""
_FEWEST_ROWS = 10
_FEWEST_GROUPS = 3
"""With fewer rows or groups, none are held out."""
_PICKS = 8
"""The rounds of ensemble selection, so that shares are in eighths."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """A problem's rows in five folds, and the errors of predictions for them."""

    problem: Problem
    """All the rows, or a sample of a large table."""
    scaler: Scaler
    folds: Indices
    """(rows,). The fold in which each row is held out."""

    @classmethod
    def of(cls, problem: Problem, rng: np.random.Generator, scaler: Scaler | None = None) -> Self:
        affordable = min(_MOST_ROWS, _MOST_NUMBERS // problem.inputs.shape[1])
        sample = problem.sample(max(_FEWEST_SAMPLED_ROWS, affordable), rng)
        return cls(sample, scaler or _scaler(problem), _folds(sample, rng))

    @property
    def can_validate(self) -> bool:
        return len(self.folds) >= _FEWEST_ROWS and len(np.unique(self.problem.groups)) >= _FEWEST_GROUPS

    @property
    def held_out(self) -> Mask:
        """(folds, rows). Whether each fold holds each row out."""
        return np.asarray(self.folds == np.arange(FOLDS)[:, None])

    def out_of_fold(self, sums: Floats) -> Floats:
        """(rows, outputs) from (folds, outputs, rows): each row's sums from the member that held it out."""
        return sums[self.folds, :, np.arange(len(self.folds))].astype(np.float64)

    def squared_errors(self, sums: Floats) -> Floats:
        """(rows,). The squared error of scaled amounts, or of probabilities, that output sums give."""
        return np.asarray(self._squares(sums).sum(axis=1))

    def errors_by_output(self, sums: Floats) -> Floats:
        """(outputs,). Mean squared errors, which add up to the mean of `squared_errors`."""
        return np.asarray(self._squares(sums).mean(axis=0))

    def _squares(self, sums: Floats) -> Floats:
        squares = np.square(self.scaler.output.apply(sums) - self.scaler.outputs.apply(self.problem.targets))
        return np.where(np.isnan(squares), 0, squares)


def blend_shares(
    held_out: Sequence[Floats], squared_errors: Callable[[Floats], Floats], least_gain: float
) -> Floats:
    """Each candidate's share, by ensemble selection (Caruana et al.).

    The first stays alone unless the blend takes a standard error, and this share, off its squared error.
    """
    picks = np.zeros(len(held_out))
    total = np.zeros_like(held_out[0])
    for count in range(1, _PICKS + 1):
        best = int(np.argmin([squared_errors((total + sums) / count).mean() for sums in held_out]))
        picks[best] += 1
        total += held_out[best]
    first = squared_errors(held_out[0])
    gains = first - squared_errors(total / _PICKS)
    if gains.mean() <= max(least_gain * first.mean() + EXACT, gains.std() / np.sqrt(len(gains))):
        return np.eye(1, len(held_out)).ravel()
    return picks / _PICKS


def _scaler(problem: Problem) -> Scaler:
    """Standardises, but centres inputs on their medians, lest one wild value cost the others their digits."""
    inputs = Scaling(
        np.median(spaced(problem.inputs), axis=0), standard_scaling(problem.inputs).scale
    ).rounded()
    is_amount = problem.output.is_regression
    outputs = standard_scaling(problem.targets) if is_amount else Scaling.identity(problem.targets.shape[1])
    return Scaler(inputs, varying(problem.inputs), problem.output, outputs)


def _folds(problem: Problem, rng: np.random.Generator) -> Indices:
    """(rows,). Stratified folds: whole groups are dealt out at random, one class after another."""
    _, firsts, groups = np.unique(problem.groups, return_index=True, return_inverse=True)
    order = rng.permutation(len(firsts))
    if not problem.output.is_regression:
        order = order[np.lexsort(problem.targets[firsts[order]].T)]
    return (np.argsort(order) % FOLDS)[groups]
