"""Watching a training from the terminal: a progress bar, and Ctrl-C."""

import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from xlnn.training.control import Control, Progress


class ProgressBar:
    """Shown on standard error when that is a terminal."""

    def __init__(self) -> None:
        layout = "{percentage:3.0f}% |{bar:10}| {elapsed} {desc}"
        width = shutil.get_terminal_size().columns - 3  # or the echo of ^C would start a new line
        self._bar = tqdm(
            desc="Reading", total=1.0, bar_format=layout, leave=False, disable=None, miniters=0, ncols=width
        )
        self.has_begun = False
        self._is_stopping = False

    def show(self, progress: Progress) -> None:
        self.has_begun = True
        cost = f", cost {progress.epoch.cost:.4g}" if progress.epoch else ""
        if not self._is_stopping:
            self._bar.set_description_str(f"{progress.stage}: {progress.activity}{cost}", refresh=False)
        self._bar.update(max(0.0, min(progress.share, 0.999) - self._bar.n))

    def announce_stop(self) -> None:
        """Shown at the next update, as a signal handler must not print."""
        self._is_stopping = True
        self._bar.set_description_str("Stopping to save. Ctrl-C again discards it.", refresh=False)

    def close(self) -> None:
        self._bar.close()


@contextmanager
def ctrl_c_finishes(control: Control, bar: ProgressBar) -> Iterator[Control]:
    """Ctrl-C ends training with the best network so far. Before training, or pressed again, it gives up."""

    def finish(*_: object) -> None:
        if control.finishing or not bar.has_begun:
            raise KeyboardInterrupt
        control.finish()
        bar.announce_stop()

    before = signal.signal(signal.SIGINT, finish)
    try:
        yield control
    finally:
        signal.signal(signal.SIGINT, before)
