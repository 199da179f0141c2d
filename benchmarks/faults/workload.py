"""The small jobs that faults strike, and what each must come to."""

import hashlib
import json
from typing import Any

from tests.support.deployment import Deployment, tar_members
from tests.support.palms import crops_zip

Job = dict[str, Any]
_SYNTHESIS = {
    "rpg": {"identities": 10, "samples_per_identity": 10, "seed": 1, "shard_size": 25},
    "canny2palm": {"identities": 20, "samples_per_identity": 4, "seed": 2, "shard_size": 30},
    "bezier": {"identities": 10, "samples_per_identity": 40, "seed": 3, "shard_size": 100},
}
NAMES = [*_SYNTHESIS, "import", "evaluation", "training"]
# Training costs ten times what the others do.
ROTATION = ["rpg", "import", "training", "bezier", "evaluation", "canny2palm", "import", "rpg", "evaluation"]


class Workload:
    def __init__(self, site: Deployment) -> None:
        self._site = site
        self._real = site.wait(self.submit("import"), seconds=600)["output"]["dataset"]

    def submit(self, name: str) -> Job:
        site = self._site
        if name == "import":
            return site.submit(
                "import", upload=site.upload(crops_zip(range(12))), kind="roi", collection="ours"
            )
        if name == "evaluation":
            return site.submit("evaluation", model="starter-recognizer", dataset=self._real)
        if name == "training":
            schedule = {"preset": "debug", "steps": 30, "checkpoint_seconds": 0.2, "seed": 1}
            return site.submit("recognizer-training", datasets=[self._real], backbone="small", **schedule)
        return site.submit("synthesis", method=name, **_SYNTHESIS[name])

    def outcome(self, job: Job) -> str:
        """A digest of its images, in order, of its weights, or of its scores."""
        output, backend = job["output"], self._site.backend
        if job["kind"] == "synthesis":
            contents = self._site.members(job)
        elif job["kind"] == "import":  # Its order is drawn for each dataset.
            shards = backend.ledger.files.owned_by(output["dataset"], "data/")
            members = (tar_members(backend.storage.read(shard)) for shard in shards)
            contents = dict(sorted(member for each in members for member in each.items()))
        elif job["kind"] == "evaluation":
            contents = {name: json.dumps(output[name]).encode() for name in ("eer", "roc")}
        else:
            weights = self._site.http.get(f"/v1/models/{output['model']}/files/model.safetensors")
            contents = {"weights": weights.raise_for_status().content}
        return hashlib.sha256(b"".join(name.encode() + data for name, data in contents.items())).hexdigest()
