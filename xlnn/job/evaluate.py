"""Scoring a saved network on rows with known answers."""

import numpy as np

from xlnn.columns.dataset import Dataset
from xlnn.errors import DataError
from xlnn.evaluation.copies import find_copies
from xlnn.evaluation.outcomes import outcomes_of
from xlnn.evaluation.uncertainty import score_ranges
from xlnn.job.figures import Json, by_target, score_titles, target_figures, task_name
from xlnn.predictor import Predictor
from xlnn.values import NOT_AVAILABLE, Value


def evaluate(predictor: Predictor, dataset: Dataset) -> Json:
    """Rows that the network refuses are left out and counted. A class that it does not know is a miss."""
    refused = predictor.refused(dataset.inputs)
    if refused.all():
        raise DataError(
            "The network can predict none of these rows, as each has an input that is blank, unknown or "
            "not a number. Run xlnn predict on them to see which."
        )
    if refused.any():
        dataset = dataset.take(np.flatnonzero(~refused))
    coding, copies = predictor.coding, find_copies(dataset)
    outcomes = outcomes_of(
        predictor, coding.encode_targets(dataset.targets), predictor.outputs(dataset.inputs)
    )
    figures = {
        target.name: target_figures(
            each, score_ranges(each, copies[each.rows]), copies[each.rows], predictor.threshold
        )
        for target, each in zip(coding.targets, outcomes, strict=True)
        if len(each.rows)
    }
    return {
        "task": task_name(coding),
        "targets": coding.target_names,
        "rows": len(dataset),
        "refused": int(refused.sum()),
        **by_target(coding, figures),
        "notes": list(dataset.notes),
    }


def score_table(evaluation: Json) -> list[list[Value]]:
    """The result of `evaluate` as rows of cells, with a column for each target."""
    targets = evaluation["targets"]

    def cells(name: str) -> list[Value]:
        figure = evaluation[name]
        values = (
            [figure[target] for target in targets] if isinstance(figure, dict) else [figure] * len(targets)
        )
        return [NOT_AVAILABLE if value is None else float(value) for value in values]

    titles = {"scored": "Rows", **score_titles(evaluation["task"])}
    if evaluation["refused"]:
        titles["refused"] = "Rows refused"
    return [
        ["Score", *targets],
        *([title, *cells(name)] for name, title in titles.items() if name in evaluation),
    ]
