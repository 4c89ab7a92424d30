"""What a training algorithm is given, and what it gives back."""

from dataclasses import dataclass, replace
from typing import Literal, Protocol, Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.model import Network, Output
from xlnn.options import TrainOptions
from xlnn.training.control import Control
from xlnn.training.history import Epoch


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows that a network is to learn from."""

    inputs: Floats
    """(rows, coded inputs), unscaled"""
    targets: Floats
    """(rows, outputs): amounts, 0 or 1, or one-hot classes. NaN where one of several targets is blank."""
    output: Output
    """LINEAR for regression, else SIGMOID or SOFTMAX."""
    groups: Indices
    """(rows,). Rows with equal numbers never fall on both sides of a validation split."""
    sources: Indices
    """(coded inputs,). Coded inputs with equal numbers come from one column."""
    labelled: bool = False
    """Whether a two-class target is text, for which n42 trains a softmax."""
    watched: tuple[Floats, Floats] | None = None
    """Inputs and targets of held-out rows, only to show their cost when the recipe validates on none."""

    def take(self, rows: Indices | Mask) -> Self:
        return replace(self, inputs=self.inputs[rows], targets=self.targets[rows], groups=self.groups[rows])

    def sample(self, most: int, rng: np.random.Generator) -> Self:
        """At most so many rows, drawn at random and kept in order."""
        rows = len(self.inputs)
        return self if rows <= most else self.take(np.sort(rng.choice(rows, most, replace=False)))


@dataclass(frozen=True)
class Outcome:
    """How a network came about."""

    recipe: str
    kind: Literal["run", "linear", "precise", "quadratic", "blend", "grown"]
    """One run of the training loop, or what the search of recipe auto chose."""
    interrupted: bool = False
    """Whether the training was told to finish."""
    networks: int = 0
    """The networks with hidden layers among what the search chose."""
    processes: int = 0
    """The Gaussian processes among it."""
    lines: int = 0
    """The linear models among it."""
    has_quadratic: bool = False


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained network, and the record of its training."""

    network: Network
    """Its numbers are finite, and rounded to the digits that a cell keeps."""
    history: tuple[Epoch, ...]
    """Counted from 1, and thinned to a few hundred lines that include the last and every change."""
    outcome: Outcome
    remarks: tuple[str, ...] = ()
    """Sentences on what went wrong, such as a stall."""


class Algorithm(Protocol):
    def fit(self, problem: Problem, options: TrainOptions, control: Control, start: Network | None) -> Fit:
        """Train a network. `start` is a saved one to continue."""
