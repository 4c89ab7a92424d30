"""Sentences about a finished run."""

import numpy as np

from xlnn.messages import Message, counted
from xlnn.network import Network, Output
from xlnn.training.costs import constant_sums
from xlnn.training.learner import Learner
from xlnn.training.loop import Run

_NO_BETTER = 0.98


def shape_of(network: Network) -> str:
    """Such as "a network with hidden layers of 16 and 8 neurons"."""
    if not network.hidden:
        return "a network with no hidden layer"
    *others, last = (f"{size:,}" for size in network.hidden)
    if others:
        return f"a network with hidden layers of {', '.join(others)} and {last} neurons"
    return f"a network with one hidden layer of {counted(network.hidden[0], 'neuron')}"


def one_run(recipe: str, network: Network, run: Run) -> str:
    return f"Recipe {recipe} trained {shape_of(network)} for {counted(run.epochs, 'epoch')}."


def remarks_on(run: Run, learner: Learner, output: Output, remedy: str) -> tuple[str, ...]:
    """The run's own remarks, or one on a stall if a whole run did no better than a constant would."""
    if run.remarks or run.epochs < run.settings.epochs:
        return run.remarks
    targets = learner.examples.targets.astype(np.float64)
    sums = constant_sums(targets[0].T, output)[None, :, None]
    constant_cost = np.nansum(learner.cost.each(sums, targets)) / learner.cost.terms(targets.shape[1])
    if run.cost < _NO_BETTER * constant_cost / np.isfinite(targets).mean() / targets.shape[2]:
        return ()
    return (
        Message("Training stalled or diverged: its cost is no lower than that of a constant guess. ", remedy),
    )
