"""The network file, as a workbook or as text."""

from pathlib import Path

from xlnn.files.paths import Output, recovery_path
from xlnn.files.r1c1_text import write_text
from xlnn.files.workbook import write_sheets
from xlnn.job.trained import Trained
from xlnn.sheets.lambdas import LAMBDAS
from xlnn.sheets.network import network_sheet
from xlnn.sheets.predict_sheet import predict_sheet
from xlnn.sheets.report.sheet import report_sheet

SUFFIXES = (".xlsx", ".txt")


def save_network(trained: Trained, output: Output) -> None:
    output.write(network_bytes(trained, output.suffix_among(*SUFFIXES)))


def save_recovery(trained: Trained, name: str) -> Path:
    """Save a network that may not reach its proper place in the user's own xlnn folder."""
    path = recovery_path(name)
    save_network(trained, Output(path))
    return path


def network_bytes(trained: Trained, suffix: str = ".xlsx") -> bytes:
    network, block = network_sheet(trained)
    if suffix == ".txt":
        return write_text(network)
    name = trained.record.options.name
    names = {name: f"={network.name}!{block.a1(absolute=True)}"} | {
        each.name: each.stored for each in LAMBDAS
    }
    return write_sheets(
        [report_sheet(trained), predict_sheet(trained.predictor, name, block), network], names
    )
