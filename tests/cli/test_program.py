"""What only a real process shows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.flats import QUICK_FLAGS, flats, write_csv
from xlnn import __version__
from xlnn.options import TrainOptions

XLNN = [sys.executable, "-m", "xlnn"]


def without(modules, *arguments):
    script = f"import sys; sys.modules.update(dict.fromkeys({modules})); from xlnn.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["addin", "--help"]])
def test_help_needs_neither_numpy_nor_xlwings_nor_tk(arguments):
    ran = without(["numpy", "xlwings", "tkinter"], *arguments)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.startswith("Usage: xlnn")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["train", "used", "cars.xlsx"], '"cars.xlsx" is left over. Put quotes around'),
        (["cars.xlsx"], 'xlnn train "cars.xlsx"'),
    ],
)
def test_a_slip_in_the_command_gets_its_remedy(xlnn, arguments, remedy):
    ran = xlnn(*arguments)
    assert ran.code == 2
    assert remedy in ran.err


def test_help_has_every_option_once_and_the_everyday_ones_first(xlnn):
    text = xlnn("train", "--help").out
    assert [
        name for name in TrainOptions.specs() if text.count(f"\n  --{name.replace('_', '-')} ") != 1
    ] == []
    assert text.index("--target") < text.index("--sheet") < text.index("Tuning") < text.index("--momentum")


def test_only_a_terminal_gets_wrapped_lines_and_advice(xlnn, data, monkeypatch):
    piped = xlnn("train", data, *QUICK_FLAGS, "-o", "a.xlsx").out
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = xlnn("train", data, *QUICK_FLAGS, "-o", "a.xlsx", "--force").out
    assert max(map(len, shown.splitlines())) < 40 < max(map(len, piped.splitlines()))
    advice = (
        "Open it for the Report, and to predict. To predict another column than Rent, name it with --target."
    )
    assert shown.split() == f"{piped} {advice}".split()


def test_version(xlnn):
    assert xlnn("--version").out == f"xlnn, version {__version__}\n"


def test_only_the_window_needs_tk(data):
    assert without(["tkinter", "pandas", "sklearn"], "train", data, *QUICK_FLAGS).returncode == 0
    ran = without(["tkinter"], "window", data)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "Tk" in ran.stderr


def test_a_closed_pipe_ends_quietly(data, network):
    write_csv(data, flats(5000))
    with subprocess.Popen(
        [*XLNN, "predict", network, data], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        assert b"Area," in run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_disk_behind_standard_output_gives_one_message(data, network):
    with Path("/dev/full").open("wb") as full:
        ran = subprocess.run(
            [*XLNN, "predict", network, data], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert (ran.returncode, ran.stderr.count(b"\n")) == (2, 1)
    assert b"cannot be written" in ran.stderr


@pytest.mark.parametrize("room", [2_000, 30_000])
def test_a_disk_that_fills_under_a_workbook_gives_one_message(data, network, room):
    resource = pytest.importorskip("resource")
    write_csv(data, flats(3000 if room > 2_000 else 1))
    ran = subprocess.run(
        [*XLNN, "predict", network, data, "-o", "p.xlsx"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (ran.returncode, ran.stderr.count(b"\n"), Path("p.xlsx").exists()) == (2, 1, False)
    assert b"p.xlsx cannot be written" in ran.stderr


def test_predictions_sent_to_a_file_start_with_one_byte_order_mark(data, network):
    for mode in ("wb", "ab"):
        with Path("p.csv").open(mode) as file:
            subprocess.run([*XLNN, "predict", network, data], stdout=file, check=True)
    text = Path("p.csv").read_text("utf-8")
    assert text.startswith("\ufeffArea,")
    assert (text.count("\ufeff"), text.count("predicted Rent")) == (1, 2)


def test_redirected_text_is_utf_8_whatever_the_code_page(data):
    header, *rows = flats()
    write_csv(data, [[*header[:-1], "家賃"], *rows])
    environment = os.environ | {"PYTHONIOENCODING": "cp437"}
    summary, predictions, refusal = (
        subprocess.run([*XLNN, *arguments], capture_output=True, env=environment, encoding="utf-8")
        for arguments in (
            ["train", data, "--hidden", "2", "--epochs", "2", "-o", "net.txt"],
            ["predict", "net.txt", data],
            ["train", data, "--target", "価格"],
        )
    )
    assert "家賃" in summary.stdout
    assert "価格" in refusal.stderr
    assert "predicted 家賃" in predictions.stdout
    assert predictions.stdout.startswith("\ufeffArea," if sys.platform == "win32" else "Area,")
