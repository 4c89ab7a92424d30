"""Read-only access to a workbook's sheets, names and Excel Tables."""

import io
import struct
import warnings
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import fromstring
from zipfile import BadZipFile

import xlrd
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS

from xlnn.errors import DataError
from xlnn.tables.cells import UNCALCULATED, Bounds, Cell, Moment, Row
from xlnn.tables.date_text import serial
from xlnn.tables.file_type import SAVE_AS_XLSX, SAVE_UNLOCKED, ZIP, is_workbook, refusing_unreadable
from xlnn.tables.sheet_xml import Lookups, SheetFacts, SheetParser, as_moment, date_styles, shared_strings
from xlnn.tables.xlsx_archive import Archive
from xlnn.values import ErrorValue, Value

# What zipfile, the XML parser, openpyxl and xlrd raise on a damaged file.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
    *(AssertionError, struct.error, xlrd.compdoc.CompDocError),
)


@dataclass(frozen=True)
class DefinedName:
    name: str
    refers_to: str
    """Such as Network!$A$20:$H$90, without the =."""
    sheet: str | None
    """The sheet that the name belongs to, or None for the whole workbook."""


@dataclass(frozen=True)
class ExcelTable:
    name: str
    sheet: str
    address: str
    has_header: bool
    totals_rows: int


class Workbook(ABC):
    """An open workbook, of either format."""

    name: str
    sheet_names: tuple[str, ...]
    hidden_sheets: set[str]
    defined_names: tuple[DefinedName, ...]
    from_1904: bool
    tables: tuple[ExcelTable, ...] = ()
    awaits_calculation = False

    @abstractmethod
    def rows(
        self, sheet: str, bounds: Bounds | None = None, facts: SheetFacts | None = None
    ) -> Iterator[Row]:
        """The rows that hold anything, from column A to their last cell. `facts` is filled in on the way."""

    @abstractmethod
    def merges(self, sheet: str) -> list[Bounds]:
        """The sheet's merged cells."""

    def values(self, sheet: str) -> list[list[Value]]:
        """Every row from the first, ragged, with dates as serial numbers and formulas as their results."""
        rows: list[list[Value]] = []
        for number, cells in self.rows(sheet):
            rows.extend([] for _ in range(number - 1 - len(rows)))
            rows.append([_value(cell) for cell in cells])
        return rows


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    """Raises DataError for anything but a whole .xlsx or .xls workbook within the limits."""
    if not is_workbook(path):
        raise DataError(f"{path.name} is not a workbook. {SAVE_AS_XLSX}")
    with refusing_unreadable(path):
        file = path.open("rb")
    with file:
        with _refusing_damage(path.name), warnings.catch_warnings(action="ignore"):
            is_zip = file.peek().startswith(ZIP)
            workbook = _XlsxWorkbook(path.name, file) if is_zip else _XlsWorkbook(path.name, file.read())
        yield workbook


class _XlsxWorkbook(Workbook):
    """xlnn parses the cells itself, as openpyxl does not show hidden rows or missing results."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name = name
        reader = ExcelReader(file, read_only=True, keep_links=False)
        self._archive = reader.archive = Archive(file, name)
        reader.read_manifest()
        reader.read_workbook()
        sheets = [(sheet, link) for sheet, link in reader.parser.find_sheets() if "worksheet" in link.Type]
        if not sheets:
            raise DataError(f"{name} has no worksheet. Name the file that holds the data.")
        self._parts: dict[str, str] = {sheet.name: link.target for sheet, link in sheets}
        self._sized: set[str] = set()
        self.sheet_names = tuple(self._parts)
        self.hidden_sheets = {sheet.name for sheet, _ in sheets if sheet.state != "visible"}
        self.defined_names = _defined_names(reader.parser)
        self.tables = tuple(table for sheet in self._parts for table in self._tables_on(sheet))
        self.from_1904 = reader.wb.epoch == MAC_EPOCH
        workbook_xml = self._archive.read(reader.parser.workbook_part_name)
        self.awaits_calculation = b'fullCalcOnLoad="1"' in workbook_xml
        self._lookups = self._read_lookups(reader)

    def rows(
        self, sheet: str, bounds: Bounds | None = None, facts: SheetFacts | None = None
    ) -> Iterator[Row]:
        part = self._parts[sheet]
        location = f"Sheet {sheet}"
        with _refusing_damage(self.name), self._archive.open(part) as file:
            if part not in self._sized:
                self._archive.check_size(part, location)
                self._sized.add(part)
            parser = SheetParser(location, self._lookups, bounds or Bounds(), facts or SheetFacts())
            yield from parser.rows(file)

    def merges(self, sheet: str) -> list[Bounds]:
        with _refusing_damage(self.name):
            return self._archive.merges(self._parts[sheet])

    def _read_lookups(self, reader: ExcelReader) -> Lookups:
        strings = []
        if part := reader.package.find(SHARED_STRINGS):
            self._archive.check_size(part.PartName, self.name)
            with self._archive.open(part.PartName) as file:
                strings = list(shared_strings(file))
        styles = self._archive.read(ARC_STYLE) if ARC_STYLE in self._archive else b"<none/>"
        return Lookups(strings, *date_styles(styles), reader.wb.epoch)

    def _tables_on(self, sheet: str) -> Iterator[ExcelTable]:
        links = get_rels_path(self._parts[sheet])
        if links not in self._archive:
            return
        for link in get_dependents(self._archive, links):
            if link.Type.endswith("/table"):
                table = fromstring(self._archive.read(link.target)).attrib
                has_header = table.get("headerRowCount") != "0"
                totals = int(table.get("totalsRowCount", 0))
                yield ExcelTable(table["displayName"], sheet, table["ref"], has_header, totals)


class _XlsWorkbook(Workbook):
    """The old format, read by xlrd, which tells error cells from blanks."""

    def __init__(self, name: str, content: bytes) -> None:
        try:
            self._book = xlrd.open_workbook(
                file_contents=content,
                logfile=io.StringIO(),
                formatting_info=True,  # for merged cells and hidden rows
                ragged_rows=True,
            )
        except xlrd.XLRDError as error:
            raise DataError(f"{name} is encrypted, or is no workbook. {SAVE_UNLOCKED}") from error
        sheets = self._book.sheets()
        self.name = name
        self.from_1904 = bool(self._book.datemode)
        self.sheet_names = tuple(sheet.name for sheet in sheets)
        self.hidden_sheets = {sheet.name for sheet in sheets if sheet.visibility}
        self.defined_names = tuple(filter(None, map(self._defined_name, self._book.name_obj_list)))

    def rows(
        self, sheet: str, bounds: Bounds | None = None, facts: SheetFacts | None = None
    ) -> Iterator[Row]:
        page = self._book.sheet_by_name(sheet)
        left, top, right, bottom = bounds or Bounds()
        with _refusing_damage(self.name):
            for row in range(top - 1, min(bottom, page.nrows)):
                if facts and row in page.rowinfo_map and page.rowinfo_map[row].hidden:
                    facts.hidden_rows.append(row + 1)
                cells = [None] * (left - 1) + [self._cell(cell) for cell in page.row(row)[left - 1 : right]]
                if any(cell is not None for cell in cells):
                    yield Row(row + 1, cells)

    def merges(self, sheet: str) -> list[Bounds]:
        areas = self._book.sheet_by_name(sheet).merged_cells
        return [Bounds(left + 1, top + 1, right, bottom) for top, bottom, left, right in areas]

    def _cell(self, cell: Any) -> Cell:
        if cell.ctype == xlrd.XL_CELL_DATE:
            code = self._book.format_map[self._book.xf_list[cell.xf_index].format_key].format_str
            return as_moment(
                cell.value, MAC_EPOCH if self.from_1904 else WINDOWS_EPOCH, is_timedelta_format(code)
            )
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ErrorValue(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return float(cell.value) if cell.ctype == xlrd.XL_CELL_NUMBER else cell.value or None

    def _defined_name(self, name: Any) -> DefinedName | None:
        try:
            sheet, top, bottom, left, right = name.area2d(clipped=False)
        except (xlrd.XLRDError, AssertionError, IndexError):  # a formula, or several areas
            return None
        address = f"{get_column_letter(left + 1)}{top + 1}:{get_column_letter(right)}{bottom}"
        owner = self.sheet_names[name.scope] if name.scope >= 0 else None
        return DefinedName(name.name, f"{quote_sheetname(sheet.name)}!{address}", owner)


def _value(cell: Cell) -> Value:
    if isinstance(cell, Moment):
        return serial(cell)
    return None if cell is UNCALCULATED else cell


def _defined_names(parser: Any) -> tuple[DefinedName, ...]:
    owners = {index: sheet.name for index, sheet in enumerate(parser.sheets)}
    names = parser.defined_names.definedName if parser.defined_names else ()
    return tuple(
        DefinedName(name.name, name.attr_text or "", owners.get(name.localSheetId)) for name in names
    )


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DataError(
            f"{name} is cut off or damaged. Copy or download it again, or let Excel repair and save it."
        ) from error


def is_network_file(sheet_names: Iterable[str]) -> bool:
    """Whether these are the sheets that xlnn writes for a network, and no others."""
    return set(sheet_names) - {"Forecast", "Plan", "Explain"} == {"Report", "Predict", "Network"}
