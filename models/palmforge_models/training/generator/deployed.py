"""A generator as it is exported, and the weights that a later run can start from."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from palmforge_models.card import WEIGHTS
from palmforge_models.errors import InputError
from palmforge_models.networks.layers import LATENT_SIZE, to_bytes, to_unit
from palmforge_models.training.checkpoint import save_tensors
from palmforge_models.training.generator.families import Networks


class DeployedGenerator(nn.Module):
    """Bytes in, bytes out. It maps a standard normal latent onto the spread that real images encode to."""

    mean: Tensor
    root: Tensor

    def __init__(self, generator: nn.Module) -> None:
        super().__init__()
        self.generator = generator
        self.register_buffer("mean", torch.zeros(LATENT_SIZE))
        self.register_buffer("root", torch.eye(LATENT_SIZE))

    @torch.no_grad()
    def fit_latents(self, encoder: nn.Module, images: Tensor) -> None:
        encoded = torch.cat([encoder(to_unit(part.to(self.mean.device))).cpu() for part in images.split(32)])
        means, log_variances = encoded.double().chunk(2, dim=1)
        covariance = means.T.cov() + torch.diag(log_variances.exp().mean(dim=0) + 1e-6)
        self.mean.copy_(means.mean(dim=0))
        self.root.copy_(torch.linalg.cholesky(covariance).T)

    def forward(self, condition: Tensor, *noise: Tensor) -> Tensor:
        if noise:
            noise = (self.mean + noise[0].clamp(-2, 2) @ self.root, *noise[1:])
        return to_bytes(self.generator(to_unit(condition), *noise))


def save_weights(deployed: DeployedGenerator, encoder: nn.Module | None, folder: Path) -> None:
    """The critic stays out: it is soon learnt again, and its scores hint at which palms it saw."""
    encoding = encoder.state_dict(prefix="encoder.") if encoder else {}
    save_tensors(deployed.state_dict() | encoding, folder / WEIGHTS)


def load_weights(networks: Networks, folder: Path) -> None:
    """Start from an earlier model's generator, and from its encoder if it kept one."""
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"The model to start from holds no {WEIGHTS}.")
    stored = load_file(folder / WEIGHTS)

    def under(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): value for name, value in stored.items() if name.startswith(prefix)}

    try:
        networks.generator.load_state_dict(under("generator."))
        if networks.encoder and (encoding := under("encoder.")):
            networks.encoder.load_state_dict(encoding)
    except RuntimeError as error:
        raise InputError(
            "The weights of the model to start from do not fit this network. "
            "Give the method, recipe, size, channels and width that it was trained with."
        ) from error
