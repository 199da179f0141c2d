"""Small dataset folders of noise images, written without a job."""

import io
import random
import zipfile
from datetime import UTC, datetime

import cv2
import numpy as np

from palmforge.manifest import MANIFEST, Manifest
from palmforge.resources import ShardFile
from palmforge.shards import UNLABELLED, Sample, shard_name, write_shard


def noise_samples(identities=6, each=4, size=32):
    """Identities 2n and 2n+1 are one person's, and each has two sessions."""
    rng = np.random.default_rng(0)
    return [
        Sample(
            identity,
            sample,
            cv2.imencode(".jpg", rng.integers(0, 256, (size, size), np.uint8))[1].tobytes(),
            meta={"person": f"person-{identity // 2}", "session": sample % 2},
        )
        for identity in range(identities)
        for sample in range(each)
    ]


def write_folder(folder, samples, size=32, shard_size=7, window=None):
    samples = samples if window else random.Random(0).sample(samples, len(samples))
    (folder / "data").mkdir(parents=True)
    shards = []
    for number, start in enumerate(range(0, len(samples), shard_size)):
        name = shard_name("ds-noise", number)
        shard = write_shard(folder / name, samples[start : start + shard_size])
        size_on_disk = shard.path.stat().st_size
        shards.append(ShardFile(name=name, bytes=size_on_disk, sha256=shard.sha256, samples=shard.samples))
    manifest = Manifest(
        id="ds-noise",
        job="job-noise",
        spec={"method": "bezier", "seed": 0, "shard_size": shard_size},
        created_at=datetime.now(UTC),
        synthetic=True,
        region="roi",
        size=size,
        channels=1,
        image_format="jpg",
        identities=len({sample.identity for sample in samples} - {UNLABELLED}),
        samples=len(samples),
        unlabelled=sum(sample.identity == UNLABELLED for sample in samples),
        terms=["For research use."],
        window=window,
        shards=shards,
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    return folder


def write_photos(folder, identities=4, each=3):
    """Blurred noise that imports as palm crops, a folder an identity."""
    for identity in range(identities):
        (folder / f"palm-{identity}").mkdir(parents=True)
        for sample in range(each):
            cv2.imwrite(folder / f"palm-{identity}" / f"{sample}.png", noise(identity * each + sample))
    return folder


def noise(seed):
    """An image that imports as a palm crop."""
    return cv2.blur(np.random.default_rng(seed).integers(0, 256, (128, 128), np.uint8), (3, 3))


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
