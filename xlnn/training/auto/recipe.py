"""Recipe auto: which way to train, given what the user has decided."""

from dataclasses import dataclass, replace

import numpy as np

from xlnn.network import Network
from xlnn.options import TrainOptions
from xlnn.training.auto import search, single
from xlnn.training.auto.plan import Plan, carry_out
from xlnn.training.auto.study import Study
from xlnn.training.auto.trainer import Trainer
from xlnn.training.control import Control
from xlnn.training.frame import Frame
from xlnn.training.problem import Fit, Problem


@dataclass(frozen=True)
class Auto:
    """The fields hold what an earlier fit, on some of the same rows, chose."""

    blend: Plan | None = None
    choice: single.Choice | None = None

    def fit(self, problem: Problem, options: TrainOptions, control: Control, start: Network | None) -> Fit:
        specs = options.specs()
        given = {
            name: value
            for name, value in options.given().items()
            if specs[name].changeable or name == "hidden"
        }
        trainer = Trainer(given, control, np.random.default_rng(options.seed))
        if self.blend and self.blend.serves(problem):
            return replace(carry_out(self.blend, problem, trainer, start=0), plan=self)
        study = Study.of(problem, trainer.rng, Frame.resuming(start, problem) if start else None)
        if start is None and "hidden" not in given and "epochs" not in given:
            found = search.search(study, trainer) if study.can_validate else search.close_line(study, trainer)
            if found:
                return replace(
                    carry_out(found, problem, trainer, start=search.SEARCH_SHARE), plan=Auto(found)
                )
        result, choice = single.fit(problem, study, trainer, start, self.choice)
        return replace(result, plan=Auto(choice=choice))
