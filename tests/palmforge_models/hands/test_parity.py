"""Our pipeline against Google's runtime. That one reports usage, so it only ever runs with no network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import palmforge_models
from palmforge_models.hands.alignment import align_hand
from palmforge_models.hands.keypoints import KNUCKLES
from palmforge_models.hands.onnx_finder import OnnxFinder
from palmforge_models.hands.warping import Pyramid
from palmforge_models.hands.weights import SHA256, cache_folder, load_weights
from palmforge_models.photos.decoding import decode
from tests.support.photos import real_photos

ON_GOOGLES_RUNTIME = """
import json, pathlib, socket, sys
assert all(name == "lo" or not pathlib.Path("/proc/net/route").read_text().count(name)
           for _, name in socket.if_nameindex()), "a network is reachable"
from palmforge_models.hands.alignment import align_hand, hand_finder
from palmforge_models.hands.warping import Pyramid
from palmforge_models.photos.decoding import decode
results = []
for path in sys.argv[1:]:
    photo = Pyramid(decode(pathlib.Path(path).read_bytes()))
    (hand,) = hand_finder().find(photo, photo.whole())
    aligned = align_hand(photo.levels[0]).keypoints.tolist() if hand.shows_palm else None
    results.append([hand.points.tolist(), hand.right, aligned])
assert "mediapipe" in sys.modules
print(json.dumps(results))
"""


@pytest.fixture(scope="module")
def googles_python():
    """Its own environment, since its OpenCV wheel overwrites ours."""
    if python := os.environ.get("PALMFORGE_TEST_MEDIAPIPE_PYTHON"):
        return python
    folder = cache_folder().parent.with_name("palmforge-tests") / "mediapipe"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run(
            [folder / "bin" / "pip", "install", "-q", "mediapipe", "pillow", "pillow-heif"], check=True
        )
        (folder / "ready").touch()
    return folder / "bin" / "python"


def test_keypoints_agree_with_googles_runtime(googles_python, tmp_path):
    rows = real_photos("coep-hands")[::40] + real_photos("11k-hands")[::25]
    paths = [tmp_path / f"{number}.jpg" for number in range(len(rows))]
    weights = load_weights()
    for path, data in zip([*paths, *SHA256], [*(row["data"] for row in rows), *weights], strict=True):
        (tmp_path / Path(path).name).write_bytes(data)
    environment = {
        "PYTHONPATH": str(Path(palmforge_models.__file__).parents[1]),
        "PALMFORGE_HAND_RUNTIME": "mediapipe",
        "PALMFORGE_HAND_MODELS": str(tmp_path),
        "HOME": str(tmp_path),
        "PATH": os.environ["PATH"],
    }
    command = ["unshare", "--map-root-user", "--net", googles_python, "-c", ON_GOOGLES_RUNTIME, *paths]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr

    finder, one_pass, aligned = OnnxFinder(weights), [], []
    for row, (points, right, keypoints) in zip(rows, json.loads(run.stdout), strict=True):
        photo = Pyramid(decode(row["data"]))
        (hand,) = finder.find(photo, photo.whole())
        assert (hand.right > 0.5) == (right > 0.5)
        one_pass.append(np.linalg.norm(hand.points - points, axis=1).mean() / hand.length)
        if keypoints:
            gaps = np.linalg.norm(align_hand(photo.levels[0]).keypoints - keypoints, axis=1)
            aligned.append(gaps[KNUCKLES].mean() / hand.length)
    # In hand lengths. Two views of one hand on one runtime already differ by 1 to 2%.
    assert np.median(one_pass) < 0.025 and max(one_pass) < 0.07
    assert np.median(aligned) < 0.015 and max(aligned) < 0.03
