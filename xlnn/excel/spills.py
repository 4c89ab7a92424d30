"""The blocks that NNTRAIN spills, kept on disk so that only a change of data or options trains again."""

import hashlib
import json
import textwrap
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import platformdirs

from xlnn import __version__, api
from xlnn.errors import OutputError
from xlnn.files.paths import OutputFile
from xlnn.job.trained import Trained
from xlnn.options import TrainOptions
from xlnn.sheets.block import block_cells
from xlnn.tables.table import Table
from xlnn.training.control import Control
from xlnn.values import Value

BLOCKS_KEPT = 100
_LONGEST_TEXT = 255  # in an array that a VBA function returns


def trained_block(table: Table, options: TrainOptions) -> list[list[Value]]:
    folder = platformdirs.user_cache_path("xlnn", appauthor=False) / "nntrain"
    path = folder / f"{_digest(table, options)}.json"
    with suppress(OSError, ValueError):
        kept: list[list[Value]] = json.loads(path.read_bytes())
        path.touch()
        return kept
    block = block_cells(_with_short_sentences(api.train_table(table, options, Control()).trained))
    with suppress(OSError, OutputError):  # a full disk costs only another training
        _keep(path, block)
    return block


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
    for old in sorted(path.parent.glob("*.json"), key=lambda each: each.stat().st_mtime_ns)[:-BLOCKS_KEPT]:
        old.unlink()


def _with_short_sentences(trained: Trained) -> Trained:
    record = trained.record
    summary, testing, verdict = (
        textwrap.shorten(text, _LONGEST_TEXT, placeholder="...")
        for text in (record.summary, record.testing, record.verdict)
    )
    return replace(trained, record=replace(record, summary=summary, testing=testing, verdict=verdict))
