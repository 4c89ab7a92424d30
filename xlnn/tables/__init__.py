"""CSV files, workbooks and in-memory cells as tables whose cells know their addresses."""

from xlnn.tables.calendar_names import calendar_numbers, month_name_like, month_number
from xlnn.tables.cells import Bounds, Cell, Column, Moment, Row, column_of, is_blank, loose_key, shown
from xlnn.tables.date_text import (
    full_year,
    period_parts,
    period_text,
    read_clock,
    read_dotted_clock,
    serial,
    starts_month,
)
from xlnn.tables.encoding import encoding_of, own_code_page
from xlnn.tables.file_type import is_workbook, refusing_unreadable
from xlnn.tables.formula_guard import guard, unguard
from xlnn.tables.grid import table_from_cells, with_merged_cells
from xlnn.tables.limits import check_size
from xlnn.tables.meaning import (
    ERROR_TEXT,
    MISSING_WORDS,
    CellType,
    Convention,
    Meaning,
    meaning_of,
    proven_conventions,
    rough_amounts,
)
from xlnn.tables.number_text import CURRENCY, PADDED_CODE, may_multiply, split_unit, unit_key
from xlnn.tables.read import read_table
from xlnn.tables.reshaping import Drawn, reshaped_table, stacked
from xlnn.tables.sheet_xml import NN_FORMULA
from xlnn.tables.summary_rows import names_a_summary
from xlnn.tables.table import Location, Origin, Table
from xlnn.tables.workbook import Workbook, is_network_file, open_workbook

__all__ = [
    "CURRENCY",
    "ERROR_TEXT",
    "MISSING_WORDS",
    "NN_FORMULA",
    "PADDED_CODE",
    "Bounds",
    "Cell",
    "CellType",
    "Column",
    "Convention",
    "Drawn",
    "Location",
    "Meaning",
    "Moment",
    "Origin",
    "Row",
    "Table",
    "Workbook",
    "calendar_numbers",
    "check_size",
    "column_of",
    "encoding_of",
    "full_year",
    "guard",
    "is_blank",
    "is_network_file",
    "is_workbook",
    "loose_key",
    "may_multiply",
    "meaning_of",
    "month_name_like",
    "month_number",
    "names_a_summary",
    "open_workbook",
    "own_code_page",
    "period_parts",
    "period_text",
    "proven_conventions",
    "read_clock",
    "read_dotted_clock",
    "read_table",
    "refusing_unreadable",
    "reshaped_table",
    "rough_amounts",
    "serial",
    "shown",
    "split_unit",
    "stacked",
    "starts_month",
    "table_from_cells",
    "unguard",
    "unit_key",
    "with_merged_cells",
]
