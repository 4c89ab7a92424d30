"""Choosing where a result goes, and putting it there whole or not at all."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import platformdirs

from xlnn.errors import DataError, OutputError
from xlnn.messages import Option
from xlnn.sheets import PLAN_SHEET, PLAN_TITLE
from xlnn.tables import is_network_file, open_workbook
from xlnn.values import free_name

_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # plain, and encrypted


def next_free_path(beside: Path, ending: str = "-network.xlsx") -> Path:
    """The first of data-network.xlsx, data-network-2.xlsx and so on that is not taken."""
    first = beside.with_name(beside.stem + ending)
    stem = free_name(
        first.stem,
        lambda number: f"{first.stem}-{number}",
        lambda stem: os.path.lexists(first.with_stem(stem)),
    )
    return first.with_stem(stem)


def recovery_path(name: str) -> Path:
    """A free path in the user's own folder for recovery files."""
    folder = platformdirs.user_data_path("xlnn", appauthor=False) / "recovery"
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return next_free_path(folder / name)


@dataclass(frozen=True)
class OutputFile:
    """A file to write, with the files that it must never replace."""

    path: Path
    force: bool = False
    inputs: Sequence[Path] = ()

    def suffix_among(self, *suffixes: str) -> str:
        suffix = self.path.suffix.lower()
        if suffix not in suffixes:
            raise OutputError(
                f"{self.path} cannot hold this result. End the name in {' or '.join(suffixes)}."
            )
        return suffix

    def check(self, suffixes: Sequence[str]) -> None:
        """Find out now, before any long work, whether the file can be written."""
        self.suffix_among(*suffixes)
        with self._draft():
            pass

    def write(self, content: bytes) -> None:
        with self.open() as stream:
            stream.write(content)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Write to a draft that takes the file's place only once it is complete."""
        with self._draft() as draft:
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            self._check_replaceable()
            draft.replace(self.path.resolve())

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        with _explained(self.path):
            self._check_replaceable()
            draft = self.path.resolve().with_name(f".xlnn-{secrets.token_hex(4)}.tmp")
            try:
                draft.touch(exist_ok=False)
                if self.path.exists():
                    shutil.copymode(self.path, draft)
                yield draft
            finally:
                with suppress(OSError):
                    draft.unlink()

    def _check_replaceable(self) -> None:
        path = self.path
        if not path.exists():
            return
        if any(source.exists() and path.samefile(source) for source in self.inputs):
            raise OutputError(f"{path} is also an input, and xlnn never replaces one. Choose another name.")
        if not path.is_file():
            raise OutputError(f"{path} is a folder or a device, not a file. Choose another name.")
        status = path.stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if path.suffix.lower() == ".xlsx" and _may_hold_own_sheets(path, version):
            raise OutputError(
                f"{path} has sheets that xlnn did not write, and xlnn never replaces such a workbook. "
                "Choose another name. To put a network in it, use Import on the xlnn tab in Excel."
            )
        if not self.force:
            raise OutputError(
                f"{path} already exists. Choose another name, or replace it with ", Option("force", True), "."
            )
        if not status.st_mode & stat.S_IWUSR:
            raise OutputError(f"{path} is read-only. Choose another name, or make it writable.")
        # Only Windows stops other programs from replacing an open workbook; elsewhere a marker tells.
        for marker in (f"~${path.name}", f".~lock.{path.name}#"):
            if os.path.lexists(path.with_name(marker)):
                raise OutputError(
                    f"{path} is open in Excel or LibreOffice. Close it, or choose another name. "
                    f"If it is not open, delete {marker} beside it."
                )
        path.open("r+b").close()


@lru_cache(maxsize=8)
def _may_hold_own_sheets(path: Path, version: tuple[int, ...]) -> bool:
    """Whether the file is a workbook other than a network or predictions, as xlnn writes them.

    A save asks several times, but the file is opened again only if its `version` has changed.
    """
    with path.open("rb") as file:
        if not file.read(4).startswith(_WORKBOOK_STARTS):
            return False
    try:
        with open_workbook(path) as workbook:
            names = set(workbook.sheet_names)
            if names == {"Predictions"}:
                header = next((row.cells for row in workbook.rows("Predictions")), [])
                return not any(str(name).startswith("predicted ") for name in header)
            if PLAN_SHEET in names:  # a likely name for a sheet of the user's own
                title = next((row.cells for row in workbook.rows(PLAN_SHEET)), [])
                if not any(str(cell).startswith(PLAN_TITLE) for cell in title):
                    return True
    except DataError:  # encrypted, for one
        return True
    return not is_network_file(names)


_REMEDIES = {
    errno.ENOENT: "Its folder does not exist. Create the folder, or choose another.",
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.EACCES: "Permission was denied. Close it if it is open in Excel, or choose another folder.",
}


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, f"{error.strerror}. Choose another name or folder.")
        raise OutputError(f"{path} cannot be written. {remedy}") from error
