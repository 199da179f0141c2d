"""What needs no server. This module alone reaches up into the other packages, when called."""

import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from palmforge.errors import InvalidRequestError, NotFoundError

if TYPE_CHECKING:
    import numpy as np

    from palmforge.resources import Job
    from palmforge_models.matchers import recognizer


def generate(
    *,
    identities: int,
    out: str | os.PathLike[str],
    method: str | None = None,
    samples: int | None = None,
    seed: int | None = None,
    model: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    on_progress: Callable[[Job], None] | None = None,
    **spec: Any,
) -> Job:
    """Make `identities` × `samples` labelled synthetic palms in the folder `out`.

    `model` is a model's id or folder. Any other field of a synthesis spec, such as `shard_size` or
    `image_format`, may be given too. Called again after an interruption, it goes on where it stopped.
    Returns the finished job, or raises a `PalmforgeError` that names the cause.
    """
    from palmforge_workers.operations.generate import generate as run

    if samples is not None and spec.get("samples_per_identity") is not None:
        raise InvalidRequestError("Give `samples` or `samples_per_identity`, not both.")
    given = {
        "method": method,
        "samples_per_identity": samples,
        "seed": seed,
        "model": model,
        "options": options,
    }
    fields: dict[str, Any] = {"identities": identities}
    fields |= {name: value for name, value in (*given.items(), *spec.items()) if value is not None}
    return run(fields, Path(out).expanduser(), on_progress=on_progress)


def align(image: Any, size: int = 128) -> np.ndarray:
    """The palm region of a hand photo, cropped as an import crops it.

    `image` is a path, encoded bytes, a Pillow image or a uint8 array, grey or RGB. A photo that an import
    would refuse raises a `ValueError` with the reason.
    """
    from palmforge_models.hands.alignment import align as run

    return run(image, size)


def Recognizer(
    model: str | os.PathLike[str] = "starter-recognizer",
    *,
    far: float | str | None = None,
    threshold: float | None = None,
    kind: Literal["roi", "hand"] | None = None,
) -> recognizer.Recognizer:
    """A palm login: `enrol(photos)` gives a template, and `verify(template, photo)` a score and a decision.

    `model` is a recogniser's folder, id or name; the last two are looked up on PALMFORGE_SERVER if that is
    set. It decides at the false accept rate `far`: by default 1e-4, or the strictest that the model's
    evaluation had the people for. `kind="roi"` takes ready crops of any size.
    """
    from palmforge.settings import load_settings
    from palmforge_models.matchers import recognizer
    from palmforge_models.starters import STARTERS

    folder = STARTERS.get(str(model)) or Path(model).expanduser()
    with tempfile.TemporaryDirectory() as scratch:
        if not (str(model) and folder.is_dir()):
            if not isinstance(model, str):
                raise NotFoundError(f"There is no model folder {folder}.")
            folder = _fetch_model(model, Path(scratch))
        return recognizer.Recognizer(folder, load_settings().device, far=far, threshold=threshold, kind=kind)


def _fetch_model(model: str, folder: Path) -> Path:
    if os.environ.get("PALMFORGE_SERVER"):
        from palmforge.client import Client

        with Client() as client:
            return client.download_model(model, folder)

    from palmforge.settings import load_settings
    from palmforge_models.card import CARD, DEPLOYMENT, GRAPH
    from palmforge_workers.operations.project import Operations
    from palmforge_workers.runtime.backend import Backend

    with closing(Backend(load_settings())) as backend:
        for name in (CARD, GRAPH, DEPLOYMENT):
            if content := Operations(backend).model_file(model, name):
                (folder / name).write_bytes(content)
    return folder
