import numpy as np
import pytest
import torch

from palmforge_models.matchers.recognizer import Recognizer
from palmforge_models.networks.palm_nets import Whitening
from palmforge_models.seeds import stream
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.presets import BACKBONES, recognizer_preset
from palmforge_models.training.recognizer.objective import RecognizerObjective, other_hands
from palmforge_models.verify import check_model
from tests.support.palms import packed
from tests.support.training import fall, run


@pytest.mark.parametrize("backbone", BACKBONES)
def test_every_backbone_learns_and_exports(backbone, tmp_path):
    settings = {"steps": 40, "batch_size": 8, "size": 64, "learning_rate": 1e-3, "border_cutout": 0}
    config = RecognizerConfig(**recognizer_preset("standard", backbone, False) | settings, backbone=backbone)
    palms = packed(tmp_path / "palms", identities=4, samples=2)
    assert fall(run(RecognizerObjective, config, palms, tmp_path), "arcface") < 0.9
    card = check_model(tmp_path)
    assert Recognizer(tmp_path).describe(palms.images(64, 1)).shape == (8, card.embedding_size)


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
