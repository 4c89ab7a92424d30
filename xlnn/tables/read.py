"""The one way in for a file or data in memory."""

import os
from collections.abc import Sequence
from pathlib import Path

from xlnn.options import ReadOptions
from xlnn.tables.csv_file import read_csv
from xlnn.tables.file_type import is_workbook, refusing_unreadable
from xlnn.tables.memory import read_memory
from xlnn.tables.table import Table
from xlnn.tables.workbook_table import read_workbook


def read_table(
    data: object, options: ReadOptions | None = None, wanted: Sequence[str] = (), *, every_row: bool = False
) -> Table:
    """`data` is a path, a dict of columns, a DataFrame, or rows with a header first.

    `wanted` names columns that help to find the header, and to choose among sheets and Excel Tables.
    With `every_row`, totals and remarks stay, so that predicting answers each row that it is given.
    """
    options = options or ReadOptions()
    if not isinstance(data, str | os.PathLike):
        return read_memory(data, options, wanted, every_row)
    path = Path(data)
    if is_workbook(path):
        return read_workbook(path, options, wanted, every_row)
    with refusing_unreadable(path):
        return read_csv(path, options, wanted, every_row)
