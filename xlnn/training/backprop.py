"""The forward and backward pass of a stack, on buffers that are allocated once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xlnn.training.stack import Array, Stack, aligned


class Backprop:
    """Passes over batches of one size.

    A layer's values are (members, neurons + 1, rows). The last neuron is always 1, so that the matrix
    products take care of the biases, and rows come last so that every elementwise loop is a long one.
    """

    def __init__(self, stack: Stack, gradient: Stack, rows: int) -> None:
        # For a small network the calls cost more than the arithmetic, and a 2-D `dot` is the cheapest call.
        self._is_single = stack.members == 1
        members = 0 if self._is_single else slice(None)
        self._product: Callable[..., Any] = np.ndarray.dot if self._is_single else np.matmul
        dtype, hidden = stack.values.dtype, stack.sizes[1:-1]
        self._weights = [layer[members] for layer in stack.layers]
        self._gradient = [layer[members] for layer in gradient.layers]
        values = [aligned((stack.members, size + 1, rows), dtype, 1)[members] for size in hidden]
        self._neurons = [each[..., :-1, :] for each in values]
        self._slopes = [aligned(each.shape, dtype) for each in self._neurons]
        self._sums = np.empty((stack.members, stack.sizes[-1], rows), dtype)
        self._last_slopes = self._sums[members]
        self._forward = list(zip(self._weights, self._neurons, values, strict=False))
        self._values_by_row = [each.mT for each in values]
        self._weights_back = [weights[..., :-1].mT for weights in self._weights[1:]]
        self._one = np.ones((), dtype)
        self._kept: list[Array] = []

    def forward(self, inputs: Array, dropout: float = 0.0, rng: np.random.Generator | None = None) -> Array:
        """The output sums, (members, outputs, rows), from (rows, inputs + 1)."""
        # BLAS is slow on a small transposed matrix, so a copy pays when several members read it.
        before, product = inputs.T if self._is_single else inputs.T.copy(), self._product
        self._kept = []
        for weights, neurons, values in self._forward:
            product(weights, before, neurons)
            np.tanh(neurons, neurons)
            if dropout and rng:
                kept = rng.random(neurons.shape[-2:], np.float32) >= dropout
                self._kept.append(kept / (self._one - dropout))
                neurons *= self._kept[-1]
            before = values
        product(self._weights[-1], before, self._last_slopes)
        return self._sums

    def backward(self, inputs: Array, dropout: float = 0.0) -> None:
        """Sum the rows' gradients, once the sums that `forward` gave have been replaced by their slopes."""
        slopes, product = self._last_slopes, self._product
        for depth in range(len(self._neurons) - 1, -1, -1):
            product(slopes, self._values_by_row[depth], self._gradient[depth + 1])
            # `matmul` is slow over a single output, where it is only a multiplication.
            back = np.multiply if slopes.shape[-2] == 1 and not self._is_single else product
            slopes = back(self._weights_back[depth], slopes, self._slopes[depth])
            neurons = self._neurons[depth]
            np.square(neurons, neurons)
            if self._kept:
                neurons *= 1 - dropout
            np.subtract(self._kept[depth] if self._kept else self._one, neurons, neurons)
            slopes *= neurons
        product(slopes, inputs, self._gradient[0])
