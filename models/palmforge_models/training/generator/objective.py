"""Generator training: its batches, its pictures and its export."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from palmforge_models.capture.camera import Camera
from palmforge_models.capture.fields import warp
from palmforge_models.capture.shot import draw_shot
from palmforge_models.capture.strengths import KIOSK
from palmforge_models.card import GRAPH
from palmforge_models.donors import Donors
from palmforge_models.palms import Palms
from palmforge_models.seeds import Rng, stream
from palmforge_models.sheets import contact_sheet
from palmforge_models.training.config import GeneratorConfig
from palmforge_models.training.export import export_graph
from palmforge_models.training.generator import textures
from palmforge_models.training.generator.collapse import FULL_LENGTH, refuse_collapse
from palmforge_models.training.generator.deployed import DeployedGenerator, load_weights, save_weights
from palmforge_models.training.generator.families import FAMILIES, Shape
from palmforge_models.training.generator.lighting import EvenLight
from palmforge_models.training.generator.losses import CriticLosses, GeneratorLosses
from palmforge_models.training.generator.precisions import write_faster_graphs
from palmforge_models.training.steps import Phase

_SHEET_ROWS, _SHEET_COLUMNS = 3, 4
_FIT_IMAGES = 256
_EXPORT_IDENTITIES, _EXPORT_SAMPLES, _CHECKED_IMAGES = 10, 4, 12


class GeneratorObjective:
    def __init__(self, config: GeneratorConfig, palms: Palms) -> None:
        self._config, self._palms = config, palms
        self._card = config.card()
        recipe = textures.drawn_method(self._card).recipes[config.recipe]
        self._recipe = (
            recipe if config.identity_weight is None else replace(recipe, identity=config.identity_weight)
        )
        if recipe.paired:
            contrast = textures.calibrate_contrast(self._card, palms)
            self._card = self._card.model_copy(update={"contrast": contrast})
        self._method = textures.drawn_method(self._card)
        self._camera = Camera(KIOSK, whole_hand=config.region == "hand")
        # Sheets show drawn identities only: a real palm's condition would be painted back into that palm.
        self._shown = self._drawn(_SHEET_ROWS, _SHEET_COLUMNS)

        self._family = FAMILIES[recipe.network]
        shape = Shape(config.size, self._shown.shape[-1], config.channels, config.width)
        self._networks = self._family.build(shape)
        if config.start_from:
            load_weights(self._networks, config.start_from)
        self._even_light = None
        if recipe.paired and not self._networks.encoder:
            self._even_light = EvenLight(self._some_images(), self._method.box)
        recognizer = None
        if self._recipe.identity:
            from palmforge_models.training.recognizer.objective import FrozenRecognizer

            assert config.recognizer, "the identity loss needs a recogniser"
            recognizer = FrozenRecognizer(config.recognizer, config.region)
        updates = (
            GeneratorLosses(self._recipe, self._family, self._networks, recognizer),
            CriticLosses(self._networks.critic),
        )
        rate = config.learning_rate or recipe.learning_rate
        self.phases = [
            Phase(
                losses,
                torch.optim.Adam(
                    [w for w in losses.parameters() if w.requires_grad], rate, (0.5, recipe.beta2), fused=True
                ),
            )
            for losses in updates
        ]

    def _drawn(self, identities: int, samples: int) -> Tensor:
        rows = self._method.whole_plan(identities).repeat(samples, axis=0)
        return torch.from_numpy(
            np.stack([self._method.condition(row, stream(n)) for n, row in enumerate(rows)])
        )

    def _some_images(self) -> np.ndarray:
        numbers = stream("latents").integers(len(self._palms), size=_FIT_IMAGES)
        return self._palms.images(self._config.size, self._config.channels, numbers)

    def batch(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        images, conditions = zip(*(self._pair(rng) for _ in range(count)), strict=True)
        return {"image": np.stack(images), "condition": np.stack(conditions)}

    def _pair(self, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        size = self._config.size
        image = self._palms.image(int(rng.integers(len(self._palms))), size, self._config.channels)
        if not self._recipe.paired:
            return image, self._method.condition(rng.integers(2**31, size=1), rng)
        condition = textures.real_condition(self._card, textures.to_grey(image))
        if self._even_light:
            image = self._even_light(image)
        if self._config.recipe == "paper":
            return image, condition
        # Our conditions are bent at synthesis, so the generator learns from resampled ones.
        places = self._camera.places(draw_shot(KIOSK, rng))
        return warp(image, places, size, sharp=True), warp(condition, places, size)

    def rate_share(self, done: float) -> float:
        return min(1.0, 2 * (1 - done))

    def _deployed(self) -> DeployedGenerator:
        generator, encoder = self._networks.generator, self._networks.encoder
        deployed = DeployedGenerator(generator).to(next(generator.parameters()).device)
        if encoder:
            deployed.fit_latents(encoder, torch.from_numpy(self._some_images()))
        return deployed

    @torch.no_grad()
    def sheet(self) -> bytes:
        deployed = self._deployed().eval()
        conditions = self._shown.to(next(deployed.parameters()).device)
        images = deployed(conditions, *self._family.draw_noise(conditions).values())
        deployed.train()
        return contact_sheet(images.cpu().numpy(), _SHEET_COLUMNS)

    def export(self, folder: Path) -> None:
        deployed = self._deployed().cpu().eval()
        conditions = self._drawn(_EXPORT_IDENTITIES, _EXPORT_SAMPLES)
        torch.manual_seed(self._config.seed)
        inputs = {"condition": conditions, **self._family.draw_noise(conditions)}
        example = {name: rows[:2] for name, rows in inputs.items()}
        export_graph(deployed, example, "image", folder / GRAPH, tolerance=1)
        feeds = [
            {name: rows[n : n + 1].numpy() for name, rows in inputs.items()} for n in range(len(conditions))
        ]
        if self._config.steps >= FULL_LENGTH:
            refuse_collapse(folder, feeds[::_EXPORT_SAMPLES], self._method.box)
        write_faster_graphs(folder, calibration=feeds[:-_CHECKED_IMAGES], checks=feeds[-_CHECKED_IMAGES:])
        save_weights(deployed, self._networks.encoder, folder)
        keeps_donors = self._method.takes_donors and self._config.keep_donors
        donors = textures.collect_donors(self._card, self._palms) if keeps_donors else Donors()
        donors.write(folder)
        counts = {"real_donors": len(donors.palms), "backgrounds": len(donors.backgrounds)}
        self._card.model_copy(update=counts).write(folder)
