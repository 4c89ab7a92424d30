"""Recipe auto, the default: whatever predicts best, folded into the network form."""

from xlnn.training.auto.compaction import compacted, imitating
from xlnn.training.auto.distillation import bump_sums
from xlnn.training.auto.forest import Forest
from xlnn.training.auto.precise import LevenbergMarquardt
from xlnn.training.auto.process import ROUGH, SMOOTH, GaussianProcess, Kernel, Sites
from xlnn.training.auto.pruning import is_plausible, probe_rows, pruned
from xlnn.training.auto.recipe import fit
from xlnn.training.auto.trainer import Trainer

__all__ = [
    "ROUGH",
    "SMOOTH",
    "Forest",
    "GaussianProcess",
    "Kernel",
    "LevenbergMarquardt",
    "Sites",
    "Trainer",
    "bump_sums",
    "compacted",
    "fit",
    "imitating",
    "is_plausible",
    "probe_rows",
    "pruned",
]
