"""The table of job kinds."""

from typing import Any

from palmforge_workers.kinds import (
    dataset_registration,
    evaluation,
    generator_training,
    recognizer_training,
    registration,
    report,
)
from palmforge_workers.kinds.importing.kind import KIND as IMPORTING
from palmforge_workers.kinds.study.kind import KIND as STUDY
from palmforge_workers.kinds.synthesis import preview
from palmforge_workers.kinds.synthesis.kind import KIND as SYNTHESIS
from palmforge_workers.runtime.kind import Kind

_ALL: list[Kind[Any]] = [
    SYNTHESIS,
    IMPORTING,
    generator_training.KIND,
    recognizer_training.KIND,
    evaluation.KIND,
    report.KIND,
    STUDY,
    preview.KIND,
    registration.KIND,
    dataset_registration.KIND,
]
KINDS = {kind.name: kind for kind in _ALL}
