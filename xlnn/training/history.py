"""The record of training."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Epoch:
    """The costs after one epoch, and the hyperparameters in force."""

    number: int
    cost: float
    validation_cost: float | None
    step: float
    batch: int | Literal["full"]
    momentum: float
    dropout: float
    l1: float
    l2: float
    batch_norm: bool
