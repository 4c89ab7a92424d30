"""A delimited text file: finding its encoding and delimiter, and reading its records."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, TextIO

import numpy as np

from xlnn.errors import DataError
from xlnn.messages import Option
from xlnn.tables import limits
from xlnn.tables.cells import Row
from xlnn.tables.encoding import encoding_of
from xlnn.tables.file_type import refusing_unreadable
from xlnn.tables.formula_guard import unguard
from xlnn.tables.meaning import CellType, meaning_of

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 100
_LEAST_DELIMITED = 0.6
"""The share of lines that must have a delimiter."""
_LEAST_SPACED = 0.9
"""The share of delimiters that a space must follow, for it to be no part of the fields."""
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^,;\t|\n ])"[^"]*(?:""[^"]*)*"')
_LONE_NUMBER = re.compile(r"[^,\d]{0,3}[\d.]+(?:,\d+)?(?:[eE][-+]?\d+)?[^,\d]{0,3}")
_SPACED_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")
_NOT_A_TABLE = re.compile(r"\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\[?\s*\{\s*\")", re.IGNORECASE)
_CHARACTERS_AT_ONCE = 1 << 18  # few enough to stay in the processor's cache
_LINES_AT_ONCE = 500  # for wide tables, as each batch costs a few calls for every column


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    modified: int
    most_lines: int
    delimiter: str
    declares_delimiter: bool
    has_spaces: bool
    """Whether a space follows each delimiter, which would hide an opening quote."""
    stray: str
    """A comma or semicolon that is not the delimiter, but with which a spreadsheet has padded the lines."""

    @classmethod
    def inspect(cls, path: Path, chosen: str | None) -> Self:
        modified = path.stat().st_mtime_ns
        sample, most_lines = _scan(path)
        encoding = chosen or encoding_of(sample)
        if not encoding:
            raise undecoded(path, None)
        with path.open(encoding=encoding, errors="replace") as file:
            start = file.read(_SAMPLE_CHARACTERS)
        if "\0" in start:
            raise _unreadable(path, ", as it holds NUL characters")
        if _NOT_A_TABLE.match(start):
            raise _unreadable(path)
        declared = _DECLARATION.match(start)
        text = _QUOTED.sub("text", start[declared.end() if declared else 0 :])
        lines = [line for line in text.split("\n") if line.strip()][:_SAMPLE_LINES]
        stray = _stray_delimiter(lines)
        delimiter = declared[1] if declared else _delimiter([line.rstrip(stray) for line in lines])
        has_spaces = delimiter == " " or 0 < text.count(delimiter) * _LEAST_SPACED <= text.count(
            delimiter + " "
        )
        return cls(
            path,
            encoding,
            modified,
            most_lines,
            delimiter,
            bool(declared),
            has_spaces,
            stray.replace(delimiter, ""),
        )

    def open(self) -> TextIO:
        if self.path.stat().st_mtime_ns != self.modified:
            raise DataError(f"{self.path.name} changed while it was being read. Try again once it is saved.")
        return self.path.open(encoding=self.encoding)


def _unreadable(path: Path, why: str = "") -> DataError:
    return DataError(
        f"{path.name} is neither a workbook nor a table of text{why}. "
        'Open it in Excel and save it as .xlsx or as "CSV UTF-8".'
    )


def undecoded(path: Path, chosen: str | None) -> DataError:
    problem = (
        f"is not {chosen.removesuffix('-sig')} text"
        if chosen
        else "is text in an encoding that xlnn cannot tell"
    )
    return DataError(
        f"{path.name} {problem}. Name its encoding with ",
        Option("encoding"),
        ", such as cp1251 (Cyrillic), gbk (Chinese), cp932 (Japanese) or cp949 (Korean). "
        'Or save it from Excel as .xlsx or as "CSV UTF-8".',
    )


def _scan(path: Path) -> tuple[bytes, int]:
    """The piece of the file that says most about its encoding, and an upper bound on its lines."""
    sample = b""
    lines = 1
    with path.open("rb") as file:
        while piece := _read_piece(file):
            breaks = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) or piece.count(b"\r")
            if not breaks and len(piece) >= limits.SCAN_BYTES:
                raise DataError(
                    f"{path.name} has a line of more than {limits.SCAN_BYTES:,} bytes. The limits are "
                    f"{limits.MOST_COLUMNS:,} columns and {limits.LONGEST_FIELD:,} characters in a field. "
                    "Check that the file is a table."
                )
            lines += breaks
            if not sample or (not piece.isascii() and sample.isascii()):
                sample = piece
    return sample, lines


def _read_piece(file: BinaryIO) -> bytes:
    piece = file.read(limits.SCAN_BYTES)
    for _ in range(100):  # on to the end of a character, two bytes at a time for the sake of UTF-16
        if not piece[-1:].isascii():
            piece += file.read(2)
    return piece


def _stray_delimiter(lines: list[str]) -> str:
    """The mark that ends the first line, if that line's fields are parted by another."""
    first = lines[0] if lines else ""
    mark = first[-1:]
    names = first.rstrip(mark)
    is_stray = mark in (",", ";") and mark not in names and any(other in names for other in ",;\t|")
    # A title such as "Sales, 2024;;" is padded to the width of a table that does use the mark.
    is_used = mark == ";" and any(mark in line.rstrip(mark) for line in lines)
    return mark if is_stray and not is_used else ""


def _delimiter(lines: list[str]) -> str:
    """Commas also occur in numbers and titles, so any other delimiter that runs through the table wins."""
    for delimiter in "\t;|":
        first = next((index for index, line in enumerate(lines) if delimiter in line), None)
        if first is None:
            continue
        runs_through = sum(delimiter in line for line in lines[first:]) > _LEAST_DELIMITED * len(
            lines[first:]
        )
        under_a_comma_header = first > 0 and 0 < lines[first].count(",") == lines[first - 1].count(",")
        is_incidental = first == len(lines) - 1 > 0
        if runs_through and not under_a_comma_header and not is_incidental:
            return delimiter
    if len(lines) < 2 or "," in lines[0]:
        return ","
    if _are_parted_by_spaces(lines):
        return " "
    is_one_column = all(map(_LONE_NUMBER.fullmatch, lines[1:]))
    return ";" if is_one_column and any("," in line for line in lines) else ","


def _are_parted_by_spaces(lines: list[str]) -> bool:
    """Whether each line has as many words as the header, and is several numbers. 1 200 is only one."""
    words = [line.split() for line in lines]
    has_numbers = all(sum(bool(_SPACED_NUMBER.fullmatch(word)) for word in line) > 1 for line in words[1:])
    if not has_numbers or len(set(map(len, words))) > 1:
        return False
    return any(meaning_of(line).type is CellType.WORD for line in lines[1:])


class Records:
    """Hands out the file in batches of lines, which the caller may parse more quickly than `rows` can."""

    def __init__(self, source: TextFile, file: TextIO) -> None:
        self._source = source
        self._file = file
        self._lines: list[str] = []
        self.first_line = 1
        if source.declares_delimiter:
            self._lines.append(file.readline())

    def batches(self) -> Iterator[list[str]]:
        size = _CHARACTERS_AT_ONCE // 4  # the first batch holds the header, so it goes the slow way
        while True:
            self.first_line += len(self._lines)
            self._lines = self._file.readlines(size)
            if not self._lines:
                return
            if stray := self._source.stray:
                self._lines = [line.rstrip("\n").rstrip(stray) + "\n" for line in self._lines]
            size = max(_CHARACTERS_AT_ONCE, min(_LINES_AT_ONCE * len(self._lines[-1]), limits.SCAN_BYTES))
            yield self._lines

    def rows(self) -> list[Row]:
        """The batch's records that are not empty. A quoted field may run on into further lines."""
        rows = []
        start = 0
        reader = self._reader(self._lines_and_more())
        while start < len(self._lines):
            try:
                fields = next(reader)
            except csv.Error:  # a field has passed the csv module's own limit, which is above ours
                if reader.line_num > start + 1:
                    raise _unclosed(self._location(start)) from None
                raise limits.long_field(self._location(start)) from None
            if reader.line_num > start + 1:
                self._check_closed(start, reader.line_num)
            if any(map(str.strip, fields)):
                guarded = "'" in self._lines[start] or reader.line_num > start + 1
                rows.append(Row(self.first_line + start, list(map(unguard, fields)) if guarded else fields))
            start = reader.line_num
        return rows

    def _lines_and_more(self) -> Iterator[str]:
        yield from self._lines
        while line := self._file.readline():
            self._lines.append(line)
            yield line
        yield "\n"  # so that a quote left open on the last line spans two, like any other

    def _check_closed(self, start: int, end: int) -> None:
        """An unclosed quote swallows lines up to the next quote, which then has text right after it."""
        try:
            list(self._reader(iter(self._lines[start:end]), strict=True))
        except csv.Error:
            raise _unclosed(self._location(start)) from None

    def _reader(self, lines: Iterator[str], strict: bool = False) -> "Reader":
        source = self._source
        return csv.reader(
            lines, delimiter=source.delimiter, skipinitialspace=source.has_spaces, strict=strict
        )

    def _location(self, start: int) -> str:
        return f"{self._source.path.name} line {self.first_line + start}"


def all_rows(source: TextFile) -> Iterator[Row]:
    with refusing_unreadable(source.path), source.open() as file:
        records = Records(source, file)
        for _ in records.batches():
            yield from records.rows()


def _unclosed(location: str) -> DataError:
    return DataError(f'{location} opens a quote (") that is never closed. Close it, or remove it.')
