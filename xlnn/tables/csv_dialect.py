"""How a text file is written: its encoding and what separates its fields."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self, TextIO

import numpy as np

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.files import encoding_of

_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 100
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^,;\t|\n ])"[^"]*(?:""[^"]*)*"')
_LONE_NUMBER = re.compile(r"[^,\d]{0,3}[\d.]+(?:,\d+)?(?:[eE][-+]?\d+)?[^,\d]{0,3}")
_NOT_A_TABLE = re.compile(r"\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\[?\s*\{\s*\")", re.IGNORECASE)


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

    @classmethod
    def inspect(cls, path: Path) -> Self:
        modified = path.stat().st_mtime_ns
        sample, most_lines = _scan(path)
        encoding = encoding_of(sample)
        if not encoding:
            raise unreadable(path)
        with path.open(encoding=encoding) as file:
            start = file.read(_SAMPLE_CHARACTERS)
        if "\0" in start:
            raise unreadable(path, ", as it holds NUL characters")
        if _NOT_A_TABLE.match(start):
            raise unreadable(path)
        declared = _DECLARATION.match(start)
        text = _QUOTED.sub("text", start[declared.end() if declared else 0 :])
        lines = [line for line in text.split("\n") if line.strip()][:_SAMPLE_LINES]
        delimiter = declared[1] if declared else _delimiter(lines)
        has_spaces = 0 < text.count(delimiter) * 0.9 <= text.count(delimiter + " ")
        return cls(path, encoding, modified, most_lines, delimiter, bool(declared), has_spaces)

    def open(self) -> TextIO:
        if self.path.stat().st_mtime_ns != self.modified:
            raise DataError(f"{self.path.name} changed while it was being read. Try again once it is saved.")
        return self.path.open(encoding=self.encoding)


def unreadable(path: Path, why: str = "") -> DataError:
    return DataError(
        f"{path.name} is neither a workbook nor a table in UTF-8, UTF-16 or Windows-1252 text{why}. "
        'Open it in Excel and save it as .xlsx or as "CSV UTF-8".'
    )


def _scan(path: Path) -> tuple[bytes, int]:
    """The piece of the file that says most about its encoding, and an upper bound on its lines."""
    sample, lines = b"", 1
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


def _delimiter(lines: list[str]) -> str:
    """Commas also occur in numbers and titles, so any other delimiter that runs through the table wins."""
    for delimiter in "\t;|":
        first = next((place for place, line in enumerate(lines) if delimiter in line), None)
        if first is None:
            continue
        runs_through = sum(delimiter in line for line in lines[first:]) > 0.6 * len(lines[first:])
        under_a_comma_header = first > 0 and 0 < lines[first].count(",") == lines[first - 1].count(",")
        is_incidental = first == len(lines) - 1 > 0
        if runs_through and not under_a_comma_header and not is_incidental:
            return delimiter
    is_one_column = len(lines) > 1 and "," not in lines[0] and all(map(_LONE_NUMBER.fullmatch, lines[1:]))
    return ";" if is_one_column and any("," in line for line in lines) else ","
