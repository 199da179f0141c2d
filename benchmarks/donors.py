"""How much Canny2Palm identities made from real donors resemble those very donors.

A report finds that pieces were copied. This measures whether their owners can be picked out.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.bench import Bench
from palmforge.shards import read_shard
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.parallel import chunks
from palmforge_models.seeds import stream
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.training.generator.textures import choose_donors

IDENTITIES = 2000


def _fetch(bench: Bench, owner: str, folder: Path, prefix: str = "") -> list[Path]:
    with bench.operations() as operations:
        backend = operations.backend
        files = {folder / Path(file.name).name: file for file in backend.ledger.files.owned_by(owner, prefix)}
        for path, file in files.items():
            path.write_bytes(backend.storage.read(file))
    return list(files)


def _first_images(bench: Bench, name: str, folder: Path) -> list[np.ndarray]:
    """One image of each palm, in the order in which training numbers them."""
    images: dict[str, np.ndarray] = {}
    for shard in _fetch(bench, bench.real(name), folder, "data/"):
        for sample in read_shard(shard):
            images.setdefault(sample.meta["palm"], np.frombuffer(sample.image, np.uint8))
    return [cv2.imdecode(each, cv2.IMREAD_GRAYSCALE)[..., None] for each in images.values()]


def donor_likeness(bench: Bench, generator: str) -> list[str]:
    """Identities' similarity to their donors, unseen palms' to the same, and the donors picked out."""
    recognizer = Embedder(STARTERS["starter-recognizer"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        training, unseen = (_first_images(bench, real, folder) for real in ("tongji-train", "tongji-dev"))
        _fetch(bench, generator, folder)
        synthesizer = Synthesizer("canny2palm", folder, {"donors": "real", "flip": False}, seed=1)
    plan = synthesizer.plan(IDENTITIES)
    made = synthesizer.images(plan, ((identity, 0) for identity in range(IDENTITIES)))
    training, unseen, made = (
        np.concatenate([recognizer.describe(np.stack(chunk)) for chunk in chunks(images, 32)])
        for images in (training, unseen, made)
    )
    donors = training[choose_donors(np.arange(len(training)), stream("donors"))]
    scores, used = made @ donors.T, np.unique(plan)
    found = sum(scores[(plan == donor).any(axis=1)].mean(axis=0).argmax() == donor for donor in used)
    own, control = np.take_along_axis(scores, plan, axis=1).mean(), (unseen @ donors[used].T).mean()
    return [f"{own:.3f}", f"{control:.3f}", f"{found} of {len(used)}"]
