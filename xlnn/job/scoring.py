"""Scores as JSON-ready objects, and scoring a saved network on rows with known answers."""

from collections.abc import Iterable, Mapping

import numpy as np

from xlnn.arrays import Indices, Mask
from xlnn.errors import DataError
from xlnn.evaluation import (
    Classes,
    Outcomes,
    Range,
    Ranking,
    bias_scores,
    group_rows,
    outcomes_by_group,
    outcomes_of,
    score_ranges,
    threshold_table,
)
from xlnn.job.metrics import Json, figure_titles, task_name
from xlnn.job.sentences import drift_notes, seen_rows_note
from xlnn.job.trained import Trained
from xlnn.job.verdicts import rare_class_note
from xlnn.model import Checks, Coding, Dataset, Predictor, Series
from xlnn.plan import Holdout, find_copies, read_groups, recognise, reshape_to_score, rows_to_score
from xlnn.tables import Table
from xlnn.values import NOT_AVAILABLE, Value, as_text


def target_figures(
    outcomes: Outcomes, ranges: Mapping[str, Range], copies: Indices, threshold: float
) -> Json:
    figures: Json = {"scored": len(outcomes.rows), **outcomes.scores(), **bias_scores(outcomes)}
    figures |= {f"{name}_range": list(ends) for name, ends in ranges.items()}
    if isinstance(outcomes, Classes):
        labels = [as_text(label) for label in outcomes.labels]
        figures["classes"] = dict(zip(labels, outcomes.by_class(), strict=True))
        figures["confusion"] = outcomes.confusion[:-1].tolist()
        if outcomes.is_binary:
            figures["positive"] = labels[1]
            figures["thresholds"] = threshold_table(outcomes, threshold)
            figures["bins"] = _bins(Ranking.of(outcomes, copies))
    return figures


def _bins(ranking: Ranking | None) -> list[Json]:
    if ranking is None:
        return []
    columns = (ranking.rows.astype(int), ranking.probabilities, ranking.rates, ranking.lift)
    lines = zip(*(column.tolist() for column in columns), strict=True)
    return [dict(zip(("rows", "probability", "rate", "lift"), line, strict=True)) for line in lines]


def by_target(coding: Coding, figures: Mapping[str, Json]) -> Json:
    """One target's figures as they are; for several, each figure is an object keyed by target."""
    if len(coding.targets) == 1:
        return figures.get(coding.targets[0].name, {})
    names = dict.fromkeys(name for own in figures.values() for name in own)
    targets = coding.target_names
    return {name: {target: figures.get(target, {}).get(name) for target in targets} for name in names}


def evaluate_table(trained: Trained, table: Table, by: str | None = None) -> Json:
    """As `evaluate`, for a table's rows with known answers, with more notes. `by` names any column."""
    predictor = trained.predictor
    record = trained.record
    table = reshape_to_score(table, predictor.coding, record.options)
    dataset, notes = rows_to_score(table, predictor.coding, record.options)
    checks = predictor.checks(dataset.inputs)
    groups = None if by is None else read_groups(table, by, dataset.row_numbers)
    evaluation = evaluate(predictor, dataset, checks, groups)
    notes += drift_notes(checks, record.rows)
    if seen := recognise(record.row_digest, dataset, Holdout()):
        notes.append(seen_rows_note(seen))
    return evaluation | {"notes": [*notes, *evaluation["notes"]]}


def evaluate(
    predictor: Predictor, dataset: Dataset, checks: Checks | None = None, by: Series | None = None
) -> Json:
    """The scores on these rows. Refused rows are left out and counted, and an unknown class is a miss.

    With `by`, a category, each of its labels gets the same figures under "groups".
    """
    refused = (checks or predictor.checks(dataset.inputs)).refused
    if refused.all():
        raise DataError(
            "The network can predict none of these rows, as each has an input that is blank, unknown or "
            "not a number. Run xlnn predict on them to see which."
        )
    kept = np.flatnonzero(~refused)
    if refused.any():
        dataset = dataset.take(kept)
    coding = predictor.coding
    copies = find_copies(dataset)
    outcomes = outcomes_of(
        predictor, coding.encode_targets(dataset.targets), predictor.outputs(dataset.inputs)
    )
    whole = _figures(predictor, copies, refused, outcomes)
    notes = [
        f"{name}: {note}"
        for name, own in zip(coding.target_names, outcomes, strict=True)
        if (note := rare_class_note(own))
    ]
    if by is None:
        return whole | {"notes": notes}
    scored_rows = group_rows(by.take(kept))
    parts = [outcomes_by_group(own, scored_rows) for own in outcomes]
    groups = {}
    for label, rows in group_rows(by).items():
        own = [part.get(label) for part in parts]
        groups[label] = dict.fromkeys(whole) | _figures(predictor, copies, refused[rows], own)
    return whole | {"by": by.name, "groups": groups, "notes": notes}


def _figures(
    predictor: Predictor, copies: Indices, refused: Mask, outcomes: Iterable[Outcomes | None]
) -> Json:
    """Those of a table or of one group, from each target's outcomes."""
    coding = predictor.coding
    of_targets = {}
    for name, own in zip(coding.target_names, outcomes, strict=True):
        if own and len(own.rows):
            groups = copies[own.rows]
            of_targets[name] = target_figures(own, score_ranges(own, groups), groups, predictor.threshold)
    return {
        "task": task_name(coding),
        "targets": coding.target_names,
        "rows": int(np.sum(~refused)),
        "refused": int(refused.sum()),
        **by_target(coding, of_targets),
    }


def score_table(evaluation: Json) -> list[list[Value]]:
    """The result of `evaluate` as rows of cells: a column for each target, or else a row for each group."""
    targets = evaluation["targets"]
    titles = figure_titles(evaluation)

    def cell(figures: Json, name: str, target: str) -> Value:
        value = figures[name][target] if isinstance(figures[name], dict) else figures[name]
        if value is None:
            return 0.0 if name == "scored" and figures is not evaluation else NOT_AVAILABLE
        return float(value)

    if "groups" not in evaluation:
        lines = (
            [title, *(cell(evaluation, name, target) for target in targets)] for name, title in titles.items()
        )
        return [["Score", *targets], *lines]
    has_several = len(targets) > 1
    table: list[list[Value]] = [[evaluation["by"], *(["Target"] if has_several else []), *titles.values()]]
    for target in targets:
        for label, figures in (*evaluation["groups"].items(), ("All rows", evaluation)):
            cells = (cell(figures, name, target) for name in titles)
            table.append([label, *([target] if has_several else []), *cells])
    return table
