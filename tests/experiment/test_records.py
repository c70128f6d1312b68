import os
import shutil

import pytest

import met
from met.experiment import records
from met.experiment.runner import Plan
from tests.campaigns import without_history

EVERYTHING = (["bn", "hi"], [f"{lang} {system}" for lang in ("bn", "hi") for system in ("example", "none", "trunc:4")])


@pytest.fixture
def finished(campaign, work_done, monkeypatch):
    monkeypatch.setattr("met.experiment.records._SETTLED_NANOSECONDS", 0)  # as if the files were old
    met.run.result(campaign.config)
    assert work_done() == EVERYTHING
    return campaign


def afresh(campaign, new_campaign):
    """What a first run of the same inputs writes, in another place."""
    other = new_campaign("elsewhere")
    shutil.rmtree(other.path)
    shutil.copytree(campaign.path, other.path, ignore=shutil.ignore_patterns("runs"))
    met.run.result(other.config, jobs=1)
    return other.files()


def test_an_untouched_submission_is_not_even_read(finished, monkeypatch):
    read, content_digest = [], records.file_digest
    monkeypatch.setattr(records, "file_digest", lambda file: read.append(file.name) or content_digest(file))
    os.utime(finished.path / "submissions/example/bn.tsv")
    assert set(met.run(finished.config, dry_run=True)["state"]) == {"up to date"}
    assert [name for name in read if name.endswith(".tsv")] == ["bn.tsv"]


def test_an_unchanged_rerun_does_no_work(finished, work_done):
    before, written = finished.files(), (finished.out / "report.html").stat().st_mtime_ns
    for name in ("data/hi/qrels.txt", "submissions/example/bn.tsv"):
        os.utime(finished.path / name)
    met.run.result(finished.config)
    assert work_done() == ([], [])
    assert finished.files() == before
    assert (finished.out / "report.html").stat().st_mtime_ns == written


def change_submission(campaign):
    campaign.submit("example", "bn", campaign.truncating("bn", 3))


def change_keeping_size_and_time(campaign):
    file = campaign.path / "submissions/example/hi.tsv"
    status, lines = file.stat(), [line.split("\t") for line in file.read_text("utf-8").splitlines()]
    file.write_text("".join(f"{word}\t{stem[::-1]}\n" for word, stem in lines), encoding="utf-8")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert file.stat().st_size == status.st_size


def drop_last_line(name):
    def change(campaign):
        file = campaign.path / name
        file.write_text("".join(file.read_text("utf-8").splitlines(keepends=True)[:-1]), encoding="utf-8")

    return change


def add_document(campaign):
    with (campaign.path / "data/hi/docs.trec").open("a", encoding="utf-8") as file:
        file.write("<DOC><DOCNO>new</DOCNO><TEXT>सोना सोना</TEXT></DOC>\n")


def setting(line):
    return lambda campaign: campaign.edit("repeats", f"{line}\nrepeats")


NOTHING = ([], [])
ALL_HINDI = ["hi"], EVERYTHING[1][3:]
CHANGES = {
    "submissions": [
        (change_submission, (["bn"], ["bn example"])),
        (change_keeping_size_and_time, (["hi"], ["hi example"])),
        (lambda c: c.submit("late", "hi", c.truncating("hi", 2)), (["hi"], ["hi late"])),
    ],
    "withdrawals": [
        (lambda c: (c.path / "submissions/example/bn.tsv").unlink(), NOTHING),
        (lambda c: c.submit("example", "hi", c.truncating("bn", 3)), (["hi"], [])),
    ],
    "data": [
        (drop_last_line("data/hi/qrels.txt"), ALL_HINDI),
        (lambda c: (c.path / "data/hi/stopwords.txt").unlink(), ALL_HINDI),
        (add_document, ALL_HINDI),
        (drop_last_line("data/bn/gold-test.txt"), (["bn"], [])),
    ],
    "retrieval": [
        (setting('models = "BM25"'), EVERYTHING),
        (lambda c: c.edit("trec_runs = true", "trec_runs = false"), EVERYTHING),
    ],
    "seed": [(setting("seed = 7"), NOTHING)],
    "metrics and languages": [
        (setting('metrics = "emma"'), NOTHING),
        (lambda c: c.edit('[languages.hi]\ncollection = "data/hi"', ""), NOTHING),
    ],
}
LOSSES = {
    "run removed": (lambda c: (c.out / "trec/hi/example.InL2.run").unlink(), (["hi"], ["hi example"])),
    "term list removed": (lambda c: (c.out / "terms/bn.txt").unlink(), (["bn"], [])),
    "views removed": (lambda c: shutil.rmtree(c.out / "tables") or (c.out / "results.json").unlink(), ([], [])),
    "output removed": (lambda c: shutil.rmtree(c.out), EVERYTHING),
    "cache cleared": (lambda c: met.cache_entries.result(clear=True), EVERYTHING),
    "counts cleared": (lambda c: met.cache_entries.result(clear=True, kind="counts"), ([], [])),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_rerun_does_only_what_changed_and_equals_a_first_run(finished, new_campaign, work_done, name):
    for change, expected in CHANGES[name]:
        change(finished)
        met.run.result(finished.config)
        assert work_done() == expected
    assert without_history(finished.files()) == without_history(afresh(finished, new_campaign))


def test_a_rerun_restores_what_was_lost(finished, work_done):
    before = finished.files()
    for name, (lose, expected) in LOSSES.items():
        lose(finished)
        met.run.result(finished.config)
        assert work_done() == expected, name
        assert finished.files() == before, name


def test_a_failed_submission_is_not_read_again(finished, work_done):
    finished.submit("bad", "hi", finished.truncating("bn", 3))
    first = met.run.result(finished.config).failures
    work_done()
    assert met.run.result(finished.config).failures == first != []
    assert work_done() == ([], [])


def test_a_submission_replaced_during_the_run_is_not_remembered(campaign, new_campaign, monkeypatch):
    file, prepare = campaign.path / "submissions/example/bn.tsv", Plan.prepare
    original = file.read_bytes()
    with monkeypatch.context() as patched:
        patched.setattr(Plan, "prepare", lambda *given: change_submission(campaign) or prepare(*given))
        met.run.result(campaign.config)
    file.write_bytes(original)
    met.run.result(campaign.config)
    assert campaign.files() == afresh(campaign, new_campaign)


def test_dry_run_lists_the_work_and_writes_nothing(campaign, cli, tmp_path):
    campaign.edit('"trunc:4"', '"mine=cmd:touch ran"')
    listed = cli("run", campaign.config, "--dry-run", "--format", "json").rows
    assert [(row["system"], row["state"]) for row in listed if row["collection"] == "hi"] == [
        (None, "to do"), ("none", "to do"), ("example", "to do"), ("mine", "always runs"),
    ]  # fmt: skip
    assert not any(path.exists() for path in (campaign.out, campaign.path / "ran", tmp_path / "cache"))


@pytest.mark.parametrize("name", ["results.json", "report.html", "terms/hi.txt", "trec/bn/example.InL2.run"])
def test_no_file_of_the_users_is_overwritten(campaign, cli, name):
    file = campaign.out / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    outcome = cli("run", campaign.config)
    assert (outcome.status, file.read_text()) == (2, "mine")
    assert f"{file} exists and is not as met wrote it" in outcome.err
    file.unlink()
    assert cli("run", campaign.config).status == 0


def test_no_file_of_the_users_is_removed(finished):
    own = [finished.out / name for name in ("trec/hi/example.InL2.run", "tables/notes.txt")]
    for file in own:
        file.write_text("mine")
    shutil.rmtree(finished.path / "submissions/example")
    met.run.result(finished.config)
    assert [file.read_text() for file in own] == ["mine", "mine"]
    assert not (finished.out / "trec/bn/example.InL2.run").exists()


def test_plots_that_are_no_longer_drawn_are_removed(campaign, monkeypatch):
    from met.report.charts import Figure

    def figures(tables):
        return {table.name: [Figure(table.name, "", "<svg/>", {})] for table in tables}

    monkeypatch.setattr("met.report.charts.figure_files", lambda drawn: {f"{each.name}.svg": b"" for each in drawn})
    monkeypatch.setattr("met.report.charts.figures", figures)
    met.run.result(campaign.config)
    assert "report-plots/system-example.svg" in campaign.files()
    shutil.rmtree(campaign.path / "submissions/example")
    met.run.result(campaign.config)
    assert [name for name in campaign.files() if "example" in name] == []
