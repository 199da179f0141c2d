"""The chart on a real API server, and the processes that it describes, started here."""

import subprocess
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest

from tests.support.deployment import tar_members
from tests.support.kubernetes import Namespace, api_server, container_of, pod_of
from tests.support.servers import eventually, free_port

KEY = "key-of-the-only-project"
QUEUES = ("synthesis", "training", "utility")
EVERYTHING = {
    "images": {"repository": "registry.example.com/palmforge", "tag": "next", "pullSecrets": ["registry"]},
    "keda": {"enabled": True},
    "ingress": {"enabled": True, "host": "palms.example.com", "className": "traefik", "tlsSecret": "tls"},
    "networkPolicy": {"restrictEgress": True, "egress": [{"ports": [{"port": 443}]}]},
    "serviceAccount": {"annotations": {"example.com/role": "palmforge"}},
    "workers": {"training": {"gpus": 8, "replicas": 0, "nodeSelector": {"pool": "big"}}},
    "s3": {"caConfigMap": "authority", "publicEndpoint": "https://files.example.com"},
}


@pytest.fixture(scope="module")
def kubernetes(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as cluster:
        cluster.define("ScaledObject")
        cluster.define("TriggerAuthentication")
        yield cluster


def workloads(namespace):
    return namespace.all("deployments") | namespace.all("statefulsets") | namespace.all("jobs")


def passwords(namespace):
    return {name: secret["data"] for name, secret in namespace.all("secrets").items() if "helm" not in name}


def assert_admitted(namespace):
    assert len(workloads(namespace)) == 8
    for name, workload in workloads(namespace).items():
        response = namespace.admit(workload)
        assert response.status_code == 201, f"{name}: {response.text}"


def assert_reaches_its_server(namespace, part, url):
    service, server = namespace.all("services")[part], workloads(namespace)[part]
    assert url.hostname == f"{service['metadata']['name']}.{namespace.name}.svc"
    assert (
        url.port == service["spec"]["ports"][0]["port"] == container_of(server)["ports"][0]["containerPort"]
    )
    assert service["spec"]["selector"].items() <= server["spec"]["template"]["metadata"]["labels"].items()


def test_it_installs_and_upgrades_under_the_restricted_standard(kubernetes):
    namespace = Namespace(kubernetes, "bundled")
    notes = namespace.helm("install")
    assert_admitted(namespace)
    before, drawn = workloads(namespace), passwords(namespace)
    assert namespace.secret("auth", "api-keys") not in notes

    settings = namespace.environment(before["gateway"])
    ledger, broker, files = (
        urlsplit(settings[f"PALMFORGE_{name}"]) for name in ("DATABASE_URL", "BROKER_URL", "S3_ENDPOINT")
    )
    for part, url in {"postgresql": ledger, "redis": broker, "s3": files}.items():
        assert_reaches_its_server(namespace, part, url)
    assert namespace.environment(before["postgresql"])["POSTGRES_PASSWORD"] == ledger.password
    assert namespace.arguments(before["redis"])[-2:] == ["--requirepass", broker.password]
    assert namespace.environment(before["s3"])["MINIO_ROOT_PASSWORD"] == settings["PALMFORGE_S3_SECRET_KEY"]

    namespace.helm("upgrade", **EVERYTHING)
    assert_admitted(namespace)
    assert passwords(namespace) == drawn
    ((name, migration),) = namespace.all("jobs").items()
    assert name not in before
    assert container_of(migration)["image"] == "registry.example.com/palmforge-gateway:next"
    assert namespace.all("scaledobjects").keys() == set(QUEUES)

    namespace.helm("uninstall")
    namespace.helm("install")
    assert passwords(namespace) == drawn

    del pod_of(before["gateway"])["securityContext"]
    assert "violates PodSecurity" in namespace.admit(before["gateway"]).text


def test_what_it_renders_runs_a_job(kubernetes, servers, start):
    namespace, given, port = Namespace(kubernetes, "external"), servers.environment(), free_port()
    namespace.create("secrets", "mine", stringData=given | {"api-keys": f"team:{KEY}"})

    def external(**keys):
        keys = {field: f"PALMFORGE_{name}" for field, name in keys.items()}
        return {"bundled": False, "existingSecret": "mine", "secretKeys": keys}

    namespace.helm(
        "install",
        auth={"existingSecret": "mine"},
        postgresql=external(url="DATABASE_URL"),
        redis=external(url="BROKER_URL"),
        s3=external(accessKey="S3_ACCESS_KEY", secretKey="S3_SECRET_KEY")
        | {"endpoint": given["PALMFORGE_S3_ENDPOINT"], "bucket": given["PALMFORGE_S3_BUCKET"]},
        gateway={"host": "127.0.0.1", "port": port},
        workers={queue: {"gpus": 0, "resources": {"requests": {"cpu": "500m"}}} for queue in QUEUES},
        keda={"enabled": True},
        settings={"PALMFORGE_MAX_IMAGES": 20_000_000, "PALMFORGE_LOG_LEVEL": "info"},
    )
    found = workloads(namespace)

    def launch(name):
        return start(name, "palmforge", namespace.arguments(found[name]), namespace.environment(found[name]))

    def passes(name, process):
        probe = container_of(found[name])["readinessProbe"]
        if "exec" in probe:
            return not subprocess.run(probe["exec"]["command"], env=process.environment).returncode
        with suppress(httpx.TransportError):
            return http.get(probe["httpGet"]["path"]).is_success

    def demand():
        """What KEDA would read for each pool."""
        (reference,) = namespace.all("triggerauthentications")["ledger"]["spec"]["secretTargetRef"]
        scalers = namespace.all("scaledobjects")
        queries = [scalers[queue]["spec"]["triggers"][0]["metadata"]["query"] for queue in QUEUES]
        with psycopg.connect(namespace.secret(reference["name"], reference["key"])) as ledger:
            return [ledger.execute(query).fetchone()[0] for query in queries]

    (migration,) = map(launch, namespace.all("jobs"))
    assert migration.popen.wait(90) == 0, migration.log.read_text()
    assert demand() == [0, 0, 0]

    headers = {"Authorization": f"Bearer {KEY}"}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False) as http:
        gateway = launch("gateway")
        eventually(lambda: passes("gateway", gateway.wait_until_ready()), "the gateway's probe")
        assert http.get("/v1/jobs", headers={"Authorization": ""}).status_code == 401
        spec = {"method": "rpg", "identities": 4, "samples_per_identity": 3}
        huge = spec | {"identities": 10_000, "samples_per_identity": 10_000}
        assert "20,000,000" in http.post("/v1/jobs/synthesis", json=huge).text
        location = http.post("/v1/jobs/synthesis", json=spec).headers["Location"]
        assert demand() == [1, 0, 0]

        workers = {queue: launch(queue) for queue in QUEUES}
        eventually(lambda: all(passes(q, w.wait_until_ready()) for q, w in workers.items()), "their probes")
        eventually(lambda: http.get(location).json()["completed_at"], "the job")
        job = http.get(location).json()
        assert job["status"] == "succeeded", job
        (shard,) = http.get(f"/v1/datasets/{job['output']['dataset']}/shards").json()["data"]
        assert len(tar_members(http.get(shard["url"]).content)) == 3 * 12
        assert demand() == [0, 0, 0]
        assert workers["synthesis"].stop() == 0
