"""The one form that every recipe's result is folded into, its forward pass and its algebra. Arrays only."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, chunks, in_cell_precision
from xlnn.expressions import Operand


def hidden_cell(sums: Operand) -> Operand:
    """A hidden neuron as a sheet shows it. See `cell_gains`."""
    return 2 * np.tanh(sums)


def cell_gains(sizes: Sequence[int]) -> list[float]:
    """For each layer, a weight over the number that its cell holds.

    A sheet averages a neuron's weighted inputs and doubles `tanh`, which is the same network in other units.
    """
    return [(2 if depth else 1) / before for depth, before in enumerate(sizes[:-1])]


class Output(StrEnum):
    """What the output layer applies to its sums, (rows, outputs)."""

    LINEAR = "linear"
    SOFTSIGN = "softsign"
    EXPONENTIAL = "exponential"
    SIGMOID = "sigmoid"
    SOFTMAX = "softmax"

    @property
    def is_regression(self) -> bool:
        """Whether it gives amounts, and not probabilities."""
        return self not in (Output.SIGMOID, Output.SOFTMAX)

    def apply(self, sums: Operand) -> Operand:
        """Each but softmax works on one output at a time, and so can be printed as a formula."""
        return _OUTPUT_FUNCTIONS[self](sums)

    def interval_end(self, amount: Operand, centre: Operand, offset: Operand) -> Operand:
        """An amount moved by a multiple of its spread, which for an exponential output is a logarithm."""
        if self is Output.EXPONENTIAL:
            return centre + (amount - centre) * self.apply(offset)
        return amount + offset


def _softmax(sums: Floats) -> Floats:
    powers: Floats = np.exp(sums - sums.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


_OUTPUT_FUNCTIONS: dict[Output, Callable[[Operand], Operand]] = {
    Output.LINEAR: lambda sums: sums,
    Output.SOFTSIGN: lambda sums: 2 * sums / (1 + np.abs(sums)),
    Output.EXPONENTIAL: lambda sums: np.exp(np.minimum(sums, 200)),  # a cell overflows from EXP(710)
    Output.SIGMOID: lambda sums: (1 + np.tanh(sums / 2)) / 2,
    Output.SOFTMAX: _softmax,
}
_CHUNK_NUMBERS = 2**20
_STRAIGHT = 0.01
"""Up to here, tanh is within 0.004% of a straight line."""
_SATURATED = 25.0
"""Around here, tanh is exactly 1 in double precision."""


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
    """The weights and biases that give a layer's sums from the values of the layer before."""

    weights: Floats
    """(neurons before, neurons)"""
    biases: Floats
    """(neurons,)"""

    def sums(self, before: Floats) -> Floats:
        sums = before @ self.weights
        sums += self.biases  # in place, as fresh memory takes longer than the arithmetic
        return sums

    def take(self, neurons: Indices) -> Self:
        """The layer of only these neurons."""
        return type(self)(self.weights[:, neurons], self.biases[neurons])


def from_cells(cells: Sequence[Layer]) -> tuple[Layer, ...]:
    """The layers whose weights a sheet holds as these numbers."""
    sizes = [len(cells[0].weights), *(len(layer.biases) for layer in cells)]
    pairs = zip(cells, cell_gains(sizes), strict=True)
    return tuple(Layer(layer.weights * gain, layer.biases) for layer, gain in pairs)


@dataclass(frozen=True, eq=False)
class Network:
    """Scaled inputs, hidden layers of tanh neurons, and an output function of the last layer's sums.

    The algebra, from `bare` down, works on `sums`. It gives bare networks, whose scalings are the identity
    and whose output is linear.
    """

    inputs: Scaling
    layers: tuple[Layer, ...]
    """Up to three hidden layers, then the output layer."""
    output: Output
    outputs: Scaling
    """The identity for classes."""

    @classmethod
    def of(cls, *layers: Layer) -> Self:
        """The bare network of these layers."""
        inputs = Scaling.identity(len(layers[0].weights))
        return cls(inputs, layers, Output.LINEAR, Scaling.identity(len(layers[-1].biases)))

    @classmethod
    def identity(cls, size: int) -> Self:
        """The bare network whose sums are its inputs."""
        return cls.of(Layer(np.eye(size), np.zeros(size)))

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

    def trace(self, scaled: Floats, *, keep_sums: bool = True) -> Iterator[tuple[Floats, Floats]]:
        """The forward pass: for each layer, the values that it reads and its sums, each (rows, neurons).

        Without `keep_sums`, a hidden layer's sums are overwritten by its values, which is quicker.
        """
        values = scaled
        for layer in self.layers[:-1]:
            sums = layer.sums(values)
            yield values, sums
            values = np.tanh(sums, out=None if keep_sums else sums)
        yield values, self.layers[-1].sums(values)

    def sums(self, scaled: Floats) -> Floats:
        """The output layer's sums, (rows, outputs), from (rows, scaled inputs)."""
        *_, (_, sums) = self.trace(scaled, keep_sums=False)
        return sums

    def neurons(self, coded: Floats) -> list[Floats]:
        """Each layer's values, (rows, neurons): the scaled inputs, the hidden layers, the output sums."""
        values, sums = zip(*self.trace(self.inputs.apply(coded)), strict=True)
        return [*values, sums[-1]]

    def forward(self, coded: Floats) -> Floats:
        """(rows, outputs) from (rows, coded inputs): amounts in the targets' units, or probabilities."""
        results = np.empty((len(coded), self.sizes[-1]))
        for chunk in chunks(len(coded), _CHUNK_NUMBERS // max(self.sizes)):
            sums = self.sums(self.inputs.apply(coded[chunk]))
            results[chunk] = self.outputs.undo(self.output.apply(sums))
        return results

    def in_cells(self) -> tuple[Layer, ...]:
        """The numbers that a sheet holds for the layers."""
        pairs = zip(self.layers, cell_gains(self.sizes), strict=True)
        return tuple(
            Layer(in_cell_precision(layer.weights / gain), in_cell_precision(layer.biases))
            for layer, gain in pairs
        )

    def rounded(self) -> Self:
        """The network as cells keep it."""
        layers = from_cells(self.in_cells())
        return replace(self, inputs=self.inputs.rounded(), layers=layers, outputs=self.outputs.rounded())

    def rescaled(self, inputs: Scaling) -> Self:
        """The same predictions, from coded inputs that are scaled in this other way."""
        first, *later = self.layers
        per_unit = first.weights / self.inputs.scale[:, None]
        biases = first.biases + (inputs.centre - self.inputs.centre) @ per_unit
        return replace(self, inputs=inputs, layers=(Layer(per_unit * inputs.scale[:, None], biases), *later))

    def bare(self, inputs: Scaling | None = None) -> Self:
        """This network with its scalings folded into its layers, so that its sums are its predictions.

        The result reads the coded inputs as they are, or as `inputs` scales them. The output must be linear.
        """
        if self.output is not Output.LINEAR:
            raise ValueError(f"A {self.output} output cannot be folded into the layers.")
        rescaled = self.rescaled(inputs or Scaling.identity(self.sizes[0]))
        return rescaled.chain(self.of(Layer(np.diag(self.outputs.scale), self.outputs.centre)))

    def times(self, factors: Floats | float) -> Self:
        """The network whose sums are these sums times one factor, or times one for each output."""
        *hidden, last = self.layers
        return self.of(*hidden, Layer(last.weights * factors, last.biases * factors))

    def chain(self, after: "Network") -> Self:
        """The network that feeds these sums to another. The two layers that meet become one."""
        *hidden, last = self.layers
        first, *later = after.layers
        return self.of(*hidden, Layer(last.weights @ first.weights, first.sums(last.biases)), *later)

    def reading(self, columns: Indices, width: int) -> Self:
        """The network of `width` inputs that finds this one's inputs at `columns`, and ignores the rest."""
        first, *later = self.layers
        weights = np.zeros((width, len(first.biases)))
        weights[columns] = first.weights
        return self.of(Layer(weights, first.biases), *later)

    def carried(self, reach: float = 1.0) -> Self:
        """Nearly the same sums from one more hidden layer, which they pass where tanh is all but straight.

        A sum as large as `reach` loses 0.003%, and the loss grows as the square of its size.
        """
        identity = self.identity(self.sizes[-1])
        shrink = _STRAIGHT / reach
        return self.chain(self.of(*identity.times(shrink).layers, *identity.times(1 / shrink).layers))

    def gated(self, flags: Sequence[int], reach: float = 1.0) -> Self:
        """A line's sums on the rows where all these 0/1 inputs are 1, and exactly 0 on the others.

        The line is carried by a pair of neurons, which a flag of 0 drives to 1 and -1, so that they cancel.
        """
        carriers, last = self.carried(reach).layers
        gate = np.zeros((self.sizes[0], 1))
        gate[list(flags)] = -_SATURATED
        bias = _SATURATED * len(flags)
        upper = self.of(Layer(carriers.weights + gate, carriers.biases + bias), last)
        lower = self.of(Layer(carriers.weights - gate, carriers.biases - bias), last)
        return self.add([upper, lower]).times(0.5)

    @classmethod
    def side_by_side(cls, networks: Sequence["Network"], reach: float = 1.0) -> Self:
        """The network that gives all these networks' sums, in their order, from the inputs that they share.

        The shallower ones are `carried` to the depth of the deepest, with this `reach`.
        """
        depth = max(len(network.layers) for network in networks)
        deepened = []
        for network in networks:
            while len(network.layers) < depth:
                network = network.carried(reach)
            deepened.append(network.layers)
        first, *later = zip(*deepened, strict=True)
        weights = np.hstack([layer.weights for layer in first])
        biases = np.concatenate([layer.biases for layer in first])
        return cls.of(Layer(weights, biases), *map(_block_diagonal, later))

    @classmethod
    def add(cls, networks: Sequence["Network"], shares: Floats | None = None, reach: float = 1.0) -> Self:
        """The network whose sums are the total of theirs, each times its share.

        `shares` is (networks,) or (networks, outputs), and `reach` is as for `side_by_side`.
        """
        shares = np.ones(len(networks)) if shares is None else shares
        shares = shares.reshape(len(networks), -1)
        *hidden, last = cls.side_by_side(networks, reach).layers
        by_network = (len(networks), networks[0].sizes[-1])
        weights = (last.weights.reshape(len(last.weights), *by_network) * shares).sum(axis=1)
        biases = (last.biases.reshape(by_network) * shares).sum(axis=0)
        return cls.of(*hidden, Layer(weights, biases))


def _block_diagonal(layers: Sequence[Layer]) -> Layer:
    """Layers side by side, each of which reads only its own part of the layer before."""
    biases = np.concatenate([layer.biases for layer in layers])
    weights = np.zeros((sum(len(layer.weights) for layer in layers), len(biases)))
    row = 0
    column = 0
    for layer in layers:
        before, neurons = layer.weights.shape
        weights[row : row + before, column : column + neurons] = layer.weights
        row += before
        column += neurons
    return Layer(weights, biases)


@dataclass(frozen=True, eq=False)
class Intervals:
    """A spread for each row and target, and the multiples of it that bound the interval.

    Every array has one column for each target. The spread is worked out from the inputs and the prediction
    as the network scales them, and `Output.interval_end` applies it.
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

    @classmethod
    def side_by_side(cls, targets: Sequence[Self]) -> Self:
        """The intervals of all these targets, from each one's own."""
        names = [part.name for part in fields(cls)]
        return cls(**{name: np.hstack([getattr(target, name) for target in targets]) for name in names})

    def free_spread(self, scaled_inputs: Floats, scaled_predictions: Floats) -> Floats:
        """(rows, targets). The spread before it is kept between `least` and `most`."""
        return (
            scaled_inputs @ self.by_input
            + np.abs(scaled_inputs) @ self.by_distance
            + scaled_predictions * self.by_prediction
            + self.base
        )

    def spread(self, scaled_inputs: Floats, scaled_predictions: Floats) -> Floats:
        return self.free_spread(scaled_inputs, scaled_predictions).clip(self.least, self.most)

    def rounded(self) -> Self:
        return replace(
            self, **{part.name: in_cell_precision(getattr(self, part.name)) for part in fields(self)}
        )
