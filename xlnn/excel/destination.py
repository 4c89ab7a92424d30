"""The live workbook as the place where the training window delivers its network."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import xlwings

from xlnn.api import Model
from xlnn.errors import ExcelError, OutputError, XlnnError
from xlnn.excel import native
from xlnn.excel.link import log_failure, log_path, talking_to_excel
from xlnn.excel.networks import Networks, changes, inputs_of, targets_of
from xlnn.excel.selection import Selection
from xlnn.excel.store import store
from xlnn.files.network_file import save_recovery
from xlnn.job.trained import Trained
from xlnn.tables.table import Table


class LiveWorkbook:
    """It learns all that it needs at the click, and calls Excel again only to deliver."""

    def __init__(self, selection: Selection, table: Table) -> None:
        self._book = selection.sheet.book
        self._name, self._full_name = self._book.name, native.full_name(self._book)
        self._table = table
        self._networks = Networks.of(self._book)
        self._recoveries: dict[Model, Path] = {}
        self.title = f"{self._name}, {selection.place}"
        self.source = Path(self._full_name)

    def earlier(self, targets: Sequence[str]) -> Trained | None:
        if targets:
            return next((self._networks.sound[name] for name in self._networks.predicting(targets)), None)
        found = self._table.find
        suited = [old for old in self._networks.current.values() if all(map(found, targets_of(old)))]
        return max(suited, key=lambda old: all(map(found, inputs_of(old))), default=None)

    def question(self, model: Model) -> str | None:
        return self._networks.question(model.trained)

    def deliver(self, model: Model) -> str:
        recovery = self._save_recovery(model)
        try:
            with talking_to_excel():
                book = self._find_book()
                return store(book, model.trained, self._to_replace(book, model.trained)).describe()
        except XlnnError as error:
            raise ExcelError(error.message, " ", recovery) from error
        except Exception as error:  # whatever went wrong, the user must hear where the network is
            log_failure("The network could not be stored")
            raise ExcelError(f"The network could not be stored; see {log_path()}. {recovery}") from error

    def _save_recovery(self, model: Model) -> str:
        """Save the model once, however often it is delivered, and say where it is."""
        if model not in self._recoveries:
            try:
                self._recoveries[model] = save_recovery(model.trained, self._name)
            except OutputError as error:
                return f"There is no recovery file either: {error}"
        return f"The network is safe in {self._recoveries[model]}, which Import can read."

    def _find_book(self) -> xlwings.Book:
        # Windows follows a workbook through Save As. A Mac knows it only by name, which another can take.
        if not native.ON_MAC:
            with suppress(AttributeError, *native.refusals()):
                native.full_name(self._book)
                return self._book
        for app in xlwings.apps:
            for book in app.books:
                if native.full_name(book) == self._full_name:
                    return book
        raise ExcelError(f"{self._name} has been closed or renamed. Open it again.")

    def _to_replace(self, book: xlwings.Book, new: Trained) -> str | None:
        """The name that the user was asked about, unless it has changed its meaning since the click."""
        name, now = self._networks.replaced_by(new), Networks.of(book).sound
        return name if name in now and name and not changes(self._networks.sound[name], now[name]) else None
