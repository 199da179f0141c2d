import numpy as np
import pytest

from palmforge_workers.kinds.study.arms import REAL, Arm, main_arms
from palmforge_workers.kinds.study.budget import Haste
from palmforge_workers.kinds.study.findings import findings


def scores(errors, people=50, spread=0.002):
    """With this share of false rejects under `phone`, and a tenth of it as photographed."""
    rng = np.random.default_rng(round(1e6 * errors))

    def figures(share):
        tars = (1 - share + spread * rng.standard_normal(200) * (share > 0)).clip(0, 1)
        return {
            "eer": share / 2,
            "tar_at_far": {"1e-3": 1 - share},
            "intervals": {"tar_at_far": {"1e-3": np.percentile(tars, (2.5, 97.5)).tolist()}},
            "resamples": {"pairing": "one", "tar_at_far": {"1e-3": tars.tolist()}},
        }

    return figures(errors / 10) | {
        "conditions": {"phone": figures(errors)},
        "people": people,
        "genuine_pairs": 5000,
    }


def found(real, both, starter=None, hastes=(), **choices):
    """`both` holds the errors at 100, 400 and 1,600 identities, or at the last of them."""
    sizes = (100, 400, 1600)[-len(both) :]
    errors = {REAL: real, Arm(False, 1600): 0.5} | {Arm(True, n): x for n, x in zip(sizes, both, strict=True)}
    scored = {arm: scores(share, **choices) for arm, share in errors.items()}
    return findings(scored, "phone", starter and scores(starter), hastes)


@pytest.mark.parametrize(
    ("both", "identities", "words"),
    [
        ((0.19, 0.11, 0.10), 400, "1,600 gained little more"),
        ((0.19, 0.15, 0.10), 1600, "more may help further"),
        ((0.10,), 1600, "this one size only"),
    ],
)
def test_it_recommends_the_smallest_size_that_is_nearly_as_good(both, identities, words):
    result = found(0.2, both)
    assert (result["verdict"], result["identities"], result["best"]) == ("helps", identities, "both-1600")
    assert f"Make {identities:,} identities" in result["recommendation"] and words in result["recommendation"]
    assert [point["errors"] for point in result["curve"]] == [0.2, *both]
    assert all(low < each["errors"] < high for each in result["arms"] for low, high in [each["interval"]])


@pytest.mark.parametrize(
    ("real", "both", "choices", "verdict", "words"),
    [
        (0.2, 0.3, {}, "does_not_help", "worse"),
        (0.2, 0.201, {}, "does_not_help", "no real difference"),
        (0.2, 0.1, {"people": 9}, "too_few_people", "The 9 people"),
        (0.2, 0.15, {"spread": 0.05}, "too_few_people", "The 50 people"),
        (0, 0, {}, "too_few_people", "Neither model made an error"),
    ],
)
def test_no_is_an_answer_and_so_is_not_knowing(real, both, choices, verdict, words):
    result = found(real, (both,), **choices)
    assert (result["verdict"], result["identities"]) == (verdict, None) and words in result["recommendation"]
    assert result["best"] == ("real" if real <= both else "both-1600")


def test_hurried_models_give_no_verdict_that_more_time_could_overturn():
    generator, recognisers = Haste("generator", 20, 340, 3), Haste("recognisers", 20, 600, 5)
    result = found(0.3, (0.6,), hastes=[generator, recognisers])
    assert result["verdict"] == "too_little_time" and "at least 5 minutes" in result["recommendation"]
    assert found(0.3, (0.1,), hastes=[recognisers])["identities"] is None
    assert found(0.3, (0.6,), hastes=[generator])["verdict"] == "too_little_time"
    assert found(0.3, (0.1,), hastes=[generator])["verdict"] == "helps"
    assert found(0.3, (0.1,), hastes=[recognisers], people=9)["verdict"] == "too_few_people"


def test_a_lucky_smaller_size_does_not_make_the_verdict():
    assert found(0.2, (0.05, 0.2, 0.2))["verdict"] == "does_not_help"


def test_it_says_when_the_starter_is_better():
    assert "starter-recognizer" in found(0.2, (0.1,), starter=0.02)["recommendation"]
    assert "starter-recognizer" not in found(0.2, (0.1,), starter=0.15)["recommendation"]


def test_arms_differ_in_their_data_alone():
    real, made = [{"dataset": "ours"}], [{"dataset": "made", "subset": {"identities": 9}}]
    assert [arm.parts(real, "made") for arm in main_arms(9)] == [real, made, real + made]
