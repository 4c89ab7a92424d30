"""Proving which rows a saved network has seen, so that it is tested only on others.

Its block lists the cuts that divided the table, then a digest of the rows trained on, which gives no row
away. Making the same cuts in a later table names some rows; if their digest agrees, they are all that the
network has seen.
"""

import hashlib
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Indices, Mask
from xlnn.model import Dataset, Hashes, hash_rows
from xlnn.plan.splits import Cut, Holdout, Split, Splitter

UNKNOWN_ROWS = "unknown"
"""The digest of a network that has seen rows of a table that is no longer at hand."""


class SeenRows(NamedTuple):
    cuts: tuple[Cut, ...]
    held_out: Mask
    """(rows,). Those that the cuts held out."""
    added: Indices
    """The rows that were added above or below since."""


def row_digest(dataset: Dataset, split: Split) -> str:
    cuts = ("/".join(map(str, astuple(cut))) for cut in split.cuts)
    return " ".join(["rows", *cuts, _digest(hash_rows(dataset.columns)[split.train])])


def recognise(text: str, dataset: Dataset, holdout: Holdout) -> SeenRows | None:
    """None unless the table holds every row that the network with this digest has seen."""
    try:
        _, *written_cuts, digest = text.split()
        cuts = tuple(map(_read_cut, written_cuts))
    except ValueError:
        return None
    earlier_rows = sum(cut.rows for cut in cuts)
    if not 0 < earlier_rows <= len(dataset):
        return None
    hashes = hash_rows(dataset.columns)
    for shift in (0, earlier_rows):
        order = np.roll(dataset.every_row, shift)
        *runs, added = np.split(order, np.cumsum([cut.rows for cut in cuts]))
        held_out = np.zeros(len(dataset), bool)
        for run, cut in zip(runs, cuts, strict=True):
            if cut.share:
                held_out[run] = Splitter(dataset.take(run), holdout.take(run)).held_out(cut)
        earlier = order[:earlier_rows]
        if _digest(hashes[earlier][~held_out[earlier]]) == digest:
            return SeenRows(cuts, held_out, added)
    return None


def _read_cut(text: str) -> Cut:
    rows, share, seed, part = text.split("/")
    cut = Cut(int(rows), float(share), int(seed), int(part))
    if cut.rows < 1 or cut.seed < 0 or not 0 <= cut.share < 1:
        raise ValueError(text)
    return cut


def _digest(hashes: Hashes) -> str:
    """Sorting the table does not change it."""
    return hashlib.blake2b(np.sort(hashes).astype("<u8").tobytes(), digest_size=12).hexdigest()
