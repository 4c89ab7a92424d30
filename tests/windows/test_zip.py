"""A user's way from the download to removing xlnn again. The tests share one computer, and run in order."""

import csv
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import xlnn
from tests.excel.samples import sales
from tests.support.flats import QUICK_FLAGS, flats, write_csv


def shortcuts(windows):
    return sorted(windows.home.rglob("xlnn.lnk"))


def is_listed_among_apps(windows):
    return "xlnn" in windows.run("reg", "query", r"HKCU\Software\Microsoft\Windows\CurrentVersion", "/s")


def contents(windows):
    files = [windows.addin, *windows.program.parent.rglob("*")]
    return {path: path.stat().st_mtime_ns for path in files if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def table(windows):
    header, *rows = flats(2000)
    return write_csv(windows.home / "données 数据.csv", [[*header[:-1], "Loyer é 家賃"], *rows])


def test_the_zip_is_small_has_short_paths_and_a_licence_for_each_part():
    path = Path(os.environ["XLNN_WINDOWS_ZIP"])
    with zipfile.ZipFile(path) as package:
        names = package.namelist()
    assert path.stat().st_size <= 80_000_000
    assert max(map(len, names)) <= 150  # of the 260 that Windows allows
    assert not [name for name in names if "xlwings/pro/" in name]
    licensed = {
        name.split("/")[2] for name in names if name.startswith("program/Licences/") and name[-1] != "/"
    }
    wheels = {Path(name).parent.stem for name in names if name.endswith(".dist-info/METADATA")}
    assert wheels < licensed
    assert {name.rsplit("-", 2)[0] for name in licensed} >= {
        "python",
        "tk",
        "openssl",
        "vc14_runtime",
        "ucrt",
    }


def test_run_from_inside_the_zip_it_says_to_extract_it(windows):
    alone = Path(shutil.copy(windows.download / "Install.cmd", windows.home))
    assert "Extract All" in windows.double_click(alone, code=1)


def test_a_double_click_installs_checks_and_says_what_is_next(windows, installed):
    assert (installed.count("\nok  "), "FAILED" in installed) == (4, False)
    assert "Self-test" in installed
    assert windows.addin.is_file()
    assert len(shortcuts(windows)) == 2
    assert is_listed_among_apps(windows)


@pytest.mark.usefixtures("installed")
def test_the_main_job_gives_a_workbook_that_predicts_alike_on_linux(windows, table):
    example = windows.program / "Lib" / "site-packages" / "xlnn" / "workbook_templates" / "penguins.xlsx"
    assert "Saved" in windows.xlnn("train", example, "-o", "penguins.xlsx")
    assert "Accuracy" in windows.xlnn("evaluate", "penguins.xlsx", example)
    assert "Loyer é 家賃" in windows.xlnn("train", table, *QUICK_FLAGS, "-o", "net.xlsx")
    shutil.copy(table, windows.home / "new.csv")
    redirected = r"AppData\Local\Programs\xlnn\xlnn.cmd predict net.xlsx new.csv > p.csv"
    windows.run("cmd", "/c", redirected)
    text = (windows.home / "p.csv").read_text("utf-8")
    assert text.startswith("\ufeffArea,")
    predicted = [float(row["predicted Loyer é 家賃"]) for row in csv.DictReader(text.splitlines())]
    assert predicted == pytest.approx(list(xlnn.load(windows.home / "net.xlsx").predict(table)), rel=1e-9)


@pytest.mark.usefixtures("installed")
def test_the_zip_keeps_the_month_names_of_every_language(windows):
    code = "from xlnn.tables import month_number as m; print(m('Sept'), m('enero'), m('Dezember'))"
    assert windows.run(windows.program / "python.exe", "-c", code) == "9 1 12\n"


@pytest.mark.usefixtures("installed")
def test_another_process_does_a_task_while_this_one_waits(windows):
    code = """if True:
        import operator, threading
        from xlnn.training import Control, Task, cores_for, run_tasks
        done = threading.Event()
        here = Task("", lambda core: done.wait(120))
        there = Task("", lambda core: (core(operator.attrgetter("changes")), done.set()))
        print(run_tasks([here, there], Control(), cores_for(1), end=1))"""
    printed = windows.run(windows.program / "python.exe", "-c", code, XLNN_CORES="2")
    assert printed == "{0: True, 1: ({}, None)}\n"


@pytest.mark.usefixtures("installed")
def test_a_closed_pipe_is_silent(windows, table):
    # Between two Windows programs, as a pipe from Linux fails in another way.
    reader = """if True:
        import subprocess, sys
        command = [sys.executable, "-m", "xlnn", "predict", "net.xlsx", "new.csv"]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        start = child.stdout.read(8)
        child.stdout.close()
        print(start, child.stderr.read(), child.wait())"""
    assert windows.run(windows.program / "python.exe", "-c", reader) == "b'\\xef\\xbb\\xbfArea,' b'' 1\n"


@pytest.mark.usefixtures("with_a_user")
def test_a_table_dropped_on_the_shortcut_opens_the_window_and_finish_saves(windows, table):
    # As Explorer does it: the shortcut's program and arguments, and then the file.
    drop = """if True:
        import pythoncom, subprocess, sys
        from win32com.shell import shell
        link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, 1, shell.IID_IShellLink)
        link.QueryInterface(pythoncom.IID_IPersistFile).Load(sys.argv[1])
        subprocess.run(f'"{link.GetPath(0)[0]}" {link.GetArguments()} "{sys.argv[2]}"', check=True)"""
    script = windows.home / "drop.py"
    script.write_text(drop)
    windows.run(windows.program / "python.exe", script, windows.home / "Desktop" / "xlnn.lnk", table)
    assert "Saved as" in (windows.home / "window.txt").read_text("utf-8")
    assert xlnn.load(table.with_name(f"{table.stem}-network.xlsx")).targets == ["Loyer é 家賃"]


@pytest.mark.usefixtures("with_a_user")
@pytest.mark.parametrize("self_test", ["short", "whole"])
def test_train_finish_predict_and_self_test_over_com(windows, self_test):
    path = windows.home / self_test / "Ventes été.xlsx"
    path.parent.mkdir()
    with xlsxwriter.Workbook(
        path, {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}
    ) as file:
        sheet = file.add_worksheet("Data")
        for number, row in enumerate(sales(60)):
            sheet.write_row(number, 0, row)
    server = [windows.program / "python.exe", "-B", "-m", "tests.windows.excel_server"]
    printed = windows.run(*server, path, SELF_TEST=self_test)
    found = json.loads(printed.splitlines()[-1])
    assert (found["doctor"].count("ok  "), "FAILED" in found["doctor"]) == (5, False), found["doctor"]
    assert "The network is named net" in found["window"], found["window"]
    assert (found["sheets"][:2], found["sheets"][-2:], found["is free"]) == (
        ["Data", "Report"],
        ["Network", "Explain"],
        True,
    )
    expected = xlnn.load(path.with_stem("saved")).predict(sales(3))
    assert found["predictions"] == [
        ["predicted Price"],
        *([pytest.approx(each, rel=1e-9)] for each in expected),
    ]
    assert [row for row in found["self-test"] if row[1] != "passed"] == []
    [summary] = found["messages"]
    assert summary.startswith(f"{len(found['self-test'])} checks passed, 0 failed")
    assert found["calls"] > 1000


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("holder", ["Excel", "the window"])
def test_while_xlnn_is_in_use_nothing_is_installed_or_removed(windows, holder, tmp_path):
    # Excel lets others read an add-in that it has open, but not change it.
    is_excel = holder == "Excel"
    hold = "h = win32file.CreateFile(sys.argv[1], 1 << 31, 1, None, 3, 0, None); " * is_excel
    python = (windows.download / "program" if is_excel else windows.program) / "python.exe"
    wait = "while not os.path.exists('go'): time.sleep(0.2)"
    code = f"import os, sys, time, win32file; {hold}print(flush=True)\n{wait}"
    before, pipes = contents(windows), dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = ["timeout", "200", *windows.command(python, "-B", "-c", code, windows.addin)]
    with subprocess.Popen(command, cwd=tmp_path, env=windows.environment, **pipes) as running:
        try:
            assert running.stdout.readline()
            for script in ("Install.cmd", "Uninstall.cmd"):
                assert "Close Excel first" in windows.double_click(windows.download / script, code=1)
        finally:
            (tmp_path / "go").touch()
    assert contents(windows) == before


@pytest.mark.usefixtures("installed")
def test_an_upgrade_that_fails_late_leaves_the_old_version(windows):
    damaged = windows.home / "damaged"  # it has no Python, which shows only once it is in place
    damaged.mkdir()
    shutil.copy(windows.program / "installer.py", damaged)
    before, python = contents(windows), windows.download / "program" / "python.exe"
    assert "nothing was changed" in windows.run(python, damaged / "installer.py", "install", code=1)
    assert contents(windows) == before


@pytest.mark.usefixtures("installed")
def test_installing_again_replaces_the_old_version(windows):
    (windows.program / "Lib" / "site-packages" / "xlnn" / "only_in_the_old_version.py").touch()
    windows.addin.write_text("an older add-in")
    assert "FAILED" not in windows.double_click(windows.download / "Install.cmd")
    assert not list(windows.program.rglob("only_in_the_old_version.py"))
    assert list(windows.program.parent.iterdir()) == [windows.program]


@pytest.mark.usefixtures("installed")
def test_uninstall_removes_it_all_even_from_its_own_folder(windows):
    windows.run("cmd", "/c", r"AppData\Local\Programs\xlnn\Uninstall.cmd")
    # Wine keeps a running script open, so the emptied folder itself can stay.
    assert (list(windows.program.glob("*")), windows.addin.exists(), shortcuts(windows)) == ([], False, [])
    assert not is_listed_among_apps(windows)
    assert "not installed" in windows.double_click(windows.download / "Uninstall.cmd")
