"""xlwings' VBA, adapted so that no workbook, workbook name or file beside one can choose what runs."""

import re
import shlex
from importlib.metadata import distribution
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from string import Template

from xlnn.errors import ExcelError

APPLESCRIPT = "xlnn.applescript"

_EDITS = (
    # It becomes a class, whose procedures no formula can call: in a module, =RunPython("...") would work.
    (r'\AAttribute VB_Name = "xlwings"\n', ""),
    (r"^( *)(?:Public )?(Declare|Const(?= XLWINGS_VERSION| PROJECT_NAME)) ", r"\1Private \2 "),
    (r"^Private Sub CleanUp", "Public Sub CleanUp"),
    # Settings, the interpreter among them, would come from a sheet or a file beside the workbook.
    (r"(?s)^Function GetConfig(FromSheet)?\(.*?^End Function\n", ""),
    # The workbook's name and path would go into a shell command, and its .py sheets would be run.
    (r"\bActiveWorkbook\b", "ThisWorkbook"),
    # Excel's current folder can be the workbook's. Neither programs nor modules may be found there.
    (r'"cmd\.exe ', 'Environ("ComSpec") & " '),
    (r" -B -c ", " -P -B -c "),
    (r"import sys, os;", "import sys, os;os.chdir(sys.prefix);"),
    # On a Mac the setting is already quoted for the shell.
    (r"ToPosixPath\(PYTHON_MAC\)", "PYTHON_MAC"),
    # A script of xlnn's own name can be removed without harming an installed xlwings add-in.
    (r'"xlwings-" & XLWINGS_VERSION & "\.applescript"', f'"{APPLESCRIPT}"'),
    (r"'xlwings runpython install'", "'xlnn addin install'"),
)


def xlwings_version() -> str:
    return distribution("xlwings").version


def xlwings_file(name: str) -> Path:
    return Path(str(distribution("xlwings").locate_file(f"xlwings/{name}")))


def applescript() -> bytes:
    return xlwings_file(f"xlwings-{xlwings_version()}.applescript").read_bytes()


def bridge_class(python: str) -> str:
    """The source of the class XlnnBridge, which starts this interpreter and no other."""
    if found := re.search(r'[%|"\n]|\$\(', python):
        raise ExcelError(
            f"Python is at {python}, but Excel cannot start a program with {found[0]} in its path. "
            "Install Python and xlnn in another folder."
        )
    source = xlwings_file("xlwings_custom_addin.bas").read_text("cp1252")
    for pattern, replacement in _EDITS:
        source, count = re.subn(pattern, replacement, source, flags=re.MULTILINE)
        if not count:
            raise ExcelError(
                f"The VBA of xlwings {xlwings_version()} is not what xlnn expects, so it cannot be made "
                "safe. Install xlnn again, to get the version of xlwings that it needs."
            )
    return Template(files("xlnn.vba").joinpath("XlnnBridge.cls.in").read_text("ascii")).substitute(
        xlwings=source,
        windows_python=_vba_text(python),
        mac_python=_vba_text(f"{shlex.quote(python)} -P"),
    )


def _vba_text(text: str) -> str:
    """An expression for the text in ASCII alone, as VBA source is in the computer's own code page."""
    parts = []
    for is_ascii, characters in groupby(text, str.isascii):
        run = "".join(characters)
        if is_ascii:
            parts.append('"' + run.replace('"', '""') + '"')
        else:
            parts += [f"ChrW({unit})" for unit in memoryview(run.encode("utf-16-le")).cast("H")]
    return " & _\n                ".join(" & ".join(parts[at : at + 20]) for at in range(0, len(parts), 20))
