"""A recogniser's graph as a matcher: `image` bytes in, an `embedding` out, compared by cosine."""

from pathlib import Path

import numpy as np

from palmforge_models.card import GRAPH, read_card
from palmforge_models.errors import InputError
from palmforge_models.sessions import Device, open_session


class Embedder:
    def __init__(self, folder: Path, device: Device = "cpu") -> None:
        self.card = read_card(folder)
        if self.card.kind != "recognizer":
            raise InputError(f"The model is a {self.card.kind}, and a recogniser is needed.")
        self.size: int = self.card.size
        self.channels: int = self.card.channels
        self._session = open_session(folder / GRAPH, device)

    def describe(self, images: np.ndarray) -> np.ndarray:
        embeddings = self._session.run(["embedding"], {"image": images})[0]
        if not np.isfinite(embeddings).all():
            raise InputError("The recogniser gave an embedding that is not finite.")
        return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(1e-12)

    def compare(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first @ second.T
