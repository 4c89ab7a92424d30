"""Sentences in the command line's terms. A pipe or a file gets each on one line, and no advice."""

import codecs
import io
import os
import re
import shlex
import shutil
import stat
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import BinaryIO

import click

from xlnn.messages import ROLE_OPTIONS, Option, worded
from xlnn.option_types import NONE

_SAFE_IN_SHELL = re.compile(r"[\w.,/%+-]+")
_ACTIVE_IN_QUOTES = re.compile(r'[$`"!\\]')


def as_flag(option: Option) -> str:
    flag = "--" + option.name.replace("_", "-")
    if isinstance(option.value, list):
        return " ".join(as_flag(Option(option.name, value)) for value in option.value)
    if option.value is None or option.value is True:
        return flag
    is_a_name = option.name in (*ROLE_OPTIONS, "holdout_by", "positive", "range") and option.value != NONE
    return f"{flag} {_for_shell(option.typed, is_a_name)}"


def _for_shell(value: str, is_a_name: bool) -> str:
    """Quoted so that it can be pasted. Double quotes work in every shell, but leave some signs active."""
    if _SAFE_IN_SHELL.fullmatch(value) and not is_a_name:
        return value
    if sys.platform == "win32":
        return '"' + value.replace('"', '""') + '"'
    return shlex.quote(value) if _ACTIVE_IN_QUOTES.search(value) else f'"{value}"'


def say(text: str, *, err: bool = False) -> None:
    """A terminal would break a long line in the middle of a word or a number."""
    text = worded(text, as_flag)
    if (sys.stderr if err else sys.stdout).isatty():
        width = max(shutil.get_terminal_size().columns - 1, 20)
        text = textwrap.fill(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    click.echo(text, err=err)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines, with the first column flush left and the others flush right."""
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([first.ljust(first_width), *map(str.rjust, rest, widths)]).rstrip() for first, *rest in rows
    ]


def use_utf_8() -> None:
    """Files and pipes get UTF-8, where Windows would use a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def print_csv(write: Callable[[BinaryIO], object]) -> None:
    if _output_starts_a_file():
        sys.stdout.buffer.write(codecs.BOM_UTF8)  # Excel needs it to read UTF-8
    write(sys.stdout.buffer)
    sys.stdout.flush()


def _output_starts_a_file() -> bool:
    """Whether standard output is an empty file. On Windows so is a pipe, which PowerShell's > makes."""
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    if stat.S_ISFIFO(status.st_mode):
        return sys.platform == "win32"
    return stat.S_ISREG(status.st_mode) and not status.st_size


def advise(text: str) -> None:
    if sys.stdout.isatty():
        say(text)
