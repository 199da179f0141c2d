import numpy as np
import pytest

from palmforge_models.methods.base import palm_region
from palmforge_models.training.generator.lighting import EvenLight


@pytest.mark.parametrize(("region", "size", "channels"), [("roi", 128, 1), ("hand", 256, 3)])
def test_one_palm_under_any_light_comes_out_the_same_with_its_creases(region, size, channels):
    rng, box = np.random.default_rng(0), palm_region(size, region)
    palm = np.full((size, size, channels), 120.0)
    crease = (box[0].start + box[0].stop) // 2
    palm[crease] = 90
    slope = np.linspace(-1, 1, size)[:, None]
    lights = [rng.uniform(0.5, 1.5) * (1 + rng.uniform(-0.3, 0.3) * slope) for _ in range(8)]
    lit = np.array([palm * light for light in lights]).round().astype(np.uint8)
    even = np.array(list(map(EvenLight(lit, box), lit)))

    assert lit[:, *box].std(axis=0).mean() > 20 > 1.5 > even[:, *box].std(axis=0).mean()
    assert even[:, crease, box[1]].mean() / even[:, crease + 2, box[1]].mean() == pytest.approx(
        0.75, abs=0.02
    )
