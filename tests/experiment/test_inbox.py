"""What teams send: finding it, its history, deadlines and receipts."""

import hashlib
import io
import json
import os
import re
import shutil
import tarfile
import zipfile
from itertools import product

import pytest

import met
from met.experiment.records import FileDigests
from met.experiment.submissions import find_submissions

PLAIN, WITH_RUNS = "{team}/{lang}.tsv", "{team}/{run}/{lang}.tsv"
PAST, EARLIER = "2020-03-31T23:59:59-12:00", "2020-03-30T09:00:00Z"


def pack(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    files = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


def rows(result, table, *keys, **wanted):
    return [tuple(row[key] for key in keys) for row in result.table(table).rows if wanted.items() <= row.items()]


def receipt(campaign, team):
    return (campaign.out / f"receipts/{team}.txt").read_text("utf-8")


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize(
    ("patterns", "archive", "files", "found"),
    [
        ([PLAIN], "a.zip", "hi.tsv bn.tsv", "a - bn, a - hi"),
        ([PLAIN], "a.tar.gz", "./top/Hindi.txt ./top/bangla.csv README.md", "a - hi, a - bn"),
        ([PLAIN], "a.zip", "top/deeper/hi.tsv __MACOSX/top/._hi.tsv code/stem.py", "a - hi"),
        ([PLAIN], "a.zip", "hi.tsv old/bn.tsv", "a - hi"),
        ([PLAIN], "a.zip", r"top\hi.tsv", "a - hi"),
        ([PLAIN], "a.zip", "one/hi.tsv two/hi.tsv", ""),
        ([PLAIN], "a/results.zip", "hi.tsv", "a - hi"),
        ([PLAIN], "a/hi.zip", "output.txt", "a - hi"),
        ([PLAIN], "a/hi.zip", "bn.tsv", "a - bn"),
        ([WITH_RUNS], "a.zip", "a/one/hi.tsv a/two/hi.tsv", "a one hi, a two hi"),
        (["{team}.zip/{run}/{lang}.tsv"], "a.zip", "one/hi.tsv", "a one hi"),
        (["{team}/{system}-{lang}.tsv"], "a.tgz", "one-hi.tsv", "a one hi"),
        (["all.zip/{team}/{lang}.tsv"], "all.zip", "a/hi.tsv b/hi.tsv", "a - hi, b - hi"),
        (["{team}-{lang}.tsv"], "upload.zip", "a-hi.tsv", "a - hi"),
        ([PLAIN, WITH_RUNS], "a/one.zip", "hi.tsv", "a one hi"),
        ([PLAIN, WITH_RUNS], "a.zip", "top/hi.tsv", "a - hi"),
        ([PLAIN, WITH_RUNS], "a/hi.zip", "hi.tsv", "a - hi"),
    ],
)
def test_an_archive_stands_for_a_folder(tmp_path, patterns, archive, files, found):
    pack(tmp_path / archive, dict.fromkeys(files.split(), "x"))
    candidates, _ = find_submissions(patterns, tmp_path, {"hi": "hi", "bn": "bn"}, FileDigests(None))
    assert ", ".join(f"{each.team} {each.run or '-'} {each.language}" for each in candidates) == found


def test_a_messy_inbox(campaign):
    folder, three = campaign.path / "submissions", campaign.truncating("hi", 3)
    campaign.edit('"submissions/{system}/{lang}.tsv"', f'["submissions/{PLAIN}", "submissions/{WITH_RUNS}"]')
    campaign.submit("plain", "hi", three)
    campaign.submit("plain", "hi_v2", three)
    (folder / "plain/Bengali final.docx").write_bytes(b"PK")
    shuffled = "".join(reversed(three.splitlines(keepends=True)))
    pack(
        folder / "packed.zip", {"Hindi.txt": shuffled.encode("utf-16"), "bn.tsv": campaign.truncating("bn", 3) + "x\n"}
    )
    pack(folder / "runs.tar.gz", {f"top/{n}/hi.tsv": campaign.truncating("hi", n) for n in (2, 4, 6)})
    (folder / "cut.zip").write_bytes((folder / "packed.zip").read_bytes()[:500])
    result = met.run.result(campaign.config)

    scores = dict(rows(result, "scores", "system", "score", collection="hi"))
    assert scores["packed"] == scores["plain"] != scores["runs-4"] == scores["trunc:4"]
    assert [failure.partition(" failed")[0] for failure in result.failures] == [
        "cut on hi",
        "cut on bn",
        "packed on bn",
    ]
    assert "submissions/packed.zip/bn.tsv, line 369" in result.failures[2]
    assert rows(result, "submissions", "file", "sha256", "same_as", team="plain") == [
        ("plain/hi.tsv", sha256(three), ["packed"])
    ]
    assert rows(result, "unmatched", "file", "fitting") == [
        ("plain/Bengali final.docx", "plain/bn.tsv"),
        ("plain/hi_v2.tsv", "plain/hi.tsv"),
    ]
    assert rows(result, "participants", "runs", "official", "failed", team="runs") == [(3, 3, 0)]
    best = rows(result, "best-runs", "team", "run", "score", "rank", collection="hi")
    assert [row[1:3] for row in best if row[0] == "runs"] == [("4", max(scores[f"runs-{n}"] for n in (2, 4, 6)))]
    assert [row[1] for row in best if row[3] is None] == ["trunc:4", "no stemming"]
    assert len({row[3] for row in best if row[0] in ("packed", "plain")}) == 1

    assert f"SHA-256 {sha256(three)}\n  MAP (InL2) {scores['plain']:.4f}; without" in receipt(campaign, "plain")
    assert "plain/hi_v2.tsv: if it is a run" in receipt(campaign, "plain")
    assert "To fix: line 369, 'x': no tab follows the word" in receipt(campaign, "packed")
    assert "To fix: cut.zip is damaged" in receipt(campaign, "cut")
    assert not any(text in receipt(campaign, "packed") for text in ("plain", "submissions", "trunc"))

    written = campaign.files()
    shutil.rmtree(folder), shutil.rmtree(campaign.out / "receipts"), shutil.rmtree(campaign.out / "tables")
    met.redraw.result(campaign.out)
    assert campaign.files() == written


def test_rules_in_an_archive_and_a_copy_beside_it(campaign, tmp_path):
    met.learn(campaign.path / "data/hi", out=tmp_path / "rules.txt")
    rules = (tmp_path / "rules.txt").read_text("utf-8")
    for team in ("packed", "both"):
        pack(campaign.path / f"submissions/{team}.zip", {"hi.tsv": rules})
    campaign.submit("both", "hi", rules)
    result = met.run.result(campaign.config)
    scores = dict(rows(result, "scores", "system", "score", collection="hi"))
    assert not result.failures
    assert scores["packed"] == scores["both"]


def test_a_receipt_tells_no_test_word_from_the_others(campaign):
    words = [line.split("\t")[0] for line in (campaign.path / "data/bn/gold-test.txt").read_text("utf-8").splitlines()]
    terms = met.terms(campaign.path / "data/bn")["word"]
    campaign.submit("few", "bn", "".join(f"{word}\t{word[:3]}\n" for word in terms if word not in words))
    [failure] = met.run.result(campaign.config).failures
    assert any(word in failure for word in words)
    assert "To fix" in receipt(campaign, "few")
    assert not any(word in receipt(campaign, "few") for word in words)


def test_a_resubmission_keeps_the_earlier_result(campaign, new_campaign):
    def history():
        return rows(met.run.result(campaign.config), "submissions", "sha256", "status", "score", collection="hi")

    [(digest, _, score)] = history()
    qrels = campaign.path / "data/hi/qrels.txt"
    judgments = qrels.read_text()
    qrels.write_text("999 0 x 1\n")  # a run that fails forgets nothing
    history()
    qrels.write_text(judgments)
    campaign.submit("example", "hi", second := campaign.truncating("hi", 2))
    met.cache_entries(clear=True)
    both = history()
    assert both == [(digest, "replaced", score), (sha256(second), "scored", both[1][2])] == history()
    assert "example/hi.tsv (hi): replaced" in receipt(campaign, "example")

    fresh = new_campaign("fresh")
    fresh.submit("example", "hi", second)
    assert met.run(fresh.config).equals(met.run(campaign.config))

    (campaign.path / "submissions/example/hi.tsv").unlink()
    qrels.write_text(judgments.partition("\n")[2])
    assert [score for _, _, score in history()] == [None, None]
    qrels.write_text(judgments)
    assert history() == [(digest, "withdrawn", score), (sha256(second), "withdrawn", both[1][2])]


def test_a_late_file_never_takes_the_place_of_one_that_came_in_time(campaign):
    campaign.edit("repeats", f"deadline = {PAST}\nreceived = {{example = {EARLIER}}}\nrepeats")
    in_time = met.run.result(campaign.config)
    file = campaign.path / "submissions/example/bn.tsv"
    original = file.read_bytes()
    campaign.submit("example", "bn", campaign.truncating("bn", 4))
    os.utime(file, (0, 0))  # as unzip may
    for _ in range(2):
        result = met.run.result(campaign.config)
        assert rows(result, "submissions", "status", collection="bn") == [
            ("replaced, still official",),
            ("scored, late",),
        ]
        for table, key in (("scores", "score"), ("gold", "f"), ("best-runs", "score"), ("leaderboard", "mean_change")):
            assert rows(result, table, key, system="example") == rows(in_time, table, key, system="example")
        assert "unofficial" in str(rows(result, "scores", "warnings", system="example (late)"))
        assert not rows(result, "best-runs", "score", system="example (late)")
        met.cache_entries(clear=True)

    campaign.edit("repeats", 'models = "BM25"\nrepeats')
    result = met.run.result(campaign.config)
    assert hashlib.sha256(original).hexdigest() in result.failures[0]
    assert not rows(result, "best-runs", "score", system="example", collection="bn", measure="MAP (BM25)")
    file.write_bytes(original)
    result = met.run.result(campaign.config)
    assert rows(result, "submissions", "status", collection="bn") == [("replaced",), ("scored",)]


def test_a_late_archive_that_renames_runs_or_is_damaged(campaign):
    archive = campaign.path / "submissions/a.zip"
    campaign.edit("{system}", "{team}/{run}")
    campaign.edit("repeats", f'deadline = {PAST}\nreceived = {{"*" = {EARLIER}}}\nrepeats')
    pack(archive, {"first/hi.tsv": campaign.truncating("hi", 2)})
    official = rows(met.run.result(campaign.config), "best-runs", "run", "score", team="a")
    pack(archive, {"final/hi.tsv": campaign.truncating("hi", 4)})
    assert rows(met.run.result(campaign.config), "best-runs", "run", "score", team="a") == official
    archive.write_bytes(b"PK")
    assert rows(met.run.result(campaign.config), "best-runs", "run", "score", team="a") == official
    archive.unlink()
    assert not met.run.result(campaign.config).failures
    assert {each["state"] for each in campaign.stored()["inbox"]["submissions"]} == {"withdrawn"}


def test_times_are_kept_by_digest_and_can_be_corrected(campaign):
    def times():
        return rows(met.run.result(campaign.config), "submissions", "status", "received")

    campaign.edit("repeats", f"deadline = {PAST}\nreceived = {{}}\nrepeats")
    seen = times()
    assert [status for status, _ in seen] == ["scored, late"] * 2
    stored = campaign.stored()
    stored["inbox"]["submissions"][0]["seen"] = EARLIER  # as if it had been run then
    met.Results.read(_written(campaign.path / "then.json", stored)).save(campaign.out)
    assert times() == [("scored", "2020-03-29 21:00:00-12:00"), seen[1]]
    campaign.edit("received = {}", f'received = {{"example/hi.tsv" = {PAST}}}')
    assert [status for status, _ in times()] == ["scored"] * 2
    campaign.edit(f'tsv" = {PAST}', 'tsv" = 2020-04-02T00:00:00Z')
    assert [status for status, _ in times()] == ["scored", "scored, late"]
    campaign.edit("example/hi.tsv", "exampel")
    with pytest.raises(met.MetError, match="Did you mean example"):
        times()


def _written(path, content):
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize("deadline", ["2020-03-31", "2020-03-31T23:59:00", '"soon"'])
def test_a_deadline_needs_its_time_and_offset(campaign, deadline):
    campaign.edit("repeats", f"deadline = {deadline}\nrepeats")
    with pytest.raises(met.MetError, match="line 4: deadline: write the date, the time and its offset"):
        met.run(campaign.config)


def test_trec_runs_are_written_on_request_and_removed_only_on_request(campaign, caplog):
    campaign.edit("trec_runs = true\n", "")
    run = campaign.out / "trec/hi/example.InL2.run"
    met.run.result(campaign.config)
    assert not run.parent.parent.exists()
    met.run.result(campaign.config, trec_runs=True)
    met.run.result(campaign.config)
    assert run.exists()
    assert "may be out of date" in caplog.text
    campaign.edit("repeats", "trec_runs = false\nrepeats")
    met.run.result(campaign.config)
    assert not run.parent.parent.exists()


def conllu(*tokens):
    return "".join(f"1\t{word}\t{lemma}\tNOUN\t_\tNumber=Plur\t0\troot\t_\t_\n\n" for word, lemma in tokens)


@pytest.mark.parametrize(
    ("test", "train", "handed_out"),
    [
        ("dogs\tdog @@s\ndog\tdog\n", "cats\tcat @@s\nDogs\tdog @@s\na,b\ta,b @@c\n", "cats\tcat s\n"),
        ("dogs\tdog:dog_N s:+PL\n", "cats\tcat:cat_N s:+PL\n", "cats\tcat:cat_N s:+PL\n"),
        (conllu(("dogs", "dog")), conllu(("mice", "mouse"), ("axes", "axe"), ("axes", "axis")), "mice\tmouse\naxes\taxe, axis\n"),
    ],
)  # fmt: skip
def test_training_gold_is_handed_out_as_a_submission(write, tmp_path, new_campaign, test, train, handed_out):
    language = {"gold_test": str(write("test.txt", test)), "gold_train": str(write("train.txt", train))}
    met.run.result({"out": str(tmp_path / "out"), "languages": {"en": language}})
    assert (tmp_path / "out/training/en.tsv").read_text() == handed_out


def test_training_gold_of_a_usual_size(write, tmp_path, new_campaign):
    train = "".join(f"w{word}s\tw{word} +PL\n" for word in map("".join, product("abcdefghij", repeat=3)))
    language = {
        "gold_test": str(write("test.txt", "dogs\tdog +PL\ndog\tdog\n")),
        "gold_train": str(write("train.txt", train)),
    }
    met.run.result({"out": str(tmp_path / "out"), "languages": {"en": language}})
    assert (tmp_path / "out/training/en.tsv").read_text() == train


def statuses(campaign, collection="hi", **options):
    return [
        status
        for (status,) in rows(
            met.run.result(campaign.config, **options), "submissions", "status", collection=collection
        )
    ]


def test_going_back_to_an_earlier_version_after_the_deadline_is_late(campaign):
    first = (campaign.path / "submissions/example/hi.tsv").read_text("utf-8")
    campaign.edit("repeats", f"deadline = {PAST}\nreceived = {{example = {EARLIER}}}\nrepeats")
    statuses(campaign)
    campaign.submit("example", "hi", campaign.truncating("hi", 2))
    campaign.edit(EARLIER, PAST)
    assert statuses(campaign) == ["replaced", "scored"]
    campaign.submit("example", "hi", first)
    assert statuses(campaign) == ["replaced, still official", "scored, late"]
    assert (campaign.out / "trec/hi/example.InL2.run").exists()


def test_a_late_time_for_a_teams_new_file_leaves_its_others_on_time(campaign):
    campaign.edit("repeats", f'deadline = {PAST}\nreceived = {{"*" = {EARLIER}}}\nagainst = "example"\nrepeats')
    statuses(campaign)
    campaign.submit("example", "hi", campaign.truncating("hi", 2))
    campaign.edit("received = {", "received = {example = 2020-04-05T00:00:00Z, ")
    assert statuses(campaign, "bn") == ["scored"]
    campaign.submit("example", "bn", campaign.truncating("bn", 2))
    assert statuses(campaign, "bn", split="test") == ["replaced, still official", "scored, late"]
    assert set(rows(met.run.result(campaign.config), "scores", "against")) == {("example",)}


def test_a_second_download_is_no_second_team(campaign):
    for name, length in (("ism.zip", 2), ("ism (1).zip", 3)):
        pack(campaign.path / "submissions" / name, {"hi.tsv": campaign.truncating("hi", length)})
    [failure] = met.run.result(campaign.config).failures
    assert "several files" in failure and "ism (1).zip/hi.tsv" in failure


def test_a_receipt_gives_no_advice_that_only_the_organiser_could_follow(campaign):
    campaign.submit("bytes", "hi", "").write_bytes(b"caf\xe9\tcaf\n")
    campaign.submit("counts", "hi", re.sub(r"\t.*", "\t1", campaign.truncating("hi", 2)))
    met.run.result(campaign.config)
    assert "Save the file as UTF-8\n" in receipt(campaign, "bytes")
    assert "with their counts\n" in receipt(campaign, "counts")


def test_results_that_were_copied_without_their_ledger_are_not_given_up(campaign):
    met.run.result(campaign.config)
    (campaign.out / ".met-files.json").unlink()
    with pytest.raises(met.MetError, match="remembers earlier submissions.*copy that file too"):
        met.run.result(campaign.config)
