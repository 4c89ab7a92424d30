"""Refuses a requested network before any memory is taken for it."""

from collections.abc import Sequence

from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.training.stack import weight_count
from xlnn.values import SHEET_COLUMNS

_LABEL_COLUMNS = 1
_MOST_WEIGHTS = 10_000_000
"""Writing a workbook takes some hundred bytes of memory for each cell."""


def check_size(sizes: Sequence[int]) -> None:
    """A layer takes a row and a column for each neuron, so layers that fit the columns fit the rows."""
    asked = Option("hidden", tuple(sizes[1:-1]))
    if max(sizes) > SHEET_COLUMNS - _LABEL_COLUMNS:
        raise OptionError(
            asked,
            f" does not fit a sheet: a layer of {max(sizes):,} neurons needs a column for each, and "
            f"there is room for {SHEET_COLUMNS - _LABEL_COLUMNS:,}. Ask for smaller layers.",
        )
    if weight_count(sizes) > _MOST_WEIGHTS:
        raise OptionError(
            asked,
            f" gives {weight_count(sizes):,} weights with {sizes[0]:,} inputs, and a sheet can be "
            f"given at most {_MOST_WEIGHTS:,}. Ask for smaller layers.",
        )
