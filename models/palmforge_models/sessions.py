"""The one place that builds ONNX Runtime sessions."""

import importlib.metadata
import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from palmforge_models.errors import DeviceError, InputError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Device = Literal["auto", "cpu", "cuda"]
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def open_session(model: Path | bytes, device: Device = "cpu", threads: int = 1) -> "InferenceSession":
    """Load a graph. `cuda` raises rather than run on the CPU; `auto` takes CUDA where it works."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read once, at import.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.use_deterministic_compute = True
    providers: list[str | tuple[str, dict[str, str]]] = [CPU]
    wants_cuda = device == "cuda" or (device == "auto" and Path("/dev/nvidiactl").exists())
    if wants_cuda and CUDA in onnxruntime.get_available_providers():
        onnxruntime.preload_dlls()
        # An exhaustive search picks kernels by timing, so two runs could differ.
        providers.insert(0, (CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}))
    # From bytes, a graph cannot pull in other files as external data.
    graph = model if isinstance(model, bytes) else model.read_bytes()
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=providers)
    except Exception as error:  # ONNX Runtime's exceptions share no base class.
        raise InputError(f"ONNX Runtime cannot load the model: {error}") from error
    session.disable_fallback()
    if wants_cuda and not on_cuda(session) and (device == "cuda" or _builds_collide()):
        raise DeviceError(_why_no_cuda())
    return session


def on_cuda(session: "InferenceSession") -> bool:
    """The GPU build lists CUDA even with no GPU, so only a live session can tell."""
    return bool(session.get_providers()[0] == CUDA)


def _builds_collide() -> bool:
    installed = {distribution.name for distribution in importlib.metadata.distributions()}
    return {"onnxruntime", "onnxruntime-gpu"} <= installed


def _why_no_cuda() -> str:
    if _builds_collide():
        return (
            "CUDA is lost because onnxruntime is installed over onnxruntime-gpu. Run "
            "`pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu`."
        )
    return (
        "CUDA was requested, but ONNX Runtime cannot use it. Check that a GPU and its driver are visible "
        "(nvidia-smi) and that the `gpu` extra is installed, or set PALMFORGE_DEVICE=cpu."
    )
