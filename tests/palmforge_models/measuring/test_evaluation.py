import itertools
import json

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from palmforge_models.errors import InputError
from palmforge_models.measuring import pairing, templates
from palmforge_models.measuring.comparison import compare
from palmforge_models.measuring.evaluation import evaluate
from palmforge_models.measuring.pairing import pair_up
from tests.support.vectors import Pixels, centres, noisy


def all_scores(palms):
    vectors = Pixels().describe(palms.images(4, 1))
    return vectors @ vectors.T


@pytest.mark.parametrize("sessions", [0, 3])
@pytest.mark.parametrize("protocol", ["all", "folds", "probes", "random"])
def test_every_protocol_matches_a_loop_over_pairs(tmp_path, monkeypatch, sessions, protocol):
    for name, size in (("_ROWS", 100), ("_COLUMNS", 130)):
        monkeypatch.setattr(pairing, name, size)
    monkeypatch.setattr(templates, "_BYTES_IN_MEMORY", 1000)
    palms, folds = noisy(tmp_path, centres(50), sessions=sessions), np.arange(300) % 5
    identity, visit = (
        palms.rows["identity"].tolist(),
        palms.rows["session"].tolist() if sessions else range(300),
    )
    choices = {
        "folds": {"folds": folds},
        "probes": {"probes": folds == 2},
        "random": {"enrol_at_random": True},
    }
    pairs, scores = pair_up(palms, **choices.get(protocol, {})), all_scores(palms)
    enrolled = {identity[number]: number for number in pairs.enrolled}
    assert len(enrolled) == len(pairs.enrolled) == 50
    sides = {"folds": folds, "probes": folds == 2, "random": np.isin(range(300), pairs.enrolled)}
    side = sides.get(protocol, np.arange(300)).tolist()
    if sessions:
        assert ({visit[number] for number in pairs.enrolled} == {0}) == (protocol in ("all", "folds"))

    def counts(a, b):
        return visit[a] != visit[b] and side[a] != side[b]

    chosen = [pair for pair in itertools.combinations(range(300), 2) if counts(*pair)]
    truth = [identity[a] == identity[b] for a, b in chosen]
    far, tar, _ = roc_curve(truth, [scores[pair] for pair in chosen], drop_intermediate=False)
    probes = [n for n in range(300) if counts(enrolled[identity[n]], n)]
    hits = [max(enrolled, key=lambda who: scores[enrolled[who], n]) == identity[n] for n in probes]

    progress = []
    result = evaluate(Pixels(), palms, pairs, on_progress=lambda *both: progress.append(both))
    assert (result["genuine_pairs"], result["impostor_pairs"]) == (sum(truth), len(truth) - sum(truth))
    assert result["across_sessions"] == bool(sessions)
    assert result["eer"] == pytest.approx(np.maximum(far, 1 - tar).min(), abs=1e-4)
    assert result["tar_at_far"]["1e-2"] == pytest.approx(tar[far <= 1e-2].max())
    assert 0.2 < result["top1"] == pytest.approx(np.mean(hits))
    assert progress[-1][0] == progress[-1][1] and json.loads(json.dumps(result)) == result


def test_a_blank_session_costs_its_image_and_not_the_protocol(tmp_path):
    palms = noisy(tmp_path, centres(20), sessions=2)
    without = evaluate(Pixels(), palms.select(np.arange(1, 120)))
    palms.rows["session"][0] = -1
    result = evaluate(Pixels(), palms)
    assert result["across_sessions"] and "1 image(s) with a blank session" in result["notes"][0]
    assert result | {"notes": [], "worst_pairs": []} == without | {"notes": [], "worst_pairs": []}
    palms.rows["session"][palms.rows["session"] == 0] = -1
    with pytest.raises(InputError, match="of 120 images have a blank session"):
        evaluate(Pixels(), palms)


def test_pooled_datasets_keep_their_own_sessions_unless_they_share_palms(tmp_path):
    palms = noisy(tmp_path, centres(20), sessions=2)
    visits = palms.rows["session"].copy()
    for second_visit in (-1, 1):
        palms.rows["session"][visits == 1] = second_visit
        assert evaluate(Pixels(), palms, pair_up(palms, sources=visits))["genuine_pairs"] == 20 * 9
    sources = palms.rows["identity"] // 10
    palms.rows["session"][sources == 1] = -1
    pooled = evaluate(Pixels(), palms, pair_up(palms, sources=sources))
    assert (pooled["images"], pooled["genuine_pairs"]) == (120, 10 * 9 + 10 * 15)
    assert pooled["genuine_pairs"] + pooled["impostor_pairs"] == 30 * 30 + 60 * 59 // 2 + 60 * 60


def test_a_faultless_score_gets_an_upper_bound_and_missing_tars_a_reason(tmp_path):
    palms = noisy(tmp_path, centres(34), samples=4, noise=1)
    palms.rows["person"] = palms.rows["identity"]
    result = evaluate(Pixels(), palms)
    assert result["eer"] == 0 and result["intervals"]["eer"][1] > 0.08
    assert result["intervals"]["tar_at_far"]["1e-2"][0] < 0.92 and result["intervals"]["top1"][0] < 0.92
    assert "1e-3 or below. It takes 10,000 impostor pairs, or about 36 palms" in result["notes"][0]
    assert "under 8.4%" in result["notes"][1]


def test_columns_and_worst_pairs_point_at_a_wrong_label(tmp_path):
    palms = noisy(tmp_path, centres(30), noise=3)
    identity = palms.rows["identity"]
    stray, owner = int(np.flatnonzero(identity == 7)[0]), np.flatnonzero(identity == 7)[1:]
    identity[stray] = 20
    device = np.where(identity < 15, "old", "new")
    result = evaluate(Pixels(), palms, columns={"device": device}, name=str)
    assert str(stray) in result["worst_pairs"]["genuine"][0]["images"]
    assert {str(stray)} < set(result["worst_pairs"]["impostor"][0]["images"]) < {*map(str, [stray, *owner])}

    accepted = all_scores(palms) >= result["operating_point"]["threshold"]
    for value, rates in result["by"]["device"].items():
        inside = np.triu(np.outer(device == value, device == value), 1)
        same = identity[:, None] == identity
        assert rates["tar"] == pytest.approx(accepted[inside & same].mean())
        assert rates["far"] == pytest.approx(accepted[inside & ~same].mean())
    assert result["by"]["device"]["old"]["tar"] == 1 > result["by"]["device"]["new"]["tar"]


def test_one_image_an_identity_is_refused(tmp_path):
    with pytest.raises(InputError, match="two images of one"):
        evaluate(Pixels(), noisy(tmp_path, centres(5), samples=1))


def test_a_paired_comparison_says_better_worse_same_or_too_few(tmp_path):
    many, few = (
        noisy(tmp_path / "many", centres(80), noise=12),
        noisy(tmp_path / "few", centres(12), noise=12),
    )
    good, poor = evaluate(Pixels(), many), evaluate(Pixels(10), many)
    gain = compare(poor, good)
    assert (gain.outcome, gain.far, gain.candidate) == ("better", "1e-4", 1 - good["tar_at_far"]["1e-4"])
    assert gain.interval[0] < gain.candidate - gain.baseline < gain.interval[1] < 0
    assert (compare(good, poor).outcome, compare(poor, poor).outcome) == ("worse", "same")
    unsure = compare(evaluate(Pixels(10), few), evaluate(Pixels(), few))
    assert unsure.outcome == "too_few_people" and "6 people are too few" in unsure.sentence()
    faultless = evaluate(Pixels(), noisy(tmp_path / "easy", centres(40), noise=1))
    assert compare(faultless, faultless).outcome == "too_few_people"
    with pytest.raises(InputError, match="same images"):
        compare(good, faultless)
