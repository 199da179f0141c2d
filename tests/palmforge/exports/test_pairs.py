import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.errors import InvalidRequestError
from palmforge.exports.pairs import draw_pairs


def table(counts, sessions):
    rows = [(identity, sample % sessions) for identity, count in enumerate(counts) for sample in range(count)]
    return np.array(rows, [("identity", int), ("session", int)])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 5), min_size=1, max_size=6), st.integers(1, 3), st.integers(2, 60))
def test_pairs_are_distinct_balanced_and_across_sessions(counts, sessions, most):
    rows = table([2, *counts], sessions)
    pairs = draw_pairs(rows, most, random.Random(0))
    assert 2 <= len(pairs) <= most and len(set(pairs)) == len(pairs)
    assert [pair.genuine for pair in pairs] == [True, False] * (len(pairs) // 2)
    for first, second, genuine in pairs:
        assert first != second and genuine == (rows["identity"][first] == rows["identity"][second])
        if genuine and sessions > 1:
            assert rows["session"][first] != rows["session"][second]


@pytest.mark.parametrize("counts", [[5], [1, 1, 1]])
def test_too_few_images_are_refused(counts):
    with pytest.raises(InvalidRequestError, match="two held-out identities"):
        draw_pairs(table(counts, 1), 10, random.Random(0))
