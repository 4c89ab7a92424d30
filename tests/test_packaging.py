"""An editable install finds every package and file, so only this shows what a wheel would lack."""

import fnmatch
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]


def test_the_wheel_has_every_source_and_data_file():
    for package, folder in SETTINGS["package-dir"].items():
        for path in (ROOT / folder).rglob("*.*"):
            if "__pycache__" in path.parts or "-network" in path.name or path.name.startswith((".", "~")):
                continue
            owner = ".".join([package, *path.parent.relative_to(ROOT / folder).parts])
            assert owner in SETTINGS["packages"]
            patterns = ["*.py", *SETTINGS["package-data"].get(owner, [])]
            assert any(fnmatch.fnmatch(path.name, pattern) for pattern in patterns), path
