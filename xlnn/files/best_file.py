"""The best settings and the next runs, as CSV or as a workbook."""

from collections.abc import Iterable, Sequence

from xlnn.files.network_file import defined_names
from xlnn.files.predictions import ResultTable, as_date
from xlnn.files.xlsx_writer import write_sheets
from xlnn.job import Trained
from xlnn.optimisation import Aims, Best, Runs
from xlnn.sheets import ResultColumn, best_sheet, network_sheet, styles
from xlnn.tables import Cell


def as_columns(columns: Sequence[ResultColumn]) -> dict[str, list[Cell]]:
    """Each column's cells under its header, with dates as dates."""
    return {
        header: list(map(as_date, values) if style in (styles.DATE, styles.DATE_AND_TIME) else values)
        for header, values, style in columns
    }


class ColumnsTable(ResultTable):
    """The best settings or the next runs, as a plain table."""

    def __init__(self, columns: Sequence[ResultColumn]) -> None:
        cells = as_columns(columns)
        self.header = list(cells)
        self._looks = [column.style for column in columns]
        self._rows = list(zip(*cells.values(), strict=True))

    def __len__(self) -> int:
        return len(self._rows)

    def _lines(self, are_typed: bool) -> Iterable[Sequence[Cell]]:
        return self._rows


def best_workbook(
    aims: Aims, trained: Trained | None, best: Best | None, runs: Runs | None, remarks: Sequence[str] = ()
) -> bytes:
    """The Best settings sheet, and the Network sheet that its formulas read."""
    if trained is None:
        return write_sheets([best_sheet(aims, best, runs, None, remarks)])
    network, block = network_sheet(trained)
    sheet = best_sheet(aims, best, runs, (network.name, block), remarks)
    return write_sheets([sheet, network], defined_names(trained, block))
