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
    BASELINE_NAMES,
    LEADING_TARGETS,
    drift_notes,
    fit_summary,
    for_leading_targets,
    how_wrong,
    verdict,
)
from xlnn.job.series_scores import SeriesScore, SeriesScores, earlier_lines, earlier_verdict
from xlnn.job.summary import describe, score_lines, scored_same_rows, stored_scores, summarise, tested_alike
from xlnn.job.totals import PastLine, combined_width, past_line, totals_of
from xlnn.job.trained import Provenance, Record, Score, Scoring, Trained, plan_for, train_by_plan

__all__ = [
    "BASELINE_NAMES",
    "LEADING_TARGETS",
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
    "combined_width",
    "describe",
    "drift_notes",
    "earlier_lines",
    "earlier_verdict",
    "evaluate",
    "evaluate_table",
    "figure_titles",
    "fit_summary",
    "for_leading_targets",
    "how_wrong",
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
