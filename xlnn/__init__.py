"""Neural networks that live in an Excel workbook as ordinary cells."""

import importlib
from typing import TYPE_CHECKING, Any

from xlnn.errors import XlnnError

if TYPE_CHECKING:
    from xlnn.api import Model, load, next_runs, train
    from xlnn.training.control import Control

__version__ = "0.3.0"
__all__ = ["Control", "Model", "XlnnError", "load", "next_runs", "train"]

_LAZY_MODULES = {
    "Control": "xlnn.training.control",
    "Model": "xlnn.api",
    "load": "xlnn.api",
    "next_runs": "xlnn.api",
    "train": "xlnn.api",
}


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `xlnn --help` does not wait for numpy."""
    if name in _LAZY_MODULES:
        return getattr(importlib.import_module(_LAZY_MODULES[name]), name)
    raise AttributeError(f"module 'xlnn' has no attribute '{name}'")
