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
from palmforge_workers.kinds.importing import kind as importing
from palmforge_workers.kinds.study import kind as study
from palmforge_workers.kinds.synthesis import kind as synthesis
from palmforge_workers.kinds.synthesis import preview
from palmforge_workers.runtime.kind import Kind

_ALL: list[Kind[Any]] = [
    synthesis.KIND,
    importing.KIND,
    generator_training.KIND,
    recognizer_training.KIND,
    evaluation.KIND,
    report.KIND,
    study.KIND,
    preview.KIND,
    registration.KIND,
    dataset_registration.KIND,
]
KINDS = {kind.name: kind for kind in _ALL}
