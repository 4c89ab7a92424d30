"""NNTRAIN, NNEVALUATE and NNPREDICT_PY, which vba/XlnnFunctions.bas calls through xlwings on Windows."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import xlwings

from xlnn.columns.transform import read_dataset
from xlnn.errors import NetworkFileError, XlnnError
from xlnn.excel.arguments import Argument, AsArgument, parse_options, rows_as_formulas_see
from xlnn.excel.dates import as_formulas_give
from xlnn.excel.link import log_path
from xlnn.excel.networks import inputs_of
from xlnn.excel.ranges import ERROR_NUMBERS
from xlnn.excel.spills import trained_block
from xlnn.job.metrics import evaluate, score_table
from xlnn.messages import in_plain_words, worded
from xlnn.values import ErrorValue, Value

Answer = list[list[Value | int]]
"""An int is an error, by the number that VBA gives it."""

_LAST_FAILURE = "last-function-error.txt"


def _worksheet_function(function: Callable[..., Answer]) -> Callable[..., Answer]:
    for name in function.__annotations__.keys() - {"return"}:
        function = xlwings.arg(name, AsArgument)(function)
    return function


@_worksheet_function
def nntrain(
    cell: Argument, data: Argument, target: Argument | None = None, options: Argument | None = None
) -> Answer:
    def block() -> list[list[Value]]:
        training, reading = parse_options(target, options)
        return trained_block(data.table(reading), training)

    return _answer(cell, block)


@_worksheet_function
def nnevaluate(cell: Argument, net: Argument, data: Argument) -> Answer:
    def scores() -> list[list[Value]]:
        predictor = net.network().predictor
        return score_table(evaluate(predictor, read_dataset(data.table(), predictor.coding)))

    return _answer(cell, scores)


@_worksheet_function
def nnpredict_py(cell: Argument, net: Argument, inputs: Argument, headers: Argument | None = None) -> Answer:
    def predictions() -> list[list[Value]]:
        trained, from_1904 = net.network(), cell.from_1904
        table = rows_as_formulas_see(inputs_of(trained), inputs, headers, from_1904)
        return as_formulas_give(
            trained.predictor, trained.predictor.predict(table, as_formulas=True), from_1904
        )

    return _answer(cell, predictions)


def last_failure() -> str | None:
    """Why a function last gave an error, which its cell has no way to say."""
    try:
        return log_path(_LAST_FAILURE).read_text("utf-8")
    except OSError:
        return None


def _answer(cell: Argument, work: Callable[[], list[list[Value]]]) -> Answer:
    try:
        rows = work()
    except Exception as error:
        reason = worded(error.message, in_plain_words) if isinstance(error, XlnnError) else repr(error)
        with suppress(OSError):
            log_path(_LAST_FAILURE).write_text(
                f"{cell.place}, {datetime.now():%Y-%m-%d %H:%M}: {reason}", "utf-8"
            )
        rows = [[ErrorValue("#REF!" if isinstance(error, NetworkFileError) else "#VALUE!")]]
    return [
        [ERROR_NUMBERS[each.code] if isinstance(each, ErrorValue) else each for each in row] for row in rows
    ]
