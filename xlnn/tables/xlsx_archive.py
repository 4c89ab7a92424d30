"""A workbook's zip archive: finding its parts however they are spelled, and checking their size."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile, ZipInfo

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse
from openpyxl.utils.cell import range_boundaries
from openpyxl.xml.constants import REL_NS

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.cells import Bounds
from xlnn.tables.file_type import SAVE_AS_XLSX

_OTHER_FORMATS = {
    "xl/workbook.bin": "a binary .xlsb workbook",
    "content.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Numbers file",
}
_READ_WHOLE = re.compile(r"(?:\.rels|/(?:styles|workbook|table\d*)\.xml|types\]\.xml)$")
_MOST_BYTES_READ_WHOLE = 64_000_000
_STRICT_LINKS = b"http://purl.oclc.org/ooxml/officeDocument/relationships"
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_LONGEST_MERGE_TAG = 100


class Archive(ZipFile):
    """Like Excel, it ignores the letter case of a part's name, and takes a backslash for a slash."""

    def __init__(self, file: IO[bytes], workbook_name: str) -> None:
        super().__init__(file)
        self._workbook_name = workbook_name
        self._parts = {_part_key(part.filename): part for part in self.infolist()}
        self._check()

    def __contains__(self, part: str) -> bool:
        return _part_key(part) in self._parts

    def getinfo(self, name: str) -> ZipInfo:
        return self._parts[_part_key(name)]

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """Strict Open XML has other namespaces. Of those, openpyxl minds only the one for links."""
        return super().read(name, pwd).replace(_STRICT_LINKS, REL_NS.encode())

    def check_size(self, part: str, location: str) -> None:
        """Size up a large sheet or table of strings. Counting tags is far quicker than parsing."""
        if self.getinfo(part).file_size < limits.SCAN_BYTES:
            return
        rows = 0
        cells = 0
        for piece in self._pieces(part):
            if len(piece) == limits.SCAN_BYTES and b"<" not in piece:
                raise limits.long_field(location)
            rows += piece.count(b"</row>")
            cells += piece.count(b"</c>")
            limits.check_size(location, rows, 0)
            limits.check_cells(location, cells)

    def merges(self, part: str) -> list[Bounds]:
        """A sheet's merged cells. They are listed after its rows, too late for a parser that streams."""
        found = set()
        end_of_last = b""
        for piece in self._pieces(part):
            found.update(_MERGE.findall(end_of_last + piece))
            end_of_last = piece[-_LONGEST_MERGE_TAG:]
            if len(found) > limits.MOST_MERGES:
                raise DataError(
                    f"{self._workbook_name} has more than {limits.MOST_MERGES:,} merged cells on a sheet, "
                    "which is the limit. Unmerge them."
                )
        return sorted(
            Bounds(*(edge or 1 for edge in range_boundaries(address.decode()))) for address in found
        )

    def _pieces(self, part: str) -> Iterator[bytes]:
        with self.open(part) as file:
            while piece := file.read(limits.SCAN_BYTES):
                yield piece

    def _check(self) -> None:
        # zipfile never unpacks more than a part declares, so the declared sizes can be trusted.
        name = self._workbook_name
        if sum(part.file_size for part in self.infolist()) > limits.MOST_UNPACKED_BYTES:
            raise DataError(
                f"{name} unpacks to more than 4 GB, which is the limit. Save the table by itself."
            )
        for part, what in _OTHER_FORMATS.items():
            if part in self:
                raise DataError(f"{name} is {what}. {SAVE_AS_XLSX}")
        if "[Content_Types].xml" not in self:
            raise DataError(f"{name} is a zip archive, not a workbook. Unpack it, and name the file inside.")
        for part, info in self._parts.items():
            if _READ_WHOLE.search(part) and info.file_size > _MOST_BYTES_READ_WHOLE:
                raise DataError(
                    f"{name} has more than 64 MB of styles, names or links, which is the limit. "
                    "Copy the table into a new workbook."
                )
            self._check_no_entities(part)

    def _check_no_entities(self, part: str) -> None:
        """Refuse XML entities. They are declared before the first element, so only the start is parsed."""
        try:
            with self.open(part) as file, suppress(ParseError):  # pictures and the like are not XML
                next(iterparse(file, events=("start",), forbid_dtd=True), None)
        except DefusedXmlException:
            raise DataError(
                f"{self._workbook_name} declares XML entities, which Excel never writes and xlnn does not "
                "read. Copy the table into a new workbook."
            ) from None


def _part_key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()
