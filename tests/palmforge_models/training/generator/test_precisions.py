import itertools
import shutil

import numpy as np
import onnx
import pytest
import torch

from palmforge_models.card import FP16_GRAPH, GRAPH, INT8_GRAPH
from palmforge_models.sessions import open_session
from palmforge_models.training.export import export_graph
from palmforge_models.training.generator.deployed import DeployedGenerator
from palmforge_models.training.generator.families import FAMILIES, Shape
from palmforge_models.training.generator.precisions import MOST_ERROR, paint_each, write_faster_graphs


def feeds(count, seed):
    rng = np.random.default_rng(seed)
    conditions = (rng.random((count, 1, 64, 64, 1)) > 0.9) * np.uint8(255)
    return [{"condition": each} for each in conditions]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    torch.manual_seed(0)
    generator = FAMILIES["pix2pix"].build(Shape(64, 1, 1, 16)).generator
    generator.up[-1][1].weight.data *= 10
    path = tmp_path_factory.mktemp("float") / GRAPH
    example = {"condition": torch.from_numpy(feeds(1, 0)[0]["condition"])}
    export_graph(DeployedGenerator(generator), example, "image", path, tolerance=1)
    return path


def test_the_copies_paint_what_the_float_graph_does_at_any_batch_size(graph, tmp_path):
    shutil.copy(graph, tmp_path)
    write_faster_graphs(tmp_path, feeds(8, 1), feeds(2, 2))
    assert {path.name for path in tmp_path.iterdir()} == {GRAPH, INT8_GRAPH, FP16_GRAPH}
    fresh = feeds(3, 3)
    expected = paint_each(graph.read_bytes(), fresh)
    assert expected.std() > 10 * MOST_ERROR
    batch = {"condition": np.concatenate([feed["condition"] for feed in fresh])}
    for name, share in ((INT8_GRAPH, 0.3), (FP16_GRAPH, 0.55)):
        copy = (tmp_path / name).read_bytes()
        assert np.square(open_session(copy).run(["image"], batch)[0] - expected).mean() <= MOST_ERROR**2
        assert len(copy) < share * graph.stat().st_size
        assert str(tmp_path).encode() not in copy


def test_int8_weights_cannot_overflow_a_cpu_without_vnni(graph, tmp_path):
    shutil.copy(graph, tmp_path)
    write_faster_graphs(tmp_path, feeds(8, 1), feeds(2, 2))
    stored = map(onnx.numpy_helper.to_array, onnx.load(tmp_path / INT8_GRAPH).graph.initializer)
    largest = max(np.abs(each.astype(int)).max() for each in stored if each.dtype == np.int8)
    assert 0 < 2 * 255 * largest < 2**15


def test_a_copy_that_disagrees_is_left_out(tmp_path):
    # Calibrated on grey, which is 0 to the network, int8 has no range for lines.
    torch.manual_seed(0)
    widths = itertools.pairwise([1, 16, 16, 1])
    generator = torch.nn.Sequential(*(torch.nn.Conv2d(*pair, 1, bias=False) for pair in widths))
    grey = np.full((1, 64, 64, 1), 128, np.uint8)
    example = {"condition": torch.from_numpy(grey)}
    export_graph(DeployedGenerator(generator), example, "image", tmp_path / GRAPH, tolerance=1)
    errors = write_faster_graphs(tmp_path, calibration=[{"condition": grey}], checks=feeds(2, 2))
    assert errors[INT8_GRAPH] > MOST_ERROR and not (tmp_path / INT8_GRAPH).exists()
    assert (tmp_path / FP16_GRAPH).exists()
