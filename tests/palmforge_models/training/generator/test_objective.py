import itertools

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from palmforge_models.card import DONORS, FP16_GRAPH, INT8_GRAPH, WEIGHTS, read_card
from palmforge_models.donors import read_donors
from palmforge_models.errors import CollapsedError, InputError
from palmforge_models.hands.layout import palm_box
from palmforge_models.matchers.compcode import CompCode
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import GanRecipe
from palmforge_models.palms import Palm, pack_palms
from palmforge_models.seeds import stream
from palmforge_models.sheets import encode_image
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.training.config import SHEET, GeneratorConfig
from palmforge_models.training.generator.collapse import FULL_LENGTH
from palmforge_models.training.generator.families import FAMILIES
from palmforge_models.training.generator.objective import GeneratorObjective
from palmforge_models.verify import check_model
from tests.support.palms import packed
from tests.support.training import fall, run

RECIPES = [
    (name, recipe)
    for name, method in METHODS.items()
    for recipe, settings in method.recipes.items()
    if isinstance(settings, GanRecipe)
]


@pytest.fixture(scope="module")
def palms(tmp_path_factory):
    return packed(tmp_path_factory.mktemp("palms"))


def small(**changes):
    settings = {"method": "rpg", "recipe": "paper", "steps": 2, "batch_size": 2, "width": 4}
    return GeneratorConfig(**settings | {"recognizer": STARTERS["starter-recognizer"]} | changes)


@pytest.mark.parametrize(("method", "recipe"), RECIPES)
def test_every_recipe_learns_and_paints_different_palms_for_different_conditions(
    method, recipe, palms, tmp_path
):
    config = small(method=method, recipe=recipe, steps=40, batch_size=4, width=8, learning_rate=1e-3)
    curves = run(GeneratorObjective, config, palms, tmp_path)
    settings = METHODS[method].recipes[recipe]
    assert fall(curves, "l1" if settings.paired else "critic") < 0.8
    assert ("identity" in curves[0]) == ((method, recipe) == ("rpg", "paper"))
    assert (tmp_path / SHEET).read_bytes().startswith(b"\x89PNG")
    assert read_card(tmp_path).real_donors == (8 if method == "canny2palm" else 0)
    assert (tmp_path / INT8_GRAPH).exists() and (tmp_path / FP16_GRAPH).exists()
    assert check_model(tmp_path).recipe == recipe

    synthesizer = Synthesizer(method, tmp_path, {}, seed=3, threads=1)
    images = np.stack(list(synthesizer.images(synthesizer.plan(6), itertools.product(range(6), range(2)))))
    codes = CompCode().describe(images[..., 0])
    likeness = CompCode().compare(codes[::2], codes[1::2])
    assert (likeness.argmax(axis=1) == np.arange(6)).all()
    assert likeness[~np.eye(6, dtype=bool)].mean() < 0.6 * likeness.diagonal().mean()


def test_every_family_serves_a_recipe():
    assert {METHODS[method].recipes[recipe].network for method, recipe in RECIPES} == set(FAMILIES)


@pytest.mark.parametrize("texture", ["fixed", "noisy", "none"])
def test_a_full_length_run_fails_if_its_generator_ignores_the_condition(texture, palms, tmp_path):
    objective = GeneratorObjective(small(steps=FULL_LENGTH), palms)
    generator = objective.phases[0].losses.generator
    with torch.no_grad():
        generator.stem.weight.zero_()
        generator.paint.weight.normal_(std=0.05 * (texture != "none"))
        generator.stem.bias.fill_(texture == "fixed")
        generator.up[-1].noise_gain.fill_(texture == "noisy")
    with pytest.raises(CollapsedError, match="ignores its condition"):
        objective.export(tmp_path)


@pytest.mark.parametrize(("steps", "blind"), [(FULL_LENGTH - 1, True), (FULL_LENGTH, False)])
def test_trials_and_sound_generators_are_exported(steps, blind, palms, tmp_path):
    objective = GeneratorObjective(small(steps=steps), palms)
    if blind:
        objective.phases[0].losses.generator.stem.weight.data.zero_()
    objective.export(tmp_path)
    assert read_card(tmp_path).training["steps"] == steps


def test_a_run_starts_from_an_earlier_models_weights(palms, tmp_path):
    run(GeneratorObjective, small(), palms, tmp_path)
    stored = load_file(tmp_path / WEIGHTS)
    assert not any(name.startswith("critic") for name in stored)

    def started(part):
        weights = GeneratorObjective(small(start_from=tmp_path), palms).phases[0].losses.state_dict()
        same = [value.equal(stored[name]) for name, value in weights.items() if name.startswith(part)]
        return bool(same) and all(same)

    assert started("generator.") and started("encoder.")
    with pytest.raises(InputError, match="do not fit"):
        GeneratorObjective(small(start_from=tmp_path, width=8), palms)
    without_encoder = {name: value for name, value in stored.items() if not name.startswith("encoder.")}
    save_file(without_encoder, tmp_path / "older")
    (tmp_path / "older").replace(tmp_path / WEIGHTS)
    assert started("generator.") and not started("encoder.")
    (tmp_path / WEIGHTS).unlink()
    with pytest.raises(InputError, match=f"holds no {WEIGHTS}"):
        GeneratorObjective(small(start_from=tmp_path), palms)


def test_real_backgrounds_take_their_gestures_from_one_person_and_hide_its_palm(tmp_path):
    rng = np.random.default_rng(0)
    frames = [cv2.resize(rng.integers(256, size=(60, 60, 3), dtype=np.uint8), (256, 256)) for _ in range(33)]
    palms = pack_palms(
        (Palm(encode_image(f, "png"), n // 3) for n, f in enumerate(frames)), tmp_path / "palms"
    )
    config = GeneratorConfig(method="canny2palm", steps=2, batch_size=2, size=256, channels=3, region="hand")
    run(GeneratorObjective, config, palms, tmp_path)

    donors = read_donors(tmp_path)
    assert not donors.backgrounds[:, *palm_box(256)].any()
    real = Synthesizer("canny2palm", tmp_path, {"donors": "real", "backgrounds": "real"}, 0)
    plan = real.plan(5)
    corners = {real.method.condition(plan[0], stream(n))[:90].tobytes() for n in range(30)}
    used = [n for n, background in enumerate(donors.backgrounds) if background[:90].tobytes() in corners]
    assert len(used) == 3 and len(set(donors.background_people[used])) == 1
    assert next(real.images(plan, [(4, 0)])).shape == (256, 256, 3)

    (tmp_path / DONORS).unlink()
    download = Synthesizer("canny2palm", tmp_path, {}, 0)
    assert next(download.images(download.plan(1), [(0, 0)])).shape == (256, 256, 3)
