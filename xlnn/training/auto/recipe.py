"""Recipe auto: standardised inputs and Adam."""

import numpy as np

from xlnn.network.activations import Output
from xlnn.network.form import Network, Scaling
from xlnn.options import TrainOptions
from xlnn.training import wording
from xlnn.training.control import Control
from xlnn.training.costs import natural_cost
from xlnn.training.frame import Frame
from xlnn.training.learner import Learner
from xlnn.training.loop import Activity, Loop
from xlnn.training.optimisers import Adam
from xlnn.training.problem import Fit, Problem
from xlnn.training.scalings import standard_scaling, varying
from xlnn.training.settings import Settings
from xlnn.training.stack import Stack

HIDDEN = (32, 16)


def fit(
    problem: Problem, options: TrainOptions, control: Control, start: Network | None, plan: object
) -> Fit:
    rng = np.random.default_rng(options.seed)
    rows, outputs = problem.targets.shape
    if start:
        frame, stack = Frame.resuming(start, problem), Stack.unfold(start.layers, np.float32)
    else:
        scaling = (
            standard_scaling(problem.targets)
            if problem.output is Output.LINEAR
            else Scaling.identity(outputs)
        )
        frame = Frame(standard_scaling(problem.inputs), varying(problem.inputs), problem.output, scaling)
        stack = Stack((len(frame.used), *(HIDDEN if options.hidden is None else options.hidden), outputs))
        for layer in stack.layers:
            layer[..., :-1] = rng.normal(0, layer.shape[2] ** -0.5, layer[..., :-1].shape)
        stack.layers[0][..., :-1] *= frame.used
    examples = frame.examples(problem.inputs, problem.targets, np.float32)
    learner = Learner(stack, natural_cost(frame.output), Adam(stack), examples, rng)
    learner.watched = frame.examples(*problem.watched, np.float32) if problem.watched else None
    learner.most_measured = 2048
    settings = Settings(
        max(3, min(200, 2_000_000 // rows)), 0.003 if start else 0.02, 64, 0.9, l2=min(0.001, 0.2 / rows)
    )
    run = Loop(learner, settings.obeying(options.given()), control, Activity()).run()
    network = frame.network(stack.fold())
    remarks = (
        wording.remarks_on(run, learner, frame.output, "Try a smaller --step.")
        if options.step
        else run.remarks
    )
    return Fit(network, run.history, wording.one_run("auto", network, run), remarks)
