"""The forward and backward pass of a stack, on buffers that are allocated once."""

import numpy as np

from xlnn.training.stack import Array, Stack


class Backprop:
    """Passes over batches of one size.

    A layer's values are (members, neurons + 1, rows). The last neuron is always 1, so that the matrix
    products take care of the biases, and rows come last so that every elementwise loop is a long one.
    """

    def __init__(self, stack: Stack, gradient: Stack, rows: int) -> None:
        dtype, hidden = stack.values.dtype, stack.sizes[1:-1]
        self._weights, self._gradient = stack.layers, gradient.layers
        self._values = [np.ones((stack.members, size + 1, rows), dtype) for size in hidden]
        self._neurons = [values[:, :-1] for values in self._values]
        self._slopes = [np.empty((stack.members, size, rows), dtype) for size in hidden]
        self._sums = np.empty((stack.members, stack.sizes[-1], rows), dtype)
        self._values_by_row = [values.mT for values in self._values]
        self._weights_back = [weights[..., :-1].mT for weights in stack.layers[1:]]
        self._one = np.ones((), dtype)
        self._kept: list[Array] = []

    def forward(self, inputs: Array, dropout: float = 0.0, rng: np.random.Generator | None = None) -> Array:
        """The output sums, (members, outputs, rows), from (rows, inputs + 1)."""
        before = inputs.T
        self._kept = []
        for weights, neurons, values in zip(self._weights, self._neurons, self._values, strict=False):
            np.matmul(weights, before, neurons)
            np.tanh(neurons, neurons)
            if dropout and rng:
                kept = rng.random(neurons.shape[1:], np.float32) >= dropout
                self._kept.append(kept / (self._one - dropout))
                neurons *= self._kept[-1]
            before = values
        return np.matmul(self._weights[-1], before, self._sums)

    def backward(self, inputs: Array, dropout: float = 0.0) -> None:
        """Sum the rows' gradients, once the sums that `forward` gave have been replaced by their slopes."""
        slopes = self._sums
        for depth in range(len(self._neurons) - 1, -1, -1):
            np.matmul(slopes, self._values_by_row[depth], self._gradient[depth + 1])
            # numpy's matrix product is slow over a single output, where it is only a multiplication
            product = np.multiply if slopes.shape[1] == 1 else np.matmul
            slopes = product(self._weights_back[depth], slopes, self._slopes[depth])
            neurons = self._neurons[depth]
            np.square(neurons, neurons)
            if self._kept:
                neurons *= 1 - dropout
            np.subtract(self._kept[depth] if self._kept else self._one, neurons, neurons)
            slopes *= neurons
        np.matmul(slopes, inputs, self._gradient[0])
