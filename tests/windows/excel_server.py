"""The in-memory Excel as a Windows program, which xlwings finds by its window and calls over real COM.

The installed add-in's VBA runs in it. Its commands go to cmd.exe, and its functions to xlwings' DLL.
Given a workbook, this clicks Train, Predict and Self-test, and prints what came of each as JSON.
"""

# ruff: noqa: N802, N803  (VBA's own names)

import ctypes
import datetime
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
import pythoncom
import win32con
import win32event
import win32gui
import winerror
from pyopenvba import ExcelFile
from pyopenvba.apps.excel._calc import Calculator
from pyopenvba.interpreter import _values as vba
from pyopenvba.interpreter._objects import method
from win32com.client import VARIANT
from win32com.server import policy, util
from win32com.server.exception import COMException

from tests.excel import com, stand_in
from tests.windows.user import WINDOW_SAID
from xlnn.excel.addin.install import InstallPaths

EXCEL_ERROR, NATIVE_OBJECT_MODEL, WM_GETOBJECT = -2146827284, -16, 0x3D
PUTS = pythoncom.DISPATCH_PROPERTYPUT | pythoncom.DISPATCH_PROPERTYPUTREF


class Served(policy.BasicWrapPolicy):
    """IDispatch for an object of the in-memory Excel. A member gets its number when first asked for."""

    members = ["Item"]  # noqa: RUF012
    calls = 0

    def _wrap_(self, target):
        self._obj_, self._com_interfaces_, self._name_to_dispid_ = target, [], {}
        self._query_interface_ = lambda _: 0

    def _getidsofnames_(self, names, language):
        if names[0] == "_NewEnum":
            return (pythoncom.DISPID_NEWENUM,)
        if names[0] not in self.members:
            self.members.append(names[0])
        return (self.members.index(names[0]),)

    def _invokeex_(self, number, language, kind, arguments, *_):
        Served.calls += 1
        if number == pythoncom.DISPID_NEWENUM:
            return util.NewEnum(list(map(sent, self._obj_)))
        try:
            result = sent(self._answer(self.members[number], language, kind, received(arguments)))
        except com.ComError as error:
            raise COMException(error.excepinfo[2], EXCEL_ERROR, "Microsoft Excel") from None
        return list(result) if isinstance(result, tuple) else result  # a tuple would mean ByRef results

    def _answer(self, name, language, kind, arguments):
        if name == "HasAxis":
            return True
        if kind & PUTS:
            return self._obj_.put(name, arguments[-1], language)
        if name == "TypeName":
            return self._obj_.target.vba_type_name
        found = getattr(self._obj_, name)
        is_method = callable(found) and not isinstance(found, com.Dispatch)
        if is_method and not kind & pythoncom.DISPATCH_METHOD:  # pywin32 tries each name as a property first
            raise COMException(scode=winerror.DISP_E_BADPARAMCOUNT)
        return found(*arguments) if is_method or arguments else found


def sent(value):
    match value:
        case com.Dispatch():
            return util.wrap(value, usePolicy=Served)
        case tuple():
            return tuple(map(sent, value))
        case datetime.datetime():
            return value.replace(tzinfo=datetime.UTC)
        case com.NOT_GIVEN:
            return VARIANT(pythoncom.VT_ERROR, value)
    return value


def received(value):
    if isinstance(value, pythoncom.TypeIIDs[pythoncom.IID_IDispatch]):
        return util.unwrap(value)
    return list(map(received, value)) if isinstance(value, tuple) else value


class WindowsHost(stand_in.Host):
    @method
    def Run(self, Command, Style, Wait):
        shell = subprocess.Popen(Command, creationflags=subprocess.CREATE_NO_WINDOW)
        serve_until(self.excel, lambda: shell.poll() is not None)
        errors = Path(re.search(r'2> "(.*)"', Command)[1])
        assert shell.returncode == 0, errors.read_text("cp1252", "replace") if errors.exists() else Command
        return vba.VBAInt(0)

    @method
    def CallUDF(self, Module, Name, Arguments, Book, Caller):
        asked, variant = dict(self.excel.started), (ctypes.c_uint64 * 3)()
        library = ctypes.WinDLL(str(Path(sys.prefix, Path(asked["library"]).name)))
        failed = library.XLPyDLLActivateAuto(variant, asked["server"].encode("mbcs"), 1)
        assert not failed, ctypes.wstring_at(variant[1])
        python = pythoncom.ObjectFromAddress(variant[1], pythoncom.IID_IDispatch)
        given = [sent(com.to_python(self.excel, each)) for each in (Arguments, Book, Caller)]
        number = python.GetIDsOfNames("CallUDF")
        return com.to_vba(python.Invoke(number, 0, pythoncom.DISPATCH_METHOD, True, Module, Name, *given))


def serve_until(excel, condition, seconds=500):
    """Answer calls, and read and close each message box."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting, after the messages {excel.messages}"
        while (
            win32event.MsgWaitForMultipleObjects((), False, 200, win32event.QS_ALLINPUT)
            != winerror.WAIT_TIMEOUT
        ):
            pythoncom.PumpWaitingMessages()
        pythoncom.PumpWaitingMessages()
        box = ctypes.windll.user32.FindWindowW("#32770", "xlnn")
        if box and win32gui.IsWindowVisible(box):
            parts = []
            win32gui.EnumChildWindows(box, lambda part, found: found.append(part) or True, parts)
            excel.messages.append(max(map(win32gui.GetWindowText, parts), key=len))
            win32gui.SendMessage(box, win32con.WM_COMMAND, win32con.IDOK, 0)


def open_windows(application):
    """Excel's three nested windows, of which the innermost hands out the object model."""

    def hand_out(window, message, flags, wanted):
        if ctypes.c_int32(wanted).value != NATIVE_OBJECT_MODEL:
            return 0
        served = sent(application())
        address = int(re.search(r"obj at (\w+)", repr(served))[1], 16)
        marshal = ctypes.windll.oleacc.LresultFromObject
        marshal.restype = ctypes.c_ssize_t
        interface = bytes(memoryview(pythoncom.IID_IDispatch))
        return marshal(interface, ctypes.c_size_t(flags), ctypes.c_void_p(address))

    windows = [0]
    for name in ("XLMAIN", "XLDESK", "EXCEL7"):
        kind = win32gui.WNDCLASS()
        kind.lpszClassName, kind.lpfnWndProc = name, {WM_GETOBJECT: hand_out}
        win32gui.RegisterClass(kind)
        style = win32con.WS_CHILD if windows[-1] else 0
        windows.append(win32gui.CreateWindow(name, name, style, 0, 0, 200, 100, windows[-1], 0, 0, None))
    return windows[1]


def start_excel():
    addin, patch = InstallPaths.here().addin, pytest.MonkeyPatch()
    patch.setattr(stand_in, "WINDOW", open_windows(lambda: com.Com(excel, excel.application)))
    patch.setattr(stand_in, "PYTHON", sys.executable)
    patch.setattr(stand_in, "STARTUP", str(addin.parent))
    patch.setattr(stand_in, "SYSTEM", stand_in.SYSTEM.replace(r'"C:\" & name', f'"{os.environ["TEMP"]}"'))
    patch.setattr(stand_in, "Host", WindowsHost)
    patch.setattr(Calculator, "settle_spills", lambda _: None)  # it would take most of the time
    excel = stand_in.Excel(patch)
    with ExcelFile(addin) as file:
        excel.load_vba(sources={name: code for name, code in file.vba_modules().items() if "Xlnn" in name})
    return excel


def main(workbook):
    excel = start_excel()
    book, found = excel.open(workbook), {}
    doctor = subprocess.Popen([sys.executable, "-m", "xlnn", "addin", "doctor"], stdout=subprocess.PIPE)
    serve_until(excel, lambda: doctor.poll() is not None)
    found["doctor"] = doctor.stdout.read().decode()

    WINDOW_SAID.unlink(missing_ok=True)
    excel.select("B3")
    excel.click("Train")
    serve_until(excel, lambda: WINDOW_SAID.exists() or excel.messages)
    assert not excel.messages, excel.messages
    found["window"] = WINDOW_SAID.read_text("utf-8")
    found["sheets"] = [page.name for page in book.sheets]
    found["is free"] = excel.is_interactive and excel.app.calculation == "automatic" and not excel.timers

    excel.select("B3")
    excel.click("Predict")
    excel.values("E2")  # the spill is worked out when its first cell is read
    found["predictions"] = excel.values("E1:E4")
    excel.memory.save(Path(workbook).with_stem("saved"))

    excel.click("Self-test")
    found["self-test"] = [row for row in excel.values("A5:C40", "Self-test") if row[0]]
    print(json.dumps(found | {"messages": excel.messages, "calls": Served.calls}, default=str))


if __name__ == "__main__":
    main(sys.argv[1])
