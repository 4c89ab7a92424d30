"""The ways to open the training window."""

import signal
from pathlib import Path

from xlnn.api import Model
from xlnn.options import TrainOptions
from xlnn.tables.table import Table
from xlnn.window.destination import Destination
from xlnn.window.file_destination import FileDestination
from xlnn.window.session import Phase
from xlnn.window.training_window import TrainingWindow


def open_window(table: Table, options: TrainOptions, destination: Destination) -> Model | None:
    """Wait until the window is closed, and give the network if it was saved. Call it on the main thread."""
    opened = TrainingWindow(table, options, destination)
    session = opened.session
    # Ctrl-C in the terminal is a request to close. As an exception it would only break Tk's next callback.
    handler = signal.signal(signal.SIGINT, lambda *_: opened.window.after_idle(opened.close))
    try:
        opened.window.wait_window()
        return session.model if session.phase is Phase.DELIVERED else None
    finally:
        signal.signal(signal.SIGINT, handler)
        session.close()


def train_to_file(table: Table, options: TrainOptions, data_path: Path) -> Model | None:
    return open_window(table, options, FileDestination(data_path))
