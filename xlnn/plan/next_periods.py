"""The periods to come, by whichever pattern tells the past ones best.

A pattern is a cycle of gaps, such as 4, 4 and 5 weeks, or the slots in the calendar that the times keep to,
such as weekdays from 9 to 17 or each month's last working day.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlnn.arrays import Floats
from xlnn.model import MONTH_DAYS, SECONDS_A_DAY, as_days, day_of_month, month, weekday

SHORTEST_MONTH = 29
"""In days, as the usual gap of a monthly series."""

RECENT_PERIODS = 1_500
_MOST_TICKS = 50_000
_LONGEST_CYCLE = 13
_MOST_MISSES = 0.4
_CLEARLY_FEWER = 0.7
"""A pattern must have at most this share of a simpler one's misses."""

_Slots = Callable[[Floats], NDArray[Any]]
"""A whole number for each time's slot in the calendar."""


@dataclass(frozen=True)
class Pattern:
    misses: float
    """As a share of the past times."""
    coming: Callable[[int], Floats]
    """So many more times."""


def best_pattern(past: Floats, step: float, is_dated: bool) -> Pattern | None:
    """From distinct times in order. None if they keep to no pattern."""
    past = past[-RECENT_PERIODS:]
    if is_dated and step >= 1:  # summer time moves the hour
        past = np.floor(past) + past[-1] % 1
    best = None
    gaps = _gap_cycles(past)
    slots = _calendar_patterns(past, step) if is_dated else ()
    # The simplest come first. The gaps between months repeat too, but only until a leap year.
    for pattern in chain(slots, gaps) if step > 7 else chain(gaps, slots):
        if pattern.misses < (_CLEARLY_FEWER * best.misses if best else _MOST_MISSES):
            best = pattern
            if not best.misses:
                break
    return best


def months_after(last: float, months: NDArray[Any]) -> Floats:
    """On the same day of the month, or on the last of a shorter month."""
    day = as_days(np.array([last]))
    starts = day.astype("M8[M]") + months
    return np.asarray(last + (_day_in(starts, int(day_of_month(np.array([last]))[0])) - day).astype(float))


def _gap_cycles(past: Floats) -> Iterator[Pattern]:
    gaps = np.round(np.diff(past) * SECONDS_A_DAY)[::-1]
    for length in range(1, min(_LONGEST_CYCLE, len(gaps) // 2) + 1):
        usual = []
        hits = []
        for phase in reversed(range(length)):
            values, counts = np.unique(gaps[phase::length], return_counts=True)
            usual.append(values[counts.argmax()])
            hits.append(counts.max() - 1)  # one of them only sets the pattern
        if min(usual) > 0 and min(hits) > 0:
            yield Pattern(
                1 - sum(hits) / (len(gaps) - length), partial(_after_gaps, past[-1], np.array(usual))
            )


def _after_gaps(last: float, seconds: Floats, count: int) -> Floats:
    return np.asarray(last + np.cumsum(np.resize(seconds, count)) / SECONDS_A_DAY)


def _calendar_patterns(past: Floats, step: float) -> Iterator[Pattern]:
    """A slot belongs to a pattern if the table has most of the times that fall on it."""
    last = past[-1]
    seconds = np.round((last - past) * SECONDS_A_DAY).astype(np.int64)
    tick = 1.0 if step >= 1 else max(1, int(np.gcd.reduce(seconds))) / SECONDS_A_DAY
    back = np.round((last - past) / tick)
    back = back[back < _MOST_TICKS]
    ticks = last - tick * np.arange(back.max() + 1)
    is_used = np.isin(np.arange(len(ticks)), back)
    if len(back) < 3:
        return
    for slots in _ways_to_slot(past, step, tick):
        found, indices, counts = np.unique(slots(ticks), return_inverse=True, return_counts=True)
        used = np.bincount(indices, is_used)
        # Each time is judged by the others of its slot, or a pattern could learn the past by heart.
        is_expected = 2 * (used[indices] - is_used) > counts[indices] - 1
        if len(kept := found[2 * used > counts]):
            misses = np.sum(is_expected != is_used) / len(back)
            yield Pattern(misses, partial(_on_slots, last, tick, step, slots, kept))


def _ways_to_slot(past: Floats, step: float, tick: float) -> Iterator[_Slots]:
    def in_cycle(days: int, times: Floats) -> Floats:
        return np.asarray(np.round((times - past[-1]) / tick) % round(days / tick))

    if step < 1:
        yield partial(in_cycle, 1)
    if step <= 7:
        yield partial(in_cycle, 7)
        yield lambda times: 12 * in_cycle(7, times) + month(times)  # closed in winter
    if step < 7:
        return
    days = day_of_month(past)
    in_month: list[_Slots] = [
        lambda times: np.where(_is_on(times, days.max()), days.max(), day_of_month(times)),
        partial(_is_on, day=days.max(), roll="backward"),
        partial(_is_on, day=days.min(), roll="forward"),
        lambda times: 7 * ((day_of_month(times) - 1) // 7) + weekday(times),
        lambda times: (month(times + 7) != month(times)) * (1 + weekday(times)),
    ]
    for months in dict.fromkeys((max(1, round(step / MONTH_DAYS)), 12)):
        for slots in in_month:
            yield partial(_in_months, months, slots)


def _in_months(months: int, slots: _Slots, times: Floats) -> NDArray[Any]:
    return np.asarray(as_days(times).astype("M8[M]").astype(int) % months + months * slots(times))


def _is_on(times: Floats, day: int, roll: Any = None) -> NDArray[Any]:
    """Whether each is that day of its month, which `roll` moves from a weekend to a working day."""
    days = as_days(times)
    wanted = _day_in(days.astype("M8[M]"), day)
    return np.asarray(days == (np.busday_offset(wanted, 0, roll) if roll else wanted))


def _day_in(months: NDArray[Any], day: int) -> NDArray[Any]:
    return np.asarray(np.minimum(months.astype("M8[D]") + (day - 1), (months + 1).astype("M8[D]") - 1))


def _on_slots(last: float, tick: float, step: float, slots: _Slots, kept: NDArray[Any], count: int) -> Floats:
    found: list[float] = []
    # The last time may have come a little before its usual slot, as for a holiday.
    start = max(1, int(step / tick / 2))
    while len(found) < count:
        size = min(_MOST_TICKS, 2 * round(count * max(1, step / tick)) + 1)
        ticks = last + tick * np.arange(start, start + size)
        found += ticks[np.isin(slots(ticks), kept)].tolist()
        start += size
    return np.array(found[:count])
