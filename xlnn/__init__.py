"""Neural networks that live in an Excel workbook as ordinary cells."""

__version__ = "0.1.0"
