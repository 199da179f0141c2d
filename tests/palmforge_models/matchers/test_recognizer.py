import base64
import io
import json
import shutil

import cv2
import numpy as np
import onnxruntime
import pytest
from PIL import Image

import palmforge
from palmforge_models.card import DEPLOYMENT, GRAPH
from palmforge_models.errors import InputError
from palmforge_models.hands.alignment import align_hand, read_photo
from palmforge_models.matchers.recognizer import Recognizer
from palmforge_models.measuring.deployment import Calibration, write_deployment
from palmforge_models.photos import Refused
from palmforge_models.starters import STARTERS
from tests.support.photos import real_photos

STARTER = STARTERS["starter-recognizer"]


def photos_of(name, palm):
    rows = real_photos(name)
    identity = sorted({row["identity"] for row in rows})[palm]
    return [row["data"] for row in rows if row["identity"] == identity]


@pytest.fixture(scope="module")
def login():
    return palmforge.Recognizer("starter-recognizer")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STARTER, tmp_path / "model")


def test_the_owner_is_let_in_and_a_stranger_is_not_in_colour_grey_or_cropped(login, tmp_path):
    *enrolled, own = photos_of("coep-hands", 0)
    template, other = login.enrol(enrolled), photos_of("coep-hands", 1)[0]
    for photo, expected in ((own, True), (other, False)):
        (tmp_path / "photo.jpg").write_bytes(photo)
        for form in (
            tmp_path / "photo.jpg",
            Image.open(io.BytesIO(photo)).convert("L"),
            palmforge.align(photo),
        ):
            decision = login.verify(template, form)
            assert bool(decision) is decision.accepted is expected
            assert (decision.score >= decision.threshold, decision.far) == (expected, 1e-4)


def test_large_and_right_handed_crops_are_named_so(login):
    left, again = map(read_photo, photos_of("tongji-dev", 0)[:2])
    large = cv2.resize(again[:, ::-1], (300, 300))
    crops, template = palmforge.Recognizer(STARTER, kind="roi"), login.enrol(left)
    assert crops.verify(template, large, hand="right") and not crops.verify(template, large)
    with pytest.raises(Refused, match='kind="roi"'):
        login.verify(template, np.full((300, 300), 90, np.uint8))


def test_poor_photos_mixed_palms_and_foreign_templates_are_refused(login):
    one, other = (read_photo(photos_of("tongji-dev", palm)[0]) for palm in (0, 2))
    template = login.enrol([one])
    for poor, reason in ((cv2.GaussianBlur(one, (0, 0), 8), "blurred"), (one // 64, "too_dark")):
        for call in (login.enrol, lambda photo: login.verify(template, photo)):
            with pytest.raises(Refused) as refusal:
                call(poor)
            assert refusal.value.reason == reason
    with pytest.raises(InputError, match="Photo 3 does not show the palm of photo 1"):
        login.enrol([one, one, other, other])
    inflated = template[:8] + (np.frombuffer(template[8:], "<f4") * 99).tobytes()
    for bad, cause in (
        (b"x" + template[1:], "not made by"),
        (template[:-4], "length"),
        (inflated, "not a mean"),
    ):
        with pytest.raises(InputError, match=cause):
            login.verify(bad, one)


def test_a_far_takes_the_next_stricter_threshold_or_stops(folder):
    write_deployment(folder, Calibration(thresholds={"1e-2": 0.2, "1e-3": 0.3}, people=50, identities=50))
    chosen = [palmforge.Recognizer(folder, far=far) for far in (None, 0.01, "1e-3", 0.005)]
    assert [(each.far, each.threshold) for each in chosen] == [
        (1e-3, 0.3),
        (1e-2, 0.2),
        (1e-3, 0.3),
        (1e-3, 0.3),
    ]
    with pytest.raises(InputError, match=r"FAR of 0\.0001.*50 palms.*at least 142 palms"):
        palmforge.Recognizer(folder, far=1e-4)
    for choices in ({"far": 0}, {"far": "low"}, {"threshold": float("nan")}, {"far": 0.01, "threshold": 0.3}):
        with pytest.raises(InputError):
            palmforge.Recognizer(folder, **choices)
    with (folder / GRAPH).open("ab") as graph:
        graph.write(b"\x32\x01x")  # A doc string, which makes it another file.
    with pytest.raises(InputError, match="made for another"):
        palmforge.Recognizer(folder)


def test_with_no_thresholds_it_describes_but_does_not_decide(folder):
    (folder / DEPLOYMENT).unlink()
    crop = read_photo(photos_of("tongji-dev", 0)[0])
    assert Recognizer(folder).describe(crop[None, ..., None]).shape[0] == 1
    with pytest.raises(InputError, match="no thresholds yet"):
        Recognizer(folder).enrol(crop)
    given = palmforge.Recognizer(folder, threshold=0.5)
    assert given.verify(given.enrol(crop), crop).far is None


def test_the_download_alone_is_enough_to_crop_and_embed(login):
    deployment = json.loads((STARTER / DEPLOYMENT).read_bytes())
    session = onnxruntime.InferenceSession(STARTER / GRAPH, providers=["CPUExecutionProvider"])

    def embed(image):
        batch = np.reshape(image, [1, *deployment["input"]["shape"][1:]])
        embedding = session.run(["embedding"], {deployment["input"]["name"]: batch})[0][0]
        return embedding / np.linalg.norm(embedding)

    vector = deployment["test_vector"]
    image = np.asarray(Image.open(io.BytesIO(base64.b64decode(vector["png_base64"]))))
    assert embed(image) @ vector["unit_embedding"] > vector["least_cosine"] > embed(image.T) @ embed(image)

    photo = cv2.cvtColor(read_photo(photos_of("coep-hands", 0)[0]), cv2.COLOR_RGB2GRAY)
    found = align_hand(photo, login.size)
    points = found.keypoints[deployment["crop"]["landmarks"]] - 0.5
    if found.hand == "right":
        photo, points = photo[:, ::-1], (photo.shape[1] - 1, 0) + points * (-1, 1)
    matrix = cv2.estimateAffinePartial2D(
        points, np.array(deployment["crop"]["targets"]) - 0.5, ransacReprojThreshold=99
    )[0]
    crop = cv2.warpAffine(cv2.GaussianBlur(photo, (0, 0), 0.8), matrix, (login.size, login.size))
    assert embed(crop) @ embed(found.palm) > 0.9
