"""What training minimises. Sums and targets are (members, outputs, rows); a NaN target is left out."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from xlnn.network import Output
from xlnn.training.stack import Array


class Cost(Protocol):
    def each(self, sums: Array, targets: Array) -> Array:
        """The cost of each output and row."""

    def slopes(self, sums: Array, targets: Array) -> None:
        """Replace the sums by the slopes of their rows' costs, divided by `slope_factor`."""

    @property
    def slope_factor(self) -> float: ...

    def terms(self, outputs: int) -> int:
        """How many terms a row adds to the mean cost."""


@dataclass(frozen=True)
class SquaredError:
    output: Output
    slope_factor = 2.0

    def each(self, sums: Array, targets: Array) -> Array:
        return np.square(self.output.apply(sums) - targets)

    def slopes(self, sums: Array, targets: Array) -> None:
        if self.output is Output.LINEAR:
            sums -= targets
            return
        values = self.output.apply(sums)
        errors = values - targets
        if self.output is Output.SOFTSIGN:
            sums[:] = errors * 2 / np.square(1 + np.abs(sums))
        elif self.output is Output.SIGMOID:
            sums[:] = errors * values * (1 - values)
        else:
            sums[:] = values * (errors - (errors * values).sum(axis=1, keepdims=True))

    def terms(self, outputs: int) -> int:
        return outputs


@dataclass(frozen=True)
class CrossEntropy:
    output: Output
    slope_factor = 1.0

    def each(self, sums: Array, targets: Array) -> Array:
        if self.output is Output.SIGMOID:
            return np.asarray(np.maximum(sums, 0) + np.log1p(np.exp(-np.abs(sums))) - targets * sums)
        shifted = sums - sums.max(axis=1, keepdims=True)
        return np.asarray(targets * (np.log(np.exp(shifted).sum(axis=1, keepdims=True)) - shifted))

    def slopes(self, sums: Array, targets: Array) -> None:
        np.subtract(self.output.apply(sums), targets, out=sums)

    def terms(self, outputs: int) -> int:
        return 1 if self.output is Output.SOFTMAX else outputs


def natural_cost(output: Output) -> Cost:
    """Cross-entropy for classes, and squared error for amounts."""
    return SquaredError(output) if output.is_regression else CrossEntropy(output)


def constant_sums(targets: Array, output: Output) -> Array:
    """(outputs,). The sums that predict the mean of the targets, (rows, outputs)."""
    means: Array = np.nansum(targets, axis=0) / np.isfinite(targets).sum(axis=0).clip(1)
    shares = means.clip(1e-4, 1 - 1e-4)
    if output is Output.SOFTMAX:
        return np.asarray(np.log(shares))
    if output is Output.SIGMOID:
        return np.asarray(np.log(shares / (1 - shares)))
    return means / np.maximum(2 - np.abs(means), 1e-9) if output is Output.SOFTSIGN else means
