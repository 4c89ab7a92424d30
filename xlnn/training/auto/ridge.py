"""Linear regression with the penalty that does best on held-out rows, solved exactly."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.auto.features import Basis
from xlnn.training.auto.joining import Matrices, output_sums
from xlnn.training.auto.study import Study, rows_of
from xlnn.training.auto.trainer import Trainer
from xlnn.training.examples import chunks
from xlnn.training.frame import Frame
from xlnn.training.history import Epoch
from xlnn.training.loop import Activity
from xlnn.training.problem import Problem

_PENALTIES = np.array([1e-9, *np.logspace(-5, 4, 19)])


@dataclass(frozen=True, eq=False)
class Ridge:
    basis: Basis
    penalty: float
    layer: Floats
    held_out: Floats
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()
    networks: int = 0

    @classmethod
    def search(cls, study: Study, basis: Basis) -> Self:
        frame, problem = study.frame, study.problem
        parts = [_moments(rows_of(problem, rows), frame) for rows in study.held_out]
        sums = np.empty((len(_PENALTIES), *problem.targets.shape))
        for rows, part in zip(study.held_out, parts, strict=True):
            layers = _solve(sum(parts) - part, _PENALTIES)
            sums[:, rows] = frame.scaled(problem.inputs[rows]) @ layers[..., :-1].mT + layers[:, None, :, -1]
        best = int(np.argmin([study.misses(each).mean() for each in sums]))
        layer = _solve(np.sum(parts, axis=0), _PENALTIES[best : best + 1])[0]
        return cls(basis, _PENALTIES[best], layer, sums[best].copy())

    @classmethod
    def through(cls, study: Study, basis: Basis) -> Self:
        """Plain least squares, for rows too few to hold any out. `held_out` is then of the rows fitted."""
        layer = _solve(_moments(study.problem, study.frame), _PENALTIES[:1])[0]
        return cls(
            basis, _PENALTIES[0], layer, output_sums([layer], study.frame.scaled(study.problem.inputs))
        )

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        return replace(self, layer=_solve(_moments(problem, self.basis.frame), np.array([self.penalty]))[0])

    def missed(self, problem: Problem) -> Floats:
        """The scaled targets less the line's predictions."""
        frame = self.basis.frame
        parts = (frame.scaled(problem.inputs[part]) for part in chunks(*problem.inputs.shape))
        return frame.outputs.apply(problem.targets) - np.vstack(
            [output_sums([self.layer], part) for part in parts]
        )

    def matrices(self) -> Matrices:
        return [self.basis.without_steps(self.layer)]


def _moments(problem: Problem, frame: Frame) -> Floats:
    """The sums of products of 1, the inputs and the targets, with 1 and the inputs."""
    inputs = len(frame.used)
    moments = np.zeros((1 + inputs + problem.targets.shape[1], 1 + inputs))
    for part in chunks(*problem.inputs.shape):
        scaled = frame.scaled(problem.inputs[part])
        design = np.column_stack([np.ones(len(scaled)), scaled])
        moments += np.vstack([design.T @ design, frame.outputs.apply(problem.targets[part]).T @ design])
    return moments


def _solve(moments: Floats, penalties: Floats) -> Floats:
    """A layer for each penalty, (penalties, outputs, inputs + 1)."""
    means = moments[1:, 0] / moments[0, 0]
    inputs = moments.shape[1] - 1
    gram, cross = np.split(moments[1:, 1:] - np.outer(means, moments[0, 1:]), [inputs])
    variances, directions = np.linalg.eigh(gram)
    is_real = variances > 1e-12 * variances[-1]  # not the rounding error of collinear columns
    variances, directions = variances[is_real], directions[:, is_real]
    weights = (cross @ directions / (variances + penalties[:, None, None])) @ directions.T
    return np.concatenate([weights, (means[inputs:] - weights @ means[:inputs])[..., None]], axis=2)
