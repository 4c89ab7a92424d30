from tests.training.problems import concrete, fit, rmse


def test_defaults_beat_linear_regression_on_concrete():
    problem, inputs, targets, linear_rmse = concrete()
    assert rmse(fit(problem).network, inputs, targets) < 0.6 * linear_rmse
