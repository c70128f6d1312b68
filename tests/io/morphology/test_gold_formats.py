"""CoNLL-U, UniMorph and SIGMORPHON files, and stemmer strength."""

from pathlib import Path

import conllu
import pytest

from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.errors import MetError
from met.io.morphology.conllu import read_conllu, read_tokens
from met.io.morphology.sigmorphon import read_segmentations, sigmorphon_entries
from met.io.morphology.unimorph import read_unimorph
from met.io.source import Source
from met.metrics.strength import strength
from met.text import strings

TREEBANK = """# text = Zum Haus "
1-2 Zum _ _ _ _ _ _ _ _
1 Zu zu ADP _ _ 3 case _ _
2 dem der DET _ Case=Dat 3 det _ _
3 Haus Haus NOUN NN Number=Sing|Case=Dat 0 root _ _
3.1 ist sein AUX _ _ _ _ _ _
4 " " PUNCT _ _ 3 punct _ _

1 Haus Haus NOUN NN Case=Dat|Number=Sing 0 root _ _

1 null _ NUM _ _ 0 root _ _
""".replace(" ", "\t")


def text(content):
    return Source(Path("file"), content=content.encode())


@pytest.mark.parametrize(
    "content", [TREEBANK, TREEBANK.replace("\t", "  "), "\ufeff" + TREEBANK.replace("\n", "\t\r\n").rstrip()]
)
def test_tokens_know_their_sentence_and_multiword_token(content):
    assert read_tokens(text(content)).select("line", "sentence", "token", "kind", "form", "lemma").rows() == [
        (2, 1, 0, "range", "Zum", None),
        (3, 1, 0, "part", "Zu", "zu"),
        (4, 1, 0, "part", "dem", "der"),
        (5, 1, 1, "word", "Haus", "Haus"),
        (7, 1, 2, "word", '"', '"'),
        (9, 2, 3, "word", "Haus", "Haus"),
        (11, 3, 4, "word", "null", None),
    ]


def test_a_treebank_s_analyses_are_those_of_whole_words_with_a_lemma():
    analyses = read_conllu(text(TREEBANK)).select("word", "morphemes", "count")
    assert analyses.rows() == [("Haus", ["Haus", "+NOUN", "+Case=Dat", "+Number=Sing"], 2)]


def test_real_treebanks_read_as_the_conllu_package_reads_them(shared):
    for name in ("mr_ufal-ud-train.conllu", "gu_gujtb-ud-test.conllu", "ta_mwtt-ud-test.conllu"):
        source = Source(shared / "morph/ud" / name)
        sentences = enumerate(conllu.parse(source.text()), 1)
        expected = [(n, token["form"], token["lemma"], token["upos"]) for n, tokens in sentences for token in tokens]
        assert read_tokens(source).fill_null("_").select("sentence", "form", "lemma", "upos").rows() == expected


@pytest.mark.parametrize(
    "content",
    [
        "go\twent\tV;PST\n\ngo\thas gone\tV;PRF\n",
        "go\t went \tPST;V\tgo|ed\r\n",
        'lemma;form;tags\ngo;went;"V;PST"\n',
        "go;went;V;PST\n",
        "go,went,V;PST\n",
    ],
)
def test_unimorph(content):
    assert read_unimorph(text(content)).select("word", "lemma", "pos", "features").rows() == [
        ("went", "go", "V", ["PST"])
    ]


def test_sigmorphon_keeps_empty_pieces_for_its_scorer_only():
    source = text("sled head\tsled  @@head\t001\nuse\tus @@e\nuse\tuse\nx\t\n")
    assert read_segmentations(source)["pieces"].to_list() == [["sled", "", "head"], ["us", "e"], ["use"], None]
    assert sigmorphon_entries(read_segmentations(source)).select("line", "word", "morphemes").rows()[1:] == [
        (2, "use", ["us", "e"]),
        (3, "use", ["use"]),
        (4, "x", None),
    ]


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_tokens, TREEBANK + "2\tcut\tshort\n", "line 12: CoNLL-U has 10"),
        (read_tokens, TREEBANK.replace("4\t", "four\t"), "line 7: the first column"),
        (read_tokens, "# nothing\n", "holds no tokens"),
        (read_unimorph, "go\twent\tV\ngo\tgoes\n", "line 2: expected a lemma"),
        (read_segmentations, "a\ta @@b\nb\tb\t1\tmore\n", "line 2: expected at most"),
    ],
)
def test_faults_name_their_line(reader, content, message):
    with pytest.raises(MetError, match=message):
        reader(text(content))


def test_strength():
    lexicon = Lexicon.of(strings(["cat", "cats", "dog", "dogs", "run"]))
    analyses = Loader().system({"cats": "cat +PL", "dogs": "+X dog, dogs"}).analyser(lexicon)
    assert list(strength(analyses).values()) == pytest.approx([5 / 3, 0.4, 0.4, 0.4, 0.4])
    lexicon = Lexicon.of(strings(["flies", "ran"]))
    row = strength(Loader().system({"flies": "fly", "ran": "run"}).analyser(lexicon))
    assert (row["characters_removed"], row["hamming"]) == (1, 2)
