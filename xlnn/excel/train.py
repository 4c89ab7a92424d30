"""The Train button. The window runs in a process of its own, so Excel is free once the table is read."""

import subprocess
import sys

from xlnn.errors import ExcelError
from xlnn.excel import native
from xlnn.excel.destination import LiveWorkbook
from xlnn.excel.link import errors_shown, log_path
from xlnn.excel.selection import Selection
from xlnn.excel.store import require_open_structure
from xlnn.options import TrainOptions


def start_training() -> None:
    """Start that process, and wait until it has taken the data and the workbook's identity."""
    with log_path().open("ab") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *sys.argv[1:]],  # the arguments say which Excel
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            start_new_session=True,
        )
    assert child.stdout
    with child.stdout as signal:
        if not signal.readline() and child.wait():
            raise ExcelError(f"The training window could not start. The reason is in {log_path()}.")


def train_on_selection() -> None:
    app = native.calling_app()
    with errors_shown(app):
        from xlnn.window.app import open_window

        selection = Selection.current(app)
        require_open_structure(selection.sheet.book)
        table = selection.read()
        destination = LiveWorkbook(selection, table)
        print("Excel is free", flush=True)
        open_window(table, TrainOptions(), destination)


if __name__ == "__main__":
    train_on_selection()
