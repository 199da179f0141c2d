"""What the chart renders from its values, and which values it refuses."""

import json
import re

import pytest
import yaml

import palmforge
from palmforge.settings import Settings
from tests.support.kubernetes import CHART, container_of, helm, pod_of, render

EXTERNAL = {
    "postgresql": {"bundled": False, "existingSecret": "ledger"},
    "redis": {"bundled": False, "existingSecret": "broker"},
    "s3": {"bundled": False, "endpoint": "https://s3.example.com", "caConfigMap": "authority"},
    "auth": {"existingSecret": "keys"},
}


def settings_of(workload):
    return {variable["name"]: variable.get("value") for variable in container_of(workload)["env"]}


def callers(objects, name):
    return objects["NetworkPolicy", name]["spec"]["ingress"][0].get("from")


def test_the_chart_is_clean_and_has_the_version_of_the_package():
    run = helm("lint", "--strict", CHART)
    assert run.returncode == 0, run.stdout
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == palmforge.__version__


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"gatewey": {}}, "gatewey"),
        ({"gateway": {"replicas": -1}}, "/gateway/replicas"),
        ({"gateway": {"port": 80}}, "/gateway/port"),
        ({"workers": {"painting": {}}}, "painting"),
        ({"workers": {"training": {"gpu": 2}}}, "gpu"),
        ({"workers": {"synthesis": {"gpus": 2}}}, "/workers/synthesis/gpus"),
        ({"workers": {"utility": {"scratch": "lots"}}}, "/workers/utility/scratch"),
        ({"ingress": {"enabled": True}}, "/ingress/host"),
        ({"postgresql": {"bundled": False}}, "/postgresql/existingSecret"),
        ({"redis": {"bundled": False}}, "/redis/existingSecret"),
        ({"s3": {"bundled": False}}, "/s3/endpoint"),
        ({"s3": {"bundled": False, "endpoint": "s3.example.com"}}, "/s3/endpoint"),
        ({"s3": {"endpoint": "https://s3.example.com"}}, "s3.bundled=false"),
        ({"settings": {"PALMFORGE_API_KEYS": "in-the-clear"}}, "PALMFORGE_API_KEYS"),
        ({"settings": {"PALMFORGE_MAX_IMAGES": "many"}}, "PALMFORGE_MAX_IMAGES"),
        ({"keda": {"enabled": True}, "workers": {"training": {"replicas": 3}}}, "maxReplicas"),
    ],
)
def test_bad_values_are_refused_by_name(values, named):
    run = helm("template", CHART, values=values)
    assert run.returncode != 0
    assert named in run.stderr


def test_every_setting_can_be_given():
    objects = render(
        **EXTERNAL | {"s3": {"publicEndpoint": "https://files.example.com", "caConfigMap": "ca"}}
    )
    rendered = {
        *settings_of(objects["Deployment", "gateway"]),
        *settings_of(objects["Deployment", "utility"]),
    }
    schema = json.loads((CHART / "values.schema.json").read_text())
    free = "|".join(schema["properties"]["settings"]["patternProperties"])
    names = {f"PALMFORGE_{field.upper()}" for field in Settings.model_fields}
    assert rendered <= names
    # The first follows from the ingress, and the second is drawn once and kept in the ledger.
    left = {name for name in names - rendered if not re.search(free, name)}
    assert left == {"PALMFORGE_PUBLIC_URL", "PALMFORGE_SIGNING_KEY"}


def test_only_pools_with_gpus_ask_for_them():
    spot = {"key": "spot", "operator": "Exists"}
    objects = render(workers={"training": {"gpus": 4, "tolerations": [spot]}, "synthesis": {"gpus": 0}})
    training, synthesis = objects["Deployment", "training"], objects["Deployment", "synthesis"]
    assert container_of(training)["resources"]["limits"]["nvidia.com/gpu"] == 4
    assert [each["key"] for each in pod_of(training)["tolerations"]] == ["spot", "nvidia.com/gpu"]
    assert settings_of(training)["PALMFORGE_DEVICE"] == "cuda"
    assert "nvidia" not in json.dumps(synthesis)
    assert settings_of(synthesis)["PALMFORGE_DEVICE"] == "cpu"
    assert "PALMFORGE_API_KEYS" not in settings_of(synthesis)


def test_every_pod_requests_its_scratch_space():
    objects = render(workers={"utility": {"scratch": "7Gi"}})
    pods = [pod_of(each) for (kind, _), each in objects.items() if kind in ("Deployment", "Job")]
    requests = [pod["containers"][0]["resources"]["requests"]["ephemeral-storage"] for pod in pods]
    assert requests == [pod["volumes"][0]["emptyDir"]["sizeLimit"] for pod in pods]
    assert len(requests) == 5 and "7Gi" in requests


def test_helm_test_runs_the_doctor_as_each_pool_runs_its_workers():
    objects = render(workers={"utility": {"replicas": 0}, "training": {"gpus": 4}})
    assert {name for kind, name in objects if kind == "Pod"} == {"synthesis-doctor", "training-doctor"}
    pod, workers = objects["Pod", "training-doctor"], objects["Deployment", "training"]
    (doctor,), worker = pod["spec"]["containers"], container_of(workers)
    assert pod["metadata"]["annotations"]["helm.sh/hook"] == "test"
    assert doctor["args"] == ["doctor", "--queue", "training"]
    assert all(doctor[field] == worker[field] for field in ("image", "env", "securityContext"))
    assert doctor["resources"]["limits"] == worker["resources"]["limits"]
    assert all(pod["spec"][field] == pod_of(workers)[field] for field in ("tolerations", "securityContext"))
    assert not workers["spec"]["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()


def test_external_stores_bring_no_pod_and_no_secret():
    objects = render(**EXTERNAL)
    assert not {kind for kind, _ in objects} & {"StatefulSet", "Secret"}
    settings = settings_of(objects["Deployment", "synthesis"])
    assert "PALMFORGE_S3_ACCESS_KEY" not in settings, "It would override workload identity."
    assert settings["PALMFORGE_S3_CA_FILE"] == "/etc/s3-ca/ca.crt"


def test_the_ingress_has_tls_and_hides_the_metrics():
    objects = render(ingress={"enabled": True, "host": "palms.example.com"})
    ingress = objects["Ingress", "gateway"]["spec"]
    paths = {path["path"]: path["pathType"] for path in ingress["rules"][0]["http"]["paths"]}
    assert paths.keys() == {"/", "/static", "/v1", "/openapi.json"}
    assert paths["/"] == "Exact"
    assert ingress["tls"] == [{"hosts": ["palms.example.com"]}]
    assert (
        settings_of(objects["Deployment", "gateway"])["PALMFORGE_PUBLIC_URL"] == "https://palms.example.com"
    )


def test_the_stores_admit_only_those_who_need_them():
    objects = render()
    own = {"podSelector": objects["NetworkPolicy", "default"]["spec"]["podSelector"]}
    assert "ingress" not in objects["NetworkPolicy", "default"]["spec"]
    assert [callers(objects, name) for name in ("postgresql", "redis", "s3")] == 3 * [[own]]

    office = {"ipBlock": {"cidr": "192.0.2.0/24"}}
    public = {"publicEndpoint": "https://files.example.com"}
    objects = render(keda={"enabled": True}, networkPolicy={"gatewayFrom": [office]}, s3=public)
    keda = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "keda"}}}
    assert callers(objects, "postgresql") == [own, keda]
    assert callers(objects, "s3") == [own, office]
    assert callers(objects, "gateway") == [office]


def test_the_example_in_the_manual_renders():
    (example,) = re.findall(r"(?s)```yaml\n(.*?)```", (CHART.parents[1] / "docs/deployment.md").read_text())
    objects = render(**yaml.safe_load(example))
    assert objects["ScaledObject", "synthesis"]["spec"]["maxReplicaCount"] == 64
    assert objects["TriggerAuthentication", "ledger"]["spec"]["secretTargetRef"][0]["key"] == "uri"
