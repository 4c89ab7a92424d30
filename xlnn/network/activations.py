"""The functions that neurons apply, written as the formulas write them so that nothing overflows."""

from enum import StrEnum

import numpy as np

from xlnn.arrays import Floats


def hidden(sums: Floats) -> Floats:
    return 2 * np.tanh(sums)


class Output(StrEnum):
    """What the output layer applies to its sums, (rows, outputs)."""

    LINEAR = "linear"
    SOFTSIGN = "softsign"
    SIGMOID = "sigmoid"
    SOFTMAX = "softmax"

    def apply(self, sums: Floats) -> Floats:
        values = sums
        if self is Output.SOFTSIGN:
            values = 2 * sums / (1 + np.abs(sums))
        elif self is Output.SIGMOID:
            values = (1 + np.tanh(sums / 2)) / 2
        elif self is Output.SOFTMAX:
            values = np.exp(sums - sums.max(axis=1, keepdims=True))
            values /= values.sum(axis=1, keepdims=True)
        return values
