"""Gives a process, and those that it starts, a GPU that is really the CPU. See `tests.support.gpus`."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

from palmforge_models import painter
from palmforge_models.sessions import local

STATE = Path(os.environ["FAKE_GPU"])
FAILURES = {
    "no cuDNN": "Non-zero status code returned while running Conv node. libcudnn.so.9: cannot open the file",
    "lost": "CUDA failure 719: unspecified launch failure ; GPU=0",
    "full": "Failed to allocate memory for requested buffer of size 2147483648",
}


class Session(onnxruntime.InferenceSession):
    def __init__(self, graph, options, providers, **more):
        super().__init__(graph, options, providers=[local.CPU], **more)
        self.on_gpu = providers[0] != local.CPU

    def get_providers(self):
        return [local.CUDA, local.CPU] if self.on_gpu else [local.CPU]

    def run_with_iobinding(self, binding):
        if failure := FAILURES.get(STATE.read_text()):
            raise RuntimeError(failure)
        super().run_with_iobinding(binding)
        for output in binding.get_outputs():
            if STATE.read_text() == "wrong" and len(output.shape()) == 4 and output.shape()[0] > 1:
                output.update_inplace(255 - output.numpy())


onnxruntime.InferenceSession = Session
onnxruntime.get_available_providers = lambda: [local.CUDA, local.CPU]
onnxruntime.preload_dlls = lambda: None
local.DRIVER_FILES[:] = [STATE]
local.BoundSession.memory = "cpu"
painter._CUDA_BATCH = 2  # A real batch would take the CPU minutes.
