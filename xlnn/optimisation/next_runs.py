"""The next runs of an experiment, by Bayesian optimisation on a Gaussian process for each output."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from xlnn.arrays import NORMAL_90, Floats, Indices, at_most, in_cell_precision
from xlnn.errors import DataError, OptionError
from xlnn.messages import Option, counted, listed, quoted
from xlnn.model import Coding, Dataset, Domain, Kind, Margin, Output, Task
from xlnn.optimisation.aims import Aims, Condition, Quantity, Term
from xlnn.optimisation.evolution import Found, evolve
from xlnn.optimisation.search import Search
from xlnn.training import Surface

DEFAULT_RUNS = 5
_MOST_RUNS = 50
_FEWEST_ROWS = 3
_MOST_ROWS = 400
"""Of a longer table, the process sees the best quarter of so many rows, and a sample of the others."""
_MOST_INPUTS = 100
_MOST_OUTPUTS = 12
_DRAWS = 32
_APART = 0.03
"""A new run differs from every other by this share of some input's range."""
_DARING = (1, 1, 2, 4)
"""A factor on the uncertainty, for each run in turn. Once it has a peak, a process is too sure of it."""
_UNLIKELY = 0.05
_MAY_MEET = 0.2
"""A run that has been made counts as meeting the conditions from this probability on."""
_FEWEST_TWIN_LEVELS = 4
"""With fewer, two factors may have moved together only by the design, and further runs should part them."""

# Logarithms of the normal distribution's integral and of its expected excess. numpy has no erf.
_GRID = np.linspace(-30, 10, 2001)
_PROBABILITIES = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _GRID])
_LOG_PROBABILITIES = np.log(_PROBABILITIES)
_LOG_EXCESSES = np.log(_GRID * _PROBABILITIES + np.exp(-(_GRID**2) / 2) / math.sqrt(2 * math.pi))


@dataclass(frozen=True, eq=False)
class Runs:
    coding: Coding
    settings: Floats
    """(runs, inputs)"""
    outputs: Floats
    """(runs, outputs). What the process expects of each: amounts, or probabilities."""
    intervals: Floats
    """(runs, outputs, 2). The ends of its 90% interval, for amounts."""
    notes: tuple[str, ...]


def next_runs(
    coding: Coding, dataset: Dataset, aims: Aims, count: int = DEFAULT_RUNS, margins: tuple[Margin, ...] = ()
) -> Runs:
    """A batch. Each run is chosen as if those before it had come out as expected (the kriging believer).

    A saved network's coding comes with its `margins`.
    """
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= _MOST_RUNS:
        raise OptionError(Option("runs"), f' takes a whole number from 1 to {_MOST_RUNS}, not "{count}".')
    _check_consistent(aims)
    with threadpool_limits(1, user_api="blas"):  # so that the same table gives the same runs
        made = _settings_of(coding, dataset)
        results = coding.targets_of(dataset, dataset.every_row)
        rows = _rows_to_use(coding, aims, made, results)
        first = _Belief.fit(coding, coding.inputs_of(dataset, rows), results[rows])
        made = made[rows]
        # What a run will yield is never sure, so only the conditions on the inputs are firm.
        firm = tuple(condition for condition in aims.conditions if not condition.quantity.is_predicted)
        firm += tuple(_twins(coding, made))
        search = Search(
            coding, Domain.of(dataset.inputs, margins), replace(aims, conditions=firm), first.means
        )
        chooser = _Chooser(search, aims)
        belief = first
        runs = made[:0]
        for index in range(count):
            daring = _DARING[index % len(_DARING)]
            known = np.vstack([made, runs])
            found = chooser.choose(belief, known, known, daring)
            if found.breach:  # every setting has been tried, so the best are tried again
                found = chooser.choose(belief, known, runs, daring)
            if found.breach:
                break
            runs = np.vstack([runs, found.setting])
            belief = belief.expecting(search.coded(found.setting[None]))
        if not len(runs):
            raise search.conflict()
        coded = search.coded(runs)
        chance = float(np.exp(chooser.log_chances(runs, first.draws(coded)).max()))
        notes = _notes(aims, len(rows), len(dataset), len(runs), count, chance)
        return Runs(coding, in_cell_precision(runs), first.means(coded), first.intervals(coded), notes)


def _twins(coding: Coding, made: Floats) -> Iterator[Condition]:
    """Keep together any two inputs that are one amount in two units, as °C and °F are."""
    amounts = [
        index
        for index, column in enumerate(coding.inputs)
        if column.kind is Kind.NUMBER and len(np.unique(made[:, index])) >= _FEWEST_TWIN_LEVELS
    ]
    for first, second in itertools.combinations(amounts, 2):
        slope = float(np.ptp(made[:, second]) / np.ptp(made[:, first]))
        offsets = made[:, second] - slope * made[:, first]
        if np.ptp(offsets) <= 1e-9 * np.ptp(made[:, second]):
            quantity = Quantity.of(coding, Term(second), Term(first, weight=-slope))
            offset = float(offsets.mean())
            text = f"{coding.inputs[second].name} follows {coding.inputs[first].name}"
            yield Condition(quantity, text, offset, offset)


@dataclass(frozen=True, eq=False)
class _Belief:
    """What is known of every output."""

    coding: Coding
    surfaces: Sequence[Surface]

    @classmethod
    def fit(cls, coding: Coding, inputs: Floats, results: Floats) -> "_Belief":
        if inputs.shape[1] > _MOST_INPUTS or results.shape[1] > _MOST_OUTPUTS:
            raise DataError(
                f"Runs can be proposed for up to {_MOST_INPUTS} inputs and {_MOST_OUTPUTS} targets, where "
                f"each label counts as one. This table has {inputs.shape[1]:,} and {results.shape[1]:,}."
            )
        is_class = coding.task is not Task.REGRESSION
        surfaces = []
        for target in results.T:
            is_known = ~np.isnan(target)
            if is_known.sum() < _FEWEST_ROWS:
                raise DataError(
                    f"Each target needs {_FEWEST_ROWS} results to go on from. Make a few runs first."
                )
            surfaces.append(Surface.fit(inputs[is_known], target[is_known], coding.sources, is_class))
        return cls(coding, surfaces)

    def means(self, coded: Floats) -> Floats:
        return self.coding.bounded(self.draws(coded).mean(axis=0))

    def draws(self, coded: Floats) -> Floats:
        """(draws, rows, outputs). What the outputs could be, without noise."""
        means, variances = self._posterior(coded)
        draws: Floats = means + np.sqrt(variances) * self._deviates[:, None]
        if self.coding.task is Task.REGRESSION:
            return draws
        shares: Floats = Output.SIGMOID.apply(draws) + 1e-12
        if self.coding.task is Task.MANY_CLASSES:
            shares /= shares.sum(axis=2, keepdims=True)
        return shares

    def intervals(self, coded: Floats) -> Floats:
        means, variances = self._posterior(coded)
        half = NORMAL_90 * np.sqrt(variances + [surface.noise for surface in self.surfaces])
        return np.stack([self.coding.bounded(means - half), self.coding.bounded(means + half)], axis=2)

    def expecting(self, coded: Floats) -> "_Belief":
        return replace(self, surfaces=[surface.expecting(coded) for surface in self.surfaces])

    def _posterior(self, coded: Floats) -> Floats:
        """(2, rows, outputs): the means, and the variances."""
        return np.stack([surface.posterior(coded) for surface in self.surfaces], axis=2)

    @cached_property
    def _deviates(self) -> Floats:
        """(draws, outputs). Their mean is exactly 0, and their covariance exactly the identity."""
        half = np.linalg.qr(np.random.default_rng(0).normal(size=(_DRAWS // 2, len(self.surfaces)))).Q
        return np.asarray(np.vstack([half, -half]) * math.sqrt(_DRAWS / 2))


@dataclass(frozen=True, eq=False)
class _Chooser:
    search: Search
    """It has only the firm conditions."""
    aims: Aims

    def choose(self, belief: _Belief, made: Floats, avoided: Floats, daring: float) -> Found:
        """The run with the most worth, times its chance of meeting the conditions on the targets.

        Its worth is its expected improvement on the best run `made`, or with no goal its uncertainty.
        """
        search = self.search
        to_beat = self._to_beat(belief, made) if self.aims.goals else 0.0
        sizes = belief.draws(search.coded(made)).std(axis=(0, 1))

        def judge(settings: Floats) -> tuple[Floats, Floats]:
            draws = belief.draws(search.coded(settings))
            if self.aims.goals:
                desirability = search.desirability(settings, draws)
                worth = _log_improvement(
                    desirability.mean(axis=0) - to_beat, daring * desirability.std(axis=0) + 1e-9
                )
            else:
                worth = np.log((draws.var(axis=0) / sizes**2).sum(axis=1) + 1e-18) / 2
            crowding = (_APART - search.region.distances(settings, avoided)).clip(0)
            return worth + self.log_chances(settings, draws), search.breaches(settings, draws[0]) + crowding

        return evolve(judge, search.region, np.vstack([search.sample, search.region.snapped(made)]))

    def log_chances(self, settings: Floats, draws: Floats) -> Floats:
        """(rows,). The logarithm of the probability that the targets meet their conditions."""
        total = np.zeros(len(settings))
        for condition in self.aims.conditions:
            if condition.quantity.is_predicted:
                values = condition.quantity.values(self.search.coding, settings, draws)
                means = values.mean(axis=0)
                for margin in (means - condition.low, condition.high - means):
                    total += _interpolated(_LOG_PROBABILITIES, margin / (values.std(axis=0) + 1e-12))
        return total

    def _to_beat(self, belief: _Belief, made: Floats) -> float:
        """The best desirability among the runs that meet the conditions, as the process sees them."""
        search = self.search
        draws = belief.draws(search.coded(made))
        meets = self.log_chances(made, draws) > math.log(_MAY_MEET)
        meets &= search.breaches(made, draws[0]) < _APART
        return float(search.desirability(made, draws).mean(axis=0).max(where=meets, initial=0))


def _log_improvement(gains: Floats, spreads: Floats) -> Floats:
    """The logarithm of the expected improvement, which is never less than the expected gain."""
    improvement = np.log(spreads) + _interpolated(_LOG_EXCESSES, gains / spreads)
    return np.where(gains > 0, np.maximum(improvement, np.log(np.abs(gains) + 1e-300)), improvement)


def _interpolated(table: Floats, z: Floats) -> Floats:
    """Beyond the grid's low end it goes on falling, so that the search still has a slope to climb."""
    beyond = np.log(np.maximum(z / _GRID[0], 1))
    return np.asarray(np.interp(z, _GRID, table) - beyond)


def _settings_of(coding: Coding, dataset: Dataset) -> Floats:
    """(rows, inputs). A blank or an unknown label counts as typical."""
    columns = []
    for index, series in enumerate(dataset.inputs):
        if column := coding.category_columns.get(index):
            found = series.indices_in(column.labels)
            columns.append(np.where(found >= 0, found, column.typical))
        else:
            columns.append(np.nan_to_num(series.numbers, nan=coding.inputs[index].typical))
    return np.column_stack(columns)


def _rows_to_use(coding: Coding, aims: Aims, settings: Floats, results: Floats) -> Indices:
    rows = np.arange(len(settings))
    if len(rows) <= _MOST_ROWS or not aims.goals:
        return at_most(_MOST_ROWS, rows)
    losses = [goal.losses(goal.quantity.values(coding, settings, results)) for goal in aims.goals]
    ranks = np.argsort(np.argsort(losses))
    best, others = np.split(np.argsort(ranks.sum(axis=0)), [_MOST_ROWS // 4])
    return np.union1d(best, at_most(_MOST_ROWS - len(best), others))


def _check_consistent(aims: Aims) -> None:
    for first in aims.conditions:
        for second in aims.conditions:
            if first.quantity == second.quantity and first.low > second.high:
                names = f"{quoted(first.text)} and {quoted(second.text)}"
                raise OptionError(f"No run can meet {names} together. Loosen or drop a condition.")


def _notes(aims: Aims, used: int, rows: int, found: int, wanted: int, chance: float) -> tuple[str, ...]:
    notes = []
    if used < rows:
        notes.append(f"The runs were chosen from what {used:,} of the {rows:,} rows show.")
    if found < wanted:
        notes.append(f"The ranges and conditions leave room for only {counted(found, 'different run')}.")
    if chance < _UNLIKELY:
        names = [quoted(condition.text) for condition in aims.conditions if condition.quantity.is_predicted]
        notes.append(f"No run is likely to meet {listed(names)}. These have the best chance.")
    return tuple(notes)
