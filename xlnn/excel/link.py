"""Message boxes, the add-in's log, and turning Excel's refusals into errors that users can act on."""

import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import platformdirs
import xlwings

from xlnn.errors import ExcelError, XlnnError
from xlnn.excel import native
from xlnn.messages import in_plain_words, worded


def log_path(name: str = "addin.log") -> Path:
    return platformdirs.user_log_path("xlnn", appauthor=False, ensure_exists=True) / name


def log_failure(what: str) -> None:
    """Keep the traceback of the error being handled."""
    with suppress(OSError), log_path().open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {what}\n{traceback.format_exc()}\n")


@contextmanager
def talking_to_excel() -> Iterator[None]:
    try:
        yield
    except native.refusals() as error:
        log_failure("Excel refused a call")
        raise ExcelError(
            "Excel is busy, or refused a step. Finish editing any cell, close any dialog, and try again. "
            f"If it happens again, the details are in {log_path()}."
        ) from error


@contextmanager
def errors_shown(app: xlwings.App) -> Iterator[None]:
    """End a button's work with a message box for any error that is the user's to mend."""
    try:
        with talking_to_excel():
            yield
    except XlnnError as error:
        tell(app, error.message, error=True)
    except OSError as error:
        tell(app, f"{error}. Make sure that Python may use that folder, and try again.", error=True)
    except ImportError as error:
        if error.name not in ("tkinter", "_tkinter"):
            raise
        tell(app, "This button needs a Python with Tk. Run xlnn addin doctor for the remedy.", error=True)


@contextmanager
def remarks_in_log() -> Iterator[None]:
    """Send standard error to the log. On a Mac, xlwings shows anything written there as a failure."""
    original = os.dup(2)
    with log_path().open("ab") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)


def tell(app: xlwings.App, message: str, *, error: bool = False) -> None:
    app.alert(worded(message, in_plain_words), "xlnn", mode="critical" if error else "info")


def ask(app: xlwings.App, question: str) -> bool:
    return bool(app.alert(question, "xlnn", buttons="yes_no") == "yes")


def choose(question: str, choices: Mapping[str, str]) -> str | None:
    """The key of the description that the user picks, or None. A single choice needs no asking."""
    if len(choices) == 1:
        return next(iter(choices))
    from xlnn.window import dialogs

    picked = dialogs.choose(question, list(choices.values()))
    return next((key for key, description in choices.items() if description == picked), None)
