import gzip
import zipfile

import pytest

import met
from met.analysers.systems import Loader, with_base
from met.analyses import Lexicon
from met.io.rule_files import read_rules, rule_lines
from met.io.source import Source
from met.text import strings

RULES = """met-rules 1
# A comment

[letters]
ä > a
h >

[prefixes]
shortest 4
ge-

[suffixes]
shortest 2
-ies > -y   # another
-ss > -ss
shortest 3
-en
-s
shortest 5
-ungen

[stems]
form
formel

[truncate]
longest 8

[exceptions]
ging > geh
"""
TERMS = {
    "häuser": "hauser", "sehen": "seen", "gemacht": "mact", "gelb": "gelb", "flies": "fly", "ties": "tie",
    "boss": "boss", "übungen": "übung", "anwendungen": "anwend", "formate": "form", "formeln": "formel",
    "formel": "formel", "tabellenblatt": "tabellen", "ging": "geh", "h": "h",
}  # fmt: skip


def terms(system, words):
    return Loader().system(system).analyser(Lexicon.of(strings(words))).stems().to_list()


def test_each_kind_of_rule(write):
    assert terms(write("any.txt", RULES), TERMS) == list(TERMS.values())


def test_what_is_written_reads_back(write):
    rules = read_rules(Source(write("a", RULES)))
    assert read_rules(Source(write("b", "\n".join(rule_lines(rules, "two\nlines", {rules.places[0]: "# x"}))))) == rules


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.removeprefix("met-rules 1"),
        lambda text: "\n# My rules\n\n" + text.replace("\n", " \t\n\n  "),
        lambda text: text.replace("[suffixes]", "[ Suffixes ]").replace("shortest ", "Shortest = "),
        lambda text: text.replace(" > ", " -> ").replace("-en", "en").replace("ä", "a\u0308"),
        lambda text: text.replace(" > ", "=>").replace("longest 8", "8").replace("met-rules", "MET-RULES"),
    ],
)
def test_a_file_as_people_type_it(write, edit):
    assert terms(write("my.rules", edit(RULES)), TERMS) == list(TERMS.values())


def test_a_packed_file(write):
    assert terms(write("my.rules.gz", gzip.compress(RULES.encode())), ["flies"]) == ["fly"]


def test_a_persian_suffix_may_begin_with_a_non_joiner(write):
    assert terms(write("fa", "met-rules 1\n[suffixes]\n-\u200cها\n"), ["کتاب\u200cها"]) == ["کتاب"]


@pytest.mark.parametrize(
    ("lines", "line", "problem"),
    [
        ("-en", 2, "needs a heading"),
        ("[sufixes]", 2, "Did you mean suffixes"),
        ("[suffixes]\n-en -er", 3, "one on a line"),
        ("[suffixes]\n-en, -er", 3, "one on a line"),
        ("[suffixes]\nge-", 3, "cannot read"),
        ("[suffixes]\n-EN", 3, "lower case"),
        ("[suffixes]\n-en\n\nshortest 4\n-en", 6, "another rule"),
        ("[suffixes]\nshortest 0", 3, "whole number"),
        ("[exceptions]\nwent > go\nwent > wend", 4, "another exception"),
        ("[exceptions]\nwent >", 3, "WORD > TERM"),
        *((f"[suffixes]\n{rule}", 3, "part of a word") for rule in ("\u2013en", "*en", "en$", "-en > 0", '-en > ""')),
        ("[exceptions]\njacken > Jacke", 3, "lower case"),
        ("[suffixes]\n-en\nshortest 5", 4, "Move it up"),
        ("from # nothing", 2, "needs a system"),
        ("[overrides]\n-en", 2, "from SYSTEM"),
        ("met-rules 2", 2, "twice"),
    ],
)
def test_a_fault_is_told_with_its_line(write, lines, line, problem):
    with pytest.raises(met.MetError, match=problem) as refused:
        Loader().system(write("my.rules", f"met-rules 1\n{lines}\n"))
    assert refused.value.line == line


def test_overrides_skip_the_base_and_steps_follow_it(write):
    write("in/base.tsv", "news\tnew\ncats\tcat\nwalkers\twalker\n")
    file = write("in/my.rules", "met-rules 1\nfrom base.tsv  # mine\n[overrides]\n-ews > -ews\n[suffixes]\n-er\n")
    assert terms(file, ["news", "cats", "walkers"]) == ["news", "cat", "walk"]


@pytest.mark.parametrize("base", ["cmd:touch ran", "trunc:4 >> cmd:touch ran", "x=cmd:touch ran", "py:mine.py:stem"])
def test_a_file_runs_no_code_unless_the_user_names_it(write, tmp_path, monkeypatch, base):
    monkeypatch.chdir(tmp_path)
    write("mine.py", "open('ran', 'w').close()\ndef stem(word): return word[:4]")
    write("my.rules", f"met-rules 1\nfrom {base}\n[suffixes]\n-l\n")
    with pytest.raises(met.MetError, match="only if you name it yourself"):
        Loader().system("my.rules")
    assert not (tmp_path / "ran").exists()
    assert terms("my.rules(from='py:mine.py:stem')", ["tables"]) == ["tab"]


def test_a_missing_base_is_called_missing(write):
    with pytest.raises(met.MetError, match="is built on 'gone.tsv': there is no such file"):
        Loader().system(write("a.rules", "met-rules 1\nfrom gone.tsv\n"))


def test_any_base_can_be_named(write):
    base = "cmd:sed 's/e$//;s/\"/#/'"
    assert terms(with_base(write("a.rules", "met-rules 1\nfrom x\n"), base), ["table"]) == ["tabl"]


def test_check_takes_rules(pets, write, cli):
    assert cli("check", pets, write("a.rules", RULES)).status == 0
    assert "line 2" in cli("check", pets, write("b.rules", "met-rules 1\n[sufixes]")).err


def test_a_file_cannot_build_on_itself(write):
    write("b.rules", "met-rules 1\nfrom a.rules\n")
    with pytest.raises(met.MetError, match="is built on itself"):
        Loader().system(write("a.rules", "met-rules 1\nfrom b.rules\n"))


def test_a_submitted_file_reads_no_other(pets, write):
    write("in/honest/en.tsv", "cats\tcat\nbirds\tbird\nbarks\tbark\n")
    write("in/copier/en.tsv", "met-rules 1\nfrom ../honest/en.tsv\n")
    config = write("c.toml", f"submissions = 'in/{{system}}/{{lang}}.tsv'\n[languages.en]\ncollection = '{pets}'\n")
    with pytest.warns(RuntimeWarning, match="copier.*only on a built-in"):
        assert list(met.run(config, table="scores").dropna(subset="score")["system"]) == ["honest"]


def test_rules_saved_as_utf_16_or_in_a_zip(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "rules.zip", "w") as archive:
        archive.writestr("en.rules", RULES)
    for file in (write("en.rules", RULES.encode("utf-16")), tmp_path / "rules.zip"):
        assert Loader().system(file).analyser.rules == read_rules(Source(write("plain.rules", RULES)))
