"""Who is in what, as the project remembers it."""

from contextlib import closing

import pytest

import palmforge
from palmforge.errors import InvalidRequestError
from palmforge.settings import Settings
from palmforge.specs.subsets import Subset
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds.shared.lineages import lineage_of, model_lineage, refuse_overlap
from palmforge_workers.kinds.shared.selection import Selection
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.folders import noise
from tests.support.palms import crops_zip
from tests.support.photos import pack, saved

TRAIN, TEST = (Subset(protocol="open-set-1:1", part=part) for part in ("train", "test"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path / "data"))
    with closing(Backend(Settings())) as backend:
        yield Operations(backend)


def run(project, kind, path, /, **spec):
    job = project.wait(project.submit(kind, {"upload": project.link_upload(path).id, **spec}).id)
    assert job.status == "succeeded", job.error
    return job.output.get("dataset") or job.output["model"]


def imported(project, folder, content):
    (path := folder / f"{len(list(folder.iterdir()))}.zip").write_bytes(content)
    return run(project, "import", path, kind="roi", trust_labels=True)


def model_that_saw(project, folder, starter, lineage):
    """A starter's graph, made another file, with a record of its own."""
    files = {path.name: path.read_bytes() for path in STARTERS[starter].iterdir()}
    files.pop("deployment.json", None)  # It is for the starter's own file.
    files["model.onnx"] += b"\x32\x01x"  # Sets the graph's doc string.
    return run(
        project, "model-registration", pack(folder / "model", files | {"lineage.json": lineage.encode()})
    )


def test_imports_of_one_collection_put_a_person_on_one_side(project, tmp_path):
    sides = []
    for session, people in enumerate((range(12), range(12), range(7, 20))):
        files = {f"{person}/a.png": saved(noise(100 * session + person)) for person in people}
        folder = pack(tmp_path / f"session{session}", files)
        dataset = run(project, "import", folder, kind="roi", collection="ours", trust_labels=True)
        sides.append([set(Selection(project, dataset, part).shown.people) for part in (TRAIN, TEST)])
    trained, tested = (set().union(*side) for side in zip(*sides, strict=True))
    assert not trained & tested and sides[0] == sides[1] and len(sides[0][0]) == 6
    assert abs(len(sides[2][0]) - len(sides[2][1])) <= 3


def test_resaved_photos_and_a_download_that_comes_back_do_not_pass_for_new(project, tmp_path):
    real = imported(project, tmp_path, crops_zip(range(8)))
    model = model_that_saw(project, tmp_path, "starter-recognizer", Selection(project, real, TRAIN).shown)
    assert "lineage.json" not in {file.name for file in project.model(model).files}
    (tmp_path / "model" / "lineage.json").unlink()
    again = run(project, "model-registration", tmp_path / "model")
    project.delete_model(model)
    copies = imported(project, tmp_path, crops_zip(range(8), prefix="other-", quality=75))
    with pytest.raises(InvalidRequestError, match="2 of the 4 people") as refusal:
        project.submit("evaluation", {"model": again, "dataset": copies})
    assert refusal.value.code == "training_overlap" and "closed-set" not in str(refusal.value)
    refuse_overlap(project, again, Selection(project, real, TEST).shown)


def test_a_generated_folder_holds_no_lineage_and_the_project_remembers_it(project, tmp_path):
    seen = lineage_of([{"person": "ann", "digest": "0123456789abcdef"}])
    model = model_that_saw(project, tmp_path, "starter-rpg", seen)
    job = palmforge.generate(method="rpg", model=model, identities=2, samples=1, out=tmp_path / "out")
    assert not any(b"0123456789abcdef" in path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))
    assert model_lineage(project, model) == seen
    project.delete_model(model)
    project.link_dataset(tmp_path / "out")
    assert Selection(project, job.output["dataset"]).ancestry == seen
