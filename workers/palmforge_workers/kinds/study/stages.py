"""Runs jobs of other kinds inside a study's one task, and remembers how far it has come.

What a stage makes is a dataset or model to the later stages alone. Its files belong to an owner whose name
goes on from the study's id, so they are the study's work, and go when that does.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from palmforge.errors import DamagedError
from palmforge.ledger import Claim, Result
from palmforge.resources import Model
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind
from palmforge_workers.runtime.staging import stage_model


class Journal:
    """The study's checkpoint: what is decided and done, and the time that it took."""

    def __init__(self, context: Context, budget: float) -> None:
        path = context.load_checkpoint()
        saved = json.loads(path.read_bytes()) if path else {}
        self.context, self.budget = context, budget
        self.made: dict[str, dict[str, Any]] = saved.get("made", {"dataset": {}, "model": {}})
        self._entries: dict[str, Any] = saved.get("entries", {})
        self._began = time.monotonic() - saved.get("spent", 0)

    @property
    def spent(self) -> float:
        """Seconds. Those since the last checkpoint of a killed attempt are not counted."""
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        return self.budget - self.spent

    def once[T](self, name: str, work: Callable[[], T]) -> T:
        """What `work` gave when it first ran to its end, in any attempt. It must be plain JSON."""
        if name not in self._entries:
            self.context.check()
            self._entries[name] = work()
            self.save()
        return self._entries[name]

    def save(self) -> None:
        path = self.context.scratch / "journal.json"
        path.write_text(json.dumps({"made": self.made, "entries": self._entries, "spent": self.spent}))
        self.context.save_checkpoint(path)

    @contextmanager
    def stage(self, name: str, doing: str) -> Iterator[Stage]:
        """`doing` is shown as the job's progress."""
        scratch = Path(tempfile.mkdtemp(prefix="stage-", dir=self.context.scratch))
        try:
            yield Stage(self, name, doing, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@dataclass(frozen=True)
class _StageClaim(Claim):
    stage_id: str

    def product_id(self, prefix: str) -> str:
        return f"{self.stage_id}-{prefix}"


class _Timed(Exception):
    """A trial has run for long enough."""


class Stage(Context):
    """To the kind that runs in it, a job with its own id, checkpoint and scratch folder."""

    def __init__(self, journal: Journal, name: str, doing: str, scratch: Path) -> None:
        vars(self).update(vars(journal.context))  # The study's lease, and its serial numbers for keys.
        self.job_id, self.scratch = f"{journal.context.job_id}-{name}", scratch
        self._journal, self._name, self._doing = journal, name, doing
        self._watch: Callable[[int, int | None], None] = lambda completed, total: None

    def admit(self, kind: Kind[Any], fields: Mapping[str, Any]) -> Any:
        spec = kind.admit(kind.spec.parse(fields), self)
        claim = vars(self._journal.context.claim) | {"input": spec.model_dump(mode="json")}
        self.claim = _StageClaim(**claim, stage_id=self.job_id)
        return spec

    def make(self, kind: Kind[Any], fields: Mapping[str, Any]) -> str:
        """The id of the dataset or model that such a job makes. No finished task is run again."""
        spec, once = self.admit(kind, fields), self._journal.once

        def first_task() -> dict[str, Any]:
            return {"parts": self._task(kind.run, spec).parts, "made": self._product()}

        first = once(self._name, first_task)
        if not (parts := kind.parts):
            return first["made"]
        for part in range(first["parts"]):
            once(f"{self._name}/{part}", lambda part=part: bool(self._task(parts.run, spec, part)))  # type: ignore[misc]

        def last_task() -> str | None:
            for _ in range(self.settings.max_tries):
                if not (damaged := self._task(parts.finish, spec).redo):
                    return self._product()
                for part in damaged:
                    self._task(parts.run, spec, part)
            raise DamagedError("The storage keeps losing or altering shards.")

        return once(f"{self._name}/finished", last_task) or ""

    def time_training(self, kind: Kind[Any], fields: Mapping[str, Any], seconds: float) -> list[float]:
        """The seconds until a training's first step, and of each step. It is dropped after `seconds`."""
        marks: list[tuple[float, int]] = []

        def watch(step: int, steps: int | None) -> None:
            if step and (not marks or step > marks[-1][1]):
                marks.append((time.monotonic(), step))
                if step == steps or (len(marks) > 3 and marks[-1][0] > marks[0][0] + seconds):
                    raise _Timed

        spec, self._watch, began = self.admit(kind, fields), watch, time.monotonic()
        with suppress(_Timed):
            kind.run(spec, self)
        (start, first), (end, last) = marks[len(marks) // 3], marks[-1]  # The first steps warm up.
        return [marks[0][0] - began, (end - start) / max(last - first, 1)]

    def _task(self, work: Callable[..., Any], spec: Any, *part: int) -> Result:
        self.result = Result()
        self.progress(0)
        work(spec, self, *part)
        for file in self.result.files:
            self._keep(file, progressed=True)
        if made := self.result.resource:
            self._journal.made[made.kind][made.view.id] = made.view.model_dump(mode="json")
        return self.result

    def _product(self) -> str | None:
        return self.result.resource.view.id if self.result.resource else None

    # What the kind calls

    def progress(
        self, completed: int, total: int | None = None, details: dict[str, Any] | None = None
    ) -> None:
        spent = round(self._journal.spent)
        super().progress(spent, max(round(self._journal.budget), spent + 1), {"stage": self._doing})
        self._watch(completed, total)

    def save_checkpoint(self, path: Path) -> None:
        super().save_checkpoint(path)
        self._journal.save()

    def model_folder(self, model_id: str) -> Path:
        """A stage's model is not cached, since a worker sweeps out those that its project does not have."""
        if model_id not in self._journal.made["model"]:
            return super().model_folder(model_id)
        if not (folder := self.scratch / model_id).exists():
            folder.mkdir()
            stage_model(self.backend, self.model(model_id), folder, self.fetch)
        return folder

    def every_model(self, digest: str | None = None) -> list[Model]:
        own = [self.model(model_id) for model_id in self._journal.made["model"]]
        return [*super().every_model(digest), *(each for each in own if digest in (None, each.digest))]

    def _find(self, kind: str, resource_id: str) -> dict[str, Any]:
        return self._journal.made.get(kind, {}).get(resource_id) or super()._find(kind, resource_id)
