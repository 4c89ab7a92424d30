"""A problem's rows as a stack takes them."""

import copy
import math
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from xlnn.arrays import Floats, Indices, Mask
from xlnn.training.stack import Array

_CHUNK_NUMBERS = 2**18
_MOST_KEPT_BYTES = 80_000_000


def chunks(rows: int, width: int) -> Iterator[slice]:
    """Runs of rows that are small enough to copy freely."""
    size = max(1, _CHUNK_NUMBERS // width)
    return (slice(start, start + size) for start in range(0, rows, size))


def spaced(values: Array, most: int = 4000) -> Array:
    """Evenly spaced rows, enough to estimate a quantile or a spread from."""
    return values[:: math.ceil(len(values) / most)]


class Examples:
    """Prepared inputs and scaled targets. Large tables are prepared as they are used, to save memory."""

    def __init__(
        self, inputs: Floats, targets: Floats, prepare: Callable[[Floats], Array], dtype: DTypeLike
    ) -> None:
        self._inputs, self._prepare = inputs, prepare
        self.targets: Array = np.ascontiguousarray(targets.T[None], dtype)
        """(1 or members, outputs, rows)"""
        self.has_blanks = bool(np.isnan(self.targets).any())
        self.width = prepare(inputs[:1]).shape[1]
        self._kept: Array | None = None
        if len(inputs) * self.width * self.targets.itemsize <= _MOST_KEPT_BYTES:
            self._kept = self._prepared(np.arange(len(inputs)))

    def __len__(self) -> int:
        return len(self._inputs)

    def take(self, rows: Indices) -> tuple[Array, Array]:
        """Inputs, (rows, width + 1) with 1 in the last column, and targets."""
        inputs = self._prepared(rows) if self._kept is None else self._kept.take(rows, axis=0)
        return inputs, self.targets.take(rows, axis=2)

    def only(self, shown: Mask) -> Self:
        """The same inputs, with each member given the targets of its own rows, (members, rows)."""
        examples = copy.copy(self)
        examples.targets, examples.has_blanks = np.where(shown[:, None], self.targets, np.nan), True
        return examples

    def sample(self, most: int) -> Self:
        """Evenly spaced rows, which no longer hold on to the others."""
        examples, rows = copy.copy(self), spaced(np.arange(len(self)), most)
        examples._inputs = self._inputs[rows]
        examples._kept, examples.targets = self.take(rows)
        return examples

    def _prepared(self, rows: Indices) -> Array:
        prepared = np.ones((len(rows), self.width + 1), self.targets.dtype)
        for chunk in chunks(len(rows), max(self.width, self._inputs.shape[1])):
            prepared[chunk, :-1] = self._prepare(self._inputs[rows[chunk]])
        return prepared
