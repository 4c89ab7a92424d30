"""One target's actual and predicted values, and their scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.model import Kind, Predictor, Task
from xlnn.values import Label

Scores = dict[str, float | None]
"""By the names that the JSON summary uses. None where the rows do not define a score."""

_SMALLEST_DIVISOR = 1e-100
_SMALLEST_PROBABILITY = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Amounts:
    rows: Indices
    """The indices, among all rows scored, of those where this target is known."""
    actual: Floats
    predicted: Floats
    is_date: bool = False

    @cached_property
    def losses(self) -> Floats:
        """(rows,). Squared errors."""
        return (self.actual - self.predicted) ** 2

    def scores(self) -> Scores:
        varies = np.ptp(self.actual) > 0
        misses = np.abs(self.actual - self.predicted)
        scores: Scores = {
            "rmse": root_mean(self.losses),
            "mae": float(misses.mean()),
            "r2": float(1 - self.losses.mean() / self.actual.var()) if varies else None,
        }
        if not self.is_date and self.actual.min() > _SMALLEST_DIVISOR:
            scores["mape"] = float(np.mean(misses / self.actual))
        return scores


@dataclass(frozen=True, eq=False)
class Classes:
    rows: Indices
    labels: tuple[Label, ...]
    actual: Indices
    """(rows,). Indices in `labels`; one past the last for a class that the network does not know."""
    predicted: Indices
    probabilities: Floats
    """(rows, labels)"""

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2

    @cached_property
    def given_to_actual(self) -> Floats:
        """(rows,). The probability that the right class was given."""
        known = self.actual < len(self.labels)
        return self.probabilities[np.arange(len(known)), self.actual * known] * known

    @cached_property
    def losses(self) -> Floats:
        """(rows,). Brier scores, summed over the classes."""
        right = self.given_to_actual
        losses: Floats = (1 - right) ** 2 + np.maximum((self.probabilities**2).sum(axis=1) - right**2, 0)
        return losses

    @cached_property
    def confusion(self) -> Indices:
        """Rows counted by actual class (down, the unknown ones last) and predicted class (across)."""
        size = len(self.labels)
        return np.bincount(self.actual * size + self.predicted, minlength=(size + 1) * size).reshape(-1, size)

    def by_class(self) -> list[Scores]:
        counts = self.confusion
        return [
            {
                "rows": int(counts[index].sum()),
                "precision": share(counts[index, index], counts[:, index].sum()),
                "recall": share(counts[index, index], counts[index].sum()),
            }
            for index in range(len(self.labels))
        ]

    def scores(self) -> Scores:
        clipped = self.given_to_actual.clip(_SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY)
        scores: Scores = {
            "accuracy": float(np.mean(self.actual == self.predicted)),
            "rmse": root_mean(self.losses),
            "log_loss": float(-np.log(clipped).mean()),
        }
        return scores | {"auc": self._auc()} if self.is_binary else scores

    def misrankings(self, common: int) -> Floats:
        """(rows,). Their mean is 1 - AUC of the other classes against the common one.

        Each row's term is its influence on that mean, so their spread gives DeLong's standard error.
        """
        is_rare = self.actual != common
        chances = self.probabilities[:, common]
        terms = np.zeros(len(is_rare))
        if is_rare.all() or not is_rare.any():
            return terms
        for rows, signed in ((is_rare, chances), (~is_rare, -chances)):
            wrong = _share_below(signed[rows], signed[~rows])
            terms[rows] = wrong.mean() + (wrong - wrong.mean()) / rows.mean()
        return terms

    def _auc(self) -> float | None:
        is_positive = self.actual == 1
        return (
            None if is_positive.all() or not is_positive.any() else auc(self.probabilities[:, 1], is_positive)
        )


Outcomes = Amounts | Classes


def outcomes_of(predictor: Predictor, answers: Floats, outputs: Floats) -> list[Outcomes]:
    """One for each target, from coded targets and outputs, both (rows, outputs)."""
    coding = predictor.coding
    known = [np.flatnonzero(~np.isnan(answers[:, index])) for index in range(len(coding.targets))]
    if coding.task is Task.REGRESSION:
        return [
            Amounts(rows, answers[rows, index], outputs[rows, index], coding.targets[index].kind is Kind.DATE)
            for index, rows in enumerate(known)
        ]
    predicted = predictor.classes(outputs)
    outcomes: list[Outcomes] = []
    for index, (target, rows) in enumerate(zip(coding.targets, known, strict=True)):
        if coding.task is Task.TWO_CLASSES:
            actual = answers[rows, index].astype(np.intp)
            probabilities = np.column_stack([1 - outputs[rows, index], outputs[rows, index]])
        else:
            actual = np.where(answers[rows].any(axis=1), answers[rows].argmax(axis=1), -1)
            probabilities = outputs[rows]
        actual[actual < 0] = len(target.labels)
        outcomes.append(Classes(rows, target.labels, actual, predicted[rows, index], probabilities))
    return outcomes


def auc(scores: Floats, is_positive: Mask) -> float:
    """How often a positive row is ranked above a negative one, a tie counting half."""
    return float(_share_below(scores[is_positive], scores[~is_positive]).mean())


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of the others that are smaller, a tie counting half."""
    ordered = np.sort(others)
    below: Floats = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
    return below / len(ordered)


def mean_loss(outcomes: Outcomes, common: int | None = None) -> float:
    """The squared error, or 1 - AUC beside a common class. 0 where no row has the target."""
    losses = outcomes.losses
    if common is not None and isinstance(outcomes, Classes):
        losses = outcomes.misrankings(common)
    return float(losses.sum()) / max(1, len(outcomes.rows))


def mean_losses(predictor: Predictor, answers: Floats, outputs: Floats) -> Floats:
    """(targets,). Each one's mean squared error, from coded targets and outputs."""
    return np.array([mean_loss(outcomes) for outcomes in outcomes_of(predictor, answers, outputs)])


def root_mean(losses: Floats) -> float:
    return float(np.sqrt(losses.mean()))


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
