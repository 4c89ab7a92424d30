"""A forecast, added up into one network.

It is a decomposition's trend, season and regression, plus a network that learns what those leave. Every part
reads the scaled other inputs first, and then the scaled features of the time.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import NORMAL_90, Floats, Indices, at_most
from xlnn.model import Coding, Intervals, Network, Output, Scaling, features
from xlnn.training.forecasting.curves import DISTANCES, time_design, time_scaling
from xlnn.training.forecasting.decomposition import MOST_SERIES, Decomposition, SeriesCurve
from xlnn.training.forecasting.regression import REACH
from xlnn.training.logarithm import TargetScale
from xlnn.training.problem import Fit

_NETWORK_SHARE = 0.75
"""Of what the network finds. Not all that held in the past goes on."""
_OVERCONFIDENCE = 1.05
"""The structural model takes its own form and variances as known, so it errs by more than it expects."""
_GUESSED_TERMS = 4
"""On few periods it errs by more again, as Student's t does: by this many parts in their number."""
_LEAST_SPREAD = 1e-9
_LEAST_WIDENING = 0.05
_RECENT_HORIZONS = 3
"""The rows of so many are those whose total the forecast is made to match."""
_SAMPLE_CELLS = 6_000_000
_TIME_FEATURES = 120
"""About the most that a row has besides its other inputs."""
_SERIES_REACH = 10
"""How far a series' own curve may stray from the shared one, in the target's standard deviations."""


@dataclass(frozen=True, eq=False)
class Forecaster:
    parts: Decomposition
    fit: Fit | None
    """None where the trend and the season are all that there is to learn."""

    def updated(self, rows: Indices) -> Self:
        """The same regression and network, with the trend and season of these rows."""
        return replace(self, parts=replace(self.parts, rows=rows))

    def folded(self) -> tuple[Coding, Network]:
        parts = self.parts
        scale, terms = self._terms()
        coding = parts.coding.with_time_features(parts.time_features)
        time_span = coding.spans[parts.timeline.index][: len(parts.time_features)]
        columns = np.append(np.delete(np.arange(parts.width), time_span), time_span)
        of_time = time_scaling(parts.timeline, parts.time_features)
        inputs = Scaling(
            np.insert(parts.scaling.centre, time_span.start, of_time.centre),
            np.insert(parts.scaling.scale, time_span.start, of_time.scale),
        )
        layers = Network.add(terms, reach=REACH).reading(columns, parts.width).layers
        return coding, Network(inputs, layers, scale.output, scale.scaling).rounded()

    def intervals(self, coding: Coding, network: Network) -> Intervals:
        """The structural model's own, for the folded forecast. They widen with the distance and its root."""
        spread = np.maximum(self.parts.smoothed.spread, _LEAST_SPREAD)
        if network.output is Output.LINEAR:
            spread = spread * network.outputs.scale
        base, by_root, by_distance = _widening(spread)
        by_input = np.zeros((network.sizes[0], len(base)))
        last = self.parts.time_features[-1].a
        for index, coded in enumerate(coding.coded):
            if coded.kind == features.AHEAD:
                by_input[index] = by_root
            elif coded.kind == features.BETWEEN and coded.feature.a == last:
                by_input[index] = by_distance
        caution = _OVERCONFIDENCE + _GUESSED_TERMS / len(np.unique(self.parts.times))
        multiple = np.full(len(base), caution * NORMAL_90)
        return Intervals(
            by_input=by_input,
            by_distance=np.zeros_like(by_input),
            by_prediction=np.zeros_like(base),
            base=base,
            least=base,
            most=100 * spread.max(axis=0),
            below=-multiple,
            above=multiple,
        ).rounded()

    def _terms(self) -> tuple[TargetScale, list[Network]]:
        parts = self.parts
        is_recent = parts.times > parts.times.max() - _RECENT_HORIZONS * parts.timeline.horizon
        recent = _sample(parts, np.flatnonzero(is_recent))
        terms = _as_networks(parts)
        terms.append(_widened(parts, parts.regression.network))
        sums = parts.smoothed.total[recent] + parts.effects[recent]
        if self.fit:
            network = self.fit.network
            calendar = time_design(parts.timeline, parts.calendar, parts.times[recent])
            sums += _NETWORK_SHARE * network.forward(np.hstack([parts.others(recent), calendar]))
            terms.append(_widened(parts, _on_scaled_inputs(parts, network)).times(_NETWORK_SHARE))
        return parts.regression.scale.unbiased(sums, parts.targets[recent]), terms


def _sample(parts: Decomposition, indices: Indices) -> Indices:
    return at_most(_SAMPLE_CELLS // (len(parts.scaling.centre) + _TIME_FEATURES), indices)


def _widening(spread: Floats) -> Floats:
    """(3, targets). A base, and rates by the root of the distance and by the distance, none of them negative.

    They pass through the spread at the nearest and the furthest of `DISTANCES`, and near it half way.
    """
    terms = np.column_stack([np.sqrt(DISTANCES), DISTANCES])
    gains = terms - terms[0]
    rises = np.maximum(spread - spread[0], _LEAST_WIDENING * spread[0] * gains[:, :1])
    rates = np.linalg.lstsq(gains, rises)[0].clip(0)
    rates *= rises[-1] / (gains[-1] @ rates)
    return np.vstack([np.maximum(spread[0] - terms[0] @ rates, spread[0] / 4), rates])


def _as_networks(parts: Decomposition) -> list[Network]:
    """The shared curve as a line, and each series' own as a line that its flags switch on."""
    time_columns = np.arange(len(parts.scaling.centre), parts.width)
    shared, *own = parts.smoothed.curves

    def own_line(curve: SeriesCurve) -> Network:
        line = Network.of(curve.layer).reading(time_columns, parts.width)
        if curve.effects is None:
            return line
        return Network.add([line, _widened(parts, Network.of(curve.effects))])

    line = Network.of(shared.layer).reading(time_columns, parts.width)
    most = MOST_SERIES // len(shared.layer.biases)
    if len(own) > most:  # the smaller series get only a level: their curve's mean over the horizon
        rows = _sample(parts, np.arange(len(parts.rows)))
        sizes = np.nansum(np.abs(parts.targets[rows]), axis=1) @ parts.others(rows)
        own.sort(key=lambda curve: (len(curve.flags), -sizes[list(curve.flags)].min()))
        soon = parts.times.max() + parts.timeline.horizon * np.linspace(0.02, 1, 50)
        typical = time_design(parts.timeline, parts.time_features, soon).mean(axis=0)
        for curve in own[most:]:
            if len(curve.flags) == 1:
                line.layers[0].weights[curve.flags[0]] += curve.layer.sums(typical)
    gated = [own_line(curve).gated(curve.flags, _SERIES_REACH) for curve in own[:most]]
    return [line, Network.add(gated)] if gated else [line]


def _on_scaled_inputs(parts: Decomposition, network: Network) -> Network:
    """A bare network like one that reads the other inputs as they are coded, and then some more."""
    more = (0, network.sizes[0] - len(parts.scaling.centre))
    return network.bare(
        Scaling(np.pad(parts.scaling.centre, more), np.pad(parts.scaling.scale, more, constant_values=1))
    )


def _widened(parts: Decomposition, network: Network) -> Network:
    """A network that reads only the first features of the time, as one that reads them all."""
    return network.reading(np.arange(network.sizes[0]), parts.width)
