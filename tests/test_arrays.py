from decimal import Context

import numpy as np

from xlnn.arrays import in_cell_precision


def test_numbers_are_rounded_to_a_cells_15_digits_as_decimal_arithmetic_does():
    rng = np.random.default_rng(0)
    powers = 10.0 ** np.arange(-30, 30)
    ties = (rng.integers(10**14, 10**15, 5000) + 0.5) / 10.0 ** rng.integers(0, 23, 5000)
    edges = np.concatenate([powers, powers * (1 - 5e-16), powers * (1 - 3e-15), ties])
    anywhere = rng.normal(size=20_000) * rng.choice(powers, 20_000)
    numbers = np.concatenate([anywhere, edges, np.nextafter(edges, 0), -np.nextafter(edges, np.inf)])
    expected = [float(Context(prec=15).create_decimal(number)) for number in numbers.tolist()]
    assert in_cell_precision(numbers).tolist() == expected


def test_what_is_too_small_for_a_cell_is_zero_and_the_shape_stays():
    numbers = np.array([[0.0, 1e-310], [np.inf, -2.5]]).T
    assert in_cell_precision(numbers).tolist() == [[0.0, np.inf], [0.0, -2.5]]
    assert in_cell_precision(np.empty((0, 3))).shape == (0, 3)
