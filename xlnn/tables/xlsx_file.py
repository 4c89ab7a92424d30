"""The table in a workbook: which cells it is in, and reading them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from openpyxl.utils.cell import range_boundaries

from xlnn.errors import DataError
from xlnn.options import ReadOptions
from xlnn.tables.grid import filled_rows, table_from_rows, with_marks
from xlnn.tables.header import ROWS_TO_SEARCH, find_header, name_in
from xlnn.tables.sheet_xml import Bounds, Marks
from xlnn.tables.table import Origin, Table
from xlnn.tables.wording import listed, quoted
from xlnn.tables.workbook import ExcelTable, Workbook, open_workbook
from xlnn.values import match_key


@dataclass(frozen=True)
class _Region:
    sheet: str
    bounds: Bounds | None = None
    table: ExcelTable | None = None


def read_xlsx(path: Path, options: ReadOptions, wanted: Sequence[str]) -> Table:
    with open_workbook(path) as workbook:
        sheet = _sheet_named(workbook, options.sheet) if options.sheet else None
        if options.range:
            region = _named_region(workbook, options.range, sheet, wanted)
        else:
            region = _region_on(workbook, sheet or _choose_sheet(workbook, wanted), wanted)
        table = _read(workbook, region, options)
    if not (sheet or options.range) and len(workbook.sheet_names) > 1:
        return table.noting(f"Read sheet {region.sheet}.")
    return table


def _read(workbook: Workbook, region: _Region, options: ReadOptions) -> Table:
    origin, marks = Origin(region.sheet, "sheet", options, workbook.from_1904), Marks()
    rows = workbook.rows(region.sheet, region.bounds, marks)
    try:
        table = table_from_rows(origin, rows, header_is_first=bool(region.table and region.table.has_header))
    except DataError:
        _check_calculated(workbook, origin, marks)  # the likelier cause of a table that seems empty
        raise
    _check_calculated(workbook, origin, marks, table)
    if region.table and region.table.totals_rows:
        table = table.noting("Left out the totals row of the Excel Table.")
    formulas = [column for column, row in marks.last_nn_formula.items() if row >= table.header_number]
    return with_marks(table, marks.hidden_rows, formulas)


def _check_calculated(workbook: Workbook, origin: Origin, marks: Marks, table: Table | None = None) -> None:
    cell = marks.last_uncalculated
    if not cell and workbook.awaits_calculation and not marks.has_result_besides_zero:
        cell = marks.first_formula  # some libraries store 0 for every result
    if cell and (not table or cell[0] >= table.header_number):
        raise DataError(
            f"{origin.address(*cell)} is a formula with no stored result. "
            f"Open {workbook.name} in Excel and save it first."
        )


def _sheet_named(workbook: Workbook, name: str) -> str:
    for sheet in sorted(workbook.sheet_names, key=name.__ne__):
        if match_key(sheet) == match_key(name):
            return sheet
    raise DataError(
        f"{workbook.name} has no sheet {quoted(name)}. "
        f"Its sheets are {listed(workbook.sheet_names, most=20)}."
    )


def _choose_sheet(workbook: Workbook, wanted: Sequence[str]) -> str:
    if len(workbook.sheet_names) == 1:
        return workbook.sheet_names[0]
    names = {sheet: _names_on(workbook, sheet) for sheet in workbook.sheet_names}
    filled = [sheet for sheet in names if names[sheet]] or [workbook.sheet_names[0]]
    sheets = [sheet for sheet in filled if _has_all(names[sheet], wanted)] or filled
    sheets = [sheet for sheet in sheets if sheet not in workbook.hidden_sheets] or sheets
    # A cover sheet with a few lines of text is not data.
    sheets = [sheet for sheet in sheets if len(names[sheet]) > 1 or len(wanted) == 1] or sheets
    if len(sheets) == 1:
        return sheets[0]
    if len(workbook.tables) == 1 and workbook.tables[0].sheet in sheets:
        return workbook.tables[0].sheet
    raise DataError(f"{workbook.name} has data on sheets {listed(sheets, most=20)}. Choose one with --sheet.")


def _region_on(workbook: Workbook, sheet: str, wanted: Sequence[str]) -> _Region:
    """The sheet's Excel Table, if it has one with the wanted columns, or else all of it."""
    tables = [_table_region(table) for table in workbook.tables if table.sheet == sheet]
    tables = [region for region in tables if _has_all(_names_in(workbook, region), wanted)]
    if len(tables) > 1:
        names = listed([region.table.name for region in tables if region.table], most=20)
        raise DataError(f"Sheet {sheet} has the Excel Tables {names}. Choose one with --range.")
    return tables[0] if tables else _Region(sheet)


def _named_region(workbook: Workbook, text: str, sheet: str | None, wanted: Sequence[str]) -> _Region:
    reference = text.strip().removeprefix("=")
    names = [each for each in workbook.defined_names if each.name.lower() == reference.lower()]
    if names:  # the chosen sheet's own name hides the workbook's
        reference = min(names, key=lambda each: (each.sheet != sheet, each.sheet is not None)).refers_to
    for table in workbook.tables:
        if reference.lower().removesuffix("[#all]").removesuffix("[]") == table.name.lower():
            return _table_region(table)
    owner, _, address = reference.rpartition("!")
    bounds = _bounds(address)
    if not bounds or "!" in owner.rpartition("'")[2]:
        known = [table.name for table in workbook.tables]
        known += [each.name for each in workbook.defined_names if not each.name.startswith("_xl")]
        raise DataError(
            f"--range {quoted(text)} is not one block of cells in {workbook.name}. "
            "Give an address such as A1:E500" + (f", or a name: {listed(known, most=20)}." if known else ".")
        )
    if owner:
        sheet = _sheet_named(workbook, owner[1:-1].replace("''", "'") if owner[0] == "'" else owner)
    return _Region(sheet or _choose_sheet(workbook, wanted), bounds)


def _table_region(table: ExcelTable) -> _Region:
    bounds = _bounds(table.address) or Bounds()
    return _Region(table.sheet, bounds._replace(last_row=bounds.last_row - table.totals_rows), table)


def _bounds(address: str) -> Bounds | None:
    with suppress(ValueError):
        if ":" in address:
            given = range_boundaries(address.upper())
            left, top, right, bottom = (edge or whole for edge, whole in zip(given, Bounds(), strict=True))
            return Bounds(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
    return None


def _names_on(workbook: Workbook, sheet: str) -> set[str]:
    tables = [_table_region(table) for table in workbook.tables if table.sheet == sheet]
    return set().union(*(_names_in(workbook, region) for region in (_Region(sheet, Bounds()), *tables)))


def _names_in(workbook: Workbook, region: _Region) -> set[str]:
    rows = list(islice(filled_rows(workbook.rows(region.sheet, region.bounds)), ROWS_TO_SEARCH))
    if not rows:
        return set()
    header = rows[0 if region.table else find_header(rows)]
    return {match_key(name_in(cell)) for cell in header.cells} - {""}


def _has_all(names: set[str], wanted: Sequence[str]) -> bool:
    return names.issuperset(map(match_key, wanted))
