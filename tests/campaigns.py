"""Fixtures for tests that run a campaign."""

import json
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CONFIG = """\
submissions = "submissions/{system}/{lang}.tsv"
out = "runs"
systems = ["trunc:4"]
repeats = 5
trec_runs = true
[languages.hi]
collection = "data/hi"

[languages.bn]
collection = "data/bn"
gold_test = "data/bn/gold-test.txt"
gold_train = "data/bn/gold-train.txt"
"""
_WITH_HISTORY = r"receipts/|tables/(participants|submissions)|report\.html|\.met-files\.json"


def without_history(files):
    """Earlier submissions are all that a rerun's output has beyond that of a first run."""
    kept = {name: content for name, content in files.items() if not re.match(_WITH_HISTORY, name)}
    return kept | {"results.json": json.loads(files["results.json"]) | {"inbox": None}}


class Folder:
    """A campaign on the demo's Hindi and Bengali data, with one submission."""

    def __init__(self, path):
        self.path, self.config, self.out = path, path / "campaign.toml", path / "runs"
        for language in ("hi", "bn"):
            shutil.copytree(ROOT / "data" / language, path / "data" / language)
            self.submit("example", language, (ROOT / f"runs/submissions/example/{language}.tsv").read_text("utf-8"))
        self.config.write_text(CONFIG)

    def submit(self, system, language, text):
        file = self.path / "submissions" / system / f"{language}.tsv"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def truncating(self, language, length):
        """A submission that cuts each word of the example."""
        lines = (ROOT / f"runs/submissions/example/{language}.tsv").read_text("utf-8").splitlines()
        return "".join(f"{word}\t{word[:length]}\n" for word in (line.split("\t")[0] for line in lines))

    def edit(self, old, new):
        text = self.config.read_text("utf-8")
        assert old in text
        self.config.write_text(text.replace(old, new), encoding="utf-8")

    def files(self):
        """All that is in the output folder, hidden files too."""
        return {str(file.relative_to(self.out)): file.read_bytes() for file in self.out.rglob("*") if file.is_file()}

    def stored(self):
        return json.loads((self.out / "results.json").read_bytes())


@pytest.fixture
def new_campaign(tmp_path, monkeypatch):
    """Makes campaigns whose reports have no plots, as those take most of the time."""
    monkeypatch.setenv("MET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("met.report.charts.figures", lambda tables: {})
    return lambda name: Folder(tmp_path / name)


@pytest.fixture
def campaign(new_campaign):
    return new_campaign("task")


@pytest.fixture
def work_done(monkeypatch):
    """Lists the collections loaded and the systems scored by retrieval since it was last called."""
    from met.collection.load import Found
    from met.experiment import retrieving

    loaded, scored = [], []
    load, evaluate = Found.load, retrieving.evaluate

    def evaluating(rewriting, name, *rest):
        scored.append(f"{rewriting.collection.name} {name}")
        return evaluate(rewriting, name, *rest)

    monkeypatch.setattr(Found, "load", lambda found, name, **how: loaded.append(name) or load(found, name, **how))
    monkeypatch.setattr(retrieving, "evaluate", evaluating)

    def since():
        found = sorted(loaded), sorted(scored)
        loaded.clear()
        scored.clear()
        return found

    return since
