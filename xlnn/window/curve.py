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
    """Its ends are round numbers, so that it seldom moves while the curve grows."""

    low: float
    high: float
    ticks: tuple[float, ...]
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """How far along the axis the value lies, from 0 to 1."""
        low, high, value = self.low, self.high, min(max(value, self.low), self.high)
        if self.logarithmic:
            low, high, value = map(math.log, (low, high, value))
        return (value - low) / (high - low)


def epoch_axis(last: int) -> Axis:
    return _axis_from_zero(max(last, _MOST_TICKS - 1))


def cost_axis(costs: Iterable[float]) -> Axis:
    """Logarithmic once costs have fallen far, or the late progress would lie flat on the floor."""
    positive = [cost for cost in costs if cost > 0] or [1.0]
    least, most = (min(max(cost, 1e-30), 1e30) for cost in (min(positive), max(positive)))
    if most < _LOG_FROM_RATIO * least:
        return _axis_from_zero(most)
    low = max(number for number in _round_numbers_near(least) if number <= least)
    high = min(number for number in _round_numbers_near(most) if number >= most)
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    ticks = [10.0**power for power in powers[:: math.ceil(len(powers) / _MOST_TICKS)]]
    if len(ticks) < 3:
        ticks = sorted({low, *ticks, high})
    return Axis(low, high, tuple(ticks), logarithmic=True)


def _axis_from_zero(most: float) -> Axis:
    least_step = most / (_MOST_TICKS - 1)
    step = min(number for number in _round_numbers_near(least_step) if number >= least_step)
    ticks = tuple(step * count for count in range(math.ceil(most / step) + 1))
    return Axis(0, ticks[-1], ticks)


def _round_numbers_near(number: float) -> list[float]:
    power = math.floor(math.log10(number))
    return [factor * 10.0**power for factor in (0.5, 1, 2, 5, 10)]


def tick_text(tick: float) -> str:
    return f"{tick:,.0f}" if 1000 <= tick < 1e9 else f"{tick:.4g}"
