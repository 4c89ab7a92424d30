"""A basis of smooth steps along input columns. Each step is a tanh neuron, so together they are a layer."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.model import Layer, Network
from xlnn.training.stack import Array

MOST_STEPS = 200
MOST_STEPS_A_COLUMN = 16
_FEWEST_STEPS_A_COLUMN = 2
"""With room for fewer, no column gets any."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Each step is `tanh(steepness * (value - centre))` of one column. Every array is (steps,)."""

    columns: Indices
    centres: Floats
    steepnesses: Floats

    @classmethod
    def between_quantiles(
        cls, scaled: Floats, is_amount: Mask, most: int = MOST_STEPS, most_a_column: int = MOST_STEPS_A_COLUMN
    ) -> Self:
        """Steps along each column of amounts, each of which rises between two neighbouring quantiles."""
        count = min(most_a_column, most // max(1, is_amount.sum()))
        columns: list[int] = []
        centres: list[float] = []
        steepnesses: list[float] = []
        if count >= _FEWEST_STEPS_A_COLUMN:
            for column in np.flatnonzero(is_amount).tolist():
                knots = _knots(scaled[:, column], count + 1)
                gaps = np.diff(knots)
                columns.extend([column] * len(gaps))
                centres.extend(knots[:-1] + gaps / 2)
                steepnesses.extend(2 / gaps.clip(1e-30))
        return cls(np.array(columns, np.intp), np.array(centres), np.array(steepnesses))

    def __len__(self) -> int:
        return len(self.columns)

    def apply(self, scaled: Floats) -> Array:
        """The steps' heights in single precision, (rows, steps). It is quicker than going through `layer`."""
        sums = scaled.take(self.columns, axis=1)
        sums -= self.centres
        sums *= self.steepnesses
        return np.tanh(sums.astype(np.float32))

    def layer(self, inputs: int) -> Layer:
        """The steps as a hidden layer on so many inputs."""
        weights = np.zeros((inputs, len(self)))
        weights[self.columns, np.arange(len(self))] = self.steepnesses
        return Layer(weights, -self.steepnesses * self.centres)

    def feeding(self, network: Network) -> Network:
        """A network on the inputs and then the steps' heights, as one on the inputs alone."""
        first, *later = network.layers
        inputs = len(first.weights) - len(self)
        direct, stepped = np.split(first.weights, [inputs])
        if not stepped.any():
            return Network.of(Layer(direct, first.biases), *later)
        used = np.flatnonzero(direct.any(axis=1))
        values = Network.identity(len(used)).reading(used, inputs)
        heights = Network.of(self.layer(inputs), *Network.identity(len(self)).layers)
        reader = Network.of(Layer(np.vstack([direct[used], stepped]), first.biases), *later)
        return Network.side_by_side([values, heights]).chain(reader)


def _knots(values: Floats, most: int) -> Floats:
    """The different values in order, or so many quantiles if they are more."""
    knots = np.unique(values)
    if len(knots) <= most:
        return knots
    return np.unique(np.quantile(values, np.linspace(0, 1, most), method="nearest"))
