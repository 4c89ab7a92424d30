"""Checking each link from a click on the ribbon to Python and back."""

import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import xlwings
from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from xlnn.errors import ExcelError
from xlnn.excel import native
from xlnn.excel.addin.build import applescript, modules, xlwings_version
from xlnn.excel.addin.install import InstallPaths
from xlnn.excel.link import talking_to_excel

_INSTALL = "Quit Excel, and run the zip's Install.cmd or else: xlnn addin install"
_REINSTALL_XLWINGS = "Run: python -m pip install --force-reinstall xlwings=={}"


@dataclass(frozen=True)
class Finding:
    link: str
    problem: str | None
    """What is wrong and how to mend it, or None if the link works."""


def examine(paths: InstallPaths, with_excel: bool = True) -> Iterator[Finding]:
    checks: dict[str, Callable[[], str | None]] = {
        "The add-in is installed for this Python, xlnn and xlwings": lambda: _addin_problem(paths.addin),
        "Python finds xlnn from any folder": lambda: _run_problem(
            "import xlnn.excel.ribbon", "Install xlnn into this Python again."
        ),
        "Tk starts, for the training window": lambda: _run_problem(
            "import xlnn.window.app, xlnn.window.toolkit as toolkit; toolkit.hidden_root()",
            "Install Python from python.org, or add Tk (with Homebrew: brew install python-tk).",
        ),
    }
    if script := paths.applescript:
        checks["The AppleScript that starts Python is installed"] = lambda: _script_problem(script)
    else:
        checks["xlwings' DLLs, for worksheet functions, are beside Python"] = _dll_problem
    if with_excel:
        checks["Excel answers and has loaded the add-in"] = _excel_problem
    return (Finding(link, check()) for link, check in checks.items())


def _addin_problem(path: Path) -> str | None:
    if not path.is_file():
        return f"{path} is missing. {_INSTALL}"
    try:
        with ExcelFile(path) as addin:
            installed = addin.vba_modules()
    except (PyOpenVBAError, zipfile.BadZipFile, OSError):
        return f"{path} is damaged or cannot be read. {_INSTALL}"
    for name, source in modules(sys.executable).items():
        if _code(installed.get(Path(name).stem, "")) != _code(source):
            return f"{path} was built for another Python, or another version of xlnn or xlwings. {_INSTALL}"
    return None


def _code(source: str) -> str:
    """A module without its header, which differs between a file and an add-in."""
    return source.partition("\r\n'")[2]


def _run_problem(code: str, remedy: str) -> str | None:
    # Excel does not inherit a terminal's PYTHONPATH, so -E leaves it out here too.
    command = [sys.executable, "-E", "-P", "-c", code]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode == 0:
        return None
    # The error follows the traceback's indented lines. Tcl's can have several lines.
    reason = re.split(r'(?m)^  File ".*\n(?:    .*\n)*', run.stderr)[-1]
    return f"{sys.executable} failed with: {' '.join(reason.split())} {remedy}"


def _script_problem(path: Path) -> str | None:
    if path.is_file() and path.read_bytes() == applescript():
        return None
    return f"{path} is missing or out of date. {_INSTALL}"


def _dll_problem() -> str | None:
    if reason := native.why_no_python_functions():
        return reason
    folders = Path(sys.executable).parents[:2]
    for bits in (64, 32):
        name = f"xlwings{bits}-{xlwings_version()}.dll"
        if not any((folder / name).is_file() for folder in folders):
            return (
                f"{name} is not in {' or '.join(map(str, folders))}, as after pip install --user. "
                "Install xlnn in a virtual environment, and run xlnn addin install from there."
            )
    return None


def _excel_problem() -> str | None:
    if "excel" not in [engine.name for engine in xlwings.engines]:
        remedy = _REINSTALL_XLWINGS.format(xlwings_version())
        return f"xlwings lacks pywin32 (Windows) or appscript (Mac). {remedy}"
    try:
        with talking_to_excel():
            if not xlwings.apps.active:
                return "Excel is not running. Start it, open a workbook, and run xlnn addin doctor again."
            xlwings.apps.active.books[native.ADDIN]
    except KeyError:
        return (
            "Excel has not loaded it. Restart Excel and allow its macros. On Windows, also look under "
            "File > Options > Add-ins > Disabled Items, and in the Trust Center's Trusted Locations."
        )
    except ExcelError as error:
        return str(error)
    return None
