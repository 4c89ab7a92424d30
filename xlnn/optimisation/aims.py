"""The one description of goals and conditions, whether they were typed or filled into the form."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from xlnn.arrays import Floats
from xlnn.model import Coding, Task
from xlnn.values import as_text


class Term(NamedTuple):
    """A column times a weight. With a label, it is 1 where an input has it, or a class's probability."""

    column: int
    """Its index among the inputs, or among the targets."""
    is_target: bool = False
    label: int | None = None
    weight: float = 1.0

    def name(self, coding: Coding) -> str:
        if self.is_target:
            target = coding.targets[self.column]
            if self.label is None:
                return target.name
            return f"P({target.name}={as_text(target.labels[self.label])})"
        column = coding.inputs[self.column]
        return column.name if self.label is None else f"{column.name}={as_text(column.value_of(self.label))}"

    def values(self, coding: Coding, settings: Floats, outputs: Floats) -> Floats:
        if not self.is_target:
            own = settings[:, self.column]
            return own if self.label is None else np.asarray(own == self.label, float)
        if self.label is not None and coding.task is Task.MANY_CLASSES:
            return outputs[..., self.label]
        return 1 - outputs[..., self.column] if self.label == 0 else outputs[..., self.column]


@dataclass(frozen=True)
class Quantity:
    """A weighted sum of columns. Most have just one."""

    terms: tuple[Term, ...]
    name: str = field(compare=False)

    @classmethod
    def of(cls, coding: Coding, *terms: Term) -> Self:
        words = []
        for term in terms:
            factor = "" if abs(term.weight) == 1 else f"{as_text(abs(term.weight))}*"
            words += ["-" if term.weight < 0 else "+", factor + term.name(coding)]
        return cls(terms, " ".join(words).removeprefix("+ "))

    @property
    def is_predicted(self) -> bool:
        return any(term.is_target for term in self.terms)

    @property
    def lone_term(self) -> Term | None:
        """Its term, if it is one column as it stands."""
        first, *others = self.terms
        return None if others or first.weight != 1 else first

    def values(self, coding: Coding, settings: Floats, outputs: Floats) -> Floats:
        """(..., rows) from settings, (rows, inputs), and their outputs, (..., rows, outputs).

        A setting holds each input's number, or its label's index.
        """
        total = np.zeros(outputs.shape[:-1])
        for term in self.terms:
            total += term.weight * term.values(coding, settings, outputs)
        return total


class Sense(StrEnum):
    MAX = "as high as possible"
    MIN = "as low as possible"
    NEAR = "close to"


@dataclass(frozen=True)
class Goal:
    quantity: Quantity
    sense: Sense
    value: float = 0.0
    """What to be close to."""

    def __str__(self) -> str:
        value = f" {as_text(self.value)}" if self.sense is Sense.NEAR else ""
        return f"{self.quantity.name} {self.sense}{value}"

    def losses(self, values: Floats) -> Floats:
        """The lower, the better the quantity's values meet the goal."""
        if self.sense is Sense.NEAR:
            return np.abs(values - self.value)
        return -values if self.sense is Sense.MAX else values


@dataclass(frozen=True)
class Condition:
    quantity: Quantity
    text: str
    """How messages and the sheet name it."""
    low: float = -math.inf
    high: float = math.inf

    @property
    def is_equation(self) -> bool:
        return self.low == self.high


@dataclass(frozen=True)
class Aims:
    goals: tuple[Goal, ...] = ()
    conditions: tuple[Condition, ...] = ()
