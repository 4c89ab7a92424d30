"""A 64-bit digest of each row, to find equal rows without copying the table."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xlnn.columns.dataset import Kind, Series
from xlnn.values import match_key

Hashes = NDArray[np.uint64]

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(columns: Sequence[Series]) -> Hashes:
    """(rows,). Equal for equal rows, also in another table that numbers its labels differently."""
    hashes = np.zeros(len(columns[0].numbers), np.uint64)
    for series in columns:
        hashes ^= _bits(series)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= _ODD_MULTIPLIER
        hashes += _ODD_MULTIPLIER
    return hashes


def _bits(series: Series) -> Hashes:
    blank = np.isnan(series.numbers)
    if series.kind is not Kind.CATEGORY:
        return np.where(blank, np.inf, series.numbers + 0.0).view(np.uint64)
    keys = (match_key(label).encode(errors="replace") for label in series.labels)
    digests = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(digests + bytes(8), "<u8")[np.where(blank, -1, series.numbers).astype(np.intp)]
