import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.shuffle import Shuffle


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 300), st.integers(0, 2**53 - 1))
def test_it_is_a_permutation_and_position_undoes_it(size, seed):
    order = Shuffle(size, seed)
    assert sorted(order) == list(range(size))
    assert [order.position(item) for item in order] == list(range(size))


def test_a_small_buffer_sees_identities_from_all_over_a_huge_dataset():
    order = Shuffle(5_000_000, seed=1)
    identities = np.array([order[position] // 20 for position in range(2000)])
    assert len(set(identities)) > 1980
    assert np.histogram(identities, 10, (0, 250_000))[0].min() > 150
    assert abs(np.corrcoef(identities[:-1], identities[1:])[0, 1]) < 0.08


def test_the_order_is_part_of_the_format():
    assert list(Shuffle(10, 1)) == [4, 3, 0, 2, 6, 8, 1, 9, 7, 5]
    assert list(Shuffle(10, 2)) != list(Shuffle(10, 1))
