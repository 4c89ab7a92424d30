"""Goals and conditions as numbers to search by, and what to say when the conditions cannot be met."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlnn.arrays import Floats
from xlnn.errors import OptionError
from xlnn.job import short_number
from xlnn.messages import listed, quoted
from xlnn.model import Coding, Domain, Novelty
from xlnn.optimisation.aims import Aims, Condition, Quantity, Term
from xlnn.optimisation.evolution import Found, evolve
from xlnn.optimisation.region import Region
from xlnn.values import as_text

_SAMPLE_ROWS = 4000
_FEWEST_USUAL_ROWS = 50
_SHUFFLED_ROWS = 200
_NEAR_ENOUGH = 1e-3
"""A prediction meets an equation within this share of the range of its values."""
_ROUNDING = 1e-8
"""The same for the inputs."""
_MOST_DISTANCE = 0.999
"""From the training rows. It is under 1 so that no rounding in a formula makes a setting unusual."""
_LEAST_DESIRABILITY = 0.01
"""Around here desirability levels off towards 0, so that even hopeless settings can be told apart."""


@dataclass(frozen=True, eq=False)
class Search:
    """What a search needs to know of a model, and of what is wanted from it."""

    coding: Coding
    domain: Domain
    aims: Aims
    predict: Callable[[Floats], Floats]
    """(rows, outputs) from (rows, coded inputs)."""
    novelty: Novelty | None = None

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Those that were asked for, and each mixture's sum."""
        return (*self.aims.conditions, *self._sums)

    @cached_property
    def _sums(self) -> list[Condition]:
        sums = []
        for indices, total in self.domain.mixtures:
            quantity = Quantity.of(self.coding, *map(Term, indices))
            sums.append(Condition(quantity, f"{quantity.name} = {as_text(total)}", total, total))
        return sums

    @cached_property
    def region(self) -> Region:
        return Region(self.coding, self.domain, self.conditions)

    @cached_property
    def sample(self) -> Floats:
        """Settings from all over the region. Half come from where the training rows are, if that is known."""
        rng = np.random.default_rng(0)
        settings = self.region.sample(_SAMPLE_ROWS, rng)
        if self.novelty:
            settings[::2, self.novelty.indices] = self.novelty.usual_numbers(_SAMPLE_ROWS // 2, rng)
        return np.asarray(rng.permutation(np.unique(self.region.snapped(settings), axis=0)))

    def coded(self, settings: Floats) -> Floats:
        return self.coding.encode_inputs(self.region.series(settings))

    def outputs(self, settings: Floats) -> Floats:
        return self.predict(self.coded(settings))

    def desirabilities(self, settings: Floats, outputs: Floats) -> Floats:
        """(goals, ..., rows). Each goal's, from 0 at the sample's worst setting to 1 at its best."""
        return np.array(
            [
                (worst - goal.losses(goal.quantity.values(self.coding, settings, outputs))) / span
                for goal, (worst, span) in zip(self.aims.goals, self._losses, strict=True)
            ]
        )

    def desirability(self, settings: Floats, outputs: Floats, weights: Floats | None = None) -> Floats:
        """(..., rows). The goals' geometric mean (Derringer and Suich), in which none can be given up."""
        separate = self.desirabilities(settings, outputs)
        if len(separate) == 1:
            return np.asarray(separate[0])
        logs = np.arcsinh(separate / _LEAST_DESIRABILITY) + np.log(_LEAST_DESIRABILITY / 2)
        return np.asarray(np.exp(np.average(logs, axis=0, weights=weights)))

    def misses(self, settings: Floats, outputs: Floats, near_enough: float = 0.0) -> Floats:
        """(rows,). How far the conditions are broken, each as a share of the range of its quantity."""
        excesses = np.zeros((len(self.conditions), len(settings)))
        for index, (condition, scale) in enumerate(zip(self.conditions, self._scales, strict=True)):
            values = condition.quantity.values(self.coding, settings, outputs)
            tolerance = _ROUNDING
            if condition.quantity.is_predicted:
                tolerance = near_enough if condition.is_equation else 0
            excesses[index] = np.maximum(condition.low - values, values - condition.high) / scale - tolerance
        return np.asarray(excesses.clip(0).sum(axis=0))

    def breaches(self, settings: Floats, outputs: Floats) -> Floats:
        """(rows,). 0 for a setting that meets every condition, and is no unusual combination."""
        return np.asarray(self.misses(settings, outputs, _NEAR_ENOUGH) + self._unusual(settings))

    @property
    def is_narrow(self) -> bool:
        return any(condition.is_equation and condition.quantity.is_predicted for condition in self.conditions)

    @cached_property
    def influences(self) -> Floats:
        """(inputs,). How far shuffling each moves the goals, as a share of the most that any does."""
        settings = self._usual[0][:_SHUFFLED_ROWS]
        before = self.desirabilities(settings, self.outputs(settings))
        changes = np.zeros(settings.shape[1])
        for index in np.flatnonzero(self.region.is_free):
            shuffled = settings.copy()
            shuffled[:, index] = np.roll(settings[:, index], 1)
            changes[index] = np.std(self.desirabilities(shuffled, self.outputs(shuffled)) - before)
        return changes / changes.max() if changes.any() else self.region.is_free.astype(float)

    def conflict(self) -> OptionError:
        """The error for conditions that no setting meets. It leaves out those that are not to blame."""
        guilty = list(self.aims.conditions)
        for condition in self.aims.conditions:
            others = [other for other in guilty if other is not condition]
            if self._nearest(others).breach:
                guilty = others
        usual = " and like the training rows" if self.novelty else ""
        sums = "".join(f", with {condition.text}" for condition in self._sums)
        names = listed([quoted(condition.text) for condition in guilty], most=12) or "the conditions"
        together = " together" if len(guilty) > 1 else ""
        return OptionError(
            f"No setting meets {names}{together}, of those within the training ranges{usual}{sums}."
            f"{self._how_near(guilty[0]) if len(guilty) == 1 else ''} Loosen or drop a condition."
        )

    def _nearest(self, conditions: Sequence[Condition]) -> Found:
        """A setting that meets these conditions, or else comes nearest."""
        search = replace(self, aims=Aims(conditions=tuple(conditions)))

        def judge(settings: Floats) -> tuple[Floats, Floats]:
            return np.zeros(len(settings)), search.breaches(settings, search.outputs(settings))

        return evolve(judge, search.region, search.sample)

    def _how_near(self, condition: Condition) -> str:
        free = replace(self, aims=Aims())
        if any(term.label is not None and not term.is_target for term in condition.quantity.terms):
            return ""

        def values(settings: Floats) -> Floats:
            return condition.quantity.values(self.coding, settings, free.outputs(settings))

        def judge(settings: Floats) -> tuple[Floats, Floats]:
            found = values(settings)
            misses = np.maximum(condition.low - found, found - condition.high)
            return -misses, free.breaches(settings, free.outputs(settings))

        nearest = values(evolve(judge, free.region, free.sample).setting[None])[0]
        return f" The nearest that {condition.quantity.name} comes is {short_number(float(nearest))}."

    def _unusual(self, settings: Floats) -> Floats:
        if self.novelty is None:
            return np.zeros(len(settings))
        return (self.novelty.distances(self.coding, self.region.series(settings)) - _MOST_DISTANCE).clip(0)

    @cached_property
    def _usual(self) -> tuple[Floats, Floats]:
        """The sample without its unusual settings, and their outputs."""
        unusual = self._unusual(self.sample)
        settings = self.sample[unusual <= np.sort(unusual)[:_FEWEST_USUAL_ROWS].max()]
        return settings, self.outputs(settings)

    @cached_property
    def _losses(self) -> list[tuple[float, float]]:
        """For each goal, its worst loss in the sample and the range of its losses."""
        losses = [goal.losses(goal.quantity.values(self.coding, *self._usual)) for goal in self.aims.goals]
        return [(own.max(), np.ptp(own)) if np.ptp(own) else (own.max() + 1, 1) for own in losses]

    @cached_property
    def _scales(self) -> list[float]:
        """For each condition, about how widely its quantity can vary."""
        scales = []
        for condition in self.conditions:
            quantity = condition.quantity
            if quantity.is_predicted:
                values = quantity.values(self.coding, *self._usual)
                scale = max(np.ptp(values), 1e-3 * np.abs(values).max())
            else:
                scale = sum(abs(term.weight) * self.region.ranges[term.column] for term in quantity.terms)
            scales.append(float(scale) or 1.0)
        return scales
