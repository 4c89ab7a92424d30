"""A few distinct settings at which a saved network best meets the goals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlnn.arrays import Floats, in_cell_precision
from xlnn.errors import OptionError
from xlnn.job import Trained
from xlnn.messages import Option
from xlnn.model import Predictions, Predictor
from xlnn.optimisation.aims import Aims
from xlnn.optimisation.evolution import Found, evolve
from xlnn.optimisation.maps import Map, maps_around
from xlnn.optimisation.search import Search

_SETTINGS = 5
_DISTINCT = 0.15
"""Two settings differ by this share of the range of the input that matters most, or by more of another."""
_FAVOUR = 4
"""How much more a goal counts in the setting that shows what it could gain."""
_EXACTNESS = 3
_PULL = 1e-3
"""The desirability that is given up to keep an input that hardly matters at its typical value."""


@dataclass(frozen=True, eq=False)
class Best:
    predictor: Predictor
    search: Search
    settings: Floats
    """(rows, inputs), the best first."""

    @cached_property
    def predictions(self) -> Predictions:
        return self.predictor.predict(self.search.region.series(self.settings))

    @property
    def maps(self) -> list[Map]:
        return maps_around(self.settings[0], self.search)


def best_settings(trained: Trained, aims: Aims) -> Best:
    """The best setting. Then one that favours each of several goals, and the best that differ from these."""
    if not aims.goals:
        raise OptionError(
            "Give a goal, with ", Option("max"), ", ", Option("min"), " or ", Option("near"), "."
        )
    predictor = trained.predictor
    coding = predictor.coding
    search = Search(coding, trained.record.domain, aims, predictor.forward, predictor.novelty)
    settings = np.empty((0, len(coding.inputs)))
    goals = len(aims.goals)
    favours = np.ones((_SETTINGS, goals))
    if goals > 1:
        favours[1:] += (_FAVOUR - 1) * np.eye(_SETTINGS - 1, goals)
    for weights in favours:
        found = _best_apart_from(settings, search, weights)
        if found.breach:
            break
        settings = np.vstack([settings, found.setting])
    if not len(settings):
        raise search.conflict()
    order = np.argsort(-search.desirability(settings, search.outputs(settings)), kind="stable")
    return Best(predictor, search, in_cell_precision(settings[order]))


def _best_apart_from(earlier: Floats, search: Search, weights: Floats) -> Found:
    region = search.region
    relevance = np.sqrt(search.influences)

    def judge(settings: Floats) -> tuple[Floats, Floats]:
        outputs = search.outputs(settings)
        moves = np.square((settings - region.typical) / region.ranges).mean(axis=1)
        crowding = (_DISTINCT - region.distances(settings, earlier, relevance)).clip(0)
        scores = search.desirability(settings, outputs, weights) - _PULL * moves
        if search.is_narrow:  # or it would settle at the very edge of what is near enough
            scores -= _EXACTNESS * search.misses(settings, outputs)
        return scores, search.breaches(settings, outputs) + crowding

    return evolve(judge, region, np.vstack([search.sample, earlier]), search.is_narrow)
