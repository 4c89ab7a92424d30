"""Whether the network beats the baselines by more than luck, and the sentence that says so."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.evaluation.outcomes import Outcomes, Scores, root_mean
from xlnn.evaluation.uncertainty import margin

_SMALLEST_GAIN = 0.01
_PROMISING_RATIO = 0.8
_NEGLIGIBLE_LOSS = 1e-8  # of the mean's loss; two errors this small are both as good as none


class Standing(StrEnum):
    BETTER = "better"
    SAME = "no different"
    WORSE = "worse"


@dataclass(frozen=True)
class Baseline:
    name: str
    scores: Scores
    standing: Standing
    """The network's, against this baseline."""
    error_ratio: float
    """The network's RMSE over this baseline's."""


def compare(
    name: str, network: Outcomes, baseline: Outcomes, simple: Outcomes, groups: Indices, handicap: float = 0
) -> Baseline:
    """A paired test on the log of the ratio of mean losses, which a few huge errors do not blunt.

    `handicap` is the share of extra loss that the baseline may owe to being fitted on fewer rows.
    """
    floor = _NEGLIGIBLE_LOSS * simple.losses.mean() or np.finfo(float).tiny
    ours: Floats = network.losses + floor
    theirs: Floats = baseline.losses + floor
    ratio = root_mean(ours) / root_mean(theirs)
    luck = margin(ours / ours.mean() - theirs / theirs.mean(), groups) / 2
    gain, noticeable = -math.log(ratio), max(luck, _SMALLEST_GAIN)
    standing = Standing.WORSE if gain < -noticeable else Standing.SAME
    if gain > noticeable + math.log1p(handicap) / 2:
        standing = Standing.BETTER
    return Baseline(name, baseline.scores(), standing, ratio)


def verdict(simple: Baseline, linear: Baseline) -> str:
    if simple.standing is Standing.SAME and simple.error_ratio < _PROMISING_RATIO:
        return (
            f"Nothing is proved. Against {simple.name} the network's error is {_difference(simple)}, "
            "but in so small a test that may be luck."
        )
    if simple.standing is not Standing.BETTER:
        sentence = f"Nothing was learned: the network is no better than {simple.name}."
        return sentence + (
            f" Its error is {_difference(simple)}." if simple.standing is Standing.WORSE else ""
        )
    if linear.standing is Standing.BETTER:
        return (
            f"The network is better than {linear.name}: its error is {_difference(linear)}. "
            f"Against {simple.name} it is {_difference(simple)}."
        )
    learned = f"The network is better than {simple.name}, with an error {_difference(simple)}"
    if linear.standing is Standing.WORSE:
        return f"{learned}, but worse than {linear.name}: against that its error is {_difference(linear)}."
    return f"{learned}, but no different from {linear.name} as far as these rows can show."


def _difference(baseline: Baseline) -> str:
    ratio = baseline.error_ratio
    if ratio < 0.01:
        return "over 99% smaller"
    if ratio < 1:
        return f"{1 - ratio:.0%} smaller"
    if ratio < 2:
        return f"{ratio - 1:.0%} larger"
    return f"{ratio:.1f} times as large" if ratio < 100 else "over 100 times as large"
