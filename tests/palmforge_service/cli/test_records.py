"""Names, and moving datasets about. Each test that takes `palmforge` runs embedded and on a gateway."""

import re
import shutil
from pathlib import Path
from secrets import token_hex

import pytest

from palmforge.client.streaming import PalmDataset
from palmforge.manifest import read_dataset
from palmforge_service.cli import COMMANDS, JobCommand
from tests.support.deployment import KEYS
from tests.support.folders import write_photos

SMALL = "generate --method bezier --identities 4 --samples 3"
IMPORT = "import photos --kind roi --trust-labels"


@pytest.mark.parametrize("stem", ["my palms", "May/June"])
def test_a_name_stands_for_an_id_until_it_is_ambiguous(palmforge, stem):
    name = f"{stem} {token_hex(4)}"
    first = palmforge.json(f"{SMALL} --name '{name}'")["output"]["dataset"]
    job = palmforge.json(f"evaluate --model compcode --dataset '{name}'")
    assert job["input"]["dataset"] == first == palmforge.json(f"download '{name}' --out copy")["id"]
    second = palmforge.json(f"{SMALL} --name '{name}'")["output"]["dataset"]
    for line in (f"report '{name}'", f"datasets delete '{name}'"):
        assert "Give an id" in palmforge.refusal(line)
    palmforge(f"datasets delete {first}")
    assert palmforge.json(f"datasets delete '{name}'")["id"] == second


def test_a_model_has_a_name_too(palmforge):
    name = f"mine {token_hex(4)}"
    palmforge("models download starter-rpg --out files")
    model = palmforge.json(f"models register files --name '{name}'")["output"]["model"]
    line = f"generate --method rpg --model '{name}' --identities 1 --samples 1 --out palms"
    assert palmforge.json(line)["input"]["model"] == palmforge.json(line)["input"]["model"] == model
    palmforge(f"models delete '{name}'")


def test_a_folder_or_a_stored_dataset_is_extended_into_a_new_folder(palmforge):
    line = "generate --samples 3 --identities"
    base = palmforge.json(f"{SMALL} --seed 1 --out base")
    stored = palmforge.json(f"{SMALL} --seed 1")["output"]["dataset"]
    palmforge(f"{line} 6 --method bezier --seed 1 --out whole")
    for number, source in enumerate(("base", stored)):
        job = palmforge.json(f"{line} 6 --extend {source} --out more{number}")
        assert list(read_dataset(Path(f"more{number}"))) == list(read_dataset(Path("whole")))
    assert job["input"]["extend"] == stored != base["output"]["dataset"]
    assert len(list(read_dataset(Path("base")))) == 12


def test_a_folder_and_a_name_that_differ_are_not_guessed_between(local):
    local(f"{SMALL} --out palms")
    local(f"{SMALL} --name palms")
    assert "./palms" in local.refusal("evaluate --model compcode --dataset palms")
    local("evaluate --model compcode --dataset ./palms")


def test_a_folder_is_registered_on_a_server_and_then_stands_for_its_copy(local, embedded):
    there = f"--server {embedded.url} --api-key {KEYS['beta']}"
    local(f"{SMALL} --shard-size 5 --name Ours --out palms")
    assert "datasets register" in local.refusal(f"evaluate --model compcode --dataset palms {there}")
    copy = local.json(f"datasets register palms {there}")["output"]["dataset"]
    assert local.json(f"evaluate --model compcode --dataset palms {there}")["input"]["dataset"] == copy
    assert local.json(f"download {copy} --out back {there}")["name"] == "Ours"
    samples = list(read_dataset(Path("palms")))
    assert list(read_dataset(Path("back"))) == samples
    with embedded.client("beta") as http:
        image = http.get(f"/v1/datasets/{copy}/identities/{samples[-1].identity}/{samples[-1].sample}")
    assert image.content == samples[-1].image

    shard = next(Path("palms", "data").iterdir())
    shard.write_bytes(shard.read_bytes()[::-1])
    assert "checksum" in local.attempt(f"datasets register palms {there}").err


def test_an_imports_split_is_the_same_in_jobs_exports_loaders_and_other_projects(local, monkeypatch):
    write_photos(Path("photos"), identities=6, each=2)
    real = local.json(f"{IMPORT} --name photos")["output"]["dataset"]
    local("download photos --out copy")
    test = {"protocol": "open-set-1:1", "part": "test"}
    tested = {identity for _, identity in PalmDataset("copy", subset=test)}
    local(f"export {real} --format imagefolder --subset protocol=open-set-1:1,part=test --out folders")
    assert {int(path.name) for path in Path("folders").glob("0*")} == tested and len(tested) == 3
    line = "evaluate --model compcode --protocol open-set-1:1 --dataset"
    here = local.json(f"{line} photos")["output"]
    for number, step in enumerate(("datasets", "datasets register copy")):
        monkeypatch.setenv("PALMFORGE_DATA_DIR", f"elsewhere-{number}")
        local(step)
        assert local.json(f"{line} {'photos' if number else 'copy'}")["output"]["roc"] == here["roc"]
    assert sorted(path.name for path in Path().glob(".*")) == []


def test_the_owner_sees_an_imports_crops_with_one_command(palmforge):
    shutil.move(write_photos(Path("photos")) / "palm-0", "photos/<b>palm")
    real = palmforge.json(IMPORT)["output"]["dataset"]
    assert Path("crops/index.html").resolve().as_uri() in palmforge(f"crops {real} --out crops")
    page = Path("crops/index.html").read_text()
    sources = re.findall(r'src="([^"]+)"', page)
    assert len(sources) == 12 and all(Path("crops", source).is_file() for source in sources)
    assert "&lt;b&gt;palm/0.png" in page and "<b>" not in page
    palmforge(f"crops {real} --subset identities=1 --out few")
    assert len(list(Path("few/images").iterdir())) == 3 and not list(Path().glob(".*"))


def test_a_failed_import_is_tried_again_from_its_upload_and_uploads_are_listed(palmforge):
    write_photos(Path("photos"))
    assert palmforge.attempt(f"{IMPORT} --pattern '{{identity}}_x.png'").code == 1
    upload = palmforge("uploads").splitlines()[1].split()[0]
    rows = (f"{path.relative_to('photos')},{path.stem}\n" for path in Path("photos").rglob("*.png"))
    Path("labels.csv").write_text("path,identity\n" + "".join(rows))
    job = palmforge.json(f"import --upload {upload} --labels labels.csv --kind roi --trust-labels")
    assert job["output"]["identities"] == 3
    palmforge(f"uploads delete {upload}")
    assert not re.search(f"{upload}|{job['input']['labels']}", palmforge("uploads"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SMALL} --out a --out b", "--out is given twice"),
        ("--server http://127.0.0.1:1 migrate", "--server does not apply"),
        ("jobs --status failed show job-1", "--status does not apply"),
        ("jobs --api-key secret", "--api-key needs --server"),
        ("jobs --kind synthesys", "Unknown kind"),
        ("jobs file job-1 a.png --json", "--json does not apply"),
        ("export palms --format recordio --pairs 10 --out x", "`pairs` needs `holdout`"),
        ("import photos --upload upload-1 --kind roi", "not allowed with"),
    ],
)
def test_a_flag_that_would_change_nothing_is_refused(local, line, cause):
    assert cause in local.refusal(line)


def test_a_new_kind_of_job_is_one_row(local, monkeypatch):
    monkeypatch.setitem(
        COMMANDS, "make some", JobCommand("synthesis", "synthesis.SynthesisSpec", "Make some")
    )
    assert local.json(SMALL.replace("generate", "make some"))["progress"]["completed"] == 12
