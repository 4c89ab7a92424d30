"""The training window."""

from typing import TYPE_CHECKING

from xlnn.lazy import lazy_getattr

if TYPE_CHECKING:
    from xlnn.window.app import TrainingWindow, open_window, train_to_file
    from xlnn.window.delivery import Destination, FileDestination
    from xlnn.window.toolkit import em, hidden_root

__all__ = [
    "Destination",
    "FileDestination",
    "TrainingWindow",
    "em",
    "hidden_root",
    "open_window",
    "train_to_file",
]


# So that the modules that need no Tk work without it.
__getattr__ = lazy_getattr(
    __name__,
    {
        "app": ["TrainingWindow", "open_window", "train_to_file"],
        "delivery": ["Destination", "FileDestination"],
        "toolkit": ["em", "hidden_root"],
    },
)
