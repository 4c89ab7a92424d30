"""The Self-test button: run each check in a new workbook of the user's own Excel, and list the results."""

import platform
from collections.abc import Callable

import xlwings

from xlnn import __version__
from xlnn.errors import XlnnError
from xlnn.excel import native
from xlnn.excel.link import log_failure, tell
from xlnn.excel.self_checks import Bench
from xlnn.excel.writer import write_sheet
from xlnn.messages import counted
from xlnn.sheets import styles
from xlnn.sheets.sheet import Area, Sheet, Style

PASSED, FAILED, SKIPPED = "passed", "FAILED", "skipped"


def self_test(app: xlwings.App) -> None:
    book = app.books.add()
    page = book.sheets[0]
    page.name = "Self-test"
    bench = Bench(book)
    no_lambda = None if native.has_lambda(app) else "This Excel has no LAMBDA."
    no_python = "Only Excel for Windows can call Python from a cell." if native.ON_MAC else None
    checks: list[tuple[str, Callable[[], None], str | None]] = [
        ("Python has Tk, for the training window", bench.check_tk, None),
        ("Numbers, text, dates, blanks and errors read back as written", bench.check_cells, None),
        ("Number formats suit the regional settings", bench.check_number_format, None),
        ("Two networks train, and are stored as net and net_2", bench.check_training, None),
        ("The Report has its charts and page layout", bench.check_reports, None),
        ("The calculator agrees with Python", bench.check_calculator, None),
        ("NNPREDICT agrees with Python, also after a change", bench.check_nnpredict, no_lambda),
        ("NNPROBA agrees with Python", bench.check_nnproba, no_lambda),
        ("NNINTERVAL agrees with Python", bench.check_nninterval, no_lambda),
        ("NNCHECK agrees with Python", bench.check_nncheck, no_lambda),
        ("Predict fills an Excel Table", bench.check_predict_button, None),
        ("NNPREDICT_PY agrees with Python", bench.check_nnpredict_py, no_python),
        ("NNEVALUATE agrees with Python", bench.check_nnevaluate, no_python),
        ("NNTRAIN agrees with Python", bench.check_nntrain, no_python),
    ]
    results = [[title, *((SKIPPED, skip) if skip else _outcome(check))] for title, check, skip in checks]
    write_sheet(page, _results_sheet(app, results))
    page.activate()
    outcomes = [outcome for _, outcome, _ in results]
    summary = f"{counted(outcomes.count(PASSED), 'check')} passed, {outcomes.count(FAILED)} failed"
    tell(
        app,
        f"{summary} and {outcomes.count(SKIPPED)} did not apply. The Self-test sheet lists them. "
        "You can close this workbook without saving.",
        error=FAILED in outcomes,
    )


def _outcome(check: Callable[[], None]) -> tuple[str, str]:
    try:
        check()
    except Exception as error:  # one failure must not hide the other results
        log_failure("A self-test failed")
        return FAILED, str(error) if isinstance(error, XlnnError) else repr(error)
    return PASSED, ""


def _results_sheet(app: xlwings.App, results: list[list[str]]) -> Sheet:
    sheet = Sheet("Self-test", widths=[(Area(0, 0), 60), (Area(0, 1), 10), (Area(0, 2), 80)])
    sheet.append([["xlnn self-test"]], styles.TITLE)
    versions = f"Excel {app.version}, Python {platform.python_version()}, xlwings {xlwings.__version__}"
    sheet.append([[f"xlnn {__version__} on {platform.system()}, with {versions}"]], styles.REMARK)
    sheet.put(3, 0, [["Check", "Result", "Detail"]], styles.HEADER)
    listed = sheet.append(results, Style(wrap=True, vertical="top"))
    for row, (_, outcome, _) in enumerate(results):
        look = {PASSED: styles.RESULT, FAILED: styles.WARNING, SKIPPED: styles.REMARK}[outcome]
        sheet.styles.append((listed.cell(1, row), look))
    return sheet
