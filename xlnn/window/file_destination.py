"""A new workbook beside the data, as the place where the window delivers its network."""

from collections.abc import Sequence
from pathlib import Path

from xlnn.api import Model
from xlnn.errors import OutputError
from xlnn.files.network_file import RecoveryFiles
from xlnn.files.paths import next_free_path


class FileDestination:
    """It replaces nothing, so there is no earlier network and nothing to ask."""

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
        return f"Saved as {path}. Open it for the Report, and to predict."
