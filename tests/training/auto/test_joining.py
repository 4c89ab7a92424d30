import numpy as np
import pytest

from tests.training.problems import random_matrices
from xlnn.training.auto.families import Steps
from xlnn.training.auto.joining import followed_by, on_inputs, output_sums, side_by_side

INPUTS = np.random.default_rng(0).normal(size=(50, 3))


def test_networks_of_any_depth_add_up():
    networks, shares = (
        [random_matrices(3, *hidden, 2) for hidden in [(), (4,), (5, 2)]],
        np.array([0.2, 0.3, 0.5]),
    )
    wanted = sum(
        share * output_sums(network, INPUTS) for share, network in zip(shares, networks, strict=True)
    )
    assert output_sums(side_by_side(networks, shares), INPUTS) == pytest.approx(wanted, abs=1e-3)


def test_one_network_feeds_another():
    first, second = random_matrices(3, 4, 2), random_matrices(2, 3, 1)
    wanted = output_sums(second, output_sums(first, INPUTS))
    assert output_sums(followed_by(first, second), INPUTS) == pytest.approx(wanted)


def test_steps_become_a_hidden_layer():
    steps = Steps.along(INPUTS, np.array([True, False, True]))
    network = random_matrices(3 + len(steps), 4, 1)
    wanted = output_sums(network, np.hstack([INPUTS, steps.apply(INPUTS)]))
    assert output_sums(on_inputs(network, steps), INPUTS) == pytest.approx(wanted, abs=1e-3)
