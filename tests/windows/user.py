"""Imported as a Python of the installed xlnn starts: someone to work the window, and what COM here lacks."""

import os
import sys
import traceback
from pathlib import Path

WINDOW_SAID = Path(os.environ["USERPROFILE"], "window.txt")


def train_and_finish_in_any_window():
    from tests.support.window import User
    from xlnn.window import app

    class Worked(app.TrainingWindow):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.window.after(0, self.work)

        def work(self):
            try:
                self.window.focus_force()
                user = User(self)
                user.fill(hidden="3", epochs="20", holdout="0.3")
                user.click("Train")
                user.wait_until(lambda: not user.session.run, seconds=120)
                before = user.message
                user.click("Finish")
                user.wait_until(lambda: user.message != before)
                said = user.message
            except Exception:
                said = traceback.format_exc()
            draft = WINDOW_SAID.with_suffix(".draft")
            draft.write_text(said, "utf-8")
            draft.replace(WINDOW_SAID)
            self.window.destroy()

    app.TrainingWindow = Worked


def do_without_excels_type_library():
    """pywin32 needs it to name arguments, and xlwings to tell a range from other objects."""
    import win32com.client
    from xlwings import _xlwindows, com_server

    def from_variant(value):
        return win32com.client.Dispatch(value) if isinstance(value, com_server.PyIDispatch) else value

    def by_position(method, *arguments, call=_xlwindows.COMRetryMethodWrapper.__call__, **named):
        return call(method, *arguments, *named.values())

    com_server.FromVariant = from_variant
    _xlwindows.is_range_instance = lambda it: hasattr(it, "_oleobj_") and it.TypeName == "Range"
    _xlwindows.COMRetryMethodWrapper.__call__ = by_position


def shorten_the_self_test():
    """Keep the checks that depend on Windows. The rest take minutes under Wine, and run on Linux too."""
    from xlnn.excel.self_test import SelfTest

    kept = ("tk", "cells", "number_format", "training", "reports", "nnpredict_py", "nnevaluate", "nntrain")
    for name in dir(SelfTest):
        if name.startswith("check_") and name.removeprefix("check_") not in kept:
            setattr(SelfTest, name, lambda _: None)


_started_as = " ".join(sys.orig_argv)
if "xlwings" in _started_as or "train_button" in _started_as:
    do_without_excels_type_library()
if "xlwings" in _started_as and os.environ.get("SELF_TEST") == "short":
    shorten_the_self_test()
if "shortcut" in _started_as or "train_button" in _started_as:
    train_and_finish_in_any_window()
