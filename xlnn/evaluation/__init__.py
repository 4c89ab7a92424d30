"""Holdout, scores, baselines, importance and intervals."""

from xlnn.evaluation.assessment import Assessment, Design, HeldOut, TargetAssessment, assess, leading
from xlnn.evaluation.baselines import Baseline, BaselineModel, Standing, compare
from xlnn.evaluation.curves import (
    SMALLEST_BIN,
    Bins,
    Ranking,
    binned_thresholds,
    roc_curve,
    threshold_scores,
    threshold_table,
)
from xlnn.evaluation.drift import Shift, find_drift
from xlnn.evaluation.groups import bias_scores, group_rows, outcomes_by_group
from xlnn.evaluation.inspection import PartialDependence, factors, partial_dependence, permutation_losses
from xlnn.evaluation.intervals import (
    FEWEST_CALIBRATION_ROWS,
    calibrate,
    rescale,
    widen_for_new_group,
    widen_for_new_label,
)
from xlnn.evaluation.leaks import Leak, find_leaks
from xlnn.evaluation.new_labels import try_new_labels
from xlnn.evaluation.outcomes import Amounts, Classes, Outcomes, Scores, mean_losses, outcomes_of
from xlnn.evaluation.trial import Fold, Trial, error_ratio, pooled, run_trial
from xlnn.evaluation.uncertainty import Range, margin, score_ranges

__all__ = [
    "FEWEST_CALIBRATION_ROWS",
    "SMALLEST_BIN",
    "Amounts",
    "Assessment",
    "Baseline",
    "BaselineModel",
    "Bins",
    "Classes",
    "Design",
    "Fold",
    "HeldOut",
    "Leak",
    "Outcomes",
    "PartialDependence",
    "Range",
    "Ranking",
    "Scores",
    "Shift",
    "Standing",
    "TargetAssessment",
    "Trial",
    "assess",
    "bias_scores",
    "binned_thresholds",
    "calibrate",
    "compare",
    "error_ratio",
    "factors",
    "find_drift",
    "find_leaks",
    "group_rows",
    "leading",
    "margin",
    "mean_losses",
    "outcomes_by_group",
    "outcomes_of",
    "partial_dependence",
    "permutation_losses",
    "pooled",
    "rescale",
    "roc_curve",
    "run_trial",
    "score_ranges",
    "threshold_scores",
    "threshold_table",
    "try_new_labels",
    "widen_for_new_group",
    "widen_for_new_label",
]
