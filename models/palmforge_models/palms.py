"""Labelled images for training and measuring, packed in a folder and decoded only when read."""

from collections.abc import Iterable
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from palmforge_models.hands.layout import palm_box
from palmforge_models.machine import allowed_cores
from palmforge_models.parallel import thread_map

_IMAGES, _INDEX = "images.bin", "index.bin"
_ROW = np.dtype(
    [
        ("start", "<i8"),
        ("stop", "<i8"),
        *[(name, "<i4") for name in ("identity", "person", "session")],
        *[(name, "?") for name in ("real", "flipped", "crop_to_palm")],
    ]
)


class Palm(NamedTuple):
    """An encoded image. Identities, people and sessions count from 0; -1 is unknown."""

    data: bytes
    identity: int = -1
    person: int = -1
    session: int = -1
    real: bool = True
    flipped: bool = False
    """The image is mirrored out of the one layout, and is mirrored back when read."""
    crop_to_palm: bool = False
    """The image is a whole hand, of which only the palm region is wanted."""


def pack_palms(palms: Iterable[Palm], folder: Path) -> Palms:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _IMAGES).open("wb") as images, (folder / _INDEX).open("wb") as index:
        for palm in palms:
            start = images.tell()
            index.write(np.array((start, start + images.write(palm.data), *palm[1:]), _ROW).tobytes())
    return Palms(folder)


def resize(image: np.ndarray, size: int) -> np.ndarray:
    if len(image) == size:
        return image
    method = cv2.INTER_AREA if len(image) > size else cv2.INTER_CUBIC
    return cv2.resize(image, (size, size), interpolation=method).reshape(size, size, *image.shape[2:])


class Palms:
    """`rows` holds the labels. Images come out in one layout, at any size, as grey or RGB."""

    def __init__(self, folder: Path, rows: np.ndarray | None = None) -> None:
        self.folder = folder
        self.rows = np.fromfile(folder / _INDEX, _ROW) if rows is None else rows
        self._bytes = np.asarray(np.memmap(folder / _IMAGES, np.uint8, "r") if len(self.rows) else [])

    def __len__(self) -> int:
        return len(self.rows)

    def relabel(self, **tables: np.ndarray) -> None:
        """Look each named column up in a table, here and in the folder."""
        for column, table in tables.items():
            self.rows[column] = table[self.rows[column]]
        self.rows.tofile(self.folder / _INDEX)

    def select(self, which: np.ndarray) -> Palms:
        return Palms(self.folder, self.rows[which])

    def image(self, number: int, size: int, channels: int) -> np.ndarray:
        """(size, size, channels) uint8."""
        row = self.rows[number]
        mode = cv2.IMREAD_GRAYSCALE if channels == 1 else cv2.IMREAD_COLOR_RGB
        image = cv2.imdecode(self._bytes[row["start"] : row["stop"]], mode)
        assert image is not None, "shards are checked against their checksums when read"
        if row["flipped"]:
            image = cv2.flip(image, 1)
        if row["crop_to_palm"]:
            image = image[palm_box(len(image))]
        return resize(image, size).reshape(size, size, channels)

    def images(self, size: int, channels: int, numbers: Iterable[int] | None = None) -> np.ndarray:
        def read(chunk: Iterable[int]) -> np.ndarray:
            return np.stack([self.image(number, size, channels) for number in chunk])

        wanted = batched(range(len(self)) if numbers is None else numbers, 64)
        return np.concatenate(list(thread_map(read, wanted, allowed_cores())))
