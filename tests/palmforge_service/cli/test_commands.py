"""Each test that takes `palmforge` runs embedded, and again against a gateway."""

import json
from pathlib import Path

import pytest

from palmforge.manifest import read_dataset
from palmforge.specs.synthesis import SynthesisSpec
from palmforge_service.cli import COMMANDS
from tests.support.deployment import KEYS
from tests.support.folders import write_photos

SMALL = "generate --method bezier --identities 4 --samples 3"


def test_generate_gives_the_same_images_embedded_and_through_a_server(local, embedded):
    line = (
        "generate --method rpg --identities 3 --samples 2 --seed 1 --shard-size 4 --option vary_latent=false"
    )
    here = local.json(f"{line} --out here")
    there = local.json(f"--server {embedded.url} {line} --out there --api-key {KEYS['alpha']}")
    assert here["input"] == there["input"] and here["input"]["options"]["vary_latent"] is False
    assert embedded.get(f"/v1/jobs/{there['id']}")["status"] == here["status"] == "succeeded"
    assert list(read_dataset(Path("here"))) == list(read_dataset(Path("there")))
    assert {path.name for path in Path("here").iterdir()} == {path.name for path in Path("there").iterdir()}


def test_generate_needs_no_method(local):
    assert local.json("generate --model starter-rpg --identities 1 --samples 1")["input"]["method"] == "rpg"
    job = local.json("generate --identities 1 --samples 1 --detach")
    assert job["input"]["method"] == SynthesisSpec.model_fields["method"].default


def test_generate_again_changes_nothing_and_another_spec_is_refused(palmforge):
    job = palmforge.json(f"{SMALL} --out palms")
    assert job["output"]["dataset"] in palmforge(f"{SMALL} --out palms")
    assert "whose seed is" in palmforge.refusal(f"{SMALL} --seed 1 --out palms")
    assert "not empty" in palmforge.refusal(f"{SMALL} --out palms/data")


def test_from_a_detached_job_to_an_export(palmforge):
    job = palmforge(f"{SMALL} --detach --name 'my \u202epalms'").strip()
    dataset = palmforge.json(f"jobs wait {job}")["output"]["dataset"]
    assert palmforge("jobs --limit 1").splitlines()[1].split()[:4] == [job, "synthesis", "succeeded", "12/12"]
    assert palmforge.json("jobs list --status succeeded --kind synthesis")["data"][0]["id"] == job
    assert "method: bezier" in palmforge(f"jobs show {job}")
    assert palmforge("datasets").splitlines()[1].endswith(r"my \u202epalms")
    assert palmforge.json(f"download {dataset} --out palms") == palmforge.json(f"datasets show {dataset}")
    assert "--holdout" in palmforge("export palms --format imagefolder --out folders")
    assert len(list(Path("folders").glob("*/*.jpg"))) == 12
    assert palmforge.json("export palms --format recordio --holdout 2 --out records")["pairs"] == 12
    palmforge(f"datasets delete {dataset}")
    assert dataset in palmforge.refusal(f"datasets show {dataset}")


def test_cancel_clean_and_retry(palmforge):
    job = palmforge.json("generate --method bezier --identities 100 --samples 10000 --detach")["id"]
    assert "cancelled" in palmforge(f"jobs cancel {job}")
    code, out, err = palmforge.attempt(f"jobs wait {job} --json")
    assert (code, json.loads(out)["status"]) == (1, "cancelled") and "was cancelled" in err
    palmforge(f"jobs clean {job}")
    assert palmforge.json(f"jobs retry {job} --detach")["status"] == "queued"
    palmforge(f"jobs cancel {job}")


def test_photos_are_imported_and_named_in_training_jobs(palmforge):
    (write_photos(Path("photos")) / "palm-0" / "\x1b[2J.jpg").write_text("not a photo")
    code, out, err = palmforge.attempt("import photos --kind roi --term 'Ours, alone.'")
    fields = dict(line.split(": ") for line in out.splitlines() if ": " in line)
    assert (code, fields["accepted"], fields["rejected"]) == (0, "12", "1") and r"palm-0/\x1b[2J.jpg" in err
    assert "refused.json" in palmforge(f"jobs file {fields['job']}").splitlines()
    assert json.loads(palmforge(f"jobs file {fields['job']} refused.json"))[0]["reason"] == "unreadable"

    # Training is slow, and has tests of its own: these jobs are only submitted.
    real, quick = fields["dataset"], "--preset debug --no-mixed-precision --detach"
    job = palmforge.json(f"train generator --dataset {real} --method rpg --subset identities=3 {quick}")
    palmforge(f"jobs cancel {job['id']}")
    assert (job["kind"], job["input"]["subset"]["identities"]) == ("generator-training", 3)
    made = palmforge.json(f"{SMALL} --out palms")["output"]["dataset"]
    job = palmforge.json(f"train recognizer --dataset palms --dataset {real}:share=0.5 {quick}")
    palmforge(f"jobs cancel {job['id']}")
    first, second = job["input"]["datasets"]
    assert made in str(first) and (second["dataset"], second["subset"]["share"]) == (real, 0.5)
    assert job["input"]["mixed_precision"] is False
    assert palmforge.json(f"datasets show {real}")["terms"] == ["Ours, alone."]


def test_a_folder_is_evaluated_and_reported_on(palmforge):
    palmforge(f"{SMALL} --out palms")
    scores = palmforge("evaluate --model compcode --dataset palms --subset samples_per_identity=2")
    assert "eer: " in scores and "genuine_pairs: 4" in scores
    report = palmforge.json("report palms")["output"]
    assert palmforge.json(f"datasets report {report['dataset']}").items() >= report["report"].items()
    assert "identities.distinct " in palmforge(f"datasets report {report['dataset']}")


def test_a_model_is_downloaded_registered_and_deleted(palmforge):
    palmforge("models download starter-rpg --out mine")
    model = palmforge.json("models register mine --name Mine")["output"]["model"]
    listed = {each["id"]: each["digest"] for each in palmforge.json("models")["data"]}
    assert listed[model] == listed["starter-rpg"]
    palmforge(f"models delete {model}")
    assert model not in palmforge("models list")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate --method rpg --identities 0 --samples 1 --out x", "identities: Input should be greater"),
        ("generate --method dalle --identities 1 --samples 1 --out x", "Unknown method 'dalle'"),
        ("generate --method rpg --identities many --samples 1", "invalid int value: 'many'"),
        (f"{SMALL} --model nope --out x", "nope"),
        (f"{SMALL} --option flavour=red --out x", "options.flavour: Unknown field"),
        (f"{SMALL} --option colour", "KEY=VALUE"),
        (f"{SMALL} --out x --detach", "not allowed with"),
        ("import nowhere --kind roi", "nowhere does not exist"),
        ("import nowhere --kind roi --size 1", "size: Input should be greater"),
        ("train recognizer --dataset ds-1:share=1,half", "KEY=VALUE"),
        ("evaluate --model compcode --dataset ./nowhere", "no manifest.json"),
        ("download ds-1 --out x", "no dataset 'ds-1'"),
        ("export nowhere --format recordio --out x", "no manifest.json"),
        ("jobs --limit 0", "1 to 100"),
        ("jobs --server nowhere", "http://host:8000"),
        ("models delete starter-rpg", "starter"),
        ("worker painting", "invalid choice"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(palmforge, line, cause):
    assert cause in palmforge.refusal(line)
    assert not Path("x").exists()


@pytest.mark.parametrize("command", [*COMMANDS, "train generator", "train recognizer", "models register"])
def test_every_command_has_help(local, command):
    assert local(f"{command} --help").startswith(f"usage: palmforge {command}")
