"""Which columns are inputs, which are targets, and why the rest are left out."""

from dataclasses import dataclass, replace
from enum import StrEnum

from xlnn.columns.dataset import Kind, Series
from xlnn.columns.kinds import kind_of, labelled_series, series_of
from xlnn.columns.reading import Reading
from xlnn.columns.rules import with_targets_only
from xlnn.columns.unsuitable import (
    ROW_NUMBER,
    is_named_like_an_id,
    prediction_columns,
    side_columns,
    why_unsuitable,
)
from xlnn.errors import DataError, OptionError
from xlnn.options import TrainOptions
from xlnn.tables.cells import Column
from xlnn.tables.meaning import Sort
from xlnn.tables.table import Table

EMPTY, PREDICTIONS, GROUPS = "empty", "earlier predictions", "the groups to hold out"
IGNORED, NOT_CHOSEN, SIDE_NOTE = "ignored", "not chosen as an input", "a note beside the table"


class Role(StrEnum):
    INPUT = "input"
    TARGET = "target"
    IGNORE = "ignore"


@dataclass(frozen=True, eq=False)
class Finding:
    """What a column is, and the role that it has unless the user says otherwise."""

    name: str
    kind: Kind
    role: Role
    reason: str = ""
    """Why it is left out, such as "an ID"."""
    problem: str = ""
    """The refusal that using the column would bring."""
    series: Series | None = None
    """None if there is a problem."""


def survey(table: Table, options: TrainOptions) -> tuple[Finding, ...]:
    """A finding for each named column, in order. A bad cell gives its column a `problem`."""
    try:
        used = rows_with_targets(table, options)
    except DataError:  # the target is blank throughout, and the user has yet to choose another
        used = table
    return survey_rows(used, table, options)


def rows_with_targets(table: Table, options: TrainOptions) -> Table:
    readings = [Reading(table, column) for column in target_columns(table, options)]
    blanks = [
        each.where(Sort.BLANK) if kind_of(each) is Kind.CATEGORY else each.missing() for each in readings
    ]
    return with_targets_only(table, blanks, [each.column.name for each in readings])


def survey_rows(table: Table, whole: Table, options: TrainOptions) -> tuple[Finding, ...]:
    """As `survey`, where `table` has the rows of `whole` that have a target."""
    targets = {column.name for column in target_columns(whole, options)}
    chosen, ignored, labelled, groups = (
        {table.column(name).name for name in names}
        for names in (options.input, options.ignore, options.category, filter(None, [options.holdout_by]))
    )
    _check_one_role(targets, chosen, ignored, groups)
    predictions, side_notes = prediction_columns(table), side_columns(whole)
    findings = []
    for column in (column for column in table.columns if column.name):
        name, finding = column.name, _examine(Reading(table, column), column.name in labelled)
        if name in targets:
            finding = replace(finding, role=Role.TARGET)
        elif name in ignored or (chosen and name not in chosen):
            finding = _left_out(finding, IGNORED if name in ignored else NOT_CHOSEN)
        elif _is_empty(finding):
            finding = _left_out(finding, EMPTY)
        elif not chosen and name in predictions:
            finding = _left_out(finding, PREDICTIONS)
        elif not chosen and name in side_notes:
            finding = _left_out(finding, SIDE_NOTE)
        elif not chosen and name in groups and finding.kind is not Kind.DATE:
            finding = _left_out(finding, GROUPS)
        elif not chosen and name not in labelled and finding.series:
            finding = _left_out(finding, why_unsuitable(finding.series, whole))
        findings.append(finding)
    return _with_some_input(findings)


def target_columns(table: Table, options: TrainOptions) -> list[Column]:
    """The targets in the order given, or else the last column that could be one."""
    if options.target:
        return list(dict.fromkeys(map(table.column, options.target)))
    spoken_for = {table.column(name).name for name in (*options.ignore, options.holdout_by) if name}
    spoken_for |= {"", *prediction_columns(table), *side_columns(table)}
    for column in reversed(table.columns):
        if column.name not in spoken_for:
            return [column]
    raise DataError(f"{table.origin} has no column left to predict. Name one with --target.")


def _examine(reading: Reading, is_labelled: bool) -> Finding:
    kind = Kind.CATEGORY if is_labelled or _has_lettered_ids(reading) else kind_of(reading)
    try:
        series = labelled_series(reading) if is_labelled else series_of(reading, kind)
    except DataError as error:
        return Finding(reading.column.name, kind, Role.INPUT, problem=str(error))
    return Finding(reading.column.name, kind, Role.INPUT, series=series)


def _has_lettered_ids(reading: Reading) -> bool:
    """Such as 14, 15 and 15A, where 15A is no stray word."""
    words = reading.texts(Sort.WORD) if is_named_like_an_id(reading.column.name) else []
    return bool(words) and all(any(map(str.isdigit, word)) for word in words)


def _is_empty(finding: Finding) -> bool:
    return finding.series is not None and not len(finding.series.known)


def _left_out(finding: Finding, reason: str | None) -> Finding:
    return replace(finding, role=Role.IGNORE, reason=reason) if reason else finding


def _with_some_input(findings: list[Finding]) -> tuple[Finding, ...]:
    """Numbers that count from 1 are an input after all if there is no other."""
    if any(finding.role is Role.INPUT for finding in findings):
        return tuple(findings)
    return tuple(
        replace(finding, role=Role.INPUT, reason="") if finding.reason == ROW_NUMBER else finding
        for finding in findings
    )


def _check_one_role(targets: set[str], chosen: set[str], ignored: set[str], groups: set[str]) -> None:
    for names, both, remedy in (
        (targets & chosen, "the target and an input", "Drop it from --input, or name another --target."),
        (targets & ignored, "the target and ignored", "Drop it from --ignore, or name another --target."),
        (targets & groups, "the target and --holdout-by", "Hold out by another column."),
        (chosen & ignored, "an input and ignored", "Drop it from --input or from --ignore."),
    ):
        if names:
            raise OptionError(f"{min(names)} cannot be both {both}. {remedy}")
