"""Diffusion training: its batches, its pictures and its export."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from palmforge_models.card import GRAPH, WEIGHTS
from palmforge_models.errors import InputError
from palmforge_models.learnt_palms import SIDE
from palmforge_models.methods.diffusion.method import Diffusion
from palmforge_models.palms import Palms
from palmforge_models.seeds import Rng, stream
from palmforge_models.sheets import contact_sheet
from palmforge_models.training.checkpoint import save_tensors
from palmforge_models.training.config import GeneratorConfig
from palmforge_models.training.diffusion.examples import Examples
from palmforge_models.training.diffusion.flow import Flow, Sampler
from palmforge_models.training.export import export_graph
from palmforge_models.training.muon import Muon
from palmforge_models.training.population import palm_crops
from palmforge_models.training.steps import Phase

_FITTED_EXAMPLES, _CALIBRATION_SAMPLES = 512, 128
_SHEET_ROWS = 3
_WARM_UP = 0.02


class DiffusionObjective:
    def __init__(self, config: GeneratorConfig, palms: Palms) -> None:
        self._config = config
        side = config.size if config.region == "roi" else SIDE
        self.examples = Examples(palm_crops(palms, config), side, config.channels)
        # A trial run of a few steps need not spend longer on statistics than on them.
        self._seen = max(8, config.steps * config.batch_size)
        fitted = self.examples.draw(stream("planes"), min(self._seen, _FITTED_EXAMPLES))
        self._flow = Flow(torch.from_numpy(fitted))
        if config.start_from:
            try:
                self._flow.network.load_state_dict(load_file(config.start_from / WEIGHTS))
            except RuntimeError as error:
                raise InputError(f"{WEIGHTS} does not hold a diffusion model of this shape.") from error
        rate = config.learning_rate or Diffusion.recipes["default"].learning_rate
        self.phases = [Phase(self._flow, Muon(self._flow.parameters(), rate, boost=1.7, decay=0.02))]

    def batch(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        return {"captures": self.examples.draw(rng, count)}

    def rate_share(self, done: float) -> float:
        return min(done / _WARM_UP, 1, 1.5 * (1 - done))

    @torch.no_grad()
    def sample(self, count: int) -> np.ndarray:
        """(count, looks, y, x, channels) palms of nobody."""
        generator, sampler = torch.Generator().manual_seed(self._config.seed), Sampler(self._flow)
        batches = (self._flow.noise(min(16, count - done), generator) for done in range(0, count, 16))
        return torch.cat([sampler(*noise.values()) for noise in batches]).cpu().numpy()

    def sheet(self) -> bytes:
        looks = self.sample(_SHEET_ROWS)
        return contact_sheet(np.concatenate(looks), looks.shape[1])

    @torch.no_grad()
    def calibrate(self) -> None:
        noise = self._flow.noise(min(self._seen, _CALIBRATION_SAMPLES), torch.Generator().manual_seed(0))
        for plane, sampled in zip(self._flow.planes, self._flow.follow(list(noise.values())), strict=True):
            plane.calibrate(sampled)

    def export(self, folder: Path) -> None:
        self.calibrate()
        example = self._flow.cpu().noise(2, torch.Generator().manual_seed(0))
        export_graph(Sampler(self._flow), example, "image", folder / GRAPH, tolerance=1)
        save_tensors(self._flow.network.state_dict(), folder / WEIGHTS)
        self._config.card().write(folder)
