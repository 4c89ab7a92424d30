"""Saving a network as a workbook or as text, and finding it again wherever it has been moved to."""

import csv
import functools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from openpyxl.utils import quote_sheetname
from openpyxl.utils.cell import range_to_tuple

from xlnn.errors import NetworkFileError
from xlnn.files.paths import OutputFile, recovery_path
from xlnn.files.r1c1_text import is_as_written, read_text, write_text
from xlnn.files.xlsx_writer import write_sheets
from xlnn.job import Trained
from xlnn.messages import Option
from xlnn.optimisation import Aims, Best, Runs
from xlnn.options import TrainOptions
from xlnn.sheets import (
    LAMBDAS,
    NETWORK_SHEET,
    Area,
    best_sheet,
    can_explain,
    classic_formulas,
    explain_sheet,
    find_blocks,
    forecast_sheet,
    network_sheet,
    plan_sheet,
    predict_sheet,
    read_block,
    report_sheet,
)
from xlnn.tables import Workbook, encoding_of, is_workbook, open_workbook, own_code_page, refusing_unreadable

NETWORK_SUFFIXES = (".xlsx", ".txt")

_LARGEST_TEXT_BYTES = 1 << 28
_ROUNDED_DIGITS = 7  # if no weight has more digits than this, they were saved as shown


def save_network(trained: Trained, output: OutputFile) -> None:
    output.write(network_bytes(trained, output.suffix_among(*NETWORK_SUFFIXES)))


class RecoveryFiles:
    """Copies, in the user's own xlnn folder, of networks that may not reach their proper place."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._paths: dict[Trained, Path] = {}

    def save(self, trained: Trained) -> Path:
        """Each network is written once, however often saving it is tried."""
        if trained not in self._paths:
            path = recovery_path(self._name)
            save_network(trained, OutputFile(path))
            self._paths[trained] = path
        return self._paths[trained]


def network_bytes(trained: Trained, suffix: str = ".xlsx") -> bytes:
    network, block = network_sheet(trained, as_text=suffix == ".txt")
    if suffix == ".txt":
        return write_text(network)
    name = trained.record.options.name
    sheets = [report_sheet(trained), predict_sheet(trained.predictor, name, block), network]
    if trained.outlook:
        shows_actual = trained.record.options.show_rows
        formulas = classic_formulas(trained.predictor, block)
        sheets[1:1] = [
            forecast_sheet(trained.predictor, trained.outlook, formulas, shows_actual),
            plan_sheet(trained.predictor, trained.outlook, shows_actual),
        ]
    if can_explain(trained.predictor):
        sheets.append(explain_sheet(trained.predictor, network.name, block))
    return write_sheets(sheets, _defined_names(trained, block))


def best_workbook(
    aims: Aims, trained: Trained | None, best: Best | None, runs: Runs | None, remarks: Sequence[str] = ()
) -> bytes:
    """The Best settings sheet, and the Network sheet that its formulas read."""
    if trained is None:
        return write_sheets([best_sheet(aims, best, runs, None, remarks)])
    network, block = network_sheet(trained)
    sheet = best_sheet(aims, best, runs, (network.name, block), remarks)
    return write_sheets([sheet, network], _defined_names(trained, block))


def _defined_names(trained: Trained, block: Area) -> dict[str, str]:
    """The network's name, for its block on the Network sheet, and the LAMBDAs."""
    names = {trained.record.options.name: f"={NETWORK_SHEET}!{block.a1(absolute=True)}"}
    return names | {function.name: function.stored for function in LAMBDAS}


def load_network(path: Path, name: str | None = None) -> Trained:
    """Of several networks in a workbook, the one called `name`, or else `net`."""
    if not is_workbook(path):
        return _from_text(path)
    with open_workbook(path) as workbook:
        return _from_workbook(workbook, name)


def _from_workbook(workbook: Workbook, name: str | None) -> Trained:
    rows_of = functools.cache(workbook.values)
    blocks_on = functools.cache(lambda sheet: find_blocks(rows_of(sheet)))
    named = _named_corners(workbook)
    chosen = named.get((name or TrainOptions.name).lower())
    if not chosen or chosen[1] not in blocks_on(chosen[0]):
        found = [(sheet, corner) for sheet in workbook.sheet_names for corner in blocks_on(sheet)]
        names = ", ".join(defined for defined, location in named.items() if location in found) or "none"
        if not found:
            raise _no_network(workbook.name)
        if name or len(found) > 1:
            problem = f'has no network called "{name}"' if name else f"holds {len(found)} networks"
            raise NetworkFileError(
                f"{workbook.name} {problem}. Choose one with ", Option("name"), f". Names in it: {names}."
            )
        chosen = found[0]
    sheet, corner = chosen
    sheet_in_address = sheet if sheet.isidentifier() else quote_sheetname(sheet)
    return read_block(rows_of(sheet), corner, f"In {workbook.name}, {sheet_in_address}!")


def _named_corners(workbook: Workbook) -> Mapping[str, tuple[str, Area]]:
    """The first cell of each defined name that is a range."""
    corners = {}
    for defined in workbook.defined_names:
        with suppress(ValueError):
            sheet, (column, row, _, _) = range_to_tuple(defined.refers_to)
            sheet = sheet.replace("''", "'")
            if row and column and sheet in workbook.sheet_names:
                corners[defined.name.lower()] = (sheet, Area(row - 1, column - 1))
    return corners


def _from_text(path: Path) -> Trained:
    with refusing_unreadable(path):
        content = path.read_bytes() if path.stat().st_size <= _LARGEST_TEXT_BYTES else b""
    text = content.decode(encoding_of(content) or own_code_page(), errors="replace")
    try:
        rows = read_text(text)
    except csv.Error:
        raise _no_network(path.name) from None
    corners = find_blocks(rows)
    if not corners:
        raise _no_network(path.name)
    if len(corners) > 1:
        raise NetworkFileError(f"{path.name} holds {len(corners)} networks. Keep one in each text file.")
    trained = read_block(rows, corners[0], f"In {path.name}, ")
    if not is_as_written(text) and _looks_rounded(trained):
        raise NetworkFileError(
            f"{path.name} was saved with its numbers rounded as shown, so it would predict wrongly. "
            "Use the original file, or save the spreadsheet as .xlsx."
        )
    return trained


def _looks_rounded(trained: Trained) -> bool:
    weights = np.concatenate([layer.weights.ravel() for layer in trained.predictor.network.in_cells()])
    return all(float(f"{weight:.{_ROUNDED_DIGITS}g}") == weight for weight in weights)


def _no_network(name: str) -> NetworkFileError:
    return NetworkFileError(
        f"{name} holds no xlnn network, or the first row of its block is gone. "
        "If it is a table, train on it first. Name the file that training wrote, before any table."
    )
