import pytest

dialogs = pytest.importorskip("xlnn.window.dialogs")
hidden_root = dialogs.hidden_root

pytestmark = [pytest.mark.needs("Xvfb"), pytest.mark.usefixtures("display")]


def press_when_open(*keys):
    """Through Tcl, since Python does not know the widgets of Tk's own dialogs."""
    root = hidden_root()
    dialog = root.tk.eval("lindex [wm stackorder .] end")
    if not dialog or (widget := root.tk.eval(f"focus -lastfor {dialog}")) == dialog:
        root.after(10, press_when_open, *keys)
        return
    root.tk.eval(f"focus -force {widget}")  # as a window manager would
    for key in keys:
        root.tk.eval(f"event generate [focus] <{key}>")


@pytest.mark.parametrize(
    ("keys", "chosen"), [(["Return"], "net"), (["Down", "Return"], "[a] {"), (["Escape"], None)]
)
def test_choosing_by_keyboard(keys, chosen):
    press_when_open(*keys)
    assert dialogs.choose("Which network?", ["net", "[a] {"]) == chosen


@pytest.mark.parametrize(("key", "answer"), [("Return", False), ("Escape", False), ("Alt-y", True)])
def test_a_stray_key_agrees_to_nothing(key, answer):
    press_when_open(key)
    assert dialogs.ask_yes_no("Discard it?") is answer
