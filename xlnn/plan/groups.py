"""The groups by which `evaluate` divides its rows: any column of the table, read as labels."""

from dataclasses import replace

import numpy as np

from xlnn.arrays import Indices
from xlnn.errors import DataError
from xlnn.model import Kind, Series
from xlnn.plan.labels import MANY_LABELS, category_of
from xlnn.plan.parsing import ColumnParser
from xlnn.tables import Column, Moment, Table, shown
from xlnn.values import as_text

_MOST_GROUPS = 10_000
_BANDS = 5


def read_groups(table: Table, name: str, row_numbers: Indices) -> Series:
    """The column's labels in these rows. Numbers or dates that mostly occur once are cut into bands."""
    parser = ColumnParser.named(table, name)
    table.check_named_once(parser.column)
    category = category_of(parser.column, parser.labels())
    category = replace(category, labels=_label_texts(category, parser.column)).take(
        table.rows_numbered(row_numbers)
    )
    count = len(np.unique(category.observed))
    are_amounts = not parser.column.others or all(isinstance(cell, Moment) for cell in parser.column.others)
    if are_amounts and count > max(MANY_LABELS, len(category.observed) / 2):
        return _in_bands(category)
    if count > _MOST_GROUPS:
        raise DataError(
            f"{category.name} has {count:,} different values, but there can be at most {_MOST_GROUPS:,} "
            "groups. Choose a column with fewer.",
            column=category.name,
        )
    return category


def _label_texts(category: Series, column: Column) -> tuple[str, ...]:
    """A date's label is its serial number, which nobody would recognise."""
    texts = list(map(as_text, category.labels))
    indices, rows = np.unique(category.numbers, return_index=True)
    for index, row in zip(indices.tolist(), rows.tolist(), strict=True):
        if isinstance(cell := column.cell(row), Moment):
            texts[int(index)] = shown(cell)
    return tuple(texts)


def _in_bands(category: Series) -> Series:
    """Bands with about as many rows each, named by their lowest and highest value."""
    ranks = category.observed
    edges = np.unique(np.quantile(ranks, np.arange(_BANDS) / _BANDS, method="higher"))
    bands = np.searchsorted(edges, category.numbers, "right") - 1
    tops = [ranks[ranks < edge].max() for edge in (*edges[1:], np.inf)]
    labels = tuple(
        " to ".join(dict.fromkeys(as_text(category.labels[int(end)]) for end in ends))
        for ends in zip(edges, tops, strict=True)
    )
    return Series(category.name, Kind.CATEGORY, np.where(np.isnan(category.numbers), np.nan, bands), labels)
