"""What the `net` block remembers about how its network was made."""

from dataclasses import dataclass

from xlnn.options import TrainOptions


@dataclass(frozen=True)
class Score:
    target: str
    name: str
    """As `--json` spells it, such as rmse or accuracy."""
    value: float


@dataclass(frozen=True)
class Record:
    options: TrainOptions
    """As the user gave them, with any changes made while paused."""
    rows: int
    epochs: int
    """In all, earlier trainings that this one resumed included."""
    summary: str
    """A sentence on what was trained."""
    testing: str
    """A sentence on which rows the scores come from, or on why there are none."""
    verdict: str
    """A sentence comparing the network with the baselines; empty without scores."""
    scores: tuple[Score, ...]
    seen: str
    """A digest from which `--resume` can prove which rows the network has not seen."""
