import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg
from sklearn.metrics import roc_curve
from sklearn.metrics.pairwise import polynomial_kernel

from palmforge_models.measuring import distances
from palmforge_models.measuring.verification import Pairs, supported_fars, verify


def pairs(rng, count, mean, people, decimals=6, genuine=False):
    who = rng.integers(people, size=(count, 2))
    return Pairs(
        rng.normal(mean, 1, count).round(decimals).astype(np.float32), who[:, [0, 0]] if genuine else who
    )


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.integers(0, 1000), st.floats(0.5, 6), st.sampled_from([0, 1, 6]))
def test_figures_match_scikit_learn_even_with_ties(seed, gap, decimals):
    rng = np.random.default_rng(seed)
    genuine, impostor = pairs(rng, 700, gap, 20, decimals, genuine=True), pairs(rng, 120_000, 0, 20, decimals)
    result = verify(genuine, impostor, 20)
    truth = np.r_[np.ones(700), np.zeros(120_000)]
    far, tar, _ = roc_curve(truth, np.r_[genuine.scores, impostor.scores], drop_intermediate=False)
    assert result["tar_at_far"] == pytest.approx(
        {"1e-3": tar[far <= 1e-3].max(), "1e-4": tar[far <= 1e-4].max()}
    )
    assert result["eer"] == pytest.approx(np.maximum(far, 1 - tar).min())


def test_a_far_needs_ten_false_accepts():
    assert list(supported_fars(9_999)) == []
    assert list(supported_fars(2_235_000)) == ["1e-3", "1e-4", "1e-5"]
    assert list(supported_fars(10_000_000))[-1] == "1e-6"


def test_intervals_widen_when_errors_belong_to_a_few_people():
    rng = np.random.default_rng(0)
    impostor, owners = pairs(rng, 50_000, 0, 20), np.arange(2000) % 20
    scores = np.where(owners < 4, -9, 9).astype(np.float32)
    widths = []
    for who in (owners, rng.permutation(owners)):
        result = verify(Pairs(scores, np.c_[who, who]), impostor, 20)
        low, high = result["intervals"]["tar_at_far"]["1e-3"]
        assert low < result["tar_at_far"]["1e-3"] == 0.8 < high
        widths.append(high - low)
    assert widths[0] > 4 * widths[1]


def test_fid_and_kid_match_their_definitions():
    rng = np.random.default_rng(1)
    first, second = rng.normal(size=(300, 12)), rng.normal(0.4, 1, (300, 12)) @ rng.normal(0, 0.4, (12, 12))
    one, other = np.cov(first.T), np.cov(second.T)
    fid = ((first.mean(0) - second.mean(0)) ** 2).sum() + np.trace(
        one + other - 2 * linalg.sqrtm(one @ other).real
    )
    assert distances.frechet_distance(first, second) == pytest.approx(fid)
    apart = ~np.eye(300, dtype=bool)
    within = polynomial_kernel(first)[apart].mean() + polynomial_kernel(second)[apart].mean()
    assert distances.kernel_distance(first, second) == pytest.approx(
        within - 2 * polynomial_kernel(first, second).mean()
    )
