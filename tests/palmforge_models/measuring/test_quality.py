import json
import shutil

import numpy as np
import pytest

from palmforge_models.card import read_card
from palmforge_models.donors import Donors
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.measuring import quality
from palmforge_models.measuring.baseline import BASELINE, read_baseline
from palmforge_models.measuring.deployment import graph_digest
from palmforge_models.measuring.pieces import piece_leakage
from palmforge_models.measuring.quality import Embeddings
from palmforge_models.measuring.verdict import judge
from palmforge_models.palms import Palm, pack_palms
from palmforge_models.sheets import encode_image
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.training.generator.textures import collect_donor_palms
from tests.support.palms import packed
from tests.support.photos import real_photos
from tests.support.vectors import Pixels, centres, noisy

STARTER = STARTERS["starter-recognizer"]


def ignore(count):
    pass


def embedded(folder, chosen):
    return Embeddings.of(Pixels(), noisy(folder, chosen, noise=3), ignore)


def left_palms():
    """Twenty photos a person."""
    return [row for row in real_photos("tongji-train") if row["hand"] == "left"]


def repacked(folder, images, identities):
    return pack_palms(
        (Palm(encode_image(np.uint8(i), "png"), n, n) for i, n in zip(images, identities, strict=True)),
        folder,
    )


def test_repeated_identities_are_counted_once_and_listed_first(tmp_path):
    data = embedded(tmp_path, centres(12)[[*range(12), 4, 9]])
    summary, identities = quality.summarise(data, None), data.palms.rows["identity"]
    assert (summary["identities"]["examined"], summary["identities"]["distinct"]) == (14, 12)
    assert {tuple(identities[pair]) for pair, _ in quality.closest_pairs(data)[:2]} == {(4, 12), (9, 13)}
    assert 0 < summary["consistency"]["stray_share"] <= 4 / 14


def test_whole_palm_leakage_tells_copies_from_strangers(tmp_path):
    training, unseen, fresh = (embedded(tmp_path / str(seed), centres(80, seed)) for seed in range(3))
    for control in (unseen, None):
        assert quality.whole_palm_leakage(training, training, control)["closer_than_unseen"] == 1
        closer = quality.whole_palm_leakage(fresh, training, control)["closer_than_unseen"]
        assert closer == pytest.approx(0.5, abs=0.12)


def test_the_shipped_figures_of_real_palms_belong_to_the_shipped_recogniser():
    assert json.loads((STARTER / BASELINE).read_bytes())["model_sha256"] == graph_digest(STARTER)
    assert read_baseline(STARTER, STARTER)["consistency"]["similarity"]["mean"] > 0.3
    other = read_baseline(STARTER, STARTERS["starter-rpg"])
    assert other["consistency"] is None and other["texture"]


@pytest.mark.parametrize(
    ("data", "expected", "reason"),
    [
        ("painted", "good", "Nothing is amiss"),
        ("bezier", "doubtful", "harsh"),
        ("flat", "bad", "nearly flat"),
        ("collapsed", "bad", "identities are distinct"),
        ("mislabelled", "bad", "nearer to another identity"),
        ("frozen", "doubtful", "hardly vary"),
    ],
)
def test_verdicts(tmp_path, data, expected, reason):
    rng, identities = np.random.default_rng(0), np.arange(48) // 4
    images = packed(tmp_path / "painted", identities=12).images(128, 1)
    if data == "bezier":
        drawer = Synthesizer("bezier", None, {}, seed=1, threads=1)
        images = drawer.images(drawer.plan(12), [(n // 4, n % 4) for n in range(48)])
    elif data == "flat":
        images = 120 + images / 20
    elif data == "collapsed":
        images = images[np.arange(48) % 4]
    elif data == "mislabelled":
        identities = rng.permutation(identities)
    elif data == "frozen":
        images = images[identities * 4] // 2 * 2 + rng.integers(2, size=images.shape)
    real, palms = read_baseline(STARTER, STARTER), repacked(tmp_path, images, identities)
    verdict, findings = judge(quality.summarise(Embeddings.of(Embedder(STARTER), palms, ignore), real), real)
    assert verdict == expected and reason in " ".join(findings)


def test_a_sixteenth_of_a_palm_is_found_wherever_it_is_put_and_honest_palms_pass(tmp_path):
    photos = (Palm(row["data"]) for row in left_palms()[:800:20])
    images, rng = pack_palms(photos, tmp_path / "all").images(128, 1), np.random.default_rng(0)
    training, unseen = (repacked(tmp_path / str(n), images[n : n + 12], range(12)) for n in (0, 12))
    made = images[24:].astype(float)
    honest = piece_leakage(repacked(tmp_path / "honest", made, range(16)), training, unseen, ignore)
    assert not honest["leaks"] and honest["copying"] <= 1
    for number, image in enumerate(made):
        here, there = (np.s_[y : y + 32, x : x + 32] for y, x in rng.integers(96, size=(2, 2)))
        piece = images[number % 12][there]
        image[here] = (piece * image[here].mean() / piece.mean() + rng.normal(0, 1, piece.shape)).clip(0, 255)
    copied = piece_leakage(repacked(tmp_path / "copied", made, range(16)), training, None, ignore)
    assert copied["leaks"] and copied["copying"] >= 4  # About a third of such patches show.
    real = read_baseline(STARTER, STARTER)
    assert judge(real, real, {"pieces": honest})[0] == "good"
    assert judge(real, real, {"pieces": copied})[0] == "bad"
    assert judge(real, real, {"pieces": honest, "outlines": {"leaks": True, "too_near": 1}})[0] == "bad"


def test_real_donors_are_caught_and_synthetic_ones_pass(tmp_path):
    rows = left_palms()[:240:10]
    training = pack_palms(
        (Palm(row["data"], n // 2, n // 2) for n, row in enumerate(rows)), tmp_path / "training"
    )
    model = shutil.copytree(STARTERS["starter-canny2palm"], tmp_path / "model")
    card = read_card(model).model_copy(update={"real_donors": 12})
    Donors(palms=collect_donor_palms(card, training)).write(model)
    card.write(model)
    for donors in ("real", "synthetic"):
        maker = Synthesizer("canny2palm", model, {"donors": donors, "flip": False}, seed=1, threads=1)
        made = repacked(
            tmp_path / donors, maker.images(maker.plan(16), [(n, 0) for n in range(16)]), range(16)
        )
        assert piece_leakage(made, training, None, ignore)["leaks"] == (donors == "real")
