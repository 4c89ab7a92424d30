"""All of a network but its layers."""

from dataclasses import dataclass
from typing import Self

from numpy.typing import DTypeLike

from xlnn.arrays import Floats, Mask
from xlnn.network import Layer, Network, Output, Scaling
from xlnn.training.examples import Examples
from xlnn.training.problem import Problem
from xlnn.training.scalings import varying


@dataclass(frozen=True, eq=False)
class Frame:
    inputs: Scaling
    used: Mask
    """(coded inputs,). A constant input trains as 0, so that its weights can start and stay at 0."""
    output: Output
    outputs: Scaling

    @classmethod
    def resuming(cls, start: Network, problem: Problem) -> Self:
        used = varying(problem.inputs) | start.layers[0].weights.any(axis=1)
        return cls(start.inputs, used, start.output, start.outputs)

    def scaled(self, inputs: Floats) -> Floats:
        scaled = self.inputs.apply(inputs)
        scaled[:, ~self.used] = 0
        return scaled

    def examples(self, inputs: Floats, targets: Floats, dtype: DTypeLike) -> Examples:
        return Examples(inputs, self.outputs.apply(targets), self.scaled, dtype)

    def network(self, layers: tuple[Layer, ...]) -> Network:
        return Network(self.inputs, layers, self.output, self.outputs).rounded()
