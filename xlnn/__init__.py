"""Neural networks that live in an Excel workbook as ordinary cells."""

import importlib
from typing import TYPE_CHECKING, Any

from xlnn.errors import XlnnError

if TYPE_CHECKING:
    from xlnn.api import Model, load, train

__version__ = "0.2.0"
__all__ = ["Model", "XlnnError", "load", "train"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `xlnn --help` does not wait for numpy."""
    if name in __all__:
        return getattr(importlib.import_module("xlnn.api"), name)
    raise AttributeError(f"module 'xlnn' has no attribute '{name}'")
