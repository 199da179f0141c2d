import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.specs.variation import EffectStrengths
from palmforge_models.capture.camera import Camera
from palmforge_models.capture.fitting import fit_spread
from palmforge_models.capture.shot import draw_shot
from palmforge_models.capture.strengths import EFFECTS, KIOSK_SPREAD, PHONE, Spread, Strengths, strengths_of
from palmforge_models.drawing.creases import sample_creases
from palmforge_models.drawing.exposure import expose
from palmforge_models.drawing.skin import draw_relief
from palmforge_models.seeds import stream


def palm(number=0, channels=1):
    rng = stream("palm", number)
    return expose(draw_relief(sample_creases(rng), rng, 128), rng)[..., None].repeat(channels, axis=2)


def captures(strengths, count=12, image=None):
    image = palm() if image is None else image
    return Camera(strengths).capture([image] * count, [stream(n) for n in range(count)])


def detail(images):
    return np.mean([cv2.Laplacian(image, cv2.CV_32F, ksize=3).std() / image.mean() for image in images])


def test_specs_name_the_effects_that_the_camera_has():
    assert tuple(EffectStrengths.model_fields) == EFFECTS


def test_no_strength_changes_nothing():
    assert (captures(Strengths()) == palm()).all()


@pytest.mark.parametrize("effect", EFFECTS)
def test_an_effect_changes_every_capture_and_more_at_a_higher_strength(effect):
    weak, strong = (
        np.abs(captures(Strengths(**{effect: strength}, share=1)) - palm().astype(int)).mean(axis=(1, 2, 3))
        for strength in (0.5, 1.5)
    )
    assert weak.min() > 0 and strong.mean() > 1.1 * weak.mean()


@pytest.mark.parametrize(
    ("effect", "low", "high"), [("blur", 0, 0.6), ("distance", 0, 0.6), ("noise", 1.1, 9)]
)
def test_fine_detail_is_lost_or_drowned(effect, low, high):
    assert low < detail(captures(strengths_of(effect))) / detail([palm()]) < high


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.fixed_dictionaries(dict.fromkeys(EFFECTS, st.floats(0, 2))),
    st.sampled_from([32, 112, 256]),
    st.sampled_from([1, 3]),
    st.booleans(),
    st.integers(0, 999),
)
def test_any_shot_keeps_the_shape_and_repeats_and_is_recorded(strengths, side, channels, whole_hand, seed):
    camera = Camera(Strengths(**strengths, share=0.8), whole_hand, grain=True)
    image = cv2.resize(palm(), (side, side))[..., None].repeat(channels, axis=2)
    first, second = camera.capture([image, image], [stream(seed), stream(seed)])
    assert (first.shape, first.dtype) == (image.shape, np.uint8) and (first == second).all()
    record = draw_shot(camera.strengths, stream(seed)).record()
    assert record.keys() == draw_shot(PHONE, stream(0)).record().keys()
    assert all(type(value) is float for value in record.values())


def test_the_spread_of_pairs_of_captures_is_recovered():
    true = Spread(
        turn=1.5, scale=0.02, shift=0.008, stretch=0.005, tilt=0, bend=0.002, exposure=0.1, shading=0
    )
    camera = Camera(strengths_of("kiosk", true))
    pairs = [camera.capture([palm(n)] * 2, [stream(n, 0), stream(n, 1)]) for n in range(80)]
    fitted = fit_spread(pairs)
    for name in ("turn", "scale", "shift", "exposure"):
        assert getattr(fitted, name) == pytest.approx(getattr(true, name), rel=0.3)
    assert fit_spread(pairs[:3]) == KIOSK_SPREAD
