import json

import pytest

from palmforge.settings import Settings
from palmforge.shards import read_shard
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend


class Importer:
    def __init__(self, operations, folder):
        self.operations, self.folder = operations, folder

    def __call__(self, source, kind="roi", **spec):
        upload = self.operations.link_upload(source)
        job = self.operations.submit("import", {"upload": upload.id, "kind": kind, **spec})
        return self.operations.wait(job.id)

    def samples(self, job):
        storage, shards = self.operations.backend.storage, self.operations.shards(job.output["dataset"])
        return {x.meta["path"]: x for shard in shards for x in read_shard(storage.fetch(shard, self.folder))}

    def file(self, job, name):
        return json.loads(self.operations.backend.storage.read(self.operations.job_file(job.id, name)))

    def refused(self, job):
        return {record["path"]: record["reason"] for record in self.file(job, "refused.json")}


@pytest.fixture
def importer(tmp_path):
    backend = Backend(Settings(data_dir=tmp_path / "data"))
    yield Importer(Operations(backend), tmp_path)
    backend.close()
