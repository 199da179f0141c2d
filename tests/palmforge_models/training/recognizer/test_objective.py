import numpy as np
import pytest
import torch

from palmforge_models.matchers.recognizer import Recognizer
from palmforge_models.networks.palm_nets import Whitening
from palmforge_models.seeds import stream
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.presets import BACKBONES, recognizer_preset
from palmforge_models.training.recognizer.augment import Augmenter
from palmforge_models.training.recognizer.objective import RecognizerObjective, other_hands
from palmforge_models.verify import check_model
from tests.support.palms import packed
from tests.support.training import fall, run


@pytest.mark.parametrize("backbone", BACKBONES)
def test_every_backbone_learns_and_exports(backbone, tmp_path):
    settings = {"steps": 40, "batch_size": 8, "size": 64, "learning_rate": 1e-3, "augmentation": "kiosk"}
    config = RecognizerConfig(**recognizer_preset("standard", backbone, False) | settings, backbone=backbone)
    palms = packed(tmp_path / "palms", identities=4, samples=2)
    assert fall(run(RecognizerObjective, config, palms, tmp_path), "arcface") < 0.9
    card = check_model(tmp_path)
    assert backbone != "aligned" or (tmp_path / "model.onnx").stat().st_size < 8e6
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


def test_by_default_the_whitening_is_shown_no_real_palm_as_it_is(tmp_path):
    palms = packed(tmp_path, identities=4, samples=1)
    real = palms.images(128, 1)

    def shown(**fields):
        settings = recognizer_preset("debug", "aligned", False) | {"augmentation": {}} | fields
        images = RecognizerObjective(
            RecognizerConfig(**settings, backbone="aligned"), palms
        )._whitening_palms()
        return {number for image in images for number in range(4) if (image == real[number]).all()}

    assert shown() == set()
    assert shown(whiten_on_real=True) == {0, 1, 2, 3}
    palms.rows["real"][2:] = False
    assert shown() == {2, 3}


def test_cutout_takes_up_to_a_quarter_from_each_border():
    settings = recognizer_preset("debug", "small", False) | {"augmentation": {}, "border_cutout": 1}
    batch = Augmenter(RecognizerConfig(**settings))(np.full((60, 64, 64, 1), 200, np.uint8), stream(0))
    kept = batch["image"][..., 0] > 0
    assert kept[:, 16:48, 16:48].all()
    assert not any(kept[:, y, x].all() for y, x in [(15, 32), (48, 32), (32, 15), (32, 48)])
    assert np.allclose(batch["pose"], np.eye(2, 3), atol=1e-6)
