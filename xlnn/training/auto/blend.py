"""Choosing how much of each candidate to use, by the held-out rows."""

from collections.abc import Sequence

import numpy as np

from xlnn.arrays import Floats
from xlnn.training.auto.study import EXACT, Study

_PICKS = 8
_LEAST_GAIN = 0.005
"""A blend must beat the linear candidate's squared error by this share, and by a standard error."""


def shares_of(held_out: Sequence[Floats], study: Study) -> Floats:
    """Add whichever candidate helps the average most, again and again. The first one wins a tie alone."""
    picks, total = np.zeros(len(held_out)), np.zeros_like(held_out[0])
    for count in range(1, _PICKS + 1):
        best = int(np.argmin([study.misses((total + sums) / count).mean() for sums in held_out]))
        picks[best] += 1
        total += held_out[best]
    linear = study.misses(held_out[0])
    gains = linear - study.misses(total / _PICKS)
    if gains.mean() <= max(_LEAST_GAIN * linear.mean() + EXACT, gains.std() / np.sqrt(len(gains))):
        return np.eye(1, len(held_out)).ravel()
    return picks / _PICKS
