"""The settings that a search may try. A setting holds each input's number, or its label's index."""

import math
from collections.abc import Sequence

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.model import CategoryColumn, Coding, Domain, Kind, Margin, Series
from xlnn.optimisation.aims import Condition

_STEPS = 1000
"""An amount is set in decimal steps, of which its range holds at least so many."""
_PROJECTIONS = 4


class Region:
    """The training ranges, narrowed by the conditions on single inputs, on a grid of round numbers.

    It also steers settings onto the equations among the inputs. It promises no condition: `Search` checks.
    """

    def __init__(self, coding: Coding, domain: Domain, conditions: Sequence[Condition]) -> None:
        self._coding = coding
        columns = coding.inputs
        self.is_label = np.array([column.kind is Kind.CATEGORY for column in columns])
        self.is_whole = np.array([column.kind is not Kind.NUMBER for column in columns])
        self.is_whole[list(domain.whole)] = True
        self.typical = np.array([float(column.typical) for column in columns])
        ends = [
            (0, len(column.labels) - 1) if isinstance(column, CategoryColumn) else (column.low, column.high)
            for column in columns
        ]
        self.low, self.high = np.array(ends, float).T.copy()
        self.ranges = np.where(self.high > self.low, self.high - self.low, 1)
        """Those of training, by which distances are measured."""
        self._narrow(conditions, domain.margins)
        self.spans = self.high - self.low
        decimals = np.ceil(np.log10(_STEPS / np.where(self.spans > 0, self.spans, 1)))
        self._per_unit = 10.0 ** np.where(self.is_whole, 0, decimals)
        self._weights, self._totals, self._pivots = self._reduced(conditions)
        self._correction = np.linalg.pinv(self._weights * self.spans).T * self.spans

    @property
    def is_free(self) -> Mask:
        return np.asarray(self.spans > 0)

    def series(self, settings: Floats) -> list[Series]:
        return [column.series(own) for column, own in zip(self._coding.inputs, settings.T, strict=True)]

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Settings from anywhere, not yet `snapped`. They reach past the ends, so that some land on them."""
        margins = np.where(self.is_whole, 0.5, 0.05 * self.spans)
        return rng.uniform(self.low - margins, self.high + margins, (count, len(self.low)))

    def snapped(self, settings: Floats) -> Floats:
        """Nearby settings that are in range, on the grid, and if possible on the equations."""
        settings = settings.clip(self.low, self.high)
        for _ in range(_PROJECTIONS if self._pivots else 0):
            settings += (self._totals - settings @ self._weights.T) @ self._correction
            settings = settings.clip(self.low, self.high)
        settings = (np.round(settings * self._per_unit) / self._per_unit).clip(self.low, self.high)
        if self._pivots:
            settings[:, self._pivots] += self._totals - settings @ self._weights.T
            finest = self._per_unit * np.where(self.is_whole, 1, 1e6)
            settings = (np.round(settings * finest) / finest).clip(self.low, self.high)
        return settings + 0.0  # which makes 0 of -0

    def distances(self, settings: Floats, others: Floats, weights: Floats | float = 1.0) -> Floats:
        """(rows,). To the nearest of the others: the largest difference in any input, over its range."""
        largest = np.zeros((len(settings), len(others)))
        for index, weight in enumerate(np.broadcast_to(weights, self.ranges.shape)):  # all at once is slower
            shares = np.abs(settings[:, index, None] - others[:, index])
            if self.is_label[index]:
                np.sign(shares, out=shares)
            else:
                shares /= self.ranges[index]
            shares *= weight
            np.maximum(largest, shares, out=largest)
        return np.asarray(largest.min(axis=1, initial=np.inf))

    def _narrow(self, conditions: Sequence[Condition], margins: Sequence[Margin]) -> None:
        """Only a condition takes a setting into a margin, or moves a time from its latest."""
        coding = self._coding
        low, high = self._limits(conditions)
        inner_low = self.low.copy()
        inner_high = self.high.copy()
        for index, below, above in margins:
            inner_low[index] += below
            inner_high[index] -= above
        for index, column in coding.number_columns.items():
            if column.kind is Kind.DATE or index in coding.time_columns:
                is_period = index in coding.time_columns and index != coding.time_index
                when = min(max(column.typical if is_period else inner_high[index], low[index]), high[index])
                self.low[index] = self.high[index] = when
                self.is_whole[index] = False
        low, high = np.clip([low, high], self.low, self.high)
        self.low = np.maximum(low, np.minimum(inner_low, high))
        self.high = np.minimum(high, np.maximum(inner_high, low))
        is_rounded = self.is_whole & (np.ceil(self.low) <= np.floor(self.high))
        self.low = np.where(is_rounded, np.ceil(self.low), self.low)
        self.high = np.maximum(np.where(is_rounded, np.floor(self.high), self.high), self.low)
        is_between = self.is_whole & ~is_rounded  # no whole number meets the conditions, so none will be met
        self.low[is_between] = self.high[is_between] = np.round(self.low[is_between])

    def _limits(self, conditions: Sequence[Condition]) -> tuple[Floats, Floats]:
        """The least and the most that the conditions on single inputs allow of each."""
        low = np.full(len(self.low), -math.inf)
        high = -low
        for condition in conditions:
            term, *others = condition.quantity.terms
            if not (others or term.is_target) and term.weight:
                ends = [condition.low / term.weight, condition.high / term.weight]
                first, last = sorted(ends) if term.label is None else (term.label, term.label)
                low[term.column] = max(low[term.column], first)
                high[term.column] = min(high[term.column], last)
        return low, high

    def _reduced(self, conditions: Sequence[Condition]) -> tuple[Floats, Floats, list[int]]:
        """The equations by Gauss-Jordan elimination: weights, totals, and the input that each settles."""
        rows = np.empty((0, len(self.low) + 1))
        pivots: list[int] = []
        for condition in conditions:
            terms = condition.quantity.terms
            if not condition.is_equation or any(term.is_target or term.label is not None for term in terms):
                continue
            row = np.append(np.zeros(len(self.low)), condition.low)
            for term in terms:
                row[term.column] += term.weight
            size = np.abs(row[:-1]) @ self.spans
            row -= row[pivots] @ rows
            reach = np.abs(row[:-1]) * self.spans
            if reach.max() > 1e-9 * size:
                pivot = int(np.argmax(reach * np.where(self.is_whole, 1e-6, 1)))
                row /= row[pivot]
                rows = np.vstack([rows - np.outer(rows[:, pivot], row), row])
                pivots.append(pivot)
        return rows[:, :-1], rows[:, -1], pivots
