"""Evaluations and reports as jobs, and the way from an evaluation to a login."""

import io
import zipfile
from contextlib import closing

import pytest

import palmforge
from palmforge.settings import load_settings
from palmforge_models.card import CARD, DEPLOYMENT, GRAPH
from palmforge_models.errors import InputError
from palmforge_models.starters import STARTERS
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.deployment import KEYS
from tests.support.palms import stand_ins
from tests.support.photos import pack

STARTER = "starter-recognizer"
DEBUG = {"preset": "debug", "seed": 1}


def imported(service, palms, samples=range(4), **spec):
    """Stand-ins, each a person, taken with the camera that their number picks."""
    content, rows = io.BytesIO(), ["path,identity,Camera"]
    with zipfile.ZipFile(content, "w") as archive:
        for made in stand_ins(24, 5, seed=11):
            if made.identity in palms and made.sample in samples:
                archive.writestr(f"{made.identity}-{made.sample}.png", made.data)
                rows.append(f"{made.identity}-{made.sample}.png,p{made.identity},{'ab'[made.identity % 2]}")
        archive.writestr("labels.csv", "\n".join(rows))
    return service.run("import", upload=service.upload(content.getvalue()), kind="roi", **spec)["output"][
        "dataset"
    ]


def refusal(service, kind, **spec):
    """At admission or later."""
    response = service.http.post(f"/v1/jobs/{kind}", json=spec)
    if response.status_code == 422:
        return response.json()["detail"]
    return service.wait(response.json(), "failed")["error"]["message"]


def scores(service, model=STARTER, **spec):
    return service.run("evaluation", model=model, **spec)["output"]


@pytest.fixture(scope="module")
def first(embedded):
    return imported(embedded, range(16), collection="door")


@pytest.fixture(scope="module")
def others(embedded):
    return imported(embedded, range(16, 24), range(5))


def test_datasets_are_pooled_or_enrolled_and_probed(embedded, first, others):
    pooled = scores(
        embedded, datasets=[first, {"dataset": others, "subset": {"identities": 4}}], by=["dataset", "CAMERA"]
    )
    assert (pooled["identities"], pooled["genuine_pairs"]) == (20, 16 * 6 + 4 * 10)
    assert {name: rates["people"] for name, rates in pooled["by"]["dataset"].items()} == {
        first: 16,
        others: 4,
    }
    assert [rates["people"] for rates in pooled["by"]["CAMERA"].values()] == [10, 10]
    one, other = pooled["worst_pairs"]["genuine"][0]["images"]
    assert one["label"] == other["label"] and one["path"] == f"{one['label'][1:]}-{one['sample']}.png"

    later = imported(embedded, range(12), [4], collection="door")
    probed = scores(embedded, dataset=first, probes=[later])
    assert (probed["genuine_pairs"], probed["impostor_pairs"], probed["top1"]) == (48, 12 * 60, 1)
    assert scores(embedded, dataset=first, probes=[later], enrol="random")["genuine_pairs"] == 12
    apart = imported(embedded, range(12), [4])
    for spec in ({"dataset": first, "probes": [apart]}, {"datasets": [first, apart]}):
        assert "same `collection`" in refusal(embedded, "evaluation", model=STARTER, **spec)


def test_each_condition_is_scored_beside_the_plain_images(embedded, first):
    result = scores(embedded, dataset=first, conditions=["blur", {"pose": 2, "noise": 1.5}])
    assert list(result["conditions"]) == ["blur", "pose=2,noise=1.5"] and not result["calibrated"]
    assert result["tar"] > result["conditions"]["pose=2,noise=1.5"]["tar"]
    assert result["thresholds"]["1e-2"] != result["conditions"]["blur"]["thresholds"]["1e-2"]


def test_closed_set_tests_only_the_fold_that_training_left_out(embedded, others):
    part = {"dataset": others, "subset": {"protocol": "closed-set", "fold": 2}}
    model = embedded.run("recognizer-training", datasets=[part], **DEBUG)["output"]["model"]
    closed = {"model": model, "dataset": others, "protocol": "closed-set"}
    result = scores(embedded, **closed, fold=2)
    assert (result["genuine_pairs"], result["calibrated"]) == (8 * 4, False)
    for fold in (None, 1):
        assert "the very images" in refusal(embedded, "evaluation", **closed, fold=fold)


def test_an_evaluation_gives_a_model_the_thresholds_of_a_login(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("PALMFORGE_SERVER", cluster.url)
    monkeypatch.setenv("PALMFORGE_API_KEY", KEYS["alpha"])
    files = {name: (STARTERS[STARTER] / name).read_bytes() for name in (CARD, GRAPH)}
    upload = cluster.upload(pack(tmp_path / "model.zip", files).read_bytes())
    model = cluster.wait(cluster.http.post("/v1/models", json={"upload": upload}).json())["output"]["model"]
    dataset = imported(cluster, range(16))
    *own, other = (made.data for made in stand_ins(24, 5, seed=11)[100:106])
    with pytest.raises(InputError, match="no thresholds yet"):
        palmforge.Recognizer(model).enrol(own)

    few = {"dataset": dataset, "subset": {"identities": 13}}
    assert scores(cluster, model, **few)["thresholds"]
    with pytest.raises(InputError, match="13 palms, which support no FAR"):
        palmforge.Recognizer(model).enrol(own)
    result = scores(cluster, model, dataset=dataset)
    assert result["calibrated"] and not scores(cluster, model, **few)["calibrated"]
    login = palmforge.Recognizer(model)
    assert (login.far, login.threshold) == (1e-2, result["thresholds"]["1e-2"])
    template = login.enrol(own[:3])
    assert login.verify(template, own[3]) and not login.verify(template, other)

    assert scores(cluster, model, **few, calibrate=True)["calibrated"]
    assert cluster.get(f"/v1/models/{model}/files/{DEPLOYMENT}")["calibration"]["identities"] == 13


def test_a_login_finds_a_model_of_this_machine_by_name(monkeypatch, tmp_path):
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path))
    with closing(Backend(load_settings())) as backend:
        operations = Operations(backend)
        spec = {"upload": operations.link_upload(STARTERS[STARTER]).id, "name": "front door"}
        operations.wait(operations.submit("model-registration", spec).id)
    assert palmforge.Recognizer("front door").threshold == palmforge.Recognizer(STARTER).threshold
    with pytest.raises(palmforge.PalmforgeError, match="no model 'back door'"):
        palmforge.Recognizer("back door")


@pytest.mark.parametrize(
    ("kind", "spec", "cause"),
    [
        ("evaluation", {"datasets": ["x"]}, "not both"),
        ("evaluation", {"conditions": [{"blur": 0}]}, "strength above 0"),
        ("evaluation", {"conditions": ["blur", "blur"]}, "given twice"),
        ("evaluation", {"by": ["height"]}, "They have: camera, dataset, identity, label"),
        ("evaluation", {"calibrate": True}, "ships with Palmforge"),
        ("evaluation", {"protocol": "closed-set", "probes": ["x"]}, "cannot go with"),
        ("report", {"reference_subset": {"share": 0.5}}, "needs a dataset to narrow"),
        ("report", {"reference": "x", "reference_subset": {"samples_per_identity": 9}}, "at most 4"),
    ],
)
def test_a_field_that_would_change_nothing_is_refused(embedded, first, kind, spec, cause):
    assert cause in refusal(embedded, kind, model=STARTER, dataset=first, **spec)


def test_a_report_puts_real_palms_beside_each_figure(embedded, first, others):
    shipped = embedded.run("report", dataset=first)["output"]["report"]
    assert (shipped["verdict"], shipped["real"]["source"]) == ("good", "tongji-dev")
    for part in ("identities", "consistency", "variety", "texture"):
        assert shipped[part].keys() == shipped["real"][part].keys()
    narrowed = embedded.run("report", dataset=first, reference=others, reference_subset={"identities": 5})
    assert narrowed["output"]["report"]["real"]["identities"]["examined"] == 5
    both = embedded.run("report", datasets=[first, others], references=[first, others])["output"]["report"]
    assert both["identities"]["examined"] == both["real"]["identities"]["examined"] == 24
    assert both["realism"]["images"] == both["real"]["realism"]["images"]
    assert embedded.get(f"/v1/datasets/{first}/report")["job"] == narrowed["id"]


def test_a_barely_trained_generator_is_bad_and_its_training_palms_are_searched(embedded, others):
    generator = embedded.run("generator-training", dataset=others, method="rpg", **DEBUG)["output"]["model"]
    made = embedded.run("synthesis", method="rpg", model=generator, identities=8, samples_per_identity=2)
    job = embedded.run("report", dataset=made["output"]["dataset"])
    report = job["output"]["report"]
    picture = embedded.http.get(f"/v1/jobs/{job['id']}/files/{report['closest_pairs'][0]['picture']}")
    assert picture.content.startswith(b"\x89PNG")
    assert report["verdict"] == "bad" and report["identities"]["distinct"] < 4
    assert (
        report["leakage"]["pieces"]["searched_identities"] == 8 and not report["leakage"]["pieces"]["leaks"]
    )
