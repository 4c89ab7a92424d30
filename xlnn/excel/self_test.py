"""The Self-test button: run each check in a new workbook of the user's own Excel, and list the results."""

import math
import platform
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import xlwings
from openpyxl.utils.datetime import to_excel

from xlnn import __version__, api
from xlnn.arrays import Floats
from xlnn.errors import ExcelError, XlnnError
from xlnn.excel import native
from xlnn.excel.dates import as_formulas_give
from xlnn.excel.link import log_failure, tell
from xlnn.excel.networks import Networks, read_network
from xlnn.excel.predict_button import predict_rows
from xlnn.excel.ranges import area_of, cells_at, read_cells, read_values, write_cells
from xlnn.excel.selection import Selection
from xlnn.excel.store import Stored, calculator_rows, require_agreement, store
from xlnn.excel.writer import write_sheet
from xlnn.job import Trained, evaluate, score_table
from xlnn.messages import counted
from xlnn.model import Predictions, explain
from xlnn.options import TrainOptions
from xlnn.plan import read_dataset, read_inputs
from xlnn.sheets import (
    Area,
    Formula,
    Sheet,
    Style,
    add_results,
    block_cells,
    largest_area,
    result_columns,
    row_cells,
    styles,
)
from xlnn.training import Control
from xlnn.values import NOT_AVAILABLE, ErrorValue, Value

PASSED = "passed"
FAILED = "FAILED"
SKIPPED = "skipped"

_DAY = datetime(2026, 3, 1)
_INPUTS: list[Value] = ["Size", "Day", "Shop"]
_SHOPS = ["007", "=1+1", "North"]
_OPTIONS: dict[str, Value] = {"hidden": 4.0, "epochs": 30.0, "holdout": 0.3}
_DATA = Area(0, 0, 121, 5)  # the table to train on, with its header
_NEW = Area(0, 0, 6, 3)  # the rows to predict, with their header
_ARGUMENTS = "New!A2:C6,New!A1:C1"


def self_test(app: xlwings.App) -> None:
    book = app.books.add()
    page = book.sheets[0]
    page.name = "Self-test"
    checks = SelfTest(book)
    no_lambda = None if native.has_lambda(app) else "This Excel has no LAMBDA."
    no_python = native.why_no_python_functions()
    plan: list[tuple[str, Callable[[], None], str | None]] = [
        ("Tk starts, for the training window", checks.check_tk, None),
        ("Numbers, text, dates, blanks and errors read back as written", checks.check_cells, None),
        ("Number formats suit the regional settings", checks.check_number_format, None),
        ("Two networks train, and are stored as net and net_2", checks.check_training, None),
        ("The Report has its charts and page layout", checks.check_reports, None),
        ("The calculator agrees with Python", checks.check_calculator, None),
        ("NNPREDICT agrees with Python, also after a change", checks.check_nnpredict, no_lambda),
        ("NNPROBA agrees with Python", checks.check_nnproba, no_lambda),
        ("NNINTERVAL agrees with Python", checks.check_nninterval, no_lambda),
        ("NNCHECK agrees with Python", checks.check_nncheck, no_lambda),
        ("NNEXPLAIN agrees with Python", checks.check_nnexplain, no_lambda),
        ("The Explain sheet agrees with Python", checks.check_explain_sheet, no_lambda),
        ("A network of one input agrees with Python", checks.check_one_input, None),
        ("Predict fills an Excel Table", checks.check_predict_button, None),
        ("The row formulas agree with Python, as NNROW", checks.check_row_names, None),
        ("The Predict sheet's formulas agree with Python", checks.check_row_cells, no_lambda),
        ("A forecast agrees with Python", checks.check_forecast, None),
        ("NNPREDICT_PY agrees with Python", checks.check_nnpredict_py, no_python),
        ("NNEVALUATE agrees with Python", checks.check_nnevaluate, no_python),
        ("NNTRAIN agrees with Python", checks.check_nntrain, no_python),
    ]
    results = [[title, *((SKIPPED, skip) if skip else _outcome(check))] for title, check, skip in plan]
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


@dataclass
class SelfTest:
    """The checks, which share one new workbook. Each raises an error that says what differed."""

    book: xlwings.Book
    trained: dict[str, Trained] = field(default_factory=dict)
    stored: dict[str, Stored] = field(default_factory=dict)

    def check_tk(self) -> None:
        from xlnn.window import hidden_root

        hidden_root()

    def check_cells(self) -> None:
        cells: list[Value] = [0.123456789, "007", "=1+1", "1-2", "'a", True, None, ErrorValue("#DIV/0!")]
        sheet = Sheet("Cells", [[*cells, to_excel(_DAY) + 0.0]])
        sheet.styles = [(Area(0, 0), Style(number_format="$#,##0.00")), (Area(0, len(cells)), styles.DATE)]
        page = self._add(sheet)
        require_agreement(list(read_cells(page, Area(0, 0, 1, len(cells) + 1))), [[*cells, _DAY]], "Cells")

    def check_number_format(self) -> None:
        page = self._add(Sheet("Format", [[0.5]], [(Area(0, 0), Style(number_format="#,##0.000"))]))
        if not re.fullmatch(r"0\D500", text := native.shown_texts(page["A1"])):
            raise ExcelError(f"0.5 with three decimals is shown as {text}.")

    def check_training(self) -> None:
        page = self._add(_training_sheet())
        self._add(_new_rows())
        for name, target in (("net", "Price"), ("net_2", "Grade")):
            self.trained[name] = self._train(page, _DATA, {**_OPTIONS, "input": _INPUTS, "target": target})
            self.stored[name] = store(self.book, self.trained[name], replacing=None)
        require_agreement([list(Networks.of(self.book).sound)], [list(self.trained)], "The names")

    def check_reports(self) -> None:
        if refused := self._network("net")[1].refused + self._network("net_2")[1].refused:
            raise ExcelError(f"Excel refused {', '.join(refused)}.")

    def check_calculator(self) -> None:
        for name in ("net", "net_2"):
            page = self.book.names[self._network(name)[1].name].refers_to_range.sheet
            given, results = calculator_rows(self.trained[name].predictor)
            new_rows = self._read_new_rows()[1:]
            for inputs, expected in zip(new_rows, self._expected(name), strict=True):
                write_cells(page, given, [inputs])
                native.calculate(page)
                require_agreement(read_values(page, results), [expected], page.name)

    def check_nnpredict(self) -> None:
        self._spill(f"NNPREDICT(net_2,{_ARGUMENTS})", self._expected("net_2"))
        page = self._spill("NNPREDICT(net,New!A2:C6)", self._expected("net"))
        write_cells(self.book.sheets["New"], Area(1, 0), [[7.25]])
        native.calculate(page)
        require_agreement(
            read_values(page, Area(0, 0, _NEW.rows - 1)), self._expected("net"), "After a change"
        )

    def check_nnproba(self) -> None:
        self._spill(f"NNPROBA(net_2,{_ARGUMENTS})", _cells(self._predictions("net_2").outputs))

    def check_nninterval(self) -> None:
        intervals = self._predictions("net").intervals
        self._spill(
            f"NNINTERVAL(net,{_ARGUMENTS})", [[NOT_AVAILABLE]] if intervals is None else _cells(intervals)
        )

    def check_nncheck(self) -> None:
        self._spill(f"NNCHECK(net,{_ARGUMENTS})", [[note or None] for note in self._predictions("net").notes])

    def check_nnexplain(self) -> None:
        for name in ("net", "net_2"):
            self._spill(f"NNEXPLAIN({name},{_ARGUMENTS})", _cells(self._explained(name)))

    def check_explain_sheet(self) -> None:
        trained, stored = self._network("net")
        network, page = (self.book.sheets[name] for name in stored.sheets[-2:])
        row = self._read_new_rows()[1]
        write_cells(network, calculator_rows(trained.predictor)[0], [row])
        native.calculate(network)
        native.calculate(page)
        largest_first = sorted(self._explained("net")[0, 1:].tolist(), key=abs, reverse=True)
        require_agreement(
            read_values(page, largest_area(len(row))),
            [[contribution] for contribution in largest_first],
            page.name,
        )

    def check_one_input(self) -> None:
        """Excel treats a lone value otherwise than an array of one. Storing already checks the calculator."""
        self._require_networks()
        options = {**_OPTIONS, "holdout": 0.0, "input": "Size", "target": "Price"}
        self.trained["net_3"] = self._train(self.book.sheets["Data"], _DATA, options)
        if store(self.book, self.trained["net_3"], replacing=None).has_lambda:
            self._spill("NNPREDICT(net_3,New!A2,New!A1)", self._expected("net_3")[:1])
            self._spill("NNPREDICT(net_3,New!A2:A6)", self._expected("net_3"))

    def check_predict_button(self) -> None:
        page = self._add(self._copy_of_new_rows("Table"))
        page.tables.add(cells_at(page, _NEW))
        self._predict("net", page, _NEW, self._expected("net"))

    def check_row_names(self) -> None:
        for name in ("net", "net_2"):
            self._predict(
                name, self._add(self._copy_of_new_rows()), _NEW, self._expected(name), with_lambda=False
            )

    def check_row_cells(self) -> None:
        """An older Excel takes such long array formulas only from a file."""
        for name in ("net", "net_2"):
            predictor = self._network(name)[0].predictor
            predictions = self._predictions(name)
            block = self.book.names[name].refers_to_range
            sheet = self._copy_of_new_rows()
            results = result_columns(predictor, predictions)
            formulas = row_cells(
                predictor, block.sheet.name, area_of(block.address), _NEW.line(1), predictions
            )
            cells = Area(1, _NEW.columns, _NEW.rows - 1, len(results))
            add_results(sheet, results, formulas, cells)
            expected = [
                [*(NOT_AVAILABLE if value is None else value for value in values), note]
                for *values, note in zip(*(column.values for column in results), strict=True)
            ]
            page = self._add(Sheet(""))
            # A column at a time, so that only the array formulas are entered as such, as in a file.
            for column, contents in enumerate(zip(*sheet.rows, strict=True)):
                write_cells(page, Area(0, column), [[content] for content in contents])
            native.calculate(page)
            require_agreement(read_values(page, cells), expected, page.name)

    def check_forecast(self) -> None:
        sheet = _monthly_sales()
        table = Area(0, 0, len(sheet.rows), 2)
        trained = self._train(self._add(sheet), table, {"horizon": 3.0, "name": "forecast"})
        if not trained.outlook:
            raise ExcelError("The table's dates were not taken for its time.")
        stored = store(self.book, trained, replacing=None)
        predictions = trained.predictor.predict(trained.outlook.future().inputs)
        expected = as_formulas_give(trained.predictor, predictions, from_1904=False)
        [page] = (self.book.sheets[name] for name in stored.sheets if name.startswith("Forecast"))
        require_agreement(read_values(page, Area(1, 1, len(expected))), expected, page.name)
        self.trained[stored.name] = trained
        months = Area(0, 0, 1 + len(expected))
        copy = self._add(Sheet("", [[*row] for row in read_values(page, months)], [(months, styles.DATE)]))
        self._predict(stored.name, copy, months, expected, with_lambda=False)

    def check_nnpredict_py(self) -> None:
        for name in ("net", "net_2"):
            self._call_python(f"NNPREDICT_PY({name},{_ARGUMENTS})", self._expected(name))

    def check_nnevaluate(self) -> None:
        predictor = self._network("net")[0].predictor
        dataset = read_dataset(Selection(self.book.sheets["Data"], [_DATA]).read(), predictor.coding)
        self._call_python(f"NNEVALUATE(net,Data!{_DATA.a1()})", score_table(evaluate(predictor, dataset)))

    def check_nntrain(self) -> None:
        block = block_cells(self._network("net")[0])
        sheet = Sheet("Options")
        options = sheet.append([*_OPTIONS.items(), ["input", *_INPUTS]])
        self._add(sheet)
        page = self._add(Sheet("NNTRAIN"))
        area = Area(0, 0, len(block), len(block[0]))
        native.set_array_formula(
            cells_at(page, area), f'=NNTRAIN(Data!{_DATA.a1()},"Price",Options!{options.a1()})'
        )
        self.trained["NNTRAIN"] = read_network(page, area)
        require_agreement(self._expected("NNTRAIN"), self._expected("net"), "Its network's predictions")

    def _read_new_rows(self) -> list[list[Value]]:
        """As they stand now, under their header."""
        self._require_networks()
        return read_values(self.book.sheets["New"], _NEW)

    def _copy_of_new_rows(self, name: str = "") -> Sheet:
        return Sheet(name, [[*row] for row in self._read_new_rows()])

    def _train(self, page: xlwings.Sheet, area: Area, options: Mapping[str, object]) -> Trained:
        return api.train_table(Selection(page, [area]).read(), TrainOptions.parse(options), Control()).trained

    def _predict(
        self,
        name: str,
        page: xlwings.Sheet,
        table: Area,
        expected: list[list[Value]],
        with_lambda: bool = True,
    ) -> None:
        """As the Predict button does, with only this network to choose from."""
        networks = Networks({name: self.trained[name]}, {}, set())
        predict_rows(Selection(page, [table]), networks, with_lambda=with_lambda)
        native.calculate(page)
        require_agreement(read_values(page, Area(1, table.columns, table.rows - 1)), expected, page.name)

    def _network(self, name: str) -> tuple[Trained, Stored]:
        self._require_networks()
        return self.trained[name], self.stored[name]

    def _require_networks(self) -> None:
        if "net_2" not in self.stored:  # the later of the two
            raise ExcelError("It needs the networks, which could not be stored.")

    def _predictions(self, name: str) -> Predictions:
        self._require_networks()
        table = Selection(self.book.sheets["New"], [_NEW]).read()
        predictor = self.trained[name].predictor
        return predictor.predict(read_inputs(table, predictor.coding, as_formulas=True))

    def _explained(self, name: str) -> Floats:
        return explain(self._network(name)[0].predictor, self._predictions(name).checks)

    def _expected(self, name: str) -> list[list[Value]]:
        predictions = self._predictions(name)
        return as_formulas_give(self.trained[name].predictor, predictions, from_1904=False)

    def _spill(self, call: str, expected: Sequence[Sequence[Value]]) -> xlwings.Sheet:
        page = self._add(Sheet("", [[Formula(call, None, is_array=True)]]))
        require_agreement(
            read_values(page, Area(0, 0, len(expected), len(expected[0]))), expected, f"={call}"
        )
        return page

    def _call_python(self, call: str, expected: Sequence[Sequence[Value]]) -> None:
        page = self._add(Sheet(""))
        area = Area(0, 0, len(expected), len(expected[0]))
        native.set_array_formula(cells_at(page, area), f"={call}")
        require_agreement(read_values(page, area), expected, f"={call}")

    def _add(self, sheet: Sheet) -> xlwings.Sheet:
        page = native.add_sheet(self.book)
        if sheet.name:
            page.name = sheet.name
        if sheet.rows:
            write_sheet(page, sheet)
        return page


def _training_sheet() -> Sheet:
    rows: list[list[Value]] = [[*_INPUTS, "Price", "Grade"]]
    for number in range(_DATA.rows - 1):
        size = number * 37 % 101 / 10
        day = number * 7 % 90
        shop = number % len(_SHOPS)
        price = 20 + 3 * size + day / 9 + 5 * shop + math.sin(number)
        grade = "low" if price < 40 else "middle" if price < 50 else "high"
        rows.append([size if number % 20 else None, to_excel(_DAY) + float(day), _SHOPS[shop], price, grade])
    return _dated(Sheet("Data"), rows)


def _monthly_sales() -> Sheet:
    sheet = Sheet("Months", [["Month", "Sales"]])
    for number in range(48):
        month = _DAY.replace(year=2022 + number // 12, month=1 + number % 12)
        sales = 100 + number + 20 * math.sin(number * math.pi / 6) + math.sin(number * number)
        sheet.append([[to_excel(month) + 0.0, sales]])
    sheet.styles.append((Area(1, 0, len(sheet.rows) - 1), styles.DATE))
    sheet.widths.append((Area(0, 0), 12))
    return sheet


def _new_rows() -> Sheet:
    """An ordinary row, a blank, a value out of range, an unknown category and text among numbers."""
    sizes: list[Value] = [2.5, None, 50.0, 1.0, "n.a."]
    shops = [*_SHOPS, "Elsewhere", "north"]
    rows: list[list[Value]] = [
        [size, to_excel(_DAY) + 10.0, shop] for size, shop in zip(sizes, shops, strict=True)
    ]
    return _dated(Sheet("New"), [_INPUTS, *rows])


def _dated(sheet: Sheet, rows: list[list[Value]]) -> Sheet:
    area = sheet.append(rows)
    sheet.styles.append((replace(area, column=1, columns=1), styles.DATE))
    sheet.widths.append((area, 12))
    return sheet


def _cells(numbers: Floats) -> list[list[Value]]:
    return [[NOT_AVAILABLE if np.isnan(number) else number for number in row] for row in numbers.tolist()]
