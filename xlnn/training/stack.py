"""Networks in training, and their forward and backward pass.

Several networks of one shape are held in one array, so that one numpy call serves them all.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from xlnn.model import Layer, Network

Array = NDArray[Any]
"""Single precision for speed, or double where a recipe is defined by its arithmetic."""

_CACHE_LINE_BYTES = 64


def aligned(shape: Sequence[int], dtype: DTypeLike, value: float = 0) -> Array:
    """An array that starts on a cache line. numpy's own need not, and wide vector loops are then slower."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE_BYTES, np.uint8)
    array: Array = memory[-memory.ctypes.data % _CACHE_LINE_BYTES :][:size].view(dtype).reshape(shape)
    array.fill(value)
    return array


class Stack:
    """Bare networks of one shape, its members, whose weights lie in one array that training changes."""

    def __init__(self, sizes: Sequence[int], members: int = 1, dtype: DTypeLike = np.float32) -> None:
        self.sizes = tuple(sizes)
        self.members = members
        self.values: Array = aligned([members * weight_count(sizes)], dtype)
        self.layers: list[Array] = []
        """Views of `values`: (members, neurons, neurons before + 1). Biases are in the last column."""
        start = 0
        for before, neurons in pairwise(sizes):
            end = start + members * neurons * (before + 1)
            self.layers.append(self.values[start:end].reshape(members, neurons, before + 1))
            start = end

    @classmethod
    def holding(cls, network: Network, dtype: DTypeLike = np.float64) -> Self:
        """The stack whose one member is a copy of a network's layers."""
        stack = cls(network.sizes, dtype=dtype)
        for matrix, layer in zip(stack.layers, network.layers, strict=True):
            matrix[0] = np.column_stack([layer.weights.T, layer.biases])
        return stack

    def member(self, index: int = 0) -> Network:
        """A copy of one member, in double precision."""
        matrices = [layer[index].astype(np.float64) for layer in self.layers]
        return Network.of(*(Layer(matrix[:, :-1].T, matrix[:, -1]) for matrix in matrices))

    @property
    def is_weight(self) -> Array:
        """Like `values`: 0 for a bias, and else 1."""
        return self.spread([1] * len(self.layers), for_biases=0)

    def zeros(self) -> Self:
        """A stack of this shape that holds zeros, as for a gradient."""
        return type(self)(self.sizes, self.members, self.values.dtype)

    def copy(self, members: int | None = None) -> Self:
        """A copy of all the members, or of the first so many."""
        twin = type(self)(self.sizes, members or self.members, self.values.dtype)
        for layer, own in zip(twin.layers, self.layers, strict=True):
            layer[:] = own[:members]
        return twin

    def spread(self, for_weights: Sequence[Any], for_biases: float) -> Array:
        """An array like `values`, from what each layer's weights are to hold."""
        filled = self.zeros()
        for layer, for_layer in zip(filled.layers, for_weights, strict=True):
            layer[..., :-1] = for_layer
            layer[..., -1] = for_biases
        return filled.values


def weight_count(sizes: Sequence[int]) -> int:
    """The weights and biases of a network with these layer sizes."""
    return sum((before + 1) * neurons for before, neurons in pairwise(sizes))


class Backprop:
    """The forward pass of a stack and its backpropagation, over batches of one size.

    A layer's values are (members, neurons + 1, rows). The last neuron is always 1, so that the matrix
    products take care of the biases, and rows come last so that every elementwise loop is a long one.
    """

    def __init__(self, stack: Stack, gradient: Stack, rows: int) -> None:
        # For a small network the calls cost more than the arithmetic, and a 2-D `dot` is the cheapest call.
        self._is_single = stack.members == 1
        members = 0 if self._is_single else slice(None)
        self._product: Callable[..., Any] = np.ndarray.dot if self._is_single else np.matmul
        dtype = stack.values.dtype
        hidden = stack.sizes[1:-1]
        self._weights = [layer[members] for layer in stack.layers]
        self._gradient = [layer[members] for layer in gradient.layers]
        values = [aligned((stack.members, size + 1, rows), dtype, 1)[members] for size in hidden]
        self._values = values
        self._neurons = [with_one[..., :-1, :] for with_one in values]
        self._sums = np.empty((stack.members, stack.sizes[-1], rows), dtype)
        self.deltas = [*(aligned(neurons.shape, dtype) for neurons in self._neurons), self._sums[members]]
        """After `backward`, the cost's gradient by each layer's sums: (neurons, rows) for a single member."""
        self._forward = list(zip(self._weights, self._neurons, values, strict=False))
        self._values_by_row = [with_one.mT for with_one in values]
        self._weights_back = [weights[..., :-1].mT for weights in self._weights[1:]]
        self._one = np.ones((), dtype)
        self._kept: list[Array] = []
        """Under dropout, each hidden layer's mask, scaled so that its mean is 1."""

    def forward(self, inputs: Array, dropout: float = 0.0, rng: np.random.Generator | None = None) -> Array:
        """The output sums, (members, outputs, rows), from (rows, inputs + 1)."""
        # BLAS is slow on a small transposed matrix, so a copy pays when several members read it.
        before = inputs.T if self._is_single else inputs.T.copy()
        product = self._product
        self._kept = []
        for weights, neurons, values in self._forward:
            product(weights, before, neurons)
            np.tanh(neurons, neurons)
            if dropout and rng:
                kept = rng.random(neurons.shape[-2:], np.float32) >= dropout
                self._kept.append(kept / (self._one - dropout))
                neurons *= self._kept[-1]
            before = values
        product(self._weights[-1], before, self.deltas[-1])
        return self._sums

    def layer_inputs(self, inputs: Array) -> list[Array]:
        """What each layer read in `forward`, (neurons before + 1, rows). Ask before `backward` reuses it."""
        return [inputs.T, *(values.copy() for values in self._values)]

    def backward(self, inputs: Array, dropout: float = 0.0) -> None:
        """Sum the rows' gradients, once `forward`'s sums are replaced by the cost's gradient by them."""
        delta = self.deltas[-1]
        product = self._product
        for depth in range(len(self._neurons) - 1, -1, -1):
            product(delta, self._values_by_row[depth], self._gradient[depth + 1])
            # `matmul` is slow over a single output, where it is only a multiplication.
            back = np.multiply if delta.shape[-2] == 1 and not self._is_single else product
            delta = back(self._weights_back[depth], delta, self.deltas[depth])
            neurons = self._neurons[depth]
            np.square(neurons, neurons)  # the derivative of tanh is 1 - tanh**2
            if self._kept:
                neurons *= 1 - dropout
            np.subtract(self._kept[depth] if self._kept else self._one, neurons, neurons)
            delta *= neurons
        product(delta, inputs, self._gradient[0])
