import cv2
import numpy as np
import pytest

from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.fitting import fit_hands
from palmforge_models.hand_shapes.leakage import outline_leakage
from palmforge_models.hand_shapes.model import HandModel
from palmforge_models.hands.layout import palm_box
from tests.support.hands import drawn_hands, real_hands


@pytest.fixture(scope="module")
def training():
    return real_hands("coep-hands", 0, 20)


@pytest.fixture(scope="module", params=["unseen people", "each other"])
def unseen(request):
    return real_hands("coep-hands", 20, 50) if request.param == "unseen people" else None


def with_other_palms(frames):
    """Real outlines, smoothed of their creases, round someone else's palm."""
    hands = np.stack([cv2.medianBlur(frame, 7) for frame in frames])
    hands[:, *palm_box(256)] = np.roll(frames, 5, axis=0)[:, *palm_box(256)]
    return hands, np.arange(len(hands))


def test_real_outlines_round_other_palms_are_named(training, unseen):
    found = outline_leakage(with_other_palms(training[0]), training, unseen)
    assert found.leaks and found.too_near > 0.9


def test_so_are_other_photos_of_the_training_people(training, unseen):
    frames, _ = real_hands("coep-hands", 0, 20, photos=(2,))
    assert outline_leakage(with_other_palms(frames), training, unseen).leaks


def test_hands_of_nobody_are_no_nearer_than_unseen_people(training, unseen):
    found = outline_leakage(drawn_hands(fit_hands(*training), range(100)), training, unseen)
    assert not found.leaks and found.too_near <= 0.05
    assert found.synthetic_distance >= found.unseen_distance


def test_strangers_raise_no_alarm(training):
    assert not outline_leakage(real_hands("coep-hands", 20, 50), training).leaks


def test_one_copy_among_many_is_named_even_mirrored_grey_and_small():
    training = drawn_hands(HandModel(), range(10))
    frames, owners = drawn_hands(HandModel(), range(10, 50), size=128, channels=1)
    assert not outline_leakage((frames, owners), training).leaks
    frames[0] = drawn_hands(HandModel(), [0], size=128, channels=1)[0][0, :, ::-1]
    assert outline_leakage((frames, owners), training).leaks


def test_what_cannot_be_compared_is_not_passed():
    hands = drawn_hands(HandModel(), range(4))
    with pytest.raises(InputError, match="3 of the training hands"):
        outline_leakage(hands, (hands[0], np.zeros(4, int)))
    with pytest.raises(InputError, match="1 of the synthetic hands"):
        outline_leakage((np.zeros_like(hands[0]), hands[1]), hands)
