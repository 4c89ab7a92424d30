import sys
import sysconfig

import pytest
from click.testing import CliRunner

from tests.excel.com import windows
from xlnn.cli import xlnn
from xlnn.excel.addin import doctor
from xlnn.excel.addin.build import xlwings_version
from xlnn.excel.addin.install import InstallPaths, install

run_problem = doctor._run_problem


@pytest.fixture
def installed(home, excel, monkeypatch):
    def on(system):
        python = home(system) / "venv" / "Scripts" / "python.exe"
        python.parent.mkdir(parents=True)
        for bits in (32, 64):
            (python.parents[1] / f"xlwings{bits}-{xlwings_version()}.dll").touch()
        monkeypatch.setattr(sys, "executable", str(python))
        monkeypatch.setattr(doctor, "_run_problem", lambda code, remedy: None)
        install(InstallPaths.here())
        return InstallPaths.here()

    return on


def problems():
    return [finding.problem for finding in doctor.examine(InstallPaths.here()) if finding.problem]


@pytest.mark.parametrize("system", ["Windows", "Darwin"])
def test_exit_status_and_remedy(installed, system):
    places = installed(system)
    sound = CliRunner().invoke(xlnn, ["addin", "doctor"])
    assert (sound.exit_code, sound.output.count("ok  ")) == (0, 5)
    places.files[-1].unlink()
    broken = CliRunner().invoke(xlnn, ["addin", "doctor"])
    assert (broken.exit_code, broken.output.count("FAILED")) == (1, 1)
    assert "xlnn addin install" in broken.output


def test_each_broken_link_is_named(installed, excel, monkeypatch):
    places = installed("Windows")
    monkeypatch.setattr(sys, "executable", sys.executable.replace("venv", "moved"))
    excel.has_addin = False
    other_python, no_dll, not_loaded = problems()
    assert "built for another Python" in other_python
    assert "virtual environment" in no_dll
    assert "Restart Excel" in not_loaded
    places.addin.write_text("cut off")
    excel.is_busy = True
    damaged, _, busy = problems()
    assert "damaged" in damaged
    assert "Excel is busy" in busy
    monkeypatch.setattr(windows, "get_excel_hwnds", list)
    assert "not running" in problems()[-1]


def test_imports_are_tried_in_a_fresh_python():
    assert run_problem("import json", "Remedy.") is None
    assert run_problem("import xlnn.absent", "Remedy.").endswith(
        "failed with: ModuleNotFoundError: No module named 'xlnn.absent' Remedy."
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can be left without a screen")
def test_a_tk_that_imports_but_cannot_start_is_found_out(home, monkeypatch):
    pytest.importorskip("tkinter")
    home("Darwin")
    install(InstallPaths.here())
    monkeypatch.delenv("DISPLAY", raising=False)
    findings = doctor.examine(InstallPaths.here(), with_excel=False)
    [(link, problem)] = [(each.link, each.problem) for each in findings if each.problem]
    assert link.startswith("Tk starts")
    assert "no display name" in problem


@pytest.mark.parametrize(("platform", "kind"), [("win-arm64", "ARM64"), ("win32", "32-bit")])
def test_a_python_for_which_xlwings_has_no_dlls_gets_that_reason(installed, monkeypatch, platform, kind):
    installed("Windows")
    monkeypatch.setattr(sysconfig, "get_platform", lambda: platform)
    [problem] = problems()
    assert problem.startswith(f"This is {kind} Python")
