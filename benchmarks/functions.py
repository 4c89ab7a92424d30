"""Smooth functions with no noise. Each gives inputs, (rows, inputs), and targets, (rows,)."""

import numpy as np
from sklearn.datasets import make_friedman1


def friedman(rows, seed):
    return make_friedman1(rows, noise=0, random_state=seed)


def beam(rows, seed):
    """The deflection at the tip of a rectangular cantilever, in SI units."""
    inputs = np.random.default_rng(seed).uniform(
        [100, 1, 70e9, 0.05, 0.1], [1000, 3, 210e9, 0.1, 0.2], (rows, 5)
    )
    load, length, modulus, width, height = inputs.T
    return inputs, 4 * load * length**3 / (modulus * width * height**3)


def waves(rows, seed):
    inputs = np.random.default_rng(seed).uniform(-2, 2, (rows, 3))
    x, y, z = inputs.T
    return inputs, np.sin(2 * x) * np.cos(2 * y) + x * np.exp(-(z**2))


NOISE_FREE = {"Friedman #1": friedman, "Cantilever beam": beam, "Waves": waves}
