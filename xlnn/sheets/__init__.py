"""Descriptions of cells, which the workbook, text and live writers all share."""

from xlnn.sheets import styles
from xlnn.sheets.axes import Axis, axis_for, cost_axis, epoch_axis, tick_text
from xlnn.sheets.best_sheet import best_columns, best_sheet, run_columns
from xlnn.sheets.block import (
    FORMAT_VERSION,
    HISTORY_COLUMNS,
    WEIGHTS_CHANGED,
    Extra,
    Line,
    block_cells,
    predicting_part,
    write_block,
)
from xlnn.sheets.block_reader import find_blocks, read_block
from xlnn.sheets.calculator import calculator_area
from xlnn.sheets.explain_sheet import EXPLAIN_SHEET, can_explain, explain_sheet, largest_area
from xlnn.sheets.forecast_chart import ForecastFigure, total_figures
from xlnn.sheets.forecast_sheet import (
    FORECAST_SHEET,
    as_typed,
    classic_formulas,
    forecast_sheet,
    function_calls,
)
from xlnn.sheets.lambdas import LAMBDAS
from xlnn.sheets.network_sheet import NETWORK_SHEET, network_sheet
from xlnn.sheets.plan_sheet import PLAN_SHEET, PLAN_TITLE, plan_sheet
from xlnn.sheets.predict_sheet import predict_sheet
from xlnn.sheets.prediction_columns import (
    ResultColumn,
    add_results,
    contribution_style,
    explanation_headers,
    free_headers,
    prediction_cells,
    prediction_headers,
    prediction_styles,
    result_columns,
    target_style,
)
from xlnn.sheets.report.contents import report_sheet
from xlnn.sheets.row_formulas import FILL_WHOLE_ROW, row_cells, row_names
from xlnn.sheets.sheet import (
    LONGEST_FORMULA,
    LONGEST_LITERAL,
    Area,
    Chart,
    Choices,
    Content,
    Formula,
    Plot,
    Sheet,
    Style,
)

__all__ = [
    "EXPLAIN_SHEET",
    "FILL_WHOLE_ROW",
    "FORECAST_SHEET",
    "FORMAT_VERSION",
    "HISTORY_COLUMNS",
    "LAMBDAS",
    "LONGEST_FORMULA",
    "LONGEST_LITERAL",
    "NETWORK_SHEET",
    "PLAN_SHEET",
    "PLAN_TITLE",
    "WEIGHTS_CHANGED",
    "Area",
    "Axis",
    "Chart",
    "Choices",
    "Content",
    "Extra",
    "ForecastFigure",
    "Formula",
    "Line",
    "Plot",
    "ResultColumn",
    "Sheet",
    "Style",
    "add_results",
    "as_typed",
    "axis_for",
    "best_columns",
    "best_sheet",
    "block_cells",
    "calculator_area",
    "can_explain",
    "classic_formulas",
    "contribution_style",
    "cost_axis",
    "epoch_axis",
    "explain_sheet",
    "explanation_headers",
    "find_blocks",
    "forecast_sheet",
    "free_headers",
    "function_calls",
    "largest_area",
    "network_sheet",
    "plan_sheet",
    "predict_sheet",
    "predicting_part",
    "prediction_cells",
    "prediction_headers",
    "prediction_styles",
    "read_block",
    "report_sheet",
    "result_columns",
    "row_cells",
    "row_names",
    "run_columns",
    "styles",
    "target_style",
    "tick_text",
    "total_figures",
    "write_block",
]
