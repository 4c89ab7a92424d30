"""The tables of scores: the network beside its baselines."""

import math
from collections.abc import Iterable, Sequence

from xlnn.evaluation import Amounts, BaselineModel, HeldOut, Scores, Standing, TargetAssessment
from xlnn.job import BASELINE_NAMES, PLAIN_BASELINE_NAMES, score_meanings, score_text, score_titles
from xlnn.messages import listed
from xlnn.sheets import styles
from xlnn.sheets.report.page import Page, ReportTable, number_cell
from xlnn.sheets.sheet import Area, Style
from xlnn.values import Value

_UNDEFINED = "n/a"
_STANDINGS = {Standing.BETTER: "better", Standing.SAME: "about as good", Standing.WORSE: "worse"}
_FITTED = (BaselineModel.LINEAR, BaselineModel.LOGISTIC, BaselineModel.QUADRATIC)
_SHARES = ("accuracy", "mape")
PERCENT = "0.0%"
COUNT = "#,##0"


def add_scores(page: Page, name: str, tested: HeldOut, linear_sample: int | None) -> None:
    titles = _titles_for(tested)
    lines: list[list[Value]] = [["This network", *score_cells(tested.scores, titles)]]
    for baseline in (*tested.others, tested.linear, tested.simple):
        label = PLAIN_BASELINE_NAMES[baseline.model].capitalize()
        standing = f"the network is {_STANDINGS[baseline.standing]}"
        lines.append([label, *score_cells(baseline.scores, titles), None, None, standing])
    formats = [
        _score_format(score, [line[column] for line in lines]) for column, score in enumerate(titles, 1)
    ]
    page.heading(f"Scores for {name}")
    header = ["On test rows", *titles.values(), None, None, "Against it"]
    body = page.table(ReportTable(header, lines, formats))
    page.sheet.styles.append((Area(body.row, 0, 1, body.columns), Style(bold=True)))
    page.text(score_meanings(_task(tested), titles), styles.REMARK)
    page.text(_method(tested, titles, linear_sample), styles.REMARK)


def _method(tested: HeldOut, titles: dict[str, str], linear_sample: int | None) -> str:
    """What the first screen leaves out, and an analyst asks for."""
    sentences = [f"The verdict compares {'AUC' if tested.simple.aucs else titles['rmse']}."]
    leading = "accuracy" if "accuracy" in titles else "rmse"
    if leading in tested.ranges:
        low, high = (score_text(leading, end) for end in tested.ranges[leading])
        sentences.append(
            f"{titles[leading]} has a 95% range of {low} to {high}, by the luck of the test rows."
        )
    models = [baseline.model for baseline in (tested.linear, *tested.others)]
    terms = [
        f"{PLAIN_BASELINE_NAMES[model]} is {BASELINE_NAMES[model]}" for model in models if model in _FITTED
    ]
    sentences.append(f"Here {listed(terms)}.")
    if linear_sample:
        name = BASELINE_NAMES[tested.linear.model]
        sentences.append(f"To save time, {name} was fitted on {linear_sample:,} of the training rows.")
    return " ".join(sentences)


def add_overview(page: Page, targets: Sequence[TargetAssessment]) -> None:
    """A line for each target, where there are too many for each to have a table."""
    tests = {findings.name: findings.tested for findings in targets if findings.tested}
    titles = _titles_for(*tests.values())
    linear = PLAIN_BASELINE_NAMES[next(iter(tests.values())).linear.model]
    header = ["On test rows", "Rows", *titles.values(), None, f"Against {linear}", None, "Against guessing"]
    lines: list[list[Value]] = []
    for name, tested in tests.items():
        scores = map(_four_digits, score_cells(tested.scores, titles))
        standings = [None, _STANDINGS[tested.linear.standing], None, _STANDINGS[tested.simple.standing]]
        lines.append([name, float(len(tested.rows)), *scores, *standings])
    formats = [COUNT, *(PERCENT if name in _SHARES else "General" for name in titles)]
    page.heading("Scores for every target")
    page.table(ReportTable(header, lines, formats))


def _task(tested: HeldOut) -> str:
    return "regression" if isinstance(tested.outcomes, Amounts) else "classification"


def _titles_for(*tests: HeldOut) -> dict[str, str]:
    titles = score_titles(_task(tests[0]))
    return {name: title for name, title in titles.items() if any(name in tested.scores for tested in tests)}


def score_cells(scores: Scores, names: Iterable[str]) -> list[Value]:
    return [_UNDEFINED if scores.get(name) is None else number_cell(scores[name]) for name in names]


def _four_digits(cell: Value) -> Value:
    """The cell to four digits, as targets differ too much in size to share a number format."""
    return float(f"{cell:.4g}") if isinstance(cell, float) else cell


def _score_format(name: str, values: Sequence[Value]) -> str:
    if name == "accuracy":
        return PERCENT
    sizes = [abs(value) for value in values if isinstance(value, float) and value]
    if name == "mape":
        return amount_format(1000 * min(sizes, default=1), 1000 * max(sizes, default=1)) + "%"
    if name in ("r2", "auc") and max(sizes, default=0) < 1e4:
        return "0.000"
    return amount_format(min(sizes, default=1), max(sizes, default=1))


def amount_format(smallest: float, largest: float) -> str:
    """A number format with three digits of the smallest number, if the largest then still fits a column."""
    decimals = max(0, 2 - math.floor(math.log10(smallest or 1)))
    if decimals + math.log10(max(largest, 1)) >= 7:
        return "0.00E+00"
    return f"{COUNT}.{'0' * decimals}" if decimals else COUNT
