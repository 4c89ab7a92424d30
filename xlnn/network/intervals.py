"""The stored form of the 90% prediction interval."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, in_cell_precision


@dataclass(frozen=True, eq=False)
class Intervals:
    """A spread for each row and target, and the multiples of it that bound the interval.

    Every array has one column for each target. The spread is in the target's units, and is worked out from
    the inputs and the prediction as the network scales them.
    """

    by_input: Floats
    """(coded inputs, targets)"""
    by_distance: Floats
    """(coded inputs, targets), applied to the scaled inputs' absolute values"""
    by_prediction: Floats
    base: Floats
    least: Floats
    most: Floats
    below: Floats
    """Usually negative."""
    above: Floats

    def free_spread(self, scaled_inputs: Floats, scaled_predictions: Floats) -> Floats:
        """(rows, targets). The spread before it is kept between `least` and `most`."""
        return (
            scaled_inputs @ self.by_input
            + np.abs(scaled_inputs) @ self.by_distance
            + scaled_predictions * self.by_prediction
            + self.base
        )

    def offsets(self, scaled_inputs: Floats, scaled_predictions: Floats) -> tuple[Floats, Floats]:
        """What to add to the predictions, (rows, targets), for the low and the high end."""
        spread = self.free_spread(scaled_inputs, scaled_predictions).clip(self.least, self.most)
        return spread * self.below, spread * self.above

    def rounded(self) -> Self:
        return replace(
            self, **{part.name: in_cell_precision(getattr(self, part.name)) for part in fields(self)}
        )
