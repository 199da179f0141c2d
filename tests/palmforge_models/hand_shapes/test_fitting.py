import numpy as np
import pytest

from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.fitting import FEWEST_FOR_SHAPE, fit_hands
from palmforge_models.hand_shapes.model import Gesture, HandModel, Shape, Skin, Trait
from palmforge_models.hands.layout import palm_box
from tests.support.hands import drawn_hands, real_hands

GENERIC = HandModel()
OTHER = HandModel(
    shape=Shape(length=Trait(72, 3), little_edge=Trait(151, 2)),
    gesture=Gesture(fan=Trait(11, 2), thumb=Trait(-22, 5)),
    skin=Skin(tone=Trait(4.5, 0.1), warmth=Trait(0.7, 0.05)),
    light_share=1,
)


def palm_levels(frames):
    return np.median(frames[:, *palm_box(256)].mean(axis=3), axis=(1, 2))


@pytest.mark.parametrize("channels", [1, 3])
def test_a_population_is_learnt(channels):
    model = fit_hands(*drawn_hands(OTHER, range(30), channels=channels))
    assert model.shape.length.mean == pytest.approx(72, abs=3)
    assert model.shape.little_edge.mean == pytest.approx(151, abs=2)
    assert model.gesture.fan.mean == pytest.approx(11, abs=2)
    assert model.gesture.thumb.mean == pytest.approx(-22, abs=5)
    assert model.skin.tone.mean == pytest.approx(4.5, abs=0.1)
    assert model.skin.warmth.mean == pytest.approx(0.7 if channels == 3 else 0.5, abs=0.05)
    assert model.light_share == 1


@pytest.mark.parametrize("people", [1, 2, FEWEST_FOR_SHAPE - 1])
def test_a_few_palms_teach_no_outline_however_many_photos_they_have(people):
    frames, owners = drawn_hands(OTHER, list(range(people)) * 3)
    model = fit_hands(frames, owners)
    assert (model.shape, model.gesture) == (GENERIC.shape, GENERIC.gesture)
    assert model.skin.tone.mean < 4.7


def test_one_hand_moves_an_outline_by_a_step_at_most_and_no_spread_narrows():
    frames, owners = drawn_hands(GENERIC, range(FEWEST_FOR_SHAPE + 2))
    before = fit_hands(frames, owners)
    frames[0] = drawn_hands(OTHER, [99])[0][0]
    after, clones = fit_hands(frames, owners), fit_hands(frames[:1].repeat(len(owners), axis=0), owners)
    assert before.shape != GENERIC.shape
    for group in ("shape", "gesture"):
        for name, prior in getattr(GENERIC, group):
            one, other, same = (getattr(getattr(each, group), name) for each in (before, after, clones))
            assert round(abs(one.mean - other.mean) / prior.spread, 3) in (0, 0.5)
            assert same.spread >= prior.spread


@pytest.mark.parametrize(("name", "light"), [("coep-hands", 0), ("11k-hands", 1)])
def test_real_tones_and_backdrops_are_covered(name, light):
    frames, owners = real_hands(name, 0, 20)
    model = fit_hands(frames, owners)
    drawn, _ = drawn_hands(model, range(150))
    real_levels, levels = palm_levels(frames), palm_levels(drawn)
    assert levels.min() <= real_levels.min() and levels.max() >= 0.92 * real_levels.max()
    assert np.median(levels) == pytest.approx(np.median(real_levels), rel=0.1)
    assert np.median(drawn[:, :64, :48]) == pytest.approx(np.median(frames[:, :64, :48]), abs=12)
    assert model.light_share == light
    assert model.shape != GENERIC.shape


def test_mixed_backdrops_stay_dark_or_light():
    model = fit_hands(*drawn_hands(HandModel(light_share=0.5), range(20)))
    corners = drawn_hands(model, range(40))[0][:, :32, :32].mean(axis=(1, 2, 3))
    assert ((corners < 110) | (corners > 180)).all() and 0.2 < (corners > 180).mean() < 0.8


@pytest.mark.parametrize(("low", "high"), [(0, 1), (255, 256), (0, 256)])
def test_frames_with_no_outline_leave_the_shape_generic(low, high):
    frames = np.random.default_rng(0).integers(low, high, (10, 64, 64, 3), np.uint8)
    model = fit_hands(frames, np.full(10, -1))
    assert HandModel.model_validate_json(model.model_dump_json()).shape == GENERIC.shape
    assert drawn_hands(model, [0])[0].any()


def test_bad_arrays_are_refused():
    with pytest.raises(InputError, match="uint8"):
        fit_hands(np.zeros((2, 64, 64), np.uint8), np.arange(2))
    with pytest.raises(InputError, match="2 frames but 3 owners"):
        fit_hands(np.zeros((2, 64, 64, 1), np.uint8), np.arange(3))
