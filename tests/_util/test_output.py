"""Every command that writes: it keeps off its input, checks before it works, and when refused leaves nothing."""

import os
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import met

GOLD = "".join(
    f"{stem}{end}\t{stem}{end and ' ' + end}\n" for stem in ("cat", "dog", "bird", "walk") for end in ("", "s")
)
FILES = {
    "gold.txt": GOLD,
    "words.txt": "cats\ndogs\n",
    "text.txt": "cats cats cats and dogs walk\n",
    "titled.csv": "id,title,text\nd1,Cats,A cat sleeps\nd2,Dogs,A dog barks\n",
    "tree.conllu": "1\tcats\tcat\tNOUN\t_\tNumber=Plur\t0\troot\t_\t_\n\n",
    "names.bio": "Anna\tB-PER\nsleeps\tO\n\n",
    "spy.py": "open('ran', 'w').close()\nstem = lambda word: word[:3]",
    "task.toml": 'out = "o"\ntrec_runs = true\nsystems = ["mine=py:spy.py:stem"]\n[languages.en]\ncollection = "pets"',
}  # fmt: skip
SPY = "mine=py:spy.py:stem"
# Each command, with its outputs under o/, and some of the files that it writes there.
COMMANDS = {
    f"score pets {SPY} --out o --report o/r.html": "none.InL2.run mine.InL2.run per-topic.tsv r.html r-plots/plot-1.svg",
    f"score pets {SPY} --out o --measure AP --measure R@2000": "mine.InL2.top1000.run",
    "tune pets 'trunc:[3,4] >> py:spy.py:stem' --report o/r.html": "r.html",
    f"explain pets {SPY} --report o/r.html": "r.html",
    f"morph gold.txt {SPY} --repeats 2 --report o/r.html": "r.html",
    "terms pets --out o/t.txt": "t.txt",
    f"analyse pets {SPY} --out o/a.tsv": "a.tsv",
    f"rewrite pets {SPY} --out o": "docs.jsonl qrels.txt",
    "collect titled.csv --out o --lang en --stopwords iso": "corpus.jsonl collection.toml stopwords.txt",
    "init o": "campaign.toml",
    "run task.toml": "terms/en.txt trec/en/mine.InL2.run results.json tables/scores.tex report.html report-plots/plot-1.svg",
    "report stored --out o": "tables/statistics.tsv report.html",
    f"agree gold.txt {SPY} --report o/r.html": "r.html",
    "tagging tree.conllu tree.conllu --report o/r.html": "r.html",
    "entities names.bio names.bio --review o/sheet.tsv --report o/r.html": "sheet.tsv r.html",
    "gold sample tree.conllu --min-frequency 1 --out o/w.txt": "w.txt",
    f"gold review words.txt {SPY} --out o/sheet.tsv": "sheet.tsv",
    "gold import judged.tsv --out o/g.tsv": "g.tsv",
    "gold merge gold.txt --out o/g.tsv": "g.tsv",
    f"gold silver gold.txt {SPY} -k 1 --out o/g.tsv": "g.tsv",
    "gold split gold.txt --out o": "train.tsv test.tsv",
    "gold hide gold.txt text.txt --out o": "ts.txt uts.txt",
}  # fmt: skip


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def run(cli, pets, write, tmp_path, monkeypatch):
    """Runs a command line among the inputs. Each report has one plot, which takes no time."""
    plot = SimpleNamespace(name="plot-1", caption="A plot", svg="<svg/>", about={})
    monkeypatch.setattr("met.report.charts.figure_files", lambda drawn: {f"{each.name}.svg": b"" for each in drawn})
    monkeypatch.setattr("met.report.charts.figures", lambda tables: {table.name: [plot] for table in tables})
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        write(name, text)

    def run(line):
        done = cli(*shlex.split(line))
        assert done.status == 0, done.err
        Path("ran").unlink(missing_ok=True)

    return run


@pytest.fixture
def refused(run, cli):
    """The message of a command line that must change nothing, and run no system."""

    def refuse(line):
        before, stopped = everything(), cli(*shlex.split(line))
        assert (stopped.status, stopped.out) == (2, "")
        assert everything() == before
        return stopped.err

    return refuse


@pytest.fixture(params=COMMANDS, ids=lambda line: " ".join(line.split()[:2]))
def command(request, run):
    if "stored" in request.param:
        run("run task.toml")
        Path("o").rename("stored")
    if "judged.tsv" in request.param:
        run("gold review words.txt gold.txt --out judged.tsv")
        header, *rows = (line.split("\t") for line in Path("judged.tsv").read_text("utf-8").splitlines())
        for row in rows:
            row[header.index("verdict")] = "possible"
        Path("judged.tsv").write_text("".join("\t".join(row) + "\n" for row in [header, *rows]), encoding="utf-8")
    return request.param


def test_whatever_is_in_the_way_stops_a_command_before_its_work(command, run, refused, write):
    names = COMMANDS[command].split()
    for name in names:
        write(f"o/{name}", "mine\n")
        assert name in refused(command)
        shutil.rmtree("o")
    Path("o", names[-1]).mkdir(parents=True)
    assert refused(command)
    shutil.rmtree("o")
    write("o", "a file")
    assert "where a folder is needed" in refused(command)
    Path("o").unlink()
    run(command)
    assert all(Path("o", name).is_file() for name in names)
    assert not list(Path().rglob("*.met-draft"))


def test_a_failure_to_write_leaves_nothing(command, cli, monkeypatch):
    def fail(file):
        raise OSError(28, "No space left on device")

    before = everything()
    monkeypatch.setattr("met._util.output.file_digest", fail)
    assert cli(*shlex.split(command)).status == 2
    Path("ran").unlink(missing_ok=True)
    assert everything() == before


@pytest.mark.parametrize(
    "line",
    [
        "score pets trunc:3 cmd:false --out new/o --report other/r.html",
        "score pets trunc:3 --out new/o --table nonsense",
        "score pets trunc:3 --out o --report o/scores.tsv",
        "score pets trunc:3 --out o --report o",
        "entities names.bio names.bio --review o/a.tsv --report o/a.tsv",
        "terms pets --out .met-files.json",
        "terms pets --out /dev/null",
        "gold merge gold.txt --out new/g.xlsx",
        "run against.toml",
        "run task.toml --table nonsense",
    ],
)
def test_other_refusals_leave_nothing(refused, write, line):
    write("against.toml", 'against = "nobody"\n' + FILES["task.toml"])
    assert refused(line).startswith("error: ")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("collect titled.csv --out c --lang en", "rewrite c trunc:3 --out c"),
        ("collect titled.csv --out c --lang en", "score c trunc:3 --out c"),
        ("collect titled.csv --out c --lang en", "terms c --out c/qrels.txt"),
        ("collect titled.csv --out c --lang en", "terms c --out c/new/../topics.tsv"),
        ("collect titled.csv --out c --lang en", "terms c/collection.toml --out c/stopwords.txt"),
        ("collect titled.csv --out c --lang en", "rewrite c trunc:3 --out c/docs-stemmed"),
        ("collect titled.csv --out c --lang en", "collect c/corpus.jsonl --out c"),
        ("collect titled.csv --out c --lang en --stopwords iso", "collect titled.csv --out c --stopwords c/stopwords.txt"),
        ("rewrite pets none --out c", "rewrite c trunc:3 --out c"),
        ("score pets none --out o", "score pets none --qrels o/qrels.txt --out o"),
        ("terms pets --out t.txt", "terms pets --stopwords t.txt --out t.txt"),
        ("terms pets --out t.txt", "morph gold.txt yass --words t.txt --report t.txt"),
        ("terms pets --out t.txt", "gold sample t.txt --out t.txt"),
        ("analyse pets trunc:3 --out a.tsv", "analyse pets 'a.tsv >> trunc:2' --out a.tsv"),
        ("analyse pets trunc:3 --out a.tsv", "explain pets a.tsv --report a.tsv"),
        ("analyse pets trunc:3 --out a.tsv", "agree a.tsv gold.txt --report a.tsv"),
        ("analyse pets trunc:3 --out a.tsv", "gold silver a.tsv gold.txt --out a.tsv"),
        ("gold merge gold.txt --out g.tsv", "gold merge g.tsv gold.txt --out g.tsv"),
        ("gold review words.txt gold.txt --out s.tsv", "gold import s.tsv --out s.tsv"),
        ("gold split gold.txt --out o", "gold split o/test.tsv --out o"),
        ("gold hide gold.txt text.txt --out o", "gold hide gold.txt o/ts.txt --out o"),
        ("run task.toml", "run stopped.toml"),
    ],
)  # fmt: skip
def test_a_file_that_met_wrote_is_kept_when_it_is_the_input(run, refused, write, first, second):
    write("stopped.toml", FILES["task.toml"] + '\nstopwords = "o/terms/en.txt"')
    run(first)
    assert "input" in refused(second)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_hide_no_input(run, refused, link):
    run("analyse pets trunc:3 --out a.tsv")
    link("a.tsv", "b.tsv")
    assert "b.tsv, an input" in refused("analyse pets b.tsv --out a.tsv")
    Path("alias").symlink_to("pets")
    assert "input" in refused("terms pets --out alias/queries.txt")


def test_a_folder_of_documents_gains_and_loses_nothing(run, refused):
    run("rewrite pets none --out o")
    Path("texts/deep").mkdir(parents=True)
    Path("texts/deep/one.jsonl").symlink_to("../../o/docs.jsonl")
    assert "input" in refused("terms pets --docs texts --out texts/deep/new/terms.txt")
    assert "input" in refused("rewrite pets trunc:3 --docs texts --out o")


def test_other_names_in_a_collections_folder_are_free_and_own_files_are_replaced(run):
    for _ in range(2):
        run("terms pets --out pets/terms.txt")
        run("score pets trunc:3 --out pets/results --report pets/results/report.html")
    assert met.score("pets", "trunc:3")["score"][0] == 1


def test_a_file_that_appears_during_the_work_is_kept(run, write):
    def stem(word):
        write("o/scores.tsv", "mine")
        return word

    with pytest.raises(met.MetError, match="scores.tsv exists"):
        met.score("pets", stem, out="o")
    assert [(file.name, file.read_text()) for file in Path("o").iterdir()] == [("scores.tsv", "mine")]


def test_the_python_api_is_guarded_too(run):
    met.gold.split("gold.txt", out="o")
    before = everything()
    with pytest.raises(met.MetError, match="input"):
        met.gold.split("o/train.tsv", out=Path("o").absolute())
    with pytest.raises(met.MetError, match="input"):
        met.rewrite(collection=Path("pets"), system="trunc:3", out="pets", to="trec")
    with pytest.raises(met.MetError, match="unknown table"):
        met.score("pets", "none", out="new", table="nonsense")
    assert everything() == before


def test_no_plot_or_cut_of_an_earlier_command_stays_beside_new_ones(run):
    run("score pets trunc:3 --measure AP --measure R@2000 --model InL2 --model BM25 --out o --report o/r.html")
    run("score pets trunc:3 --model InL2 --model BM25 --out o")
    run("score pets trunc:3 --report o/r.html")
    run("score pets trunc:3 --report fresh/r.html")
    assert not list(Path("o").glob("*.top*"))
    assert {plot.name for plot in Path("o/r-plots").iterdir()} == {
        plot.name for plot in Path("fresh/r-plots").iterdir()
    }
