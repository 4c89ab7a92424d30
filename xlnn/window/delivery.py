"""Where the training window sends its network: a live workbook, or a file. Importable without Tk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from xlnn.api import Model
from xlnn.errors import DataError, OutputError, XlnnError
from xlnn.files import OutputFile, RecoveryFiles, best_workbook, next_free_path
from xlnn.job import Trained
from xlnn.messages import Message, counted, listed
from xlnn.optimisation import Aims, best_settings, next_runs
from xlnn.plan import read_dataset
from xlnn.tables import Table


class Destination(Protocol):
    """The window calls every member on the thread that called `open_window`, never on the training thread.

    So xlwings' COM objects, which must stay on the thread that made them, can be kept and used here.
    Any method may raise an XlnnError, whose message the window shows in place.
    """

    @property
    def title(self) -> str:
        """What is being trained on, for the title bar, such as "Sales.xlsx, Data!A1:E500"."""

    @property
    def source(self) -> Path:
        """The file that holds the table, which Save as must not replace. It need not exist."""

    def earlier(self, targets: Sequence[str]) -> Trained | None:
        """The network that a new one for these targets would replace.

        With no targets, as when the window opens: the network most likely to be trained again, if any.
        The window starts from its roles, options and positive class, and shows its scores beside the new.
        It asks whenever the targets change, so the answer should be quick.
        """

    def question(self, model: Model) -> str | None:
        """What the user must say yes to before `deliver`, as when the inputs or classes have changed."""

    def deliver(self, model: Model) -> str:
        """Store the network, and say where it is and how to use it.

        On failure (Excel is busy, the workbook was closed), raise an XlnnError that says where the
        recovery file is. The window keeps the network, and may call this again with the same model.
        """


class FileDestination:
    """A new workbook beside the data. It replaces nothing, so there is nothing to ask."""

    def __init__(self, data_path: Path) -> None:
        self.source = data_path
        self._recovery = RecoveryFiles(data_path.stem)
        self.title = data_path.name

    def earlier(self, targets: Sequence[str]) -> None:
        return None

    def question(self, model: Model) -> None:
        return None

    def deliver(self, model: Model) -> str:
        path = next_free_path(self.source)
        try:
            model.save(path)
        except OutputError as error:
            recovery = self._recovery.save(model.trained)
            raise OutputError(error.message, f" The network is safe in {recovery}.") from error
        return Message(f"Saved as {path}. Open it for the Report, and to predict.", self._fill(model))

    def deliver_best(self, trained: Trained, table: Table, aims: Aims) -> str:
        """Save the best settings in another workbook, with the runs to add to the table next."""
        best = best_settings(trained, aims)
        coding = trained.predictor.coding
        try:
            content = best_workbook(aims, trained, best, next_runs(coding, read_dataset(table, coding), aims))
        except DataError as error:  # the table is too wide or too short to propose runs for
            content = best_workbook(aims, trained, best, None, [error.message])
        path = next_free_path(self.source, "-best.xlsx")
        OutputFile(path, force=False).write(content)
        return f"Saved the best settings as {path}."

    def _fill(self, model: Model) -> str:
        """Predict the rows with a blank target. The network is saved by now, so this is never a failure."""
        if model.unanswered is None or model.trained.outlook:  # a Forecast sheet has its rows already
            return ""
        rows = f"{counted(len(model.unanswered), 'row')} with no {listed(model.targets)}"
        path = next_free_path(self.source, "-predictions.xlsx")
        try:
            model.fill(path)
        except XlnnError as error:
            return Message(f" The {rows} got no predictions. ", error.message)
        return f" Predictions for the {rows} are in {path.name}."
