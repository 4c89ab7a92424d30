"""Labels that too few rows or people hold. An effect of their own would give those people's values away."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.model import FEWEST_ROWS_FOR_EFFECT, Dataset, Series, Task
from xlnn.plan import words
from xlnn.plan.labels import FEW_LABELS, MANY_LABELS, has_email, is_sentence
from xlnn.plan.subjects import FEWEST_SUBJECTS, names_subjects
from xlnn.values import match_key

MOST_FLAGS = 50
"""A column with more labels is target-encoded."""
_MOST_ENCODED_OUTPUTS = 10
_MOST_KEY_FLAGS = 1_000
_MOST_KEY_CELLS = 50_000_000
_FEW_SUBJECTS = 40
_TINY_TABLE = 10


def has_only_rare_labels(series: Series, subjects: Series | None) -> bool:
    return bool(series.labels) and bool(_is_rare(series, subjects).all())


def with_rare_labels(series: Series, subjects: Series | None, keeps_all: bool = False) -> Series:
    """The column with its rare labels marked, and with whether they and new labels count as "other"."""
    # New rows may be of a new customer, however few there have been.
    is_many = len(series.labels) > (FEWEST_SUBJECTS - 1 if names_subjects(series) else FEW_LABELS)
    if keeps_all or not series.labels or not len(series.observed):
        return replace(series, has_other=is_many)
    is_rare = _is_rare(series, subjects)
    if is_rare.all():  # rows were set aside since the column was chosen
        is_rare[series.label_counts().argmax()] = False
    rare = frozenset(match_key(series.labels[index]) for index in np.flatnonzero(is_rare))
    may_be_notes = bool(rare) and (
        _is_sparse(series) or any(is_sentence(key) or has_email(key) for key in rare)
    )
    return replace(series, rare=rare, has_other=is_many or may_be_notes)


def with_target_encoding(dataset: Dataset, keys: Collection[int]) -> Dataset:
    """The dataset with the columns marked that have too many labels for flags.

    `keys` are the indices of those that tell series apart. A series' own trend hangs on its flag.
    """
    outputs = len(dataset.targets[0].labels if dataset.task is Task.MANY_CLASSES else dataset.targets)
    most_for_key = min(_MOST_KEY_FLAGS, _MOST_KEY_CELLS / len(dataset))
    inputs = []
    for index, series in enumerate(dataset.inputs):
        is_many = series.has_other and len(series.labels) - len(series.rare) > MOST_FLAGS
        needs_flags = outputs > _MOST_ENCODED_OUTPUTS or (
            index in keys and len(series.labels) <= most_for_key
        )
        inputs.append(replace(series, is_target_encoded=is_many and not needs_flags))
    return replace(dataset, inputs=tuple(inputs))


def _is_trial(series: Series, holders: Floats) -> bool:
    """Whether it is named for a kind, and its labels have about equal rows, as varieties on trial do."""
    return words.KIND.spell(series.name) and bool(holders.std() < holders.mean() / 2)


def _is_sparse(series: Series) -> bool:
    return 2 * series.blanks > len(series.numbers)


def _is_rare(series: Series, subjects: Series | None) -> Mask:
    people = np.arange(len(series.numbers)) if subjects is None else subjects.groups()
    holders = _holders(series, people)
    needed = float(FEWEST_ROWS_FOR_EFFECT)
    is_small = len(holders) <= MANY_LABELS or _is_trial(series, holders) or people.max() < _FEW_SUBJECTS
    if is_small and not _is_sparse(series):  # in an experiment, every label has few rows
        usual = np.nanmedian(series.by_label(holders))
        needed = float(np.clip(usual / 2, 1 if len(people) < _TINY_TABLE else 2, needed))
    is_rare: Mask = (holders < needed) | np.array(list(map(has_email, series.labels)))
    return is_rare


def _holders(series: Series, people: Indices) -> Floats:
    """How many different people have each label."""
    is_known = ~np.isnan(series.numbers)
    count = len(series.labels)
    pairs = np.unique(people[is_known] * count + series.numbers[is_known].astype(np.intp))
    return np.bincount(pairs % count, minlength=count).astype(float)
