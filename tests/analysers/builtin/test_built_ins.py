import json
import random
import unicodedata
from pathlib import Path

import pytest

import met
from met import MetError
from met.analysers.builtin import lucene
from met.analysers.builtin.light import suffix_rules
from met.analysers.systems import Loader
from met.text import strings

CASES = unicodedata.normalize("NFC", Path(__file__).with_name("stems.tsv").read_text(encoding="utf-8")).splitlines()
WORDS = [stem + ending for stem in ("walk", "talk", "jump", "kick", "paint") for ending in ("", "s", "ed", "ing")]
EVERY_KIND = [
    "none", "trunc:3", "ngram:3", "light:bn", "light:mr", "light:ta", "lucene:bn", "lucene:hi", "normalise:indic", "yass",
    "yass(distance=d1)", "yass(distance=d4, threshold=3)", "gras", "auto", "morfessor", "simplemma:en", "cmd:cat",
    "trunc:4 >> ngram:2",
]  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_worked_stems(analyse, case):
    spec, word, stem = case.split("\t")
    assert analyse(spec, [word]) == {word: stem}


@pytest.mark.parametrize("spec", EVERY_KIND)
@pytest.mark.parametrize("words", [[], ["a"], ["null", "a" * 10_000, "a" * 9_999, "্য", "ঃ", "nan"]])
def test_extreme_term_lists_are_analysed_whole(analyse, spec, words):
    unknown = {"lucene": {"্য"}, "simplemma": set(words) - {"a", "null"}}.get(spec.split(":")[0], set())
    assert set(words) - set(analyse(spec, words)) <= unknown


@pytest.mark.parametrize("code", ["gu", "hi", "mr", "or"])
def test_light_stemmers_follow_their_rule(analyse, code):
    passes = [
        [(int(least), s) for least, listed in p.items() for s in listed.split()] for p in suffix_rules(code)["passes"]
    ]
    endings = ["", *(suffix for rules in passes for _, suffix in rules)]
    words = sorted({"x" * size + one + other for size in (1, 2, 3, 4) for one in endings for other in endings[::7]})

    def stem(word):
        for rules in passes:
            cut = max((len(s) for least, s in rules if word.endswith(s) and len(word) - len(s) >= least), default=0)
            word = word[: len(word) - cut]
        return word

    assert analyse(f"light:{code}", words) == {word: stem(word) for word in words}


def test_morfessor_is_seeded_and_says_how_many_words_it_learns_from(analyse, said):
    state, results = random.getstate(), []
    for words in (WORDS, WORDS[::-1]):
        results.append(analyse("morfessor(words=18)", words))
    assert results[0] == results[1] == analyse("morfessor(words=18)", WORDS)
    assert results[0]["walking"] == "walk ing" and random.getstate() == state
    assert "18 commonest of 20 words" in said()


def test_slow_analysers_are_cached_by_term_list_and_spec(analyse, monkeypatch, tmp_path):
    from met.analysers.builtin import yass

    monkeypatch.setenv("MET_CACHE", str(tmp_path))
    runs, clusters = [], yass.clusters
    monkeypatch.setattr(yass, "clusters", lambda *given: runs.append(1) or clusters(*given))
    assert analyse("yass", WORDS) == analyse("yass(threshold=1.5)", WORDS) and len(runs) == 1
    assert analyse("yass(threshold=0)", WORDS)["walks"] == "walks" and len(runs) == 2
    assert "walk" not in analyse("yass", WORDS[1:]) and len(runs) == 3


def test_hunspell_gives_every_stem_and_follows_its_files(analyse, write, tmp_path, said):
    write("toy.aff", "SET UTF-8\nSFX S Y 1\nSFX S 0 s .\nSFX E Y 1\nSFX E 0 es .\n")
    write("toy.dic", "3\nax/E\naxe/S\nRoman/S\n")
    before = Loader(base=tmp_path).system("hunspell:toy.dic").analyser.recipe.fingerprint()
    assert analyse("hunspell:toy", "axes romans cats", base=tmp_path) == {"axes": "ax, axe", "romans": "roman"}
    write("toy.aff", "SET UTF-8\n")
    assert analyse("hunspell:toy", "axes romans cats", base=tmp_path) == {}
    assert (
        Loader(base=tmp_path).system("hunspell:toy.dic").analyser.recipe.fingerprint() != before
        and "stems nothing" in said()
    )
    with pytest.raises(MetError, match=r"no \.aff and \.dic files for 'absent'"):
        Loader().system("hunspell:absent")


def test_subwords_lose_their_marks_and_unknown_words_stay_apart(analyse, write, tmp_path):
    vocabulary = {token: number for number, token in enumerate(["[UNK]", "walk", "##ed", "##s"])}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": vocabulary}
    model["max_input_chars_per_word"] = 100
    empty = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"])
    parts = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    write("toy/tokenizer.json", json.dumps(empty | parts))
    assert analyse("hf:toy", "walked cat walks dog", base=tmp_path) == {"walked": "walk ed", "walks": "walk s"}
    write("toy/tokenizer.json", "{")
    with pytest.raises(MetError, match=r"is not a tokenizer\.json"):
        analyse("hf:toy", "walked", base=tmp_path)


def test_xlm_roberta(analyse):
    try:
        Loader().system(system := "hf:FacebookAI/xlm-roberta-base")
    except MetError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    assert analyse(system, "किताबें") == {"किताबें": "किताब ें"}


def test_the_list_has_languages_parameters_and_sources(cli):
    rows = {row["name"]: row for row in cli("analysers", "--format", "json").rows}
    assert rows["light"]["languages"] == "bn gu hi mr or ta" and "alpha=4" in rows["gras"]["parameters"]
    marathi = {row["name"] for row in cli("analysers", "--lang", "Marathi", "--format", "json").rows}
    assert set(rows) - marathi == {"lucene", "normalise", "snowball", "simplemma"}
    lists = cli("analysers", "--table", "suffix-lists", "--format", "json").rows
    assert len(lists) == 6 and all(row["source"] and row["verified"] for row in lists)


def test_the_short_cut_for_plain_bengali_words_changes_nothing(monkeypatch):
    draw = random.Random(0)
    words = strings("".join(draw.choices("কযব্্িাঃঁ", k=draw.randint(1, 8))) for _ in range(20_000))
    quick = lucene._bengali(words)
    monkeypatch.setattr(lucene, "_INTRICATE", "")
    assert quick.to_list() == lucene._bengali(words).to_list()


@pytest.mark.parametrize("spec", ["none >> simplemma:en", "simplemma:en >> none"])
def test_a_chain_does_not_cover_what_only_passes_through_a_link(make_collection, spec):
    collection = make_collection({"d": "cats sleep zzqx qqzx"}, {"1": "cat"}, {"1": {"d": 1}})
    assert list(met.score(collection, spec, "simplemma:en")["coverage"]) == [0.6, 0.6]
