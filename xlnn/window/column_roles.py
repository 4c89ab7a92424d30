"""The role of each column as the list shows it, and the options that give those roles. No Tk."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from xlnn.errors import OptionError, QuestionError
from xlnn.job import Trained
from xlnn.messages import ROLE_OPTIONS, Option, counted, listed
from xlnn.model import Kind, Series
from xlnn.option_types import NONE
from xlnn.options import TrainOptions
from xlnn.plan import ColumnProfile, Exclusion, Role, default_holdout, holds_times, survey, target_columns
from xlnn.tables import Table
from xlnn.values import as_text

_SHORT = 16
_FEWEST_GROUPS = 5


class ListedRole(StrEnum):
    """The roles that the window offers."""

    INPUT = "Input"
    CATEGORY = "Category"
    TARGET = "Target"
    IGNORE = "Ignore"
    RISING = "Rising"
    FALLING = "Falling"

    @property
    def is_input(self) -> bool:
        return self not in (ListedRole.TARGET, ListedRole.IGNORE)


@dataclass(frozen=True)
class ListedColumn:
    """One column in the list."""

    name: str
    use: ListedRole
    kind: Kind
    note: str
    problem: str
    """The refusal that training would bring, if the column is in use."""


class ColumnRoles:
    """Each column's role: the one that the user chose, or else the default."""

    def __init__(self, table: Table, options: TrainOptions, earlier: Trained | None = None) -> None:
        """The inputs of an `earlier` network stay inputs, even if the survey would now leave them out."""
        self._table = table
        self._holdout_by = options.holdout_by
        self._time = options.time
        self.targets = tuple(column.name for column in target_columns(table, options))
        self._labelled = self._spelled(options.category)
        self._amounts = self._spelled(options.amount)
        self._lists_inputs = bool(options.input)
        self._wanted = self._spelled((*options.input, *options.keep, *options.directed))
        self._directions = dict.fromkeys(self._spelled(options.rising), ListedRole.RISING)
        self._directions |= dict.fromkeys(self._spelled(options.falling), ListedRole.FALLING)
        self._ignored = self._spelled(options.ignore)
        self._survey()
        if options.input:
            usual = {profile.name for profile in self.profiles if profile.is_input or profile.is_question}
            self._ignored |= usual - self._wanted
        if earlier:
            self._wanted |= self._spelled(filter(table.find, earlier.predictor.coding.input_names))

    def assign(self, names: Collection[str], use: ListedRole) -> None:
        """New targets take the place of the old, as few want to predict both."""
        chosen = set(names)
        before = (self.targets, self._labelled, self._amounts, self._directions)
        self._directions = {name: role for name, role in self._directions.items() if name not in chosen}
        if use in (ListedRole.RISING, ListedRole.FALLING):
            self._directions |= dict.fromkeys(chosen, use)
        if use is ListedRole.INPUT:  # codes that were left out come back as codes
            self._amounts = self._amounts | (chosen & self._codes & set(self.inputs))
        elif use is ListedRole.CATEGORY:
            self._amounts = self._amounts - chosen
        self.targets = tuple(
            names if use is ListedRole.TARGET else (n for n in self.targets if n not in chosen)
        )
        self._wanted = self._wanted | chosen if use.is_input else self._wanted - chosen
        self._ignored = self._ignored | chosen if use is ListedRole.IGNORE else self._ignored - chosen
        if use.is_input:
            self._labelled = (
                self._labelled | chosen if use is ListedRole.CATEGORY else self._labelled - chosen
            )
        if (self.targets, self._labelled, self._amounts, self._directions) != before:
            self._survey()

    def follow(self, table: Table, holdout_by: str | None, time: str | None = None) -> None:
        """Take up the other options that bear on a column's kind or role."""
        if (table.origin, holdout_by, time) != (self._table.origin, self._holdout_by, self._time):
            self._table = table
            self._holdout_by = holdout_by
            self._time = time
            self._survey()

    @property
    def lines(self) -> list[ListedColumn]:
        return list(map(self._as_chosen, self._found))

    @property
    def inputs(self) -> list[str]:
        return [line.name for line in self.lines if line.use.is_input]

    @property
    def question(self) -> str | None:
        """The first column of which the user has yet to say whether it is to be used."""
        answered = {*self._wanted, *self._ignored, *self.targets}
        asked = (profile.name for profile in self.profiles if profile.is_question)
        return next((name for name in asked if name not in answered), None)

    def options(self) -> dict[str, tuple[str, ...]]:
        """The inputs are seldom listed, so that a later table's new columns count by default."""
        if self.question:
            raise QuestionError(
                f"First say whether to store the names in {self.question}.", column=self.question
            )
        inputs = self.inputs
        if not self.targets or not inputs:
            missing = Option("input" if self.targets else "target")
            raise OptionError("No column has ", missing, ". Select one in the list, and give it that role.")
        left_out = {line.name for line in self._found if line.use is ListedRole.IGNORE}
        # Otherwise a Weekday beside a Date would come back if the Date were ignored, or under another recipe.
        repeats_time = any(profile.exclusion is Exclusion.PART_OF_TIME for profile in self.profiles)
        ignored = self._ignored - set(self.targets)
        labelled = self._labelled - self._ignored
        return {
            "target": self.targets,
            "input": tuple(inputs) if self._lists_inputs or repeats_time else (),
            "keep": tuple(name for name in inputs if name in left_out),
            "amount": tuple(name for name in inputs if name in self._amounts),
            "ignore": tuple(name for name in self._table.names if name in ignored),
            "category": tuple(name for name in self._table.names if name in labelled),
            "rising": tuple(line.name for line in self.lines if line.use is ListedRole.RISING),
            "falling": tuple(line.name for line in self.lines if line.use is ListedRole.FALLING),
        }

    def summary(self) -> str:
        if not self.targets:
            return "Choose a target: the column to predict"
        return f"Predict {listed(self.targets, most=3)} from {counted(len(self.inputs), 'input')}"

    def tests(self) -> tuple[dict[str, str], str]:
        """What the test can stand for, each with its text for `holdout_by`, and the one in force."""
        inputs = self.inputs
        others = [profile for profile in self.profiles if profile.name not in self.targets]
        usual = default_holdout(
            [profile for profile in others if (profile.name in inputs) == profile.is_time]
        )
        default = usual.name if usual else NONE
        tests = {NONE: "similar rows"}
        for profile in others:
            if profile.series and (
                holds_times(profile.series) or (profile.is_time and profile.name == default)
            ):
                tests[profile.name] = f"a later {profile.name}"
            elif profile.name in (self._holdout_column, default) or _could_be_groups(profile):
                tests[profile.name] = f"a new {profile.name}"
        chosen = (self._holdout_column or NONE) if self._holdout_by else default
        return {words: "" if name == default else name for name, words in tests.items()}, tests.get(
            chosen, ""
        )

    @property
    def _holdout_column(self) -> str | None:
        name = TrainOptions(holdout_by=self._holdout_by).holdout_column
        return name and self._table.column(name).name

    def _spelled(self, names: Iterable[str]) -> set[str]:
        return {self._table.column(name).name for name in names}

    def _survey(self) -> None:
        groups = self._spelled(filter(None, [self._holdout_column])) - set(self.targets)
        options = TrainOptions(
            self.targets,
            category=tuple(self._labelled),
            amount=tuple(self._amounts),
            rising=tuple(self._directions),  # either direction reads a column alike
            holdout_by=min(groups, default=None),
        )
        try:
            profiles = survey(self._table, replace(options, time=self._time))
        except OptionError:  # Train will say why that column cannot be the time
            profiles = survey(self._table, options)
        self.profiles = profiles
        self._found = list(map(_as_found, profiles))
        self._codes = {profile.name for profile in profiles if profile.holds_codes}
        self._empty = {profile.name for profile in profiles if profile.exclusion is Exclusion.EMPTY}

    def _as_chosen(self, line: ListedColumn) -> ListedColumn:
        if line.name in self.targets:
            return replace(line, use=ListedRole.TARGET)
        is_brought_back = line.name in self._wanted and line.name not in self._empty
        if line.name in self._ignored or (line.use is ListedRole.IGNORE and not is_brought_back):
            return replace(line, use=ListedRole.IGNORE, problem="")
        if line.name in self._directions:
            return replace(line, use=self._directions[line.name])
        is_labelled = line.name in self._labelled or line.name in self._codes
        return replace(line, use=ListedRole.CATEGORY if is_labelled else ListedRole.INPUT)


def options_for(table: Table, earlier: Trained, given: Mapping[str, object]) -> TrainOptions:
    """The options for training an earlier network again, without the columns that this table lacks."""
    options = earlier.options_again(given)

    def present(*names: str | None) -> tuple[str, ...]:
        return tuple(column.name for name in names if name and (column := table.find(name)))

    roles: dict[str, Any] = {role: present(*getattr(options, role)) for role in ROLE_OPTIONS}
    if options.holdout_column:
        roles["holdout_by"] = next(iter(present(options.holdout_column)), None)
    if options.time and options.time != NONE:
        roles["time"] = next(iter(present(options.time)), None)
    return replace(options, **roles)


def _could_be_groups(profile: ColumnProfile) -> bool:
    has_labels = profile.series is not None and len(profile.series.labels) >= _FEWEST_GROUPS
    return has_labels and profile.unsuitable in (None, Exclusion.SUBJECT)


def _as_found(profile: ColumnProfile) -> ListedColumn:
    use = ListedRole.IGNORE if profile.role.value is Role.IGNORE else ListedRole.INPUT
    return ListedColumn(profile.name, use, profile.kind.value, _note(profile), profile.problem)


def _note(profile: ColumnProfile) -> str:
    if profile.is_question:
        return Exclusion.PEOPLE
    if profile.exclusion or profile.series is None:
        return profile.exclusion or "an unusable cell"
    if profile.is_time:
        return "the table's time"
    labels = len(profile.series.labels)
    if profile.is_series:
        return f"{labels:,} series"
    return f"{labels:,} codes, not amounts" if profile.holds_codes else _contents(profile.series)


def _contents(series: Series) -> str:
    """The column's range or labels and its blanks, which show whether it was read rightly."""
    blanks = int(np.isnan(series.numbers).sum())
    parts = [f"{blanks:,} blank"] if blanks else []
    if series.labels:
        labels = ", ".join(map(as_text, series.labels[:_SHORT]))
        parts.insert(0, labels if len(labels) <= _SHORT else counted(len(series.labels), "label"))
    elif series.kind is Kind.NUMBER and blanks < len(series.numbers):
        ends = range_in_words(np.nanmin(series.numbers), np.nanmax(series.numbers))
        parts.insert(0, f"{ends} {series.unit}".rstrip())
    return "; ".join(parts)


def range_in_words(low: float, high: float) -> str:
    return f"{_brief(low)} to {_brief(high)}"


def _brief(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e7 else f"{number:.4g}"
