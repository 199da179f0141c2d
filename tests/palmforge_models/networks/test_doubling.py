import pytest
import torch
from torch.nn import functional

from palmforge_models.networks.cadain import CadainGenerator
from palmforge_models.networks.doubling import Doubling, EvenDoubling


@pytest.mark.parametrize("seed", range(5))
def test_even_doubling_repeats_pixels_and_convolves_so_flat_maps_stay_flat(seed):
    torch.manual_seed(seed)
    inputs, outputs, height, width = torch.randint(1, 7, (4,)).tolist()
    layer, features = EvenDoubling(inputs, outputs), torch.randn(2, inputs, height, width)
    layer.weight.data.normal_()
    repeated = functional.pad(functional.interpolate(features, scale_factor=2.0), (1, 1, 1, 1), "replicate")
    assert torch.allclose(layer(features), functional.conv2d(repeated, layer.weight), atol=1e-4)
    assert layer(torch.ones_like(features)).std(dim=(2, 3)).max() < 1e-4


def test_doubling_starts_as_interpolation():
    torch.manual_seed(0)
    layer, features = Doubling(1, 1), torch.randn(1, 1, 6, 6)
    expected = layer.weight[0].sum() * functional.interpolate(features, scale_factor=2.0, mode="bilinear")
    assert torch.allclose(layer(features)[..., 1:-1, 1:-1], expected[..., 1:-1, 1:-1], atol=1e-5)


def test_the_rpg_generator_starts_by_painting_its_drawing_dark():
    torch.manual_seed(0)
    drawing = torch.full((1, 1, 64, 64), -1.0)
    drawing[..., 30:32, 8:56] = 1
    palm = CadainGenerator(64, 1, 1, 16)(drawing, torch.randn(1, 8), torch.randn(1, 1, 64, 32))
    assert palm[drawing > 0].mean() < palm[drawing < 0].mean() - 0.1
