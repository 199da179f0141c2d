"""Sessions in this process. Nothing else builds one of ONNX Runtime's."""

import importlib.metadata
import logging
import os
import re
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from palmforge_models.errors import CrowdedError, DeviceError, InputError
from palmforge_models.sessions.base import Device, Feed, Port, Session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

log = logging.getLogger(__name__)
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# One batch is copied while another runs. More would only take the GPU's memory.
BATCHES_ON_GPU = 2
DRIVER_FILES = [Path("/dev/nvidiactl"), Path("/dev/dxg")]
OUT_OF_MEMORY = re.compile(
    r"(?i)out of memory|bad_alloc|(failed to|unable to|can(no|')t) allocate"
    r"|ALLOC(ATION)?_FAILED|Available memory of"
)
CUDA_FAILURE = re.compile(r"(?i)\b(CUDA|cuDNN|cuBLAS|NCCL) (failure|error)")

_room_on_gpu = threading.BoundedSemaphore(BATCHES_ON_GPU)


class LocalSession(Session):
    def __init__(self, session: InferenceSession) -> None:
        inputs, outputs = (
            [Port(each.name, each.shape, each.type) for each in ports]
            for ports in (session.get_inputs(), session.get_outputs())
        )
        # The GPU build lists CUDA even with no GPU, so only a live session can tell.
        super().__init__(inputs, outputs, session.get_providers()[0] == CUDA)
        self._session = session

    def run(self, outputs: Sequence[str] | None, feed: Feed) -> list[np.ndarray]:
        try:
            return self._run(outputs, feed)
        except Exception as error:  # ONNX Runtime's exceptions share no base class.
            _raise_for_the_machine(error, self.on_cuda)
            raise

    def _run(self, outputs: Sequence[str] | None, feed: Feed) -> list[np.ndarray]:
        return self._session.run(outputs, feed)


class BoundSession(LocalSession):
    """Copies each batch into buffers that stay on the device, and lets few batches be there at once."""

    memory = "cuda"

    def __init__(self, session: InferenceSession) -> None:
        super().__init__(session)
        self._spare: list[dict[str, Any]] = [{} for _ in range(BATCHES_ON_GPU)]

    def _run(self, outputs: Sequence[str] | None, feed: Feed) -> list[np.ndarray]:
        with _room_on_gpu:
            buffers = self._spare.pop()
            try:
                binding = self._session.io_binding()
                for name, values in feed.items():
                    binding.bind_ortvalue_input(name, self._filled(buffers, name, values))
                for name in outputs or [port.name for port in self._outputs]:
                    binding.bind_output(name, self.memory)
                binding.synchronize_inputs()
                self._session.run_with_iobinding(binding)
                return binding.copy_outputs_to_cpu()
            finally:
                self._spare.append(buffers)

    def _filled(self, buffers: dict[str, Any], name: str, values: np.ndarray) -> Any:
        from onnxruntime import OrtValue

        layout, buffer = buffers.get(name, (None, None))
        if layout != (values.shape, values.dtype):
            buffer = OrtValue.ortvalue_from_shape_and_type(values.shape, values.dtype.type, self.memory)
            buffers[name] = (values.shape, values.dtype), buffer
        buffer.update_inplace(values)
        return buffer


def open_local(graph: bytes, device: Device, threads: int, arena: bool = True) -> LocalSession:
    """Without an `arena`, memory goes back to the system after each run."""
    cuda = uses_cuda(device)
    try:
        session = _load(graph, cuda, threads, arena)
    except Exception as error:
        _raise_for_the_machine(error, cuda)
        raise InputError(f"ONNX Runtime cannot load the model: {error}") from error
    if not cuda:
        return LocalSession(session)
    if session.get_providers()[0] != CUDA:
        raise DeviceError("The GPU failed: ONNX Runtime no longer opens a session on it.")
    return BoundSession(session)


def gpu_visible() -> bool:
    return any(path.exists() for path in DRIVER_FILES)


@cache
def uses_cuda(device: Device) -> bool:
    """Decided once, by running a convolution: a session opens without cuDNN, and fails only when it runs."""
    if device == "cpu" or (device == "auto" and not gpu_visible()):
        return False
    if (fault := _cuda_fault()) is None:
        return True
    if _builds_collide():
        raise DeviceError(
            "CUDA is lost because onnxruntime is installed over onnxruntime-gpu. Run "
            "`pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu`."
        )
    advice = "Check that `nvidia-smi` shows a driver for CUDA 13 and that the `gpu` extra is installed"
    if device == "cuda":
        raise DeviceError(
            f"CUDA was requested, but ONNX Runtime cannot use it: {fault} "
            f"{advice}, or set PALMFORGE_DEVICE=cpu."
        )
    log.warning("Graphs run on the CPU, since ONNX Runtime cannot use the GPU: %s %s.", fault, advice)
    return False


def _load(graph: bytes, cuda: bool, threads: int, arena: bool = True) -> InferenceSession:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read once, at import.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.use_deterministic_compute = True
    options.enable_cpu_mem_arena = arena
    # From bytes, a graph cannot pull in other files as external data.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    providers: list[str | tuple[str, dict[str, str]]] = [CPU]
    if cuda and CUDA in onnxruntime.get_available_providers():
        _preload_cuda()
        # An exhaustive search picks kernels by timing, so two runs could differ.
        providers.insert(0, (CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}))
    return onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)


@cache
def _preload_cuda() -> None:
    import onnxruntime

    with redirect_stdout(sys.stderr):  # It prints what it misses, and `--json` owns standard output.
        onnxruntime.preload_dlls()


def _cuda_fault() -> str | None:
    """Why a convolution cannot be run on the GPU now. None if it can."""
    try:
        session = _load(_convolution(), cuda=True, threads=1)
        if session.get_providers()[0] != CUDA:
            return "it finds no GPU, or no CUDA libraries."
        (sums,) = BoundSession(session)._run(None, {"image": np.ones((1, 1, 8, 8), np.float32)})
    except Exception as error:
        return f"{str(error).strip()[:500].rstrip('.')}."
    return None if np.allclose(sums, 9) else "a convolution gives wrong numbers."


def _convolution() -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    image, sums = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("image", "sums"))
    ones = numpy_helper.from_array(np.ones((1, 1, 3, 3), np.float32), "ones")
    node = helper.make_node("Conv", ["image", "ones"], ["sums"])
    graph = helper.make_graph([node], "probe", [image], [sums], [ones])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 18)])
    return model.SerializeToString()


def _raise_for_the_machine(error: Exception, cuda: bool) -> None:
    """Return only if the fault is the graph's or its caller's."""
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(str(error)):
        where = "The GPU's" if cuda else "The worker's"
        raise CrowdedError(f"{where} memory ran out while a model ran.") from error
    if cuda and (CUDA_FAILURE.search(str(error)) or _cuda_fault()):
        raise DeviceError(f"The GPU failed: {error}") from error


def _builds_collide() -> bool:
    installed = {distribution.name for distribution in importlib.metadata.distributions()}
    return {"onnxruntime", "onnxruntime-gpu"} <= installed
