"""The action of each ribbon button. vba/XlnnRibbon.bas passes only the button's name."""

from collections.abc import Callable
from functools import partial

import xlwings

from xlnn import __version__
from xlnn.excel import native
from xlnn.excel.best_button import find_best
from xlnn.excel.functions import last_failure
from xlnn.excel.link import errors_shown, remarks_in_log, tell
from xlnn.excel.predict_button import predict
from xlnn.excel.self_test import self_test
from xlnn.excel.train_button import start_training
from xlnn.excel.transfer import export_network, import_network, open_example

_HELP = f"""xlnn {__version__}

1. Click in a table whose first row names its columns, then click Train.
2. Read the new Report sheet, to see how far to trust the network.
3. Select rows and click Predict, or type a formula:

=NNPREDICT(net, A2:D2) gives the value or the class.
=NNPROBA(net, A2:D2) gives the probability.
=NNINTERVAL(net, A2:D2) gives a 90% interval.
=NNCHECK(net, A2:D2) says what is amiss with a row.
=NNEXPLAIN(net, A2:D2) says what each input adds.
These keep working for someone who has no add-in.

Best settings finds the inputs that meet your goals, and the runs to make next.

On Windows, NNTRAIN, NNEVALUATE and NNPREDICT_PY call Python.

If something fails, click Self-test, or run xlnn addin doctor in a terminal."""


def show_help(app: xlwings.App) -> None:
    failure = last_failure()
    tell(app, f"{_HELP}\n\nThe last error from a function was in {failure}" if failure else _HELP)


BUTTONS: dict[str, Callable[[xlwings.App], object]] = {
    "train": lambda _: start_training(),
    "predict": predict,
    "predict_values": partial(predict, as_values=True),
    "best": find_best,
    "export": export_network,
    "import": import_network,
    **{
        name: partial(open_example, name=name)
        for name in ("concrete", "penguins", "drinks", "glue", "accounts", "orders", "blank")
    },
    "self_test": self_test,
    "help": show_help,
}


def press(button: str) -> None:
    with remarks_in_log():
        app = native.calling_app()
        with errors_shown(app):
            BUTTONS[button](app)
