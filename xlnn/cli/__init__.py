"""The command line. Commands import what they need when they run, so that --help starts at once."""

import atexit
import errno
import gc
import os
import sys
from typing import NoReturn

import click

from xlnn import __version__
from xlnn.cli.addin import addin
from xlnn.cli.forecast import forecast
from xlnn.cli.optimise import best, next_command
from xlnn.cli.parameters import Program
from xlnn.cli.terminal import say, use_utf_8
from xlnn.cli.train import train, window
from xlnn.cli.use import evaluate, export, predict
from xlnn.errors import XlnnError
from xlnn.messages import Message

_EXAMPLES = """\b
For example:
  xlnn train sales.xlsx --target Price
  xlnn predict sales-network.xlsx new.xlsx -o priced.xlsx
  xlnn train --help"""

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@click.group(
    cls=Program,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="xlnn")
def xlnn() -> None:
    """Train a neural network on a table, and get a workbook that predicts by itself."""


for _command in (train, predict, forecast, evaluate, best, next_command, export, window, addin):
    xlnn.add_command(_command)


def main() -> None:
    # Modules, month names and cells are many objects that stay, and searching them for garbage finds none.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    use_utf_8()
    try:
        # On Windows, click would expand wildcards and variables in column names as well as in paths.
        xlnn.main(prog_name="xlnn", windows_expand_args=False)
    except XlnnError as error:
        _fail(error.message)
    except MemoryError:
        _fail("There is not enough memory for this job. Close other programs, or use fewer rows or columns.")
    except OSError as error:  # files have their own messages, so this is standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            sys.exit(1)  # a closed pipe, which click recognises only on other systems
        _fail(f"The result cannot be written: {error.strerror}. Send it somewhere else.")


def _fail(message: str) -> NoReturn:
    # On a full disk, XlsxWriter's half-written files fail again as they are freed, each with a traceback.
    sys.unraisablehook = lambda _: None
    say(Message("xlnn: ", message), err=True)
    sys.exit(2)
