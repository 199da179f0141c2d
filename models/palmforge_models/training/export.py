"""A trained network as an ONNX graph, checked against torch."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from palmforge_models.errors import ModelError
from palmforge_models.sessions import open_session

_LARGE_BYTES = 2**17


def share_constants(path: Path) -> None:
    """Tracing writes a buffer out again at each use. Keep one copy of each large one."""
    model, names = onnx.load(path), dict[bytes, str]()
    for node in model.graph.node:
        if node.op_type == "Constant" and len((tensor := node.attribute[0].t).raw_data) > _LARGE_BYTES:
            if (content := tensor.SerializeToString()) not in names:
                names[content] = tensor.name = f"{node.output[0]}.shared"
                model.graph.initializer.append(tensor)
            node.CopyFrom(onnx.helper.make_node("Identity", [names[content]], list(node.output)))
    onnx.save(model, path)


def export_graph(
    module: nn.Module, example: dict[str, Tensor], output: str, path: Path, tolerance: float
) -> None:
    """Export with a free batch size, and fail unless ONNX Runtime gives torch's answer within `tolerance`."""
    module = module.cpu().eval().to(memory_format=torch.contiguous_format)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # Tracing takes a second where the newer exporter takes ten, and writes no source paths into the file.
        torch.onnx.export(
            module,
            tuple(example.values()),
            path,
            input_names=list(example),
            output_names=[output],
            dynamic_axes={name: {0: "batch"} for name in (*example, output)},
            opset_version=18,
            dynamo=False,
        )
        expected = module(*example.values()).numpy()
    share_constants(path)
    onnx.checker.check_model(path)
    found = open_session(path).run([output], {name: value.numpy() for name, value in example.items()})[0]
    difference = np.abs(found.astype(np.float32) - expected).max()
    if not difference <= tolerance:
        raise ModelError(f"ONNX Runtime and torch differ by {difference:.3g} on the exported model.")
