"""xlnn inside Excel: ribbon actions, worksheet functions, the live writer and the add-in."""

from typing import TYPE_CHECKING

from xlnn.lazy import lazy_getattr

if TYPE_CHECKING:
    from xlnn.excel.link import log_path
    from xlnn.excel.networks import Networks
    from xlnn.excel.selection import Selection
    from xlnn.excel.train_button import LiveWorkbook

__all__ = ["LiveWorkbook", "Networks", "Selection", "log_path"]


# So that a worksheet function does not wait for the ribbon's modules.
__getattr__ = lazy_getattr(
    __name__,
    {
        "link": ["log_path"],
        "networks": ["Networks"],
        "selection": ["Selection"],
        "train_button": ["LiveWorkbook"],
    },
)
