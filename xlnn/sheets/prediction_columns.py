"""The columns that a prediction adds beside a table."""

import itertools
from collections.abc import Iterable, Iterator

from xlnn.columns.dataset import Task
from xlnn.predictor import Predictions, Predictor
from xlnn.sheets import styles
from xlnn.sheets.examples import target_style
from xlnn.sheets.sheet import Style
from xlnn.values import Label, as_text, match_key


def prediction_headers(predictor: Predictor, taken: Iterable[str] = (), intervals: bool = False) -> list[str]:
    """The headers of `prediction_cells`, each numbered if the table already has one like it."""
    targets = predictor.coding.targets
    headers = [f"predicted {target.name}" for target in targets]
    headers += [f"P({target.name}={as_text(label)})" for target in targets for label in target.labels]
    if intervals:
        headers += [f"predicted {target.name} {end}" for target in targets for end in ("low", "high")]
    keys, free = set(map(match_key, taken)), []
    for header in [*headers, "note"]:
        numbered = itertools.chain([header], (f"{header} ({number})" for number in itertools.count(2)))
        free.append(next(name for name in numbered if match_key(name) not in keys))
        keys.add(match_key(free[-1]))
    return free


def prediction_styles(predictor: Predictor, intervals: bool = False) -> list[Style | None]:
    """How to show each of `prediction_cells`."""
    targets = predictor.coding.targets
    amounts = [target_style(predictor, place) for place in range(len(targets))]
    shares = [styles.PROBABILITY for target in targets for _ in target.labels]
    ends = [style for style in amounts for _ in ("low", "high")] * intervals
    return [*amounts, *shares, *ends, None]


def prediction_cells(
    predictor: Predictor, predictions: Predictions, intervals: bool = False
) -> Iterator[list[Label | None]]:
    """For each row: its predictions, each class's probability or each interval, and its note."""
    for row, values in enumerate(predictions.values):
        numbers: list[float] = []
        if predictor.coding.task is Task.TWO_CLASSES:
            numbers = [
                share for positive in predictions.outputs[row].tolist() for share in (1 - positive, positive)
            ]
        elif predictor.coding.task is Task.MANY_CLASSES:
            numbers = predictions.outputs[row].tolist()
        elif intervals and predictions.intervals is not None:
            numbers = predictions.intervals[row].tolist()
        shown = [None] * len(numbers) if values[0] is None else numbers
        yield [*values, *shown, predictions.notes[row] or None]
