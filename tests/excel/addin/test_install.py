import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from pyopenvba import ExcelFile

from tests.excel.stand_in import PYTHON
from xlnn.cli import xlnn
from xlnn.errors import ExcelError, OutputError
from xlnn.excel.addin.install import InstallPaths, install, uninstall

LAYOUTS = {
    "Windows": ["AppData/Roaming/Microsoft/Excel/XLSTART/xlnn.xlam"],
    "Darwin": [
        "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel/xlnn.xlam",
        "Library/Application Scripts/com.microsoft.Excel/xlnn.applescript",
    ],
}


def addin(command):
    return CliRunner().invoke(xlnn, ["addin", command], catch_exceptions=False).output


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("system", LAYOUTS)
def test_install_twice_then_uninstall_leaves_only_the_users_own_files(home, system, monkeypatch):
    monkeypatch.setattr(sys, "executable", PYTHON)
    folder = home(system)
    addin("install")
    others = {str(Path(path).with_stem("xlwings").as_posix()) for path in LAYOUTS[system]}
    for path in others:
        (folder / path).write_text("the user's")
    assert "Restart Excel" in addin("install")
    assert files_in(folder) == {*LAYOUTS[system], *others}
    with ExcelFile(folder / LAYOUTS[system][0]) as installed:
        assert PYTHON in installed.vba_modules()["XlnnBridge"]
    assert addin("uninstall").count("Removed") == len(LAYOUTS[system])
    assert files_in(folder) == others
    assert addin("uninstall") == "The add-in was not installed.\n"


def test_an_addin_that_excel_holds_open_stays_whole(home, monkeypatch):
    home("Windows")
    places = InstallPaths.here()
    install(places)
    before = places.addin.read_bytes()

    def locked(*_, **__):
        raise PermissionError(13, "in use")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        with pytest.raises(OutputError, match="Quit Excel"):
            install(places)
        patch.setattr(Path, "unlink", locked)
        with pytest.raises(OutputError, match="Quit Excel"):
            uninstall(places)
    assert [path.read_bytes() for path in places.addin.parent.iterdir()] == [before]


def test_python_from_the_store_is_refused(home, monkeypatch):
    folder = home("Windows")
    monkeypatch.setattr(
        sys, "base_prefix", r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12"
    )
    with pytest.raises(ExcelError, match="Microsoft Store"):
        addin("install")
    assert not files_in(folder)


def test_linux_is_told_what_to_use_instead(home):
    home("Linux")
    with pytest.raises(ExcelError, match="xlnn window"):
        addin("install")
