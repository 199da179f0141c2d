"""`examine`'s process. It prints a line of JSON a finding."""

import os
import sys
from importlib import import_module

from palmforge_models.checkup import Finding
from palmforge_models.errors import DeviceError, ModelError
from palmforge_models.training.launch import require_torch

part, device = sys.argv[1:]
try:
    if part == "training":
        require_torch()
    for finding in import_module(f"{__package__}.{part}").findings(device):
        print(finding.model_dump_json(), flush=True)
except ModelError as error:
    unusable = isinstance(error, DeviceError) and "was requested" in str(error)
    print(Finding(name=part, ok=False, detail=str(error), unusable=unusable).model_dump_json(), flush=True)
os._exit(0)
