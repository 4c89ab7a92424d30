"""A learned factor for each feature, so that a member can turn a whole feature up or down at once."""

import numpy as np

from xlnn.training.optimisers import Adam
from xlnn.training.settings import Settings
from xlnn.training.stack import Array, Stack


class GatedAdam:
    """Trains first-layer weights as free weights times gates, and leaves their products in the stack.

    Penalties are on the free weights of the first layer, so a useful feature can escape them.
    """

    def __init__(self, stack: Stack, gates: Array, rates: Array, gate_rate: float) -> None:
        """`gates` is (members, 1, features + 1), and is changed in place. The biases' gates stay 1."""
        self._stack, self._gates = stack, gates
        is_gate = np.ones_like(gates)
        is_gate[..., -1] = 0
        self._values = np.concatenate([stack.values, gates.ravel()])
        self._gradient = np.empty_like(self._values)
        self._free, self._later, self._learned_gates = self._parts(self._values)
        self._by_free, self._by_later, self._by_gates = self._parts(self._gradient)
        np.divide(self._free, gates, self._free, where=gates != 0)
        self._adam = Adam(
            self._values,
            is_weight=np.concatenate([stack.is_weight, is_gate.ravel()]),
            rates=np.concatenate([rates, gate_rate * is_gate.ravel()]),
            penalised=slice(self._free.size),
        )

    def update(self, gradient: Array, scale: float, settings: Settings, share: float) -> None:
        first = self._free.size
        by_product = gradient[:first].reshape(self._free.shape)
        np.einsum("mnf,mnf->mf", by_product, self._free, out=self._by_gates[:, 0])
        np.multiply(by_product, self._gates, self._by_free)
        self._by_later[:] = gradient[first:]
        self._adam.update(self._gradient, scale, settings, share)
        self._gates[:] = self._learned_gates
        np.multiply(self._free, self._gates, self._stack.layers[0])
        self._stack.values[first:] = self._later

    def _parts(self, flat: Array) -> tuple[Array, Array, Array]:
        first, later, gates = np.split(flat, [self._stack.layers[0].size, self._stack.values.size])
        return first.reshape(self._stack.layers[0].shape), later, gates.reshape(self._gates.shape)
