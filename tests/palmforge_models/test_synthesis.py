import itertools
import shutil

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge_models.card import GRAPH, LINEAGE, read_card
from palmforge_models.errors import DeviceError, InputError
from palmforge_models.lineage import Lineage
from palmforge_models.matchers.compcode import CompCode
from palmforge_models.measuring.evaluation import evaluate
from palmforge_models.methods import METHODS
from palmforge_models.sessions import open_session
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.verify import check_model
from tests.support.palms import packed

PAINTED = ["diffusion", "canny2palm", "rpg"]


def make(method, pairs, identities=6, seed=1, threads=1, images=0, **options):
    model = STARTERS.get(f"starter-{method}")
    synthesizer = Synthesizer(method, model, options, seed, threads=threads, images=images)
    return list(synthesizer.samples(synthesizer.plan(identities), pairs, "png"))


@pytest.mark.parametrize("method", METHODS)
@settings(derandomize=True, max_examples=2, deadline=None)
@given(st.integers(0, 2**53 - 1), st.permutations(list(itertools.product(range(4), range(5)))))
def test_a_sample_depends_on_its_numbers_alone(method, seed, shuffled):
    in_order = make(method, sorted(shuffled), identities=4, seed=seed)
    assert sorted(make(method, shuffled, identities=40, seed=seed, threads=3)) == in_order
    assert sorted(make(method, shuffled, identities=4, seed=seed, threads=2, images=10**6)) == in_order
    assert len({sample.data for sample in in_order}) == 20
    assert len({sample.who.palm for sample in in_order}) == 4


@pytest.mark.parametrize("method", METHODS)
def test_another_seed_gives_other_palms(method):
    first, second = (make(method, [(0, 0)], seed=seed)[0] for seed in (1, 2))
    assert first.data != second.data and first.who.palm != second.who.palm


def test_rpg_paints_the_palms_that_bezier_draws():
    assert make("rpg", [(3, 0)])[0].who.palm == make("bezier", [(3, 1)])[0].who.palm


def test_about_half_of_canny2palms_identities_are_right_hands():
    pairs = list(itertools.product(range(40), range(2)))
    flips = np.reshape(
        [sample.who.flipped for sample in make("canny2palm", pairs, 40, donor_count=11)], (40, 2)
    )
    assert (flips[:, 0] == flips[:, 1]).all()
    assert 10 < flips[:, 0].sum() < 30


@pytest.mark.parametrize("method", PAINTED)
def test_a_classical_matcher_tells_identities_apart_under_varied_light(method, tmp_path):
    palms = packed(tmp_path, identities=40, samples=4, method=method)
    assert evaluate(CompCode(), palms)["eer"] < 0.02
    assert palms.images(128, 1).reshape(40, 4, -1).mean(axis=2).std(axis=1).mean() > 8


@pytest.mark.parametrize("name", STARTERS)
def test_every_starter_keeps_its_contract_and_holds_no_real_texture(name, tmp_path):
    folder = shutil.copytree(STARTERS[name], tmp_path / name)
    card = check_model(folder)
    assert card == read_card(STARTERS[name])
    assert "research use" in card.terms[0]
    assert Lineage.parse((folder / LINEAGE).read_bytes()).has_people
    assert not list(folder.glob("*.npz"))


def test_the_starters_are_small():
    assert sum(path.stat().st_size for folder in STARTERS.values() for path in folder.iterdir()) < 12e6


def test_a_model_that_breaks_its_card_is_refused(tmp_path):
    folder = shutil.copytree(STARTERS["starter-rpg"], tmp_path / "model")
    read_card(folder).model_copy(update={"channels": 3}).write(folder)
    with pytest.raises(InputError, match="its card promises"):
        check_model(folder)
    graph = onnx.load(folder / GRAPH)
    graph.graph.node.append(onnx.helper.make_node("RandomNormal", [], ["chance"], shape=[1]))
    onnx.save(graph, folder / GRAPH)
    with pytest.raises(InputError, match="random operator"):
        check_model(folder)
    (folder / GRAPH).write_bytes(b"not a graph")
    with pytest.raises(InputError, match="does not run"):
        check_model(folder)


def test_a_model_of_another_method_is_refused():
    with pytest.raises(InputError, match="needs a rpg generator; this model is canny2palm"):
        Synthesizer("rpg", STARTERS["starter-canny2palm"], {}, 0)


def test_cuda_is_never_replaced_by_the_cpu():
    try:
        session = open_session(STARTERS["starter-rpg"] / GRAPH, "cuda")
    except DeviceError as error:
        assert "CUDA" in str(error)
    else:
        assert session.on_cuda
