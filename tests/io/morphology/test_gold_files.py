"""Gold in several files scores as its parts would in one."""

import json
import shutil
import zipfile

import pytest

import met
from met.errors import MetError


def sentence(*words):
    lines = (
        f"{at}\t{form}\t{lemma}\tNOUN\t_\tCase=Acc,Nom\t0\troot\t_\t_\n" for at, (form, lemma) in enumerate(words, 1)
    )
    return "# text\n" + "".join(lines) + "\n"


PARTS = {
    "x-ud-test-a.conllu": sentence(("leaves", "leaf"), ("walks", "walk")),
    "x-ud-test-b.conllu": sentence(("leaves", "leave"), ("leaves", "leave"), ("leave", "leave")).rstrip(),
    "x-ud-test-c.conllu": sentence(("walked", "walk"), ("leaf", "leaf")),
}
CLUTTER = {
    "README.md": "# Summary\n", "LICENSE.txt": "Free\n", "CONTRIBUTING.md": "Ask\n", "stats.xml": "<treebank/>\n",
    "eval.log": "Fine\n", ".git/HEAD": "main\n", "x-ud-test-a.txt": "leaves walks\n",
    "not-to-release/old.conllu": sentence(("boats", "boat")),
}  # fmt: skip


@pytest.fixture(autouse=True)
def treebank(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (PARTS | CLUTTER).items():
        write(f"UD_X/{name}", text)
    write("whole.conllu", "\n\n".join(PARTS.values()))
    for kind in ("zip", "gztar"):
        shutil.make_archive("bank", kind, ".", "UD_X")


def signatures(gold, **options):
    return list(met.morph(gold, "trunc:3", metric=["paice", "lemma"], **options)["signature"])


@pytest.mark.parametrize(
    "gold",
    ["UD_X", "bank.zip", "bank.tar.gz", "UD_X/*.conllu", "bank.zip/x-*.conllu", [f"UD_X/{name}" for name in PARTS], ["UD_X/*a.conllu", "UD_X/*.conllu"]],
    ids=str,
)  # fmt: skip
def test_the_parts_score_as_the_whole(gold):
    assert signatures(gold) == signatures("whole.conllu")
    assert met.gold.stats(gold).equals(met.gold.stats("whole.conllu"))
    assert met.tagging(gold, "whole.conllu")[["f", "tokens"]].values.tolist() == [[1, 7]]


def test_other_commands_take_parts(cli):
    assert "5 of the 5 test words" in cli("morph", "whole.conllu", "none", "--train", "UD_X/*.conllu").out
    assert cli("agree", "whole.conllu", "--gold", "UD_X", "--table", "card").status == 0
    assert met.gold.merge("UD_X", "bank.zip")["forms"][0] == 5
    assert met.gold.split("UD_X", out="halves")["words"].sum() == 5


@pytest.mark.parametrize("gold", ["UD_X", "bank.zip"])
def test_an_error_names_the_part_and_its_line(write, gold):
    write("UD_X/x-ud-test-c.conllu", sentence(("leaf", "leaf")) + "1\tbroken\n")
    shutil.make_archive("bank", "zip", ".", "UD_X")
    with pytest.raises(MetError, match=r"UD_X/x-ud-test-c.conllu, line 4: CoNLL-U has"):
        signatures(gold)


def test_a_token_out_of_line_is_found_in_its_part(write):
    write("tagged.conllu", "\n\n".join(PARTS.values()).replace("walked", "ran"))
    with pytest.raises(MetError, match=r"x-ud-test-c.conllu, line 2 has 'walked'"):
        met.tagging("UD_X", "tagged.conllu")


@pytest.mark.parametrize("gold", ["UD_X", "bank.zip"])
def test_training_gold_is_taken_only_if_asked_for(write, gold):
    write("UD_X/x-ud-train.conllu", sentence(("boats", "boat")))
    shutil.make_archive("bank", "zip", ".", "UD_X")
    with pytest.raises(MetError, match="gold for training") as refusal:
        signatures(gold)
    every = str(refusal.value).split("'")[-2]
    assert met.gold.stats(every)["forms"][0] == 6
    assert signatures(f"{gold}/*-test-*.conllu") == signatures("whole.conllu")


def test_mixed_formats_and_columns_are_asked_about(write):
    write("UD_X/more.tsv", "walks\twalk\n")
    with pytest.raises(MetError, match=r"mixes formats: .*more.tsv is read as submission.*'UD_X/\*.conllu'"):
        signatures("UD_X")
    write("other.tsv", "lemma\tword\nboat\tboats\n")
    with pytest.raises(MetError, match="the same columns"):
        signatures(["UD_X/more.tsv", "other.tsv"])


@pytest.mark.parametrize("header", ["word\tanalysis\n", "Word form\tGold analysis\n", "# Notes\nword\tlemma\n"])
def test_a_later_header_is_no_word(write, header):
    rows = ["walks\twalk\nwalked\twalk\n", "boats\tboat\nboat\tboat\n"]
    write("t/a.tsv", header + rows[0])
    write("t/b.tsv", (header + rows[1]).encode("utf-16"))
    assert signatures("t") == signatures(write("t.tsv", "".join(rows)))


@pytest.mark.parametrize(
    ("gold", "problem"),
    [("x*.tsv", "no file fits"), ("bank.zip/y*", "no file fits"), ([], "empty"), ("empty.zip", "no gold")],
)
def test_nothing_to_read(gold, problem):
    zipfile.ZipFile("empty.zip", "w").close()
    with pytest.raises(MetError, match=problem):
        signatures(gold)


@pytest.mark.parametrize("gold", ["UD_X", "UD_X/*.conllu", ["UD_X/*a.conllu", "UD_X/*[bcd].conllu"]], ids=str)
def test_a_campaign_sees_each_part_change(write, tmp_path, monkeypatch, gold):
    config = write(
        "campaign.toml", f'systems = ["trunc:4"]\nmetrics = ["lemma"]\n[languages.en]\ngold_test = {json.dumps(gold)}\n'
    )
    monkeypatch.chdir(tmp_path / "UD_X")

    def accuracy():
        return met.run(config, table="gold").query("system == 'trunc:4'")["accuracy"].item()

    assert accuracy() == 3 / 5
    for lemma, right in (("boat", 4), ("boats", 3)):
        write("UD_X/x-ud-test-d.conllu", sentence(("boats", lemma)))
        assert accuracy() == right / 6
