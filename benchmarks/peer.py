"""The rate of the released RPG-Palm generator's network alone, which the speed targets are multiples of."""

import importlib.util
import time
from collections.abc import Callable
from pathlib import Path

import torch

from palmforge_models.networks.cadain import CadainGenerator

_SECONDS = 4


def _network(checkout: Path | None, device: str) -> tuple[str, Callable[[], torch.Tensor]]:
    condition, latent = torch.randn(1, 1, 256, 256, device=device), torch.randn(1, 8, device=device)
    if checkout is None:
        ours, noise = CadainGenerator(256, 1, 3, 64).to(device), torch.randn(1, 1, 256, 128, device=device)
        return "Stand-in for the peer: our `paper` network in eager torch", lambda: ours(
            condition, latent, noise
        )
    spec = importlib.util.spec_from_file_location("peer_networks", checkout / "models" / "networks.py")
    assert spec and spec.loader
    networks = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(networks)
    # The options of its own synthesis script. Random weights cost the same as trained ones.
    theirs = networks.define_G(
        1, 3, 8, 64, "unet_256", "instance", use_dropout=True, where_add="all", upsample="basic"
    )
    theirs.to(device)
    return "Peer: RPG-Palm's network alone", lambda: theirs(condition, latent)


@torch.no_grad()
def peer_rate(checkout: Path | None, device: str, threads: int) -> tuple[str, float]:
    """A label, and images a second at batch 1, as the peer runs."""
    torch.set_num_threads(threads)
    label, paint = _network(checkout, device)
    for _ in range(3):
        paint()
    started, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < _SECONDS:
        paint().cpu()
        count += 1
    return label, count / elapsed
