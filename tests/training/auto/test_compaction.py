import numpy as np
import pytest

from tests.training.problems import random_network
from xlnn.model import Output
from xlnn.training.auto import compacted, imitating, pruned

ROWS, FRESH = np.random.default_rng(0).normal(size=(2, 3000, 3))


@pytest.mark.parametrize(
    ("output", "outputs"), [(Output.LINEAR, 2), (Output.SIGMOID, 1), (Output.SOFTMAX, 3)]
)
def test_training_brings_a_pruned_network_much_closer_to_the_wide_one(output, outputs):
    wide = random_network(3, 40, 20, outputs)
    small = pruned(wide, ROWS, output, 0, 250)
    trained = imitating(small, ROWS, wide.sums(ROWS), output, 500, np.random.default_rng(0))
    ideal, before, after = (output.apply(network.sums(FRESH)) for network in (wide, small, trained))
    assert np.mean((after - ideal) ** 2) < 0.3 * np.mean((before - ideal) ** 2)


def compacted_towards(function, network, error):
    rng = np.random.default_rng(0)

    def draw():
        rows = rng.normal(size=(1000, 3))
        return rows, function(rows)

    return compacted(network, draw, Output.LINEAR, error, rng)


def test_a_network_stays_large_where_a_small_one_would_cost_accuracy():
    wide = random_network(3, 100, 80, 1)
    assert compacted_towards(wide.sums, wide, 1e-6).weight_count > 6000
    assert compacted_towards(wide.sums, wide, 1).weight_count <= 6000


def test_a_small_network_is_trained_only_if_it_misses_enough_of_the_blend_to_matter():
    small = random_network(3, 12, 12, 1)

    def blend(rows):
        return small.sums(rows) + 0.1 * np.sin(rows[:, :1])

    assert np.std(compacted_towards(blend, small, error=10).sums(FRESH) - blend(FRESH)) > 0.03
    trained = compacted_towards(blend, small, error=0.01)
    assert np.std(trained.sums(FRESH) - blend(FRESH)) < 0.015
