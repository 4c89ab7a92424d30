"""The rows and values that training does without: blank targets, codes for missing, slips and duplicates."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, distinct, first_rows
from xlnn.errors import DataError
from xlnn.messages import listed
from xlnn.model import Coding, Dataset, Series, Task, hash_rows
from xlnn.options import TrainOptions
from xlnn.plan.decision import AS_ASKED, Decision
from xlnn.plan.odd_periods import Oddity, OddRows, find_odd_periods
from xlnn.plan.outliers import find_slips, is_unmistakable, missing_codes
from xlnn.plan.period_labels import MOST_PERIODS
from xlnn.plan.time_columns import decide_time
from xlnn.plan.timeline import Timeline
from xlnn.tables import Table


class MissingCodes(NamedTuple):
    """The values of a column, such as -999, that are read as blanks."""

    column: str
    codes: list[float]
    rows: int


class Slip(NamedTuple):
    """A typing mistake, whose row is left out."""

    column: str
    address: str


class Duplicates(NamedTuple):
    rows: int
    are_left_out: bool


@dataclass(frozen=True)
class SetAside:
    blank_targets: int = 0
    """How many rows have no answer to learn from."""
    codes: tuple[Decision[MissingCodes], ...] = ()
    slips: tuple[Decision[Slip], ...] = ()
    duplicates: Decision[Duplicates] | None = None
    periods: tuple[Decision[OddRows], ...] = ()
    """The evidence for each is an `Oddity`."""

    def row_numbers(self, oddity: Oddity) -> Indices:
        found = (decision.value.row_numbers for decision in self.periods if decision.evidence is oddity)
        return next(found, np.arange(0))

    def elapsed_periods(self, timeline: Timeline) -> Floats:
        """The periods that are over, in order. A week 53 that was left out as unfinished is only short."""
        periods = distinct(timeline.times)
        following = periods[-1] + 1
        is_week_53 = timeline.per_year == MOST_PERIODS and following % MOST_PERIODS == 0
        if is_week_53 and len(self.row_numbers(Oddity.UNFINISHED)):
            return np.append(periods, following)
        return periods


def with_targets_only(table: Table, blanks: Sequence[Mask], names: Sequence[str]) -> Table:
    """The table without the rows in which every target is blank."""
    is_unknown = np.logical_and.reduce(blanks)
    if is_unknown.all():
        raise DataError(
            f"{table.origin} has no row with a value for {listed(names)}. Fill in the known answers, "
            "or check that the right column is the target."
        )
    return table.take(np.flatnonzero(~is_unknown)) if is_unknown.any() else table


def without_missing_codes(
    dataset: Dataset, options: TrainOptions, in_inputs: bool = True, in_targets: bool = True
) -> tuple[Dataset, tuple[Decision[MissingCodes], ...]]:
    """As `without_codes`, for all the codes for missing that are found."""
    if not _omits_outliers(options):
        return dataset, ()
    codes = missing_codes(
        dataset, [*(dataset.inputs if in_inputs else ()), *(dataset.targets if in_targets else ())]
    )
    return without_codes(dataset, codes)


def unmistakable_codes(dataset: Dataset, options: TrainOptions) -> dict[Series, list[float]]:
    """For scores and totals, which must hide no row on a guess: only a target such as -999 is no answer."""
    codes = missing_codes(dataset, dataset.targets if _omits_outliers(options) else ())
    return {series: list(filter(is_unmistakable, found)) for series, found in codes.items()}


def without_codes(
    dataset: Dataset, codes: Mapping[Series, list[float]]
) -> tuple[Dataset, tuple[Decision[MissingCodes], ...]]:
    """The dataset with these codes as blanks, and without the rows that then have no target."""
    decisions = []

    def blanked(series: Series) -> Series:
        found = codes.get(series)
        if not found:
            return series
        value = MissingCodes(series.name, found, int(np.isin(series.numbers, found).sum()))
        decisions.append(Decision(value, "it is a code far from the other values", "outliers"))
        return series.without(found)

    dataset = replace(
        dataset, inputs=tuple(map(blanked, dataset.inputs)), targets=tuple(map(blanked, dataset.targets))
    )
    has_target = np.any([~np.isnan(series.numbers) for series in dataset.targets], axis=0)
    return (dataset if has_target.all() else dataset.take(np.flatnonzero(has_target))), tuple(decisions)


def without_slips(
    dataset: Dataset, table: Table, time_names: Collection[str], options: TrainOptions
) -> tuple[Dataset, tuple[Decision[Slip], ...]]:
    """The dataset without the rows that hold a typing mistake."""
    slips = find_slips(dataset, time_names) if _omits_outliers(options) else {}
    if not slips:
        return dataset, ()
    decisions = []
    for row, name in slips.items():
        address = table.origin.address(int(dataset.row_numbers[row]), table.column(name).number)
        decisions.append(Decision(Slip(name, address), "it is far from the rest", "outliers"))
    return dataset.take(np.delete(dataset.every_row, list(slips))), tuple(decisions)


def without_odd_periods(
    dataset: Dataset, table: Table, time_names: Collection[str], options: TrainOptions
) -> tuple[Dataset, tuple[Decision[OddRows], ...]]:
    """The dataset without a mistyped year, zeros for periods to come, and an unfinished last period."""
    timeline = decide_time(dataset, time_names, options).value if _omits_outliers(options) else None
    decisions = tuple(find_odd_periods(dataset, timeline, table)) if timeline else ()
    if not decisions:
        return dataset, ()
    odd = np.concatenate([decision.value.row_numbers for decision in decisions])
    return dataset.take(np.flatnonzero(~np.isin(dataset.row_numbers, odd))), decisions


def ending_zeros(dataset: Dataset, coding: Coding) -> int:
    """For scoring, which keeps them: how many of the latest rows are 0, where no earlier one is."""
    if coding.time_index is None or dataset.task is not Task.REGRESSION:
        return 0
    times = coding.numbers(coding.time_index, dataset.inputs)
    is_zero = dataset.targets[0].numbers == 0
    is_later = times > times[~is_zero].max(initial=-np.inf)
    return int(is_zero.sum()) if np.array_equal(is_zero, is_later) else 0


def settle_duplicates(dataset: Dataset, options: TrainOptions) -> tuple[Dataset, Decision[Duplicates] | None]:
    hashes = hash_rows([*dataset.columns, *filter(None, [dataset.subjects])])
    count = int(np.count_nonzero(np.diff(np.sort(hashes)) == 0))
    if not count:
        return dataset, None
    are_left_out = (options.duplicates or options.traits.duplicates) == "ignore"
    evidence = AS_ASKED if options.duplicates else f"as recipe {options.recipe} does"
    decision = Decision(Duplicates(count, are_left_out), evidence, "duplicates")
    return (dataset.take(np.sort(first_rows(hashes))) if are_left_out else dataset), decision


def _omits_outliers(options: TrainOptions) -> bool:
    return options.outliers == "omit" and not options.traits.needs_clean_numbers
