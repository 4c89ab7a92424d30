"""Reading a table by the columns of a network that has been trained."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Mask
from xlnn.columns import rules
from xlnn.columns.coding import Coding, InputColumn, TargetColumn, places_among
from xlnn.columns.dataset import Dataset, Kind, Series
from xlnn.columns.kinds import kind_of, series_of
from xlnn.columns.known_series import lenient_series, strict_series
from xlnn.columns.reading import Reading
from xlnn.columns.targets import check_two_class_options
from xlnn.errors import DataError, OptionError
from xlnn.options import TrainOptions
from xlnn.tables.meaning import Sort
from xlnn.tables.table import Table
from xlnn.values import match_key
from xlnn.wording import counted, listed


def read_inputs(table: Table, coding: Coding, as_formulas: bool = False) -> tuple[Series, ...]:
    """A series for each of the network's inputs, with every row. A cell that does not fit is `unusable`.

    With `as_formulas`, no text is converted: the cells count as they do for NNPREDICT.
    """
    _check_has_columns(table, coding.inputs)
    read = strict_series if as_formulas else lenient_series
    return tuple(read(Reading.named(table, known.name), known) for known in coding.inputs)


def converted_cells(table: Table, coding: Coding) -> list[str]:
    """The addresses of the cells, such as the text $1,200, that Python reads and the formulas would not."""
    _check_has_columns(table, coding.inputs)
    addresses: list[str] = []
    for known in coding.inputs:
        reading = Reading.named(table, known.name)
        lenient, strict = lenient_series(reading, known), strict_series(reading, known)
        rows = np.flatnonzero(_does_not_fit(strict, known) & ~_does_not_fit(lenient, known))
        addresses += (table.address(row, reading.column) for row in rows.tolist())
    return addresses


def read_dataset(table: Table, coding: Coding, resume: TrainOptions | None = None) -> Dataset:
    """The rows with a known target: to score the network on, or with `resume` to train it further.

    For scoring, a row with an unusable input is marked. Training refuses it, and any new class.
    """
    _check_has_columns(table, (*coding.inputs, *coding.targets))
    blanks = [np.isnan(_target(table, known).numbers) for known in coding.targets]
    table = rules.with_targets_only(table, blanks, coding.target_names)
    targets = tuple(_target(table, known) for known in coding.targets)
    dataset = Dataset(read_inputs(table, coding), targets, coding.task, table.row_numbers, notes=table.notes)
    return _to_resume(table, dataset, coding, resume) if resume else dataset


def _check_has_columns(table: Table, columns: Sequence[InputColumn | TargetColumn]) -> None:
    if missing := [column.name for column in columns if not table.find(column.name)]:
        raise DataError(
            f"{table.origin} lacks {counted(len(missing), 'column')} that the network needs: "
            f"{listed(missing, most=50)}. Its header in row {table.header_number or 1} has "
            f"{listed([name for name in table.names if name], most=12)}. Add or rename columns."
        )


def _target(table: Table, known: TargetColumn) -> Series:
    reading = Reading.named(table, known.name)
    like_an_input = InputColumn(
        known.name, known.kind, typical=0, low=0, high=1, had_blanks=False, labels=known.labels
    )
    series = lenient_series(reading, like_an_input)
    _refuse_unusable(reading, series)
    return replace(series, unusable=None)


def _refuse_unusable(reading: Reading, series: Series) -> None:
    if series.unusable is not None and series.unusable.any():
        is_dash = reading.where(Sort.DASH)[series.unusable.argmax()]
        remedy = (
            "Say what it means with --dash zero or --dash blank." if is_dash else "Correct or clear the cell."
        )
        raise reading.refusal(
            series.unusable, f"but the network needs a {series.kind} for {series.name}. {remedy}"
        )


def _does_not_fit(series: Series, known: InputColumn) -> Mask:
    unknown = places_among(known.labels, series) < 0 if known.labels else np.zeros(len(series.numbers), bool)
    return unknown if series.unusable is None else unknown | series.unusable


def _to_resume(table: Table, dataset: Dataset, coding: Coding, options: TrainOptions) -> Dataset:
    _check_same_columns(coding, options)
    check_two_class_options(coding.task, options)
    for series, known in zip(dataset.inputs, coding.inputs, strict=True):
        _refuse_unusable(Reading.named(table, known.name), series)
        is_new = _does_not_fit(series, known) | (np.isnan(series.numbers) & (not known.had_blanks))
        if new := int(is_new.sum()):
            dataset = dataset.noting(
                f"Used a typical value for {series.name} in {counted(new, 'row')} with a blank or label "
                "that the saved network does not know."
            )
    targets = tuple(
        _in_saved_classes(table, *pair) for pair in zip(dataset.targets, coding.targets, strict=True)
    )
    groups = None
    if options.holdout_by:
        reading = Reading.named(table, options.holdout_by)
        groups = series_of(reading, kind_of(reading))
    inputs = tuple(replace(series, unusable=None) for series in dataset.inputs)
    dataset = replace(dataset, inputs=inputs, targets=targets, holdout_by=groups)
    return rules.settle_duplicates(dataset, options)


def _in_saved_classes(table: Table, series: Series, known: TargetColumn) -> Series:
    if known.kind is not Kind.CATEGORY:
        return series
    places = places_among(known.labels, series)
    if (places < 0).any():
        raise Reading.named(table, known.name).refusal(
            places < 0, "a class that the saved network does not have. Train a new network, without --resume."
        )
    return replace(series, numbers=places, labels=known.labels)


def _check_same_columns(coding: Coding, options: TrainOptions) -> None:
    def keys(names: Sequence[str]) -> set[str]:
        return set(map(match_key, names))

    inputs, targets = (keys([each.name for each in columns]) for columns in (coding.inputs, coding.targets))
    amounts = keys([column.name for column in coding.inputs if not column.labels])
    positives = {match_key(target.labels[-1]) for target in coding.targets if target.labels}
    for flag, differs in (
        ("--target", options.target and keys(options.target) != targets),
        ("--input", options.input and keys(options.input) != inputs),
        ("--ignore", keys(options.ignore) & (inputs | targets)),
        ("--category", keys(options.category) & amounts),
        ("--task", options.task and (options.task == "regression") == bool(positives)),
        ("--positive", options.positive and positives and {match_key(options.positive)} != positives),
    ):
        if differs:
            raise OptionError(
                f"{flag} would change the saved network's columns, which --resume keeps. Drop one of the two."
            )
