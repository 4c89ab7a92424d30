"""Telling what a file is from its first bytes, and refusing what xlnn cannot read."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from xlnn.errors import DataError

_ZIP, _COMPOUND_FILE = b"PK", b"\xd0\xcf\x11\xe0"
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
_ENCRYPTION_STREAM = "EncryptedPackage".encode("utf-16-le")
_CODECS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}
_BYTES_TO_SEARCH = 1 << 20
SAVE_AS_XLSX = "Open it in Excel and save it as .xlsx."


@contextmanager
def refusing_unreadable(path: Path) -> Iterator[None]:
    """Turn the system's refusals into ours."""
    try:
        yield
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check its name and folder.") from None
    except PermissionError:
        raise DataError(
            f"{path} cannot be opened. Close it in any other program, and check that you may read it."
        ) from None
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror or error}. Check the file.") from None


def encoding_of(content: bytes) -> str | None:
    """The codec that decodes text and drops its byte-order mark, or None if the bytes are not text."""
    # Left to judge what looks messy, the library refuses tables full of symbols, or takes UTF-8 for cp1252.
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=list(_CODECS), threshold=math.inf, preemptive_behaviour=False
    )
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return next((codec for name, codec in _CODECS.items() if name in fitting), None)


def is_workbook(path: Path) -> bool:
    """Whether the file is an .xlsx workbook rather than text."""
    with refusing_unreadable(path):
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name a file in it.")
        if path.exists() and not path.is_file():
            raise DataError(f"{path} is a pipe or device, not a file. Save its contents to a file first.")
        with path.open("rb") as file:
            start = file.read(_BYTES_TO_SEARCH)
    suffix = path.suffix.lower()
    if not start:
        raise DataError(f"{path.name} is empty. Save it again, with its contents.")
    if start.startswith(_ZIP) and start[2:4] in (b"\3\4", b"\5\6"):
        return True
    if start.startswith(_COMPOUND_FILE) and (_ENCRYPTION_STREAM in start or suffix in _WORKBOOK_SUFFIXES):
        raise DataError(
            f"{path.name} is encrypted, or an .xls workbook under another name. "
            "Open it in Excel and save a copy as .xlsx, with no password."
        )
    if start.startswith(_COMPOUND_FILE) or suffix == ".xls":
        raise DataError(f"{path.name} is in the old .xls format. {SAVE_AS_XLSX}")
    if suffix in _WORKBOOK_SUFFIXES:
        raise DataError(f"{path.name} is not a workbook, despite its name. If it is text, name it .csv.")
    return False
