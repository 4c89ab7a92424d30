"""The sentences that tell what a plan does to the data. They count rows and labels, and give no row away."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from xlnn.messages import Message, Option, counted, listed, quoted
from xlnn.model import FEWEST_ROWS_FOR_EFFECT, UNBOUNDED, Dataset, Kind, Series, Task
from xlnn.option_types import NONE
from xlnn.plan.bounds import bounds_in_words
from xlnn.plan.decision import Decision
from xlnn.plan.logs import absent_days, is_log, usual_period
from xlnn.plan.odd_periods import Oddity, OddRows
from xlnn.plan.outliers import MOST_SLIPS
from xlnn.plan.parsing import ColumnParser
from xlnn.plan.plan import Plan, WhyHoldout
from xlnn.plan.qualified import may_be_qualified
from xlnn.plan.rare_labels import MOST_FLAGS
from xlnn.plan.set_aside import SetAside
from xlnn.plan.unsuitable import Exclusion, looks_like_a_row_number
from xlnn.tables import Table
from xlnn.values import as_text, match_key

TRAINED_AFRESH = "Trained afresh with the saved network's options, as new rows move the trend."

_KEEP = Message("To use such values as they are, give ", Option("outliers", "keep"), ".")
_ODD_ROWS = {
    Oddity.SUBTOTAL: "Left out {rows} with a quarter or a year among shorter periods, as at {cells}.",
    Oddity.MISTYPED_YEAR: "Left out {rows} whose year looks mistyped: {cells}. Correct any that is.",
    Oddity.TO_COME: "The table ends in zeros, from {cells} on. Left out {rows} as periods yet to come, "
    "whose cells are better left blank.",
    Oddity.UNFINISHED: "The last period is far below what the earlier rows suggest, and perhaps unfinished. "
    "Left out {rows} of it, from {cells}.",
}
_RARE_CLASS_ROWS = 5
_FEW_VALUES = 10


def for_new_network(plan: Plan, table: Table) -> Iterator[str]:
    yield from _blank_targets(plan.set_aside)
    yield from _columns_left_out(plan, table)
    yield from _numbers_as_labels(plan)
    yield from _subjects(plan)
    yield from _codes(plan.set_aside)
    yield from _rows_left_out(plan.set_aside)
    if plan.brought_back:
        yield (
            f"As asked, every label of {listed(plan.brought_back)} is stored with an effect of its own. "
            "Whoever gets the workbook can read them."
        )
    yield from _bounds(plan)
    yield from _values(plan.dataset)
    yield from _qualified_numbers(plan.dataset, table)
    yield from _need_of_totals(plan)
    yield from _rare_labels(plan)
    for target in plan.dataset.targets:
        yield from _classes(target, plan)


def for_resuming(plan: Plan, unknown_rows: Mapping[str, int]) -> Iterator[str]:
    """`unknown_rows` counts each input's blanks and labels that the saved network does not know."""
    yield from _blank_targets(plan.set_aside)
    for name, rows in unknown_rows.items():
        yield (
            f"Used a typical value for {name} in {counted(rows, 'row')} with a blank or label "
            "that the saved network does not know."
        )
    yield from _subjects(plan)
    yield from _codes(plan.set_aside)
    yield from _rows_left_out(plan.set_aside)
    yield from _bounds(plan)


def question_text(name: str) -> str:
    return (
        f"{name} holds people's names. Should the workbook store them? "
        "Whoever gets it could then read each person's own figures."
    )


def question_about(name: str) -> Message:
    """With both answers."""
    return Message(
        f"{question_text(name)} ",
        Option("ignore", name),
        " leaves the names out, and ",
        Option("keep", name),
        " stores them.",
        column=name,
    )


def for_scoring(set_aside: SetAside, ending_zeros: int) -> Iterator[str]:
    if ending_zeros:
        yield (
            f"The table ends in {counted(ending_zeros, 'row')} of zeros, which were scored. "
            "If those periods are yet to come, clear their cells."
        )
    yield from _blank_targets(set_aside)
    yield from _codes(set_aside)


def _blank_targets(set_aside: SetAside) -> Iterator[str]:
    if set_aside.blank_targets:
        yield f"Left out {counted(set_aside.blank_targets, 'row')} with a blank target."


def _columns_left_out(plan: Plan, table: Table) -> Iterator[str]:
    if unnamed := table.names.count(""):
        yield f"Left out {counted(unnamed, 'column')} with no name."
    by_reason = defaultdict(list)
    for profile in plan.columns:
        if profile.exclusion and not profile.is_question:
            by_reason[profile.exclusion].append(profile.name)
    for reason, names in by_reason.items():
        which = "it" if len(names) == 1 else names[0]
        remedy = (
            Message(" ", Option(reason.option, names[0]), f" brings {which} back.") if reason.option else ""
        )
        if reason is Exclusion.UNREADABLE:  # as an input, each value would be a label
            remedy = " To use such a column, write it as plain numbers, or as dates like 2026-12-31."
        yield Message(f"Left out {listed(names)}: {reason}.", remedy)


def _numbers_as_labels(plan: Plan) -> Iterator[str]:
    for profile in plan.columns:
        if profile.holds_codes and profile.is_input:
            yield Message(
                f"Took the numbers of {profile.name} for codes, as {profile.kind.evidence}. ",
                Option("amount", profile.name),
                " reads them as amounts.",
            )


def _subjects(plan: Plan) -> Iterator[str]:
    options = plan.options
    column = plan.holdout.value.column
    is_tested = options.holdout or (options.holdout is None and options.traits.searches)
    if column and plan.holdout.evidence is WhyHoldout.SUBJECT and is_tested:
        yield Message(
            f"The rows of each {column.name} were held out together, so the scores stand for a new one. ",
            Option("holdout_by", NONE),
            " tests on random rows.",
        )


def _codes(set_aside: SetAside) -> Iterator[str]:
    named = [
        f"{listed(list(map(as_text, codes)))} in {column} ({counted(rows, 'row')})"
        for column, codes, rows in (decision.value for decision in set_aside.codes)
    ]
    if named:
        yield Message(f"Read as a blank, as it is a code far from the other values: {listed(named)}. ", _KEEP)


def _odd_rows(decision: Decision[OddRows]) -> str:
    rows = counted(len(decision.value.row_numbers), "row")
    addresses = decision.value.addresses
    cells = listed(addresses) if decision.evidence is Oddity.MISTYPED_YEAR else addresses[0]
    words = _ODD_ROWS[Oddity(decision.evidence)].format(rows=rows, cells=cells)
    return Message(words, " ", _KEEP)


def _rows_left_out(set_aside: SetAside) -> Iterator[str]:
    yield from map(_odd_rows, set_aside.periods)
    if cells := [f"{slip.value.address} ({slip.value.column})" for slip in set_aside.slips]:
        yield Message(
            f"Left out {counted(len(cells), 'row')} with a value so far from the rest that it looks like a "
            f"typing mistake: {listed(cells, most=MOST_SLIPS)}. Correct any that is one. ",
            _KEEP,
        )
    if set_aside.duplicates:
        rows = counted(set_aside.duplicates.value.rows, "duplicate row")
        if set_aside.duplicates.value.are_left_out:
            yield f"Left out {rows}."
        else:
            yield Message(
                f"Counted {rows} like any other; ", Option("duplicates", "ignore"), " leaves duplicates out."
            )


def _bounds(plan: Plan) -> Iterator[str]:
    by_bounds = defaultdict(list)
    for target, decision in zip(plan.dataset.targets, plan.bounds, strict=True):
        if decision.value != UNBOUNDED:
            by_bounds[decision.value].append(target.name)
    for bounds, names in by_bounds.items():
        yield Message(
            f"Predictions and intervals of {listed(names)} are kept {bounds_in_words(*bounds)}. ",
            Option("bounds", NONE),
            " lifts that.",
        )


def _values(dataset: Dataset) -> Iterator[str]:
    if measured := [f"{series.name} (in {series.unit})" for series in dataset.columns if series.unit]:
        yield f"Read {listed(measured, most=12)} as numbers."
    if counters := [series.name for series in dataset.inputs if looks_like_a_row_number(series)]:
        yield Message(
            f"Used {listed(counters)}, which counts up by one. ",
            "If it only numbers the rows, leave it out with ",
            Option("ignore"),
            ".",
        )
    if constant := [series.name for series in dataset.inputs if series.is_constant]:
        yield f"Kept with zero weight, as constant: {listed(constant)}."
    if named := _with_blanks(dataset.inputs):
        yield f"Filled blanks with a typical value, and marked them as blank, in {named}."
    if named := _with_blanks(dataset.targets):
        yield f"Rows with a blank in {named} still train the other targets."
    yield from filter(None, map(_near_twins, dataset.columns))


def _qualified_numbers(dataset: Dataset, table: Table) -> Iterator[str]:
    names = defaultdict(list)
    for series in dataset.columns:
        column = table.column(series.name)
        if series.kind is Kind.NUMBER and not series.unit and may_be_qualified(column):
            for qualifier in {number.qualifier for number in ColumnParser(table, column).qualified.values()}:
                names[qualifier].append(series.name)
    for qualifier in sorted(names):
        yield f"In {listed(names[qualifier])}, read {qualifier}."


def _need_of_totals(plan: Plan) -> Iterator[str]:
    timeline = plan.timeline if plan.dataset.task is Task.REGRESSION else None
    if not timeline or not (timeline.is_dated or timeline.per_year):
        return
    if is_log(timeline):
        period = usual_period(timeline)
        yield Message(
            "The number of rows varies from time to time, so a prediction is for one row, and there is no "
            f"Forecast sheet. To forecast each {period}'s total, give ",
            Option("total", period),
            ", and ",
            Option("by"),
            " for each column whose labels are to have their own.",
        )
    elif share := absent_days(timeline):
        yield Message(
            f"{share:.0%} of the days are absent, and are not counted as 0: "
            "a prediction is for a day that has a row. ",
            Option("total", "day"),
            " counts them as 0.",
        )


def _with_blanks(columns: tuple[Series, ...]) -> str:
    return listed([f"{series.name} ({counted(series.blanks, 'row')})" for series in columns if series.blanks])


def _near_twins(series: Series) -> str | None:
    """Only the user can tell whether "paid." is "paid"."""
    first_with: dict[str, str] = {}
    for label in map(as_text, series.labels):
        if series.has_other and match_key(label) in series.rare:
            continue  # the Report must not name it
        first = first_with.setdefault(match_key(label).rstrip(".,;:"), label)
        if first != label:
            return (
                f"{series.name} has both {quoted(first)} and {quoted(label)}, which count as two labels. "
                "If they are one, spell them alike."
            )
    return None


def _rare_labels(plan: Plan) -> Iterator[str]:
    dataset = plan.dataset
    keys = [dataset.inputs[key] for key in plan.timeline.keys] if plan.timeline else []
    # A forecast gives every series that it stores a level of its own, however short it is.
    own_levels = [series for series in keys if series.rare and not series.has_other and plan.is_forecast]
    inputs = [series for series in dataset.inputs if series not in own_levels]
    for has_other, outcome in (
        (True, 'are not stored, and count as "other", as new labels do'),
        (False, "are predicted like another label of their column"),
    ):
        columns = [series for series in inputs if series.rare and series.has_other == has_other]
        if named := [f"{series.name} ({counted(len(series.rare), 'label')})" for series in columns]:
            yield (
                f"Labels held by under {FEWEST_ROWS_FOR_EFFECT} rows or subjects {outcome}, so that they "
                f"give no one's value away: {listed(named)}. Merge labels to give them an effect."
            )
    if names := [series.name for series in dataset.inputs if series.is_target_encoded]:
        yield f"With over {MOST_FLAGS} labels, each label of {listed(names)} is coded as its mean effect."


def _classes(target: Series, plan: Plan) -> Iterator[str]:
    """On classes that are rare, and on amounts that may be classes."""
    if target.kind is Kind.CATEGORY:
        counts = zip(target.labels, target.label_counts(), strict=True)
        if rare := [quoted(as_text(label)) for label, count in counts if count < _RARE_CLASS_ROWS]:
            yield f"Rare classes of {target.name}, with under {_RARE_CLASS_ROWS} rows each: {listed(rare)}."
    elif target.kind is Kind.NUMBER and not plan.options.task and target.is_whole:
        values = len(np.unique(target.observed))
        could_be_classes = len(plan.dataset.targets) == 1 or values == 2
        if 1 < values <= min(_FEW_VALUES, len(target.numbers) / 2) and could_be_classes:
            yield Message(
                f"{target.name} has only {values} whole values and is predicted as an amount. "
                "If they are classes, use ",
                Option("task", "classification"),
                ".",
            )
