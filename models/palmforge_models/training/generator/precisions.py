"""Faster copies of a generator's graph: int8 for the CPU and fp16 for CUDA, each kept only if it agrees."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx

from palmforge_models.card import FP16_GRAPH, GRAPH, INT8_GRAPH
from palmforge_models.sessions import open_session
from palmforge_models.sessions.base import Feed

MOST_ERROR = 1.0
"""The root mean square, in grey levels, by which a copy's images may differ from the float graph's."""
_THIN = 16


def write_faster_graphs(
    folder: Path, calibration: Sequence[Feed], checks: Sequence[Feed]
) -> dict[str, float]:
    """Write the copies that agree with the folder's graph on `checks`. Returns each copy's error."""
    expected = paint_each((folder / GRAPH).read_bytes(), checks)
    # Imported after a session was opened, which turns ONNX Runtime's telemetry off.
    from onnxruntime.quantization import quant_pre_process

    errors = {}
    with tempfile.TemporaryDirectory(dir=folder) as scratch, warnings.catch_warnings(action="ignore"):
        folded = Path(scratch, GRAPH)
        quant_pre_process(folder / GRAPH, folded, skip_symbolic_shape=True)
        for name, convert in ((INT8_GRAPH, _to_int8), (FP16_GRAPH, _to_fp16)):
            graph = convert(folded, calibration)
            errors[name] = float(np.sqrt(np.square(paint_each(graph, checks) - expected).mean()))
            if errors[name] <= MOST_ERROR:
                (folder / name).write_bytes(graph)
    return errors


def paint_each(graph: bytes, feeds: Sequence[Feed]) -> np.ndarray:
    session = open_session(graph)
    return np.concatenate([session.run(["image"], feed)[0] for feed in feeds], dtype=np.float32)


def _to_int8(source: Path, calibration: Sequence[Feed]) -> bytes:
    """Convolutions only. The thin ones, at either end, cost little and touch pixels, so they stay float."""
    from onnxruntime.quantization import QuantType, quantize_static

    graph = onnx.load(source).graph
    shapes = {each.name: each.dims for each in graph.initializer}
    thin = [n.name for n in graph.node if n.op_type == "Conv" and min(shapes[n.input[1]][:2]) < _THIN]
    feeds, target = iter(calibration), source.with_name(INT8_GRAPH)
    quantize_static(
        source,
        target,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        op_types_to_quantize=["Conv", "Relu"],
        nodes_to_exclude=thin,
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        per_channel=True,
        # Without VNNI, pairs of products are summed in 16 bits, which weights of 7 bits cannot overflow.
        reduce_range=True,
    )
    return target.read_bytes()


def _to_fp16(source: Path, calibration: Sequence[Feed]) -> bytes:
    from onnxruntime.transformers.float16 import convert_float_to_float16

    return convert_float_to_float16(onnx.load(source), keep_io_types=True).SerializeToString()
