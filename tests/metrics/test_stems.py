"""Strength, Paice's indices and lemma accuracy: who has a stem, the floor, and what gold counts."""

import random

import pytest

import met

GOLD = "walking\twalk\nwalked\twalk\ntalked\ttalk\ntalk\ttalk\nnations\tnation\nnational\tnation\n"
WORDS = [line.split("\t")[0] for line in GOLD.splitlines()]
STRENGTH = ("words_per_class", "index_compression", "changed", "characters_removed", "hamming")


def rows_by_system(*arguments, **options):
    return {row["system"]: row for row in met.morph.result(*arguments, **options).main.rows}


def treebank(*lines):
    return "".join("\t".join([*line.split(), *"______"]) + "\n" for line in lines)


@pytest.mark.parametrize("system", ["ngram:1", "ngram:2", "ngram:4", "auto", "snowball:english >> ngram:3"])
def test_overlapping_terms_have_no_stem_live_or_from_a_file(cli, write, make_collection, system):
    collection = make_collection({"d": " ".join(WORDS)}, {"1": "walk"}, {"1": {"d": 1}})
    file = write("terms.tsv", cli("analyse", collection, system).out)
    for each in (system, file):
        (row,) = cli("analyse", collection, each, "--table", "strength", "--format", "json").rows
        assert [row[key] for key in STRENGTH] == [None] * 5
    options = "--metric", "paice,lemma", "--words", write("words.txt", "walk\n"), "--format", "json"
    scored = cli("morph", write("gold.txt", GOLD), system, file, *options)
    figures = [row["accuracy"] if row["metric"] == "lemma" else row["gumt"] for row in scored.rows]
    assert [figure is None for figure in figures] == [not row["floor"] for row in scored.rows]
    assert scored.err.count("no one stem") == 1


@pytest.mark.parametrize(
    "terms",
    [
        lambda word: [word, word[:4]],
        lambda word: [word[:end] for end in range(2, len(word) + 1)],
        lambda word: sorted(f"_{word}_"[at : at + 4] for at in range(len(word) - 1)),
    ],
)
def test_other_people_s_overlapping_terms_have_no_stem(write, terms):
    gold = write("gold.txt", GOLD)
    assert rows_by_system(gold, ("mine", terms), metric="lemma")["mine"]["accuracy"] is None
    assert rows_by_system(gold, ("mine", terms), metric="analyses", level="lemma-only")["mine"]["f"] is None
    assert met.agree(("mine", terms), "trunc:4", text=gold)["agreement"].isna().tolist() == [False, True, True, False]


def test_any_segmentation_has_its_first_morph_for_a_stem(write):
    draw = random.Random(0)
    words = sorted({"".join(draw.choices("ab", k=draw.randint(3, 12))) for _ in range(200)})
    cuts = {word: sorted(draw.sample(range(1, len(word)), 2)) for word in words}
    system = {word: [word[:first], word[first:last], word[last:]] for word, (first, last) in cuts.items()}
    gold = write("gold.txt", "".join(f"{word}\t{morphs[0]}\n" for word, morphs in system.items()))
    assert rows_by_system(gold, system, metric="lemma")["dict"]["accuracy"] == 1


def test_respelt_morphs_and_labels_have_a_stem(write):
    system = {"used": "use ed", "baker": "bake er", "sheep": "sheep PL", "flies": "fly s +PL"}
    gold = write("gold.txt", "".join(f"{word}\t{analysis.split()[0]}\n" for word, analysis in system.items()))
    assert rows_by_system(gold, system, metric="lemma")["dict"]["accuracy"] == 1


def test_real_segmenters_have_stems(shared):
    for name in ("ces.Morfessor", "ces.CLUZH", "mon.CLUZH"):
        gold, system = (shared / f"morph/derived/{each}.txt" for each in (name[:3] + ".gold", name))
        assert met.morph(gold, system, metric="lemma")["accuracy"][0] > 0


def test_no_stemming_is_a_floor_of_lemma_accuracy_alone(write):
    gold = write("gold.txt", GOLD)
    rows = met.morph.result(gold, "trunc:5", metric="emma,lemma").main.rows
    assert [(row["metric"], row["floor"], row["accuracy"]) for row in rows if row["system"] == "none"] == [
        ("lemma", True, 1 / 6)
    ]
    assert rows_by_system(gold, "trunc:4", metric="lemma", against="none")["trunc:4"]["difference"] == pytest.approx(
        0.5
    )
    assert not rows_by_system(gold, "none", metric="lemma")["none"]["floor"]


def test_a_multiword_token_has_its_host_s_lemma_or_is_counted_as_left_out(cli, write):
    lines = (
        "1-3 dámelo _ _", "1 da dar VERB", "2 me yo PRON", "3 lo él PRON",
        "4-5 conmigo _ _", "4 con con ADP", "5 migo yo PRON",
        "6-7 del _ _", "6 de de ADP", "7 el el DET",
        "8 mar mar NOUN",
    )  # fmt: skip
    gold, system = write("a.conllu", treebank(*lines)), write("mine.tsv", "dámelo\tdar\nconmigo\tyo\nmar\tmar\n")
    scored = cli("morph", gold, system, "--metric", "lemma", "--format", "json")
    assert (scored.rows[0]["words"], scored.rows[0]["accuracy"]) == (3, 1)
    assert "1 of 4 tokens is a multiword token" in scored.err


@pytest.mark.parametrize("mark", ["*{}", "{}+?", "{} +?", "{}??", "<unknown>", "{}<UNK>", "{} +UNKNOWN"])
def test_a_word_marked_as_unknown_is_not_covered(write, mark):
    gold = write("gold.txt", GOLD)

    def lemma(word):
        return "walk" if word.startswith("walk") else mark.format(word)

    row = rows_by_system(gold, lemma, metric="lemma")["lemma"]
    assert (row["coverage"], row["accuracy"]) == (2 / 6, 3 / 6)
    submission = write("file.tsv", "".join(f"{word}\t{lemma(word)}\n" for word in WORDS))
    assert rows_by_system(gold, submission, metric="lemma")["file"]["coverage"] == 2 / 6
    lookup = write("mine.txt", "".join(f"{word}\t{lemma(word)}\t0.0\n\n" for word in WORDS))
    assert rows_by_system(gold, f"{lookup}(format=hfst)", metric="lemma")["mine"]["coverage"] == 2 / 6


def test_simplemma_covers_only_the_words_that_it_knows(write):
    row = rows_by_system(write("gold.txt", "mice\tmouse\ncat\tcat\nxqzzy\txqzzy\n"), "simplemma:en", metric="lemma")
    assert (row["simplemma:en"]["coverage"], row["simplemma:en"]["accuracy"]) == (2 / 3, 1)
