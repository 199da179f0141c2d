import numpy as np
import pytest
import torch

from palmforge_models.card import LEARNT_PALMS, read_card
from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.model import HandModel
from palmforge_models.palms import Palm, pack_palms
from palmforge_models.sheets import encode_image
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.training import objectives
from palmforge_models.training.config import GeneratorConfig
from palmforge_models.training.diffusion.planes import join_looks, split_captures
from palmforge_models.training.loop import Watcher, train
from palmforge_models.training.muon import orthogonalise
from palmforge_models.verify import check_model
from tests.support.hands import drawn_hands
from tests.support.palms import packed


def trained(folder, palms, **fields):
    config = GeneratorConfig(**{"method": "diffusion", "steps": 2, "batch_size": 4} | fields)
    torch.manual_seed(0)
    objective, reports = objectives.build_objective(config, palms), []
    assert train(objective, config, folder, torch.device("cpu"), Watcher(reports.append))
    objective.export(folder)
    return reports[-1].curves


def images(folder, method, identities, samples):
    synthesizer = Synthesizer(method, folder, {}, 0, threads=1)
    pairs = [(identity, sample) for identity in range(identities) for sample in range(samples)]
    made = np.stack(list(synthesizer.images(synthesizer.plan(identities), pairs)))
    return made.reshape(identities, samples, *made.shape[1:])


def test_orthogonalising_evens_out_singular_values():
    values = torch.linalg.svdvals(
        orthogonalise(torch.randn(40, 20, generator=torch.Generator().manual_seed(0)))
    )
    assert values.min() > 0.6 and values.max() < 1.3


def test_planes_give_back_the_colour_of_their_captures():
    logs = torch.tensor([0.2, 0.0, -0.2]).expand(1, 4, 128, 128, 3)
    looks = join_looks(*split_captures(logs).values())
    assert np.allclose((looks.float().mean(dim=(0, 1, 2, 3)) + 4) / 116, logs[0, 0, 0, 0].exp(), atol=0.01)


def test_a_colour_model_learns_and_its_people_keep_their_tones(tmp_path):
    grey = packed(tmp_path / "grey", identities=12, samples=2)
    tints = np.linspace((0.5, 0.33, 0.25), (1.6, 1.3, 1.15), 12)

    def tinted(number, row):
        image = grey.image(number, 128, 1)
        coloured = (image * (120 / image.mean()) * tints[row["identity"]]).clip(0, 255).astype(np.uint8)
        return Palm(encode_image(coloured, "png"), row["identity"])

    palms = pack_palms(map(tinted, range(len(grey)), grey.rows), tmp_path / "palms")
    curves = trained(tmp_path, palms, steps=12, batch_size=4, channels=3)
    assert np.isfinite([point["flow"] for point in curves]).all()
    assert check_model(tmp_path).population.captures.exposure < 0.01

    made = images(tmp_path, "diffusion", 24, 2)
    reds = made[..., 0].mean(axis=(2, 3))
    assert reds.min() < 80 and reds.max() > 170
    assert reds.std(axis=1).mean() < 0.2 * reds.mean(axis=1).std()
    assert np.allclose(reds[0::2], reds[1::2], rtol=0.1)
    assert (made[..., 0].mean(axis=(2, 3)) > made[..., 2].mean(axis=(2, 3))).all()


def test_a_model_of_unlabelled_whole_hands_keeps_no_outline(tmp_path):
    frames = drawn_hands(HandModel(), range(3))[0]
    palms = pack_palms((Palm(encode_image(frame, "png")) for frame in frames), tmp_path / "palms")
    trained(tmp_path, palms, region="hand", size=256, channels=3)
    assert read_card(tmp_path).population.hands and not list(tmp_path.glob("*.npz"))
    assert images(tmp_path, "diffusion", 2, 2).shape == (2, 2, 256, 256, 3)


def test_a_default_recipe_learns_its_own_skin_or_is_given_one(tmp_path, monkeypatch):
    monkeypatch.setattr(objectives, "_LEAST_SKIN_VIEWS", 8)
    assert "flow" in trained(tmp_path, packed(tmp_path / "palms"), method="rpg")[0]
    assert read_card(tmp_path).learnt_palms == 96
    assert images(tmp_path, "rpg", 1, 2).shape == (1, 2, 128, 128, 1)
    (tmp_path / LEARNT_PALMS).write_bytes((STARTERS["starter-canny2palm"] / LEARNT_PALMS).read_bytes())
    with pytest.raises(InputError, match="does not hold the 96 palms"):
        images(tmp_path, "rpg", 1, 1)
