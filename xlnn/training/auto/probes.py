"""The rows on which a pruned network must agree with the wide one. It can go astray wherever they are not."""

import math

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.training.problem import Problem

_FEWEST, _MOST = 500, 900
"""Rows of each kind."""
_SWAPPED, _TAIL = 0.15, 0.05


def probe_rows(problem: Problem, rng: np.random.Generator) -> Floats:
    """Ordinary and outlying rows, and such rows with a few columns from another or part of the way to it."""
    inputs, rows = problem.inputs, len(problem.inputs)
    each = min(max(rows, _FEWEST), _MOST)
    real = rng.permutation(rows)[:each]
    if rows > each:
        real = np.union1d(real, _outlying(problem, each, rng))
    own, other = inputs[rng.choice(real, 2 * each)], inputs[rng.integers(rows, size=2 * each)]
    swapped = (rng.random((each, problem.sources.max() + 1)) < _SWAPPED)[:, problem.sources]
    shares = np.vstack([swapped, np.broadcast_to(rng.uniform(0, 0.5, (each, 1)), swapped.shape)])
    return np.vstack([inputs[real], own + shares * (other - own)])


def _outlying(problem: Problem, most: int, rng: np.random.Generator) -> Indices:
    """Rows from both tails of every column, ever closer together towards the ends."""
    columns = [*problem.inputs.T, *problem.targets.T]
    depths = np.geomspace(1, _TAIL * len(problem.inputs), math.ceil(most / 2 / len(columns))).astype(np.intp)
    ranks = np.concatenate([depths - 1, -depths])
    rows = np.unique([np.argsort(column)[ranks] for column in columns])
    return rng.permutation(rows)[:most]
