"""The one form that every recipe's result is folded into, and its forward pass. Arrays only."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Self

import numpy as np

from xlnn.arrays import Floats, in_cell_precision


def hidden(sums: Floats) -> Floats:
    return 2 * np.tanh(sums)


class Output(StrEnum):
    """What the output layer applies to its sums, (rows, outputs)."""

    LINEAR = "linear"
    SOFTSIGN = "softsign"
    SIGMOID = "sigmoid"
    SOFTMAX = "softmax"

    @property
    def is_regression(self) -> bool:
        """Whether it gives amounts, and not probabilities."""
        return self not in (Output.SIGMOID, Output.SOFTMAX)

    def apply(self, sums: Floats) -> Floats:
        values = sums
        if self is Output.SOFTSIGN:
            values = 2 * sums / (1 + np.abs(sums))
        elif self is Output.SIGMOID:
            values = (1 + np.tanh(sums / 2)) / 2
        elif self is Output.SOFTMAX:
            values = np.exp(sums - sums.max(axis=1, keepdims=True))
            values /= values.sum(axis=1, keepdims=True)
        return values


_CHUNK_NUMBERS = 2**20


@dataclass(frozen=True, eq=False)
class Scaling:
    """A centre and a scale for each column."""

    centre: Floats
    scale: Floats

    @classmethod
    def identity(cls, columns: int) -> Self:
        return cls(np.zeros(columns), np.ones(columns))

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.scale

    def undo(self, scaled: Floats) -> Floats:
        return self.centre + self.scale * scaled

    def rounded(self) -> Self:
        return replace(self, centre=in_cell_precision(self.centre), scale=in_cell_precision(self.scale))


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Floats
    """(neurons before, neurons)"""
    biases: Floats
    """(neurons,)"""

    def sums(self, before: Floats) -> Floats:
        return before @ self.weights / len(self.weights) + self.biases

    def rounded(self) -> Self:
        return replace(self, weights=in_cell_precision(self.weights), biases=in_cell_precision(self.biases))


@dataclass(frozen=True, eq=False)
class Network:
    inputs: Scaling
    layers: tuple[Layer, ...]
    """Up to three hidden layers, then the output layer."""
    output: Output
    outputs: Scaling
    """The identity for classes."""

    @property
    def sizes(self) -> tuple[int, ...]:
        """Neurons in each layer, from the inputs to the outputs."""
        return (len(self.inputs.centre), *(len(layer.biases) for layer in self.layers))

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.sizes[1:-1]

    @property
    def weight_count(self) -> int:
        """Cells that hold a weight or a bias."""
        return sum(layer.weights.size + layer.biases.size for layer in self.layers)

    def neurons(self, coded: Floats) -> list[Floats]:
        """Each layer's values, (rows, neurons): the scaled inputs, the hidden layers, the output sums."""
        values = [self.inputs.apply(coded)]
        for layer in self.layers[:-1]:
            values.append(hidden(layer.sums(values[-1])))
        return [*values, self.layers[-1].sums(values[-1])]

    def forward(self, coded: Floats) -> Floats:
        """(rows, outputs) from (rows, coded inputs): amounts in the targets' units, or probabilities."""
        results = np.empty((len(coded), self.sizes[-1]))
        chunk = max(1, _CHUNK_NUMBERS // max(self.sizes))
        for start in range(0, len(coded), chunk):
            sums = self.neurons(coded[start : start + chunk])[-1]
            results[start : start + chunk] = self.outputs.undo(self.output.apply(sums))
        return results

    def rounded(self) -> Self:
        """The network as cells keep it."""
        layers = tuple(layer.rounded() for layer in self.layers)
        return replace(self, inputs=self.inputs.rounded(), layers=layers, outputs=self.outputs.rounded())


@dataclass(frozen=True, eq=False)
class Intervals:
    """A spread for each row and target, and the multiples of it that bound the interval.

    Every array has one column for each target. The spread is in the target's units, and is worked out from
    the inputs and the prediction as the network scales them.
    """

    by_input: Floats
    """(coded inputs, targets)"""
    by_distance: Floats
    """(coded inputs, targets), applied to the scaled inputs' absolute values"""
    by_prediction: Floats
    base: Floats
    least: Floats
    most: Floats
    below: Floats
    """Usually negative."""
    above: Floats

    def free_spread(self, scaled_inputs: Floats, scaled_predictions: Floats) -> Floats:
        """(rows, targets). The spread before it is kept between `least` and `most`."""
        return (
            scaled_inputs @ self.by_input
            + np.abs(scaled_inputs) @ self.by_distance
            + scaled_predictions * self.by_prediction
            + self.base
        )

    def offsets(self, scaled_inputs: Floats, scaled_predictions: Floats) -> tuple[Floats, Floats]:
        """What to add to the predictions, (rows, targets), for the low and the high end."""
        spread = self.free_spread(scaled_inputs, scaled_predictions).clip(self.least, self.most)
        return spread * self.below, spread * self.above

    def rounded(self) -> Self:
        return replace(
            self, **{part.name: in_cell_precision(getattr(self, part.name)) for part in fields(self)}
        )
