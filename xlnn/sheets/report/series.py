"""The part of the Report on each series of a forecast, and on their total."""

from collections.abc import Sequence

from xlnn.job import SeriesScore, SeriesScores
from xlnn.sheets import styles
from xlnn.sheets.report.page import Page, ReportTable, number_cell
from xlnn.sheets.report.score_tables import COUNT, PERCENT, amount_format
from xlnn.sheets.sheet import Area
from xlnn.values import Value

_MOST_ON_PAGE = 25
_FEWEST_ROWS_FOR_MEANS = 3
"""The mean of fewer would show single rows."""
_HEADER = ["Rows", "Forecast", "Actual", "RMSE", "Average miss", "Bias", "Miss %", "Bias %"]


def add_series(page: Page, title: str, scores: SeriesScores, shows_rows: bool) -> None:
    page.heading(title)
    listed = [scores.total, *scores.series]
    body = page.table(_table(listed[: 1 + _MOST_ON_PAGE], shows_rows))
    page.sheet.styles.append((Area(body.row, 0, 1, body.columns), styles.LABEL))
    remarks = [
        "Forecast and actual are means for a period. Bias is their difference, so above 0 is too high.",
        "The percentages are of the actual mean.",
    ]
    if scores.series:
        remarks.append(
            "The total is the sum of the series in each period, in which their errors partly cancel."
        )
    if len(scores.series) > _MOST_ON_PAGE:
        remarks.append(
            f"These are the largest {_MOST_ON_PAGE}. All {len(scores.series):,} are under the report."
        )
        page.append_later(f"{title}: every series", _table(scores.series, shows_rows))
    if not shows_rows and any(score.rows < _FEWEST_ROWS_FOR_MEANS for score in listed):
        remarks.append(
            f"Means of under {_FEWEST_ROWS_FOR_MEANS} rows are left out, unless you choose Show rows."
        )
    page.text(" ".join(remarks), styles.REMARK)


def _table(scores: Sequence[SeriesScore], shows_rows: bool) -> ReportTable:
    lines: list[list[Value]] = []
    for score in scores:
        means: Sequence[float | None] = (None, None)
        shares: Sequence[float | None] = (None, None)
        if shows_rows or score.rows >= _FEWEST_ROWS_FOR_MEANS:
            means = (score.forecast, score.actual)
            if score.actual > 0:
                shares = (score.mae / score.actual, score.bias / score.actual)
        lines.append(
            [score.name, *map(number_cell, (score.rows, *means, score.rmse, score.mae, score.bias, *shares))]
        )
    errors = sorted(score.mae for score in scores)
    amounts = amount_format(errors[len(errors) // 2], max(abs(score.actual) + score.rmse for score in scores))
    return ReportTable(["Series", *_HEADER], lines, [COUNT, *[amounts] * 5, PERCENT, PERCENT])
