import json
import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
_ABSENT_DATA = ("../shared", "model")
pytest_plugins = ["tests.campaigns", "tests.opensearch"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["MET_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def data():
    """The demo's collections."""
    return ROOT / "data"


@pytest.fixture(scope="session")
def hindi(data):
    from met.collection.load import load_collection

    return load_collection(data / "hi")


@pytest.fixture(scope="session")
def java():
    """PyTerrier, with Terrier running."""
    from met.errors import MetError
    from met.retrieval.terrier.java import started_pyterrier

    try:
        return started_pyterrier()
    except MetError as error:
        pytest.skip(f"no Terrier: {error}")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process."""
    from met.cli.main import main

    logger = logging.getLogger("met")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["met", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def said():
    """The messages of what has been diagnosed outside any command."""
    from met.diagnostics import collecting
    from met.report.messages import message

    with collecting() as diagnostics:
        yield lambda: "\n".join(map(message, diagnostics))


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file under the test's folder, and return its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def make_collection(write, tmp_path):
    """Write a collection from {docno: text}, {topic: text} and {topic: {docno: grade}}, and return its folder."""

    def make(documents, topics, qrels, stop=(), name="c"):
        lines = (json.dumps({"docno": docno, "text": text}) + "\n" for docno, text in documents.items())
        write(f"{name}/docs.jsonl", "".join(lines))
        write(f"{name}/topics.tsv", "".join(f"{topic}\t{text}\n" for topic, text in topics.items()))
        write(f"{name}/qrels.txt", "".join(f"{t} 0 {d} {g}\n" for t, row in qrels.items() for d, g in row.items()))
        if stop:
            write(f"{name}/stopwords.txt", "\n".join(stop))
        return tmp_path / name

    return make


@pytest.fixture
def pets(make_collection):
    """Three documents, where stemming lifts MAP from 0.5 to 1."""
    documents = {"d1": "cats chase mice", "d2": "a dog barks", "d3": "birds sing"}
    return make_collection(documents, {"1": "cat", "2": "dog"}, {"1": {"d1": 1}, "2": {"d2": 1}}, name="pets")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With MET_REQUIRE_ALL set, as in CI, only absent data may skip a test. An absent program fails it."""
    report = yield
    if report.skipped and os.environ.get("MET_REQUIRE_ALL") and not any(map(str(report.longrepr).count, _ABSENT_DATA)):
        report.outcome, report.longrepr = "failed", f"skipped although MET_REQUIRE_ALL is set: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def lucene(_own_cache, pytestconfig):
    """Lucene is ready to run. Its jars stay in pytest's cache from one session to the next."""
    from met._util.cache import cache_at
    from met.analysers.lucene.bridge import end_idle_processes, java_version
    from met.analysers.lucene.jars import JARS_VARIABLE, jar_folder
    from met.errors import MetError

    try:
        with cache_at(pytestconfig.cache.mkdir("lucene")):
            os.environ[JARS_VARIABLE] = str(jar_folder())
        java_version()
    except MetError as error:
        pytest.skip(f"no Lucene: {error}")
    yield
    end_idle_processes()
