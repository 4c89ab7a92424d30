"""What a table's rows show of how its inputs are set: to a design's levels, in whole numbers, or to a sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from xlnn.arrays import Floats, at_most
from xlnn.model.dataset import Kind, Series

_MOST_RUNS = 250
_MOST_LEVELS = 5
_HIGHEST_CODED_LEVEL = 2
_SAMPLE_ROWS = 2000
_MOST_PARTS = 200
"""Among more number columns, no mixture is looked for."""
_ROUNDING = 0.025
"""The share by which a mixture's sums may differ, as 33 + 33 + 33 does from 100."""
_STEADIEST_PART = 0.2
"""A sum is constant only if its standard deviation is under this share of that of each of its parts."""


def is_designed(inputs: Floats, share: float = 2 / 3) -> bool:
    """Whether the rows are few, and this share of them sets each input to one of five levels.

    The other rows may be later runs, made between the levels. `inputs` is (rows, inputs).
    """
    return len(inputs) <= _MOST_RUNS and all(
        np.sort(np.unique(column, return_counts=True)[1])[-_MOST_LEVELS:].sum() >= share * len(column)
        for column in inputs.T
    )


class Mixture(NamedTuple):
    """Inputs that add up to the same total in every row."""

    indices: tuple[int, ...]
    total: float


class Margin(NamedTuple):
    """The most by which an input's stored range passes the rows, as its ends were rounded outwards."""

    column: int
    """Its index among the inputs."""
    below: float
    above: float


@dataclass(frozen=True)
class Domain:
    """What a setting of the inputs must keep to, besides their ranges."""

    whole: tuple[int, ...] = ()
    """The indices of the inputs that are whole numbers."""
    mixtures: tuple[Mixture, ...] = ()
    margins: tuple[Margin, ...] = ()

    @classmethod
    def of(cls, inputs: Sequence[Series], margins: tuple[Margin, ...] = ()) -> Self:
        amounts = {
            index: series
            for index, series in enumerate(inputs)
            if series.kind is Kind.NUMBER and len(series.observed)
        }
        whole = tuple(index for index, series in amounts.items() if series.is_whole and not _is_coded(series))
        varying = {index: series.numbers for index, series in amounts.items() if np.ptp(series.observed)}
        return cls(whole, _mixtures(varying) if 2 <= len(varying) <= _MOST_PARTS else (), margins)


def _is_coded(series: Series) -> bool:
    """Whether it holds a design's coded levels, such as -1, 0 and 1, which stand for any amount between."""
    known = series.observed
    return bool(0 < known.max() == -known.min() <= _HIGHEST_CODED_LEVEL)


def _mixtures(columns: dict[int, Floats]) -> tuple[Mixture, ...]:
    """Regressed on the other columns, a part of a mixture has a slope of -1 on each of the other parts."""
    rows = at_most(_SAMPLE_ROWS, np.arange(len(next(iter(columns.values())))))
    numbers = np.nan_to_num(np.column_stack([column[rows] for column in columns.values()]))  # blank is none
    spreads = numbers.std(axis=0)
    scales = np.where(spreads > 0, spreads, 1)
    standard = (numbers - numbers.mean(axis=0)) / scales
    precision = np.linalg.inv(standard.T @ standard / len(rows) + 1e-9 * np.eye(len(scales)))
    slopes = precision / precision.diagonal()[:, None] * scales[:, None] / scales
    mixtures = []
    is_free = spreads > 0
    for is_part in np.abs(slopes - 1) < 0.5:
        sums = numbers[:, is_part].sum(axis=1)
        total = float(np.median(sums))
        is_constant = (
            np.ptp(sums) <= _ROUNDING * total and sums.std() < _STEADIEST_PART * spreads[is_part].min()
        )
        if is_constant and is_free[is_part].all():
            is_free[is_part] = False
            rounded = float(f"{total:.2g}")
            total = rounded if abs(rounded - total) <= np.ptp(sums) else float(f"{total:.12g}")
            mixtures.append(Mixture(tuple(np.array(list(columns))[is_part].tolist()), total))
    return tuple(mixtures)
