"""Blending candidates by their held-out errors, and making one network of the blend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import Protocol, Self

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.model import Network
from xlnn.training.auto.compaction import MOST_DRAWS, compacted
from xlnn.training.auto.distillation import Student, inverse_error_shares
from xlnn.training.auto.families import Basis
from xlnn.training.auto.growth import Growth
from xlnn.training.auto.precise import Precise
from xlnn.training.auto.pruning import is_plausible, probe_rows, rows_beyond
from xlnn.training.auto.quadratic import Quadratic
from xlnn.training.auto.trainer import Trainer
from xlnn.training.auto.validation import EXACT, CrossValidation
from xlnn.training.history import Epoch
from xlnn.training.loop import Activity
from xlnn.training.problem import Fit, Outcome, Problem

_LEAST_GAP = 0.02
"""A process is no news if its mean squared difference from a line is under this share of the line's error."""
_CLEAR_LOSS = 1.5
"""A process with so many times the others' squared error is dropped, given enough rows to tell."""
_TELLING_ROWS = 250

_REFINING_SHARE = 0.3
"""Of the work that is left after the search."""
_MOST_MAGNIFICATION = 30
"""For pruning, of a target with little noise beside a noisy one."""


class Candidate(Protocol):
    """A model that the search compares with others, and can blend with them."""

    @property
    def history(self) -> tuple[Epoch, ...]: ...

    @property
    def remarks(self) -> tuple[str, ...]: ...

    @property
    def network_count(self) -> int:
        """How many networks with hidden layers it holds."""

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        """The candidate after learning from every row."""

    def as_network(self) -> Network:
        """One bare network on the scaled inputs and the steps. A student's is on the inputs alone."""


def with_process(shares: Floats, held_out: Sequence[Floats], process: Floats, cv: CrossValidation) -> Floats:
    """(candidates + 1, outputs). The shares, and one more for the Gaussian process.

    A linear model stays alone where the process is nearly the same.
    """
    others = np.tensordot(shares, held_out, axes=1)
    output = cv.scaler.output
    gaps = np.square(output.apply(process) - output.apply(others))
    gaps = gaps.sum(axis=0, where=~np.isnan(cv.problem.targets)) / len(gaps)
    figures = np.column_stack([gaps, cv.errors_by_output(others), cv.errors_by_output(process)])
    if not output.is_regression:  # classes are judged together
        figures[:] = figures.sum(axis=0)
    given = np.array([inverse_error_shares(errors)[1] for _, *errors in figures])
    gaps, before, own = figures.T
    given[(shares[0] == 1) & (gaps < _LEAST_GAP * before)] = 0
    given[(len(others) >= _TELLING_ROWS) & (own > _CLEAR_LOSS * before)] = 0
    return np.vstack([np.outer(shares, 1 - given), given])


@dataclass(frozen=True, eq=False)
class Blend:
    """The candidates that a search chose, and their shares."""

    basis: Basis
    chosen: tuple[Candidate, ...]
    """The candidates, from the largest share down."""
    shares: Floats
    """(candidates, 1 or outputs)"""
    errors: Floats
    """(outputs,). The blend's mean squared errors on held-out rows."""
    keeps_trend: bool = False
    """Whether a line in it continues beyond the rows."""
    quadratic: Quadratic | None = None
    """It takes its share from all the candidates alike."""
    growth: Growth | None = None
    """The large network that takes the blend's place."""


def refit(blend: Blend, problem: Problem, trainer: Trainer, start: float) -> Fit:
    """Let the chosen candidates learn from every row, and make one network of them."""
    control = trainer.control
    scaler = blend.basis.scaler
    if blend.quadratic and blend.quadratic.is_alone:
        return Fit(
            scaler.network(blend.quadratic.network), (), Outcome("auto", "quadratic", control.finishing)
        )
    refining = Activity("Refining the best", start, start + _REFINING_SHARE * (1 - start))
    chosen = list(blend.chosen)
    for index, candidate in control.until_finished(enumerate(blend.chosen)):
        chosen[index] = candidate.refitted(problem, trainer, refining.part(index, len(chosen)))
    blend = replace(blend, chosen=tuple(chosen))
    network = Network.add(_parts(blend))

    if blend.growth and not control.finishing:
        growth = blend.growth.taught(network, problem, trainer, Activity("Growing", refining.end))
        if not control.finishing:
            return Fit(scaler.network(growth.as_network()), growth.history, Outcome("auto", "grown"))
    if network.hidden and not isinstance(chosen[0], Precise):
        network = _condensed(
            network, blend, problem, trainer, Activity("Making the network smaller", refining.end)
        )
    history = next((candidate.history for candidate in chosen if candidate.history), ())
    remarks = next((candidate.remarks for candidate in chosen if candidate.remarks), ())
    outcome = _outcome(chosen, network, control.finishing)
    if blend.quadratic:
        network = blend.quadratic.beside(network)
        outcome = replace(outcome, kind="blend", has_quadratic=True)
    return Fit(scaler.network(network), history, outcome, remarks)


def _parts(blend: Blend) -> list[Network]:
    """Networks on the scaled inputs that add up to the blend: a student, and then the rest on their steps."""
    is_student = np.array([isinstance(candidate, Student) for candidate in blend.chosen])

    def total(is_included: Mask) -> Network:
        networks = [candidate.as_network() for candidate in compress(blend.chosen, is_included)]
        return Network.add(networks, blend.shares[is_included])

    parts = []
    if is_student.any():
        parts.append(total(is_student))
    if not is_student.all():
        parts.append(blend.basis.steps.feeding(total(~is_student)))
    return parts


def _condensed(
    wide: Network, blend: Blend, problem: Problem, trainer: Trainer, activity: Activity
) -> Network:
    """A small network that predicts nearly what the wide one does."""
    scaler = blend.basis.scaler
    rng = trainer.rng
    errors = blend.errors + EXACT
    # A target with little noise is magnified, or it would take on as much error as a noisy one can bear.
    gains = np.sqrt(errors.max() / errors).clip(1, _MOST_MAGNIFICATION if scaler.output.is_regression else 1)
    wide = wide.times(gains)
    error = float(blend.errors @ np.square(gains))

    student = next((candidate for candidate in blend.chosen if isinstance(candidate, Student)), None)
    turns = count()
    others = _parts(blend)[1 if student else 0 :]

    def draw() -> tuple[Floats, Floats]:
        """Probe rows and the blend's sums, with the processes themselves in place of their copy."""
        trainer.report(activity.name, activity.part(next(turns), MOST_DRAWS + 1).start)
        rows = scaler.scaled(probe_rows(problem, rng))
        sums = sum((part.sums(rows) for part in others), np.zeros((len(rows), len(gains))))
        if student:
            sums += blend.shares[blend.chosen.index(student)] * student.teachers.sums(rows)
        is_kept = is_plausible(sums, scaler, problem)
        far = rows_beyond(rows[is_kept], rng) if blend.keeps_trend else rows[:0]
        return np.vstack([rows[is_kept], far]), np.vstack([gains * sums[is_kept], wide.sums(far)])

    return compacted(wide, draw, scaler.output, error, rng).times(1 / gains)


def _outcome(chosen: list[Candidate], network: Network, interrupted: bool) -> Outcome:
    networks = sum(candidate.network_count for candidate in chosen)
    processes = sum(isinstance(candidate, Student) for candidate in chosen)
    lines = sum(candidate.network_count == 0 for candidate in chosen) - processes
    outcome = Outcome("auto", "blend", interrupted, networks, processes, lines)
    if not network.hidden:
        return replace(outcome, kind="linear")
    if isinstance(chosen[0], Precise):
        return replace(outcome, kind="precise")
    return outcome
