"""Photos and archives for tests: made-up crops, and the real sets where they are present."""

import csv
import io
import os
import tarfile
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def real_zip(name):
    """The path of a real set, such as `coep-hands`. Skips the test if the data folder is absent."""
    folder = Path(os.environ.get("PALMFORGE_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")
    if not (path := folder / f"{name}.zip").is_file():
        pytest.skip(f"{path.name} is absent: set PALMFORGE_TEST_DATA to the folder of real palms")
    return path


@cache
def real_photos(name):
    """A real set's rows of labels.csv, each with the file's bytes as `data`."""
    with zipfile.ZipFile(real_zip(name)) as archive:
        table = next(member for member in archive.namelist() if member.endswith("labels.csv"))
        rows = csv.DictReader(io.StringIO(archive.read(table).decode()))
        return [{**row, "data": archive.read(table.removesuffix("labels.csv") + row["path"])} for row in rows]


def texture(seed, size=64, colour=False, cells=24):
    """A smooth random picture. With 24 `cells` a side it has the detail that a palm crop needs."""
    coarse = np.random.default_rng(seed).integers(0, 256, (cells, cells, 3)[: 2 + colour], np.uint8)
    shape = (size, size) if isinstance(size, int) else size
    return np.asarray(Image.fromarray(coarse).resize(shape, Image.Resampling.BICUBIC))


def saved(image, image_format="PNG", **options):
    """The bytes of an array or a Pillow image as a file."""
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, image_format, **options)
    return file.getvalue()


def pack(path, files):
    """Write {name: bytes} as a zip, a tar or a folder, as the suffix of `path` says."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    elif path.suffix:
        with tarfile.open(path, "w" if path.suffix == ".tar" else f"w:{path.suffix[1:]}") as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    else:
        for name, data in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(data)
    return path


def misread(name):
    """The files of one of the small inputs that an import once got wrong, by path."""
    with zipfile.ZipFile(real_zip(f"misread/{name}")) as archive:
        return {member: archive.read(member) for member in archive.namelist()}
