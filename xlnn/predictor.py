"""Columns and network together: from cells to predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.columns.coding import Coding
from xlnn.columns.dataset import Series, Task
from xlnn.network.form import Network
from xlnn.network.intervals import Intervals


@dataclass(frozen=True, eq=False)
class Predictor:
    coding: Coding
    network: Network
    unknown_is_typical: bool = False
    threshold: float = 0.5
    intervals: Intervals | None = None

    def outputs(self, inputs: Sequence[Series]) -> Floats:
        """(rows, outputs), refusing no row: blanks and unknown labels count as typical."""
        return self.network.forward(self.coding.encode_inputs(inputs))

    def classes(self, outputs: Floats) -> Indices:
        """(rows, targets). Each predicted class's place among its target's labels."""
        if self.coding.task is Task.TWO_CLASSES:
            return (outputs >= self.threshold).astype(np.intp)
        places: Indices = outputs.argmax(axis=1, keepdims=True)
        return places
