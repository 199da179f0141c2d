import cv2
import numpy as np
import pytest

from palmforge_models.hands.alignment import align
from palmforge_models.photos import Refused
from palmforge_models.photos.crops import fit_crop
from palmforge_models.photos.decoding import decode
from tests.support.photos import misread, real_photos


def outcome(function, *arguments):
    try:
        function(*arguments)
    except Refused as refusal:
        return refusal.reason
    return "accepted"


def as_crop(image, size=128):
    return outcome(fit_crop, np.rint(image).clip(0, 255).astype(np.uint8), size, False)


@pytest.fixture(scope="module")
def crops():
    return [decode(row["data"]).astype(np.float32) for row in real_photos("tongji-train")[::150]]


def test_poor_but_usable_field_captures_pass():
    outcomes = [as_crop(decode(row["data"])) for row in real_photos("tongji-dev-field")]
    assert outcomes.count("accepted") >= 0.99 * len(outcomes)


@pytest.mark.parametrize("tone", [0.5, 0.7, 1.15])
def test_darker_and_lighter_skin_passes(crops, tone):
    assert {as_crop(crop * tone) for crop in crops} == {"accepted"}


@pytest.mark.parametrize("size", [32, 128, 512])
@pytest.mark.parametrize("noise", [0, 4])
def test_blur_is_refused_at_any_size_and_under_noise(crops, size, noise):
    grain = np.random.default_rng(0).normal(0, noise, (128, 128))
    assert {as_crop(cv2.GaussianBlur(crop, (0, 0), 4) + grain, size) for crop in crops} == {"blurred"}


@pytest.mark.parametrize(("brightness", "reason"), [(20, "too_dark"), (270, "too_bright")])
def test_wrong_exposure_is_named(crops, brightness, reason):
    assert {as_crop(crop * brightness / crop.mean()) for crop in crops} == {reason}


@pytest.mark.parametrize("noise", [0, 3, 20])
@pytest.mark.parametrize(("level", "reason"), [(0, "too_dark"), (128, "blurred"), (255, "too_bright")])
def test_a_flat_crop_is_no_palm(level, reason, noise):
    assert as_crop(np.random.default_rng(0).normal(level, noise, (128, 128, 3))) == reason


@pytest.mark.parametrize(("name", "reason"), [("blurred", "blurred"), ("dark", "too_dark")])
def test_align_refuses_poor_photos_for_their_cause(name, reason):
    assert {outcome(align, data) for data in misread(name).values()} == {reason}


def test_align_refuses_over_exposed_photos():
    photos = [decode(row["data"]) for row in real_photos("coep-hands")[::70]]
    assert {outcome(align, cv2.convertScaleAbs(photo, alpha=2.5)) for photo in photos} == {"too_bright"}
