"""The data rules that training and resuming share."""

from collections.abc import Sequence

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns.dataset import Dataset
from xlnn.columns.digests import hash_rows
from xlnn.errors import DataError
from xlnn.options import TrainOptions
from xlnn.tables.table import Table
from xlnn.wording import counted, listed


def with_targets_only(table: Table, blanks: Sequence[Mask], names: Sequence[str]) -> Table:
    """The table without the rows in which every target is blank."""
    unknown = np.logical_and.reduce(blanks)
    if unknown.all():
        raise DataError(
            f"{table.origin} has no row with a value for {listed(names)}. Fill in the known answers, "
            "or check that the right column is the target."
        )
    if not unknown.any():
        return table
    note = f"Left out {counted(int(unknown.sum()), 'row')} with a blank target."
    return table.take(np.flatnonzero(~unknown)).noting(note)


def settle_duplicates(dataset: Dataset, options: TrainOptions) -> Dataset:
    digests = hash_rows(dataset.inputs + dataset.targets)
    copies = int(np.count_nonzero(np.diff(np.sort(digests)) == 0))
    if not copies:
        return dataset
    rows = counted(copies, "duplicate row")
    if (options.duplicates or ("ignore" if options.recipe == "classic" else "count")) == "ignore":
        first_rows = np.sort(np.unique(digests, return_index=True)[1])
        return dataset.take(first_rows).noting(f"Left out {rows}.")
    return dataset.noting(f"Counted {rows} like any other; --duplicates ignore leaves duplicates out.")
