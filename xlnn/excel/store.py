"""Putting a network into a live workbook: new sheets first and names last, so a failure changes nothing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import xlwings

from xlnn.errors import ExcelError
from xlnn.excel import native
from xlnn.excel.dates import in_1904
from xlnn.excel.networks import PREVIOUS, Networks, renamed
from xlnn.excel.ranges import cells_at, read_values
from xlnn.excel.writer import finish_sheet, write_sheet
from xlnn.job.trained import Trained
from xlnn.sheets.block import block_cells
from xlnn.sheets.lambdas import LAMBDAS
from xlnn.sheets.network_sheet import network_sheet
from xlnn.sheets.report.contents import report_sheet
from xlnn.sheets.sheet import Area, Sheet
from xlnn.values import Value, cell_precision, free_name


@dataclass(frozen=True)
class Stored:
    name: str
    previous: str | None
    """The name that the replaced network now has."""
    sheets: list[str]
    has_lambda: bool
    refused: list[str]
    """The charts and page layout that Excel would not make."""

    def describe(self) -> str:
        sentences = [f"The network is named {self.name}. See the new {self._sheets()}."]
        if self.previous:
            sentences.append(f"The one before it is now {self.previous}.")
        if self.has_lambda:
            sentences.append(f"Select rows and click Predict, or type =NNPREDICT({self.name}, inputs).")
        else:
            sentences.append("This Excel has no LAMBDA, and so no NNPREDICT: select rows and click Predict.")
        if self.refused:
            sentences.append(f"Excel would not finish {', '.join(self.refused)}.")
        return " ".join(sentences)

    def _sheets(self) -> str:
        return f"sheet{'s' * (len(self.sheets) > 1)} {' and '.join(self.sheets)}"


def store(book: xlwings.Book, trained: Trained, replacing: str | None) -> Stored:
    """Add the network under the name of the one that it replaces, or else under a free name."""
    require_open_structure(book)
    name = replacing or _unused_name(book, trained.record.options.name)
    trained = renamed(trained, name)
    network, block = network_sheet(trained)
    sheets = [report_sheet(trained), network] if trained.assessment else [network]
    if native.counts_from_1904(book):
        sheets = list(map(in_1904, sheets))
    has_lambda = native.has_lambda(book.app)
    with _new_pages(book, sheets) as pages:
        refused = []
        for page, sheet in zip(pages, sheets, strict=True):
            write_sheet(page, sheet)
            refused += finish_sheet(page, sheet)
        _verify(pages[-1], block, block_cells(trained))
        if has_lambda:
            define_functions(book)
        pages[0].activate()
        stored = Stored(
            name, replacing and _previous_name(book, name), [p.name for p in pages], has_lambda, refused
        )
        if stored.previous:
            book.names[stored.previous] = book.names[name].refers_to_range
        book.names[name] = cells_at(pages[-1], block)
    return stored


def require_open_structure(book: xlwings.Book) -> None:
    if native.structure_is_protected(book):
        raise ExcelError(
            f"{book.name} is protected, so the network's sheets cannot be added. "
            "Switch off Review > Protect Workbook, and try again."
        )


def define_functions(book: xlwings.Book) -> None:
    try:
        for function in LAMBDAS:
            book.names.add(function.name, function.formula)
    except native.refusals():
        # Called from outside, Excel can want a name's formula with the user's own separators and function
        # names. A cell always takes English, and gives the translation.
        with _new_pages(book, [Sheet("xlnn")]) as [scratch]:
            for function in LAMBDAS:
                scratch["A1"].formula2 = function.formula
                book.names.add(function.name, native.local_formula(scratch["A1"]))
            scratch.delete()
    for function in LAMBDAS:
        native.set_comment(book.names[function.name], function.comment)


@contextmanager
def _new_pages(book: xlwings.Book, sheets: Sequence[Sheet]) -> Iterator[list[xlwings.Sheet]]:
    """Empty sheets at the end of the workbook, removed again on failure. They share one free number."""
    taken = {page.name.lower() for page in book.sheets}
    ending = free_name("", " {}".format, lambda end: any(f"{s.name}{end}".lower() in taken for s in sheets))
    pages: list[xlwings.Sheet] = []
    book.activate()
    try:
        for sheet in sheets:
            pages.append(book.sheets.add(after=book.sheets[-1]))
            pages[-1].name = sheet.name + ending
        yield pages
    except BaseException:
        for page in pages:
            with suppress(*native.refusals()):
                page.delete()
        raise


def _verify(page: xlwings.Sheet, block: Area, expected: list[list[Value]]) -> None:
    for row, (found, wanted) in enumerate(zip(read_values(page, block), expected, strict=True)):
        for column, value in enumerate(found):
            if (cell_precision(value) if isinstance(value, float) else value) != wanted[column]:
                raise ExcelError(
                    f"Excel changed {page.name}!{block.cell(column, row).a1()} as the network was written. "
                    'Switch off "Set precision as displayed" and any macro that edits cells, and retry.'
                )


def _unused_name(book: xlwings.Book, wanted: str) -> str:
    """A name that no Table or defined name has. One whose cells were deleted may be used again."""
    names = [name.name.rpartition("!")[2] for name in book.names if not _is_dead(name)]
    taken = {
        name.lower() for name in [*names, *(table.name for page in book.sheets for table in page.tables)]
    }
    stem = re.sub(r"_\d$", "", wanted)
    return free_name(wanted, lambda number: f"{stem}_{number}", lambda name: name.lower() in taken)


def _previous_name(book: xlwings.Book, name: str) -> str:
    wanted = name + PREVIOUS
    return wanted if wanted.lower() in map(str.lower, Networks.of(book).sound) else _unused_name(book, wanted)


def _is_dead(name: xlwings.Name) -> bool:
    formula = name.refers_to or ""
    return "!" not in name.name and "#REF!" in formula and "(" not in formula
