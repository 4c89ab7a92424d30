"""How columns become the network's inputs and targets. An input is a number, a time or a category."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from xlnn.arrays import Floats, Indices, chunks
from xlnn.expressions import Operand
from xlnn.model.dataset import Dataset, Kind, Series, Task
from xlnn.model.date_parts import DatePart, serial_of
from xlnn.model.features import AHEAD, FEATURES, VALUE, Feature
from xlnn.model.network import Output
from xlnn.values import Label, as_text, cell_precision, match_key

CATEGORY = "category"
LOOKUP = "lookup"
"""The block's word for a target code, which formulas look up by the label."""
WAS_BLANK = "was blank"
CODED_KINDS = (CATEGORY, LOOKUP, WAS_BLANK, *FEATURES)
PACKED_YEAR = 100
"""What a year counts for in a number such as 202401."""

_OUTPUTS = {
    Task.REGRESSION: Output.LINEAR,
    Task.TWO_CLASSES: Output.SIGMOID,
    Task.MANY_CLASSES: Output.SOFTMAX,
}
_CHUNK_CELLS = 2**21


class CodedInput(NamedTuple):
    """One of the network's inputs, as the block describes it."""

    name: str
    kind: str
    """One of `CODED_KINDS`."""
    fallback: float = 0.0
    """Its value for a blank or an unknown label."""
    label: Label | None = None
    feature: Feature = Feature()
    """For a target code, `a` says which of the label's codes it is, from 1."""


@dataclass(frozen=True)
class NumberColumn:
    """An input of amounts, dates or TRUE and FALSE, as training saw it."""

    name: str
    kind: Kind
    typical: float
    """The median, which stands in for a blank."""
    low: float
    high: float
    had_blanks: bool = False
    missing: tuple[Label, ...] = ()
    """Words and codes that count as a blank."""
    spellings: tuple[tuple[str, float], ...] = ()
    """Text that counts as a number other than 0."""
    unit: str = ""
    date_order: str = ""
    """dmy or mdy, which settles text like 01/02/2026 where a new table does not."""

    @classmethod
    def fit(cls, series: Series) -> Self:
        observed = _observed_or_zero(series)
        # Half way between two dates or truth values is neither.
        median = (
            np.median(observed) if series.kind is Kind.NUMBER else np.quantile(observed, 0.5, method="lower")
        )
        return cls(
            series.name,
            series.kind,
            typical=cell_precision(float(median)),
            low=cell_precision(float(observed.min())),
            high=cell_precision(float(observed.max())),
            had_blanks=series.blanks > 0,
            missing=series.missing,
            spellings=series.spellings,
            unit=series.unit,
            date_order=series.date_order,
        )

    @property
    def is_plain(self) -> bool:
        """Whether the number in its cell is all that the network gets of it."""
        return not self.spellings

    @cached_property
    def coded(self) -> tuple[CodedInput, ...]:
        return (CodedInput(self.name, VALUE, self.typical), *_blank_flag(self))

    def value_of(self, number: float) -> Label:
        """One of its numbers as a user would type it."""
        return bool(number) if self.kind is Kind.LOGICAL else number

    def series(self, numbers: Sequence[float] | Floats) -> Series:
        """Made-up rows of this column."""
        return Series(self.name, self.kind, np.array(numbers, float))

    def encode(self, numbers: Floats, coded: Floats) -> None:
        """Fill the first of `coded`, (rows, coded inputs), from numbers with no blanks."""
        coded[:, 0] = numbers


@dataclass(frozen=True)
class YearAndPeriod:
    """A time that is kept in two inputs: years, and the month, quarter or week of each."""

    period_index: int
    per_year: float


@dataclass(frozen=True)
class PackedPeriod:
    """A time whose numbers hold both a year and its month, quarter or week, as 202401 does."""

    per_year: float

    def count(self, numbers: Operand) -> Operand:
        """The periods since the year 0."""
        return np.floor(numbers / PACKED_YEAR) * self.per_year + numbers % PACKED_YEAR


@dataclass(frozen=True)
class DateParts:
    """A date that is kept as numbers, such as 20240304, or in several inputs."""

    parts: tuple[tuple[int, DatePart], ...]
    """Each input's index with what it holds. The time's own is first."""


Join: TypeAlias = YearAndPeriod | PackedPeriod | DateParts


@dataclass(frozen=True)
class TimeColumn(NumberColumn):
    """The table's time, whose coded inputs are functions of its number.

    The month, quarter or week that goes with a year is one too, with no features of its own.
    """

    features: tuple[Feature, ...] = ()
    join: Join | None = None
    """How a year and its period become one count of periods, or a date's parts its serial number."""
    horizon: float | None = None
    """The latest time that was tested for. It takes the place of `high` in checks."""

    @classmethod
    def of(cls, column: NumberColumn) -> Self:
        """The column as a time that has as yet no features."""
        return cls(**{field.name: getattr(column, field.name) for field in fields(NumberColumn)})

    @property
    def is_plain(self) -> bool:
        return False

    @cached_property
    def coded(self) -> tuple[CodedInput, ...]:
        coded = []
        for feature in self.features:
            name = f"{self.name}: {feature.name}" if feature.name else self.name
            fallback = self.typical if feature.kind == VALUE else 0.0
            coded.append(CodedInput(name, feature.kind, fallback, feature=feature))
        return (*coded, *_blank_flag(self))

    def encode(self, numbers: Floats, coded: Floats) -> None:
        for index, feature in enumerate(self.features):
            coded[:, index] = feature.of(numbers)


@dataclass(frozen=True)
class CategoryColumn:
    """An input of labels, as training saw it. Each label has a flag, or else its target codes."""

    name: str
    labels: tuple[Label, ...]
    typical: int
    """The index of the commonest label."""
    had_blanks: bool = False
    missing: tuple[Label, ...] = ()
    """Words and codes that count as a blank."""
    spellings: tuple[tuple[str, float], ...] = ()
    """Text that counts as the label with this index."""
    has_other: bool = False
    """Whether a new label is predicted. It and a blank then have no flag, or the last target code."""
    target_codes: tuple[tuple[float, ...], ...] = ()
    """For each output: a number for each label, and a last one for any other label."""

    kind: ClassVar[Kind] = Kind.CATEGORY

    @classmethod
    def fit(cls, series: Series) -> Self:
        """With the labels that these rows hold, but for the rare ones that count as "other"."""
        indices = _observed_or_zero(series).astype(np.intp)
        if series.has_other:
            is_stored = np.array([match_key(label) not in series.rare for label in series.labels])
            indices = indices[is_stored[indices]]
            if not len(indices):  # its one common label is among the held-out rows
                indices = np.flatnonzero(is_stored)[:1]
        present, counts = np.unique(indices, return_counts=True)
        new_index = {old: float(new) for new, old in enumerate(present.tolist())}
        return cls(
            series.name,
            labels=tuple(series.labels[index] for index in present),
            typical=int(counts.argmax()),
            had_blanks=series.blanks > 0,
            missing=series.missing,
            spellings=tuple((text, new_index[old]) for text, old in series.spellings if old in new_index),
            has_other=series.has_other,
        )

    @cached_property
    def coded(self) -> tuple[CodedInput, ...]:
        if self.target_codes:
            coded = [
                CodedInput(
                    f"{self.name}: code {number}", LOOKUP, codes[self._stand_in], None, Feature(a=number)
                )
                for number, codes in enumerate(self.target_codes, 1)
            ]
        else:
            coded = [
                CodedInput(f"{self.name} = {as_text(label)}", CATEGORY, float(index == self._stand_in), label)
                for index, label in enumerate(self.labels)
            ]
        return (*coded, *_blank_flag(self))

    def value_of(self, index: float) -> Label:
        return self.labels[int(index)]

    def series(self, indices: Sequence[float] | Floats) -> Series:
        """Made-up rows of this column."""
        return Series(self.name, self.kind, np.array(indices, float), self.labels)

    def encode(self, series: Series, coded: Floats) -> None:
        """Fill the flags or the target codes of `coded`, (rows, coded inputs)."""
        found = series.indices_in(self.labels)
        indices = np.where(found >= 0, found, self._stand_in).astype(np.intp)
        if self.target_codes:
            coded[:, : len(self.target_codes)] = np.transpose(self.target_codes)[indices]
        else:
            coded[:, : len(self.labels)] = indices[:, None] == np.arange(len(self.labels))

    @property
    def _stand_in(self) -> int:
        """The index that a blank or an unknown label gets."""
        return len(self.labels) if self.has_other else self.typical


InputColumn: TypeAlias = NumberColumn | CategoryColumn
_Column = TypeVar("_Column", bound=InputColumn)


def _blank_flag(column: InputColumn) -> list[CodedInput]:
    return [CodedInput(f"{column.name} is blank", WAS_BLANK)] if column.had_blanks else []


def _observed_or_zero(series: Series) -> Floats:
    """A column's only values can all fall in the held-out rows."""
    observed = series.observed
    return observed if len(observed) else np.zeros(1)


@dataclass(frozen=True)
class TargetColumn:
    name: str
    kind: Kind
    labels: tuple[Label, ...] = ()
    """The classes; of two, the positive one is last."""
    low: float = -math.inf
    """No prediction or interval goes beyond these bounds."""
    high: float = math.inf
    unit: str = ""


@dataclass(frozen=True)
class Coding:
    inputs: tuple[InputColumn, ...]
    targets: tuple[TargetColumn, ...]
    task: Task

    @classmethod
    def fit(cls, dataset: Dataset, rows: Indices | slice = slice(None)) -> Self:
        """Fitted to some rows a column at a time, so that the table is never copied whole."""
        inputs: list[InputColumn] = []
        for series in dataset.inputs:
            if series.kind is not Kind.CATEGORY:
                inputs.append(NumberColumn.fit(series.take(rows)))
            elif series.rare and not series.has_other:  # every part of a test ties them to the same label
                inputs.append(CategoryColumn.fit(series))
            else:
                inputs.append(CategoryColumn.fit(series.take(rows)))
        targets = tuple(
            TargetColumn(series.name, series.kind, series.labels, *series.bounds, series.unit)
            for series in dataset.targets
        )
        return cls(tuple(inputs), targets, dataset.task)

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def target_names(self) -> list[str]:
        return [column.name for column in self.targets]

    @property
    def output(self) -> Output:
        """The usual output function for the task."""
        return _OUTPUTS[self.task]

    @cached_property
    def category_columns(self) -> dict[int, CategoryColumn]:
        return self._columns_of(CategoryColumn)

    @cached_property
    def number_columns(self) -> dict[int, NumberColumn]:
        """By their index among the inputs. They include the time."""
        return self._columns_of(NumberColumn)

    @cached_property
    def time_columns(self) -> dict[int, TimeColumn]:
        return self._columns_of(TimeColumn)

    @property
    def time_index(self) -> int | None:
        """The index of the table's time. Of a year and its month, it is the year's."""
        times = self.time_columns
        return max(times, key=lambda index: times[index].join is not None, default=None)

    @property
    def ahead_index(self) -> int | None:
        """The index of the coded input that says how far a forecast's row lies past the last one."""
        return next((index for index, coded in enumerate(self.coded) if coded.kind == AHEAD), None)

    @property
    def coded(self) -> list[CodedInput]:
        return [coded for column in self.inputs for coded in column.coded]

    @property
    def sources(self) -> Indices:
        """(coded inputs,). The index of the column that each coded input comes from."""
        return np.repeat(np.arange(len(self.inputs)), [len(column.coded) for column in self.inputs])

    @cached_property
    def spans(self) -> list[range]:
        """The indices of each column's coded inputs."""
        ends = accumulate((len(column.coded) for column in self.inputs), initial=0)
        return [range(start, end) for start, end in pairwise(ends)]

    def with_input(self, index: int, column: InputColumn) -> Self:
        return replace(self, inputs=(*self.inputs[:index], column, *self.inputs[index + 1 :]))

    def with_time_features(self, features: Sequence[Feature]) -> Self:
        """The coding with these as the coded inputs of its time, if it has one."""
        index = self.time_index
        if index is None:
            return self
        return self.with_input(index, replace(self.time_columns[index], features=tuple(features)))

    def with_bounds_of(self, dataset: Dataset) -> Self:
        targets = tuple(
            replace(column, low=series.bounds[0], high=series.bounds[1])
            for column, series in zip(self.targets, dataset.targets, strict=True)
        )
        return self if targets == self.targets else replace(self, targets=targets)

    def typical_row(self) -> list[Series]:
        return [column.series([column.typical]) for column in self.inputs]

    @property
    def date_parts(self) -> dict[int, DatePart]:
        """What each input holds of a date that is kept as numbers, or in several of them."""
        joins = (column.join for column in self.time_columns.values())
        return next((dict(join.parts) for join in joins if isinstance(join, DateParts)), {})

    def own_numbers(self, index: int, inputs: Sequence[Series]) -> Floats:
        """(rows,). A number column with its blanks typical."""
        numbers = inputs[index].numbers
        return np.where(np.isnan(numbers), self.number_columns[index].typical, numbers)

    def numbers(self, index: int, inputs: Sequence[Series]) -> Floats:
        """(rows,). As `own_numbers`, but a time in parts is one count of periods, or a serial number."""
        return np.asarray(self.joined_number(index, lambda own: self.own_numbers(own, inputs)))

    def joined_number(self, index: int, number_of: Callable[[int], Operand]) -> Operand:
        """The same from any input's own number, which may be a `Term`."""
        column = self.number_columns[index]
        join = column.join if isinstance(column, TimeColumn) else None
        if isinstance(join, DateParts):
            return serial_of((part, number_of(own)) for own, part in join.parts)
        if isinstance(join, YearAndPeriod):
            return number_of(index) * join.per_year + number_of(join.period_index)
        return join.count(number_of(index)) if join else number_of(index)

    def encode_inputs(self, inputs: Sequence[Series]) -> Floats:
        """(rows, coded inputs), from one series for each input column, in order."""
        coded = np.empty((len(inputs[0].numbers), self.spans[-1].stop))
        for index, (column, series, span) in enumerate(zip(self.inputs, inputs, self.spans, strict=True)):
            own = coded[:, span.start : span.stop]
            if isinstance(column, CategoryColumn):
                column.encode(series, own)
            else:
                column.encode(self.numbers(index, inputs), own)
            if column.had_blanks:
                own[:, -1] = np.isnan(series.numbers)
        return coded

    def encode_targets(self, targets: Sequence[Series]) -> Floats:
        """(rows, outputs): amounts, 0 or 1 for each two-class target, or one-hot classes. NaN where blank.

        A label that the network does not know gives -1 for two classes and a row of zeros for many.
        """
        if self.task is Task.REGRESSION:
            return np.column_stack([series.numbers for series in targets])
        pairs = zip(self.targets, targets, strict=True)
        indices = np.column_stack([series.indices_in(column.labels) for column, series in pairs])
        if self.task is Task.TWO_CLASSES:
            return indices
        return np.where(np.isnan(indices), np.nan, indices == np.arange(len(self.targets[0].labels)))

    def inputs_of(self, dataset: Dataset, rows: Indices) -> Floats:
        """Some rows' coded inputs, made in chunks so that the table is never copied whole."""
        coded = np.empty((len(rows), self.spans[-1].stop))
        for chunk in chunks(len(rows), _CHUNK_CELLS // max(1, coded.shape[1])):
            coded[chunk] = self.encode_inputs([series.take(rows[chunk]) for series in dataset.inputs])
        return coded

    def targets_of(self, dataset: Dataset, rows: Indices) -> Floats:
        """Some rows' coded targets."""
        return self.encode_targets([series.take(rows) for series in dataset.targets])

    def bounded(self, outputs: Floats) -> Floats:
        """(rows, outputs), kept within each target's bounds."""
        lows = [target.low for target in self.targets]
        highs = [target.high for target in self.targets]
        return outputs.clip(lows, highs)

    def _columns_of(self, kind: type[_Column]) -> dict[int, _Column]:
        return {index: column for index, column in enumerate(self.inputs) if isinstance(column, kind)}
