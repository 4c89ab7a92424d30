import errno
import os
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from xlnn.errors import OutputError
from xlnn.files import OutputFile, next_free_path, write_sheets
from xlnn.sheets import Sheet
from xlnn.tables import open_workbook


@pytest.fixture
def old(tmp_path):
    (tmp_path / "net.xlsx").write_bytes(b"old")
    return tmp_path / "net.xlsx"


def test_the_next_free_name_stands_beside_the_data(tmp_path):
    assert next_free_path(tmp_path / "sales.v2.csv") == tmp_path / "sales.v2-network.xlsx"
    (tmp_path / "sales.v2-network.xlsx").touch()
    (tmp_path / "sales.v2-network-2.xlsx").touch()
    assert next_free_path(tmp_path / "sales.v2.csv") == tmp_path / "sales.v2-network-3.xlsx"


def test_only_force_replaces_a_file_and_a_private_file_stays_private(old):
    old.chmod(0o600)
    mode = old.stat().st_mode
    with pytest.raises(OutputError, match=r"already exists.*force=True"):
        OutputFile(old).write(b"new")
    assert old.read_bytes() == b"old"
    OutputFile(old, force=True).write(b"new")
    assert (old.read_bytes(), old.stat().st_mode, list(old.parent.iterdir())) == (b"new", mode, [old])


def test_a_file_that_appears_during_the_work_is_not_replaced(tmp_path):
    path = tmp_path / "net.xlsx"
    with pytest.raises(OutputError, match="already exists"), OutputFile(path).open():
        path.write_bytes(b"theirs")
    assert path.read_bytes() == b"theirs"


def test_a_workbook_is_opened_once_unless_it_changes_during_the_work(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(
        "xlnn.files.paths.open_workbook", lambda path: opened.append(path) or open_workbook(path)
    )
    output = OutputFile(tmp_path / "p.xlsx", force=True)
    output.write(write_sheets([Sheet("Predictions", [["predicted y"]])]))
    output.check([".xlsx"])
    with pytest.raises(OutputError, match="did not write"), output.open():
        assert len(opened) == 1
        output.path.write_bytes(write_sheets([Sheet("Budget", [["mine"]])]))


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_under_another_name_is_never_replaced(old, link):
    other = old.with_name("NET-link.xlsx")
    with suppress(OSError):
        link(other, old)
    if not other.exists():
        pytest.skip("Windows lets only an administrator or a developer make a symbolic link")
    for output, source in ((other, old), (old, other), (old.parent / ".." / old.parent.name / old.name, old)):
        with pytest.raises(OutputError, match="also an input"):
            OutputFile(output, force=True, inputs=[source]).write(b"new")
    assert old.read_bytes() == b"old"


def test_a_read_only_file_is_kept(old):
    old.chmod(stat.S_IRUSR)
    with pytest.raises(OutputError, match="read-only"):
        OutputFile(old, force=True).check([".xlsx"])


@pytest.mark.parametrize("marker", ["~$net.xlsx", ".~lock.net.xlsx#"])
def test_a_workbook_that_is_open_is_kept(old, marker):
    old.with_name(marker).touch()
    with pytest.raises(OutputError, match=r"open in Excel.*Close it"):
        OutputFile(old, force=True).check([".xlsx"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing/net.xlsx", "folder does not exist"),
        ("net.xls", r"End the name in \.xlsx"),
        ("d.xlsx", "is a folder"),
    ],
)
def test_check_finds_what_cannot_be_written(tmp_path, name, message):
    (tmp_path / "d.xlsx").mkdir()
    with pytest.raises(OutputError, match=message):
        OutputFile(tmp_path / name, force=True).check([".xlsx"])


@pytest.mark.parametrize(
    ("code", "remedy"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "open in Excel")]
)
@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(old, monkeypatch, step, code, remedy):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, step, fail)
    with pytest.raises(OutputError, match=remedy):
        OutputFile(old, force=True).write(b"new")
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])


def test_ctrl_c_during_the_save_leaves_the_old_file_and_nothing_else(old):
    with pytest.raises(KeyboardInterrupt), OutputFile(old, force=True).open() as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])


def test_a_kill_during_the_save_leaves_the_old_file(old):
    script = (
        "import sys; from pathlib import Path; from xlnn.files import OutputFile\n"
        "with OutputFile(Path(sys.argv[1]), force=True).open() as stream:\n"
        "    stream.write(b'half'); stream.flush(); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, old], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as saving:
        assert saving.stdout.readline()
        saving.kill()
    assert old.read_bytes() == b"old"
