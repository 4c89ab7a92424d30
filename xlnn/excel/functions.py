"""NNTRAIN, NNEVALUATE and NNPREDICT_PY, which vba/XlnnFunctions.bas calls through xlwings on Windows."""

import hashlib
import json
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

import platformdirs
import xlwings

from xlnn import __version__, api
from xlnn.errors import NetworkFileError, OutputError, XlnnError
from xlnn.excel.arguments import Argument, AsArgument, nnpredict_cells, parse_options
from xlnn.excel.link import log_path
from xlnn.excel.ranges import ERROR_NUMBERS
from xlnn.files import OutputFile
from xlnn.job import Trained, evaluate_table, score_table
from xlnn.messages import in_plain_words, worded
from xlnn.options import TrainOptions
from xlnn.sheets import block_cells, read_block
from xlnn.tables import Table
from xlnn.training import Control
from xlnn.values import ErrorValue, Value, as_text

Answer = list[list[Value | int]]
"""A function's cells. An int stands for the error that VBA gives that number."""

_LAST_FAILURE = "last-function-error.txt"

BLOCKS_KEPT = 100
_LONGEST_TEXT = 255  # in an array that a VBA function returns


def _worksheet_function(function: Callable[..., Answer]) -> Callable[..., Answer]:
    for name in function.__annotations__.keys() - {"return"}:
        function = xlwings.arg(name, AsArgument)(function)
    return function


@_worksheet_function
def nntrain(
    cell: Argument, data: Argument, target: Argument | None = None, options: Argument | None = None
) -> Answer:
    def block() -> list[list[Value]]:
        training, reading = parse_options(target, options)
        return trained_block(data.table(reading), training)

    return _answer(cell, block)


@_worksheet_function
def nnevaluate(cell: Argument, net: Argument, data: Argument, by: Argument | None = None) -> Answer:
    def scores() -> list[list[Value]]:
        name = as_text(by.values(trimmed=True)[0][0]) if by else ""
        return score_table(evaluate_table(net.network(), data.table(), name or None))

    return _answer(cell, scores)


@_worksheet_function
def nnpredict_py(cell: Argument, net: Argument, inputs: Argument, headers: Argument | None = None) -> Answer:
    return _answer(cell, lambda: nnpredict_cells(net.network().predictor, inputs, headers, cell.from_1904))


def last_failure() -> str | None:
    """Why a function last gave an error, which its cell has no way to say."""
    try:
        return log_path(_LAST_FAILURE).read_text("utf-8")
    except OSError:
        return None


def _answer(cell: Argument, work: Callable[[], list[list[Value]]]) -> Answer:
    try:
        rows = work()
    except Exception as error:
        reason = worded(error.message, in_plain_words) if isinstance(error, XlnnError) else repr(error)
        with suppress(OSError):
            log_path(_LAST_FAILURE).write_text(
                f"{cell.address}, {datetime.now():%Y-%m-%d %H:%M}: {reason}", "utf-8"
            )
        rows = [[ErrorValue("#REF!" if isinstance(error, NetworkFileError) else "#VALUE!")]]
    return [
        [ERROR_NUMBERS[value.code] if isinstance(value, ErrorValue) else value for value in row]
        for row in rows
    ]


def trained_block(table: Table, options: TrainOptions) -> list[list[Value]]:
    """The block that NNTRAIN spills, cached on disk so that only new data or options train again."""
    folder = platformdirs.user_cache_path("xlnn", appauthor=False) / "nntrain"
    path = folder / f"{_digest(table, options)}.json"
    with suppress(OSError, ValueError, NetworkFileError):
        kept: list[list[Value]] = json.loads(path.read_bytes())
        path.touch()
        return _located(kept, table)
    block = block_cells(_with_short_sentences(api.train_table(table, options, Control()).trained))
    with suppress(OSError, OutputError):  # a full disk costs only another training
        _keep(path, block)
    return block


def _located(block: list[list[Value]], table: Table) -> list[list[Value]]:
    """The same cells may have been trained on in another workbook, which this one must not name."""
    trained = read_block(block)
    provenance = trained.record.provenance
    if provenance is None or provenance.table == table.location:
        return block
    record = replace(trained.record, provenance=replace(provenance, table=table.location))
    return block_cells(replace(trained, record=record))


def _digest(table: Table, options: TrainOptions) -> str:
    marks = [column.has_nn_formula for column in table.columns]
    about = (__version__, options, table.origin.options, table.origin.from_1904, table.names, marks)
    digest = hashlib.sha256(repr(about).encode())
    for row in table.rows():
        digest.update(repr(row).encode())
    return digest.hexdigest()


def _keep(path: Path, block: list[list[Value]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    OutputFile(path, force=True).write(json.dumps(block).encode())
    oldest_first = sorted(path.parent.glob("*.json"), key=lambda file: file.stat().st_mtime_ns)
    for old in oldest_first[:-BLOCKS_KEPT]:
        old.unlink()


def _with_short_sentences(trained: Trained) -> Trained:
    record = trained.record
    shortened = partial(textwrap.shorten, width=_LONGEST_TEXT, placeholder="...")
    record = replace(
        record,
        summary=shortened(record.summary),
        testing=shortened(record.testing),
        verdicts=tuple(replace(verdict, text=shortened(verdict.text)) for verdict in record.verdicts),
        errors=tuple(map(shortened, record.errors)),
    )
    return replace(trained, record=record)
