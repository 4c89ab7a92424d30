"""Checks on a workbook's zip archive, made before any of it is held in memory."""

import re
from contextlib import suppress
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.files import SAVE_AS_XLSX

_OTHER_FORMATS = {
    "xl/workbook.bin": "a binary .xlsb workbook",
    "content.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Numbers file",
}
_READ_WHOLE = re.compile(r"(?:\.rels|/(?:styles|workbook|table\d*)\.xml|Types\]\.xml)$")
_MOST_BYTES_READ_WHOLE = 64_000_000


def check_archive(archive: ZipFile, name: str) -> None:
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


def check_part_size(archive: ZipFile, part: str, place: str) -> None:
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
    """Entities are declared before the first element, so the rest can go to a quicker parser."""
    try:
        with archive.open(part) as file, suppress(ParseError):  # pictures and the like are not XML
            next(iterparse(file, events=("start",), forbid_dtd=True), None)
    except DefusedXmlException:
        raise DataError(
            f"{name} declares XML entities, which Excel never writes and xlnn does not read. "
            "Copy the table into a new workbook."
        ) from None
