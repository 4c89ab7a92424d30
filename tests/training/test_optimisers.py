import numpy as np
import pytest

from tests.training.problems import numerical_gradient
from xlnn.training import Adam, GatedAdam, Hyperparameters, Soap, Stack


def test_a_first_update_moves_each_gate_and_free_weight_against_its_own_gradient():
    rng = np.random.default_rng(0)
    stack = Stack((3, 4, 1), members=2, dtype=np.float64)
    free = rng.normal(size=(2, 4, 4))
    gates = rng.normal(size=(2, 1, 4))
    gradient = stack.zeros()
    gates[..., -1] = 1
    gradient.values[:] = rng.normal(size=stack.values.size)
    stack.layers[0][:] = free * gates

    def cost():
        return np.sum(gradient.layers[0] * free * gates)

    # Adam's first move is the step itself, and the step peaks a twentieth of the way through a run.
    moved_free = free - 0.1 * np.sign(numerical_gradient(cost, free))
    moved_gates = gates - 0.05 * np.sign(numerical_gradient(cost, gates)) * [1, 1, 1, 0]
    adam = GatedAdam(stack, gates, np.ones_like(stack.values), gate_rate=0.5)
    adam.update(gradient.values.copy(), 1, Hyperparameters(1, step=0.1, momentum=0.9), share=0.05)
    assert gates == pytest.approx(moved_gates, abs=1e-5)
    assert stack.layers[0] == pytest.approx(moved_free * moved_gates, abs=1e-5)
    assert stack.layers[1] == pytest.approx(-0.1 * np.sign(gradient.layers[1]), abs=1e-5)


def test_soap_solves_least_squares_on_correlated_inputs_where_adam_crawls():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(500, 1)) + 0.03 * rng.normal(size=(500, 12))
    inputs = np.column_stack([inputs, np.ones(500)])
    targets = inputs @ rng.normal(size=(13, 3))

    def error(optimiser_of):
        stack = Stack((12, 3))
        optimiser = optimiser_of(stack)
        for share in np.linspace(0.001, 1, 400):
            rows = rng.integers(500, size=64)
            gradient = (inputs[rows] @ stack.layers[0][0].T - targets[rows]).T @ inputs[rows]
            settings = Hyperparameters(1, step=0.1, momentum=0.9)
            optimiser.update(gradient.astype(np.float32).ravel(), 1, settings, share)
        return np.std(inputs @ stack.layers[0][0].T - targets)

    assert error(Soap) < 0.1 * error(lambda stack: Adam(stack.values, stack.is_weight))
