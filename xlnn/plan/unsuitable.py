"""Columns that are left out by default: row numbers, IDs, free text, side notes and earlier predictions."""

import re
from collections.abc import Callable
from enum import StrEnum
from itertools import pairwise

import numpy as np

from xlnn.arrays import Floats
from xlnn.model import Kind, Series
from xlnn.plan import words
from xlnn.plan.labels import MANY_LABELS, holds_emails, holds_sentences
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.subjects import names_subjects
from xlnn.tables import CellType, Table, month_number
from xlnn.values import as_text, has_digits, match_key, mostly


class Exclusion(StrEnum):
    """Why a column is not an input."""

    IGNORED = "ignored"
    NOT_CHOSEN = "not chosen as an input"
    EMPTY = "empty"
    GROUPS = "the groups to hold out"
    PREDICTIONS = "earlier predictions"
    SIDE_NOTE = "a note beside the table"
    ROW_NUMBER = "a row number"
    UNREADABLE = "text that xlnn cannot read as numbers or dates"
    UNIQUE_TEXT = "text that differs in nearly every row"
    IDENTIFIER = "an ID"
    FREE_TEXT = "free text"
    EMAIL = "e-mail addresses"
    RARE_LABELS = "labels that too few rows share"
    PART_OF_TIME = "already in the table's time"
    SUBJECT = "a subject with several rows"
    PEOPLE = "people's names"

    @property
    def option(self) -> str | None:
        """The option that brings such a column back, unless the user left it out or it is empty."""
        is_final = self in (Exclusion.EMPTY, Exclusion.GROUPS, Exclusion.IGNORED, Exclusion.NOT_CHOSEN)
        return None if is_final else "keep"


# Such as SO-1001, 7F3A, Patient 12 or a UUID. Other text with digits may be amounts, such as 5'11 or 3 Mar.
_CODE = re.compile(r"\w+|[^\W\d][-\w/.#]*|[^\W\d]+ #?\d+|[-0-9a-f{}]{32,38}", re.IGNORECASE)
_SIZE_OR_CLOCK = re.compile(r"^\d+(?:x\d+)+$|^.{0,20}\d:\d\d:\d\d.{0,15}$")
_SUFFIX = re.compile(r" \(\d+\)$")
_FEWEST_ROWS_TO_JUDGE = 5
_FEWEST_ROWS_TO_COUNT = 30
_LONGEST_SIDE_NOTE = 20


def prediction_columns(table: Table) -> set[str]:
    """The names of the columns that NN formulas or `predict` filled."""
    keys = [_SUFFIX.sub("", match_key(name)) for name in table.names]
    found = set()
    follows_prediction = False
    for index, (column, key) in enumerate(zip(table.columns, keys, strict=True)):
        header = words.PREDICTION.fullmatch(key)
        # "predicted demand" may be somebody's forecast, unless its target or its note is there too.
        is_ours = bool(header and (header["target"] in (None, *keys) or "note" in keys[index:]))
        follows_prediction = (
            is_ours
            or column.has_nn_formula
            or (follows_prediction and words.AFTER_PREDICTION.fullmatch(key) is not None)
        )
        if follows_prediction:
            found.add(column.name)
    return found


def side_columns(table: Table) -> set[str]:
    """The names of the columns of a short summary or note, which an empty column parts from the table."""
    numbers = [column.number for column in table.columns]
    starts = [0, *(np.flatnonzero(np.diff(numbers) > 1) + 1).tolist(), len(numbers)]
    if len(starts) == 2:
        return set()
    below = slice(min(_LONGEST_SIDE_NOTE, len(table) // 3), None)
    found: set[str] = set()
    for start, end in pairwise(starts):
        block = table.columns[start:end]
        if all(ColumnParser(table, column).where(CellType.BLANK)[below].all() for column in block):
            found.update(column.name for column in block)
    return found


def why_unsuitable(series: Series, whole: Table) -> Exclusion | None:
    """What the column is, if a network could learn nothing from it that holds for new rows.

    `whole` also has the rows with no target, without which a count would show gaps.
    """
    if len(series.numbers) < _FEWEST_ROWS_TO_JUDGE or series.kind in (Kind.DATE, Kind.LOGICAL):
        return None
    if series.kind is Kind.CATEGORY:
        return _why_labels_are_unsuitable(series)
    column = whole.column(series.name)
    numbers = series.numbers if column.others else column.numbers
    if words.ID.spell(series.name):
        if _counts_rows(numbers):
            return Exclusion.ROW_NUMBER
        return Exclusion.IDENTIFIER if _is_nearly_unique(series) else None
    if words.MAY_BE_ID.spell(series.name) and _counts_up(numbers):
        return Exclusion.IDENTIFIER
    is_counter = words.COUNTER.spell(series.name) and column is whole.columns[0]
    return Exclusion.ROW_NUMBER if is_counter and _counts_rows(numbers) else None


def looks_like_a_row_number(series: Series) -> bool:
    """Whether an input runs from 1 to N, as Floors or Tenure may, and is not named like a time."""
    is_long = series.kind is Kind.NUMBER and len(series.numbers) >= _FEWEST_ROWS_TO_COUNT
    return is_long and _counts_rows(series.numbers) and not words.TIME.occur_in(series.name)


def _why_labels_are_unsuitable(series: Series) -> Exclusion | None:
    is_named = words.ID.spell(series.name) or names_subjects(series) or words.NUMBERED.spell(series.name)
    is_time = not is_named and words.TIME.occur_in(series.name) and _most(series, has_digits)
    if holds_emails(series):
        return Exclusion.EMAIL
    counts = series.label_counts()
    rows = counts.sum()
    singles = np.count_nonzero(counts == 1)
    is_wordy = holds_sentences(series) or words.REMARK.spell(series.name)
    never_repeats = singles == rows > 1
    seldom_repeats = len(counts) > MANY_LABELS and (
        2 * singles > rows or (is_wordy and 3 * len(counts) > rows)
    )
    if not (never_repeats or seldom_repeats):
        return None
    if is_time or (not is_named and _most(series, _is_like_an_amount)):
        return Exclusion.UNREADABLE
    if is_wordy:
        return Exclusion.FREE_TEXT
    if not (is_named or _most(series, has_digits)):
        return Exclusion.UNIQUE_TEXT
    return Exclusion.IDENTIFIER if is_named or _most(series, _CODE.fullmatch) else Exclusion.UNREADABLE


def _most(series: Series, test: Callable[[str], object]) -> bool:
    sample = series.labels[:: 1 + len(series.labels) // 100]
    return mostly(test(as_text(label)) for label in sample)


def _is_like_an_amount(text: str) -> bool:
    """Such as Jan 7, 3x4 or a time stamp, which would pass for a code or a sentence."""
    first_word, _, rest = text.partition(" ")
    return bool(_SIZE_OR_CLOCK.search(text) or (rest.isdigit() and month_number(first_word)))


def _counts_rows(numbers: Floats) -> bool:
    return numbers[0] in (0, 1, 2) and _counts_up(numbers)


def _counts_up(numbers: Floats) -> bool:
    """Whether the numbers rise by one, with at most the few gaps that deleted rows leave."""
    steps = np.diff(numbers.clip(-1e15, 1e15))
    return bool((steps >= 1).all() and (steps == np.floor(steps)).all() and (steps == 1).mean() >= 0.9)


def _is_nearly_unique(series: Series) -> bool:
    return series.is_whole and len(np.unique(series.observed)) > 0.8 * len(series.observed)
