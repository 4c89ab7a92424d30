"""Proving which rows a saved network has not seen, from a text that gives no row away.

The text lists the cuts that divided the table, then a digest of the rows trained on. Making the same cuts in
a later table names some rows; if their digest agrees, they are all that the network has seen.
"""

import hashlib
from dataclasses import astuple

import numpy as np

from xlnn.arrays import Indices, Mask
from xlnn.columns.dataset import Dataset
from xlnn.columns.digests import Hashes, hash_rows
from xlnn.evaluation.splits import Cut, Split, Splitter

UNKNOWN = "unknown"
"""For a network that has seen rows of a table that is no longer at hand."""


def seen_text(dataset: Dataset, split: Split) -> str:
    cuts = ("/".join(map(str, astuple(cut))) for cut in split.cuts)
    return " ".join(["rows", *cuts, _digest(hash_rows(dataset.inputs + dataset.targets)[split.train])])


def recognise(text: str, dataset: Dataset) -> tuple[tuple[Cut, ...], Mask, Indices] | None:
    """The earlier cuts, the rows that they held out, and the rows added above or below since.

    None unless the table holds every row that the network has seen.
    """
    try:
        _, *words, digest = text.split()
        cuts = tuple(map(_read_cut, words))
    except ValueError:
        return None
    before = sum(cut.rows for cut in cuts)
    if not 0 < before <= len(dataset):
        return None
    hashes = hash_rows(dataset.inputs + dataset.targets)
    for shift in (0, before):
        order = np.roll(np.arange(len(dataset)), shift)
        *runs, added = np.split(order, np.cumsum([cut.rows for cut in cuts]))
        held_out = np.zeros(len(dataset), bool)
        for run, cut in zip(runs, cuts, strict=True):
            if cut.share:
                held_out[run] = Splitter(dataset.take(run)).held_out(cut)
        if _digest(hashes[order[:before]][~held_out[order[:before]]]) == digest:
            return cuts, held_out, added
    return None


def _read_cut(word: str) -> Cut:
    rows, share, seed, part = word.split("/")
    cut = Cut(int(rows), float(share), int(seed), int(part))
    if cut.rows < 1 or cut.seed < 0 or not 0 <= cut.share < 1:
        raise ValueError(word)
    return cut


def _digest(hashes: Hashes) -> str:
    """Sorting the table does not change it."""
    return hashlib.blake2b(np.sort(hashes).astype("<u8").tobytes(), digest_size=12).hexdigest()
