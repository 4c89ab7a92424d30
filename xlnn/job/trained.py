"""A finished network with all that is known about it."""

from dataclasses import dataclass

from xlnn.evaluation.assessment import Assessment
from xlnn.predictor import Predictor
from xlnn.record import Record
from xlnn.training.history import Epoch


@dataclass(frozen=True, eq=False)
class Trained:
    """A network loaded from cells has only its predictor, its record and any listed history."""

    predictor: Predictor
    record: Record
    history: tuple[Epoch, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences on what was done to the data, and on anything amiss in training."""
    warnings: tuple[str, ...] = ()
    """Those of the notes that bear on how far to trust the network."""
    assessment: Assessment | None = None
