"""Reading a table by the columns of a trained network: as files are read, or as formulas read cells."""

import datetime as dt
import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Floats, Mask, filled_down
from xlnn.errors import DataError, OptionError
from xlnn.messages import Message, Option, counted, listed
from xlnn.model import CategoryColumn, Coding, Dataset, InputColumn, Kind, NumberColumn, Series, TargetColumn
from xlnn.options import TrainOptions
from xlnn.plan.labels import category_of
from xlnn.plan.parsing import DATE_ORDERS, LARGEST_NUMBER, ColumnParser, either
from xlnn.plan.qualified import Qualifier
from xlnn.plan.set_aside import with_targets_only
from xlnn.plan.targets import check_two_class_options
from xlnn.plan.time_readings import runs_on
from xlnn.plan.words import unit_in
from xlnn.tables import (
    MISSING_WORDS,
    Cell,
    CellType,
    Column,
    Convention,
    Moment,
    Table,
    column_of,
    loose_key,
    may_multiply,
    meaning_of,
    serial,
    starts_month,
)
from xlnn.values import (
    DAYS_BEFORE_1904,
    LAST_SERIAL,
    ErrorValue,
    Label,
    Value,
    as_text,
    formula_key,
    match_key,
)

_POSSIBLE_SERIALS = range(10_000, 80_000)
_LONG_YEAR = re.compile(r"\d{4}")
_CENTURY_DAYS = 36_525
_TARGET_CELLS = (CellType.NUMBER, CellType.DASH, CellType.LOGICAL)


def read_inputs(table: Table, coding: Coding, as_formulas: bool = False) -> tuple[Series, ...]:
    """A series for each of the network's inputs, with every row. A cell that does not fit is `unusable`.

    With `as_formulas`, no text is converted: the cells count as they do for NNPREDICT.
    """
    _check_has_columns(table, coding.inputs)
    read = _as_formulas_read if as_formulas else _as_python_reads
    inputs = [read(table, column) for column in coding.inputs]
    for index, part in coding.date_parts.items():
        inputs[index] = replace(inputs[index], date_part=part)
    return tuple(inputs if as_formulas else _with_years_filled(inputs, coding))


def _with_years_filled(inputs: list[Series], coding: Coding) -> list[Series]:
    """A year that is typed only beside its first month holds for the months under it."""
    index = coding.time_index
    if index is None or len(coding.time_columns) < 2 or coding.inputs[index].had_blanks:
        return inputs
    typed = inputs[index]
    filled = [*inputs[:index], replace(typed, numbers=filled_down(typed.numbers)), *inputs[index + 1 :]]
    return filled if runs_on(coding.numbers(index, filled), typed) else inputs


def converted_cells(table: Table, coding: Coding) -> list[str]:
    """The addresses of the cells, such as the text $1,200 or a merged cell, that only Python reads."""
    _check_has_columns(table, coding.inputs)
    addresses: list[str] = []
    for trained in coding.inputs:
        column = table.column(trained.name)
        formulas_miss = _does_not_fit(_as_formulas_read(table, trained), trained) | table.covered(column)
        python_misses = _does_not_fit(_as_python_reads(table, trained), trained)
        addresses += (
            table.address(row, column) for row in np.flatnonzero(formulas_miss & ~python_misses).tolist()
        )
    return addresses


def read_dataset(table: Table, coding: Coding) -> Dataset:
    """The rows with a known target, to score the network on. A row with an unusable input is marked."""
    return _answered_rows(table, coding)[1]


def read_to_resume(table: Table, coding: Coding, options: TrainOptions) -> tuple[Dataset, dict[str, int]]:
    """The rows to train the network further on, and by input how many have a blank or label that is new.

    An unusable input or a new class is refused.
    """
    table, dataset = _answered_rows(table, coding)
    check_same_columns(coding, options)
    check_two_class_options(coding.task, options)
    unknown_rows = {}
    for series, trained in zip(dataset.inputs, coding.inputs, strict=True):
        _refuse_unusable(_parser_for(table, trained), series)
        is_new = _does_not_fit(series, trained)
        if not trained.had_blanks:
            is_new = is_new | np.isnan(series.numbers)
        takes_any_label = isinstance(trained, CategoryColumn) and trained.has_other
        if is_new.any() and not takes_any_label:
            unknown_rows[series.name] = int(is_new.sum())
    inputs = tuple(replace(series, unusable=None) for series in dataset.inputs)
    pairs = zip(dataset.targets, coding.targets, strict=True)
    targets = tuple(_in_saved_classes(table, series, trained) for series, trained in pairs)
    return replace(dataset, inputs=inputs, targets=targets), unknown_rows


def check_same_columns(coding: Coding, options: TrainOptions) -> None:
    """Refuse options that would give a saved network other columns."""

    def keys(names: Sequence[str]) -> set[str]:
        return set(map(match_key, names))

    inputs = keys(coding.input_names)
    targets = keys(coding.target_names)
    amounts = keys([column.name for column in coding.number_columns.values()])
    positives = {match_key(target.labels[-1]) for target in coding.targets if target.labels}
    for name, differs in (
        ("target", options.target and keys(options.target) != targets),
        ("input", options.input and keys(options.input) != inputs),
        ("ignore", keys(options.ignore) & (inputs | targets)),
        ("keep", keys(options.keep) - inputs),
        ("category", keys(options.category) & amounts),
        ("amount", keys(options.amount) & (inputs - amounts)),
        ("task", options.task and (options.task == "regression") == bool(positives)),
        ("positive", options.positive and positives and {match_key(options.positive)} != positives),
    ):
        if differs:
            raise OptionError(
                Option(name),
                " would change the saved network's columns, which ",
                Option("resume"),
                " keeps. Drop one of the two.",
            )


def _answered_rows(table: Table, coding: Coding) -> tuple[Table, Dataset]:
    _check_has_columns(table, (*coding.inputs, *coding.targets))
    blanks = [np.isnan(_target(table, trained, coding).numbers) for trained in coding.targets]
    table = with_targets_only(table, blanks, coding.target_names)
    targets = tuple(_target(table, trained, coding) for trained in coding.targets)
    return table, Dataset(read_inputs(table, coding), targets, coding.task, table.row_numbers)


def _check_has_columns(table: Table, columns: Sequence[InputColumn | TargetColumn]) -> None:
    found = [table.find(trained.name) for trained in columns]
    for column in filter(None, found):
        table.check_named_once(column)
    # A network that has both d and D finds one column for the two, if the table has only one.
    missing = [
        trained.name
        for trained, column in zip(columns, found, strict=True)
        if not column or (column.name != trained.name and found.count(column) > 1)
    ]
    if missing:
        raise DataError(
            f"{table.origin} lacks {counted(len(missing), 'column')} that the network needs: "
            f"{listed(missing, most=12)}. Its header in row {table.header_number or 1} has "
            f"{listed([name for name in table.names if name], most=12)}. Add or rename columns."
        )


def _parser_for(table: Table, trained: InputColumn | TargetColumn) -> ColumnParser:
    """A parser that goes by what training found, so that no row depends on the rows beside it."""
    parser = ColumnParser.named(table, trained.name)
    parser.unit = "" if isinstance(trained, CategoryColumn) else trained.unit
    if trained.kind is Kind.NUMBER:
        parser.unit = parser.unit or unit_in(trained.name)
    parser.has_dotted_times = trained.kind is Kind.NUMBER and not parser.unit
    parser.qualifiers = _qualifiers_for(trained)
    if isinstance(trained, NumberColumn):
        parser.date_order = DATE_ORDERS.get(trained.date_order)
        parser.has_dotted_times &= trained.low >= 0 and trained.high <= 1
        parser.typical = abs(trained.typical) if parser.unit else 0
        known = (trained.low, trained.typical, trained.high)
        parser.is_monthly = trained.high > trained.low + 365 and all(map(starts_month, known))
    return parser


def _qualifiers_for(trained: InputColumn | TargetColumn) -> list[Qualifier]:
    """Where the amounts were small, or had a unit, 5K is more likely a mistake than 5,000."""
    if isinstance(trained, CategoryColumn) or trained.kind is not Kind.NUMBER or trained.unit:
        return []
    is_small = isinstance(trained, NumberColumn) and max(-trained.low, trained.high) < 1_000
    may_be_unit = bool(may_multiply(unit_in(trained.name)))
    return [Qualifier.FLAG, Qualifier.LIMIT] if is_small or may_be_unit else list(Qualifier)


def _target(table: Table, trained: TargetColumn, coding: Coding) -> Series:
    """Words that mean a blank in every input, as those of the option `missing` do, mean one here too."""
    parser = _parser_for(table, trained)
    if trained.labels:
        series = _labels(parser, trained.name, trained.labels)
    else:
        amounts = parser.serials() if trained.kind is Kind.DATE else parser.amounts(_TARGET_CELLS)
        series = _marked(parser, trained, amounts)
    shared = set.intersection(*(set(column.missing) for column in coding.inputs))
    marks: set[Label] = {mark for mark in shared if isinstance(mark, str)} | MISSING_WORDS
    marks -= {*trained.labels, *map(formula_key, trained.labels)}
    series = _with_texts(series, parser.column, marks, (), loose_key)
    _refuse_unusable(parser, series)
    return replace(series, unusable=None)


def _refuse_unusable(parser: ColumnParser, series: Series) -> None:
    if series.unusable is not None and series.unusable.any():
        unit = f" in {parser.unit}" if parser.unit else ""
        remedy = "Correct or clear the cell."
        if parser.where(CellType.DASH)[series.unusable.argmax()]:
            remedy = Message("Say what it means with ", either("dash", "zero", "blank"))
        raise parser.refusal(
            series.unusable, f"but the network needs a {series.kind}{unit} for {series.name}. ", remedy
        )


def _does_not_fit(series: Series, trained: InputColumn) -> Mask:
    misfits = np.zeros(len(series.numbers), bool) if series.unusable is None else series.unusable
    if isinstance(trained, CategoryColumn):
        return misfits | (series.indices_in(trained.labels) < 0)
    return misfits


def _in_saved_classes(table: Table, series: Series, trained: TargetColumn) -> Series:
    if not trained.labels:
        return series
    indices = series.indices_in(trained.labels)
    if (indices < 0).any():
        raise ColumnParser.named(table, trained.name).refusal(
            indices < 0,
            "a class that the saved network does not have. Train a new network, without ",
            Option("resume"),
            ".",
        )
    return replace(series, numbers=indices, labels=trained.labels)


def _as_python_reads(table: Table, trained: InputColumn) -> Series:
    parser = _parser_for(table, trained)
    if isinstance(trained, CategoryColumn):
        series = _labels(parser, trained.name, trained.labels)
    else:
        series = _marked(parser, trained, _amounts(parser, trained))
    return _with_stored_texts(series, parser.column, trained, loose_key)


def _amounts(parser: ColumnParser, trained: NumberColumn) -> Floats:
    if trained.kind is Kind.DATE:
        serials = parser.serials()
        # After Dec-29, Jan-30 is not in 1930.
        has_short_year = parser.where_text(CellType.DATE, lambda text: not _LONG_YEAR.search(text))
        return serials + _CENTURY_DAYS * (has_short_year & (serials < trained.low - _CENTURY_DAYS / 2))
    if trained.kind is Kind.LOGICAL:
        return parser.amounts((CellType.NUMBER, CellType.LOGICAL))
    # Training may have seen TRUE and FALSE as 1 and 0, or dates as bare serial numbers.
    cell_types = [CellType.NUMBER, CellType.DASH]
    if (trained.low, trained.high) == (0, 1):
        cell_types.append(CellType.LOGICAL)
    if int(trained.low) in _POSSIBLE_SERIALS and int(trained.high) in _POSSIBLE_SERIALS:
        cell_types.append(CellType.DATE)
    return parser.amounts(cell_types)


def _marked(parser: ColumnParser, trained: NumberColumn | TargetColumn, amounts: Floats) -> Series:
    """The amounts as a series in which those that do not fit its kind are unusable."""
    if trained.kind is Kind.DATE:
        fits = np.abs(amounts) < LAST_SERIAL
    elif trained.kind is Kind.LOGICAL:
        fits = np.isin(amounts, (0, 1))
    else:
        fits = np.abs(amounts) <= LARGEST_NUMBER
    return _series(trained, amounts, ~fits & ~parser.missing())


def _series(trained: NumberColumn | TargetColumn, amounts: Floats, unusable: Mask) -> Series:
    numbers = np.where(unusable, np.nan, amounts) if unusable.any() else amounts
    return Series(trained.name, trained.kind, numbers, unusable=unusable)


def _labels(parser: ColumnParser, name: str, known: Sequence[Label]) -> Series:
    """Match by spelling, or failing that by value, so 1,0 finds 1, and 7 finds 007 after Excel has had it."""
    by_key = {loose_key(label): label for label in known}
    by_value = labels_by_value(known)
    cell_types = {meaning_of(label).type for label in known if not isinstance(label, float)}
    if cell_types & {CellType.NUMBER, CellType.LOGICAL} and not np.isnan(parser.column.numbers).all():
        parser = ColumnParser(parser.table, _as_written(parser))
        parser.unit = ""
    labels: list[Label | None] = []
    for label, meaning in zip(parser.labels(), parser.meanings, strict=True):
        matches = {by_value[amount] for amount in map(meaning.under, Convention) if amount in by_value}
        is_blank = meaning.type is CellType.MISSING and CellType.WORD not in cell_types
        if loose_key(label) in by_key:
            labels.append(by_key[loose_key(label)])
        elif len(matches) == 1:
            labels.append(matches.pop())
        elif is_blank or meaning.type is CellType.ERROR:
            labels.append(None)
        else:
            labels.append(label)
    return replace(category_of(parser.column, labels), name=name, unusable=parser.where(CellType.ERROR))


def labels_by_value(labels: Sequence[Label]) -> dict[float, Label]:
    """The labels that are the only one with their value."""
    found: dict[float, list[Label]] = {}
    for label in labels:
        found.setdefault(meaning_of(label).american, []).append(label)
    return {amount: alike[0] for amount, alike in found.items() if len(alike) == 1 and not math.isnan(amount)}


def _as_written(parser: ColumnParser) -> Column:
    """The column with its numbers as text, spelled as in the file."""
    column = parser.column
    index = parser.index
    cells = [row[index] for row in parser.table.rows()] if parser.table.reread else column.cells()
    texts = [as_text(cell) if isinstance(cell, float) else cell for cell in cells]
    return column_of(column.name, column.number, texts)


def _as_formulas_read(table: Table, trained: InputColumn) -> Series:
    column = ColumnParser.named(table, trained.name).column
    shift = DAYS_BEFORE_1904 if table.origin.from_1904 else 0
    values = [_value_in(cell, shift) for cell in column.others]
    if isinstance(trained, CategoryColumn):
        errors = column.where([isinstance(value, ErrorValue) for value in values])
        by_key = {formula_key(label): label for label in trained.labels}
        labels = [
            None if value is None or isinstance(value, ErrorValue) else by_key.get(formula_key(value), value)
            for value in values
        ]
        series = replace(category_of(column, labels, match_key), name=trained.name, unusable=errors)
    else:
        wanted = bool | float if trained.kind is Kind.LOGICAL else float
        amounts = column.filled([float(value) if isinstance(value, wanted) else math.nan for value in values])
        fits = np.isin(amounts, (0, 1)) if trained.kind is Kind.LOGICAL else np.isfinite(amounts)
        is_filled = ~np.isnan(column.numbers) | column.where([value is not None for value in values])
        series = _series(
            trained, amounts + shift if trained.kind is Kind.DATE else amounts, is_filled & ~fits
        )
    return _with_stored_texts(series, column, trained, formula_key)


def _value_in(cell: Cell, shift: int) -> Value:
    """What a formula finds in the cell. Not every kind of white space is a blank to it."""
    if isinstance(cell, Moment):
        return serial(cell) - shift if isinstance(cell, dt.date) else serial(cell)
    return None if isinstance(cell, str) and not formula_key(cell) else cell


def _with_stored_texts(
    series: Series, column: Column, trained: InputColumn, key: Callable[[Value], str]
) -> Series:
    """The series with the trained column's marks for a blank, and its other spellings, read as they say."""
    spellings: Collection[tuple[str, float]] = trained.spellings
    if isinstance(trained, CategoryColumn) and spellings:  # they give indices among the trained labels
        labels = {match_key(label): label for label in (*series.labels, *trained.labels)}
        index_of = {label_key: index for index, label_key in enumerate(labels)}
        spellings = [(text, index_of[match_key(trained.value_of(index))]) for text, index in spellings]
        series = replace(series, labels=tuple(labels.values()))
    return _with_texts(series, column, trained.missing, spellings, key)


def _with_texts(
    series: Series,
    column: Column,
    blanks: Collection[Label],
    spellings: Collection[tuple[str, float]],
    key: Callable[[Value], str],
) -> Series:
    """The series with some marks read as blanks, and some texts as these numbers."""
    if not blanks and not spellings:
        return series
    number_of = {key(text): number for text, number in spellings} | {key(mark): math.nan for mark in blanks}
    keys = [key(cell) if isinstance(cell, str) else None for cell in column.others]
    codes = [mark for mark in blanks if isinstance(mark, float)]
    is_code = np.isin(column.numbers if series.kind is Kind.CATEGORY else series.numbers, codes)
    is_stored = column.where([cell_key in number_of for cell_key in keys]) | is_code
    if not is_stored.any():
        return series
    by_code = [number_of.get(cell_key or "", math.nan) for cell_key in keys]
    meant = np.append(by_code, math.nan)[column.codes]
    unusable = None if series.unusable is None else series.unusable & ~is_stored
    return replace(series, numbers=np.where(is_stored, meant, series.numbers), unusable=unusable)
