import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from palmforge_models.drawing.creases import sample_creases
from palmforge_models.drawing.filters import relative_detail
from palmforge_models.drawing.skin import draw_relief
from palmforge_models.hand_shapes.drawing import draw_surroundings
from palmforge_models.hand_shapes.fitting import fit_hands
from palmforge_models.hand_shapes.model import HandModel
from palmforge_models.hand_shapes.silhouettes import shrink, silhouette
from palmforge_models.hands.alignment import align_hand
from palmforge_models.hands.layout import KNUCKLES, PALM_LEFT, PALM_SIDE, PALM_TOP, palm_box
from palmforge_models.methods.rpg.line_energy import line_energy
from palmforge_models.seeds import stream
from tests.support.hands import drawn_hand, real_hands

GENERIC = HandModel()
BOX = palm_box(256)


def test_the_model_is_small_and_needs_no_opencv():
    code = "import sys, palmforge_models.hand_shapes.model; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert len(GENERIC.model_dump_json()) < 2000
    assert HandModel.model_validate_json(GENERIC.model_dump_json()) == GENERIC


@pytest.mark.parametrize("trait", [[80, -1], [1e9, 1], [float("nan"), 1], [80]])
def test_a_damaged_model_is_refused(trait):
    with pytest.raises(ValidationError):
        HandModel.model_validate({"shape": {"length": trait}})


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(32, 600), st.sampled_from([1, 3]))
def test_a_hand_depends_on_its_streams_alone_and_is_the_same_at_any_size(person, size, channels):
    hand = drawn_hand(GENERIC, person, size=size, channels=channels)
    assert (hand.shape, hand.dtype) == ((size, size, channels), np.uint8)
    assert np.array_equal(hand, drawn_hand(GENERIC, person, size=size, channels=channels))
    usual = drawn_hand(GENERIC, person, channels=channels)
    one, other = (cv2.resize(each, (16, 16), interpolation=cv2.INTER_AREA) for each in (hand, usual))
    assert cv2.absdiff(one, other).mean() < 2


def test_a_gesture_moves_the_fingers_and_keeps_the_skin():
    for person in range(5):
        one, other = (drawn_hand(GENERIC, person, gesture) for gesture in (0, 1))
        assert (silhouette(shrink(one)) != silhouette(shrink(other))).mean() > 0.01
        assert cv2.absdiff(one[BOX], other[BOX]).mean() < 1


def test_the_palm_region_is_all_skin_and_has_no_lines():
    for person in range(100):
        grey = drawn_hand(GENERIC, person, channels=1)[..., 0]
        assert grey[BOX].min() > 0.45 * np.median(grey[BOX])
        assert relative_detail(grey, 3)[BOX][8:, 4:-4].min() > -0.08


def test_the_hand_finder_sees_a_left_palm_in_the_layout():
    knuckles = 256 * (np.array([PALM_LEFT, PALM_TOP]) + PALM_SIDE * np.array(KNUCKLES)) + 64
    for person in range(6):
        hand, rng = drawn_hand(GENERIC, person), stream("lines", person)
        relief = draw_relief(sample_creases(rng), rng, 96)  # With no lines, it is the back of a hand.
        hand[BOX] = (hand[BOX] * (1 + relief[..., None] / 128)).clip(0, 255)
        found = align_hand(cv2.copyMakeBorder(hand, 64, 0, 64, 64, cv2.BORDER_REPLICATE), size=32)
        assert found.hand == "left"
        assert np.linalg.norm(found.keypoints[[5, 9, 13, 17]] - knuckles, axis=1).mean() < 10


@pytest.mark.parametrize("name", ["coep-hands", "11k-hands"])
def test_line_energy_round_the_palm_is_like_a_real_frames(name):
    frames, owners = real_hands(name, 0, 20)
    model = fit_hands(frames, owners)
    real = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
    drawn = [draw_surroundings(model, 256, stream("person", n), stream("gesture", n)) for n in range(40)]
    real, drawn = (
        np.quantile([line_energy(grey, BOX)[: BOX[0].start, 64:224] for grey in greys], (0.25, 0.5, 0.75))
        for greys in (real, drawn)
    )
    assert np.abs(real - drawn).max() < 30
