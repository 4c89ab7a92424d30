"""What the search compares and blends."""

from typing import Protocol, Self

from xlnn.training.auto.joining import Matrices
from xlnn.training.auto.trainer import Trainer
from xlnn.training.history import Epoch
from xlnn.training.loop import Activity
from xlnn.training.problem import Problem


class Candidate(Protocol):
    @property
    def history(self) -> tuple[Epoch, ...]: ...

    @property
    def remarks(self) -> tuple[str, ...]: ...

    @property
    def networks(self) -> int:
        """How many networks with hidden layers it holds."""

    def refitted(self, problem: Problem, trainer: Trainer, activity: Activity) -> Self:
        """The candidate after learning from every row."""

    def matrices(self) -> Matrices:
        """One network on the scaled inputs and the steps."""
