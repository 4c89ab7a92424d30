"""What a person calls each score, what it means, and how it is shown."""

import math
from collections.abc import Container
from typing import Any

from xlnn.model import Coding, Task

Json = dict[str, Any]

_TITLES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "mape": "MAPE",
    "accuracy": "Accuracy",
    "log_loss": "Log loss",
    "auc": "AUC",
}

_BIAS_TITLES = {
    "bias": "Bias",
    "flagged": "Flagged",
    "false_positive_rate": "False positive rate",
    "false_negative_rate": "False negative rate",
}

_MEANINGS = {
    "rmse": "RMSE is the root of the mean squared error, so it weighs large misses most.",
    "mae": "MAE is the average miss.",
    "r2": "R² is 1 for no error and 0 for the mean's.",
    "mape": "MAPE averages each miss in percent of its own row's value, so small values weigh most.",
    "accuracy": "Accuracy is the share of rows given the right class.",
    "auc": "AUC is 1 for a perfect ranking and 0.5 for chance.",
    "log_loss": "Log loss and root Brier are errors of the probabilities: lower is better.",
    "bias": "Bias is the mean of predicted minus actual.",
    "flagged": "Flagged is the share of rows given the positive class.",
    "false_positive_rate": "The false positive rate is the share of negative rows that are flagged.",
    "false_negative_rate": "The false negative rate is the share of positive rows that are not.",
}


def task_name(coding: Coding) -> str:
    """The task, as the option `task` spells it."""
    return "regression" if coding.task is Task.REGRESSION else "classification"


def score_titles(task: str) -> dict[str, str]:
    """What a person calls each score of a task, by its JSON name and in the order to show them."""
    if task == "regression":
        return {name: _TITLES[name] for name in ("rmse", "mae", "r2", "mape")}
    return {name: _TITLES[name] for name in ("accuracy", "auc", "log_loss")} | {"rmse": "Root Brier"}


def score_meanings(task: str, shown: Container[str]) -> str:
    """What those of a task's scores that are shown mean."""
    names = [
        name
        for name in score_titles(task) | _BIAS_TITLES
        if name in shown and (task == "regression" or name != "rmse")
    ]
    return " ".join(_MEANINGS[name] for name in names)


def short_number(number: float) -> str:
    """About three digits, as a person would say it."""
    size = abs(number)
    if not size:
        return "0"
    if not 1e-4 <= size < 1e9:
        return f"{number:.2E}"
    return f"{number:,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def score_text(name: str, value: float) -> str:
    if name == "mape":
        return f"{short_number(100 * value)}%"
    if name in ("scored", "refused"):
        return f"{value:,.0f}"
    if name in ("accuracy", "flagged", "false_positive_rate", "false_negative_rate"):
        return f"{_short_of_perfect(value):.1%}"
    if name in ("r2", "auc") and value > -1e3:
        return f"{_short_of_perfect(value):.3f}"
    return short_number(value)


def _short_of_perfect(share: float) -> float:
    """Rounding must not turn a score with errors into a perfect one."""
    return min(share, 0.999) if share < 1 else share


def figure_titles(evaluation: Json) -> dict[str, str]:
    """What a person calls each figure that `score_table` shows, by its JSON name."""
    titles = {"scored": "Rows", **score_titles(evaluation["task"])}
    if "groups" in evaluation:
        titles |= _BIAS_TITLES
    if evaluation["refused"]:
        titles["refused"] = "Rows refused"
    return {name: title for name, title in titles.items() if name in evaluation}
