"""The cost curve's points and axes, apart from any drawing."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from xlnn.training.history import Epoch

_MOST_TICKS = 6
_LOG_FROM_RATIO = 10

Point = tuple[int, float]


@dataclass
class Curve:
    epochs: list[Epoch] = field(default_factory=list)
    changes: list[int] = field(default_factory=list)
    """The epochs after which the user changed an option."""

    @property
    def last(self) -> int:
        return self.epochs[-1].number if self.epochs else 0

    def lines(self) -> tuple[list[Point], list[Point]]:
        """The training and the validation costs, without those that cannot be drawn."""
        return (
            _finite((epoch.number, epoch.cost) for epoch in self.epochs),
            _finite((epoch.number, epoch.validation_cost) for epoch in self.epochs),
        )


def _finite(points: Iterable[tuple[int, float | None]]) -> list[Point]:
    return [(number, cost) for number, cost in points if cost is not None and math.isfinite(cost)]


@dataclass(frozen=True)
class Axis:
    """It runs from its first tick to its last. These are round, so it seldom moves while the curve grows."""

    ticks: tuple[float, ...]
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """How far along the axis the value lies, from 0 to 1."""
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        if self.logarithmic:
            low, high, value = map(math.log, (low, high, value))
        return (value - low) / (high - low)


def epoch_axis(last: int) -> Axis:
    return _axis_from_zero(max(last, _MOST_TICKS - 1))


def cost_axis(costs: Iterable[float]) -> Axis:
    """Logarithmic once costs have fallen far, or the late progress would lie flat on the floor."""
    positive = [min(max(cost, 1e-30), 1e30) for cost in costs if cost > 0] or [1.0]
    low, high = min(positive), max(positive)
    if high < _LOG_FROM_RATIO * low:
        return _axis_from_zero(high)
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    stride = math.ceil((last - first) / _MOST_TICKS)
    return Axis(tuple(10.0**power for power in range(first, last + stride, stride)), logarithmic=True)


def _axis_from_zero(high: float) -> Axis:
    least_step = high / (_MOST_TICKS - 1)
    unit = 10.0 ** math.floor(math.log10(least_step))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least_step)
    return Axis(tuple(step * count for count in range(math.ceil(high / step) + 1)))


def tick_text(tick: float) -> str:
    return f"{tick:,.0f}" if 1000 <= tick < 1e9 else f"{tick:.4g}"
