"""A refusal names only options that its command has, and following its advice helps."""

import re
import shlex

import pytest

from met.experiment.advice import with_config_keys

WORDS = ["cats", "chase", "mice", "dog", "barks", "birds"]
GOOD = "".join(f"{word}\t{word[:3]}\n" for word in WORDS)
DOUBTFUL = {
    "bytes": (GOOD + "dogé\tdog\n").encode("cp1252"),
    "columns": "word\tstem\tsegmentation\n" + "".join(f"{word}\t{word[:3]}\t{word[:2]}\n" for word in WORDS),
    "marks": "".join(f"{word}\t{word[1:]}-PAST\n" for word in WORDS),
    "groups": "cats cat catty\nchase chased chases\nbirds bird birdie\ndog dogs\n",
    "lemma or word first": "chase\tcats\tN\nbarks\tdog\tV\nbirds\tmice\tN\n",
}
# `{}` is the doubtful file.
AS_SYSTEM = [
    "score pets {}", "explain pets {}", "analyse pets {}", "check pets {}", "rewrite pets {} --out out",
    "morph good.tsv {}", "agree good.tsv {}", "gold silver good.tsv {} -k 1 --level lemma-only", "gold review words.txt {} --out sheet.tsv",
    "gold sample words.txt --system {} --min-frequency 1",
]  # fmt: skip
AS_GOLD = [
    "morph {} none", "morph {0} none --train {0}", "agree good.tsv --gold {} --level lemma-only", "gold stats {}", "gold merge {}",
    "gold split {} --out out", "gold hide {} words.txt --out out",
]  # fmt: skip
AS_ANOTHER_FILE = [
    "morph good.tsv none --words {}", "check {} good.tsv", "agree none --text {}", "gold sample {}",
    "gold review {} good.tsv --out sheet.tsv", "gold import {}", "gold hide good.tsv {} --out out",
    "tagging {} good.tsv", "tagging bank.conllu {}", "entities {} good.tsv", "learn pets --from {} --out out.rules",
    "export pets {} --to solr --out out",
]  # fmt: skip


@pytest.fixture(autouse=True)
def _files(write, pets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("good.tsv", GOOD)
    write("words.txt", "\n".join(WORDS))
    write("bank.conllu", "1\tcats\tcat\tNOUN\t_\t_\t0\troot\t_\t_\n")


def followed(advice, command, doubt):
    """The command with the first advice taken, and with a real name where the advice has NAME."""
    advice = advice.replace("NAME", "cp1252" if doubt == "bytes" else "stem")
    found = re.search(r"--(?:encoding|column|gold-format) [\w.=-]*\w|(\((?:format|analysis)=.*?\))", advice)
    assert found, advice
    return (
        command.format(shlex.quote(f"file.txt{found[1]}")) if found[1] else f"{command.format('file.txt')} {found[0]}"
    )


@pytest.mark.parametrize("command", AS_SYSTEM + AS_GOLD + AS_ANOTHER_FILE)
def test_advice(cli, write, tmp_path, monkeypatch, command):
    options = set(re.findall(r"--[\w-]+", cli(*command.split()[: 1 + command.startswith("gold")], "--help").out))
    for at, (doubt, content) in enumerate(DOUBTFUL.items()):
        write("file.txt", content)
        own = re.sub(r"--out ", f"--out {at}", command)
        refusal = cli(*own.format("file.txt").split(), "--format", "json")
        advice = refusal.out + refusal.err
        if refusal.status:
            assert set(re.findall(r"(?<![\w-])--[a-z][\w-]+", advice)) <= options, advice
        if command in AS_ANOTHER_FILE:
            assert "format=" not in advice or command.startswith(("learn", "export"))
        else:
            assert refusal.status == 2, doubt
            again = cli(*shlex.split(followed(advice, own, doubt)))
            assert again.status == 0, (doubt, again.err)


def test_a_program_is_told_of_its_own_parameters(cli, write):
    write("file.txt", "".join(f"{word}\tN\t{word[:3]}x\n" for word in WORDS))
    assert "'cmd(analysis=[2]):…'" in cli("morph", "good.tsv", "cmd:cat file.txt").err
    assert cli("morph", "good.tsv", "cmd(analysis=[3]):cat file.txt", "--format", "json").rows[0]["coverage"] == 1


@pytest.mark.parametrize("doubt", DOUBTFUL)
def test_a_campaign_is_told_of_keys(cli, write, doubt):
    write("file.txt", DOUBTFUL[doubt])
    config = 'systems = ["trunc:3"]\n[languages.en]\ngold_test = "file.txt"\n'
    advice = cli("run", write("campaign.toml", config)).err.replace("NAME", "cp1252" if doubt == "bytes" else "stem")
    assert " --" not in advice
    key = re.search(r'[\w.]+ = "[^"]+"', advice)[0]
    assert cli("run", write("campaign.toml", config + key)).status == 0


def test_options_as_keys():
    assert (
        with_config_keys("add --column 'docs.text=my text,b'. Or add --lang")
        == 'add column.docs.text = "my text,b". Or add `lang`'
    )
