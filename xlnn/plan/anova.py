"""Analysis of variance: whether groups of rows differ by more than chance, and by how much."""

import math

import numpy as np

from xlnn.arrays import Floats, Indices, count_distinct, group_means, less_group_means, renumber

_SIGNIFICANT = 3.0
"""In standard deviations, which chance passes once in 740 tests."""


def beats_chance(explained: float, terms: int, unexplained: float, freedom: int) -> bool:
    """The F test of two sums of squares, by Paulson's normal approximation."""
    if min(terms, freedom) < 1 or explained <= 0:
        return False
    cube_root = (explained / terms / max(unexplained / freedom, 1e-12 * explained)) ** (1 / 3)
    first = 2 / (9 * terms)
    second = 2 / (9 * freedom)
    z = ((1 - second) * cube_root - (1 - first)) / math.sqrt(first + second * cube_root**2)
    return bool(z > _SIGNIFICANT)


def groups_differ(values: Floats, groups: Indices, within: Indices | None = None) -> bool:
    """Whether the groups' means differ by more than chance. `within` numbers blocks to compare them in."""
    if not len(values):
        return False
    blocks = np.zeros(len(values), np.intp) if within is None else within
    cells = renumber(blocks, groups)
    before = _sum_of_squares(values, blocks)
    after = _sum_of_squares(values, cells)
    count = count_distinct(cells)
    return beats_chance(before - after, count - count_distinct(blocks), after, len(values) - count)


def effect_variance(values: Floats, groups: Indices) -> float:
    """The variance of the groups' effects, less what their rows' noise adds to it."""
    between = float(len(values) * values.var()) - _sum_of_squares(values, groups)
    return (between - (count_distinct(groups) - 1) * _noise_variance(values, groups)) / len(values)


def roughness(values: Floats, groups: Indices) -> float:
    """Von Neumann's ratio of the groups' effects in order: 0 for a smooth curve, and 1 for no order at all.

    Pairs of groups count by their rows, and the share that noise has in their differences is taken off.
    """
    rows = np.bincount(groups)
    weights = 1 / (1 / rows[1:] + 1 / rows[:-1])
    squares = weights @ np.diff(group_means(values, groups)) ** 2
    between_neighbours = (squares - _noise_variance(values, groups) * len(weights)) / weights.sum()
    variance = effect_variance(values, groups)
    return float(between_neighbours / (2 * variance)) if variance > 0 else 0.0


def _sum_of_squares(values: Floats, groups: Indices) -> float:
    """Within the groups."""
    return float(np.square(less_group_means(values, groups)).sum())


def _noise_variance(values: Floats, groups: Indices) -> float:
    return _sum_of_squares(values, groups) / max(1, len(values) - count_distinct(groups))
