import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge_models.card import read_card
from palmforge_models.errors import InputError
from palmforge_models.methods.canny2palm import greedy, reed_solomon
from palmforge_models.methods.canny2palm.method import Canny2Palm
from palmforge_models.starters import STARTERS


def most_shared(words):
    shared = sum((column[:, None] == column).astype(np.int8) for column in words.T)
    np.fill_diagonal(shared, 0)
    return shared.max()


@pytest.mark.parametrize(
    ("donors", "shared", "identities"), [(29, 2, 12_180), (29, 3, 190_008), (101, 1, 10_100), (10, 3, 0)]
)
def test_capacity(donors, shared, identities):
    assert reed_solomon.capacity(donors, shared) == identities


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(11, 60), st.integers(1, 3), st.integers(0, 2**53 - 1))
def test_identities_share_no_more_blocks_than_promised(donors, shared, seed):
    capacity = reed_solomon.capacity(donors, shared)
    numbers = np.random.default_rng(seed).choice(capacity, min(capacity, 800), replace=False)
    words = reed_solomon.assign(donors, numbers, seed)
    assert most_shared(words) <= shared
    assert all(len(set(word)) == 9 for word in words.tolist())
    assert words.min() >= 0 and words.max() < donors
    assert (reed_solomon.assign(donors, numbers[-1:], seed) == words[-1]).all()


def test_a_full_code_repeats_no_identity():
    words = reed_solomon.assign(29, np.arange(190_008), seed=3)
    assert len(np.unique(words, axis=0)) == 190_008


@pytest.mark.parametrize(("donors", "identities"), [(8, 0), (9, 9), (20, 630), (25, 6831)])
def test_the_papers_algorithm_gives_the_papers_counts(donors, identities):
    assert greedy.capacity(donors) == identities


def test_the_papers_identities_differ_in_four_blocks():
    assert most_shared(greedy.assign(20, np.arange(630), seed=1)) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"donor_count": 29, "max_shared_blocks": 2}, "support 12,180 identities"),
        ({"donor_count": 20, "assignment": "paper"}, "support 630 identities"),
        ({"donors": "real"}, "holds 0 real donors"),
    ],
)
def test_what_the_donors_cannot_give_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Canny2Palm.check(read_card(STARTERS["starter-canny2palm"]), Canny2Palm.Options(**options), 20_000)
