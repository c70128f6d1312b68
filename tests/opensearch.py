"""A real OpenSearch on loopback. MET_TEST_OPENSEARCH names the conda environment that holds it."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pytest
import urllib3

_START_SECONDS = 240


@dataclass(frozen=True)
class OpenSearch:
    url: str

    def call(self, method, path, body=None):
        """A list is sent as one line of JSON for each item."""
        lines = body if isinstance(body, list) else [] if body is None else [body]
        sent = "".join(json.dumps(line) + "\n" for line in lines)
        headers = {"Content-Type": "application/json"}
        answer = urllib3.request(method, f"{self.url}/{path}", body=sent, headers=headers, timeout=60, retries=False)
        assert answer.status < 300, answer.data
        return answer.json()

    def index(self, analysis=None, fields=None, documents=None, **settings):
        """The name of a new index of one shard.

        `fields` is {field: its analyser's name, or its mapping}, and `documents` is {docno: {field: text}}.
        """
        name = f"index-{uuid4().hex[:8]}"
        properties = {
            field: {"type": "text", **({"analyzer": mapping} if isinstance(mapping, str) else mapping)}
            for field, mapping in (fields or {}).items()
        }
        settings |= {"number_of_shards": 1, "number_of_replicas": 0, "analysis": analysis or {}}
        self.call("PUT", name, {"settings": settings, "mappings": {"properties": properties}})
        if documents:
            lines = [line for docno, document in documents.items() for line in ({"index": {"_id": docno}}, document)]
            assert not self.call("POST", f"{name}/_bulk?refresh=true", lines)["errors"]
        return name

    def search(self, index, query, fields, size=1000, **options):
        """{docno: score}, best first. The options are those of `multi_match`."""
        body = {"query": {"multi_match": {"query": query, "fields": fields, **options}}, "size": size, "_source": False}
        return {hit["_id"]: hit["_score"] for hit in self.call("POST", f"{index}/_search", body)["hits"]["hits"]}

    def spec(self, index, analyser):
        return f"opensearch:{self.url}/{index}#{analyser}"


@pytest.fixture(scope="session")
def opensearch():
    if not (prefix := os.environ.get("MET_TEST_OPENSEARCH")):
        pytest.skip("no OpenSearch: set MET_TEST_OPENSEARCH to a conda environment that holds it")
    with running(Path(prefix).absolute()) as server:
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the tests that need the server, so it starts once."""
    for item in items:
        if "opensearch" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("opensearch"))


@contextmanager
def running(prefix):
    """It refuses to run as root, and `nobody` cannot reach pytest's own folders."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="met-opensearch-") as folder:
        home, (port, transport_port) = Path(folder), _free_ports()
        _furnish(home, prefix / "libexec" / "opensearch", port, transport_port)
        for path in (home, *home.rglob("*")) if user else ():
            if not path.is_symlink():
                shutil.chown(path, user)
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_HOME": folder,
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        with (home / "output").open("w") as output:
            process = subprocess.Popen(
                [home / "bin" / "opensearch"], cwd=home, env=environment, user=user, stdout=output, stderr=output
            )
        try:
            yield _started(process, OpenSearch(f"http://127.0.0.1:{port}"), home / "output")
        finally:
            process.kill()
            process.wait()


def _free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def _furnish(home, installed, port, transport_port):
    """A home of its own, so that nothing is written where it is installed."""
    for name in ("bin", "config"):
        shutil.copytree(installed / name, home / name)
    for name in ("agent", "lib", "modules"):
        (home / name).symlink_to(installed / name)
    for name in ("data", "logs", "plugins", "tmp"):
        (home / name).mkdir()
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": transport_port,
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (home / "config" / "opensearch.yml").write_text(json.dumps(settings))


def _started(process, server, output):
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(urllib3.exceptions.HTTPError, AssertionError):
            server.call("GET", "_cluster/health?wait_for_status=green")
            return server
        time.sleep(0.25)
    pytest.fail(f"OpenSearch did not start:\n{output.read_text()[-3000:]}")
