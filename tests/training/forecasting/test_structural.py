import numpy as np

from tests.support.series import SEASON, noise, rmse
from xlnn.training import StructuralModel, Structure

PAST, FUTURE = np.arange(120.0), np.arange(120.0, 144)
STRUCTURE = Structure(start=-1, middle=60, horizon=24, season=12, harmonics=6)


def forecast(values, counts=None):
    values = values.reshape(len(PAST), -1)
    counts = np.ones_like(values) if counts is None else counts
    return StructuralModel.fit(STRUCTURE, PAST, values, counts).expected(FUTURE)


def test_the_covariances_are_those_of_the_processes_simulated():
    random, fine = np.random.default_rng(0), 0.01
    steps = random.normal(size=(20_000, 200))
    slopes, kept = random.normal(size=steps.shape), np.exp(-fine / 0.5)
    for place in range(1, 200):
        slopes[:, place] = kept * slopes[:, place - 1] + np.sqrt(1 - kept**2) * slopes[:, place]
    parts = Structure(0, 1, 1, 0, 0).covariances(np.array([0.5, 2]), np.array([0.5, 2]))
    for part, paths in ((0, steps.cumsum(axis=1) * fine**0.5), (2, slopes.cumsum(axis=1) * fine)):
        np.testing.assert_allclose(np.cov(paths[:, [49, 199]].T), parts[part], rtol=0.06)


def test_a_steady_slope_lasts():
    assert rmse(forecast(2 * PAST + noise(120)), 2 * FUTURE) < 0.7


def test_a_slope_that_has_come_and_gone_before_fades():
    turns = np.repeat([1, -1, 0, 1, -1, -1, 1, 0, -1, 1.0], 12).cumsum()
    rises = np.diff(forecast(turns + noise(120, 0.2))[:, 0] - SEASON.mean())
    assert rises[:3].mean() > 0.5 and rises[-12:].mean() < 0.5 * rises[:3].mean()


def test_the_level_is_the_latest_after_a_jump():
    assert abs(forecast(np.where(PAST < 108, 10, 30) + noise(120))[:6].mean() - 30) < 2


def test_one_wild_value_moves_nothing():
    values = np.tile(SEASON, 10) + noise(120)
    values[115] += 150
    assert rmse(forecast(values), np.tile(SEASON, 2)) < 1.5


def test_series_with_gaps_of_their_own_are_each_forecast():
    values, counts = np.column_stack([PAST, 500 - 3 * PAST]) + noise(240).reshape(-1, 2), np.ones((120, 2))
    values[:70, 1] = counts[:70, 1] = 0
    assert rmse(forecast(values, counts), np.column_stack([FUTURE, 500 - 3 * FUTURE])) < 1.5


def test_the_doubt_about_a_random_walk_grows_with_the_root_of_the_distance():
    walks = noise(120 * 50).reshape(120, 50).cumsum(axis=0)
    model = StructuralModel.fit(STRUCTURE, PAST, walks, np.ones_like(walks))
    spread = np.hypot(model.standard_errors(FUTURE), model.noise).mean(axis=1)
    np.testing.assert_allclose(spread, np.sqrt(FUTURE - 119), rtol=0.2)
