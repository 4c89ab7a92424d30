"""Centres and scales for columns."""

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.network import Scaling
from xlnn.training.examples import chunks


def absmax_scaling(values: Floats) -> Scaling:
    """Centre 0, and each column's largest absolute value as its scale."""
    absmax = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    return Scaling(np.zeros(len(absmax)), np.where(absmax > 0, absmax, 1.0)).rounded()


def standard_scaling(values: Floats) -> Scaling:
    """Each column's mean and standard deviation, leaving out blanks. A constant column scales to 0."""
    first = np.nan_to_num(np.fmin.reduce(values))
    counts, sums, squares = np.zeros((3, values.shape[1]))
    for part in chunks(*values.shape):
        counts += len(values[part]) - np.isnan(values[part]).sum(axis=0)
        sums += np.fmax(values[part] - first, 0).sum(axis=0)  # fmax turns a blank into 0
    mean = first + sums / counts.clip(1)
    for part in chunks(*values.shape):
        squares += np.fmax(np.square(values[part] - mean), 0).sum(axis=0)
    spread = np.sqrt(squares / counts.clip(1))
    return Scaling(mean, np.where(spread > 0, spread, 1.0)).rounded()


def varying(values: Floats) -> Mask:
    """Which columns hold more than one value."""
    return np.asarray(values.max(axis=0) > values.min(axis=0))
