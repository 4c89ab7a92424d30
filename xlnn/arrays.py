"""The array types that pass between packages, and two conversions that many of them need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlnn.values import cell_precision

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def renumber(*columns: NDArray[Any]) -> Indices:
    """(rows,). A number from 0 for each different combination of the columns' values, in their order."""
    numbers = np.unique(columns[0], return_inverse=True)[1]
    for column in columns[1:]:
        numbers = renumber(numbers * len(column) + renumber(column))
    return numbers


def in_cell_precision(numbers: Floats) -> Floats:
    """The numbers as cells keep them, so that saving and loading changes nothing."""
    return np.array([cell_precision(number) for number in numbers.ravel().tolist()]).reshape(numbers.shape)
