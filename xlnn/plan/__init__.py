"""From a table to a plan: every decision about its columns and rows, made once."""

from xlnn.plan.anova import beats_chance
from xlnn.plan.calendar import (
    distance_ahead,
    harmonics,
    held_time,
    season_inputs,
    short_cycles,
    special_days,
    with_calendar,
    without_idle_cycles,
)
from xlnn.plan.copies import FEWEST_PATTERNS, find_copies
from xlnn.plan.decision import Decision
from xlnn.plan.groups import read_groups
from xlnn.plan.logs import is_log
from xlnn.plan.matching import converted_cells, labels_by_value, read_dataset, read_inputs
from xlnn.plan.next_periods import RECENT_PERIODS
from xlnn.plan.notes import question_text
from xlnn.plan.odd_periods import Oddity
from xlnn.plan.plan import JobKind, Plan, WhyJob
from xlnn.plan.planning import make_plan, plan_afresh, plan_to_resume, refuse_open_questions, rows_to_score
from xlnn.plan.preview import column_lines, job_lines, plan_summary, questions
from xlnn.plan.reshaping import Layout, layout_choices, reshape, reshape_to_predict, reshape_to_score
from xlnn.plan.roles import ColumnProfile, Role, default_holdout, survey, target_columns
from xlnn.plan.seen_rows import SeenRows, recognise
from xlnn.plan.splits import Cut, HeldOutRows, Holdout, Split, Splitter
from xlnn.plan.targets import check_two_class_options
from xlnn.plan.testing import WhyTest
from xlnn.plan.time_columns import holds_times
from xlnn.plan.timeline import Timeline
from xlnn.plan.unsuitable import Exclusion

__all__ = [
    "FEWEST_PATTERNS",
    "RECENT_PERIODS",
    "ColumnProfile",
    "Cut",
    "Decision",
    "Exclusion",
    "HeldOutRows",
    "Holdout",
    "JobKind",
    "Layout",
    "Oddity",
    "Plan",
    "Role",
    "SeenRows",
    "Split",
    "Splitter",
    "Timeline",
    "WhyJob",
    "WhyTest",
    "beats_chance",
    "check_two_class_options",
    "column_lines",
    "converted_cells",
    "default_holdout",
    "distance_ahead",
    "find_copies",
    "harmonics",
    "held_time",
    "holds_times",
    "is_log",
    "job_lines",
    "labels_by_value",
    "layout_choices",
    "make_plan",
    "plan_afresh",
    "plan_summary",
    "plan_to_resume",
    "question_text",
    "questions",
    "read_dataset",
    "read_groups",
    "read_inputs",
    "recognise",
    "refuse_open_questions",
    "reshape",
    "reshape_to_predict",
    "reshape_to_score",
    "rows_to_score",
    "season_inputs",
    "short_cycles",
    "special_days",
    "survey",
    "target_columns",
    "with_calendar",
    "without_idle_cycles",
]
