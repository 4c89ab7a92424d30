"""A column's cells as the labels of a category, spelled and ordered alike whatever file they came from."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from xlnn.model import Kind, Series
from xlnn.tables import Cell, Column, Moment, column_of, is_blank, loose_key, serial
from xlnn.values import ErrorValue, Label, as_text, cell_precision, match_key, mostly

FEW_LABELS = 12
"""As many as the months. Among so few, a new label is more likely a misspelling."""
MANY_LABELS = 20

_EMAIL = re.compile(r"[^\s@]@[^\s@]+\.\w\w")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:[.,][0-9]{1,20})?(?:E[-+][0-9]{2})?")


def label_in(cell: Cell, decimal_comma: bool = False) -> Label | None:
    """Text becomes a number or TRUE/FALSE only if that is how Excel writes it, so 007 and 1.10 stay text."""
    if cell is None or is_blank(cell) or isinstance(cell, ErrorValue):
        return None
    if isinstance(cell, Moment):
        return serial(cell)
    if not isinstance(cell, str):
        return cell if isinstance(cell, bool) or math.isinf(cell) else cell_precision(cell)
    text = cell.strip()
    if text.upper() in ("TRUE", "FALSE") and text.isascii():
        return text.upper() == "TRUE"
    number = text.replace(",", ".") if decimal_comma else text
    is_plain = _PLAIN_NUMBER.fullmatch(number) and "," not in number and as_text(float(number)) == number
    return float(number) if is_plain else text


def category_of(
    column: Column, other_labels: Sequence[Label | None], key: Callable[[Label], str] = loose_key
) -> Series:
    """The column as a category, given a label or None for each of its `others`."""
    is_number = ~np.isnan(column.numbers)
    numbers, number_indices = np.unique(column.numbers[is_number], return_inverse=True)
    found = [*other_labels, *(label_in(number) for number in numbers.tolist())]
    counts = [*column.counts().tolist(), *np.bincount(number_indices).tolist()]
    spellings: dict[str, Counter[Label]] = defaultdict(Counter)
    for label, count in zip(found, counts, strict=True):
        if label is not None:
            spellings[key(label)][label] += count
    labels = tuple(sorted(map(_commonest, spellings.values()), key=_order))
    index_of = {key(label): index for index, label in enumerate(labels)}
    indices = np.array([np.nan if label is None else index_of[key(label)] for label in found], dtype=float)
    coded = np.append(indices[: len(other_labels)], np.nan)[column.codes]
    coded[is_number] = indices[len(other_labels) :][number_indices]
    return Series(column.name, Kind.CATEGORY, coded, labels)


def as_category(series: Series) -> Series:
    """Numbers, dates or TRUE/FALSE as labels."""
    if series.kind is Kind.CATEGORY:
        return series
    category = category_of(column_of(series.name, 0, series.numbers), ())
    labels = tuple(map(bool, category.labels)) if series.kind is Kind.LOGICAL else category.labels
    return replace(category, labels=labels, missing=series.missing)


def has_email(label: Label) -> bool:
    return isinstance(label, str) and "@" in label and bool(_EMAIL.search(label))


def holds_emails(series: Series) -> bool:
    return mostly(map(has_email, series.labels))


def is_sentence(label: Label) -> bool:
    return as_text(label).count(" ") >= 3


def holds_sentences(series: Series) -> bool:
    return mostly(map(is_sentence, series.labels))


def _commonest(spellings: Counter[Label]) -> Label:
    return min(spellings, key=lambda label: (isinstance(label, str), -spellings[label], as_text(label)))


def _order(label: Label) -> tuple[int, float, str]:
    """Numbers, then FALSE and TRUE, then text."""
    return (2, 0, match_key(label)) if isinstance(label, str) else (isinstance(label, bool), label, "")
