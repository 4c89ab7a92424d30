import platform
from pathlib import Path

import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Makes this computer a Windows PC or a Mac, whose user's folders are temporary ones."""

    def become(system):
        folder = tmp_path / "Ann Lee"
        folder.mkdir()
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(Path, "home", lambda: folder)
        monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
        return folder

    return become
