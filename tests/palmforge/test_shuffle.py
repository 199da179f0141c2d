import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.shuffle import SampleOrder, Shuffle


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


@settings(derandomize=True, max_examples=30)
@given(st.integers(1, 20), st.integers(1, 4), st.integers(0, 2**53 - 1), st.sampled_from([None, 1, 3, 8]))
def test_an_order_holds_every_sample_once_and_finds_it_again(identities, each, seed, window):
    order = SampleOrder(identities, each, seed, window)
    pairs = list(order.pairs(range(identities * each)))
    assert sorted(pairs) == [(identity, sample) for identity in range(identities) for sample in range(each)]
    assert [order.position(*pair) for pair in pairs] == list(range(len(pairs)))


def test_an_order_with_no_window_is_that_of_format_1():
    assert list(SampleOrder(7, 3, 5, None).pairs(range(21))) == [divmod(n, 3) for n in Shuffle(21, 5)]


def test_more_identities_keep_the_whole_windows():
    fewer, more = (list(SampleOrder(count, 2, 1, 4).pairs(range(16))) for count in (9, 30))
    assert fewer == more
    assert {identity for identity, _ in fewer[:8]} == {0, 1, 2, 3}


def test_a_batch_read_in_stored_order_is_nearly_all_different_identities():
    batch = SampleOrder(4000, 100, 0).pairs(range(30_000, 30_064))
    assert len({identity for identity, _ in batch}) > 50
