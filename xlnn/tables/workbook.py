"""Read-only access to a workbook's sheets, names and Excel Tables, with checks on its size."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.cells import UNCALCULATED, Cell, Moment, Row
from xlnn.tables.date_text import serial
from xlnn.tables.file_type import SAVE_AS_XLSX, is_workbook, refusing_unreadable
from xlnn.tables.sheet_xml import Bounds, Lookups, SheetFacts, SheetParser, shared_strings
from xlnn.values import Value

# What zipfile, the XML parser and openpyxl raise on a damaged file.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)
_OTHER_FORMATS = {
    "xl/workbook.bin": "a binary .xlsb workbook",
    "content.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Numbers file",
}
_READ_WHOLE = re.compile(r"(?:\.rels|/(?:styles|workbook|table\d*)\.xml|Types\]\.xml)$")
_MOST_BYTES_READ_WHOLE = 64_000_000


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


@contextmanager
def open_workbook(path: Path) -> Iterator["Workbook"]:
    """Raises DataError for anything but a whole .xlsx workbook within the limits."""
    if not is_workbook(path):
        raise DataError(f"{path.name} is not a workbook. {SAVE_AS_XLSX}")
    with refusing_unreadable(path):
        file = path.open("rb")
    with file:
        with _refusing_damage(path.name), warnings.catch_warnings(action="ignore"):
            workbook = Workbook(path.name, ExcelReader(file, read_only=True, keep_links=False))
        yield workbook


class Workbook:
    """An open workbook. xlnn parses the cells, as openpyxl does not show hidden rows or missing results."""

    def __init__(self, name: str, reader: ExcelReader) -> None:
        self.name = name
        self._archive = reader.archive
        _check_archive(self._archive, name)
        reader.read_manifest()
        reader.read_workbook()
        sheets = [(sheet, link) for sheet, link in reader.parser.find_sheets() if "worksheet" in link.Type]
        if not sheets:
            raise DataError(f"{name} has no worksheet, or is a Strict Open XML file. {SAVE_AS_XLSX}")
        self._parts: dict[str, str] = {sheet.name: link.target for sheet, link in sheets}
        self._sized: set[str] = set()
        self.sheet_names = tuple(self._parts)
        self.hidden_sheets = {sheet.name for sheet, _ in sheets if sheet.state != "visible"}
        self.defined_names = _defined_names(reader.parser)
        self.tables = tuple(table for sheet in self._parts for table in self._tables_on(sheet))
        self.from_1904: bool = reader.wb.epoch == MAC_EPOCH
        self.awaits_calculation = b'fullCalcOnLoad="1"' in self._archive.read(
            reader.parser.workbook_part_name
        )
        self._lookups = self._read_lookups(reader)

    def rows(
        self, sheet: str, bounds: Bounds | None = None, facts: SheetFacts | None = None
    ) -> Iterator[Row]:
        """The rows that hold anything, from column A to their last cell. `facts` is filled in on the way."""
        part, place = self._parts[sheet], f"Sheet {sheet}"
        with _refusing_damage(self.name), self._archive.open(part) as file:
            if part not in self._sized:
                _check_part_size(self._archive, part, place)
                self._sized.add(part)
            yield from SheetParser(place, self._lookups, bounds or Bounds(), facts or SheetFacts()).rows(file)

    def values(self, sheet: str) -> list[list[Value]]:
        """Every row from the first, ragged, with dates as serial numbers and formulas as their results."""
        rows: list[list[Value]] = []
        for number, cells in self.rows(sheet):
            rows.extend([] for _ in range(number - 1 - len(rows)))
            rows.append([_value(cell) for cell in cells])
        return rows

    def _read_lookups(self, reader: ExcelReader) -> Lookups:
        strings = []
        if part := reader.package.find(SHARED_STRINGS):
            _check_part_size(self._archive, part.PartName[1:], self.name)
            with self._archive.open(part.PartName[1:]) as file:
                strings = list(shared_strings(file))
        has_styles = ARC_STYLE in self._archive.namelist()
        tree: Any = fromstring(self._archive.read(ARC_STYLE) if has_styles else "<none/>")
        styles: Any = Stylesheet.from_tree(tree)
        return Lookups(strings, styles.date_formats, styles.timedelta_formats, reader.wb.epoch)

    def _tables_on(self, sheet: str) -> Iterator[ExcelTable]:
        links = get_rels_path(self._parts[sheet])
        if links not in self._archive.namelist():
            return
        for link in get_dependents(self._archive, links):
            if link.Type.endswith("/table"):
                table = fromstring(self._archive.read(link.target)).attrib
                has_header, totals = table.get("headerRowCount") != "0", int(table.get("totalsRowCount", 0))
                yield ExcelTable(table["displayName"], sheet, table["ref"], has_header, totals)


def _value(cell: Cell) -> Value:
    return serial(cell) if isinstance(cell, Moment) else None if cell is UNCALCULATED else cell


def _defined_names(parser: Any) -> tuple[DefinedName, ...]:
    owners = {place: sheet.name for place, sheet in enumerate(parser.sheets)}
    names = parser.defined_names.definedName if parser.defined_names else ()
    return tuple(
        DefinedName(each.name, each.attr_text or "", owners.get(each.localSheetId)) for each in names
    )


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DataError(
            f"{name} is cut off or damaged. Copy or download it again, or let Excel repair and save it."
        ) from error


def _check_archive(archive: ZipFile, name: str) -> None:
    # zipfile never unpacks more than a part declares, so the declared sizes can be trusted.
    if sum(part.file_size for part in archive.infolist()) > limits.MOST_UNPACKED_BYTES:
        raise DataError(f"{name} unpacks to more than 4 GB, which is the limit. Save the table by itself.")
    parts = archive.namelist()
    for part, what in _OTHER_FORMATS.items():
        if part in parts:
            raise DataError(f"{name} is {what}. {SAVE_AS_XLSX}")
    if "[Content_Types].xml" not in parts:
        raise DataError(f"{name} is a zip archive, not a workbook. Unpack it, and name the file inside.")
    for part in parts:
        if _READ_WHOLE.search(part) and archive.getinfo(part).file_size > _MOST_BYTES_READ_WHOLE:
            raise DataError(
                f"{name} has more than 64 MB of styles, names or links, which is the limit. "
                "Copy the table into a new workbook."
            )
        _check_no_entities(archive, part, name)


def _check_part_size(archive: ZipFile, part: str, place: str) -> None:
    """Size up a large sheet or table of strings. Counting tags is some fifty times quicker than parsing."""
    if archive.getinfo(part).file_size < limits.SCAN_BYTES:
        return
    rows = cells = 0
    with archive.open(part) as file:
        while piece := file.read(limits.SCAN_BYTES):
            if len(piece) == limits.SCAN_BYTES and b"<" not in piece:
                raise limits.long_field(place)
            rows, cells = rows + piece.count(b"</row>"), cells + piece.count(b"</c>")
            limits.check_size(place, rows, 0)
            limits.check_cells(place, cells)


def _check_no_entities(archive: ZipFile, part: str, name: str) -> None:
    """Refuse XML entities. They are declared before the first element, so only the start is parsed."""
    try:
        with archive.open(part) as file, suppress(ParseError):  # pictures and the like are not XML
            next(iterparse(file, events=("start",), forbid_dtd=True), None)
    except DefusedXmlException:
        raise DataError(
            f"{name} declares XML entities, which Excel never writes and xlnn does not read. "
            "Copy the table into a new workbook."
        ) from None
