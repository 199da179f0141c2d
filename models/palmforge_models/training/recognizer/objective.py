"""Recogniser training: its batches, its optimiser and its export."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import batched
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.capture.fields import GRID, warp
from palmforge_models.card import GRAPH, WEIGHTS, ModelCard, Region, read_card
from palmforge_models.errors import InputError
from palmforge_models.hands.layout import palm_box
from palmforge_models.networks.layers import to_unit
from palmforge_models.networks.palm_nets import Whitening
from palmforge_models.palms import Palms
from palmforge_models.seeds import Rng, stream
from palmforge_models.training.checkpoint import save_tensors
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.export import export_graph
from palmforge_models.training.muon import Muon
from palmforge_models.training.presets import BACKBONES
from palmforge_models.training.recognizer.arcface import AlignedLosses, ArcFace, WindowLosses
from palmforge_models.training.recognizer.augment import Augmenter
from palmforge_models.training.steps import Phase

_CACHED_BYTES = 2**29
_WARM_UP = 0.05
_IMPRINTED_PALMS = 5000
_WHITENED_PALMS = 1600
_DISGUISE = 0.07
_OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "muon": partial(Muon, boost=3, decay=0.2),
    "adamw": partial(torch.optim.AdamW, weight_decay=0.05, fused=True),
    "sgd": partial(torch.optim.SGD, momentum=0.9, weight_decay=5e-4),
}


def build_backbone(name: str, size: int, channels: int) -> Any:
    """A module with an `embedding_size`, and perhaps a `whitening` to fit."""
    return resolve_name(f"palmforge_models.networks.{BACKBONES[name].network}")(size, channels)


def load_backbone(folder: Path) -> Any:
    card = read_card(folder)
    try:
        backbone = build_backbone(card.backbone or "", card.size, card.channels)
        backbone.load_state_dict(load_file(folder / WEIGHTS))
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{WEIGHTS} does not hold the weights of a {card.backbone} backbone.") from error
    return backbone


def other_hands(people: np.ndarray) -> np.ndarray:
    """For each palm, another palm of the same person, or -1."""
    order, others = people.argsort(kind="stable"), np.full(len(people), -1)
    same = (np.diff(people[order]) == 0) & (people[order[1:]] >= 0)
    earlier, later = order[:-1][same], order[1:][same]
    others[later], others[earlier] = earlier, later
    return others


class FrozenRecognizer(nn.Module):
    """A trained recogniser inside another network's loss. It takes images of any size, grey or colour."""

    def __init__(self, folder: Path, region: Region) -> None:
        super().__init__()
        self.card, self.region = read_card(folder), region
        self.backbone = load_backbone(folder).eval().requires_grad_(False)

    def forward(self, images: Tensor) -> Tensor:
        if self.region == "hand":
            images = images[..., *palm_box(images.shape[-1])]
        if images.shape[1] != self.card.channels:
            images = images.mean(dim=1, keepdim=True).expand(-1, self.card.channels, -1, -1)
        return self.backbone(functional.interpolate(images, size=(self.card.size,) * 2, mode="bilinear"))


class _Deployed(nn.Module):
    def __init__(self, backbone: nn.Module) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, image: Tensor) -> Tensor:
        return functional.normalize(self.backbone(to_unit(image)))


class RecognizerObjective:
    def __init__(self, config: RecognizerConfig, palms: Palms) -> None:
        self._config, self._palms = config, palms
        _, labels, self._counts = np.unique(palms.rows["identity"], return_inverse=True, return_counts=True)
        if len(self._counts) < 2:
            raise InputError("A recogniser needs labelled images of at least two identities.")
        self._by_label, self._starts = labels.argsort(kind="stable"), self._counts.cumsum() - self._counts
        firsts = palms.rows[self._by_label[self._starts]]
        self._real, self._synthetic = np.flatnonzero(firsts["real"]), np.flatnonzero(~firsts["real"])
        self._other_hands = other_hands(firsts["person"])
        read = partial(palms.image, size=config.size, channels=config.channels)
        self._image = lru_cache(_CACHED_BYTES // (config.size**2 * config.channels))(read)

        self._backbone = (
            load_backbone(config.start_from)
            if config.start_from
            else build_backbone(config.backbone, config.size, config.channels)
        )
        self._augment = Augmenter(config)
        recipe = BACKBONES[config.backbone]
        losses: nn.Module
        match recipe.loss:
            case "centres":
                losses = ArcFace(self._backbone, self._first_centres(), config.margin, config.scale)
            case "windows":
                losses = WindowLosses(self._backbone, config.margin, config.scale)
            case "aligned cells":
                losses = AlignedLosses(self._backbone, config.margin, config.scale)
        rate = config.learning_rate or recipe.learning_rate
        self.phases = [Phase(losses, _OPTIMIZERS[recipe.optimizer](losses.parameters(), rate))]

    @torch.no_grad()
    def _embed(self, images: Iterable[np.ndarray]) -> Tensor:
        backbone = self._backbone.cpu().eval()
        parts = [backbone(to_unit(torch.from_numpy(np.stack(chunk)))) for chunk in batched(images, 32)]
        backbone.train()
        return torch.cat(parts)

    def _centres(self, labels: np.ndarray) -> Tensor:
        """The mean embedding of four images of each identity."""
        picks = self._starts[labels, None] + self._counts[labels, None] * np.arange(4) // 4
        return self._embed(map(self._image, self._by_label[picks].flat)).unflatten(0, (-1, 4)).mean(dim=1)

    def _whitening_palms(self) -> Iterator[np.ndarray]:
        """A whitening remembers its palms. By default they are synthetic, or real ones bent into others."""
        config, rng, real = self._config, stream("whitening"), self._palms.rows["real"]
        pool = np.flatnonzero(real if config.whiten_on_real or real.all() else ~real)
        for number in np.resize(
            rng.permutation(pool), min(_WHITENED_PALMS, config.steps * config.batch_size)
        ):
            image = self._image(number)
            if real[number] and not config.whiten_on_real:
                image = warp(image, GRID + rng.normal(0, _DISGUISE, GRID.shape), config.size)
            yield self._augment([image], rng)["image"][0]

    def _first_centres(self) -> Tensor:
        """Random, or when fine-tuning where the model already puts each identity, so as not to upset it."""
        centres = 0.003 * torch.randn(len(self._counts), self._backbone.embedding_size)
        if self._config.start_from and len(centres) <= _IMPRINTED_PALMS:
            known = self._centres(np.arange(len(centres)))
            # Unfamiliar data lies off to one side, and the last batch norm recentres it at the first step.
            centres += functional.normalize(known - known.mean(dim=0))
        return centres

    def batch(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        """Two images, different where possible, of each of `count / 2` identities."""
        pairs = max(2, count // 2)
        share = (
            self._config.real_share
            if len(self._real) and len(self._synthetic)
            else float(len(self._real) > 0)
        )
        real_pairs = int(share * pairs + rng.random())
        pools = ((self._real, real_pairs), (self._synthetic, pairs - real_pairs))
        labels = np.concatenate(
            [rng.choice(pool, wanted, replace=wanted > len(pool)) for pool, wanted in pools]
        )
        # Once mirrored, a person's other hand is by far the hardest impostor, so the two go together.
        seconds = np.r_[1:real_pairs:2, real_pairs + 1 : pairs : 2]
        others = self._other_hands[labels[seconds - 1]]
        labels[seconds] = np.where(others >= 0, others, labels[seconds])
        counts = self._counts[labels]
        first = rng.integers(counts)
        second = (first + rng.integers(1, counts.clip(2))) % counts
        numbers = self._by_label[self._starts[labels, None] + np.c_[first, second]].ravel().tolist()
        return self._augment([self._image(number) for number in numbers], rng) | {"label": labels.repeat(2)}

    def rate_share(self, done: float) -> float:
        return min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)

    def sheet(self) -> None:
        """Its images may be real palms, which are never shown."""

    def export(self, folder: Path) -> None:
        config = self._config
        for whitening in (part for part in self._backbone.modules() if isinstance(part, Whitening)):
            whitening.clear()
            whitening.fit(self._embed(self._whitening_palms()))
        example = torch.from_numpy(self._palms.images(config.size, config.channels, [0, 1]))
        export_graph(
            _Deployed(self._backbone), {"image": example}, "embedding", folder / GRAPH, tolerance=1e-3
        )
        save_tensors(self._backbone.state_dict(), folder / WEIGHTS)
        ModelCard(
            kind="recognizer",
            embedding_size=self._backbone.embedding_size,
            training=config.settings(),
            **config.model_dump(include={"backbone", "size", "channels", "region", "terms"}),
        ).write(folder)
