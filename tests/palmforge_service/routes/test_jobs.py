import pytest

TINY = {"method": "bezier", "identities": 1, "samples_per_identity": 1}
JSON = {"Content-Type": "application/json"}


def test_a_post_answers_with_the_job_and_its_defaults(embedded):
    response = embedded.http.post("/v1/jobs/synthesis", json=TINY | {"method": "rpg"})
    job = response.json()
    assert (response.status_code, response.headers["Location"]) == (202, f"/v1/jobs/{job['id']}")
    assert (job["status"], job["progress"]["total"], job["notice"]) == ("queued", 1, None)
    assert (job["input"]["model"], job["input"]["shard_size"]) == ("starter-rpg", 1024)
    assert job["input"]["options"]["rloc_threshold"] == 0.9
    again = embedded.submit("synthesis", **job["input"])
    assert again["input"] == job["input"]
    assert embedded.members(embedded.wait(again)) == embedded.members(embedded.wait(job))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"identities": 0}, "identities: "),
        ({"identities": True}, "whole number"),
        ({"identities": 10**30}, "identities: "),
        ({"samples_per_identity": 1.5}, "samples_per_identity: "),
        ({"identities": 10**6, "samples_per_identity": 1000}, "limit is 100,000,000"),
        ({"identities": 1000, "samples_per_identity": 100, "shard_size": 1}, "Raise shard_size"),
        ({"seed": 2**53}, "seed: "),
        ({"method": "gan"}, "The methods are diffusion, canny2palm, rpg, bezier"),
        ({"samples": 3}, "samples: Unknown field"),
        ({"options": {"flavour": 1}}, "options.flavour: Unknown field"),
        ({"method": "rpg", "model": "nothing"}, "no model 'nothing'"),
        ({"model": "starter-rpg"}, "uses no model"),
        ({"name": "a\0b"}, "name: "),
    ],
)
def test_what_is_known_to_fail_is_refused_at_the_post(embedded, change, cause):
    response = embedded.http.post("/v1/jobs/synthesis", json=TINY | change)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("content", "headers", "cause"),
    [
        ("{", JSON, "not valid JSON"),
        ("{}", {"Content-Type": "application/x-www-form-urlencoded"}, "Content-Type"),
        ('{"method":"rpg","options":{"\\ud800":1}}', JSON, "options"),
        ('{"method":"rpg","options":{"rloc_threshold":NaN}}', JSON, "rloc_threshold"),
    ],
)
def test_a_body_that_is_not_clean_json_gets_its_cause(embedded, content, headers, cause):
    response = embedded.http.post("/v1/previews", content=content, headers=headers)
    assert (response.status_code, cause in response.text) == (422, True), response.text


def test_an_idempotency_key_replays_the_first_answer(deployment):
    def post(client, body):
        return client.post("/v1/jobs/synthesis", json=body, headers={"Idempotency-Key": "once"})

    first = post(deployment.http, TINY)
    deployment.wait(first.json())
    again = post(deployment.http, dict(reversed(TINY.items())))
    assert (again.status_code, again.json()) == (202, first.json())
    assert post(deployment.http, TINY | {"seed": 1}).json()["code"] == "idempotency_key_reused"


def test_lists_page_from_the_newest(deployment):
    made = [deployment.run("scripted")["id"] for _ in range(3)]
    first = deployment.get("/v1/jobs", limit=2, kind="scripted", status="succeeded")
    assert ([job["id"] for job in first["data"]], first["has_more"]) == (made[:0:-1], True)
    assert deployment.get("/v1/jobs", after=made[1])["data"][0]["id"] == made[0]
    everything, paged = [model["id"] for model in deployment.get("/v1/models", limit=100)["data"]], []
    while not paged or paged[-1]["has_more"]:
        after = {"after": paged[-1]["data"][0]["id"]} if paged else {}
        paged.append(deployment.get("/v1/models", limit=1, **after))
    assert [page["data"][0]["id"] for page in paged] == everything
    assert {"starter-rpg", "starter-canny2palm"} <= set(everything)
