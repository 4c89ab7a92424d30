"""Why a row's prediction differs from the typical row's: a Shapley value for each input.

The network predicts mixtures of the two rows, and each contribution is a fixed weighted sum of those
predictions. NNEXPLAIN and the Explain sheet use the same mixtures.
"""

import math

import numpy as np

from xlnn.arrays import Floats, Indices, Mask, chunks
from xlnn.expressions import Operand
from xlnn.model.checks import Checks
from xlnn.model.coding import Coding
from xlnn.model.dataset import Task
from xlnn.model.predictor import Predictor

MOST_EXACT_INPUTS = 10
ORDER_STEPS = 780
"""With more inputs, about this many mixtures are shared among orders in which the inputs join in."""

_PRIME = 10_007
_CHUNK_NUMBERS = 2**22


def shuffle_key(order: Operand, position: Operand, inputs: Operand) -> Operand:
    """Inputs join an order by rising key. It looks random, yet any formula can repeat it."""
    mixed = (order * 101 + position * 7919) % _PRIME
    return (mixed * mixed * (order * 31 + position)) % _PRIME * inputs + position


def mixtures(inputs: int) -> tuple[Mask, Floats]:
    """Which inputs each mixture takes from the row, and its weight in each contribution: (mixtures, inputs).

    The first takes none. Each stands for its opposite as well, whose weights have the other sign.
    """
    if inputs <= MOST_EXACT_INPUTS:
        taken = (np.arange(2 ** (inputs - 1))[:, None] >> np.arange(inputs)) % 2 == 1
        size = taken.sum(axis=1, keepdims=True)
        ways = np.array([math.comb(inputs, count) for count in range(inputs)])[size]
        return taken, 1 / (np.where(taken, size, size - inputs) * ways)
    orders = max(1, ORDER_STEPS // (inputs + 1))
    keys = shuffle_key(np.arange(1, orders + 1)[:, None], np.arange(1, inputs + 1), inputs)
    turns = np.repeat(keys.argsort(axis=1).argsort(axis=1), inputs + 1, axis=0)
    step = np.tile(np.arange(inputs + 1), orders)[:, None]
    return turns < step, (1.0 * (turns == step - 1) - (turns == step)) / (2 * orders)


def typical_coded(coding: Coding) -> Floats:
    """(coded inputs,)"""
    coded: Floats = coding.encode_inputs(coding.typical_row())[0]
    return coded


def mixed_rows(coding: Coding, coded: Floats, taken: Mask) -> Floats:
    """(rows, 2, mixtures, coded inputs): each row's mixtures with the typical row, and their opposites."""
    both = np.stack([taken, ~taken])[:, :, coding.sources]
    return np.where(both, coded[:, None, None], typical_coded(coding))


def explain(predictor: Predictor, checks: Checks, target: int = 0) -> Floats:
    """(rows, 1 + inputs): the typical row's prediction, and what each input adds. NaN for a refused row.

    It is the target's amount, or the probability of its positive class or else of the row's predicted one.
    """
    coding = predictor.coding
    taken, weights = mixtures(len(coding.inputs))
    results = np.full((len(checks.refused), 1 + len(coding.inputs)), np.nan)
    usable = np.flatnonzero(~checks.refused)
    for chunk in chunks(len(usable), _CHUNK_NUMBERS // (2 * len(taken) * predictor.network.sizes[0])):
        rows = usable[chunk]
        mixed = mixed_rows(coding, coding.encode_inputs(checks.take(rows)), taken)
        outputs = predictor.forward(mixed.reshape(-1, mixed.shape[-1]))
        outputs = outputs.reshape(*mixed.shape[:-1], -1)
        chosen: Indices = np.full(len(rows), target)
        if coding.task is Task.MANY_CLASSES:
            chosen = outputs[:, 1, 0].argmax(axis=1)
        values = outputs[np.arange(len(rows)), :, :, chosen]
        results[rows] = np.column_stack([values[:, 0, 0], (values[:, 0] - values[:, 1]) @ weights])
    return results
