"""Putting a network into a live workbook, and checking that Excel calculates it as Python does."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import xlwings

from xlnn.errors import ExcelError
from xlnn.excel import native
from xlnn.excel.arguments import Argument, nnpredict_cells
from xlnn.excel.dates import in_1904
from xlnn.excel.networks import PREVIOUS, Networks, defined_names, renamed
from xlnn.excel.ranges import cells_at, read_values
from xlnn.excel.row_names import RowNames
from xlnn.excel.transaction import Transaction
from xlnn.excel.writer import finish_sheet, write_sheet
from xlnn.job import Trained
from xlnn.messages import listed
from xlnn.model import Predictor
from xlnn.sheets import (
    EXPLAIN_SHEET,
    FORECAST_SHEET,
    FORMAT_VERSION,
    LAMBDAS,
    NETWORK_SHEET,
    PLAN_SHEET,
    Area,
    Formula,
    Sheet,
    block_cells,
    calculator_area,
    can_explain,
    explain_sheet,
    forecast_sheet,
    function_calls,
    network_sheet,
    plan_sheet,
    report_sheet,
)
from xlnn.tables import Cell, shown
from xlnn.values import Value, cell_precision, free_name


@dataclass(frozen=True)
class Stored:
    """What storing a network has added to the workbook."""

    name: str
    previous: str | None
    """The name that the replaced network now has."""
    sheets: list[str]
    has_lambda: bool
    refused: list[str]
    """The charts and page layout that Excel would not make."""
    lacking: list[str] = field(default_factory=list)
    """The sheets whose row formulas cannot follow the new network, as their table lacks an input."""
    has_older_names: bool = False
    """Whether row formulas of xlnn 0.2.0, which follow no network, are in the workbook."""

    def describe(self) -> str:
        noun = "sheets" if len(self.sheets) > 1 else "sheet"
        sentences = [f"The network is named {self.name}. See the new {noun} {listed(self.sheets)}."]
        if self.previous:
            sentences.append(f"The one before it is now {self.previous}.")
        if self.has_lambda:
            sentences.append(f"Select rows and click Predict, or type =NNPREDICT({self.name}, inputs).")
        else:
            sentences.append("This Excel has no LAMBDA, and so no NNPREDICT: select rows and click Predict.")
        if self.lacking:
            sentences.append(
                f"Predictions on {listed(self.lacking)} give #VALUE!, as an input is missing there."
            )
        if self.has_older_names:
            sentences.append(
                "Columns that an older xlnn filled with NNROW keep their network: predict them again."
            )
        if self.refused:
            sentences.append(f"Excel would not finish {', '.join(self.refused)}.")
        return " ".join(sentences)


def store(
    book: xlwings.Book, trained: Trained, replacing: str | None, transaction: Transaction | None = None
) -> Stored:
    """Add the network under the name of the one that it replaces, or else under a free name."""
    require_open_structure(book)
    name = replacing or _unused_name(book, trained.record.options.name)
    previous = replacing and _previous_name(book, name)
    trained = renamed(trained, name)
    network, block = network_sheet(trained)
    has_lambda = native.has_lambda(book.app)
    sheets = {sheet.name: sheet for sheet in (*_leading_sheets(trained, has_lambda), network)}
    # Without LAMBDA, Excel takes no array formula as long as the Explain sheet's from an add-in.
    if has_lambda and can_explain(trained.predictor):
        sheets[EXPLAIN_SHEET] = Sheet(EXPLAIN_SHEET)
    transaction = transaction or Transaction()
    with transaction.open(book):
        pages = dict(zip(sheets, transaction.add_sheets(list(sheets)), strict=True))
        refused = _fill_pages(pages, sheets, trained, block)
        network_page = pages[NETWORK_SHEET]
        _verify_block(network_page, block, block_cells(trained))
        if has_lambda:
            define_functions(book, transaction)
        if previous:
            transaction.name_cells(previous, book.names[name].refers_to_range)
        transaction.name_cells(name, cells_at(network_page, block))
        _verify_prediction(network_page, trained, has_lambda, transaction)
        if trained.outlook:  # these formulas were written before the names that they use
            native.calculate(pages[FORECAST_SHEET])
            native.calculate(pages[PLAN_SHEET])
        stored = Stored(name, previous, [page.name for page in pages.values()], has_lambda, refused)
        if replacing:
            stored = _with_row_formulas_following(stored, book, trained.predictor, transaction)
        next(iter(pages.values())).activate()
        return stored


def _fill_pages(
    pages: Mapping[str, xlwings.Sheet], sheets: Mapping[str, Sheet], trained: Trained, block: Area
) -> list[str]:
    """Write the sheets, and name what Excel refused. Both mappings go by the sheets' usual names.

    The Plan and Explain sheets refer to another, so they are made only now that each page has its own name.
    """
    from_1904 = native.counts_from_1904(pages[NETWORK_SHEET].book)
    refused = []
    for name, page in pages.items():
        sheet = sheets[name]
        if name == PLAN_SHEET and trained.outlook:
            sheet = plan_sheet(trained.predictor, trained.outlook, True, pages[FORECAST_SHEET].name)
        if name == EXPLAIN_SHEET:  # it has no date but from a formula
            sheet = explain_sheet(trained.predictor, pages[NETWORK_SHEET].name, block)
        elif from_1904:
            sheet = in_1904(sheet)
        write_sheet(page, sheet)
        refused += finish_sheet(page, sheet)
    return refused


def _with_row_formulas_following(
    stored: Stored, book: xlwings.Book, predictor: Predictor, transaction: Transaction
) -> Stored:
    """Row formulas are printed for one network, so those of the replaced one are written again."""
    networks = [(names, names.network) for names in RowNames.all_in(book)]
    lacking = [
        names.follow(transaction, stored.name, predictor)
        for names, network in networks
        if network and network.lower() == stored.name.lower()
    ]
    has_older_names = any(network is None for _, network in networks)
    return replace(stored, lacking=sorted(set(filter(None, lacking))), has_older_names=has_older_names)


def _leading_sheets(trained: Trained, has_lambda: bool) -> list[Sheet]:
    """Those before the Network sheet. They show actual rows, as this workbook holds those anyway."""
    sheets = [report_sheet(trained, holds_data=True)] if trained.assessment else []
    if trained.outlook:
        calls = function_calls(trained.predictor, trained.record.options.name) if has_lambda else None
        sheets.append(forecast_sheet(trained.predictor, trained.outlook, calls, shows_actual=True))
        sheets.append(Sheet(PLAN_SHEET))  # `_fill_pages` makes it
    return sheets


def require_open_structure(book: xlwings.Book) -> None:
    if native.structure_is_protected(book):
        raise ExcelError(
            f"{book.name} is protected, so xlnn cannot add a sheet to it. "
            "Switch off Review > Protect Workbook, and try again."
        )


def functions_format(book: xlwings.Book) -> int:
    """The newest format of network that the workbook's LAMBDAs read. Those of format 1 do not say."""
    found = "NN_FORMAT" in book.names and re.search(r"\d+", str(book.names["NN_FORMAT"].refers_to))
    return int(found[0]) if found else 1


def define_functions(book: xlwings.Book, transaction: Transaction) -> None:
    """Define the LAMBDAs, unless the workbook has newer ones: those read our networks, but not the reverse.

    They get no comments, as setting one can garble a name's formula under other regional settings.
    """
    if functions_format(book) <= FORMAT_VERSION:
        transaction.define({function.name: function.formula for function in LAMBDAS})


def calculator_rows(predictor: Predictor) -> tuple[Area, Area]:
    """The cells of a Network sheet's calculator that take the inputs, and those that give the predictions."""
    return (
        calculator_area(predictor, "Input", count=len(predictor.coding.inputs)),
        calculator_area(predictor, "Prediction", count=len(predictor.coding.targets)),
    )


def python_row(predictor: Predictor, inputs: Sequence[Value], from_1904: bool) -> list[list[Value]]:
    """The cells that NNPREDICT should give for these inputs."""
    return nnpredict_cells(predictor, Argument(None, [inputs]), None, from_1904)


def require_agreement(found: Sequence[Sequence[Cell]], expected: Sequence[Sequence[Cell]], what: str) -> None:
    for row, cells in enumerate(zip(found, expected, strict=True), 1):
        for got, wanted in zip(*cells, strict=True):
            if isinstance(got, float) and isinstance(wanted, float):
                agrees = math.isclose(got, wanted, rel_tol=1e-9, abs_tol=1e-9)
            else:
                agrees = got == wanted
            if not agrees:
                location = f"{what}, in row {row}," if len(found) > 1 else what
                raise ExcelError(f'{location} gives "{shown(got)}", where Python has "{shown(wanted)}".')


def _verify_prediction(
    page: xlwings.Sheet, trained: Trained, has_lambda: bool, transaction: Transaction
) -> None:
    """Have Excel predict the calculator's row, with the calculator and with NNPREDICT."""
    predictor = trained.predictor
    inputs, results = calculator_rows(predictor)
    [row] = read_values(page, inputs)
    expected = python_row(predictor, row, native.counts_from_1904(page.book))
    found = {"The calculator": read_values(page, results)}
    if has_lambda:
        call = f"NNPREDICT({trained.record.options.name},'{page.name}'!{inputs.a1()})"
        with transaction.scratch_sheet() as scratch:
            write_sheet(scratch, Sheet("", [[Formula(call, None, is_array=True)]]))
            found["NNPREDICT"] = read_values(scratch, Area(0, 0, columns=results.columns))
    try:
        for what, cells in found.items():
            require_agreement(cells, expected, what)
    except ExcelError as error:
        raise ExcelError(
            "This Excel does not calculate the network rightly, so the workbook was left as it was. ",
            error.message,
            " Click Self-test to see what else differs.",
        ) from None


def _verify_block(page: xlwings.Sheet, block: Area, expected: list[list[Value]]) -> None:
    for row, (found, wanted) in enumerate(zip(read_values(page, block), expected, strict=True)):
        for column, value in enumerate(found):
            if (cell_precision(value) if isinstance(value, float) else value) != wanted[column]:
                raise ExcelError(
                    f"Excel changed {page.name}!{block.cell(column, row).a1()} as the network was written. "
                    'Switch off "Set precision as displayed" and any macro that edits cells, and retry.'
                )


def _unused_name(book: xlwings.Book, wanted: str) -> str:
    """A name that no Table or defined name has. One whose cells were deleted may be used again."""
    names = {name.lower() for name in defined_names(book)}
    hiding = {name.rpartition("!")[2] for name in names if "!" in name}  # a sheet's own would hide ours
    hiding |= {table.name.lower() for page in book.sheets for table in page.tables}

    def is_taken(name: str) -> bool:
        return name.lower() in hiding or (name.lower() in names and not _is_dead(book.names[name].refers_to))

    stem = re.sub(r"_\d$", "", wanted)
    return free_name(wanted, lambda number: f"{stem}_{number}", is_taken)


def _previous_name(book: xlwings.Book, name: str) -> str:
    wanted = name + PREVIOUS
    return wanted if wanted.lower() in map(str.lower, Networks.of(book).sound) else _unused_name(book, wanted)


def _is_dead(formula: str | None) -> bool:
    return formula is not None and "#REF!" in formula and "(" not in formula
