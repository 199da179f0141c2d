import shutil
from contextlib import closing

import pytest

from palmforge.errors import UnavailableError
from palmforge.settings import Settings
from palmforge_workers.runtime.broker import Broker
from tests.support.servers import Process, free_port, self_signed


def test_the_certificate_is_checked_whatever_the_url_holds(tmp_path):
    port, certificate, log = free_port(), self_signed(tmp_path), tmp_path / "log"
    command = [shutil.which("redis-server"), "--bind", "127.0.0.1", "--port", 0, "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", "private.key", "--tls-auth-clients", "no"]
    command += ["--requirepass", "my_ssl_password", "--save", ""]
    server = Process(command, log, ready=lambda: "Ready to accept" in log.read_text(), cwd=tmp_path).start()

    def check(host="127.0.0.1", query=""):
        with closing(
            Broker(Settings(broker_url=f"rediss://:my_ssl_password@{host}:{port}/0{query}"))
        ) as broker:
            broker.check()

    try:
        check(query=f"?ssl_ca_certs={certificate}")
        for host, query in (("127.0.0.1", ""), ("localhost", f"?ssl_ca_certs={certificate}")):
            with pytest.raises(UnavailableError):
                check(host, query)
    finally:
        server.kill()
