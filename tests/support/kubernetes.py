"""A real kube-apiserver on loopback, with Helm. It admits pods, but nothing runs them."""

import base64
import json
import math
import re
import secrets
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import yaml

from tests.support.servers import Process, eventually, free_port

CHART = Path(__file__).parents[2] / "helm" / "palmforge"
_GROUPS = {
    "deployments": "apis/apps/v1",
    "statefulsets": "apis/apps/v1",
    "jobs": "apis/batch/v1",
    "scaledobjects": "apis/keda.sh/v1alpha1",
    "triggerauthentications": "apis/keda.sh/v1alpha1",
    "ingresses": "apis/networking.k8s.io/v1",
    "networkpolicies": "apis/networking.k8s.io/v1",
}


def helm(*words, values=None):
    command = ["helm", *map(str, words), *(["--values", "-"] if values else [])]
    return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True, timeout=120)


def render(**values):
    """The chart's objects, by kind and by name without the release's."""
    run = helm("template", "palmforge", CHART, values=values)
    assert run.returncode == 0, run.stderr
    objects = filter(None, yaml.safe_load_all(run.stdout))
    return {(each["kind"], each["metadata"]["name"].removeprefix("palmforge-")): each for each in objects}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def container_of(workload):
    (container,) = pod_of(workload)["containers"]
    return container


@contextmanager
def api_server(folder):
    token, port = secrets.token_hex(16), free_port()
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    key, authority = folder / "accounts.key", folder / "apiserver.crt"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
    commands = {
        "etcd": {
            "data-dir": folder / "etcd",
            "listen-client-urls": etcd,
            "advertise-client-urls": etcd,
            "listen-peer-urls": peer,
            "unsafe-no-fsync": "true",
        },
        "kube-apiserver": {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": folder,
            "token-auth-file": folder / "tokens.csv",
            "service-cluster-ip-range": "10.0.0.0/24",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
        },
    }
    with ExitStack() as stack:
        for name, flags in commands.items():
            words = (f"--{flag}={value}" for flag, value in flags.items())
            server = Process([name, *words], folder / f"{name}.log").start()
            stack.callback(server.kill)
        eventually(lambda: "Serving securely" in server.wait_until_ready().log.read_text(), "kube-apiserver")
        cluster = Cluster(folder, f"https://127.0.0.1:{port}", token, authority)
        stack.callback(cluster.http.close)
        eventually(lambda: cluster.http.get("/readyz").is_success, "kube-apiserver to be ready")
        yield cluster


class Cluster:
    def __init__(self, folder, url, token, authority):
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=authority),
            trust_env=False,
            timeout=60,
        )
        config = {
            "clusters": [{"name": "c", "cluster": {"server": url, "certificate-authority": str(authority)}}],
            "users": [{"name": "u", "user": {"token": token}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "c",
        }
        self.config = folder / "kubeconfig"
        self.config.write_text(yaml.safe_dump(config))

    def create(self, path, name, **fields):
        response = self.http.post(path, json={"metadata": {"name": name}} | fields)
        assert response.is_success, response.text

    def define(self, kind):
        """One of KEDA's kinds, with any fields."""
        plural = f"{kind.lower()}s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        spec = {"group": "keda.sh", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
        spec["versions"] = [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}]
        self.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", f"{plural}.keda.sh", spec=spec)
        eventually(lambda: self.http.get(f"/{_GROUPS[plural]}/{plural}").is_success, kind)


class Namespace:
    """Enforces the restricted pod standard, and holds one release, `palmforge`."""

    def __init__(self, cluster, name):
        self._cluster, self.name = cluster, name
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        cluster.create("/api/v1/namespaces", name, metadata={"name": name, "labels": labels})
        self.create("serviceaccounts", "default")

    def helm(self, verb, **values):
        words = [verb, "palmforge", *([] if verb == "uninstall" else [CHART])]
        run = helm(*words, "--namespace", self.name, "--kubeconfig", self._cluster.config, values=values)
        assert run.returncode == 0, run.stderr
        assert "PodSecurity" not in run.stderr
        return run.stdout

    def create(self, plural, name, **fields):
        self._cluster.create(self._path(plural), name, **fields)

    def all(self, plural):
        found = self._cluster.http.get(self._path(plural)).raise_for_status().json()["items"]
        return {each["metadata"]["name"].removeprefix("palmforge-"): each for each in found}

    def secret(self, name, key):
        return base64.b64decode(self.all("secrets")[name.removeprefix("palmforge-")]["data"][key]).decode()

    def admit(self, workload):
        """Ask to run a workload's pod, as its controller would."""
        claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
        claimed = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
        spec = pod_of(workload) | {"volumes": pod_of(workload)["volumes"] + claimed}
        pod = {"metadata": {"name": "trial"}, "spec": spec}
        return self._cluster.http.post(self._path("pods"), params={"dryRun": "All"}, json=pod)

    def environment(self, workload):
        container, found = container_of(workload), {}
        for variable in container["env"]:
            source = variable.get("valueFrom", {})
            if "secretKeyRef" in source:
                value = self.secret(**source["secretKeyRef"])
            elif "resourceFieldRef" in source:
                kind, resource = source["resourceFieldRef"]["resource"].split(".")
                value = str(math.ceil(float(container["resources"][kind][resource].replace("m", "e-3"))))
            else:
                value = variable["value"]
            found[variable["name"]] = value
        return found

    def arguments(self, workload):
        env = self.environment(workload)
        return [re.sub(r"\$\((\w+)\)", lambda name: env[name[1]], w) for w in container_of(workload)["args"]]

    def _path(self, plural):
        return f"/{_GROUPS.get(plural, 'api/v1')}/namespaces/{self.name}/{plural}"
