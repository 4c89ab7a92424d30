import os
import subprocess
import sys

import pytest

from xlnn.excel import ribbon
from xlnn.excel.link import log_path

LABELS = {
    "Train": "train",
    "Predict": "predict",
    "Predict as values": "predict_values",
    "Export": "export",
    "Import": "import",
    "Example": "concrete",
    "Concrete strength": "concrete",
    "Penguin species": "penguins",
    "Blank workbook": "blank",
    "Self-test": "self_test",
    "Help": "help",
}


def test_every_callback_runs_as_vba_and_reaches_its_python_function(excel, monkeypatch):
    pressed = []
    for button in ribbon.BUTTONS:
        monkeypatch.setitem(
            ribbon.BUTTONS, button, lambda app, button=button: pressed.append((button, app.hwnd))
        )
    for label in LABELS:
        excel.click(label)
    assert pressed == [(button, excel.app.hwnd) for button in LABELS.values()]
    assert set(LABELS.values()) == set(ribbon.BUTTONS)
    assert len(excel.app.books) == 1  # with none open, VBA adds one for xlwings to connect through


def test_loading_the_ribbon_describes_each_argument(excel):
    excel.run("XlnnLoad")
    counts = {name: len(arguments) for name, arguments in excel.described.items()}
    assert counts == {"'xlnn.xlam'!NNTRAIN": 3, "'xlnn.xlam'!NNEVALUATE": 2, "'xlnn.xlam'!NNPREDICT_PY": 3}


def test_a_refusal_by_excel_is_a_message_not_a_traceback(excel):
    excel.refuses = lambda name, _: name == "Names"
    excel.click("Predict")
    assert "Finish editing any cell" in excel.messages[0]
    assert "Names failed" in log_path().read_text()


def test_standard_error_goes_to_the_log(excel, monkeypatch, capfd):
    monkeypatch.setitem(ribbon.BUTTONS, "help", lambda _: os.write(2, b"a harmless warning"))
    excel.click("Help")
    assert (capfd.readouterr().err, log_path().read_text()) == ("", "a harmless warning")


def test_a_button_that_needs_tk_says_so(excel, monkeypatch):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    monkeypatch.setitem(ribbon.BUTTONS, "help", lambda _: __import__("tkinter"))
    excel.click("Help")
    assert "needs a Python with Tk" in excel.messages[0]


@pytest.mark.skipif(sys.platform == "win32", reason="xlwings' real engine would be loaded")
def test_the_addin_loads_without_tk_and_keeps_xlwings_from_ending_excel_or_waiting_forever():
    code = """
import atexit, sys
sys.modules["tkinter"] = None
from tests.excel.com import windows
windows.Apps.cleanup = lambda: print("looked for processes to end")
atexit.register(windows.cleanup)
import xlnn.excel.ribbon, xlnn.excel.addin.doctor
print(windows.N_COM_ATTEMPTS > 0)
"""
    root = __file__.rpartition("tests")[0]
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True).stdout
        == "True\n"
    )
