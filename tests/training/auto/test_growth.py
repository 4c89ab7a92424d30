import numpy as np
import pytest

from tests.training.problems import fit, problem_of, rmse
from xlnn.job import fit_summary
from xlnn.training import Control


def ripples(rows, seed, noise=0.0):
    """A strong trend, and more detail than a small network holds."""
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(-1, 1, (rows, 3))
    detail = np.sin(7 * inputs[:, 0] * inputs[:, 1] + 5 * inputs[:, 2])
    return inputs, 8 * inputs[:, 0] + detail + rng.normal(0, noise, rows)


PROBLEM = problem_of(*ripples(3000, seed=0, noise=0.15))
FRESH = ripples(1000, seed=1)


@pytest.fixture(scope="module", autouse=True)
def no_precise_fit():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("xlnn.training.auto.precise._LOW_NOISE", 0)
        yield


@pytest.fixture(scope="module")
def grown():
    shares = []
    result = fit(PROBLEM, Control(lambda progress: shares.append(progress.share)))
    assert np.diff(shares).min() > -1e-9
    return result


def test_a_rich_pattern_gets_a_large_network_that_beats_the_small_one(grown):
    control = Control(lambda progress: progress.activity == "Teaching the large network" and control.finish())
    small = fit(PROBLEM, control)
    assert (small.outcome.kind, small.outcome.interrupted) == ("blend", True)
    assert "grew a network" in fit_summary(grown)
    assert len(grown.network.hidden) == 3
    assert rmse(grown.network, *FRESH) < 0.97 * rmse(small.network, *FRESH) < 0.15


def test_its_trend_continues_beyond_the_rows(grown):
    assert grown.network.forward(np.array([[4.0, 0, 0]]))[0, 0] == pytest.approx(32, abs=2)


def test_it_does_not_give_back_the_noise_of_its_rows(grown):
    noise = PROBLEM.targets[:, 0] - ripples(3000, seed=0)[1]
    assert rmse(grown.network, PROBLEM.inputs, PROBLEM.targets) > 0.7 * noise.std()


def test_a_noisy_table_is_not_even_tried():
    activities = set()
    fit(
        problem_of(*ripples(3000, seed=0, noise=5)),
        Control(lambda progress: activities.add(progress.activity)),
    )
    assert "Trying sparse networks" in activities
    assert "Trying a large network" not in activities
