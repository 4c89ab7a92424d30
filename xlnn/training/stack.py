"""Networks in training: several of one shape, held in one array so that one numpy call serves them all."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from xlnn.network import Layer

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
    """Plain networks: a neuron's sum is `sum(w*y) + b`, and a hidden neuron gives `tanh` of it."""

    def __init__(self, sizes: Sequence[int], members: int = 1, dtype: DTypeLike = np.float32) -> None:
        self.sizes, self.members = tuple(sizes), members
        self.values: Array = aligned([members * weight_count(sizes)], dtype)
        self.layers: list[Array] = []
        """Views of `values`: (members, neurons, neurons before + 1). Biases are in the last column."""
        start = 0
        for before, neurons in pairwise(sizes):
            end = start + members * neurons * (before + 1)
            self.layers.append(self.values[start:end].reshape(members, neurons, before + 1))
            start = end

    @classmethod
    def unfold(cls, layers: Sequence[Layer], dtype: DTypeLike) -> Self:
        """The plain network that calculates what layers of the network form do."""
        stack = cls([len(layers[0].weights), *(len(layer.biases) for layer in layers)], dtype=dtype)
        for plain, layer, gain in zip(stack.layers, layers, stack.gains, strict=True):
            plain[0] = np.column_stack([layer.weights.T * gain, layer.biases])
        return stack

    @classmethod
    def of(cls, matrices: Sequence[Array]) -> Self:
        """One network in double precision, from each layer's (neurons, neurons before + 1)."""
        stack = cls([matrices[0].shape[1] - 1, *map(len, matrices)], dtype=np.float64)
        for layer, matrix in zip(stack.layers, matrices, strict=True):
            layer[0] = matrix
        return stack

    def fold(self) -> tuple[Layer, ...]:
        """The first member as layers of the network form."""
        matrices = [layer[0].astype(np.float64) for layer in self.layers]
        pairs = zip(matrices, self.gains, strict=True)
        return tuple(Layer(matrix[:, :-1].T / gain, matrix[:, -1]) for matrix, gain in pairs)

    @property
    def gains(self) -> list[float]:
        """For each layer, a plain weight over the form's: the form averages its sums and doubles `tanh`."""
        return [(2 if depth else 1) / before for depth, before in enumerate(self.sizes[:-1])]

    @property
    def is_weight(self) -> Array:
        """Like `values`: 0 for a bias, and else 1."""
        return self.spread([1] * len(self.layers), for_biases=0)

    def zeros(self) -> Self:
        return type(self)(self.sizes, self.members, self.values.dtype)

    def copy(self, members: int | None = None) -> Self:
        """Of all the members, or of the first so many."""
        twin = type(self)(self.sizes, members or self.members, self.values.dtype)
        for layer, own in zip(twin.layers, self.layers, strict=True):
            layer[:] = own[:members]
        return twin

    def spread(self, for_weights: Sequence[Any], for_biases: float) -> Array:
        """An array like `values`, from what each layer's weights are to hold."""
        filled = self.zeros()
        for layer, for_layer in zip(filled.layers, for_weights, strict=True):
            layer[..., :-1], layer[..., -1] = for_layer, for_biases
        return filled.values


def weight_count(sizes: Sequence[int]) -> int:
    """The weights and biases of a network with these layer sizes."""
    return sum((before + 1) * neurons for before, neurons in pairwise(sizes))
