"""Chooses what a configuration trains. A generator's card also gets its population and its learnt palms."""

from pathlib import Path

import numpy as np

from palmforge_models.card import read_card
from palmforge_models.learnt_palms import SESSIONS, SIDE, write_learnt_palms
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import GanRecipe
from palmforge_models.methods.diffusion.method import VIEWS_A_PALM
from palmforge_models.painter import Brief, Painter
from palmforge_models.palms import Palms, resize
from palmforge_models.seeds import Rng, stream
from palmforge_models.training.config import GeneratorConfig, RecognizerConfig
from palmforge_models.training.diffusion.objective import DiffusionObjective
from palmforge_models.training.generator.objective import GeneratorObjective
from palmforge_models.training.loop import Objective
from palmforge_models.training.population import by_palm, fit_population
from palmforge_models.training.recognizer.objective import RecognizerObjective

# A model that has seen fewer examples than this gives worse skin than drawing does.
_LEAST_SKIN_VIEWS = 4000


def build_objective(config: GeneratorConfig | RecognizerConfig, palms: Palms) -> Objective:
    return RecognizerObjective(config, palms) if config.kind == "recognizer" else _Generator(config, palms)


class _Generator:
    """A GAN that needs learnt palms, and is given no model of them, trains one beside its own networks."""

    def __init__(self, config: GeneratorConfig, palms: Palms) -> None:
        self._config, self._palms = config, palms
        self._recipe = METHODS[config.method].recipes[config.recipe]
        main = GeneratorObjective if isinstance(self._recipe, GanRecipe) else DiffusionObjective
        self._main: Objective = main(config, palms)
        self.rate_share, self.sheet = self._main.rate_share, self._main.sheet
        self._skin: DiffusionObjective | None = None
        self._skin_batch = min(config.batch_size, VIEWS_A_PALM * len(by_palm(palms)) // config.steps)
        if (
            self._recipe.learnt_palms
            and not config.skin
            and self._skin_batch * config.steps >= _LEAST_SKIN_VIEWS
        ):
            own = {"channels": 1, "start_from": None, "learning_rate": None}
            self._skin = DiffusionObjective(config.model_copy(update=own), palms)
        self.phases = self._main.phases + (self._skin.phases if self._skin else [])

    def batch(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        batch = self._main.batch(rng, count)
        if self._skin:
            batch |= self._skin.batch(rng, max(1, self._skin_batch * count // self._config.batch_size))
        return batch

    def export(self, folder: Path) -> None:
        self._main.export(folder)
        learnt = [
            [resize(look, SIDE).mean(axis=-1).round() for look in looks[:SESSIONS]]
            for looks in self._learnt()
        ]
        if learnt:
            write_learnt_palms(np.array(learnt, np.uint8), folder)
        known = {"population": fit_population(self._palms, self._config), "learnt_palms": len(learnt)}
        read_card(folder).model_copy(update=known).write(folder)

    def _learnt(self) -> list[np.ndarray]:
        count = self._recipe.learnt_palms
        if self._skin:
            self._skin.calibrate()
            return list(self._skin.sample(count))
        if self._config.skin:
            painter = Painter(self._config.skin, "cpu")
            briefs = (Brief({}, stream("learnt", self._config.seed, number)) for number in range(count))
            return [painter.paint(painter.inputs.feed([brief]))[0] for brief in briefs]
        return []
