"""A forecast that only rises or falls with some inputs, such as a price.

A copy of the whole would bend its trend. So the forecast stays as it is at those inputs' typical values, and
only what they add to that is copied.
"""

from dataclasses import replace

import numpy as np

from xlnn.arrays import at_most
from xlnn.model import Component, Output
from xlnn.plan import Plan
from xlnn.training.control import Control
from xlnn.training.monotone import with_effect_copied
from xlnn.training.problem import Problem
from xlnn.training.recipes import Fitted
from xlnn.training.signs import coded_directions, keeps_directions

_MOST_CELLS = 4_000_000


def forecast_with_directions(fitted: Fitted, plan: Plan, control: Control) -> Fitted:
    """Any other model is given back as it is, as its recipe has seen to the directions."""
    if not (plan.directions and plan.timeline and plan.is_forecast):
        return fitted
    free = fitted.predictor
    coding = free.coding
    network = free.network
    directions = coded_directions(coding, plan.directions)
    if keeps_directions(network, directions):
        return replace(fitted, free=free)

    rows = at_most(_MOST_CELLS // len(directions), fitted.split.train)
    inputs = coding.inputs_of(plan.dataset, rows)
    targets = coding.targets_of(plan.dataset, rows)
    problem = Problem(inputs, targets, Output.LINEAR, rows, coding.sources)
    # Their effect is taken as it is at the end of the rows, so that it cannot drift as the trend goes on.
    latest = network.inputs.apply(inputs[np.nanargmax(plan.timeline.times[rows])])
    trend = {
        index: latest[index]
        for index, coded in enumerate(coding.coded)
        if coded.feature.component is Component.TREND
    }
    network = with_effect_copied(network, problem, directions, plan.options, control, held=trend)
    return replace(fitted, predictor=replace(free, network=network), free=free)
