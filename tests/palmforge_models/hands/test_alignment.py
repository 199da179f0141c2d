"""Acceptance on real photos. benchmarks/importing.py measures the same on every photo."""

from contextlib import suppress

import cv2
import numpy as np
import pytest
from PIL import Image

from palmforge_models.errors import InputError
from palmforge_models.hands.alignment import align, align_hand
from palmforge_models.hands.layout import palm_box
from palmforge_models.photos import Refused
from palmforge_models.photos.decoding import decode
from tests.support import hard_photos
from tests.support.photos import misread, real_photos, texture


@pytest.fixture(scope="module")
def photo():
    return decode(real_photos("coep-hands")[0]["data"])


def outcome(image):
    try:
        return align_hand(np.ascontiguousarray(image)).hand
    except Refused as refusal:
        return refusal.reason


def likeness(one, other):
    """The correlation of two crops' lines, with no search for a better shift."""
    greys = [cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32) for crop in (one, other)]
    lines = [cv2.GaussianBlur(grey, (0, 0), 1.5) - cv2.GaussianBlur(grey, (0, 0), 5) for grey in greys]
    return np.corrcoef(lines[0].ravel(), lines[1].ravel())[0, 1]


def test_grey_and_tightly_cropped_palms_are_accepted():
    palms = [row for row in real_photos("11k-hands") if row["side"] == "palmar"]
    results = []
    for row in palms[::10] + real_photos("coep-hands")[::90]:
        image = decode(row["data"])
        found = align_hand(image)
        left, top = (found.keypoints.min(axis=0) - 10).clip(min=0).astype(int)
        right, bottom = (found.keypoints.max(axis=0) + 10).astype(int)
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        copies = grey, image[top:bottom, left:right], grey[top:bottom, left:right]
        results += [outcome(copy) == found.hand for copy in copies]
    assert np.mean(results) >= 0.96


@pytest.mark.parametrize("copy", [hard_photos.close_up, hard_photos.grey_on_clutter, hard_photos.far_away])
def test_awkward_photos_are_cropped_as_their_originals_are(copy):
    palms, gaps = [row for row in real_photos("11k-hands") if row["side"] == "palmar"], []
    for seed, row in enumerate(rows := palms[20::16] + real_photos("coep-hands")[:1]):
        original = align_hand(image := decode(row["data"]))
        image, points = copy(image, original.keypoints, np.random.default_rng(seed))
        with suppress(Refused):
            gaps.append(hard_photos.gap(align_hand(image).keypoints, points))
    assert len(gaps) >= len(rows) - 1 and max(gaps) < hard_photos.RIGHT


def test_small_hands_in_large_photos_are_found():
    assert {outcome(decode(data)) for data in misread("small-hands").values()} <= {"left", "right"}


def test_grey_backs_are_refused():
    backs = [row for row in real_photos("11k-hands") if row["side"] == "dorsal"][::8]
    assert {outcome(decode(row["data"])[..., 1]) for row in backs} == {"back_of_hand"}


def test_photos_of_one_palm_give_like_crops_and_others_do_not():
    rows = real_photos("coep-hands")[:32]
    crops = [(row["identity"], align(row["data"])) for row in rows]
    pairs = [(a == b, likeness(x, y)) for n, (a, x) in enumerate(crops) for b, y in crops[:n]]
    assert np.median([score for same, score in pairs if same]) > 0.75
    assert max(score for same, score in pairs if not same) < 0.6


def test_turned_mirrored_and_enlarged_photos_give_one_layout(photo):
    crop = align(photo)
    for copy in (np.rot90(photo), photo[::-1, ::-1], photo[:, ::-1], cv2.resize(photo, None, fx=4, fy=4)):
        assert likeness(align(copy), crop) > 0.85
    assert (outcome(photo), outcome(photo[:, ::-1])) == ("right", "left")


def test_the_palm_region_is_the_frames_palm_box(photo):
    aligned = align_hand(photo, size=96, frame_size=256)
    assert np.abs(aligned.frame[palm_box(256)].astype(int) - aligned.palm).max() <= 2


def test_align_takes_a_path_bytes_an_image_or_an_array(photo, tmp_path):
    (path := tmp_path / "hand.jpg").write_bytes(real_photos("coep-hands")[0]["data"])
    for source in (path, str(path), path.read_bytes(), Image.open(path)):
        np.testing.assert_array_equal(align(source), align(photo))
    assert align(photo, size=64).shape == (64, 64, 3)
    assert align(photo[..., :1]).shape == (128, 128)


def test_each_unusable_photo_has_its_reason(photo):
    assert outcome(np.hstack([photo, photo[:, ::-1]])) == "several_hands"
    assert outcome(cv2.resize(photo, (160, 120), interpolation=cv2.INTER_AREA)) == "too_small"
    knuckles = align_hand(photo).keypoints[[5, 9, 13, 17], 0].mean()
    assert outcome(photo[:, : int(knuckles) + 110]) in ("palm_cut_off", "no_hand")


def test_pictures_of_no_hand_are_refused():
    images = [texture(seed, (320, 240), colour=seed % 2, cells=6) for seed in range(2)]
    images += [hard_photos.clutter((300, 400), np.random.default_rng(0)).astype(np.uint8)]
    images += [decode(real_photos("tongji-train")[0]["data"])]  # A ready crop.
    assert {outcome(image) for image in [*images, np.full((64, 3000), 99, np.uint8)]} == {"no_hand"}


@pytest.mark.parametrize(
    "array", [np.zeros((99, 99)), np.zeros((3, 99, 99), np.uint8), np.zeros(9, np.uint8)]
)
def test_an_array_of_another_form_is_explained(array):
    with pytest.raises(InputError, match="must be uint8"):
        align(array)
