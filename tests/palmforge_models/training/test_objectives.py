import cv2
import numpy as np
import pytest
import torch

from palmforge_models.card import DONORS, read_card
from palmforge_models.donors import read_donors
from palmforge_models.errors import ModelError
from palmforge_models.hands.layout import palm_box
from palmforge_models.matchers.recognizer import Recognizer
from palmforge_models.networks.palm_nets import Whitening
from palmforge_models.palms import Palm, pack_palms
from palmforge_models.seeds import stream
from palmforge_models.sheets import encode_image
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.training.config import SHEET, GeneratorConfig, RecognizerConfig
from palmforge_models.training.export import export_graph
from palmforge_models.training.generator import textures
from palmforge_models.training.generator.objective import GeneratorObjective
from palmforge_models.training.loop import Watcher, train
from palmforge_models.training.presets import BACKBONES, recognizer_preset
from palmforge_models.training.recognizer.objective import RecognizerObjective, other_hands
from palmforge_models.verify import check_model
from tests.support.palms import packed


def run(kind, config, palms, folder):
    """Train and export, and return the loss curves."""
    torch.manual_seed(0)
    objective, reports = kind(config, palms), []
    assert train(objective, config, folder, torch.device("cpu"), Watcher(reports.append))
    objective.export(folder)
    return reports[-1].curves


def fall(curves, name):
    return np.mean([point[name] for point in curves[-8:]]) / np.mean([point[name] for point in curves[:4]])


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("method", ["canny2palm", "rpg"])
def test_every_generator_recipe_learns_and_exports(method, recipe, tmp_path):
    config = GeneratorConfig(
        method=method,
        recipe=recipe,
        steps=40,
        batch_size=4,
        width=4,
        learning_rate=2e-3,
        recognizer=STARTERS["starter-recognizer"],
    )
    curves = run(GeneratorObjective, config, packed(tmp_path / "palms"), tmp_path)
    assert fall(curves, "l1") < 0.8
    assert ("identity" in curves[0]) == ((method, recipe) == ("rpg", "paper"))
    assert (tmp_path / SHEET).read_bytes().startswith(b"\x89PNG")
    assert read_card(tmp_path).real_donors == (8 if method == "canny2palm" else 0)
    assert check_model(tmp_path).recipe == recipe


@pytest.mark.parametrize("backbone", BACKBONES)
def test_every_backbone_learns_and_exports(backbone, tmp_path):
    settings = {"steps": 40, "batch_size": 8, "size": 64, "learning_rate": 1e-3, "border_cutout": 0}
    config = RecognizerConfig(**recognizer_preset("standard", backbone, False) | settings, backbone=backbone)
    palms = packed(tmp_path / "palms", identities=4, samples=2)
    assert fall(run(RecognizerObjective, config, palms, tmp_path), "arcface") < 0.9
    card = check_model(tmp_path)
    assert Recognizer(tmp_path).describe(palms.images(64, 1)).shape == (8, card.embedding_size)


def test_whole_hands_take_their_gestures_from_one_person_and_hide_its_palm(tmp_path):
    rng = np.random.default_rng(0)
    frames = [cv2.resize(rng.integers(256, size=(60, 60, 3), dtype=np.uint8), (256, 256)) for _ in range(33)]
    palms = pack_palms(
        (Palm(encode_image(f, "png"), n // 3) for n, f in enumerate(frames)), tmp_path / "palms"
    )
    config = GeneratorConfig(method="canny2palm", steps=2, batch_size=2, size=256, channels=3, region="hand")
    run(GeneratorObjective, config, palms, tmp_path)

    donors = read_donors(tmp_path, palms=False)
    assert not donors.backgrounds[:, *palm_box(256)].any()
    method = textures.drawn_method(read_card(tmp_path), donors)
    row = method.plan(1, lambda done: None)[0]
    corners = {method.condition(row, stream(n))[:90].tobytes() for n in range(30)}
    used = [n for n, background in enumerate(donors.backgrounds) if background[:90].tobytes() in corners]
    assert len(used) == 3 and len(set(donors.background_people[used])) == 1

    real = Synthesizer("canny2palm", tmp_path, {"donors": "real"}, 0)
    assert next(real.images(real.plan(5), [(4, 0)])).shape == (256, 256, 3)
    (tmp_path / DONORS).unlink()
    with pytest.raises(ModelError, match="no hand outlines"):
        check_model(tmp_path)


def test_export_fails_when_the_graph_disagrees_with_torch(tmp_path):
    class Fickle(torch.nn.Module):
        def forward(self, values):
            return values + (1.0 if torch.jit.is_tracing() else 2.0)

    with pytest.raises(ModelError, match="differ by 1"):
        export_graph(Fickle(), {"values": torch.zeros(2, 3)}, "result", tmp_path / "graph.onnx", 1e-3)


def test_a_batch_holds_both_hands_of_its_real_people(tmp_path):
    config = RecognizerConfig(**recognizer_preset("debug", "dense", False), backbone="dense")
    labels = RecognizerObjective(config, packed(tmp_path)).batch(stream(0), 16)["label"][::2]
    assert (labels[0::2] ^ labels[1::2] == 1).all()
    assert other_hands(np.array([5, -1, 2, 5, -1])).tolist() == [3, -1, -1, 0, -1]


def test_whitening_levels_the_widest_directions_and_keeps_the_rest():
    torch.manual_seed(0)
    palms = 3 + torch.randn(32, 50) * torch.tensor([30.0, 20, 10] + [1] * 47)
    whitening = Whitening(50).eval()
    assert whitening(palms).equal(palms)
    whitening.fit(palms)
    before = torch.linalg.svdvals(palms - palms.mean(dim=0))
    assert torch.allclose(torch.linalg.svdvals(whitening(palms)), before.clamp(max=before[4]), atol=1e-3)
