import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import xlnn
from xlnn.cli import xlnn as command_line
from xlnn.errors import OutputError
from xlnn.window import FileDestination


def press_enter_on(labels, tries=1500):
    """On each of these buttons in turn, once it has the focus. Gives up by destroying the window."""
    from xlnn.window import hidden_root

    focused = hidden_root().focus_get()
    if not tries:
        hidden_root().winfo_children()[-1].destroy()
        return
    if focused and focused.winfo_class() == "TButton" and focused["text"] == labels[0]:
        focused.event_generate("<Return>")
        labels = labels[1:]
    if labels:
        hidden_root().after(20, press_enter_on, labels, tries - 1)


@pytest.fixture
def data(sales, tmp_path):
    path = tmp_path / "sales.csv"
    pd.DataFrame(sales).to_csv(path, index=False)
    return path


@pytest.mark.needs("Xvfb")
def test_xlnn_window_saves_beside_the_data_and_replaces_nothing(display, data):
    from xlnn.window import hidden_root

    taken = data.with_name("sales-network.xlsx")
    taken.write_text("mine")
    hidden_root().after(20, press_enter_on, ["Train", "Finish", "Close"])
    options = ["--target", "Sold", "--hidden", "4", "--epochs", "20", "--holdout", "0"]
    result = CliRunner().invoke(command_line, ["window", str(data), *options], catch_exceptions=False)
    assert result.exit_code == 0
    assert taken.read_text() == "mine"
    assert xlnn.load(data.with_name("sales-network-2.xlsx")).targets == ["Sold"]


@pytest.mark.needs("Xvfb")
def test_ctrl_c_in_the_terminal_closes_the_window_and_saves_nothing(display, data):
    from xlnn.window import hidden_root

    hidden_root().after(20, signal.raise_signal, signal.SIGINT)
    assert CliRunner().invoke(command_line, ["window", str(data)], catch_exceptions=False).exit_code == 0
    assert list(data.parent.iterdir()) == [data]


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can be without a screen")
def test_without_a_screen_the_command_says_what_to_do(data):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-m", "xlnn", "window", str(data)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.endswith("Run xlnn on a desktop, or use xlnn train.\n")


def test_a_folder_that_has_gone_leaves_one_recovery_file(sales, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    model = xlnn.train(sales, hidden=2, epochs=2, holdout=0)
    destination = FileDestination(tmp_path / "gone" / "sales.csv")
    for _ in range(2):
        with pytest.raises(OutputError) as refusal:
            destination.deliver(model)
    [recovery] = tmp_path.rglob("*.xlsx")
    assert str(recovery) in str(refusal.value)
    assert xlnn.load(recovery).targets == ["Price"]


def test_the_logic_needs_no_tk():
    modules = ["column_roles", "decisions", "delivery", "form", "session"]
    code = "import sys; sys.modules['tkinter'] = None; " + "; ".join(
        f"import xlnn.window.{each}" for each in modules
    )
    subprocess.run([sys.executable, "-c", code], check=True)
