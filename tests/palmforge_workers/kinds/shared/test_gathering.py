from types import SimpleNamespace

import pytest

from palmforge.shards import Sample
from palmforge_models.lineage import Lineage
from palmforge_workers.kinds.shared.gathering import gather


def real(identity, palm, digest, session=""):
    meta = {"palm": palm, "person": palm, "digest": digest, "fingerprint": "", "session": session}
    return Sample(identity, 0, b"x", meta=meta)


def synthetic(identity, palm):
    return Sample(identity, 0, b"x", meta={"palm": palm, "flipped": False})


@pytest.fixture
def rows(tmp_path):
    def gathered(*datasets, region="roi"):
        context = SimpleNamespace(
            scratch=tmp_path, samples=datasets.__getitem__, progress=lambda *_, **__: None
        )
        selections = [
            SimpleNamespace(
                dataset=SimpleNamespace(id=number, synthetic="digest" not in samples[0].meta, region=region),
                holds=lambda sample: True,
                shown=Lineage(),
            )
            for number, samples in enumerate(datasets)
        ]
        return gather(context, selections, "roi", labelled=True).palms.rows

    return gathered


def test_equal_numbers_in_two_datasets_are_two_palms(rows):
    mixed = rows([real(0, "a/1", "d1")], [real(0, "b/1", "d2")], [synthetic(0, "p")], [synthetic(0, "q")])
    assert mixed["identity"].tolist() == [0, 1, 2, 3]


def test_a_synthetic_palm_keeps_its_label_across_datasets(rows):
    assert rows([synthetic(0, "p"), synthetic(1, "q")], [synthetic(0, "q")])["identity"].tolist() == [0, 1, 1]


def test_a_shared_image_joins_two_names_and_is_taken_once(rows):
    first = [real(0, "a/1", "d1"), real(1, "a/2", "d2")]
    second = [real(0, "b/x", "d3"), real(0, "b/x", "d2"), real(-1, "", "d4")]
    assert rows(first, second)["identity"].tolist() == [0, 1, 1]


def test_sessions_are_numbered_in_their_natural_order(rows):
    samples = [real(0, "a/1", f"d{number}", name) for number, name in enumerate(["10", "2", "", "1"])]
    assert rows(samples)["session"].tolist() == [2, 1, -1, 0]


def test_only_synthetic_hands_need_their_palm_cut_out(rows):
    hands = rows([real(0, "a/1", "d1")], [synthetic(0, "p")], region="hand")
    assert hands["crop_to_palm"].tolist() == [False, True]
