"""Turning a stored model into a folder that the science can read."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from palmforge.resources import Model
from palmforge.settings import Settings
from palmforge.storage import StoredFile
from palmforge_models.machine import allowed_memory
from palmforge_models.sessions import Limits
from palmforge_workers.runtime.backend import Backend


def graph_limits(settings: Settings) -> Limits:
    """For graphs that users bring. By default, several at their limit still leave the worker room."""
    memory = settings.graph_memory_bytes or min(Limits.memory_bytes, allowed_memory() // 4)
    return Limits(memory, settings.graph_seconds)


def stage_model(
    backend: Backend, model: Model, folder: Path, fetch: Callable[[StoredFile, Path], Path] | None = None
) -> Path:
    """Copy all of a model's files, private ones too, into an empty folder, and return it.

    A model that was not trained here is confined.
    """
    if not model.datasets:
        limits = graph_limits(backend.settings)
        if model.kind == "recognizer":  # Embeddings are kept, so they add up.
            limits = replace(limits, output_bytes=4 * model.card["embedding_size"])
        limits.confine(folder)
    for file in backend.ledger.files.owned_by(model.id):
        if (path := (fetch or backend.storage.fetch)(file, folder)).parent != folder:
            shutil.copyfile(path, folder / file.name)
    return folder
