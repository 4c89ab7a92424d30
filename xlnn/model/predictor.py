"""Columns and network together: from cells to predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, chunks
from xlnn.model.checks import Checks
from xlnn.model.coding import Coding
from xlnn.model.dataset import Dataset, Series, Task
from xlnn.model.network import Intervals, Network
from xlnn.model.novelty import Novelty
from xlnn.values import Label

_CHUNK_NUMBERS = 2**22


@dataclass(frozen=True, eq=False)
class Predictions:
    """What the four worksheet functions give for each row. A refused row has None and NaN."""

    values: list[list[Label | None]]
    """For each row, the amount or the class of each target."""
    outputs: Floats
    """(rows, outputs): amounts, each target's positive probability, or the probability of each class."""
    intervals: Floats | None
    """(rows, 2 * targets): low and high for each target in turn."""
    notes: list[str]
    checks: Checks


@dataclass(frozen=True, eq=False)
class Predictor:
    coding: Coding
    network: Network
    unknown_is_typical: bool = False
    threshold: float = 0.5
    intervals: Intervals | None = None
    novelty: Novelty | None = None

    def predict(self, inputs: Sequence[Series]) -> Predictions:
        """Predict every row, from one series for each input column."""
        checks = self.checks(inputs)
        refused = checks.refused
        outputs = np.full((len(refused), self.network.sizes[-1]), np.nan)
        ends = np.repeat(outputs, 2, axis=1) if self.intervals else None
        usable = np.flatnonzero(~refused)
        for chunk in chunks(len(usable), _CHUNK_NUMBERS // self.network.sizes[0]):
            rows = usable[chunk]
            coded = self.coding.encode_inputs(checks.take(rows))
            outputs[rows] = self.forward(coded)
            if self.intervals and ends is not None:
                ends[rows] = self._interval_ends(self.intervals, coded, outputs[rows])
        return Predictions(self._values(outputs, refused), outputs, ends, checks.notes(outputs), checks)

    def checks(self, inputs: Sequence[Series]) -> Checks:
        return Checks(self.coding, inputs, self.unknown_is_typical, self.novelty)

    def forward(self, coded: Floats) -> Floats:
        """(rows, outputs) from (rows, coded inputs), within the targets' bounds."""
        return self.coding.bounded(self.network.forward(coded))

    def outputs(self, inputs: Sequence[Series]) -> Floats:
        """(rows, outputs), refusing no row: blanks and unknown labels count as typical."""
        return self.forward(self.coding.encode_inputs(inputs))

    def outputs_of(self, dataset: Dataset, rows: Indices) -> Floats:
        """The same for some rows of a dataset."""
        return self.forward(self.coding.inputs_of(dataset, rows))

    def classes(self, outputs: Floats) -> Indices:
        """(rows, targets). Each predicted class's index among its target's labels."""
        if self.coding.task is Task.TWO_CLASSES:
            return (outputs >= self.threshold).astype(np.intp)
        indices: Indices = outputs.argmax(axis=1, keepdims=True)
        return indices

    def _interval_ends(self, intervals: Intervals, coded: Floats, amounts: Floats) -> Floats:
        """(rows, 2 * targets): each interval's low and high end."""
        network = self.network
        spread = intervals.spread(network.inputs.apply(coded), network.outputs.apply(amounts))
        ends = [
            self.coding.bounded(network.output.interval_end(amounts, network.outputs.centre, spread * times))
            for times in (intervals.below, intervals.above)
        ]
        return np.stack(ends, axis=2).reshape(len(amounts), 2 * amounts.shape[1])

    def _values(self, outputs: Floats, refused: Mask) -> list[list[Label | None]]:
        if self.coding.task is Task.REGRESSION:
            values = outputs.astype(object)
        else:
            pairs = zip(self.coding.targets, self.classes(outputs).T, strict=True)
            values = np.column_stack([np.array(target.labels, object)[indices] for target, indices in pairs])
        values[refused] = None
        rows: list[list[Label | None]] = values.tolist()
        return rows
