"""Centres and scales for columns."""

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.network.form import Scaling
from xlnn.training.examples import chunks


def absmax_scaling(values: Floats) -> Scaling:
    """Centre 0, and each column's largest absolute value as its scale."""
    absmax = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    return Scaling(np.zeros(len(absmax)), np.where(absmax > 0, absmax, 1.0)).rounded()


def standard_scaling(values: Floats) -> Scaling:
    """Each column's mean and standard deviation, leaving out blanks. A constant column scales to 0."""
    first = np.nan_to_num(np.fmin.reduce(values))
    parts = list(chunks(*values.shape))
    counts = np.maximum(1, sum(np.isfinite(values[part]).sum(axis=0) for part in parts))
    mean = first + sum(np.nansum(values[part] - first, axis=0) for part in parts) / counts
    spread = np.sqrt(sum(np.nansum(np.square(values[part] - mean), axis=0) for part in parts) / counts)
    return Scaling(mean, np.where(spread > 0, spread, 1.0)).rounded()


def varying(values: Floats) -> Mask:
    """Which columns hold more than one value."""
    return np.asarray(values.max(axis=0) > values.min(axis=0))
