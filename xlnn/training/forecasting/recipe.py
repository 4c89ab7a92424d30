"""The recipe of a forecast: a trend and a season, and a network of recipe auto for everything else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlnn.arrays import Indices, renumber
from xlnn.model import Coding, Component, Encoding, Output
from xlnn.plan import Plan, Split, Timeline, without_idle_cycles
from xlnn.training.algorithms import fit_network
from xlnn.training.control import Control
from xlnn.training.cores import run_tasks
from xlnn.training.forecasting.curves import time_design
from xlnn.training.forecasting.decomposition import Decomposition
from xlnn.training.forecasting.forecaster import Forecaster
from xlnn.training.problem import Fit, Problem
from xlnn.training.recipes import ALL_ROWS, Fitted, predictor_of, testing_tasks

_ACTIVITY = "Fitting the trend and the season"
_STALE = 1.3
"""A network serves later starting points too, until they have this many times its rows."""
_FEWEST_WEEKS = 10


class ForecastRecipe:
    def __init__(self, plan: Plan, timeline: Timeline, control: Control) -> None:
        self._plan = plan
        self._timeline = timeline
        self._control = control
        self._latest: Forecaster | None = None
        """The last one that was fitted from the start, with a network if there was more to learn."""
        self._share = 0.0
        """How much of the job the tests have done."""

    def tested(self, splits: Sequence[Split]) -> list[Fitted]:
        """One after another, as each may use the network of the one before."""
        tasks = testing_tasks(splits, lambda split, _: self._test(split))
        self._share = len(splits) / (len(splits) + 1)
        return list(run_tasks(tasks, self._control, cores=1, end=self._share).values())

    def _test(self, split: Split) -> Fitted:
        if self._latest and _serves(self._latest, split.train):
            return self._fitted(self._latest.updated(split.train), split)
        self._latest = self._fit(split.train)
        return self._fitted(self._latest, split)

    def final(self, tested: Fitted | None, attempt: int = 0) -> Fitted:
        """It must start from the last row. When told to finish, only the trend and the season move there."""
        self._control.begin_stage(ALL_ROWS if tested else "Training", self._share, 1)
        whole = self._plan.splitter.whole()
        if self._latest and self._control.finishing:
            forecaster = self._latest.updated(whole.train)
        else:
            forecaster = self._fit(whole.train)
            if self._latest and self._control.finishing:  # its network is only half trained
                forecaster = self._latest.updated(whole.train)
        return self._fitted(forecaster, whole)

    def _fitted(self, forecaster: Forecaster, split: Split) -> Fitted:
        coding, network = forecaster.folded()
        predictor = predictor_of(coding, network, self._plan.options)
        self._control.checkpoint(_ACTIVITY, 1)
        return Fitted(
            split, replace(predictor, intervals=forecaster.intervals(coding, network)), forecaster.fit
        )

    def _fit(self, rows: Indices) -> Forecaster:
        self._control.checkpoint(_ACTIVITY, 0)
        dataset = self._plan.dataset
        encoding = Encoding.of(self._timeline.in_coding(Coding.fit(dataset, rows)), dataset, rows)
        timeline = without_idle_cycles(encoding.coding, dataset, self._timeline, rows)
        parts = Decomposition.fit(dataset, timeline, rows, encoding)
        return Forecaster(parts, self._learn(parts, encoding) if _has_more(parts) else None)

    def _learn(self, parts: Decomposition, encoding: Encoding) -> Fit:
        """Train a network on what the regression, the trend and the season leave."""
        timeline = parts.timeline
        times = parts.times
        components = [
            list(Component).index(feature.component or Component.TREND) for feature in parts.calendar
        ]
        # Neighbouring rows share their luck, so whole weeks are validated on.
        has_weeks = timeline.is_dated and np.ptp(times) > 7 * _FEWEST_WEEKS
        stretch = max(timeline.bin_width, 7) if has_weeks else timeline.bin_width
        problem = Problem(
            inputs=np.hstack([encoding.inputs, time_design(timeline, parts.calendar, times)]),
            targets=parts.regression.scale.sums(parts.targets) - parts.smoothed.total - parts.effects,
            output=Output.LINEAR,
            groups=renumber((times.max() - times + timeline.step / 2) // stretch),
            sources=np.append(parts.coding.sources, len(parts.coding.inputs) + np.array(components)),
        )
        fit = fit_network(problem, self._plan.options, self._control)
        return replace(fit, network=encoding.completed(fit.network))


def _serves(forecaster: Forecaster, rows: Indices) -> bool:
    """Whether its network can be used again for these rows, which must hold all that it has seen."""
    seen = forecaster.parts.rows
    return bool(forecaster.fit and len(rows) < _STALE * len(seen) and np.isin(seen, rows).all())


def _has_more(parts: Decomposition) -> bool:
    """Whether there is anything to learn besides each series' trend and season."""
    timeline = parts.timeline
    return bool(timeline.other_inputs(parts.coding).any() or len(timeline.keys) > 1 or parts.regression.days)
