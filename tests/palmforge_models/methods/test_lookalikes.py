from dataclasses import replace

import numpy as np
import pytest

from palmforge_models.drawing.creases import sample_creases
from palmforge_models.errors import InputError
from palmforge_models.matchers import rloc
from palmforge_models.methods.bezier.lookalikes import distinct_candidates, main_crease_code
from palmforge_models.seeds import stream


def creases(number):
    return sample_creases(stream("test", number))


def near_copy(number):
    original, rng = creases(number), stream("copy", number)
    shift = rng.uniform(-0.05, 0.05, 2)
    return replace(
        original,
        principal=original.principal + shift + rng.normal(0, 0.004, original.principal.shape),
        medium=original.medium + shift + rng.normal(0, 0.004, original.medium.shape),
    )


def plan(source, wanted, threshold, passed=()):
    return np.concatenate(list(distinct_candidates(source, wanted, threshold, passed)))


def slow_similarity(first, second):
    def one_way(pixels, other):
        padded = np.pad(other, 1, constant_values=-1)
        area = np.stack([padded[y : y + 32, x : x + 32] for y, x in [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)]])
        moved = np.pad(pixels, 2, constant_values=-2)
        views = [moved[y : y + 32, x : x + 32] for y in range(5) for x in range(5)]
        return max((area == view).any(axis=0).sum() / (view >= 0).sum() for view in views)

    return max(one_way(first, second), one_way(second, first))


@pytest.mark.parametrize("other", [creases(1), near_copy(0)])
def test_packed_matching_is_pixel_to_area_matching(other):
    first, second = main_crease_code(creases(0)), main_crease_code(other)
    assert rloc.similarity(rloc.pack(first), rloc.pack(second)) == pytest.approx(
        slow_similarity(first, second)
    )


def test_planted_lookalikes_are_rejected_and_the_rest_kept():
    planted = range(1500, 1600)
    accepted = plan(lambda n: near_copy(n - 1500) if n in planted else creases(n), 1600, 0.9)
    codes = [
        rloc.pack(np.stack([main_crease_code(make(n)) for n in range(100)])) for make in (creases, near_copy)
    ]
    lookalikes = np.array(planted)[rloc.similarity(*codes) > 0.9]
    assert len(lookalikes) > 50
    assert not set(lookalikes) & set(accepted)
    assert (accepted < 1500).sum() > 1490


def test_a_longer_plan_starts_with_the_shorter_one():
    short, long = plan(creases, 90, 0.77), plan(creases, 400, 0.77)
    assert short[-1] > 89
    assert (long[:90] == short).all()
    assert (long[90:] == plan(creases, 400, 0.77, passed=short)).all()


def test_a_threshold_that_nothing_passes_is_named():
    with pytest.raises(InputError, match=r"rloc_threshold of 0\.3 rejects"):
        plan(creases, 10, 0.3)
