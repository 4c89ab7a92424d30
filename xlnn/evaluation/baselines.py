"""Whether the network beats the baselines by more than luck."""

import math
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.evaluation.outcomes import Classes, Outcomes, Scores, root_mean
from xlnn.evaluation.uncertainty import margin

_SMALLEST_GAIN = 0.01
_SMALLEST_AUC_GAIN = 0.005
_Z_AGAINST_CHANCE = 2.33  # one-sided 1%
_NEGLIGIBLE_LOSS = 1e-8  # of the mean's loss; two errors this small are both as good as none


class BaselineModel(Enum):
    MEAN = auto()
    EARLIER_MEAN = auto()
    """Later rows can have quite another mean, against which R² may be poor however this baseline does."""
    COMMONEST_CLASS = auto()
    LINEAR = auto()
    LOGISTIC = auto()
    QUADRATIC = auto()
    LAST_SEASON = auto()


class Standing(StrEnum):
    BETTER = "better"
    SAME = "no different"
    WORSE = "worse"


@dataclass(frozen=True)
class Baseline:
    model: BaselineModel
    scores: Scores
    standing: Standing
    """The network's, against this baseline."""
    error_ratio: float
    """The network's RMSE over this baseline's."""
    aucs: tuple[float, float] | None = None
    """The network's AUC and this baseline's, where the standing goes by how they rank rare classes."""


def compare(
    model: BaselineModel,
    network: Outcomes,
    baseline: Outcomes,
    simple: Outcomes,
    groups: Indices,
    handicap: float = 0,
) -> Baseline:
    """A paired test of the log of the errors' ratio, which a few huge errors do not blunt.

    `handicap` is the share of extra loss that the baseline may owe to being fitted on fewer rows.
    """
    floor = _NEGLIGIBLE_LOSS * simple.losses.mean() or np.finfo(float).tiny
    ours: Floats = network.losses + floor
    theirs: Floats = baseline.losses + floor
    ratio = root_mean(ours) / root_mean(theirs)
    luck = margin(ours / ours.mean() - theirs / theirs.mean(), groups) / 2
    gain = -math.log(ratio)
    noticeable = max(luck, _SMALLEST_GAIN)
    standing = _standing(gain, noticeable, math.log1p(handicap) / 2)
    return Baseline(model, baseline.scores(), standing, ratio)


def by_ranking(
    baseline: Baseline, network: Classes, theirs: Classes | None, common: int, groups: Indices
) -> Baseline:
    """The baseline with its standing by DeLong's paired test of AUCs. Without outcomes it ranks by chance."""
    ours = network.misrankings(common)
    others = theirs.misrankings(common) if theirs else np.full(len(ours), 0.5)
    gain = float((others - ours).mean())
    noticeable = max(margin(others - ours, groups), _SMALLEST_AUC_GAIN)
    if theirs is None:  # a few rare rows can all rank well by luck, and then show no spread
        rare = np.count_nonzero(network.actual != common)
        noticeable = max(noticeable, _Z_AGAINST_CHANCE * math.sqrt((1 / rare + 1 / (len(ours) - rare)) / 12))
    aucs = (1 - float(ours.mean()), 1 - float(others.mean()))
    return replace(baseline, standing=_standing(gain, noticeable), aucs=aucs)


def _standing(gain: float, noticeable: float, head_start: float = 0) -> Standing:
    if gain > noticeable + head_start:
        return Standing.BETTER
    return Standing.WORSE if gain < -noticeable else Standing.SAME
