"""Our pipeline against Google's runtime. That one reports usage, so it only ever runs with no network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import palmforge_models
from palmforge_models.hands import onnx_finder
from palmforge_models.hands.alignment import align_hand
from palmforge_models.hands.keypoints import KNUCKLES, Hand
from palmforge_models.hands.mediapipe_finder import VIEW_SIZE
from palmforge_models.hands.onnx_finder import OnnxFinder
from palmforge_models.hands.warping import Pyramid, transform, unit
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


class SampledAsGoogleDoes(Pyramid):
    """Half a pixel off, in steps of 1/32 pixel, and with no smoothing."""

    def view(self, square, size):
        places = transform(square, np.indices((size, size)).T / size)
        places = (np.rint(places * 32) / 32).astype(np.float32)
        return cv2.remap(self.levels[0], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def one_pass_with_googles_quirks(finder, photo, monkeypatch):
    """Its graph passes 90 to a setter that takes radians, which turns each crop by a further 26.62°."""
    turn = cv2.getRotationMatrix2D((0, 0), 90 - np.degrees(90), 1)[:, :2]
    view = SampledAsGoogleDoes(photo.rgb_view(photo.whole(), VIEW_SIZE))
    with monkeypatch.context() as patch:
        patch.setattr(onnx_finder, "unit", lambda vector: turn @ unit(vector))
        (hand,) = finder.find(view, view.whole())
    return Hand.seen_in(photo.whole(), hand.points / VIEW_SIZE, hand.right)


def test_keypoints_agree_with_googles_runtime(googles_python, tmp_path, monkeypatch):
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
        hand = one_pass_with_googles_quirks(finder, photo, monkeypatch)
        assert hand.right == pytest.approx(right, abs=0.02)
        one_pass.append(np.linalg.norm(hand.points - points, axis=1).max())
        if keypoints:
            gaps = np.linalg.norm(align_hand(photo.levels[0]).keypoints - keypoints, axis=1)
            aligned.append(gaps[KNUCKLES].mean() / hand.length)
    assert max(one_pass) < 0.5  # In pixels.
    # Whole alignments keep the quirks apart. In hand lengths: two views on one runtime differ by 1 to 2%.
    assert np.median(aligned) < 0.015 and max(aligned) < 0.03
