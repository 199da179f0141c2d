import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from palmforge_models.measuring.tally import KEPT_WHOLE, Tally
from palmforge_models.measuring.verification import Roc, interval, resample, supported_fars


def tally(scores, genuine, blocks=3):
    """Pair n has image n as its first."""
    counted = Tally(genuine)
    for part in np.array_split(np.arange(len(scores)), blocks):
        counted.add(np.float32(scores[part, None]), np.ones((len(part), 1), bool), part, np.array([0]))
    return counted


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.integers(0, 1000), st.floats(0.05, 0.6), st.sampled_from([1, 2, 4]))
def test_figures_match_scikit_learn_even_with_ties_and_thresholds_give_them(seed, gap, decimals):
    rng = np.random.default_rng(seed)
    genuine, impostor = (
        np.float32(rng.normal(mean, 0.1, count).round(decimals)) for mean, count in ((gap, 700), (0, 120_000))
    )
    roc = Roc(tally(genuine, True).histogram, tally(impostor, False).histogram)
    truth = np.r_[np.ones(700), np.zeros(120_000)]
    far, tar, _ = roc_curve(truth, np.r_[genuine, impostor], drop_intermediate=False)
    assert roc.eer() == pytest.approx(np.maximum(far, 1 - tar).min())
    for rate in (1e-2, 1e-3, 1e-4):
        assert roc.tar_at(rate) == pytest.approx(tar[far <= rate].max())
        assert (impostor >= roc.threshold_at(rate)).mean() <= rate
        assert (genuine >= roc.threshold_at(rate)).mean() == pytest.approx(roc.tar_at(rate))


def test_a_threshold_lies_midway_where_nothing_is_at_stake():
    roc = Roc(tally(np.full(9, 0.7), True).histogram, tally(np.full(999, 0.1), False).histogram)
    assert roc.threshold_at(1e-2) == pytest.approx(0.4, abs=1e-4)


def test_a_far_needs_ten_false_accepts():
    assert supported_fars(999) == []
    assert supported_fars(2_235_000) == ["1e-2", "1e-3", "1e-4", "1e-5"]
    assert supported_fars(10**9)[-1] == "1e-8"


@pytest.mark.parametrize("genuine", [False, True])
def test_a_tally_keeps_the_hardest_pairs_and_a_sample_that_adds_up(genuine):
    scores = np.float32(np.random.default_rng(0).normal(0, 0.2, 400_000))
    pairs, hardness = tally(scores, genuine, blocks=8).pairs(), -scores if genuine else scores
    assert pairs.first[:4000].tolist() == np.argsort(-hardness, kind="stable")[:4000].tolist()
    assert len(pairs.scores) < 6 * KEPT_WHOLE and pairs.weights.sum() == pytest.approx(400_000)
    assert pairs.weights[hardness[pairs.first] > 0.2].sum() == pytest.approx((hardness > 0.2).sum(), rel=2e-3)


def test_intervals_widen_when_errors_belong_to_a_few_people():
    rng, owners = np.random.default_rng(0), np.arange(4000) % 200
    impostor = tally(rng.normal(0, 0.1, 4000), False).pairs()
    genuine = tally(np.where(owners < 40, -0.9, 0.9), True).pairs()
    genuine, impostor = genuine._replace(second=genuine.first), impostor._replace(second=impostor.first - 1)
    widths = []
    for people in (owners, rng.permutation(owners)):
        low, high = interval(0.8, [roc.tar_at(1e-2) for roc in resample(genuine, impostor, people)], 200)
        assert low < 0.8 < high
        widths.append(high - low)
    assert widths[0] > 3 * widths[1]


def test_the_first_error_never_lowers_the_upper_bound():
    none, one = interval(0, [0] * 200, 34), interval(0.005, [0, 0.005, 0.015] * 60, 34)
    assert none == [0, pytest.approx(0.0843, abs=1e-4)] and one[1] > none[1]
