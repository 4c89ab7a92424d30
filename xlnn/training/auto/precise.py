"""The candidate for data with next to no noise, such as a simulation's results."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.auto.features import Basis
from xlnn.training.auto.joining import Matrices, followed_by, output_sums
from xlnn.training.auto.logarithm import Logarithm
from xlnn.training.auto.marquardt import Marquardt
from xlnn.training.auto.study import EXACT, Study, rows_of, sample_of
from xlnn.training.auto.trainer import Trainer
from xlnn.training.history import Epoch, epochs_in
from xlnn.training.loop import Activity
from xlnn.training.problem import Problem
from xlnn.training.settings import Settings
from xlnn.training.stack import Stack, weight_count

_HIDDEN, _MOST_WEIGHTS, _MOST_OUTPUTS = (12, 12), 520, 6
_LOW_NOISE = 0.05
"""The share of the variance left unexplained under which this candidate is tried."""
_FEWEST_ROWS, _SEARCH_ROWS, _FINAL_ROWS = 50, 1000, 2000
_ROUNDS, _ROUND_EPOCHS, _FINAL_EPOCHS = 8, 30, 250
_PROGRESS, _CLEAR_WIN = 0.8, 0.4
"""The shares of squared error that a round must get under to go on, and the whole search to be chosen."""
_HEADROOM = 1000


@dataclass(frozen=True, eq=False)
class Precise:
    basis: Basis
    logarithm: Logarithm | None
    stack: Stack
    history: tuple[Epoch, ...] = ()
    remarks: tuple[str, ...] = ()
    networks: int = 1

    @classmethod
    def beating(
        cls, misses: Floats, study: Study, basis: Basis, trainer: Trainer, activity: Activity
    ) -> Self | None:
        """A network that clearly beats these held-out squared errors on one fold, if one is found."""
        rows, outputs = study.problem.targets.shape
        sizes = (len(study.frame.used), *_HIDDEN, outputs)
        affordable = weight_count(sizes) <= _MOST_WEIGHTS and outputs <= _MOST_OUTPUTS
        suits = study.frame.output.is_regression and EXACT < misses.mean() / outputs < _LOW_NOISE
        if not (affordable and suits and rows >= _FEWEST_ROWS):
            return None
        logarithm = Logarithm.suiting(study.problem, study.frame.outputs, shift=0, headroom=_HEADROOM)
        forms = [None, logarithm] if logarithm else [None]
        best, least = None, _CLEAR_WIN * misses[study.folds == 0].mean()
        for place, form in enumerate(forms):
            start = cls(basis, form, _starting_stack(sizes, study, trainer.rng))
            found, miss = start._searched(study, trainer, activity.part(place, len(forms)))
            if miss < least:
                best, least = found, miss
        return best

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        fresh = replace(self, stack=self.stack.copy())
        learner = fresh._learner(sample_of(problem, _FINAL_ROWS, trainer.rng))
        return fresh._trained(learner, _FINAL_EPOCHS, trainer, activity)

    def matrices(self) -> Matrices:
        first, *later = self._on_inputs()
        return [self.basis.without_steps(first), *later]

    def _on_inputs(self) -> Matrices:
        network = [layer[0] for layer in self.stack.layers]
        return followed_by(network, self.logarithm.undoing) if self.logarithm else network

    def _searched(self, study: Study, trainer: Trainer, activity: Activity) -> tuple[Self, float]:
        held_out = study.folds == 0
        learner = self._learner(sample_of(rows_of(study.problem, ~held_out), _SEARCH_ROWS, trainer.rng))
        test = replace(study, problem=rows_of(study.problem, held_out))
        scaled, latest, miss = study.frame.scaled(test.problem.inputs), self, np.inf
        for place in range(_ROUNDS):
            latest = latest._trained(learner, _ROUND_EPOCHS, trainer, activity.part(place, _ROUNDS))
            before, miss = miss, test.misses(output_sums(self._on_inputs(), scaled)).mean()
            if miss > _PROGRESS * before:
                break
        return latest, miss

    def _learner(self, problem: Problem) -> Marquardt:
        frame = self.basis.frame
        targets = (self.logarithm or frame.outputs).apply(problem.targets)
        return Marquardt(self.stack, frame.scaled(problem.inputs), targets)

    def _trained(self, learner: Marquardt, epochs: int, trainer: Trainer, activity: Activity) -> Self:
        activity = replace(activity, epochs_before=epochs_in(self.history), gap=5)
        return replace(
            self, history=self.history + trainer.run(learner, Settings(epochs, step=1), activity).history
        )


def _starting_stack(sizes: tuple[int, ...], study: Study, rng: np.random.Generator) -> Stack:
    stack = Stack(sizes, dtype=np.float64)
    for layer in stack.layers:
        layer[:] = rng.normal(0, 0.5 / np.sqrt(layer.shape[2]), layer.shape)
    stack.layers[0][..., :-1] *= study.frame.used
    return stack
