"""A family's starting weights, and the step of each."""

import math

import numpy as np

from xlnn.training.auto.families import Family
from xlnn.training.auto.features import Features
from xlnn.training.costs import constant_sums
from xlnn.training.problem import Problem
from xlnn.training.stack import Array, Stack

_OUTPUT_SPREAD = 0.3
_BIAS_RATE = 0.3


def initialised(
    family: Family, features: Features, problem: Problem, members: int, rng: np.random.Generator
) -> Stack:
    stack = Stack((len(features.used), *family.hidden, problem.targets.shape[1]), members)
    spreads = [*[family.weight_spread] * len(family.hidden), _OUTPUT_SPREAD * bool(family.hidden)]
    for layer, spread, fan in zip(stack.layers, spreads, _fans(family, features), strict=True):
        layer[..., :-1] = rng.normal(0, spread / math.sqrt(fan), layer[..., :-1].shape)
        layer[..., -1] = rng.normal(0, family.bias_spread, layer.shape[:2])
    stack.layers[0][..., :-1] *= features.used
    stack.layers[-1][..., -1] = 0
    if not problem.output.is_regression:
        stack.layers[-1][..., -1] = constant_sums(problem.targets, problem.output)
    return stack


def rates_for(stack: Stack, family: Family, features: Features) -> Array:
    """Each weight's step, as a multiple of the first layer's."""
    rates = [math.sqrt(features.variance / fan) for fan in _fans(family, features)]
    rates[-1] *= family.output_rate if family.hidden else 1
    return stack.spread(rates, for_biases=_BIAS_RATE * math.sqrt(features.variance))


def _fans(family: Family, features: Features) -> list[float]:
    return [features.variance, *family.hidden]
