import numpy as np

from tests.training.problems import problem_of
from xlnn.training.auto.probes import probe_rows


def test_probes_reach_the_ends_of_every_column_of_a_large_table():
    rng = np.random.default_rng(0)
    inputs = np.c_[rng.lognormal(size=(50_000, 2)), np.arange(50_000) == 123]
    probes = probe_rows(problem_of(inputs, inputs[:, 0]), rng)
    assert len(probes) < 4000
    assert np.allclose(probes.max(axis=0), inputs.max(axis=0))
    assert np.allclose(probes.min(axis=0), inputs.min(axis=0))
