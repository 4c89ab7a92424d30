"""Tables and curves of outcomes. Each point stands for several different rows, so none gives a row away."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, first_rows
from xlnn.evaluation.outcomes import Classes, Scores, share

SMALLEST_BIN = 5
"""In different rows, also between two thresholds, so that a mailed Report shows no single one."""
_COMFORTABLE_BIN = 25
_ROC_BINS = 60
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_LOW_THRESHOLDS = (0.01, 0.02, 0.05)
_RARE = 0.1
_TAIL = (*range(1, 10), *range(10, 100, 10), *range(100, 200, 20), *range(200, 1000, 50))
_FINE_THRESHOLDS = (
    np.array([*_TAIL, *range(1000, 9001, 100), *(10_000 - step for step in _TAIL[::-1])]) / 10_000
)
"""Round numbers a hundredth apart, and closer towards 0 and 1, where a rare class has its probabilities."""


@dataclass(frozen=True, eq=False)
class Bins:
    """Rows in rising order of a value, in bins of about equal size. Equal values share a bin."""

    indices: Indices
    """(rows,). Each row's bin."""

    @classmethod
    def of(cls, values: Floats, copies: Indices, most: int, size: int = _COMFORTABLE_BIN) -> Self | None:
        """None where there are too few different rows for even one bin."""
        ordered = np.sort(values[first_rows(copies)])
        if len(ordered) < SMALLEST_BIN:
            return None
        count = min(most, max(len(ordered) // size, 4))
        starts = [0]
        for start in np.searchsorted(ordered, ordered[len(ordered) * np.arange(1, count) // count]):
            if starts[-1] + SMALLEST_BIN <= start <= len(ordered) - SMALLEST_BIN:
                starts.append(start)
        return cls(np.searchsorted(ordered[starts[1:]], values, side="right"))

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.indices)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.indices, values).astype(float)

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / self.sizes

    def deviations(self, values: Floats) -> Floats:
        return np.sqrt(self.means((values - self.means(values)[self.indices]) ** 2))


@dataclass(frozen=True, eq=False)
class Ranking:
    """How well two-class probabilities put the positive rows first. Bins run from likeliest to least."""

    rows: Floats
    positives: Floats
    probabilities: Floats

    @classmethod
    def of(
        cls, outcomes: Classes, copies: Indices, most: int = 10, size: int = _COMFORTABLE_BIN
    ) -> Self | None:
        """None where the rows are too few, or all of one class."""
        chances = outcomes.probabilities[:, 1]
        positive = (outcomes.actual == 1).astype(float)
        bins = Bins.of(chances, copies, most, size)
        if bins is None or not np.ptp(positive):
            return None
        return cls(bins.sizes[::-1].astype(float), bins.sums(positive)[::-1], bins.means(chances)[::-1])

    @property
    def rates(self) -> Floats:
        return self.positives / self.rows

    @property
    def reach(self) -> Floats:
        """The share of all rows that each bin and the likelier ones hold."""
        return _running_share(self.rows)

    @property
    def lift(self) -> Floats:
        """How many times more positive rows those hold than as many random rows would."""
        return _running_share(self.positives) / self.reach


def roc_curve(outcomes: Classes, copies: Indices) -> tuple[Floats, Floats] | None:
    """The shares of negative and of positive rows that are flagged as the threshold falls."""
    ranking = Ranking.of(outcomes, copies, _ROC_BINS, SMALLEST_BIN)
    if ranking is None:
        return None
    negatives = ranking.rows - ranking.positives
    return np.append(0, _running_share(negatives)), np.append(0, _running_share(ranking.positives))


def threshold_table(outcomes: Classes, in_force: float) -> list[Scores]:
    low = _LOW_THRESHOLDS if np.mean(outcomes.actual == 1) < _RARE else ()
    return [threshold_scores(outcomes, threshold) for threshold in sorted({*_THRESHOLDS, in_force, *low})]


def threshold_scores(outcomes: Classes, threshold: float) -> Scores:
    positive = outcomes.actual == 1
    flagged = outcomes.probabilities[:, 1] >= threshold
    found = int(np.sum(flagged & positive))
    return {
        "threshold": threshold,
        "flagged": int(flagged.sum()),
        "found": found,
        "false_alarms": int(flagged.sum()) - found,
        "missed": int(positive.sum()) - found,
        "precision": share(found, flagged.sum()),
        "recall": share(found, positive.sum()),
        "f1": share(2 * found, flagged.sum() + positive.sum()),
        "accuracy": float(np.mean(flagged == outcomes.actual)),
    }


def binned_thresholds(outcomes: Classes, copies: Indices, in_force: float) -> list[float]:
    """Round thresholds around the one in force, highest first, with several different rows between any two.

    The last on each side flags no row, or every row, where a round threshold can.
    """
    chances = np.sort(outcomes.probabilities[first_rows(copies), 1])
    kept = [in_force]
    fine = _FINE_THRESHOLDS
    for outwards, end in ((fine[fine > in_force], len(chances)), (fine[fine < in_force][::-1], 0)):
        last = np.searchsorted(chances, in_force)
        for threshold, below in zip(outwards.tolist(), np.searchsorted(chances, outwards), strict=True):
            if min(abs(below - last), abs(end - below)) >= SMALLEST_BIN or last != below == end:
                kept.append(threshold)
                last = below
    return sorted(kept, reverse=True)


def _running_share(counts: Floats) -> Floats:
    return np.cumsum(counts) / float(counts.sum())
