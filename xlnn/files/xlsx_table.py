"""Printing a long table as a workbook, a row at a time.

XlsxWriter makes the file, its formats and its layout. The rows' XML is printed here, as its own calls for
each cell take several times as long as a CSV file, and it has no plain error cell.
"""

import datetime as dt
import itertools
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from typing import BinaryIO

import xlsxwriter
from openpyxl.cell.cell import ERROR_CODES, TIME_FORMATS
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from xlnn.files.xlsx_writer import DIGIT_PIXELS, escaped, format_properties
from xlnn.sheets import Style, styles
from xlnn.tables import Cell, Moment, serial
from xlnn.values import ErrorValue

_MEASURED_ROWS = 200  # the first rows, to which the columns' widths are fitted
_FILTER_BUTTON = "..."  # stands for the room that the button takes in a header
_OVER_NUMBERS = {"align": "right", "indent": 2}  # the indent keeps a header clear of that button
_LONGEST_TEXT = 32_767  # Excel's limit for a cell


class FormattedNumber(float):
    """A number with a format of its own."""

    __slots__ = ("number_format",)
    number_format: str


class _Worksheet(Worksheet):  # type: ignore[misc]
    """It takes its rows as XML, and only while the file is being written."""

    rows_xml: Iterable[str] = ()

    def _write_rows(self) -> None:
        self.fh.writelines(self.rows_xml)


def write_table(
    stream: BinaryIO,
    sheet_name: str,
    header: Sequence[Cell],
    rows: Iterator[Sequence[Cell]],
    row_count: int,
    looks: Sequence[Style | None],
) -> None:
    """A workbook of one sheet, with a frozen header and a filter. `looks` format each column's numbers."""
    measured = list(itertools.islice(rows, _MEASURED_ROWS - 1))
    # XlsxWriter would leave its drafts, with the user's rows in them, behind after a failure.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as drafts:
        book = xlsxwriter.Workbook(stream, {"tmpdir": drafts, "use_zip64": True})
        page = book.add_worksheet(sheet_name, worksheet_class=_Worksheet)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, row_count, len(header) - 1)
        for corner in ((0, 0), (row_count, len(header) - 1)):
            page.write_number(*corner, 0)  # never printed, but they give the sheet its stated size

        def style_attribute(style: Style, **properties: object) -> str:
            return f' s="{book.add_format(format_properties([style]) | properties)._get_xf_index()}"'

        header_looks = []
        for index, (name, *cells) in enumerate(zip(header, *measured, strict=True)):
            texts = [cell for cell in cells if isinstance(cell, str)]
            width = styles.width_for([f"{name}{_FILTER_BUTTON}", *texts])
            page.set_column_pixels(index, index, math.ceil(width * DIGIT_PIXELS))
            is_flush_right = not texts and any(cell is not None for cell in cells)
            header_looks.append(style_attribute(styles.HEADER, **(_OVER_NUMBERS if is_flush_right else {})))

        formatted = cache(lambda number_format: style_attribute(Style(number_format=number_format)))
        number_looks = [formatted(look.number_format) if look else "" for look in looks]
        plain = [""] * len(header)
        page.rows_xml = itertools.chain(
            _rows_xml([header], 1, header_looks, header_looks, formatted),
            _rows_xml(itertools.chain(measured, rows), 2, number_looks, plain, formatted),
        )
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which says what is wrong with the disk


def _rows_xml(
    rows: Iterable[Sequence[Cell]],
    first_number: int,
    number_looks: Sequence[str],
    text_looks: Sequence[str],
    formatted: Callable[[str], str],
) -> Iterator[str]:
    """A look is a cell's style attribute, and `formatted` gives the one for a number format."""
    letters = list(map(xl_col_to_name, range(len(number_looks))))
    for number, row in zip(map(str, itertools.count(first_number)), rows, strict=False):
        parts = [f'<row r="{number}">']
        for cell, letter, look, text_look in zip(row, letters, number_looks, text_looks, strict=True):
            if isinstance(cell, float):
                if isinstance(cell, FormattedNumber):
                    look = formatted(cell.number_format)
                if math.isfinite(cell):
                    parts.append(f'<c r="{letter}{number}"{look}><v>{cell:.16g}</v></c>')
            elif isinstance(cell, str):
                parts.append(f'<c r="{letter}{number}"{text_look}{_text_xml(cell)}</c>')
            elif cell is not None:
                parts.append(f'<c r="{letter}{number}"{_other_xml(cell, formatted)}</c>')
        parts.append("</row>")
        yield "".join(parts)


@lru_cache(maxsize=1 << 12)
def _text_xml(text: str) -> str:
    """A cell's type and content."""
    if not text:
        return ">"
    content = escape(escaped(text[:_LONGEST_TEXT]), quote=False)
    space = ' xml:space="preserve"' if content != content.strip() else ""
    return f' t="inlineStr"><is><t{space}>{content}</t></is>'


def _other_xml(cell: bool | ErrorValue | Moment, formatted: Callable[[str], str]) -> str:
    """The same for what is neither text nor a number."""
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v>'
    if isinstance(cell, ErrorValue):
        return f' t="e"><v>{cell.code}</v>' if cell.code in ERROR_CODES else _text_xml(cell.code)
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        cell = cell.date()
    number_format = next(code for kind, code in TIME_FORMATS.items() if isinstance(cell, kind))
    return f"{formatted(number_format)}><v>{serial(cell):.16g}</v>"
