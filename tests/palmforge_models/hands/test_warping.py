import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge_models.hands.layout import KNUCKLES, palm_box
from palmforge_models.hands.warping import Pyramid, fit_similarity, square_at, transform


@settings(derandomize=True, max_examples=50)
@given(st.floats(0, 6.28), st.floats(10, 2000), st.booleans())
def test_the_fit_recovers_a_square(angle, side, mirrored):
    square = square_at(np.array([300, 200]), np.array([np.cos(angle), np.sin(angle)]), side, mirrored)
    fitted = fit_similarity(np.array(KNUCKLES), transform(square, np.array(KNUCKLES)), mirrored)
    np.testing.assert_allclose(fitted, square, atol=1e-6)


@pytest.mark.parametrize("side", [40, 128, 300, 700, 1300])
def test_a_view_shows_the_same_place_at_any_scale(side):
    y, x = np.indices((1501, 1401)) + 0.5
    photo = Pyramid(np.dstack([x, y, x]).astype(np.float32))
    view = photo.view(square_at(np.array([700, 750]), np.array([0.6, -0.8]), side, True), 32, oversample=2)
    np.testing.assert_allclose(view[15:17, 15:17, :2].mean(axis=(0, 1)), [700, 750], atol=0.2)


@pytest.mark.parametrize("side", [400, 570, 700, 1000])
def test_lines_too_fine_for_a_view_do_not_alias(side):
    stripes = np.tile(np.array([0, 128, 255], np.uint8), (1500, 500))
    view = Pyramid(stripes).view(square_at(np.array([750, 750]), np.array([0.28, -0.96]), side), 128, 2)
    assert view.std() < stripes.std() / 5


def test_the_palm_box_is_three_eighths_of_the_frame():
    assert np.zeros((256, 256))[palm_box(256)].shape == (96, 96)
