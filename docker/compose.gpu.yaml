# Add with `-f compose.yaml -f compose.gpu.yaml`. Needs the NVIDIA Container Toolkit.
x-gpu: &gpu
  environment:
    PALMFORGE_DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: all, capabilities: [gpu]}

services:
  synthesis: *gpu
  training: *gpu
