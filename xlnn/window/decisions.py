"""What a plan has decided, as the Job page shows it. No Tk."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from xlnn.errors import XlnnError
from xlnn.messages import quoted
from xlnn.model import Kind, Task
from xlnn.options import TrainOptions
from xlnn.plan import Plan, is_log, job_lines, make_plan
from xlnn.tables import Table
from xlnn.values import as_text

_MOST_OFFERED_CLASSES = 20


@dataclass(frozen=True)
class Decisions:
    """It keeps none of the plan's rows."""

    lines: tuple[str, ...] = ()
    refusal: str = ""
    """Why there is no plan, if there is none."""
    answers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """What a prediction can be, each with the fields' texts that ask for it. The first is in force."""
    period: str = ""
    """Such as "1 month", if periods to come can be forecast."""


def decide(table: Table, options: TrainOptions) -> Decisions:
    try:
        plan = make_plan(table, options)
        return Decisions((*job_lines(plan), *plan.notes), answers=_answers(plan), period=_period(plan))
    except XlnnError as error:
        return Decisions(refusal=error.message)


def _answers(plan: Plan) -> dict[str, dict[str, str]]:
    dataset = plan.dataset
    if len(dataset.targets) > 1:
        return {"amounts" if dataset.task is Task.REGRESSION else "the chance of each": {}}
    [target] = dataset.targets
    if target.kind is Kind.DATE:
        return {"a date": {}}

    answers: dict[str, dict[str, str]] = {}
    if dataset.task is Task.TWO_CLASSES:
        for label in map(as_text, reversed(target.labels)):  # the positive class is the last
            answers[f"the chance of {quoted(label)}"] = {"positive": label}
    elif dataset.task is Task.MANY_CLASSES:
        answers[f"one of {len(target.labels):,} classes"] = {}
    if any(column.name == target.name and column.kind.value is Kind.NUMBER for column in plan.columns):
        answers["an amount"] = {"task": "regression", "positive": "", "threshold": ""}
    if dataset.task is Task.REGRESSION:
        answers.setdefault("an amount", {})
        count = len(np.unique(target.observed))
        if target.is_whole and count <= min(_MOST_OFFERED_CLASSES, len(dataset) / 2):
            answers[f"one of {count} classes"] = {"task": "classification", "bounds": ""}
    return answers


def _period(plan: Plan) -> str:
    timeline = plan.timeline
    if not timeline or plan.dataset.task is not Task.REGRESSION or is_log(timeline):
        return ""
    return timeline.in_words(timeline.step)
