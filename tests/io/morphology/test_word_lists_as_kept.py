"""Engines' rules, lists of lemmas, Morfessor's files, groups of words, and commas within tags."""

from pathlib import Path

import polars as pl
import pytest

import met
from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.errors import MetError
from met.io.morphology.analysis_files import read_entries
from met.io.source import Source

LICENCE = "# Free to use, under terms.\n" * 15 + "#-----------\n"


@pytest.fixture
def analysed(write):
    """What a file with this text makes of some words."""

    def analyse(text, words, parameters=""):
        system = Loader().system(f"{write('system.txt', text)}{parameters}")
        frame = system.analyser(Lexicon.of(pl.Series(words.split()))).frame
        found = frame.group_by("word", maintain_order=True).agg(pl.col("morphemes").list.join(" "))
        return {word: " / ".join(analyses) for word, analyses in found.iter_rows()}

    return analyse


def entries(text, format=None):
    rows = read_entries(Source(Path("gold"), part="gold", content=text.encode()), format)
    return [(word, " ".join(morphemes)) for word, morphemes in rows.select("word", "morphemes").iter_rows()]


@pytest.mark.parametrize(
    "text",
    [
        "walked, walks => walk\nboats => boat\n",
        f"{LICENCE}Walked,walks=>Walk\n\n# boats => ship\nboats\t=>\tboat\ni pod => ipod\na\\,b => c\n",
        f"{LICENCE}walked\twalk\n# nouns\nboats\tboat\nwalks\twalk\n",
        "walked:walk\nwalks:walk\nboats:boat\n",
    ],
)
def test_overrides(analysed, text):
    assert analysed(text, "boats home walked walks") == {"boats": "boat", "walked": "walk", "walks": "walk"}


def test_synonyms(analysed):
    text = f"{LICENCE}TV, telly, Television\nsofa => couch, settee\nsofa => day bed\n"
    assert analysed(text, "sofa television telly tv") == {"sofa": "couch / settee / day bed"} | dict.fromkeys(
        ["television", "telly", "tv"], "tv"
    )


@pytest.mark.parametrize(
    ("text", "problem", "expected"),
    [
        ("leaves => leaf\nleaves => leave\n", "line 2: 'leaves' has another stem on line 1.*format=synonyms", {"leaves": "leaf / leave"}),
        ("foliage, leaves, fronds\nboat, ship, vessel\n", "could be a group.*synonyms", {"leaves": "foliage"}),
    ],
)  # fmt: skip
def test_rules_that_read_two_ways_are_asked_about(analysed, text, problem, expected):
    with pytest.raises(MetError, match=problem):
        analysed(text, "leaves")
    assert analysed(text, "leaves", "(format=synonyms)") == expected


@pytest.mark.parametrize("line", ["a => b => c", "=> b", "a =>"])
def test_a_broken_rule(analysed, line):
    with pytest.raises(MetError, match="line 2"):
        analysed(f"boats => boat\n{line}\n", "boats")


LEMMAS = [("leaf", "leaves"), ("leave", "leaves"), ("leave", "left"), ("Haus", "Häuser")]
LEMMA_FIRST, WORD_FIRST = ("".join("\t".join(pair[::step]) + "\n" for pair in LEMMAS) for step in (1, -1))


@pytest.mark.parametrize(
    ("text", "parameters"),
    [(f"lemma\tword\n{LEMMA_FIRST}", ""), (f"form\tlemma\n{WORD_FIRST}", ""), (LEMMA_FIRST, "(lemma=1)"), (WORD_FIRST, "(lemma=2)")],
)  # fmt: skip
def test_a_words_lemmas_are_its_alternatives(analysed, text, parameters):
    expected = {"haus": "Haus", "häuser": "Haus", "leaves": "leaf / leave", "left": "leave"}
    assert analysed(text, "haus häuser leave leaves left", parameters) == expected


@pytest.mark.parametrize("text", [LEMMA_FIRST, WORD_FIRST])
def test_a_list_without_a_header_is_asked_about(analysed, text):
    with pytest.raises(MetError, match=r"FILE\(lemma="):
        analysed(text, "leave leaves left")


def test_a_list_of_lemmas_passes_the_check_and_may_be_a_frame(write, pets):
    rows = pl.DataFrame({"lemma": ["cat", "kat"], "word": ["cats", "cats"]})
    assert met.check(pets, write("l.tsv", rows.write_csv(separator="\t")), table="summary")["accepted"][0]
    assert list(met.analyse(pets, rows)["analysis"]) == ["cat, kat"]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("# Output from Morfessor Baseline 2.0.6, 2020-01-01 10:00:00\n12 walk + ed\n3 home\n", None),
        ("12 walk/STM + ed/SUF\n3 home/STM\n", None),
        ("12\twalk + ed\n3\thome\n", None),
        ("walk + ed\nhome\n", None),
        ("walk ed\nhome\n", "morfessor"),
        ("walked walk + ed\nhome home\n", None),
        ("walked:walk-ed\nhome:home\n", None),
    ],
)
def test_segmentations(text, format):
    assert entries(text, format) == [("walked", "walk ed"), ("home", "home")]


def test_spaces_after_a_colon_separate_alternatives_if_each_spells_the_word():
    text = "undoable:un-doable undo-able\nwalked:walk ed\n"
    assert entries(text) == [("undoable", "un doable"), ("undoable", "undo able"), ("walked", "walk ed")]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("walk walked walks\nboat boats\nwall\n", "groups"),
        ("walks,walk,walked\nboats,boat,\nwall,,\n", "groups"),
        ("walk\nwalked\nwalks\n**\nboat\nboats\n**\nwall\n", None),
        ("walk\nwalked\nwalks\n====\nboat\nboats\n====\nwall\n====\n\\\\ a comment\n", None),
        ("walk\nwalked\n*\nwalks\n**\nboat\nboats\n**\nwall\n", "loose-groups"),
    ],
)
def test_groups(write, text, format):
    gold = write("gold.txt", text)
    scores = met.morph(gold, "snowball:english", "trunc:3", metric="paice", gold_format=format)
    assert scores[["ui", "oi"]].values.tolist()[:2] == [[0, 0], [0, pytest.approx(3 / 11)]]
    with pytest.raises(MetError, match="only groups"):
        met.morph(gold, "none", metric="lemma", gold_format=format)
    if format:
        with pytest.raises(MetError, match=f"--gold-format {format}"):
            met.morph(gold, "none")


def test_groups_that_share_their_shortest_word_stay_apart():
    assert len({label for _, label in entries("leaf leaves\nleaf leafs\nleaves leaf\n", "groups")}) == 2


def test_gold_has_its_lemma_read_and_not_its_root():
    text = "word\troot\tlemma\nmakātib\tktb\tmaktab\nkutub\tktb\tkitāb\n"
    assert entries(text) == [("makātib", "maktab"), ("kutub", "kitāb")]


@pytest.mark.parametrize(
    ("word", "written", "expected"),
    [
        ("Häuser", "Haus +Case=Acc,Gen,Nom +Number=Plur", None),
        ("Nomen", "Nomen +Case=Acc,Nom|Number=Sing", None),
        ("evim", "ev +N +PSS(1,SG) +case=acc,nom", None),
        ("who", "who +PronType=Int,Rel, who +Person=1,2", ["who +PronType=Int,Rel", "who +Person=1,2"]),
        ("cats", "cat+Case=Acc,Nom", ["cat +Case=Acc,Nom"]),
        ("flies", "fly +PL, fly +3SG", ["fly +PL", "fly +3SG"]),
        ("flies", "fly +PL,Fly +3SG", ["fly +PL", "Fly +3SG"]),
        ("left", "leave +Tense=Past,left", ["leave +Tense=Past", "left"]),
        ("Betten", "Bett +Number=Plur,Betten +VerbForm=Inf", ["Bett +Number=Plur", "Betten +VerbForm=Inf"]),
        ("best", "good +deg=sup,well +deg=sup", ["good +deg=sup", "well +deg=sup"]),
    ],
)
def test_commas(word, written, expected):
    assert entries(f"{word}\t{written}\n" * 3) == [(word, each) for each in expected or [written]] * 3
    held = Loader().system({word: written}).analyser(Lexicon.of(pl.Series([word])))
    assert held["morphemes"].list.join(" ").to_list() == (expected or [written])


def test_a_tag_keeps_its_comma_through_listings_sheets_and_mappings(cli, write, pets, tmp_path):
    words = [("cats", "cat"), ("dog", "dog"), ("birds", "bird")]
    bank = write("t.conllu", "".join(f"1\t{a}\t{b}\tNOUN\t_\tCase=Acc,Nom\t0\troot\t_\t_\n\n" for a, b in words))
    listing = write("listed.tsv", cli("analyse", pets, bank).out)
    assert "cats\tcat +NOUN +Case=Acc,Nom\n" in listing.read_text()
    assert cli("analyse", pets, listing).out == listing.read_text()
    assert met.morph(bank, listing, level="features", metric="emma")["f"][0] == 1

    sheet, gold = tmp_path / "sheet.csv", tmp_path / "gold.csv"
    met.gold.review(write("words.txt", "cats\ndog\nbirds\n"), bank, out=sheet)
    pl.read_csv(sheet).with_columns(verdict=pl.lit("possible")).write_csv(sheet)
    met.gold.import_review(sheet, out=gold)
    assert met.morph(gold, bank, metric="analyses")["f"][0] == 1

    mapping = write("m.toml", '[features]\n"Case=Acc,Nom" = "Direct"\n')
    other = write("other.conllu", bank.read_text().replace("Case=Acc,Nom", "Direct"))
    assert met.morph(gold, other, metric="analyses", mapping=mapping)["f"][0] == 1


@pytest.mark.parametrize("separator", ",;")
def test_spaced_plus_signs_in_a_spreadsheets_file_are_no_morfessor_model(write, separator):
    gold = write("g.tsv", "walked\twalk ed\nboats\tboat s\nnorth\tnorth\n")
    system = write("s.csv", "walked,walk + ed\nboats,boat + s\nnorth,north\n".replace(",", separator))
    assert met.morph(gold, system, metric="bpr")["f"][0] == 1


def test_rules_keep_their_letter_case_against_gold_and_are_refused_for_another_language(write, data):
    gold = write("g.tsv", "word\tlemma\nHäuser\tHaus\nging\tgehen\n")
    assert met.morph(gold, write("r.txt", "Häuser => Haus\nging => gehen\n"), metric="lemma")["accuracy"][0] == 1
    rules = "".join(f"word{'s' * n} => word\n" for n in range(99)) + "कारण => कार\n"
    with pytest.raises(met.MetError, match="matches almost nothing"):
        met.score(data / "hi", write("wrong.txt", rules))


def test_a_stem_after_a_comma_is_an_alternative_and_no_further_value(write):
    file = write("s.tsv", "lives\tlife +num=pl,live +per=3\naxes\taxe +num=pl,axis\nihn\ter +case=acc,dat\n")
    assert read_entries(Source(file))["word"].to_list() == ["lives", "lives", "axes", "axes", "ihn"]
