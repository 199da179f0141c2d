import itertools

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from palmforge_models.errors import InputError
from palmforge_models.matchers.compcode import CompCode
from palmforge_models.measuring import quality
from palmforge_models.measuring.evaluation import evaluate
from palmforge_models.measuring.quality import Embedded
from palmforge_models.palms import Palm, pack_palms
from palmforge_models.sheets import encode_image


class Pixels:
    size, channels = 4, 1

    def describe(self, images):
        centred = images.reshape(len(images), -1).astype(np.float32) - 128
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    def compare(self, first, second):
        return first @ second.T


def noisy(folder, centres, samples=6, sessions=0, noise=25):
    rng = np.random.default_rng(len(centres))
    palms = []
    for identity, sample in rng.permutation(list(itertools.product(range(len(centres)), range(samples)))):
        image = (centres[identity] + rng.normal(0, noise, (4, 4, 1))).clip(0, 255).astype(np.uint8)
        palms.append(
            Palm(encode_image(image, "png"), identity, identity // 2, sample % sessions if sessions else -1)
        )
    return pack_palms(palms, folder)


def centres(count, seed=0):
    return np.random.default_rng(seed).normal(128, 30, (count, 4, 4, 1))


@pytest.mark.parametrize("sessions", [0, 2, 3])
@pytest.mark.parametrize(("folded", "test_fold"), [(False, None), (True, None), (True, 2)])
def test_every_protocol_matches_a_loop_over_pairs(tmp_path, sessions, folded, test_fold):
    palms = noisy(tmp_path, centres(100), sessions=sessions)
    identity, folds = palms.rows["identity"].tolist(), np.arange(600) % 5
    order = palms.rows["session"].tolist() if sessions else range(600)
    templates = Pixels().describe(palms.images(4, 1))
    scores = templates @ templates.T

    def counts(a, b):
        crosses = folds[a] != folds[b] and (test_fold is None or test_fold in (folds[a], folds[b]))
        return order[a] < order[b] and (not folded or crosses)

    chosen = [pair for pair in itertools.product(range(600), repeat=2) if counts(*pair)]
    truth = [identity[a] == identity[b] for a, b in chosen]
    far, tar, _ = roc_curve(truth, [scores[pair] for pair in chosen], drop_intermediate=False)
    enrolled = {}
    for number in sorted(range(600), key=lambda n: (folds[n] == test_fold, order[n])):
        enrolled.setdefault(identity[number], number)
    probes = [n for n in range(600) if counts(enrolled[identity[n]], n)]
    hits = [max(enrolled, key=lambda who: scores[enrolled[who], n]) == identity[n] for n in probes]

    result = evaluate(Pixels(), palms, folds=folds if folded else None, test_fold=test_fold)
    assert (result["genuine_pairs"], result["impostor_pairs"]) == (sum(truth), len(truth) - sum(truth))
    assert result["across_sessions"] == bool(sessions)
    assert result["eer"] == pytest.approx(np.maximum(far, 1 - tar).min(), abs=1e-4)
    assert result["tar_at_far"]["1e-3"] == pytest.approx(tar[far <= 1e-3].max())
    assert 0.2 < result["top1"] == pytest.approx(np.mean(hits))


def test_one_image_an_identity_is_refused(tmp_path):
    with pytest.raises(InputError, match="two images of one"):
        evaluate(Pixels(), noisy(tmp_path, centres(5), samples=1))


def test_compcode_forgives_a_shift_but_not_another_palm():
    first, other = np.random.default_rng(0).integers(256, size=(2, 140, 140, 1), dtype=np.uint8)
    codes = CompCode().describe(np.stack([first[:128, :128], first[6:134, 8:136], other[:128, :128]]))
    same, shifted, unrelated = CompCode().compare(codes[:1], codes)[0]
    assert same == 1 and shifted > 0.9 and unrelated < 0.2


def embedded(folder, chosen):
    return Embedded.of(Pixels(), noisy(folder, chosen, noise=3), lambda count: None)


def test_repeated_identities_are_counted_once_and_listed_first(tmp_path):
    data = embedded(tmp_path, centres(30)[[*range(30), 4, 9]])
    figures, closest = quality.distinctness(data, np.percentile(quality.genuine_scores(data), 5))
    assert (figures["examined"], figures["distinct"]) == (32, 30)
    assert {pair[:2] for pair in closest[:2]} == {(4, 30), (9, 31)}
    assert 0 < quality.consistency(data)["stray_share"] <= 4 / 32


def test_leakage_tells_copies_from_strangers(tmp_path):
    training, unseen, fresh = (embedded(tmp_path / str(seed), centres(80, seed)) for seed in range(3))
    assert quality.leakage(training, training, unseen)["closer_than_unseen"] == 1
    assert quality.leakage(fresh, training, unseen)["closer_than_unseen"] == pytest.approx(0.5, abs=0.12)
