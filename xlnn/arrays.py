"""Names for the array types that pass between packages."""

import numpy as np
from numpy.typing import NDArray

from xlnn.values import cell_precision

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def in_cell_precision(numbers: Floats) -> Floats:
    """The numbers as cells keep them, so that saving and loading changes nothing."""
    return np.array([cell_precision(number) for number in numbers.ravel().tolist()]).reshape(numbers.shape)
