import numpy as np
import pytest

from tests.training.problems import random_matrices
from xlnn.network import Output
from xlnn.training.auto.compaction import compacted, imitating
from xlnn.training.auto.joining import output_sums
from xlnn.training.auto.pruning import pruned

ROWS, FRESH = np.random.default_rng(0).normal(size=(2, 3000, 3))


@pytest.mark.parametrize(
    ("output", "outputs"), [(Output.LINEAR, 2), (Output.SIGMOID, 1), (Output.SOFTMAX, 3)]
)
def test_training_brings_a_pruned_network_much_closer_to_the_wide_one(output, outputs):
    wide = random_matrices(3, 40, 20, outputs)
    small = pruned(wide, ROWS, output, 0, 250)
    trained = imitating(small, ROWS, output_sums(wide, ROWS), output, 500, np.random.default_rng(0))
    ideal, before, after = (output.apply(output_sums(each, FRESH)) for each in (wide, small, trained))
    assert np.mean((after - ideal) ** 2) < 0.3 * np.mean((before - ideal) ** 2)


def test_a_network_stays_large_where_a_small_one_would_cost_accuracy():
    wide, rng = random_matrices(3, 100, 80, 1), np.random.default_rng(0)
    assert compacted(wide, wide, lambda: rng.normal(size=(300, 3)), Output.LINEAR, 1e-6, rng) is wide
