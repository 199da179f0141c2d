import pytest
import torch

from palmforge_models.errors import ModelError
from palmforge_models.training.export import export_graph


def test_export_fails_when_the_graph_disagrees_with_torch(tmp_path):
    class Fickle(torch.nn.Module):
        def forward(self, values):
            return values + (1.0 if torch.jit.is_tracing() else 2.0)

    with pytest.raises(ModelError, match="differ by 1"):
        export_graph(Fickle(), {"values": torch.zeros(2, 3)}, "result", tmp_path / "graph.onnx", 1e-3)
