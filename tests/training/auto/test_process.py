import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern

from tests.training.problems import numerical_gradient
from xlnn.training.auto import ROUGH, SMOOTH, GaussianProcess, Kernel, Sites

INPUTS, FRESH = np.random.default_rng(0).normal(size=(2, 40, 3))
AMOUNTS = np.sin(2 * INPUTS[:, 0]) + INPUTS[:, 1] + np.random.default_rng(1).normal(0, 0.05, 40)


def process_of(prior, inputs, sites, groups=None):
    kernel = Kernel(prior, np.arange(inputs.shape[1]), np.ones(inputs.shape[1], bool))
    groups = np.arange(len(inputs)) if groups is None else groups
    return GaussianProcess(kernel, inputs, groups, sites, np.random.default_rng(0), 120)


@pytest.mark.parametrize("prior", [SMOOTH, ROUGH])
def test_the_kernel_s_gradient_agrees_with_finite_differences(prior):
    rng = np.random.default_rng(0)
    groups = np.arange(40) // 2
    start = Kernel(prior, np.array([0, 1, 1]), np.array([True, True, False]))
    values = rng.normal(0, 0.5, start.values.shape)
    weights = np.cov(rng.normal(size=(40, 5)))
    expected = numerical_gradient(
        lambda: np.vdot(weights, start.moved(values).among(INPUTS, groups)[0]), values
    )
    assert start.moved(values).among(INPUTS, groups)[1](weights) == pytest.approx(
        expected, rel=1e-4, abs=1e-5
    )


def test_predictions_and_held_out_predictions_agree_with_scikit_learn():
    sites = Sites(AMOUNTS, is_class=False)
    folds = np.arange(40) % 5
    process = process_of(ROUGH, INPUTS, sites)
    own = process.kernel
    shift = sites.centre - AMOUNTS.mean()
    stationary, linear, _ = own.weights
    noise = (own.among(INPUTS, np.arange(40))[0] - own.between(INPUTS, INPUTS))[0, 0] + sites.variances

    class Linear(DotProduct):
        def __call__(self, first, second=None):
            return super().__call__(first * linear, first if second is None else second)

    def reference(rows, new):
        kernel = ConstantKernel(own.amplitude) * Matern(stationary**-0.5, nu=1.5) + Linear(1)
        peer = GaussianProcessRegressor(kernel, alpha=noise[rows], optimizer=None)
        return shift + AMOUNTS.mean() + peer.fit(INPUTS[rows], AMOUNTS[rows] - AMOUNTS.mean()).predict(new)

    assert process.predict(FRESH) == pytest.approx(reference(slice(None), FRESH), abs=1e-6)
    assert process.held_out(folds)[folds == 2] == pytest.approx(
        reference(folds != 2, INPUTS[folds == 2]), abs=1e-6
    )


def test_an_input_that_does_nothing_gets_a_long_length_scale():
    stationary = process_of(SMOOTH, INPUTS, Sites(AMOUNTS, is_class=False)).kernel.weights[0]
    assert stationary[2] < stationary[0] / 100


def test_copies_of_noisy_rows_are_not_taken_for_a_lack_of_noise():
    noisy = INPUTS[:, 0] + np.random.default_rng(2).normal(0, 0.5, 40)
    copied = np.arange(120) % 40
    process = process_of(ROUGH, INPUTS[copied], Sites(noisy[copied], is_class=False), groups=copied)
    assert np.std(process.predict(INPUTS) - INPUTS[:, 0]) < 0.25


def test_a_stray_row_is_trusted_least():
    rng = np.random.default_rng(0)
    inputs = np.linspace(-1.7, 1.7, 200)[:, None]
    amounts = inputs[:, 0] + rng.normal(0, 0.1, 200)
    amounts[100] += 2
    sites = Sites(amounts, is_class=False)
    noises = process_of(ROUGH, inputs, sites).kernel.noises[0] + sites.variances
    assert noises.argmax() == 100
    assert noises[100] > 10 * np.median(noises) > 0


def test_the_probabilities_of_a_class_are_close_to_the_true_ones():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1.7, 1.7, (400, 2))
    chances = 1 / (1 + np.exp(2 - 2 * inputs[:, 0] ** 2))
    process = process_of(ROUGH, inputs, Sites(1.0 * (rng.random(400) < chances), is_class=True))
    for logits in (process.predict(inputs), process.held_out(np.arange(400) % 5)):
        assert np.abs(1 / (1 + np.exp(-logits)) - chances).mean() < 0.06
