import os
import subprocess
import sys

import pytest

from xlnn.excel import log_path, ribbon

LABELS = {
    "Train": "train",
    "Predict": "predict",
    "Predict as values": "predict_values",
    "Best settings": "best",
    "Export": "export",
    "Import": "import",
    "Example": "concrete",
    "Concrete strength": "concrete",
    "Penguin species": "penguins",
    "Drinks sales forecast": "drinks",
    "Glue experiment": "glue",
    "Customer accounts": "accounts",
    "Order log": "orders",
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
    excel.click("Help")  # with no workbook open, VBA adds one for xlwings to connect through
    pressed.clear()
    for label in LABELS:
        excel.click(label)
    assert pressed == [(button, excel.app.hwnd) for button in LABELS.values()]
    assert set(LABELS.values()) == set(ribbon.BUTTONS)
    assert len(excel.app.books) == 1


@pytest.mark.parametrize("label", ["Train", "Predict", "Predict as values", "Export", "Import"])
def test_in_protected_view_the_user_is_told_to_enable_editing(excel, label):
    excel.click(label)  # Excel then has no active workbook
    assert "Enable Editing" in excel.messages[0]
    assert (len(excel.app.books), excel.started) == (0, [])


def test_where_defender_blocks_python_its_rule_and_the_shortcut_are_named(excel, workbook):
    workbook([["mine"]])
    for excel.start_error in ((70, "Permission denied"), (53, "File not found")):
        excel.click("Train")
    blocked, other = excel.messages
    assert "Block all Office applications from creating child processes" in blocked
    assert "xlnn shortcut" in blocked
    assert "File not found (error 53)" in other
    assert "Defender" not in other


def test_loading_the_ribbon_describes_each_argument(excel):
    excel.run("XlnnLoad")
    counts = {name: len(arguments) for name, arguments in excel.described.items()}
    assert counts == {"'xlnn.xlam'!NNTRAIN": 3, "'xlnn.xlam'!NNEVALUATE": 3, "'xlnn.xlam'!NNPREDICT_PY": 3}


def test_a_refusal_by_excel_is_a_message_not_a_traceback(excel, workbook):
    workbook([["mine"]])
    excel.refuses = lambda name, _: name == "ActiveWorkbook"
    excel.click("Predict")
    assert "Finish editing any cell" in excel.messages[0]
    assert "ActiveWorkbook failed" in log_path().read_text("utf-8", "replace")


def test_standard_error_goes_to_the_log(excel, monkeypatch, capfd):
    monkeypatch.setitem(ribbon.BUTTONS, "help", lambda _: os.write(2, b"a harmless warning"))
    excel.click("Help")
    assert (capfd.readouterr().err, log_path().read_text("utf-8", "replace")) == ("", "a harmless warning")


def test_a_button_that_needs_tk_says_so(excel, monkeypatch):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    monkeypatch.setitem(ribbon.BUTTONS, "help", lambda _: __import__("tkinter"))
    excel.click("Help")
    assert "needs a Python with Tk" in excel.messages[0]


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
