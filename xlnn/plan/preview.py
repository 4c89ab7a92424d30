"""A plan in plain words, to read before any training."""

from collections.abc import Iterator

from xlnn.messages import Message, Spelling, counted, worded
from xlnn.model import Task
from xlnn.plan.notes import question_about
from xlnn.plan.plan import JobKind, Plan
from xlnn.plan.roles import ColumnProfile, Role
from xlnn.plan.splits import HeldOutRows

_JOBS = {
    JobKind.PLAIN: "predict each row from its inputs",
    JobKind.DATED: "predict each row from its inputs, the calendar among them",
    JobKind.FORECAST: "forecast",
}


def column_lines(plan: Plan) -> Iterator[str]:
    """What each column is taken for, and why."""
    for profile in plan.columns:
        yield f"{profile.name}: {_role(profile, plan)}."


def job_lines(plan: Plan) -> Iterator[str]:
    """What will be trained, and how it will be tested."""
    rows = counted(len(plan.dataset), "row")
    yield f"xlnn will learn from {rows} to {_JOBS[plan.job.value]}, as {plan.job.evidence}."
    holdout = plan.holdout.value
    if not plan.test.value:
        yield f"There will be no scores, as {plan.test.evidence}."
    elif holdout.column:
        which = "a new" if holdout.rows is HeldOutRows.NEW_GROUPS else "a later"
        yield f"The test will show how well it predicts {which} {holdout.column.name}."
    else:
        yield "The test will show how well it predicts similar rows."


def questions(plan: Plan) -> list[Message]:
    """What the user must answer before training."""
    return [question_about(profile.name) for profile in plan.columns if profile.is_question]


def plan_summary(plan: Plan, spelling: Spelling) -> dict[str, object]:
    columns = {
        profile.name: {"role": profile.role.value, "kind": profile.kind.value, "reason": _role(profile, plan)}
        for profile in plan.columns
    }
    return {
        "rows": len(plan.dataset),
        "columns": columns,
        "job": plan.job.value,
        "held_out": plan.holdout.value.rows if plan.test.value else None,
        "notes": [worded(note, spelling) for note in plan.notes],
        "questions": [worded(question, spelling) for question in questions(plan)],
    }


def _role(profile: ColumnProfile, plan: Plan) -> str:
    if profile.is_question:
        return "people's names, to use or to leave out as you answer"
    if profile.exclusion:
        return f"left out ({profile.exclusion})"
    if profile.role.value is Role.TARGET:
        is_amount = plan.dataset.task is Task.REGRESSION  # 0 and 1 are numbers, but classes
        return f"the target, a {profile.kind.value if is_amount else 'category'}"
    if profile.is_time:
        return "the table's time"
    if profile.is_series:
        return "an input, with a series for each label"
    if profile.holds_codes:
        return f"an input of codes, as {profile.kind.evidence}"
    return f"an input, a {profile.kind.value}"
