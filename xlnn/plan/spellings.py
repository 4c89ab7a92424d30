"""The texts that a network stores with a column, so that formulas read its cells as Python did."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.model import FEWEST_ROWS_FOR_EFFECT, Dataset, Kind, Series
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.period_labels import MOST_PERIODS
from xlnn.plan.time_readings import pattern_of
from xlnn.plan.timeline import Timeline
from xlnn.tables import MISSING_WORDS, CellType, Column, meaning_of, period_parts, period_text, split_unit
from xlnn.values import Label, formula_key, match_key

_MOST_SPELLINGS = 50


def common_texts(parser: ColumnParser) -> tuple[tuple[str, float], ...]:
    """What a few recurring texts such as 1200 cc or Q1 2024 stand for, so that formulas can look them up."""
    column = parser.column
    if len(column.others) > _MOST_SPELLINGS:
        return ()
    spellings = {}
    for index in np.flatnonzero(column.counts() >= FEWEST_ROWS_FOR_EFFECT).tolist():
        cell = column.others[index]
        meaning = parser.meanings[index]
        if not isinstance(cell, str) or meaning.is_ambiguous or not abs(meaning.american) > 0:
            continue
        if split_unit(cell) or period_parts(cell) or index in parser.qualified:
            spellings[match_key(cell)] = (cell.strip(), meaning.american)
    return tuple(sorted(spellings.values()))


def with_spellings(series: Series, column: Column) -> Series:
    """The series with the text that it took for a blank or for another label, so that formulas can too."""
    texts = _texts_read(series, column)
    spellings = {}
    for text, number in sorted(texts if series.labels else (), reverse=True):
        label = None if math.isnan(number) else series.labels[int(number)]
        if isinstance(label, str) and match_key(text) != match_key(label):
            spellings[match_key(text)] = (text, number)
    blanks = sorted(text for text, number in texts if math.isnan(number))
    return replace(
        series, missing=_marks_for_blank(series, blanks), spellings=(*series.spellings, *spellings.values())
    )


def _marks_for_blank(series: Series, blanks: Sequence[str]) -> tuple[Label, ...]:
    """Words such as NA are among them too, unless the labels are words."""
    has_words = any(meaning_of(label).type is CellType.WORD for label in series.labels)
    usual = () if has_words else sorted(MISSING_WORDS)
    marks: dict[str, Label] = {}
    for mark in (*usual, *blanks, *series.missing):
        marks[formula_key(mark)] = formula_key(mark) if isinstance(mark, str) else mark
    taken = {"", *map(formula_key, series.labels)}
    return tuple(mark for key, mark in marks.items() if key not in taken)


def with_period_texts(series: Series, column: Column) -> Series:
    """A time's column with the number of each text such as Q1 2024 or 3月, which formulas cannot work out."""
    if series.kind is not Kind.DATE and not series.unit:
        return series
    texts = {
        match_key(text): (text, time)
        for text, time in _texts_read(series, column)
        if time > 0 and (series.unit or period_parts(text))
    }
    texts |= {match_key(text): (text, time) for text, time in series.spellings}
    return replace(series, spellings=tuple(texts.values()))


def with_coming_spellings(dataset: Dataset, timeline: Timeline, periods: int) -> Dataset:
    """For text such as Q1 2024 or Week 5: each period's spelling, to well past the horizon, for formulas."""
    inputs = list(dataset.inputs)
    if not any(inputs[index].spellings for index in timeline.indices):
        return dataset
    coming = timeline.coming(timeline.times, max(3 * round(timeline.horizon / timeline.step), periods))
    for index, numbers in zip(timeline.indices, timeline.as_kept(coming), strict=True):
        series = inputs[index]
        new = np.setdiff1d(numbers, [number for _, number in series.spellings]).tolist()
        inputs[index] = replace(series, spellings=(*series.spellings, *_spelled(series, new)))
    return replace(dataset, inputs=tuple(inputs))


def _spelled(series: Series, numbers: Sequence[float]) -> list[tuple[str, float]]:
    """The numbers as the column spells its own."""
    if series.kind is not Kind.DATE:
        pattern = pattern_of(series)
        return [(pattern.spell(number), number) for number in numbers] if pattern else []
    # W10 does not show whether week 5 is W05, nor May whether June is Jun.
    latest = sorted(series.spellings, key=lambda pair: pair[1])[-MOST_PERIODS:]
    example = max(
        (text for text, _ in latest),
        key=lambda example: sum(period_text(example, time) == text for text, time in latest),
        default="",
    )
    return [(text, time) for time in numbers if (text := period_text(example, time))]


def _texts_read(series: Series, column: Column) -> list[tuple[str, float]]:
    """Each different text among the column's cells, with the number that the series has for it."""
    codes, rows = np.unique(column.codes, return_index=True)
    cells = zip(
        (column.others[code] if code >= 0 else None for code in codes), series.numbers[rows], strict=True
    )
    return [(cell, float(number)) for cell, number in cells if isinstance(cell, str)]
