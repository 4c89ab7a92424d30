import numpy as np
import pytest

from tests.training.problems import XOR, concrete, curve, fit, problem_of, rmse
from xlnn.job import fit_summary
from xlnn.model import Output
from xlnn.training import Control

INPUTS, AMOUNTS = curve()
FRESH = curve(seed=1, noise=0)


@pytest.fixture(scope="module")
def searched():
    return fit(problem_of(INPUTS, AMOUNTS))


def test_defaults_beat_linear_regression_on_concrete_within_the_size_limit():
    problem, inputs, targets, linear_rmse = concrete()
    result = fit(problem)
    assert rmse(result.network, inputs, targets) < 0.42 * linear_rmse
    assert result.network.weight_count <= 6000
    assert len(result.network.hidden) <= 3
    assert "made a network of" in fit_summary(result)
    assert (result.outcome.kind, result.outcome.interrupted) == ("blend", False)
    assert [epoch.number for epoch in result.history] == sorted({epoch.number for epoch in result.history})


@pytest.mark.parametrize("noise", [0, 0.5])
def test_linear_data_with_a_collinear_column_get_a_linear_network(noise):
    inputs = np.c_[INPUTS, 3 * INPUTS[:, 0]]
    line = inputs @ [1, -2, 0.5, 1] + 7
    noises = np.random.default_rng(1).normal(0, noise, (5, 200))
    networks = [fit(problem_of(inputs, line + errors)).network for errors in noises]
    assert sum(network.hidden == () for network in networks) >= (
        3 if noise else 5
    )  # noise can look like a bend
    assert max(rmse(network, inputs, line) for network in networks) < 1e-9 + noise / 4


def test_pure_noise_gives_nearly_the_mean():
    result = fit(problem_of(INPUTS, np.random.default_rng(1).normal(size=200)))
    assert result.network.forward(FRESH[0]).std() < 0.15
    assert not result.remarks


def test_a_noise_free_function_is_fitted_closely():
    inputs = np.random.default_rng(0).uniform(1, 3, (600, 3))
    deflections = inputs[:, 0] * inputs[:, 1] ** 3 / inputs[:, 2]
    result = fit(problem_of(inputs[:300], deflections[:300]))
    assert rmse(result.network, inputs[300:], deflections[300:]) < 0.001 * deflections.std()
    assert "next to no noise" in fit_summary(result)
    resumed = fit(problem_of(inputs[:300], deflections[:300]), start=result.network, epochs=20).network
    assert rmse(resumed, inputs[300:], deflections[300:]) < 0.001 * deflections.std()


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e9)])
def test_units_do_not_matter(scale, shift, searched):
    network = fit(problem_of(INPUTS * scale + shift, AMOUNTS * scale + shift)).network
    error = rmse(network, FRESH[0] * scale + shift, FRESH[1] * scale + shift) / scale
    assert error == pytest.approx(rmse(searched.network, *FRESH), rel=0.15)


def test_one_wild_value_does_not_spoil_its_column():
    inputs = INPUTS.copy()
    inputs[0, 0] = 1e30
    assert rmse(fit(problem_of(inputs, AMOUNTS)).network, *FRESH) < 0.3


@pytest.mark.parametrize("output", [Output.LINEAR, Output.SIGMOID])
def test_xor_in_four_rows(output):
    assert rmse(fit(problem_of(*XOR, output)).network, *XOR) < 0.1


def test_a_few_rows_on_a_line_give_that_line():
    network = fit(problem_of([[1], [2], [3], [5]], [3, 5, 7, 11])).network
    assert network.forward(np.array([[100.0]]))[0, 0] == pytest.approx(201)


def test_ten_rows():
    inputs = np.arange(10.0)[:, None]
    assert rmse(fit(problem_of(inputs, inputs**2)).network, inputs, inputs**2) < 4


def test_a_class_with_one_row_and_a_class_with_none():
    labels = np.r_[2, INPUTS[1:, 0] > 0]
    network = fit(problem_of(INPUTS, np.eye(4)[labels], Output.SOFTMAX)).network
    assert np.mean(network.forward(INPUTS).argmax(axis=1) == labels) > 0.95


def test_blank_targets_still_train_the_others():
    targets = np.c_[AMOUNTS, 100 * INPUTS[:, 1], np.full(200, np.nan)]
    targets[::2, 0] = targets[1::2, 1] = np.nan
    predicted = fit(problem_of(INPUTS, targets)).network.forward(FRESH[0])
    assert np.std(predicted[:, 0] - FRESH[1]) < 0.4
    assert np.std(predicted[:, 1] - 100 * FRESH[0][:, 1]) < 10
    assert np.isfinite(predicted).all()


def test_a_constant_input_gets_zero_weight_and_constant_inputs_alone_give_the_mean():
    assert not fit(problem_of(np.c_[INPUTS, np.full(200, 0.1)], AMOUNTS)).network.layers[0].weights[3].any()
    network = fit(problem_of(np.ones((50, 1)), AMOUNTS[:50])).network
    assert network.forward(np.ones((1, 1)))[0, 0] == pytest.approx(AMOUNTS[:50].mean(), abs=0.05)


@pytest.mark.parametrize(
    "given",
    [
        {"hidden": (7, 3)},
        {"epochs": 9},
        {"step": 0.004, "batch": 50, "momentum": 0.5, "dropout": 0.1, "l1": 1e-5, "l2": 1e-4},
    ],
)
def test_options_are_obeyed(given):
    result = fit(problem_of(INPUTS, AMOUNTS), **given)
    used = {**vars(result.history[-1]), "hidden": result.network.hidden, "epochs": result.history[-1].number}
    assert {name: used[name] for name in given} == given


def test_hidden_with_epochs_is_one_fit():
    reports = []
    fit(problem_of(INPUTS, AMOUNTS), Control(reports.append), hidden=(4,), epochs=6)
    assert [report.epoch.number for report in reports if report.epoch] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("moment", [0.01, 0.3, 0.75])
def test_finishing_during_the_search_gives_a_network_that_resumes(moment):
    late = []

    def watch(progress):
        if control.finishing:
            late.append(progress)
        if progress.share >= moment:
            control.finish()

    control = Control(watch)
    problem = problem_of(INPUTS, AMOUNTS)
    result = fit(problem, control)
    network = result.network
    assert control.finishing
    assert result.outcome.interrupted
    assert len(late) <= 1
    assert rmse(network, *FRESH) < (1.05 if moment < 0.3 else 0.4) * FRESH[1].std()
    assert rmse(fit(problem, start=network).network, *FRESH) < 1.2 * rmse(network, *FRESH)


def test_resuming_a_searched_network_learns_from_new_rows(searched):
    inputs, amounts = curve(rows=2000, seed=2)
    resumed = fit(problem_of(inputs, amounts), start=searched.network).network
    assert resumed.hidden == searched.network.hidden
    assert rmse(resumed, *FRESH) < 0.7 * rmse(searched.network, *FRESH)


def test_hundreds_of_number_columns():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(1300, 2))
    inputs = causes @ rng.normal(size=(2, 120)) + rng.normal(size=(1300, 120))
    labels = causes.prod(axis=1) > 0
    network = fit(problem_of(inputs[:300], labels[:300], Output.SIGMOID)).network
    assert np.mean((network.forward(inputs[300:])[:, 0] > 0.5) == labels[300:]) > 0.8
    assert network.weight_count <= 20_000


def test_the_cost_curve_starts_at_the_first_epoch_and_falls(searched):
    first, *_, last = searched.history
    assert first.number == 1
    assert first.validation_cost > 2 * last.cost


def test_the_saved_network_follows_a_detailed_process_better_than_its_first_copy_does(monkeypatch):
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (1000, 4))
    waves = np.cos(inputs @ rng.normal(0, 1.6, (4, 60)) + rng.uniform(0, 7, 60)).mean(axis=1) * 10
    problem = problem_of(inputs[:500], waves[:500] + rng.normal(0, 0.03, 500))
    compacted = rmse(fit(problem).network, inputs[500:], waves[500:])
    monkeypatch.setattr("xlnn.training.auto.blend.compacted", lambda wide, *_: wide)
    assert compacted < 0.9 * rmse(fit(problem).network, inputs[500:], waves[500:])


def test_a_strong_trend_continues_beyond_the_training_rows():
    inputs, amounts = curve(noise=0.4)
    network = fit(problem_of(inputs, amounts + 5 * inputs[:, 0])).network
    assert network.hidden
    assert network.forward(np.array([[6.0, 0, 0]]))[0, 0] == pytest.approx(30, rel=0.2)


def experiment(function, runs, seed=0):
    """A Latin hypercube on the unit cube with 2% noise, and test points."""
    rng = np.random.default_rng(seed)
    inputs = (np.argsort(rng.random((runs, 3)), axis=0) + 0.5) / runs
    fresh = rng.random((500, 3))
    exact = function(*fresh.T)
    results = function(*inputs.T)
    return (
        problem_of(inputs, results + 0.02 * exact.std(axis=0) * rng.normal(size=results.shape)),
        fresh,
        exact,
    )


def peak(a, b, c):
    return 50 - 20 * (a - 0.6) ** 2 - 30 * (b - 0.3) ** 2 - 10 * (c - 0.5) ** 2 + 8 * (a - 0.6) * (b - 0.3)


@pytest.mark.parametrize("seed", range(3))
def test_thirty_runs_find_a_peak_whatever_the_seed(seed):
    problem, fresh, exact = experiment(peak, 30)
    result = fit(problem, seed=seed)
    assert rmse(result.network, fresh, exact) < 0.04 * exact.std()
    assert "a smooth surface" in fit_summary(result)
    grid = np.mgrid[0:1:21j, 0:1:21j, 0:1:21j].reshape(3, -1).T
    assert grid[result.network.forward(grid).argmax()] == pytest.approx([0.6, 0.3, 0.5], abs=0.051)


def test_each_target_of_an_experiment_is_fitted_on_its_own_known_rows():
    problem, fresh, exact = experiment(lambda a, b, c: np.c_[peak(a, b, c), np.exp(2 * a) * (1 + c)], 40)
    problem.targets[:8, 0] = problem.targets[-8:, 1] = np.nan
    errors = fit(problem).network.forward(fresh) - exact
    assert (errors.std(axis=0) < 0.05 * exact.std(axis=0)).all()


@pytest.mark.parametrize("centre_points", [0, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_two_level_factorial_is_interpolated_between_its_levels(seed, centre_points):
    def response(a, b, c, d):
        return 10 + 3 * a - 2 * b + c + 2 * a * b - c * d

    rng = np.random.default_rng(seed)
    runs = np.r_[np.mgrid[-1:2:2, -1:2:2, -1:2:2, -1:2:2].reshape(4, -1).T, np.zeros((centre_points, 4))]
    network = fit(problem_of(runs, response(*runs.T) + rng.normal(0, 0.1, len(runs)))).network
    inside = rng.uniform(-1, 1, (500, 4))
    assert rmse(network, inside, response(*inside.T)) < 0.2


@pytest.mark.parametrize("noise", [0.5, 3])
def test_an_exact_target_stays_exact_beside_a_noisy_one(noise):
    problem, fresh, exact = experiment(lambda a, b, c: np.c_[peak(a, b, c), 10 * a * b + c], 30)
    a, b, c = problem.inputs.T
    problem.targets[:] = np.c_[peak(a, b, c) + np.random.default_rng(0).normal(0, noise, 30), 10 * a * b + c]
    network = fit(problem).network
    assert np.std(network.forward(fresh)[:, 1] - exact[:, 1]) < 0.002 * exact[:, 1].std()


def test_a_small_table_of_thresholds_is_not_smoothed_over():
    rng = np.random.default_rng(0)
    inputs = rng.random((1120, 5))
    a, b, c, d, _ = inputs.T
    prices = 3 * (a > 0.6) * (b > 0.3) + 2 * (c > 0.5) + d
    network = fit(problem_of(inputs[:120], prices[:120] + rng.normal(0, 0.2, 120))).network
    assert rmse(network, inputs[120:], prices[120:]) < 0.42


def test_the_what_if_curves_of_a_smooth_process_have_no_steps():
    rng = np.random.default_rng(0)
    inputs = rng.random((200, 3))
    network = fit(
        problem_of(inputs, np.sqrt(inputs[:, 0] + 0.2) * (2 + inputs[:, 1]) + rng.normal(0, 0.05, 200))
    ).network
    for column in (0, 1):
        rows = np.full((60, 3), 0.5)
        rows[:, column] = np.linspace(0.05, 0.95, 60)
        rises = np.diff(network.forward(rows)[:, 0])
        assert np.abs(np.diff(rises)).max() < 0.15 * rises.mean()


def test_a_target_learned_as_a_logarithm_is_predicted_without_bias():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(2500, 4))
    claims = np.exp(inputs[:, 0] + 0.5 * inputs[:, 1] + rng.normal(size=2500))
    predicted = fit(problem_of(inputs, claims)).network.forward(inputs)
    assert predicted.mean() == pytest.approx(claims.mean(), rel=0.04)
