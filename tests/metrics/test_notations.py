"""What gold and analysers write beside morphs and tags: non-joiners, weights, bundles and further columns."""

import pytest

import met

SEGMENTATIONS = (
    "dog\tdogs\tN|PL\tdog|s\njump\tjumped\tV|PST\tjump|ed\njump\tjumped\tV|V.PTCP;PST\tjump|ed\ngo\twent\tV;PST\t-\n"
)
AFFIXES = "SET UTF-8\nICONV 1\nICONV ﬂ fl\nFORBIDDENWORD *\nSFX S Y 1\nSFX S 0 s .\n"
ENTRIES = "7\ngoose\ngeese st:goose\nflag/S\nfoot/S\nfoots/*\nfeet/S st:foot\nalot/*\n"
STEMS = {"geese": "goose", "ﬂags": "flag", "foots": "foot", "feets": "foot"}  # as `hunspell -s` 1.7.1 gives


def first_row(*arguments, **options):
    return met.morph.result(*arguments, **options).main.rows[0]


@pytest.mark.parametrize("metric", ["bpr", "bpr-s", "sigmorphon"])
@pytest.mark.parametrize("gold_tag", ["", " +PL"])
def test_morphs_spell_a_word_without_its_non_joiner(write, metric, gold_tag):
    words = {"کتاب\u200cها": "کتاب ها", "می\u200cروم": "می رو م"}
    gold = write("gold.txt", "".join(f"{word}\t{morphs}{gold_tag}\n" for word, morphs in words.items()))
    row = first_row(gold, words, metric=metric)
    assert (row["words"], row["f"]) == (2, 1)


def test_a_cut_is_the_same_on_either_side_of_a_non_joiner(write):
    gold = write("gold.txt", "کتاب\u200cها\tکتاب ها\n")
    assert [first_row(gold, system, metric="bpr")["f"] for system in ("trunc:3", "trunc:4", "trunc:5")] == [0, 1, 1]


@pytest.mark.parametrize(
    ("format", "output"),
    [
        ("apertium", "^dogs/dog<n><pl><W:1.500000>/dog<n><pl><W:2.000000>$ ^xq/*xq<W:0.000000>$"),
        ("apertium", "^dogs/dog<n><pl>~0.25~$ ^xq/*xq$"),
        ("sfst", "> dogs\ndog<+n><pl><0.25>\n> xq\nno result for xq\n"),
        ("sfst", "> dogs\ndog<+n><pl>\t0.25\n> xq\nno result for xq\n"),
        ("hfst", "dogs\tdog+n+pl<W:0.0>\t1e-05\n\nxq\txq\tinf\n"),
    ],
)
def test_weights_are_no_tags(write, format, output):
    gold, system = write("gold.txt", "^dogs/dog<n><pl>$ ^xq/*xq$"), write("mine.txt", output)
    row = first_row(gold, f"{system}(format={format})", metric="analyses")
    assert [row[key] for key in ("tp", "fp", "fn", "tn", "superfluous")] == [1, 0, 0, 1, 0]


def test_a_bundle_of_features_stays_whole(write):
    gold = write("gold.tsv", "see\tsaw\tV;NOM(1;SG);ACC(3;PL;PSS(1,SG))\n")
    swapped = write("mine.tsv", "see\tsaw\tV;NOM(1;PL;SG);ACC(3;PSS(1,SG))\n")
    words = met.morph(gold, swapped, metric="analyses", cell="fn")
    assert words["analysis"].tolist() == ["see V.ACC(3;PL;PSS(1,SG)).NOM(1;SG)"]


@pytest.mark.parametrize("line", ["sing\tsinger\tV\tN\ter\tsuffix\n", "sing\tsinger\tV:N\t-er\n"])
def test_derivations_are_not_taken_for_inflection(write, line):
    with pytest.raises(met.MetError, match="line 1: this is a file of derivations"):
        met.morph(write("gold.tsv", line), "none", gold_format="unimorph")


def test_segmentations_give_morphs_lemmas_and_features(write):
    gold, system = write("gold.tsv", SEGMENTATIONS), {"dogs": "dog s", "jumped": "jump ed"}
    for metric in ("bpr", "sigmorphon", "emma"):
        assert first_row(gold, system, metric=metric, gold_format="unimorph")["f"] == 1
    assert first_row(gold, system, metric="lemma", gold_format="unimorph")["accuracy"] == 2 / 3
    itself = f"{gold}(format=unimorph)"
    assert first_row(gold, itself, metric="analyses", gold_format="unimorph")["tp"] == 4
    assert first_row(gold, itself, metric="emma", level="features", gold_format="unimorph")["f"] == 1


def test_hunspell_follows_stem_fields_conversions_and_forbidden_words(write, make_collection):
    write("toy.aff", AFFIXES)
    collection = make_collection({"d": " ".join([*STEMS, "alot"])}, {"1": "geese"}, {"1": {"d": 1}})
    assert dict(met.analyse(collection, f"hunspell:{write('toy.dic', ENTRIES)}").to_numpy()) == STEMS
