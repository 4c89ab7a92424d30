"""Network files and prediction files."""

from xlnn.files.forecast_table import ForecastTable
from xlnn.files.network_file import (
    NETWORK_SUFFIXES,
    RecoveryFiles,
    best_workbook,
    load_network,
    network_bytes,
    save_network,
)
from xlnn.files.paths import OutputFile, next_free_path
from xlnn.files.predictions import PredictedTable, reason_count, reasons_for
from xlnn.files.r1c1_text import write_text
from xlnn.files.result_table import PREDICTION_SUFFIXES, ColumnsTable, ResultTable
from xlnn.files.sql_query import SQL_SUFFIX, network_sql
from xlnn.files.xlsx_writer import write_sheets

__all__ = [
    "NETWORK_SUFFIXES",
    "PREDICTION_SUFFIXES",
    "SQL_SUFFIX",
    "ColumnsTable",
    "ForecastTable",
    "OutputFile",
    "PredictedTable",
    "RecoveryFiles",
    "ResultTable",
    "best_workbook",
    "load_network",
    "network_bytes",
    "network_sql",
    "next_free_path",
    "reason_count",
    "reasons_for",
    "save_network",
    "write_sheets",
    "write_text",
]
