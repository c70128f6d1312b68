import errno
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import met
from met._util import cache


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MET_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def apart(tmp_path, monkeypatch):
    """A cache that holds nothing else."""
    monkeypatch.setenv("MET_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def entry(kind, key, size=100):
    """The folder of a new entry that nothing holds."""
    return Path(
        cache.cached(kind, key, lambda folder: (folder / "data").write_bytes(b"x" * size), label=f"about {key}")
    )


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


def test_damage_of_the_right_size_to_any_file_changes_no_score(apart, cli):
    arguments, chance = ("score", "data/hi", "yass", "--format", "json"), random.Random(0)
    right = cli(*arguments)
    names = sorted(file for file in files(apart) if file.suffix != ".lock")
    assert {file.relative_to(apart).parts[0] for file in names} == {"counts", "analyses"}
    for file in names:
        content = bytearray(file.read_bytes())
        content[chance.randrange(len(content) // 2, len(content))] ^= 0x11
        file.write_bytes(content)
        assert cli(*arguments) == right
        assert file.read_bytes() != content


def test_a_damaged_record_changes_no_result(campaign, tmp_path):
    met.run.result(campaign.config)
    right = campaign.files()
    for file in (tmp_path / "cache/campaigns").rglob("value.json"):
        file.write_bytes(file.read_bytes().replace(b'"score":0.', b'"score":7.'))
    met.run.result(campaign.config)
    assert campaign.files() == right


def test_an_entry_is_on_the_disk_before_it_has_its_name(apart, pets, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda file: list(apart.glob("*/*/draft-*")) and synced.add(os.fstat(file).st_ino))
    met.score(pets, "none")
    assert synced > {file.stat().st_ino for file in files(apart) if file.suffix != ".lock"}


@pytest.mark.parametrize("upset", ["cleared", "deleted", "recounted"])
def test_a_retriever_outlives_its_cache(apart, pets, upset):
    pytest.importorskip("pyterrier")
    retriever = met.retriever(pets, "trunc:3")
    if upset == "cleared":
        subprocess.run([sys.executable, "-m", "met", "cache", "--clear"], check=True, capture_output=True)
    elif upset == "deleted":
        shutil.rmtree(apart)
    else:
        (pets / "docs.jsonl").write_text('{"docno": "d1", "text": "dog"}\n{"docno": "d2", "text": "cat"}\n')
        assert met.score(pets, "none")["score"][0] == 0
    assert list(retriever.search("cat")["docno"]) == ["d1"]
    del retriever
    met.cache_entries(clear=True)
    assert met.cache_entries().empty


def test_a_campaign_outlives_its_cache(new_campaign):
    calm, upset = new_campaign("calm"), new_campaign("upset")
    clear = (
        f"import subprocess; subprocess.run({[sys.executable, '-m', 'met', 'cache', '--clear']}, capture_output=True)"
    )
    for campaign, first_line in ((calm, ""), (upset, clear)):
        campaign.edit('"trunc:4"', '"py:mine.py:stem"')
        (campaign.path / "mine.py").write_text(f"{first_line}\nstem = lambda word: word[:3]")
        assert not met.run.result(campaign.config, jobs=1).failures
    assert upset.files() == calm.files()


def test_recounting_leaves_one_entry(apart, pets):
    for number in range(3):
        with (pets / "docs.jsonl").open("a") as file:
            file.write(json.dumps({"docno": f"new{number}", "text": "fish"}) + "\n")
        met.score(pets, "none")
    assert list(met.cache_entries()["entries"]) == [1]


def test_a_cache_that_cannot_be_written_is_named(campaign, pets, write, cli, monkeypatch):
    monkeypatch.setenv("MET_CACHE", str(write("a-file", "") / "cache"))
    for arguments in (("score", pets, "none"), ("run", campaign.config)):
        refused = cli(*arguments)
        assert (refused.status, refused.out, refused.err.count("Set MET_CACHE")) == (2, "", 1)


@pytest.mark.parametrize("room", [100, 1000, 3000])
def test_a_full_cache_is_named(apart, room):
    stopped = subprocess.run(
        [sys.executable, "-B", "-m", "met", "score", "data/hi", "none"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (stopped.returncode, "MET_CACHE" in stopped.stderr, "Traceback" in stopped.stderr) == (2, True, False)
    assert met.cache_entries().empty


def test_a_read_only_cache_serves_what_it_has(apart, pets, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    met.score(pets, "none")
    monkeypatch.setattr(Path, "mkdir", refuse)
    assert met.score(pets, "trunc:3")["score"][0] == 1
    with pytest.raises(met.MetError, match="Read-only file system. Set MET_CACHE"):
        met.score(pets, "yass")


def test_editing_a_built_in_outdates_what_was_cached(campaign, tmp_path):
    copy = shutil.copytree(Path(met.__file__).parent, tmp_path / "copy/met")
    (copy / "report/figures.py").write_text("figures = lambda table: []")
    campaign.config.write_text('systems = ["light:hi", "yass"]\n[languages.hi]\ncollection = "data/hi"')
    download = entry("downloads", "an address")

    def changed():
        command = [sys.executable, "-m", "met", "run", campaign.config, "--format", "json"]
        rows = json.loads(subprocess.run(command, cwd=copy.parent, check=True, capture_output=True).stdout)
        return {row["system"]: row["changed"] for row in rows}

    before, entries = changed(), list(met.cache_entries()["entries"])
    suffixes = copy / "analysers/builtin/data/light-hi.toml"
    suffixes.write_text(suffixes.read_text("utf-8").replace("ों", "zz"), encoding="utf-8")
    assert changed()["light:hi"] < before["light:hi"]
    assert list(met.cache_entries()["entries"]) == entries
    assert download.is_dir()


def test_documents_that_change_during_a_run_give_no_mixed_scores(campaign, monkeypatch):
    met.run.result(campaign.config)
    monkeypatch.setattr("met.experiment.datasets._KEPT", 1)
    campaign.edit('"trunc:4"', '"py:mine.py:stem"')
    documents = campaign.path / "data/hi/docs.trec"
    edited = documents.read_text("utf-8").replace("</TEXT>", " more words </TEXT>")
    code = f"import pathlib; pathlib.Path({str(documents)!r}).write_text({edited!r}, 'utf-8')\nstem = str"
    (campaign.path / "mine.py").write_text(code, encoding="utf-8")
    (failure,) = met.run.result(campaign.config, jobs=1).failures
    assert failure.startswith("hi failed: its files changed")


def test_a_session_sees_an_edited_suffix_list(campaign, tmp_path):
    copy = shutil.copytree(Path(met.__file__).parent, tmp_path / "copy/met")
    (copy / "report/figures.py").write_text("figures = lambda table: []")
    campaign.config.write_text('systems = ["light:hi"]\n[languages.hi]\ncollection = "data/hi"')
    session = f"""
import met, pathlib
before = met.run({str(campaign.config)!r})["changed"][0]
suffixes = pathlib.Path("met/analysers/builtin/data/light-hi.toml")
suffixes.write_text(suffixes.read_text("utf-8").replace("ों", "zz"), "utf-8")
print(met.run({str(campaign.config)!r})["changed"][0] < before)
"""
    assert subprocess.run([sys.executable, "-c", session], cwd=copy.parent, capture_output=True).stdout == b"True\n"
