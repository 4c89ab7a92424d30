"""Error and bias for each series and for their total: in the test, and of an earlier forecast."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices, first_rows, renumber
from xlnn.evaluation import Amounts, Assessment, bias_scores, group_rows, outcomes_by_group
from xlnn.job.metrics import Json, short_number
from xlnn.messages import counted
from xlnn.model import Coding, Kind, Predictor, Series, Task
from xlnn.plan import Plan, Timeline
from xlnn.values import as_text, match_key

_MOST_LINES = 10
_TOTAL = "Total"
_OTHER = "(other)"
"""It stands for every label that the network does not store."""


@dataclass(frozen=True)
class SeriesScore:
    name: str
    rows: int
    """The different rows of the table that were scored."""
    actual: float
    """The mean, as are the next three."""
    forecast: float
    mae: float
    bias: float
    rmse: float

    @classmethod
    def of(cls, name: str, rows: Indices, amounts: Amounts) -> "SeriesScore":
        scores = amounts.scores() | bias_scores(amounts)
        return cls(
            name,
            rows=len(np.unique(rows)),
            actual=float(amounts.actual.mean()),
            forecast=float(amounts.predicted.mean()),
            mae=scores["mae"] or 0.0,
            bias=scores["bias"] or 0.0,
            rmse=scores["rmse"] or 0.0,
        )


@dataclass(frozen=True)
class SeriesScores:
    """Those of one target."""

    target: str
    periods: int
    total: SeriesScore
    """Of the sum of the series in each period."""
    series: tuple[SeriesScore, ...]
    """The largest first. Empty if the table is one series."""

    def as_json(self) -> Json:
        return {"total": vars(self.total), "series": list(map(vars, self.series)), "periods": self.periods}


def tested_scores(plan: Plan, coding: Coding, assessment: Assessment) -> tuple[SeriesScores, ...]:
    """Nothing unless a forecast was tested on the future."""
    if not (plan.is_forecast and plan.future and plan.future.is_regular):
        return ()
    return tuple(
        _scores(
            plan,
            plan.future,
            coding,
            target.name,
            replace(tested.outcomes, rows=tested.rows),
            tested.distances,
        )
        for target in assessment.targets
        if (tested := target.tested) and isinstance(tested.outcomes, Amounts)
    )


def earlier_scores(plan: Plan, coding: Coding, earlier: Predictor) -> tuple[SeriesScores, ...]:
    """An earlier forecast against the rows that have come in since, if the table still has its inputs."""
    dataset = plan.dataset
    old = earlier.coding
    found = {match_key(series.name): series for series in dataset.inputs}
    inputs = [
        series
        for column in old.inputs
        if (series := found.get(match_key(column.name))) and series.kind is column.kind
    ]
    are_amounts = old.task is dataset.task is Task.REGRESSION
    if old.ahead_index is None or not (plan.timeline and are_amounts) or len(inputs) < len(old.inputs):
        return ()
    last_known = old.coded[old.ahead_index].feature.a
    is_new = old.numbers(old.sources[old.ahead_index], inputs) > last_known + plan.timeline.step / 2
    rows = np.flatnonzero(is_new & ~np.isnan(plan.timeline.times))
    if not len(rows):
        return ()
    forecasts = earlier.predict([series.take(rows) for series in inputs]).outputs
    by_name = dict(zip(map(match_key, old.target_names), forecasts.T, strict=True))
    scores = []
    for target in dataset.targets:
        actual = target.numbers[rows]
        forecast = by_name.get(match_key(target.name), np.full(len(rows), np.nan))
        if (is_scored := ~np.isnan(actual + forecast)).any():
            amounts = Amounts(rows[is_scored], actual[is_scored], forecast[is_scored])
            scores.append(
                _scores(plan, plan.timeline, coding, target.name, amounts, np.zeros(is_scored.sum()))
            )
    return tuple(scores)


def _scores(
    plan: Plan, timeline: Timeline, coding: Coding, target: str, amounts: Amounts, distances: Floats
) -> SeriesScores:
    """`amounts` counts its rows in the dataset. A row can be there once for each distance."""
    times = timeline.times[amounts.rows]
    cells = renumber(times, distances) if timeline.keys else np.arange(len(times))
    actual, forecast = (
        np.bincount(cells, values).astype(float) for values in (amounts.actual, amounts.predicted)
    )
    total = SeriesScore.of(_TOTAL, amounts.rows, Amounts(first_rows(cells), actual, forecast))
    groups = group_rows(_series_names(plan, timeline, coding)) if timeline.keys else {}
    series = [
        SeriesScore.of(name, own.rows, own)
        for name, own in outcomes_by_group(amounts, groups).items()
        if isinstance(own, Amounts)
    ]
    series.sort(key=lambda score: -abs(score.actual))
    return SeriesScores(target, len(np.unique(times)), total, tuple(series))


def _series_names(plan: Plan, timeline: Timeline, coding: Coding) -> Series:
    firsts = first_rows(timeline.series)
    by_key = []
    for key in timeline.keys:
        column = coding.inputs[key]
        numbers = plan.dataset.inputs[key].take(firsts).indices_in(coding.category_columns[key].labels)
        by_key.append([as_text(column.value_of(number)) if number >= 0 else _OTHER for number in numbers])
    names = tuple(map(", ".join, zip(*by_key, strict=True)))
    return Series("", Kind.CATEGORY, timeline.series.astype(float), names)


def earlier_verdict(scores: SeriesScores) -> str:
    """How the earlier forecast did in all."""
    total = scores.total
    subject = f"the total of {scores.target}" if scores.series else scores.target
    side = "high" if total.bias > 0 else "low"
    return (
        f"Over the {counted(scores.periods, 'period')} since, the earlier forecast of {subject} missed by "
        f"{short_number(total.mae)} a period. On average it was {short_number(abs(total.bias))} too {side}."
    )


def earlier_lines(scores: SeriesScores) -> Iterator[str]:
    """The verdict, and a line for each of the series that it missed by most."""
    yield earlier_verdict(scores)
    for score in sorted(scores.series, key=lambda score: -score.mae)[:_MOST_LINES]:
        forecast, actual, mae = map(short_number, (score.forecast, score.actual, score.mae))
        yield f"{score.name}: forecast {forecast}, actual {actual}, average miss {mae}."
