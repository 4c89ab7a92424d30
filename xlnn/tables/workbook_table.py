"""The table in a workbook: which cells it is in, and reading them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
from openpyxl.utils.cell import range_boundaries

from xlnn.errors import DataError
from xlnn.messages import Option, counted, listed, quoted
from xlnn.options import ReadOptions
from xlnn.tables.cells import Bounds, Row, shown
from xlnn.tables.grid import filled_rows, table_from_rows, uncalculated, with_nn_formulas
from xlnn.tables.header import ROWS_TO_SEARCH, Head, has_names, likely_head
from xlnn.tables.meaning import CellType, meaning_of
from xlnn.tables.sheet_xml import SheetFacts
from xlnn.tables.summary_rows import without_summaries
from xlnn.tables.table import Origin, Table
from xlnn.tables.workbook import ExcelTable, Workbook, is_network_file, open_workbook
from xlnn.values import match_key


@dataclass(frozen=True)
class _Region:
    sheet: str
    bounds: Bounds | None = None
    table: ExcelTable | None = None


def read_workbook(path: Path, options: ReadOptions, wanted: Sequence[str], every_row: bool) -> Table:
    with open_workbook(path) as workbook:
        sheet = _sheet_named(workbook, options.sheet) if options.sheet else None
        if options.range:
            region = _named_region(workbook, options.range, sheet, wanted)
        else:
            region = _region_on(workbook, sheet or _choose_sheet(workbook, wanted), wanted)
        origin = Origin(
            region.sheet,
            "sheet",
            options,
            workbook.from_1904,
            wanted=wanted,
            every_row=every_row,
            workbook=path.name,
        )
        table = _read(workbook, region, origin)
    if region.table and not options.range:
        return table.noting(f"Read the Excel Table at {region.sheet}!{region.table.address}.")
    if not (sheet or options.range) and len(workbook.sheet_names) > 1:
        return table.noting(f"Read sheet {region.sheet}.")
    return table


def _read(workbook: Workbook, region: _Region, origin: Origin) -> Table:
    facts = SheetFacts()
    rows = workbook.rows(region.sheet, region.bounds, facts)
    right = (region.bounds or Bounds()).last_column
    merges = [
        merge._replace(last_column=min(merge.last_column, right)) for merge in workbook.merges(region.sheet)
    ]
    table = table_from_rows(
        origin, rows, header_is_first=bool(region.table and region.table.has_header), merges=merges
    )
    if workbook.awaits_calculation and facts.zero_formulas:  # some libraries store 0 for every result
        used = np.intersect1d(without_summaries(table).row_numbers, list(facts.zero_formulas)).tolist()
        if used:
            raise uncalculated(origin.address(used[0], facts.zero_formulas[used[0]]))
    if region.table and region.table.totals_rows:
        table = table.noting("Left out the totals row of the Excel Table.")
    if hidden := int(np.isin(table.row_numbers, facts.hidden_rows).sum()):
        table = table.noting(f"Used {counted(hidden, 'hidden row')} like any other.")
    formulas = [column for column, row in facts.last_nn_formula.items() if row >= table.header_number]
    return with_nn_formulas(table, formulas)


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
    headers = {sheet: _headers_on(workbook, sheet, wanted) for sheet in workbook.sheet_names}
    filled = [sheet for sheet in headers if headers[sheet]] or [workbook.sheet_names[0]]
    matching = [sheet for sheet in filled if wanted and any(has_names(row, wanted) for row in headers[sheet])]
    # A cover sheet with a few lines of text is not data.
    wide = [sheet for sheet in filled if any(sum(map(bool, row.cells)) > 1 for row in headers[sheet])]
    sheets = [sheet for sheet in matching if sheet in wide] or matching or wide or filled
    sheets = [sheet for sheet in sheets if sheet not in workbook.hidden_sheets] or sheets
    if len(sheets) > 1:
        sheets = _without_explanations(workbook, sheets)
    if len(sheets) == 1:
        return sheets[0]
    if len(workbook.tables) == 1 and workbook.tables[0].sheet in sheets:
        return workbook.tables[0].sheet
    if is_network_file(workbook.sheet_names):
        raise DataError(f"{workbook.name} is a network file, not a table. Name the file that holds the data.")
    raise DataError(
        f"{workbook.name} has data on sheets {listed(sheets, most=20)}. Choose one with ",
        Option("sheet"),
        ".",
    )


def _without_explanations(workbook: Workbook, sheets: list[str]) -> list[str]:
    """Not those that list another sheet's columns down one of their own, or that alone have no numbers."""
    heads = {
        sheet: likely_head(rows, ()) for sheet in sheets if (rows := _first_rows(workbook, _Region(sheet)))
    }

    def lists(head: Head, other: Head) -> bool:
        names = {match_key(name) for name in other.names if name}
        columns = zip_longest(*(row.cells for row in (head.header, *head.rows)))
        shared = max(len(names.intersection(match_key(shown(cell)) for cell in cells)) for cells in columns)
        return shared > max(1, min(len(names), ROWS_TO_SEARCH) / 2)

    def has_numbers(head: Head) -> bool:
        return any(meaning_of(cell).type is CellType.NUMBER for row in head.rows for cell in row.cells)

    data = [
        sheet
        for sheet, head in heads.items()
        if not any(lists(head, other) for other in heads.values() if other is not head)
    ]
    return [sheet for sheet in data if has_numbers(heads[sheet])] or data or sheets


def _region_on(workbook: Workbook, sheet: str, wanted: Sequence[str]) -> _Region:
    """The sheet's Excel Table, if it has one with the wanted columns, or else all of it."""
    regions = _table_regions(workbook, sheet)
    tables = [region for region in regions if has_names(_header_in(workbook, region, wanted), wanted)]
    if len(tables) > 1:
        names = listed([region.table.name for region in tables if region.table], most=20)
        raise DataError(f"Sheet {sheet} has the Excel Tables {names}. Choose one with ", Option("range"), ".")
    return tables[0] if tables else _Region(sheet)


def _named_region(workbook: Workbook, text: str, sheet: str | None, wanted: Sequence[str]) -> _Region:
    reference = text.strip().removeprefix("=")
    names = [defined for defined in workbook.defined_names if defined.name.lower() == reference.lower()]
    if names:  # the chosen sheet's own name hides the workbook's
        reference = min(
            names, key=lambda defined: (defined.sheet != sheet, defined.sheet is not None)
        ).refers_to
    for table in workbook.tables:
        if reference.lower().removesuffix("[#all]").removesuffix("[]") == table.name.lower():
            return _table_region(table)
    owner, _, address = reference.rpartition("!")
    bounds = _bounds(address)
    if not bounds or "!" in owner.rpartition("'")[2]:
        choices = [table.name for table in workbook.tables]
        choices += [defined.name for defined in workbook.defined_names if not defined.name.startswith("_xl")]
        raise DataError(
            Option("range", text),
            f" is not one block of cells in {workbook.name}. "
            "Give an address such as A1:E500"
            + (f", or a name: {listed(choices, most=20)}." if choices else "."),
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


def _table_regions(workbook: Workbook, sheet: str) -> list[_Region]:
    return [_table_region(table) for table in workbook.tables if table.sheet == sheet]


def _headers_on(workbook: Workbook, sheet: str, wanted: Sequence[str]) -> list[Row]:
    regions = _Region(sheet), *_table_regions(workbook, sheet)
    return [header for region in regions if (header := _header_in(workbook, region, wanted)).cells]


def _first_rows(workbook: Workbook, region: _Region) -> list[Row]:
    return list(islice(filled_rows(workbook.rows(region.sheet, region.bounds)), ROWS_TO_SEARCH))


def _header_in(workbook: Workbook, region: _Region, wanted: Sequence[str]) -> Row:
    rows = _first_rows(workbook, region)
    if region.table or not rows:
        return rows[0] if rows else Row(0, ())
    head = likely_head(rows, wanted)
    return Row(0, [*head.names, *head.header.cells] if head.groups else head.names)
