"""Each column's kind and role: which are inputs, which are targets, and why the rest are left out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from xlnn.arrays import renumber
from xlnn.errors import DataError, OptionError
from xlnn.messages import Option
from xlnn.model import Kind, Series
from xlnn.options import TrainOptions
from xlnn.plan import words
from xlnn.plan.decision import AS_ASKED, Decision
from xlnn.plan.kinds import kind_of
from xlnn.plan.labels import as_category
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.people import holds_people
from xlnn.plan.rare_labels import has_only_rare_labels
from xlnn.plan.series import labelled_series, series_of, target_parser
from xlnn.plan.set_aside import with_targets_only
from xlnn.plan.subjects import (
    FEWEST_SUBJECTS,
    Structure,
    are_rare,
    is_subject,
    main_subject,
    names_subjects,
    why_codes,
)
from xlnn.plan.time_columns import numbered_series, repeating_the_time, time_columns
from xlnn.plan.timeline import series_keys
from xlnn.plan.unsuitable import Exclusion, prediction_columns, side_columns, why_unsuitable
from xlnn.tables import CellType, Column, Table
from xlnn.values import has_digits


class Role(StrEnum):
    INPUT = "input"
    TIME = "time"
    """The table's time, or the month, quarter or week that goes with that year. It is an input too."""
    TARGET = "target"
    IGNORE = "ignore"


_FEWEST_ROWS_FOR_STRUCTURE = 5
_SAMPLE_ROWS = 20_000
_MOST_DATES_A_RECORD = 1.05
_USABLE = Decision(Role.INPUT, "nothing speaks against it", "ignore")


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """What a column is, and its role. The evidence for leaving it out is an `Exclusion`."""

    name: str
    kind: Decision[Kind]
    role: Decision[Role] = _USABLE
    series: Series | None = None
    """None if there is a problem."""
    problem: str = ""
    """The refusal that using the column would bring."""
    unsuitable: Exclusion | None = None
    """What its contents say against it as an input, even if the user has made it one."""
    is_question: bool = False
    """Whether the user must say if it is to be used. It is left out until then."""
    is_series: bool = False
    """Whether its labels tell the series of a panel apart."""

    @property
    def is_input(self) -> bool:
        return self.role.value in (Role.INPUT, Role.TIME)

    @property
    def is_time(self) -> bool:
        return self.role.value is Role.TIME

    @property
    def holds_codes(self) -> bool:
        """Whether its numbers were taken for labels, without the user's saying so."""
        return self.kind.option == "amount"

    @property
    def exclusion(self) -> Exclusion | None:
        return self.role.evidence if isinstance(self.role.evidence, Exclusion) else None

    def left_out(self, reason: Exclusion | None) -> Self:
        return replace(self, role=Decision(Role.IGNORE, reason, reason.option)) if reason else self


@dataclass(frozen=True)
class _Asked:
    """The names of the columns that the options give a role, as the table spells them."""

    targets: set[str]
    inputs: set[str]
    ignored: set[str]
    kept: set[str]
    categories: set[str]
    amounts: set[str]
    directed: set[str]
    groups: set[str]

    @classmethod
    def of(cls, table: Table, whole: Table, options: TrainOptions) -> Self:
        def spelled(names: Iterable[str | None]) -> set[str]:
            return {table.column(name).name for name in names if name}

        return cls(
            targets={column.name for column in target_columns(whole, options)},
            inputs=spelled(options.input),
            ignored=_with_namesakes(table, options.ignore),
            kept=spelled(options.keep + options.directed),
            categories=spelled(options.category),
            amounts=spelled(options.amount + options.directed),
            directed=spelled(options.directed),
            groups=spelled([options.holdout_column]),
        )

    @property
    def wanted(self) -> set[str]:
        """Those to use, whatever speaks against them."""
        return self.inputs | self.kept | self.categories | self.amounts

    def __post_init__(self) -> None:
        another_target = "Give it one role, or name another target."
        for names, both, remedy in (
            (self.targets & (self.inputs | self.kept), "the target and an input", another_target),
            (self.targets & self.ignored, "the target and ignored", another_target),
            (
                self.targets & self.groups,
                "the target and the column to hold out by",
                "Hold out by another column.",
            ),
            ((self.inputs | self.kept) & self.ignored, "an input and ignored", "Give it one role."),
            (
                self.categories & self.directed,
                "labels and rising or falling",
                "Labels have no order. Choose one.",
            ),
            (self.categories & self.amounts, "a category and an amount", "Choose one."),
        ):
            if names:
                raise OptionError(f"{min(names)} cannot be both {both}. ", remedy, column=min(names))


def survey(table: Table, options: TrainOptions) -> tuple[ColumnProfile, ...]:
    """A profile for each named column, in order. A bad cell gives its column a `problem`."""
    try:
        used = rows_with_targets(table, options)
    except DataError:  # the target is blank throughout, and the user has yet to choose another
        used = table
    return survey_rows(used, table, options)


def rows_with_targets(table: Table, options: TrainOptions) -> Table:
    parsers = [target_parser(table, column, options) for column in target_columns(table, options)]
    blanks = [
        parser.where(CellType.BLANK) if kind_of(parser) is Kind.CATEGORY else parser.missing()
        for parser in parsers
    ]
    return with_targets_only(table, blanks, [parser.column.name for parser in parsers])


def survey_rows(table: Table, whole: Table, options: TrainOptions) -> tuple[ColumnProfile, ...]:
    """As `survey`, where `table` has the rows of `whole` that have a target."""
    asked = _Asked.of(table, whole, options)
    no_data = dict.fromkeys(side_columns(whole), Exclusion.SIDE_NOTE)
    no_data |= dict.fromkeys(prediction_columns(table), Exclusion.PREDICTIONS)
    profiles = []
    for column in table.columns:
        is_category = column.name in asked.categories
        if column.name in asked.targets:
            role = Decision(Role.TARGET, AS_ASKED if options.target else "it is the last column", "target")
            profiles.append(replace(_examine(target_parser(table, column, options), is_category), role=role))
        elif column.name:
            profile = _judged(_examine(ColumnParser(table, column), is_category), whole)
            profiles.append(profile.left_out(_why_left_out(profile, asked, no_data.get(column.name))))
    profiles = _with_time(profiles, options, asked)
    profiles = _with_structure(profiles, whole, options, asked)
    subjects = subject_among(profiles)
    return _with_some_input([_judged_by_rarity(profile, subjects, asked) for profile in profiles])


def default_holdout(profiles: Collection[ColumnProfile]) -> Series | None:
    """A subject, or else the table's time. The time also keeps whole a subject with one date, as an order."""
    subject = subject_among(profiles)
    columns = [profile.series for profile in profiles if profile.series and profile.is_time]
    if not columns:
        return subject
    time = max(columns, key=lambda series: series.leads_time)
    if not subject:
        return time
    pairs = renumber(subject.numbers, *(series.numbers for series in columns))
    is_dated_once = pairs.max() + 1 <= _MOST_DATES_A_RECORD * len(np.unique(subject.numbers))
    return time if is_dated_once else subject


def subject_among(profiles: Iterable[ColumnProfile]) -> Series | None:
    """The column whose labels are held out whole by default. One that the user made an input is not."""
    return main_subject(
        [
            as_category(profile.series)
            for profile in profiles
            if profile.series and profile.unsuitable is Exclusion.SUBJECT and profile.exclusion
        ]
    )


def target_columns(table: Table, options: TrainOptions) -> list[Column]:
    """The targets in the order given, or else the last column that could be one."""
    if options.target:
        return list(dict.fromkeys(map(table.column, options.target)))
    spoken_for = _with_namesakes(table, [*options.ignore, options.holdout_column])
    spoken_for |= {"", *prediction_columns(table), *side_columns(table)}
    for column in reversed(table.columns):
        if column.name not in spoken_for:
            return [column]
    raise DataError(f"{table.origin} has no column left to predict. Name one with ", Option("target"), ".")


def _with_namesakes(table: Table, names: Iterable[str | None]) -> set[str]:
    return {column.name for name in names if name for column in table.namesakes(table.column(name))}


def _examine(parser: ColumnParser, is_category: bool) -> ColumnProfile:
    if is_category:
        kind = Decision(Kind.CATEGORY, AS_ASKED, "category")
    elif _has_lettered_ids(parser):
        kind = Decision(Kind.CATEGORY, "it holds IDs with letters", None)
    else:
        kind = Decision(kind_of(parser), "most of its cells are such", "category")
    try:
        series = labelled_series(parser) if is_category else series_of(parser, kind.value)
    except DataError as error:
        return ColumnProfile(parser.column.name, kind, problem=error.message)
    return ColumnProfile(parser.column.name, kind, series=series)


def _has_lettered_ids(parser: ColumnParser) -> bool:
    """Such as 14, 15 and 15A, where 15A is no stray word."""
    texts = parser.texts(CellType.WORD) if words.ID.spell(parser.column.name) else []
    return bool(texts) and all(map(has_digits, texts))


def _judged(profile: ColumnProfile, whole: Table) -> ColumnProfile:
    """The profile with what makes it unsuitable by itself."""
    if profile.series is None or _is_empty(profile):
        return profile
    return replace(profile, unsuitable=why_unsuitable(profile.series, whole))


def _with_structure(
    profiles: list[ColumnProfile], whole: Table, options: TrainOptions, asked: _Asked
) -> list[ColumnProfile]:
    """With codes as labels, and without subjects and people. Those are judged beside the other columns."""
    target = next(profile.series for profile in profiles if profile.role.value is Role.TARGET)
    if target is None or len(target.observed) < _FEWEST_ROWS_FOR_STRUCTURE:
        return profiles
    columns = {
        profile: profile.series
        for profile in profiles
        if profile.series and profile.role.value in (Role.INPUT, Role.IGNORE) and not _is_empty(profile)
    }
    times = [profile.series for profile in profiles if profile.series and profile.is_time]
    suitable = [series for profile, series in columns.items() if not profile.unsuitable]
    structure = Structure([*times, *suitable], target)
    keys = _series_names(times, [series for profile, series in columns.items() if profile.is_input])
    judged = {}
    for profile, series in sorted(columns.items(), key=lambda pair: _coarseness(pair[1])):
        is_free = not profile.unsuitable and profile.name not in asked.amounts
        if is_free and (evidence := why_codes(series, structure)):
            series = as_category(series)
            profile = _as_codes(profile, series, evidence, whole, options, asked)
        if series.labels:
            structure.add_labels(series)
            profile = replace(profile, is_series=profile.name in keys)
            profile = _judged_as_labels(profile, series, structure, asked)
        judged[profile.name] = profile
    return [judged.get(profile.name, profile) for profile in profiles]


def _coarseness(series: Series) -> tuple[bool, int]:
    """Labels come first and then the finest numbers, so that a patient is found before that patient's age."""
    return not series.labels, -len(np.unique(series.observed[:_SAMPLE_ROWS]))


def _series_names(times: Sequence[Series], inputs: Sequence[Series]) -> set[str]:
    """The names of the labels that make a regular panel with the table's time."""
    if not times:
        return set()
    periods = renumber(*(series.numbers for series in times)).astype(float)
    return {inputs[index].name for index in series_keys(periods, inputs, times[0]) or ()}


def _as_codes(
    profile: ColumnProfile, labels: Series, evidence: str, whole: Table, options: TrainOptions, asked: _Asked
) -> ColumnProfile:
    if options.traits.needs_clean_numbers:  # it takes no labels, so if brought back they are numbers
        return _unless_asked(profile, Exclusion.IDENTIFIER, asked)
    profile = replace(profile, kind=Decision(Kind.CATEGORY, evidence, "amount"), series=labels)
    return _unless_asked(profile, why_unsuitable(labels, whole), asked)


def _judged_as_labels(
    profile: ColumnProfile, series: Series, structure: Structure, asked: _Asked
) -> ColumnProfile:
    """A series stays an input. Whether to store people's names that matter is for the user to say."""
    if profile.unsuitable is Exclusion.UNREADABLE:
        return profile
    is_left_out = not profile.is_series and is_subject(series, structure)
    if profile.unsuitable or not holds_people(series):
        return _unless_asked(profile, Exclusion.SUBJECT if is_left_out else None, asked)
    matters = structure.matters(series)
    is_settled = are_rare(series) or (names_subjects(series) and not profile.is_series)
    is_question = matters and not is_settled and profile.is_input and profile.name not in asked.wanted
    is_held_out = is_left_out or (matters and len(series.labels) >= FEWEST_SUBJECTS)
    profile = _unless_asked(profile, Exclusion.SUBJECT if is_held_out else Exclusion.PEOPLE, asked)
    return replace(profile, is_question=is_question)


def _unless_asked(profile: ColumnProfile, reason: Exclusion | None, asked: _Asked) -> ColumnProfile:
    """The profile as unsuitable, and left out for that unless the user has given it a role."""
    if reason is None:
        return profile
    is_free = profile.exclusion is profile.unsuitable and profile.name not in asked.wanted
    profile = replace(profile, unsuitable=reason)
    return profile.left_out(reason) if is_free else profile


def _why_left_out(profile: ColumnProfile, asked: _Asked, no_data: Exclusion | None) -> Exclusion | None:
    name = profile.name
    if name in asked.ignored:
        return Exclusion.IGNORED
    if asked.inputs and name not in asked.inputs | asked.kept:
        return Exclusion.NOT_CHOSEN
    if _is_empty(profile):
        return Exclusion.EMPTY
    if asked.inputs or name in asked.kept:
        return None
    if no_data:
        return no_data
    if name in asked.groups and profile.kind.value is not Kind.DATE:
        return Exclusion.GROUPS
    return None if name in asked.wanted else profile.unsuitable


def _with_time(profiles: list[ColumnProfile], options: TrainOptions, asked: _Asked) -> list[ColumnProfile]:
    """With the table's time as an input, whatever it looks like, and without the columns that repeat it."""
    inputs = []
    categories = []
    left_out = []
    for profile in profiles:
        is_one_way = profile.name in asked.directed and not options.time  # a season would go both ways
        if not profile.series or is_one_way:
            continue
        if profile.name in asked.categories:
            if profile.is_input:
                categories.append(profile.series)
        elif profile.is_input:
            inputs.append(profile.series)
        elif profile.exclusion and profile.exclusion in (profile.unsuitable, Exclusion.GROUPS):
            left_out.append(profile.series)
    targets = [profile.series for profile in profiles if profile.series and profile.role.value is Role.TARGET]
    columns = time_columns([*inputs, *categories], left_out, options, targets)
    if not columns or any(series.name in asked.categories for series in columns):
        return profiles
    role = Decision(Role.TIME, AS_ASKED if options.time else "it orders the rows", "time")
    settled = {
        series.name: ColumnProfile(
            series.name, Decision(series.kind, "it is the time", "category"), role, series
        )
        for series in columns
    }
    free = [series for series in inputs if series.name not in asked.amounts]
    for labels in numbered_series(columns, [*free, *categories]):
        kind = Decision(Kind.CATEGORY, "its numbers tell the series apart", "amount")
        settled[labels.name] = ColumnProfile(labels.name, kind, series=labels)
    repeats = set() if asked.inputs else repeating_the_time(columns, inputs) - asked.kept
    return [
        profile.left_out(Exclusion.PART_OF_TIME)
        if profile.name in repeats
        else settled.get(profile.name, profile)
        for profile in profiles
    ]


def _judged_by_rarity(profile: ColumnProfile, subjects: Series | None, asked: _Asked) -> ColumnProfile:
    is_suitable = profile.is_input and not profile.unsuitable
    if not (is_suitable and profile.series and has_only_rare_labels(profile.series, subjects)):
        return profile
    return _unless_asked(profile, Exclusion.RARE_LABELS, asked)


def _is_empty(profile: ColumnProfile) -> bool:
    return profile.series is not None and not len(profile.series.observed)


def _with_some_input(profiles: list[ColumnProfile]) -> tuple[ColumnProfile, ...]:
    """Numbers that count from 1 are an input after all if there is no other."""
    if any(profile.is_input for profile in profiles):
        return tuple(profiles)
    only_input = Decision(Role.INPUT, "there is no other input", "ignore")
    return tuple(
        replace(profile, role=only_input) if profile.exclusion is Exclusion.ROW_NUMBER else profile
        for profile in profiles
    )
