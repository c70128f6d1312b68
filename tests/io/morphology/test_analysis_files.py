import json
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest

from met import MetError, limits
from met.analysers.external.files import FileAnalyser
from met.analyses import Lexicon
from met.io.morphology.analysis_files import detect_format, read_entries
from met.io.morphology.transducers import read_apertium
from met.io.source import Source
from met.studies.tagging.stages import read_stage
from met.text import strings
from tests.io.reading import read_analyses

HINDI = Path("/usr/share/apertium/apertium-hin/hin.automorf.bin")
ROOT = Path(__file__).parents[3]


def text(content):
    return Source(Path("out.txt"), content=content.encode())


def parsed(content, format=None):
    return read_analyses(text(content), format).select("word", "lemma", "pos", "features").rows()


CATS = {
    "sfst": "> cats\ncat<+N><Pl>\n> zzz\nno result for zzz\n",
    "hfst": "cats\tcat+N+Pl\t0.000000\n\nzzz\tzzz+?\tinf\n\n",
    "foma": "cats\tcat+N+Pl\n\nzzz\t+?\n\n",
    "apertium": "^cats/cat<N><Pl>$ ^zzz/*zzz$\n",
    "gold": "# met-gold-1\nword\tlemma\tpos\tfeatures\tverdict\ncats\tcat\tN\tPl\t\nzzz\t\t\t\tnon-word\n",
    "unimorph": "cat\tcats\tN;Pl\n",
    "conllu": "1\tcats\tcat\tN\t_\tPl\t0\troot\t_\t_\n",
}


@pytest.mark.parametrize("format", CATS)
@pytest.mark.parametrize(
    "saved", [str, lambda s: "\ufeff" + s.replace("\n", " \r\n"), lambda s: "\n\n" + s.rstrip("\n")]
)
def test_every_format_gives_the_same_analysis(format, saved):
    source = text(saved(CATS[format]))
    assert detect_format(source) == format
    assert read_analyses(source).select("word", "morphemes", "lemma", "pos", "features").rows() == [
        ("cats", ["cat", "+N", "+Pl"], "cat", "N", ["Pl"])
    ]


@pytest.mark.parametrize(
    "content",
    [
        "cats\tcat +PL\n\ndogs\tdog +PL\n",
        "cats\tcat s</w>\n",
        "walked\twalk+ed\n",
        "Haustür\tHaus+Tür\n\nHofhund\tHof+Hund\n\n",
        "cats\tcat+PL\ndogs\tdog+PL\nhens\then+PL\ncows\tcow+PL\n\n",
        "cats\tcat+PL\ndogs\tdog+PL\ncats\tcat+PL\n",
        ">\t>\n",
        "word\tlemma\ncats\tcat\n",
    ],
)
def test_submissions_are_not_mistaken_for_analyser_output(content):
    assert detect_format(text(content)) == "submission"


@pytest.mark.parametrize(
    ("word", "analysis", "lemma", "pos", "morphs"),
    [
        ("unübersetzbarste", "un<PREF>übersetzen<V>bar<SUFF><+ADJ><Sup>", "unübersetzbar", "ADJ", "un übersetzen bar"),
        ("Priesterweihen", "Priester<NN>Weihe<+NN><Pl>", "Priesterweihe", "NN", "Priester Weihe"),
        ("Arbeitsämter", "Arbeit<NN>Amt<+NN><Pl>", "Arbeitsamt", "NN", "Arbeit Amt"),
        ("anzuschließen", "an<VPART>schließen<+V><Inf><zu>", "anschließen", "V", "an schließen"),
        ("Guten", "Gut<ADJ><SUFF><+NN><Pl>", "Gut", "NN", "Gut"),
        ("Abwarte", "<CAP>ab<|>wart<~>en<V><1>", "abwarten", "V", "ab wart en"),
        ("muß", "müssen<OLDORTH><+V><3>", "müssen", "V", "müssen"),
        ("dalo", "dar<vblex><imp>+lo<prn><enc>", "dar", "vblex", "dar lo"),
        ("husdør", "hus<n><cmp>+dør<n><sg>", "husdør", "n", "hus dør"),
        ("took out", "take<vblex><past># out", "take out", "vblex", "take out"),
        ("C++", "C+++N", "C++", "N", "C++"),
        ("talot", "talo@P.CASE.NOM@+N+Pl", "talo", "N", "talo"),
    ],
)
def test_notations(word, analysis, lemma, pos, morphs):
    row = read_analyses(text(f"{word}\t{analysis}\n"), "foma").row(0, named=True)
    assert (row["lemma"], row["pos"]) == (lemma, pos)
    assert [each for each in row["morphemes"] if not each.startswith("+")] == morphs.split()


def test_apertium_running_text_keeps_tokens_and_lines():
    stream = '"^a/a<det>/a<pr>$[<b\n>]^\\//\\/<sym>$ \\$ ^x/*x$^./.<sent>$[][\n]'
    assert read_apertium(text(stream)).select("token", "line", "word", "lemma").rows() == [
        (0, 1, "a", "a"), (0, 1, "a", "a"), (1, 2, "/", "/"), (2, 2, "x", None),
    ]  # fmt: skip
    assert read_stage(text(stream), "upos").units["form"].to_list() == ['"', "a", "/", "$", "x"]


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ("^a/a<n>$\n^b/b<n", "apertium", "line 2: a unit begins"),
        ("^cat<n><pl>$\n", None, "line 1: the unit lacks its surface form"),
        ("cat<+N>\n", "smor", "line 1: expected a line `> word`"),
        ("cat+N\n", "foma", "line 1: expected word<TAB>analysis"),
        ("", "hfst", "holds no words"),
        ("a", "apertum", "Did you mean apertium"),
        ("> a\n" + "a<+N>\n" * (limits.ALTERNATIVES_PER_WORD + 1), None, "more than the limit"),
        ("# met-gold-2\nword\tlemma\na\ta\n", None, "Upgrade met"),
        ("word\tlemma\tpos\na\t\tN\n", None, "line 2: the analysis has tags, but no lemma"),
    ],
    ids=range(9),
)
def test_bad_files_are_explained(content, format, message):
    with pytest.raises(MetError, match=message):
        read_entries(text(content), format)


def test_a_file_is_a_system_by_lemmas_or_morphemes():
    source = text("> Haustüren\nHaus<NN>Tür<+NN><Pl><Nom>\nHaus<NN>Tür<+NN><Pl><Acc>\n> der\ndie<+ART>\n> Der\n")
    lexicon = Lexicon.of(strings(["haustüren", "Der"]))
    used = {use: FileAnalyser.of(source, use=use)(lexicon).frame[:, :3].rows() for use in ("lemma", "morphemes")}
    assert used == {"lemma": [(0, "haustüren", ["Haustür"])], "morphemes": [(0, "haustüren", ["Haus", "Tür"])]}


def test_real_outputs_have_the_stated_unknown_words(shared):
    unknown = {
        "de.dwdsmor.sfst": 77,
        "de.smor.sfst": 20,
        "hi.apertium": 48,
        "hi.hfst-lookup": 48,
        "hi.foma-flookup": 48,
    }
    hindi = []
    for name, count in unknown.items():
        entries = read_entries(Source(shared / "morph" / "analysers" / f"{name}.txt"))
        assert (entries["token"].n_unique(), entries["morphemes"].null_count()) == (400, count)
        if name.startswith("hi"):
            hindi.append(sorted(entries.drop_nulls().select("word", "morphemes").rows()))
    assert hindi[0] == hindi[1] == hindi[2]  # three programs, one transducer


@pytest.mark.skipif(not (HINDI.exists() and shutil.which("lt-proc")), reason="apertium-hin is not installed")
def test_live_apertium_scores_as_its_lemmas_do(cli, write):
    terms = cli("terms", ROOT / "data" / "hi").out
    stream = subprocess.run(["lt-proc", HINDI], input=terms, capture_output=True, text=True, check=True).stdout
    lemmas = {}
    for unit in stream.split("^")[1:]:
        word, *analyses = unit.partition("$")[0].split("/")
        lemmas[word] = ", ".join(sorted({each.partition("<")[0] for each in analyses if each[0] != "*"}))
    by_hand = write("lemmas.tsv", "".join(f"{word}\t{each}\n" for word, each in lemmas.items()))
    live = f"cmd(format=apertium, use=lemma):lt-proc {HINDI}"
    saved = f"{write('out.txt', stream)}(use=lemma)"
    rows = json.loads(cli("score", ROOT / "data" / "hi", by_hand, live, saved, "--format", "json").out)
    assert rows[0]["score"] == rows[1]["score"] == rows[2]["score"] != rows[0]["baseline"]


@pytest.mark.parametrize("content", ["cats,cat<N><Pl>\n", '"cats";"cat+N+Pl";"0,5"\n', "> cats\tcat+N+Pl\t0.0\n\n> "])
def test_lookup_output_from_a_spreadsheet_or_a_prompt(content):
    assert parsed(content) == [("cats", "cat", "N", ["Pl"])]


@pytest.mark.parametrize("unit", ["> w\n{}", "^w{}$", '"<w>"\n{}'])
@pytest.mark.parametrize("count", [10_000, 10_001])
def test_the_limit_on_alternatives_is_exact(unit, count):
    one = {">": "w<+N>\n", "^": "/w<n>", '"': '\t"w" n\n'}[unit[0]]
    source = text(unit.format(one * count) + "\n" + unit.format(one))
    with pytest.raises(MetError, match="alternatives") if count > 10_000 else nullcontext():
        read_analyses(source) if unit[0] == ">" else read_stage(source, "upos")


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ('"> a""b"\n"a""b<+N><Pl>"\n', "sfst"),
        ('"a""b",a"b+N+Pl\n,\n', "foma"),
        ('a"b\ta"b+N+Pl\nx\tx+N+Pl\ny\ty+N+Pl\n', "foma"),
        ('"a""b";a"b+N+Pl;0.0\n;;\n', "hfst"),
    ],
)
def test_output_keeps_its_format_through_a_spreadsheet(content, format):
    assert detect_format(text(content)) == format
    assert read_analyses(text(content)).select("word", "lemma", "pos").row(0) == ('a"b', 'a"b', "N")
