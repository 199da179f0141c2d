"""The two functions that need no server. They alone reach up into the other packages, when called."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

    from palmforge.resources import Job


def generate(
    *,
    method: str,
    identities: int,
    out: str | os.PathLike[str],
    samples: int | None = None,
    seed: int | None = None,
    model: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    on_progress: "Callable[[Job], None] | None" = None,
    **spec: Any,
) -> "Job":
    """Make `identities` × `samples` labelled synthetic palms in the folder `out`.

    `model` is a model's id or folder. Any other field of a synthesis spec, such as `shard_size` or
    `image_format`, may be given too. Called again after an interruption, it goes on where it stopped.
    Returns the finished job, or raises a `PalmforgeError` that names the cause.
    """
    from palmforge_workers.operations.generate import generate as run

    given = {"samples_per_identity": samples, "seed": seed, "model": model, "options": options}
    fields = {"method": method, "identities": identities}
    fields |= {name: value for name, value in (*given.items(), *spec.items()) if value is not None}
    return run(fields, Path(out).expanduser(), on_progress=on_progress)


def align(image: Any, size: int = 128) -> "np.ndarray":
    """The palm region of a hand photo, cropped as an import crops it.

    `image` is a path, encoded bytes, a Pillow image or a uint8 array, grey or RGB. A photo that an import
    would refuse raises a `ValueError` with the reason.
    """
    from palmforge_models.hands.alignment import align as run

    return run(image, size)
