"""The hyperparameters of one run, all of which can be changed while it is paused."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

from xlnn.option_types import FULL_BATCH


@dataclass(frozen=True)
class Settings:
    epochs: int
    step: float
    batch: int | Literal["full"] = FULL_BATCH
    momentum: float = 0.0
    dropout: float = 0.0
    l1: float = 0.0
    l2: float = 0.0
    batch_norm: bool = False
    decay: float = 0.0
    """How far Adam shrinks each weight in an update, as a share of its step. No option sets it."""
    masking: float = 0.0
    """The share of inputs set to 0 at random in each update. No option sets it."""

    def obeying(self, given: Mapping[str, Any]) -> Self:
        """These settings, with any that are among the user's options put in their place."""
        names = [field.name for field in fields(self) if given.get(field.name) is not None]
        return replace(self, **{name: given[name] for name in names})

    def batch_rows(self, rows: int) -> int:
        return rows if self.batch == FULL_BATCH else min(self.batch, rows)
