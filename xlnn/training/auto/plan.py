"""What a search chose, and making one network of it."""

from dataclasses import dataclass
from functools import partial

from xlnn.arrays import Floats
from xlnn.messages import counted
from xlnn.network import Network
from xlnn.training.auto.candidate import Candidate
from xlnn.training.auto.features import Basis
from xlnn.training.auto.joining import on_inputs, side_by_side
from xlnn.training.auto.parallel import run_all, workers_for
from xlnn.training.auto.precise import Precise
from xlnn.training.auto.probes import probe_rows
from xlnn.training.auto.pruning import pruned
from xlnn.training.auto.trainer import Trainer
from xlnn.training.examples import spaced
from xlnn.training.loop import Activity
from xlnn.training.problem import Fit, Problem
from xlnn.training.stack import Stack

_MOST_WEIGHTS, _MOST_WEIGHTS_AN_INPUT = 20_000, 128
_PRUNING_COST = 0.006
"""The share that pruning may add to the squared error."""
_FEWEST_ROWS, _PLENTY_OF_ROWS, _LEAST_SHARE, _MOST_OUTSIDE = 750, 10_000, 2 / 3, 0.02


@dataclass(frozen=True, eq=False)
class Plan:
    basis: Basis
    chosen: tuple[Candidate, ...]
    """The one with the largest share first."""
    shares: Floats
    miss: float
    """The blend's mean squared error on held-out rows."""
    rows: int

    def serves(self, problem: Problem) -> bool:
        """Whether these rows are enough like the ones searched for the chosen networks to learn on."""
        inputs, basis = spaced(problem.inputs), self.basis
        wanted_rows = max(_FEWEST_ROWS, _LEAST_SHARE * min(len(problem.inputs), _PLENTY_OF_ROWS))
        if self.rows < wanted_rows or inputs.shape[1] != len(basis.low):
            return False
        outside = (inputs < basis.low) | (inputs > basis.high)
        return bool(outside.mean(axis=0).max() <= _MOST_OUTSIDE)


def carry_out(plan: Plan, problem: Problem, trainer: Trainer, start: float) -> Fit:
    """Let the chosen candidates learn from every row, and make one small network of them."""
    frame, tasks = plan.basis.frame, [partial(candidate.refitted, problem) for candidate in plan.chosen]
    workers = workers_for(len(problem.inputs) * plan.basis.width)
    chosen = run_all(tasks, trainer, Activity("Refining the best", start), workers)
    matrices = on_inputs(side_by_side([each.matrices() for each in chosen], plan.shares), plan.basis.steps)
    if len(matrices) > 1 and not isinstance(chosen[0], Precise):
        scaled = frame.scaled(probe_rows(problem, trainer.rng))
        most = max(_MOST_WEIGHTS, _MOST_WEIGHTS_AN_INPUT * len(frame.used))
        matrices = pruned(matrices, scaled, frame.output, _PRUNING_COST * plan.miss, most)
    network = frame.network(Stack.of(matrices).fold())
    history = max((each.history for each in chosen), key=bool)
    remarks = max((each.remarks for each in chosen), key=bool)
    return Fit(network, history, _summary(chosen, network, trainer.control.finishing), remarks)


def _summary(chosen: list[Candidate], network: Network, interrupted: bool) -> str:
    size = f"a network of {counted(sum(network.hidden), 'hidden neuron')}"
    if not network.hidden:
        reason = "the best so far" if interrupted else "as no network with hidden layers did clearly better"
        return f"Recipe auto chose a linear model, {reason}."
    if isinstance(chosen[0], Precise):
        return f"Recipe auto found next to no noise, and fitted {size} very closely."
    networks = sum(each.networks for each in chosen)
    best = f"its best {networks} networks" if networks > 1 else "its best network"
    linear = " and a linear model" * any(not each.networks for each in chosen)
    return f"Recipe auto condensed {best}{linear} into {size}."
