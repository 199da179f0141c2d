"""From a zip of palms to a scored recogniser, over HTTP."""

import pytest

from palmforge.ledger import work_owner
from tests.support.deployment import Deployment
from tests.support.palms import crops_zip

DEBUG = {"preset": "debug", "seed": 1}


def imported(service, identities, **choices):
    upload = service.upload(crops_zip(identities, **choices))
    return service.run("import", upload=upload, kind="roi", terms=["Ours only."])["output"]["dataset"]


def refusal(service, kind, **spec):
    response = service.http.post(f"/v1/jobs/{kind}", json=spec)
    assert response.status_code == 422, response.text
    return response.json()["detail"]


@pytest.fixture(scope="module")
def real(embedded):
    return imported(embedded, range(12))


def test_upload_import_generator_synthesis_recogniser_evaluation_report(deployment):
    real, strangers = imported(deployment, range(12)), imported(deployment, range(12, 20))
    training = deployment.run("generator-training", dataset=real, method="canny2palm", **DEBUG)
    generator = training["output"]["model"]
    assert training["progress"]["completed"] == training["input"]["steps"]
    assert {"l1", "gan", "critic"} < training["progress"]["details"]["curves"][-1].keys()
    assert deployment.http.get(f"/v1/jobs/{training['id']}/files/sheet.png").content.startswith(b"\x89PNG")
    assert deployment.http.get(f"/v1/models/{generator}/files/donors.npz").status_code == 404

    counts = {"identities": 6, "samples_per_identity": 3, "options": {"donors": "real"}}
    synthetic = deployment.run("synthesis", method="canny2palm", model=generator, **counts)["output"][
        "dataset"
    ]
    pretrained = deployment.run("recognizer-training", datasets=[synthetic], **DEBUG)["output"]["model"]
    assert deployment.get(f"/v1/models/{pretrained}")["terms"] == ["Ours only."]
    assert "6 of the 6 people" in refusal(deployment, "evaluation", model=pretrained, dataset=real)
    assert "same seed" in refusal(deployment, "evaluation", model=pretrained, dataset=synthetic)

    tuned = deployment.run("recognizer-training", datasets=[real, synthetic], model=pretrained, **DEBUG)
    scores = deployment.run("evaluation", model=tuned["output"]["model"], dataset=strangers)["output"]
    assert (scores["genuine_pairs"], scores["impostor_pairs"], scores["tar_at_far"]) == (32, 224, {})
    assert scores["eer"] < 0.5

    job = deployment.run("report", dataset=synthetic, reference=strangers)
    report = deployment.get(f"/v1/datasets/{synthetic}/report")
    assert report["identities"]["examined"] == 6 and report["leakage"]["training_identities"] == 12
    assert report["verdict"] == "bad" and "pieces of real palms" in report["findings"][0]
    assert report["realism"]["extractor"] == "starter-recognizer"
    assert not deployment.get(f"/v1/jobs/{job['id']}/files")["data"]
    assert deployment.http.delete(f"/v1/datasets/{real}").json()["models_holding_textures"] == [generator]


def test_open_set_protocols_keep_people_apart_even_under_new_names(embedded, real):
    half = {"dataset": real, "subset": {"protocol": "open-set-1:1"}}
    model = embedded.run("recognizer-training", datasets=[half], **DEBUG)["output"]["model"]
    renamed = imported(embedded, range(12), prefix="someone-")
    for dataset in (real, renamed):
        scores = embedded.run("evaluation", model=model, dataset=dataset, protocol="open-set-1:1")["output"]
        assert scores["people"] == 3
        assert "3 of the 6" in refusal(embedded, "evaluation", model=model, dataset=dataset)
        assert "1 of the 4" in refusal(
            embedded, "evaluation", model=model, dataset=dataset, protocol="open-set-1:3"
        )
    closed = {"model": model, "dataset": real, "protocol": "closed-set"}
    assert "the very images" in refusal(embedded, "evaluation", **closed)
    late = embedded.submit("evaluation", model=model, dataset=real, subset={"identities": 12})
    assert embedded.wait(late, "failed")["error"]["code"] == "training_overlap"


def test_a_report_on_real_palms_shows_none(embedded, real):
    job = embedded.run("report", dataset=real)
    report = job["output"]["report"]
    assert report["identities"]["distinct"] == 12 and report["consistency"]["stray_share"] == 0
    assert [pair["picture"] for pair in report["closest_pairs"]] == [None] * 8
    assert not embedded.get(f"/v1/jobs/{job['id']}/files")["data"]


@pytest.mark.parametrize(
    ("kind", "spec", "cause"),
    [
        ("generator-training", {"method": "bezier"}, "canny2palm or rpg"),
        ("generator-training", {"method": "rpg", "region": "hand"}, "not whole hands"),
        ("generator-training", {"method": "rpg", "identity_weight": 2}, "no identity loss"),
        ("recognizer-training", {"model": "starter-rpg"}, "a recogniser is needed"),
        ("recognizer-training", {"model": "starter-recognizer", "backbone": "resnet50"}, "fine-tuning keeps"),
        ("evaluation", {"model": "compcode", "subset": {"identities": 1}}, "two identities"),
        ("evaluation", {"model": "compcode", "fold": 1}, "closed-set"),
    ],
)
def test_what_must_fail_is_refused_at_once(embedded, real, kind, spec, cause):
    data = {"datasets": [real]} if kind == "recognizer-training" else {"dataset": real}
    assert cause in refusal(embedded, kind, **data, **spec)


def test_a_killed_training_job_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    with Deployment(tmp_path, lease_seconds=2, threads=1) as service:
        spec = {"datasets": [imported(service, range(12))], "steps": 300, "checkpoint_seconds": 0.2, **DEBUG}
        whole = service.run("recognizer-training", **spec)
        job = service.submit("recognizer-training", **spec)
        service.until(job, lambda now: now["progress"]["completed"] >= 60)
        service.gateway.kill()
        assert service.backend.ledger.files.get(work_owner(job["id"]), "checkpoint")
        service.gateway.start()
        first, second = (
            service.http.get(f"/v1/models/{each['output']['model']}/files/model.safetensors")
            for each in (whole, service.wait(job))
        )
        assert first.is_success and first.content == second.content
