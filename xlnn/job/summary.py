"""A trained network in brief: the JSON summary, and a few lines for the terminal and the window."""

from dataclasses import replace

import numpy as np

from xlnn.evaluation import Baseline, BaselineModel, HeldOut
from xlnn.job.metrics import Json, score_text, score_titles, task_name
from xlnn.job.scoring import by_target, target_figures
from xlnn.job.series_scores import earlier_lines
from xlnn.job.trained import Record, Trained
from xlnn.messages import Spelling, in_python, worded

BASELINE_NAMES = {
    BaselineModel.MEAN: "the mean",
    BaselineModel.EARLIER_MEAN: "the earlier rows' mean",
    BaselineModel.COMMONEST_CLASS: "guessing the commonest class",
    BaselineModel.LINEAR: "linear regression",
    BaselineModel.LOGISTIC: "logistic regression",
    BaselineModel.QUADRATIC: "a quadratic fit",
    BaselineModel.LAST_SEASON: "the same period last season",
}
"""As the JSON has them, and an analyst knows them."""


def summarise(trained: Trained, spelling: Spelling = in_python) -> Json:
    predictor = trained.predictor
    record = trained.record
    return {
        "name": record.options.name,
        "task": task_name(predictor.coding),
        "rows": record.rows,
        "inputs": predictor.coding.input_names,
        "targets": predictor.coding.target_names,
        "recipe": record.options.recipe,
        "hidden": list(predictor.network.hidden),
        "weights": predictor.network.weight_count,
        "epochs": record.epochs,
        "summary": record.summary,
        "testing": record.testing,
        "verdict": record.verdict or None,
        "rising": list(record.options.rising),
        "falling": list(record.options.falling),
        "direction_cost": record.direction_cost,
        "holdout": _holdout(trained),
        "intervals": predictor.intervals is not None,
        "series": {scores.target: scores.as_json() for scores in trained.series_scores} or None,
        "earlier_forecast": {scores.target: scores.as_json() for scores in trained.earlier_scores} or None,
        "importance": _importance(trained),
        "notes": [worded(note, spelling) for note in (*trained.notes, *trained.warnings)],
        "warnings": [worded(warning, spelling) for warning in trained.warnings],
    }


def describe(trained: Trained) -> list[str]:
    """A few lines on how well it does and what was trained, without the notes and warnings."""
    record = trained.record
    lines = [
        *(line for scores in trained.earlier_scores for line in earlier_lines(scores)),
        *record.errors,
        *(verdict.text for verdict in record.verdicts),
        trained.promise,
        record.testing,
        record.summary,
        *score_lines(trained),
    ]
    return [line for line in lines if line]


def score_lines(trained: Trained) -> list[str]:
    """A line for each target that has scores."""
    titles = score_titles(task_name(trained.predictor.coding))
    return [
        f"{target}: "
        + ", ".join(f"{titles[name]} {score_text(name, scores[name])}" for name in titles if name in scores)
        for target, scores in stored_scores(trained).items()
    ]


def stored_scores(trained: Trained) -> dict[str, dict[str, float]]:
    """The scores that the record holds, by target and then by name."""
    scores: dict[str, dict[str, float]] = {}
    for score in trained.record.scores:
        scores.setdefault(score.target, {})[score.name] = score.value
    return scores


def tested_alike(one: Record, other: Record) -> bool:
    """Whether their scores are known to come from one method, perhaps on more or fewer rows."""
    if not (one.scoring and other.scoring):
        return False
    return one.scoring == replace(other.scoring, rows=one.scoring.rows)


def scored_same_rows(one: Trained, other: Trained) -> bool:
    """As far as can be told, where either was loaded from cells."""
    if one.assessment is None or other.assessment is None:
        records = (one.record, other.record)
        return len({(record.scoring, record.rows, record.options.seed) for record in records}) == 1
    rows, others = (
        {target.name: np.sort(target.tested.row_numbers) for target in assessment.targets if target.tested}
        for assessment in (one.assessment, other.assessment)
    )
    return all(np.array_equal(rows[name], others[name]) for name in rows.keys() & others.keys())


def _holdout(trained: Trained) -> Json | None:
    coding = trained.predictor.coding
    assessment = trained.assessment
    scoring = trained.record.scoring
    if not trained.record.scores:
        return None
    if assessment is None or scoring is None:
        return by_target(coding, stored_scores(trained))
    figures = {
        target.name: _figures(target.tested, trained.predictor.threshold)
        for target in assessment.targets
        if target.tested
    }
    return {
        "method": scoring.method,
        "rows": scoring.rows,
        "refitted": assessment.refitted,
        "new_labels": {
            found.name: by_target(coding, dict(zip(coding.target_names, found.scores, strict=True)))
            for found in assessment.new_labels
        },
        **by_target(coding, figures),
    }


def _figures(tested: HeldOut, threshold: float) -> Json:
    baselines = {"simple": _baseline(tested.simple), "linear": _baseline(tested.linear)}
    baselines |= {other.model.name.lower(): _baseline(other) for other in tested.others}
    return target_figures(tested.outcomes, tested.ranges, tested.copies, threshold) | {"baselines": baselines}


def _baseline(baseline: Baseline) -> Json:
    return {"name": BASELINE_NAMES[baseline.model], **baseline.scores, "network_is": baseline.standing.value}


def _importance(trained: Trained) -> Json | None:
    assessment = trained.assessment
    if assessment is None or not len(assessment.targets[0].importance):
        return None
    rises = {
        target.name: dict(zip(target.factor_names, target.importance.tolist(), strict=True))
        for target in assessment.targets
    }
    return rises if len(rises) > 1 else rises[assessment.targets[0].name]
