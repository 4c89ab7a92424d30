"""Neural networks that live in an Excel workbook as ordinary cells."""

from typing import TYPE_CHECKING

from xlnn.errors import XlnnError
from xlnn.lazy import lazy_getattr

if TYPE_CHECKING:
    from xlnn.api import Model, load, next_runs, train
    from xlnn.training.control import Control

__version__ = "0.3.0"
__all__ = ["Control", "Model", "XlnnError", "load", "next_runs", "train"]


# So that `xlnn --help` does not wait for numpy.
__getattr__ = lazy_getattr(
    __name__, {"api": ["Model", "load", "next_runs", "train"], "training.control": ["Control"]}
)
