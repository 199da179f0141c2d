"""A run's whole state in one safetensors file: weights, optimiser moments, step and loss curves."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

Curves = list[dict[str, float]]


def save_tensors(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    """Write beside the target and rename, so that a kill never leaves half a file."""
    partial = path.with_suffix(".partial")
    save_file({name: value.detach().cpu().contiguous() for name, value in tensors.items()}, partial, metadata)
    partial.chmod(0o644)
    partial.replace(path)


def save_checkpoint(
    path: Path,
    modules: Sequence[nn.Module],
    optimizers: Sequence[torch.optim.Optimizer],
    step: int,
    curves: Curves,
) -> None:
    tensors = nn.ModuleList(modules).state_dict(prefix="weights/")
    for number, optimizer in enumerate(optimizers):
        for parameter, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"moments/{number}/{parameter}/{name}": value for name, value in moments.items()}
    save_tensors(tensors, path, {"step": str(step), "curves": json.dumps(curves)})


def fits(path: Path, modules: Sequence[nn.Module]) -> bool:
    """Whether there is a checkpoint of these networks. An upgrade may have changed them since."""
    if not path.exists():
        return False
    wanted = nn.ModuleList(modules).state_dict(prefix="weights/")
    with safe_open(path, "pt") as stored:
        names = [name for name in stored.keys() if name.startswith("weights/")]  # noqa: SIM118 (not a dict)
        shapes = {name: stored.get_slice(name).get_shape() for name in names}
    return shapes == {name: list(value.shape) for name, value in wanted.items()}


def load_checkpoint(
    path: Path, modules: Sequence[nn.Module], optimizers: Sequence[torch.optim.Optimizer]
) -> tuple[int, Curves]:
    """Restore the modules and optimisers, and return the steps done and the curves so far."""
    weights: dict[str, Tensor] = {}
    states: list[dict[int, dict[str, Tensor]]] = [defaultdict(dict) for _ in optimizers]
    with safe_open(path, "pt") as stored:
        metadata = stored.metadata()
        for key in stored.keys():  # noqa: SIM118 (not a dict)
            match key.split("/"):
                case ["weights", name]:
                    weights[name] = stored.get_tensor(key)
                case ["moments", number, parameter, name]:
                    states[int(number)][int(parameter)][name] = stored.get_tensor(key)
    nn.ModuleList(modules).load_state_dict(weights)
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state)})
        # Fused optimisers walk raw memory, so a moment needs its parameter's layout back.
        for weight, moments in optimizer.state.items():
            moments |= {
                k: torch.empty_like(weight).copy_(v) for k, v in moments.items() if v.shape == weight.shape
            }
    return int(metadata["step"]), json.loads(metadata["curves"])
