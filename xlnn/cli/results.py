"""Where a command's table goes: to a file, to a pipe as CSV, or to a terminal in columns."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import click

from xlnn.cli.terminal import advise, aligned, print_csv
from xlnn.files import PREDICTION_SUFFIXES, OutputFile, ResultTable

_MOST_ALIGNED_ROWS = 1000


def checked_output(path: Path | None, force: bool, *sources: Path | None) -> OutputFile | None:
    """The file for a table, checked before any work is done. None stands for standard output."""
    if path is None:
        return None
    output = OutputFile(path, force, [source for source in sources if source])
    output.check(PREDICTION_SUFFIXES)
    return output


def deliver(table: ResultTable, output: OutputFile | None, workbook_name: str) -> None:
    """Save the table, or else print it and suggest a workbook of this name."""
    if output:
        table.save(output)
        click.echo(f"Saved {output.path}")
        return
    if not (sys.stdout.isatty() and _print_if_it_fits(table)):
        print_csv(table.write_csv)
    advise(f"To get these rows as a workbook, add -o {workbook_name}")


def _print_if_it_fits(table: ResultTable) -> bool:
    if len(table) > _MOST_ALIGNED_ROWS:
        return False
    columns = [column for column in zip(*table.readable_lines(), strict=True) if any(column[1:])]
    if not columns:
        return False
    headers = list(zip_longest(*(_header_lines(column)[::-1] for column in columns), fillvalue=""))[::-1]
    lines = aligned([*headers, *zip(*(column[1:] for column in columns), strict=True)])
    if max(map(len, lines)) >= shutil.get_terminal_size().columns:
        return False
    click.echo("\n".join(lines))
    return True


def _header_lines(column: Sequence[str]) -> list[str]:
    """A column's header, broken between words so that it is little wider than the cells."""
    header, *cells = column
    width = max(map(len, [*header.split(), *cells]))
    return textwrap.wrap(header, width, break_on_hyphens=False)
