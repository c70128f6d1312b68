import threading

import pytest

import met
from met import cache


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MET_CACHE", str(tmp_path))
    return tmp_path


def entry(kind, key, size=100):
    return cache.cached(kind, key, lambda folder: (folder / "data").write_bytes(b"x" * size), label=f"about {key}")


def files(root):
    return {file for file in root.rglob("*") if file.is_file()}


def test_listing(root, cli):
    made = [entry("counts", "a", 5000), entry("analyses", "b")]
    rows = cli("cache", "--format", "json").rows
    assert [(row["kind"], row["label"]) for row in rows] == [("analyses", "about b"), ("counts", "about a")]
    assert rows[1]["bytes"] == sum(file.stat().st_size for file in made[0].iterdir())
    assert list(met.cache_entries(kind="counts")["label"]) == ["about a"]
    assert "Did you mean counts" in cli("cache", "--clear", "--kind", "count").err
    assert len(met.cache_entries()) == 2


def test_clearing_removes_only_what_met_made(root, write, cli):
    folder, hexadecimal = entry("counts", "a"), "0123456789abcdef01234567"
    names = ["thesis.tex", "counts/mine.txt", "counts/mine.lock", "photos/2020/a/entry.json", folder / "note.txt"]
    names += [f"objects/{hexadecimal}/{hexadecimal}/{name}" for name in ("entry.json", "data")]
    theirs = {write(name, '{"sizes": 1}') for name in [*names, f"objects/{hexadecimal}/draft-1/a"]}
    write(entry("analyses", "b").parent / "draft-0123456789ab/00000.starts.npy", "what a kill left")
    assert [row["label"] for row in cli("cache", "--clear", "--format", "json").rows] == [
        "about b",
        "unfinished",
        "about a",
    ]
    assert files(root) == theirs
    assert met.cache_entries().empty


def test_an_entry_that_is_being_built_is_kept(root):
    started, cleared = threading.Event(), threading.Event()

    def build(folder):
        (folder / "data").write_text("whole")
        started.set()
        cleared.wait(60)

    builder = threading.Thread(target=cache.cached, args=("counts", "a", build), kwargs={"label": "slow"})
    builder.start()
    started.wait(60)
    removed = met.cache_entries(clear=True)
    cleared.set()
    builder.join()
    assert removed.empty
    assert (cache.look_up("counts", "a") / "data").read_text() == "whole"


def test_an_empty_or_absent_cache(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("MET_CACHE", str(tmp_path / "absent"))
    assert "In all: 0 bytes" in cli("cache", "--clear").out
