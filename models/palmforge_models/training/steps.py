"""One step of training: each phase's gradients, and then its update."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

Batch = dict[str, Tensor]
Terms = dict[str, Tensor]
# Libraries choose their kernels and take their working memory in these, which a recording may not do.
_STEPS_BEFORE_RECORDING = 2


class Phase(NamedTuple):
    """One update of a step. `losses` maps a batch to named terms, whose sum the optimiser lowers."""

    losses: nn.Module
    optimizer: torch.optim.Optimizer


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Stepper:
    """Called with a batch, it takes a step and returns the losses."""

    def __init__(self, phases: Sequence[Phase], device: torch.device, mixed: bool) -> None:
        self._phases, self._device, self._mixed = phases, device, mixed

    def __call__(self, batch: Batch) -> Terms:
        terms: Terms = {}
        for phase in self._phases:
            terms |= self._gradients(phase, batch)
            phase.optimizer.step()
        return terms

    def _gradients(self, phase: Phase, batch: Batch) -> Terms:
        phase.optimizer.zero_grad()
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._mixed):
            named = phase.losses(batch)
        torch.stack([value.float() for value in named.values()]).sum().backward()
        return {name: value.detach().float() for name, value in named.items()}


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    terms: Terms
    gradients: list[tuple[Tensor, Tensor | None]]


class ReplayingStepper(Stepper):
    """For one GPU, where launching these networks' kernels from Python takes longer than running them.

    Each phase is recorded once as a CUDA graph. So batches keep their shapes, and losses neither read a value
    back to the host nor copy one from it.
    """

    def __init__(self, phases: Sequence[Phase], device: torch.device, mixed: bool) -> None:
        super().__init__(phases, device, mixed)
        self._taken = 0
        self._batch: Batch = {}
        self._recordings: list[_Recording] = []

    def __call__(self, batch: Batch) -> Terms:
        self._taken += 1
        if self._taken <= _STEPS_BEFORE_RECORDING:
            return super().__call__(batch)
        if not self._recordings:
            self._batch = {name: values.clone() for name, values in batch.items()}
            pool = torch.cuda.graph_pool_handle()
            self._recordings = [self._record(phase, pool) for phase in self._phases]
        for name, values in batch.items():
            self._batch[name].copy_(values)
        terms: Terms = {}
        for phase, recording in zip(self._phases, self._recordings, strict=True):
            recording.graph.replay()
            for weight, gradient in recording.gradients:  # An optimiser may have dropped them.
                weight.grad = gradient
            phase.optimizer.step()
            terms |= recording.terms
        return terms

    def _record(self, phase: Phase, pool: torch.cuda._POOL_HANDLE) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        # The loader's thread goes on pinning memory meanwhile.
        with torch.cuda.graph(graph, pool, capture_error_mode="thread_local"):
            terms = self._gradients(phase, self._batch)
        return _Recording(graph, terms, [(weight, weight.grad) for weight in phase.losses.parameters()])
