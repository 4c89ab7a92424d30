"""From a table and the user's options to a plan: for a new network, or for one that goes on training."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from xlnn.errors import DataError, QuestionError
from xlnn.messages import Option, listed
from xlnn.model import Coding, Dataset, Series, Task
from xlnn.option_types import NONE
from xlnn.options import TrainOptions
from xlnn.plan import clean_numbers, notes
from xlnn.plan.bounds import decide_bounds
from xlnn.plan.decision import Decision
from xlnn.plan.directions import decide_directions
from xlnn.plan.matching import check_same_columns, read_dataset, read_to_resume
from xlnn.plan.odd_periods import Oddity
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.plan import SIMILAR_ROWS, Plan, WhyHoldout
from xlnn.plan.rare_labels import with_rare_labels, with_target_encoding
from xlnn.plan.reshaping import Reshaped, reshape
from xlnn.plan.roles import (
    ColumnProfile,
    default_holdout,
    rows_with_targets,
    subject_among,
    survey_rows,
    target_columns,
)
from xlnn.plan.series import refuse_stray_words
from xlnn.plan.set_aside import (
    SetAside,
    ending_zeros,
    settle_duplicates,
    unmistakable_codes,
    without_codes,
    without_missing_codes,
    without_odd_periods,
    without_slips,
)
from xlnn.plan.spellings import with_coming_spellings, with_period_texts, with_spellings
from xlnn.plan.splits import HeldOutRows, Holdout
from xlnn.plan.targets import decide_task
from xlnn.plan.time_columns import counts_demand, decide_time, holds_times
from xlnn.plan.timeline import Timeline
from xlnn.tables import Table

_LONGEST_NAME = 96
_MOST_CODED_INPUTS = 10_000
_MOST_CODED_CELLS = 500_000_000


def make_plan(table: Table, options: TrainOptions) -> Plan:
    """The plan for a new network."""
    return replace(_new_plan(reshape(table, options)), options=options, location=table.location)


def _new_plan(reshaped: Reshaped, order: Sequence[str] = ()) -> Plan:
    """The inputs are in the table's order, unless `order` names them."""
    table = reshaped.table
    options = reshaped.options
    used = rows_with_targets(table, options)
    profiles = survey_rows(used, table, options)
    by_name = {profile.name: profile for profile in profiles}
    inputs = [by_name[name] for name in order or by_name if by_name[name].is_input]
    targets = [by_name[column.name] for column in target_columns(table, options)]
    for profile in (*inputs, *targets):
        _check_name(used, profile.name)
    refuse_stray_words(
        [ColumnParser.named(used, profile.name) for profile in (*inputs, *targets) if profile.problem]
    )
    target_series = tuple(map(_series, targets))
    input_series = tuple(_input_series(profile, used) for profile in inputs)
    if not inputs:
        refuse_open_questions(profiles)
        raise _no_inputs(used, profiles)
    if options.traits.needs_clean_numbers:
        clean_numbers.check_cells(table, [profile.name for profile in (*inputs, *targets)])
        clean_numbers.check_inputs(input_series)

    dataset = Dataset(input_series, target_series, Task.REGRESSION, used.row_numbers, subject_among(profiles))
    are_amounts = options.task != "classification" and options.traits.predicts_amounts
    dataset, codes = without_missing_codes(dataset, options, in_targets=are_amounts)
    is_demand = counts_demand(dataset, [profile.name for profile in inputs if profile.is_time], options)
    task, settled = decide_task(
        dataset.targets, replace(options, task="regression") if is_demand else options
    )
    dataset = replace(dataset, targets=settled, task=task)
    set_aside = SetAside(len(table) - len(used), codes, periods=reshaped.set_aside)
    plan = _completed(Plan(options, dataset, profiles, reshaped.layouts, set_aside), used)
    _check_coded_size(plan.dataset)
    plan = _with_rows_of(table, used, plan)
    return replace(plan, notes=(*table.notes, *notes.for_new_network(plan, table)))


def plan_afresh(table: Table, coding: Coding, options: TrainOptions) -> Plan:
    """The plan for a new network with a saved one's inputs, in their order."""
    check_same_columns(coding, options)
    reshaped = reshape(table, options, coding)
    names = [reshaped.table.column(name).name for name in coding.input_names]
    amounts = [column.name for column in coding.number_columns.values()]
    roles = replace(reshaped.options, input=tuple(names), amount=tuple(amounts))
    plan = _new_plan(replace(reshaped, options=roles), order=names)
    return replace(plan, options=options, location=table.location, notes=(*plan.notes, notes.TRAINED_AFRESH))


def plan_to_resume(table: Table, coding: Coding, digest: str, options: TrainOptions) -> Plan:
    """The plan for a saved network to go on learning, by the same rules as at first."""
    location = table.location
    reshaped = reshape(table, options, coding)
    table = reshaped.table
    dataset, unknown_rows = read_to_resume(table, coding, options)
    used = table.take(table.rows_numbered(dataset.row_numbers))
    time = None if coding.time_columns else NONE
    roles = replace(
        options,
        input=tuple(coding.input_names),
        keep=(),
        ignore=(),
        category=(),
        amount=(),
        rising=(),
        falling=(),
        time=time,
    )
    profiles = survey_rows(used, table, roles)
    dataset = replace(dataset, subjects=subject_among(profiles))
    dataset, codes = without_missing_codes(dataset, options, in_inputs=False)
    set_aside = SetAside(len(table) - len(used), codes, periods=reshaped.set_aside)
    plan = _completed(
        Plan(options, dataset, profiles, reshaped.layouts, set_aside, saved_digest=digest), used, coding
    )
    plan = _with_rows_of(table, used, plan)
    return replace(plan, location=location, notes=(*table.notes, *notes.for_resuming(plan, unknown_rows)))


def rows_to_score(table: Table, coding: Coding, options: TrainOptions) -> tuple[Dataset, list[str]]:
    """The rows with known answers, and notes on the others. A code for missing is no answer."""
    answered = read_dataset(table, coding)
    dataset, codes = without_codes(answered, unmistakable_codes(answered, options))
    set_aside = SetAside(len(table) - len(answered), codes)
    return dataset, [*table.notes, *notes.for_scoring(set_aside, ending_zeros(dataset, coding))]


def refuse_open_questions(profiles: Iterable[ColumnProfile]) -> None:
    for profile in profiles:
        if profile.is_question:
            raise QuestionError(notes.question_about(profile.name))


def _completed(plan: Plan, table: Table, saved: Coding | None = None) -> Plan:
    """The decisions that follow once the columns have been read from the table's rows."""
    options = plan.options
    if saved:
        time_names = [column.name for column in saved.time_columns.values()]
    else:
        time_names = [profile.name for profile in plan.columns if profile.is_time]
    dataset, periods = without_odd_periods(plan.dataset, table, time_names, options)
    dataset, slips = without_slips(dataset, table, time_names, options)
    dataset, duplicates = settle_duplicates(dataset, options)
    kept_whole = () if saved else plan.brought_back
    inputs = (
        with_rare_labels(series, dataset.subjects, series.name in kept_whole) for series in dataset.inputs
    )
    dataset = replace(dataset, inputs=tuple(inputs))

    time = decide_time(dataset, time_names, options)
    if time.value:
        dataset = with_coming_spellings(dataset, time.value, options.horizon or 0)
    dataset = with_target_encoding(dataset, time.value.keys if time.value else ())

    bounds = decide_bounds(dataset, time.value, options, saved.targets if saved else ())
    pairs = zip(dataset.targets, bounds, strict=True)
    dataset = replace(dataset, targets=tuple(replace(series, bounds=found.value) for series, found in pairs))
    return replace(
        plan,
        dataset=dataset,
        columns=tuple(replace(profile, series=None) for profile in plan.columns),
        set_aside=replace(
            plan.set_aside, slips=slips, duplicates=duplicates, periods=(*plan.set_aside.periods, *periods)
        ),
        bounds=bounds,
        time=time,
        directions=decide_directions(table, dataset, time.value, options),
        holdout=_decide_holdout(plan.columns, table, dataset, time.value, options),
    )


def _with_rows_of(table: Table, used: Table, plan: Plan) -> Plan:
    """With the rows to predict, and with each row numbered as the user sees it, however it was reshaped."""
    dataset = replace(plan.dataset, row_numbers=table.origin.source_rows(plan.dataset.row_numbers))
    return replace(plan, dataset=dataset, unanswered=_unanswered(table, used, plan.set_aside))


def _unanswered(table: Table, used: Table, set_aside: SetAside) -> Table | None:
    """An unfinished period is one to predict only where later ones are, as its inputs may be partial too."""
    is_open = ~np.isin(table.row_numbers, used.row_numbers)
    is_open |= np.isin(table.row_numbers, set_aside.row_numbers(Oddity.TO_COME))
    if not is_open.any():
        return None
    is_open |= np.isin(table.row_numbers, set_aside.row_numbers(Oddity.UNFINISHED))
    return table.take(np.flatnonzero(is_open))


def _decide_holdout(
    profiles: Collection[ColumnProfile],
    table: Table,
    dataset: Dataset,
    timeline: Timeline | None,
    options: TrainOptions,
) -> Decision[Holdout]:
    by_name = {profile.name: profile for profile in profiles}
    if options.holdout_column:
        column = _series(by_name[table.column(options.holdout_column).name])
        evidence = WhyHoldout.AS_ASKED
    elif options.holdout_by:
        return replace(SIMILAR_ROWS, evidence=WhyHoldout.AS_ASKED)
    elif default := default_holdout(profiles):
        column = default
        evidence = WhyHoldout.TIME if by_name[column.name].is_time else WhyHoldout.SUBJECT
    else:
        return SIMILAR_ROWS
    if timeline and column.name == dataset.inputs[timeline.index].name:
        holdout = Holdout(HeldOutRows.FUTURE, replace(column, numbers=timeline.times))
    else:
        column = column.take(table.rows_numbered(dataset.row_numbers))
        holdout = Holdout(HeldOutRows.LATEST if holds_times(column) else HeldOutRows.NEW_GROUPS, column)
    return Decision(holdout, evidence, "holdout_by")


def _series(profile: ColumnProfile) -> Series:
    if profile.series is None:
        raise DataError(profile.problem)
    return profile.series


def _input_series(profile: ColumnProfile, table: Table) -> Series:
    """With the texts that formulas must know to read the column as Python did."""
    column = table.column(profile.name)
    series = with_spellings(_series(profile), column)
    return with_period_texts(series, column) if profile.is_time else series


def _check_name(table: Table, name: str) -> None:
    table.check_named_once(table.column(name))
    if len(name) > _LONGEST_NAME:
        raise DataError(
            f"{table.header_address(table.column(name))} holds a name of "
            f"{len(name):,} characters, but the limit is {_LONGEST_NAME}. Shorten it."
        )


def _check_coded_size(dataset: Dataset) -> None:
    def flags(series: Series) -> int:
        if series.is_target_encoded:
            return 1
        return len(series.labels) - len(series.rare) if series.has_other else len(series.labels)

    rows = len(dataset)
    width = sum(max(1, flags(series)) + bool(series.blanks) for series in dataset.inputs)
    if width > _MOST_CODED_INPUTS or rows * width > _MOST_CODED_CELLS:
        widest = max(dataset.inputs, key=flags)
        raise DataError(
            f"With one input for each label, {rows:,} rows have {width:,} coded inputs. The limits are "
            f"{_MOST_CODED_INPUTS:,} coded inputs and {_MOST_CODED_CELLS:,} coded cells. {widest.name} has "
            f"{len(widest.labels):,} labels: group them, or leave it out with ",
            Option("ignore"),
            ".",
        )


def _no_inputs(table: Table, profiles: Sequence[ColumnProfile]) -> DataError:
    left_out = [f"{profile.name} ({profile.exclusion})" for profile in profiles if profile.exclusion]
    if left_out:
        return DataError(
            f"{table.origin} has no column to learn from, after leaving out {listed(left_out)}. Add a "
            "column, or bring one back with ",
            Option("keep"),
            ".",
        )
    targets = listed([profile.name for profile in profiles])
    hint = ", separated by commas, semicolons or tabs" if table.origin.medium == "text" else ""
    return DataError(
        f"{table.origin} has no column to learn from besides {targets}. "
        f"It needs a column for each input and one for the target{hint}."
    )
