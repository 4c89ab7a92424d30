"""How large the batches are, and how many the epochs, for a table of any size."""

import math

from xlnn.training.settings import Settings

_MIDDLING_ROWS = 3000
_BATCHES, _FEWEST_BATCH_ROWS, _MOST_BATCH_ROWS = 8, 16, 256


def paced(rows: int, epochs: int) -> Settings:
    """`epochs` suits a middling table. A larger one needs fewer, and one with few batches needs more."""
    batches = max(1, rows // min(max(rows // _BATCHES, _FEWEST_BATCH_ROWS), _MOST_BATCH_ROWS))
    stretch = min(1, _MIDDLING_ROWS / rows) ** 0.6 * max(1, _BATCHES / batches)
    return Settings(math.ceil(epochs * stretch), step=0, batch=math.ceil(rows / batches), momentum=0.9)
