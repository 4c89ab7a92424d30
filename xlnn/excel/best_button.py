"""The Best settings button: a form for the goals and limits, and then a new sheet."""

from collections.abc import Iterator
from contextlib import suppress

import xlwings

from xlnn.errors import DataError
from xlnn.excel import native
from xlnn.excel.dates import in_1904
from xlnn.excel.link import choose, talking_to_excel
from xlnn.excel.networks import Networks
from xlnn.excel.ranges import area_of
from xlnn.excel.selection import Selection
from xlnn.excel.store import require_open_structure
from xlnn.excel.transaction import Transaction
from xlnn.excel.writer import finish_sheet, write_sheet
from xlnn.job import Trained
from xlnn.model import Coding, Dataset
from xlnn.optimisation import Aims, best_settings, next_runs
from xlnn.plan import read_dataset
from xlnn.sheets import best_sheet


def find_best(app: xlwings.App) -> None:
    from xlnn.window.best_form import BestForm

    book = app.books.active
    require_open_structure(book)
    networks = Networks.of(book)
    networks.require()
    if name := choose(
        "Find the best settings of which network?", networks.described(networks.current or networks.sound)
    ):
        trained = networks.sound[name]
        runs_so_far = _runs_so_far(book, trained.predictor.coding)
        form = BestForm(
            trained.predictor.coding, lambda aims: _add_sheet(book, name, trained, runs_so_far, aims)
        )
        form.window.wait_window()


def _add_sheet(book: xlwings.Book, name: str, trained: Trained, dataset: Dataset | None, aims: Aims) -> None:
    best = best_settings(trained, aims)
    runs = None
    remarks = []
    try:
        if dataset:
            runs = next_runs(trained.predictor.coding, dataset, aims, margins=trained.record.domain.margins)
    except DataError as error:  # the table is too wide or too short, which is no reason to lose the settings
        remarks.append(error.message)
    with talking_to_excel():
        cells = book.names[name].refers_to_range
        area = area_of(cells.address)
        # Without LAMBDA, Excel takes no long array formula from an add-in. A spilled block has no calculator.
        is_live = (
            native.has_lambda(book.app) and (cells.sheet.name, area.cell(0)) in Networks.of(book).stored_at
        )
        block = (cells.sheet.name, area) if is_live else None
        sheet = best_sheet(aims, best, runs, block, remarks)
        if native.counts_from_1904(book):
            sheet = in_1904(sheet)
        transaction = Transaction()
        with transaction.open(book):
            [page] = transaction.add_sheets([sheet.name])
            write_sheet(page, sheet)
            finish_sheet(page, sheet)
            page.activate()


def _runs_so_far(book: xlwings.Book, coding: Coding) -> Dataset | None:
    """The first table with all the network's columns: the selected one, or else any in the workbook."""
    for selection in _tables(book):
        with suppress(DataError):
            return read_dataset(selection.read(), coding)
    return None


def _tables(book: xlwings.Book) -> Iterator[Selection]:
    with suppress(DataError):
        yield Selection.current(book.app).surroundings()
    for sheet in book.sheets:
        starts = [table.range.address for table in sheet.tables] or [sheet.used_range.address]
        for address in starts:
            yield Selection.of(sheet, [address]).surroundings()
