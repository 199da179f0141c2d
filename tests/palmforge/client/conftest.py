import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from palmforge import Client
from palmforge.client import transport
from tests.support.deployment import KEYS


class Relay(BaseHTTPRequestHandler):
    """Passes a request on to the gateway, and spoils the answer if a fault is waiting for its path."""

    def do_GET(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        with proxy.lock:
            proxy.seen.append((self.command, self.path, self.headers))
            waiting = next((each for each in proxy.faults if each[0] in self.path), None)
            if waiting:
                proxy.faults.remove(waiting)
        fault = waiting and waiting[1]
        headers = {k: v for k, v in self.headers.items() if (k, fault) != ("Range", "ignore range")}
        answer = proxy.gateway.request(self.command, self.path, headers=headers, content=body)
        if fault == "lose answer":
            return
        self.send_response(502 if fault == "bad gateway" else answer.status_code)
        self.send_header("Content-Type", "text/html" if fault else answer.headers.get("content-type", ""))
        self.send_header("Content-Length", len(answer.content))
        self.end_headers()
        content, half = answer.content, len(answer.content) // 2
        if fault == "damage":
            content = content[:half] + bytes([content[half] ^ 1]) + content[half + 1 :]
        self.wfile.write(content[:half] if fault == "cut" else content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(embedded, monkeypatch):
    """Each of `faults` is (part of a path, what goes wrong), and happens once. `seen` has the requests."""
    monkeypatch.setattr(transport, "pause", lambda attempt: None)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server,
        httpx.Client(base_url=embedded.url) as gateway,
    ):
        server.gateway, server.faults, server.seen, server.lock = gateway, [], [], threading.Lock()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def client(proxy):
    with Client(proxy.url, KEYS["alpha"]) as connected:
        yield connected


@pytest.fixture(scope="session")
def dataset_id(embedded):
    """35 images in 5 shards."""
    spec = {"method": "bezier", "identities": 7, "samples_per_identity": 5, "shard_size": 8, "seed": 1}
    return embedded.run("synthesis", **spec)["output"]["dataset"]
