"""From the target columns to the task, and the classes in their order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.errors import DataError, OptionError
from xlnn.messages import Option, counted, listed, quoted
from xlnn.model import Kind, Series, Task
from xlnn.options import TrainOptions
from xlnn.plan.labels import MANY_LABELS, as_category, label_in
from xlnn.values import as_text, match_key

_MOST_CLASSES = 1000
_MOST_UNIQUE = 0.9
"""Classes for each row."""
_POSITIVE_KEYS = ("1", "true", "yes", "y")


def decide_task(targets: Sequence[Series], options: TrainOptions) -> tuple[Task, tuple[Series, ...]]:
    for series in targets:
        _check_varies(series)
    if _is_regression(targets, options):
        settled = tuple(map(_as_amounts, targets))
        task = Task.REGRESSION
    else:
        settled = tuple(map(_as_classes, targets))
        task = Task.TWO_CLASSES if all(len(series.labels) == 2 for series in settled) else Task.MANY_CLASSES
    if task is Task.MANY_CLASSES and len(targets) > 1:
        raise DataError(
            f"{listed([series.name for series in targets])} cannot be predicted by one network: several "
            "targets must all be amounts, or all have two classes. Train a network for each."
        )
    check_two_class_options(task, options)
    if task is Task.TWO_CLASSES:
        settled = tuple(_positive_last(series, options.positive) for series in settled)
    return task, settled


def check_two_class_options(task: Task, options: TrainOptions) -> None:
    for name, value in (("positive", options.positive), ("threshold", options.threshold)):
        if value is not None and task is not Task.TWO_CLASSES:
            raise OptionError(
                Option(name), f" is for a target with two classes, but this task is {task}. Leave it out."
            )


def _check_varies(series: Series) -> None:
    known = series.observed
    if not len(known) or known.min() == known.max():
        problem = "has the same value in every row" if len(known) else "is blank in every row"
        raise DataError(
            f"The target {series.name} {problem}, so there is nothing to learn. Add rows with other values, "
            "or name another column with ",
            Option("target"),
            ".",
        )


def _is_regression(targets: Sequence[Series], options: TrainOptions) -> bool:
    if not options.traits.predicts_amounts and options.task == "regression":
        raise OptionError(
            f"Recipe {options.recipe} predicts classes only. Drop ",
            Option("task", "regression"),
            ", or use another recipe.",
        )
    if options.task or not options.traits.predicts_amounts:
        return options.task == "regression"
    are_labels = [series.kind in (Kind.CATEGORY, Kind.LOGICAL) for series in targets]
    are_bits = [series.holds_bits for series in targets]
    if len(targets) == 1:
        return not (are_labels[0] or are_bits[0])
    return not (any(are_labels) and np.logical_or(are_labels, are_bits).all())


def _as_amounts(series: Series) -> Series:
    if series.kind is Kind.CATEGORY:
        raise DataError(
            f"The target {series.name} holds labels, which cannot be predicted as amounts. Make it the only "
            "target, without ",
            Option("task", "regression"),
            ".",
        )
    return replace(series, kind=Kind.NUMBER) if series.kind is Kind.LOGICAL else series


def _as_classes(series: Series) -> Series:
    if series.kind is not Kind.CATEGORY and not series.is_whole:
        raise DataError(
            f"The target {series.name} holds fractions, which are not classes. Predict it as an amount, or "
            "name it with ",
            Option("category"),
            " if its values are labels.",
        )
    classes = as_category(series)
    count = len(classes.labels)
    rows = len(series.observed)
    if count > _MOST_CLASSES or (count > MANY_LABELS and count > _MOST_UNIQUE * rows):
        raise DataError(
            f"The target {series.name} has {count:,} different values in {counted(rows, 'row')}. Classes "
            f"must repeat, and the limit is {_MOST_CLASSES:,}. Name another column with ",
            Option("target"),
            ".",
        )
    return classes


def _positive_last(series: Series, positive: str | None) -> Series:
    keys = [match_key(label) for label in series.labels]
    if positive is not None:
        wanted = match_key(label_in(positive))
        if wanted not in keys:
            classes = " and ".join(quoted(as_text(label)) for label in series.labels)
            raise OptionError(
                Option("positive", positive), f" is not a class of {series.name}. Its classes are {classes}."
            )
    else:
        first, second = series.label_counts()
        rarer = keys[0] if first < second else keys[1]
        wanted = next((key for key in _POSITIVE_KEYS if key in keys), rarer)
    if wanted == keys[1]:
        return series
    return replace(series, numbers=1 - series.numbers, labels=series.labels[::-1])
