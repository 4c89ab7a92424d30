"""One training job from start to end: split, fit, assess and refit."""

from xlnn.job.metrics import (
    figure_titles,
    score_meanings,
    score_text,
    score_titles,
    short_number,
    task_name,
)
from xlnn.job.outlook import Outlook, SeriesRows
from xlnn.job.scoring import evaluate, evaluate_table, score_table
from xlnn.job.sentences import (
    drift_notes,
    fit_summary,
)
from xlnn.job.series_scores import SeriesScore, SeriesScores, earlier_lines, earlier_verdict
from xlnn.job.summary import (
    BASELINE_NAMES,
    describe,
    score_lines,
    scored_same_rows,
    stored_scores,
    summarise,
    tested_alike,
)
from xlnn.job.totals import PastLine, combined_width, past_line, totals_of
from xlnn.job.trained import Provenance, Record, Score, Scoring, Trained, plan_for, train_by_plan
from xlnn.job.verdicts import LEADING_TARGETS, PLAIN_BASELINE_NAMES, Grade, Verdict, about_target, verdict

__all__ = [
    "BASELINE_NAMES",
    "LEADING_TARGETS",
    "PLAIN_BASELINE_NAMES",
    "Grade",
    "Outlook",
    "PastLine",
    "Provenance",
    "Record",
    "Score",
    "Scoring",
    "SeriesRows",
    "SeriesScore",
    "SeriesScores",
    "Trained",
    "Verdict",
    "about_target",
    "combined_width",
    "describe",
    "drift_notes",
    "earlier_lines",
    "earlier_verdict",
    "evaluate",
    "evaluate_table",
    "figure_titles",
    "fit_summary",
    "past_line",
    "plan_for",
    "score_lines",
    "score_meanings",
    "score_table",
    "score_text",
    "score_titles",
    "scored_same_rows",
    "short_number",
    "stored_scores",
    "summarise",
    "task_name",
    "tested_alike",
    "totals_of",
    "train_by_plan",
    "verdict",
]
