"""The row formulas as defined names, for an Excel whose cells take no long array formula from an add-in.

NNROW.1 predicts the first target for the row that it is used in, and higher numbers are its steps.
NNROW.net and NNROW.header say for which network and table, so that Finish can write them again.
"""

import re
from dataclasses import dataclass, replace
from typing import Self

import xlwings
from openpyxl.utils import quote_sheetname

from xlnn.errors import DataError
from xlnn.excel import native
from xlnn.excel.networks import defined_names
from xlnn.excel.ranges import area_of
from xlnn.excel.selection import Selection, input_cells
from xlnn.excel.transaction import Transaction
from xlnn.model import Predictor
from xlnn.sheets import Area, Formula, row_names
from xlnn.tables import Table
from xlnn.values import free_name

_STEM = "NNROW"


@dataclass(frozen=True)
class RowNames:
    """The names that one click of Predict has defined."""

    book: xlwings.Book
    stem: str

    @classmethod
    def unused(cls, book: xlwings.Book) -> Self:
        taken = {name.upper() for name in defined_names(book)}
        return cls(book, free_name(_STEM, f"{_STEM}_{{}}".format, lambda stem: f"{stem}.1" in taken))

    @classmethod
    def all_in(cls, book: xlwings.Book) -> list[Self]:
        found = (re.fullmatch(rf"({_STEM}(?:_\d+)?)\.1", name) for name in defined_names(book))
        return [cls(book, match[1]) for match in found if match]

    @property
    def network(self) -> str | None:
        """The network's name. The names of xlnn 0.2.0 do not say."""
        pointer = f"{self.stem}.net"
        return str(self.book.names[pointer].refers_to).strip('="') if pointer in self.book.names else None

    def results(self, predictor: Predictor) -> list[str]:
        return [f"{self.stem}.{index + 1}" for index in range(len(predictor.coding.targets))]

    def define(
        self, transaction: Transaction, network: str, predictor: Predictor, sheet: xlwings.Sheet, table: Table
    ) -> None:
        header, indices = input_cells(table, predictor.coding)
        inputs = replace(header, row=0)
        cells = self.book.names[network].refers_to_range
        first = Area(1, 0)  # the results stand for cells from here on, apart from the row of inputs
        sources = row_names(predictor, cells.sheet.name, area_of(cells.address), inputs, indices, first)
        on_sheet = f"{quote_sheetname(sheet.name)}!"
        formulas = {
            f"{self.stem}.net": f'="{network}"',
            f"{self.stem}.header": f"={on_sheet}{header.cell(0).a1(absolute=True)}",
        }

        def spelled(area: Area) -> str:
            if area.row == inputs.row:
                return on_sheet + area.a1(absolute=True).replace("$1", "1")
            name = f"{self.stem}.{area.column + 1}"
            if name not in formulas:
                formulas[name] = Formula(sources[area.column], None).checked_text(spelled)
            return name

        for index in range(len(predictor.coding.targets)):
            spelled(first.cell(index))
        transaction.define_for_rows(formulas, dropping=set(self._names()) - set(formulas))

    def follow(self, transaction: Transaction, network: str, predictor: Predictor) -> str | None:
        """Write them again for a new network. If their table lacks an input, its sheet is returned."""
        pointer = f"{self.stem}.header"
        if pointer not in self.book.names:
            return None
        try:
            header = self.book.names[pointer].refers_to_range
        except native.refusals():  # the table has been deleted
            return None
        try:
            table = Selection(header.sheet, [area_of(header.address)]).surroundings().read(every_row=True)
            self.define(transaction, network, predictor, header.sheet, table)
        except DataError:  # as NNPREDICT does, rather than go on with the old network
            transaction.define_for_rows(dict.fromkeys(self.results(predictor), "=#VALUE!"))
            return str(header.sheet.name)
        return None

    def delete(self) -> None:
        for name in self._names():
            self.book.names[name].delete()

    def _names(self) -> list[str]:
        return [name for name in defined_names(self.book) if name.startswith(f"{self.stem}.")]
