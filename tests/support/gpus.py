"""A GPU for ONNX Runtime that a test can break. It takes every CUDA path of ours, with the CPU's kernels."""

import os
from pathlib import Path


class FakeGpu:
    """Processes that have `env` see it. Its states are `ok`, `no cuDNN`, `lost`, `full` and `wrong`."""

    def __init__(self, folder, state="ok"):
        self._state = folder / "gpu"
        self.become(state)
        paths = [str(Path(__file__).with_name("fake_cuda")), os.environ.get("PYTHONPATH")]
        self.env = {"FAKE_GPU": str(self._state), "PYTHONPATH": os.pathsep.join(filter(None, paths))}

    def become(self, state):
        self._state.write_text(state)
