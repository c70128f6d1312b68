"""`met morph` as people use it."""

import math
import re

import pytest

import met
from met import morph
from met.errors import MetError
from met.io.source import Source
from met.metrics.gold import GoldFile, labelled
from met.report.campaign import results_output

GOLD = "walk\twalk\nwalks\twalk +S\nwalked\twalk +ED\ntalks\ttalk +S\ntalked\ttalk +ED\nwall\twall\n"
SURFACE = GOLD.replace("+S", "s").replace("+ED", "ed")
SYSTEM = "walk\twal k\nwalks\twal ks\nwalked\twalk ed\ntalks\ttal ks\ntalked\ttalk ed\nwall\twal l\n"
SIGMORPHON = "unhappiness\tun @@happy @@ness\t010\ncats\tcat @@s\t100\nDogs\tDog @@s\t100\n-st\t-st\t000\n"
UNIMORPH = "go\tgoes\tV;3;SG\ngo\twent\tV;PST\ngo\thas gone\tV;PRF\nwalk\twalks\tV;3;SG\nwalk\twalked\tV;PST\n"
LEMMAS = {"goes": "go", "went": "go", "walks": "walk", "walked": "walk"}


def first_row(*arguments, **options):
    return morph.result(*arguments, **options).main.rows[0]


def figures(row):
    return row["precision"], row["recall"]


@pytest.fixture
def files(write):
    return write("gold.txt", GOLD), write("mine.txt", SYSTEM)


@pytest.mark.parametrize(
    ("metric", "precision", "recall"),
    [
        ("pairs", 3 / 4, 2.5 / 4),
        ("emma", 2 / 3, 5 / 6),
        ("comma-b0", 25 / 36, 1 / 2),
        ("comma-s1", 91 / 120, 137 / 180),
    ],
)
def test_worked_examples(files, metric, precision, recall):
    assert figures(first_row(*files, metric=metric, repeats=1)) == pytest.approx((precision, recall))


def test_emma_2_checks_that_the_mapped_label_is_in_the_word(write):
    gold = write("gold.txt", "w1\tA\nw2\tA\nw3\tB\nw4\tB\nw5\tB\n")
    system = {"w1": "x", "w2": "y", "w3": "y", "w4": "y", "w5": "z"}
    assert figures(first_row(gold, system, metric="emma-2")) == pytest.approx((0.8, 0.6))


def test_the_table_is_met_s_and_shows_the_floors(cli, files):
    out = cli("morph", *files, "--repeats", 1, "--lang", "en").out.splitlines()
    assert out[2].split()[:5] == ["System", "Language", "Precision", "Recall", "F-measure"]
    assert out[4].split()[:5] == ["mine", "English", "75.00%", "62.50%", "68.18%"]
    assert [line.split("  ")[0] for line in out[5:7]] == ["one label", "trunc:4"]


def test_json_has_the_systems_in_order_and_agrees_with_the_api(cli, files):
    rows = cli("morph", *files, "trunc:4", "--metric", "emma", "--metric", "paice", "--format", "json").rows
    assert [(row["system"], row["metric"], row["floor"]) for row in rows] == [
        (system, metric, system == "one label")
        for system in ("mine", "trunc:4", "one label")
        for metric in ("emma", "paice")
    ]
    assert met.morph(*files, "trunc:4", metric=["emma", "paice"])["signature"].tolist() == [
        r["signature"] for r in rows
    ]


def test_a_skipped_word_scores_as_if_left_whole(write):
    gold, known = write("gold.txt", SURFACE), {"walks": "walk s", "walked": "walk ed", "talks": "talk s"}
    whole = {word: word for word in ("walk", "talked", "wall")} | known
    skipping, complete = (morph.result(gold, system, metric="all").main.rows[:12] for system in (known, whole))
    assert [row | {"coverage": 1.0, "warnings": []} for row in skipping] == [row | {"warnings": []} for row in complete]
    assert skipping[0]["coverage"] == 0.5
    assert skipping[0]["recall"] < 1


def test_figures_without_pairs_are_undefined(files):
    unstemmed, stemmer = morph.result(files[0], "none", "trunc:3").main.rows[:2]
    assert (unstemmed["precision"], unstemmed["recall"], unstemmed["f"]) == (None, 0, None)
    assert stemmer["affix_precision"] is None
    assert stemmer["non_affix_precision"] == stemmer["precision"]
    assert (stemmer["against"], stemmer["p"]) == ("none", None)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"),
        lambda text: "word;analysis\n" + text.replace("\t", ";"),
        lambda text: text + text,
    ],
)
def test_files_as_people_save_them(write, resave):
    def scores(gold, system):
        return morph.result(write("gold.txt", gold), write("mine.txt", system), metric="all", repeats=1).main.rows

    assert scores(resave(SURFACE), resave(SYSTEM)) == scores(SURFACE, SYSTEM)


def test_a_mean_does_not_depend_on_the_order_of_the_submission(write, files):
    backwards = write("other/mine.txt", "".join(reversed(SYSTEM.splitlines(keepends=True))))
    assert first_row(files[0], backwards) == first_row(*files)
    assert first_row(*files, seed=1)["f"] != first_row(*files)["f"]


def test_boundaries(write, files):
    gold = write("surface.txt", SURFACE)
    assert figures(first_row(gold, files[1], metric="bpr")) == pytest.approx((2 / 6, 4 / 6))
    assert figures(first_row(gold, "trunc:4", metric="bpr")) == (1, 1)
    assert figures(first_row(gold, lambda word: f"{word[:4]} +{word[4:] or 'BASE'}", metric="bpr-s")) == (1, 1)
    respelling = morph.result(gold, lambda word: "x " + word, metric="bpr").main
    assert figures(respelling.rows[0]) == (None, None)
    assert "do not spell 6 of the 6 words" in respelling.notes[0]


def test_a_metric_that_does_not_fit_says_so(cli, write, files):
    alone = cli("morph", *files, "--metric", "bpr")
    assert alone.status == 2
    assert "do not spell 4 of the 6 words, such as 'walks'" in alone.err
    with_another = cli("morph", *files, "--metric", "bpr", "--metric", "emma", "--format", "json")
    assert [row["f"] is None for row in with_another.rows[:2]] == [True, False]
    assert "bpr does not fit" in with_another.err
    assert "only lemmas" in cli("morph", write("eng", UNIMORPH), "none", "--metric", "sigmorphon").err


def test_morpho_challenge_segmentations_give_labels_and_boundaries(write):
    gold = write(
        "gold.txt", "flies\tfli:fly_N es:+PL\ncats\tcat:cat_N s:+PL\nfly\tfly:fly_N\nsheep\tsheep:sheep_N ~:+PL\n"
    )
    labels = {"flies": "A +B", "cats": "C +B", "fly": "A", "sheep": "D +B"}
    assert figures(first_row(gold, labels)) == (1, 1)
    assert figures(first_row(gold, {"flies": "fli es", "cats": "cat s"}, metric="bpr")) == (1, 1)


def test_lemma_gold_counts_by_lemma_unless_features_are_asked_for(write):
    gold = write("eng", UNIMORPH)
    perfect, one_label, _ = morph.result(gold, LEMMAS).main.rows
    assert (perfect["level"], perfect["words"], perfect["f"]) == ("lemma", 4, 1)
    assert one_label["f"] < 0.8
    perfect, one_label, _ = morph.result(gold, LEMMAS, level="features").main.rows
    assert perfect["recall"] < one_label["recall"]
    assert first_row(gold, gold, level="features")["f"] == first_row(gold, gold)["f"] == 1
    assert first_row(gold, {"walks": "walk +S", "goes": "+X go", "went": "wen"}, metric="lemma")["accuracy"] == 0.5


def test_any_lemma_of_a_word_is_right_but_paice_takes_the_commonest(write):
    tokens = [("saw", "saw"), ("saw", "see"), ("saw", "see"), ("sees", "see"), ("cat", "cat"), (".", ".")]
    gold = write("a.conllu", "".join(f"{n}\t{w}\t{x}\tX\t_\t_\t0\t_\t_\t_\n" for n, (w, x) in enumerate(tokens, 1)))
    accuracy, paice = morph.result(gold, {"saw": "saw", "sees": "see"}, metric="lemma,paice").main.rows[:2]
    assert (accuracy["words"], accuracy["accuracy"], paice["ui"], paice["gdmt"]) == (3, 1, 1, 1)


def test_paice_s_worked_example_and_corners(write):
    gold = write("gold.txt", "walk\twalk\nwalks\twalk\nwalked\twalk\nwall\twall\nwalls\twall\ngo\tgo\nwent\tgo\n")
    stems = {"walk": "a", "walks": "a", "wall": "a", "walked": "b", "walls": "c", "go": "d", "went": "d"}
    row = first_row(gold, stems, metric="paice")
    assert [row[key] for key in ("ui", "oi", "sw", "errt")] == pytest.approx([3 / 5, 2 / 16, 5 / 24, 3])
    assert [first_row(gold, gold, metric="paice")[key] for key in ("sw", "errt")] == [None, 0]
    assert first_row(write("easy.txt", "aa\ta\nab\ta\nba\tb\n"), "none", metric="paice")["errt"] == math.inf
    assert first_row(write("apart.txt", "a\ta\nb\tb\n"), "none", metric="paice")["ui"] is None


def test_sigmorphon_pairs_respelt_lines_by_position_and_reordered_lines_by_word(write):
    gold = write("gold.tsv", SIGMORPHON)
    lines = ["unhappiness\tun @@happi @@ness\n", "cats\tcats\n", "dogs\tDog @@s\n", "#NAME?\t-st @@\n"]
    result = morph.result(gold, write("a.tsv", "".join(lines)), metric="sigmorphon")
    row = result.main.rows[0]
    assert (*figures(row), row["distance"], row["coverage"]) == (5 / 8, 5 / 8, 3 / 4, 1)
    by_category = {row["category"]: row["recall"] for row in result.table("categories").rows if not row["floor"]}
    assert by_category == {"000": 1, "010": 2 / 3, "100": 1 / 2}
    lines[3] = "-st\t-st @@\n"
    swapped = first_row(gold, write("b.tsv", "".join([lines[1], lines[0], *lines[2:]])), metric="sigmorphon")
    assert (*figures(swapped), swapped["distance"]) == (5 / 8, 5 / 8, 3 / 4)


def test_sigmorphon_takes_a_marked_morph_for_the_morph_and_a_tag_for_none(write, files):
    gold = write("gold.tsv", "walked\twalk @@ed\nflies\tfly @@s\n+1\t+1\n")
    system = {"walked": "walk +ed +PAST", "flies": "fly +s"}
    row = first_row(gold, system, metric="sigmorphon")
    assert (*figures(row), row["distance"]) == (1, 1, 0)
    marked = write("marked.txt", "walked\twalk +ed\nflies\tflie s +PL\n")
    assert figures(first_row(marked, {"walked": "walk ed", "flies": "+PL"}, metric="sigmorphon")) == (1, 1 / 2)
    with pytest.raises(MetError, match=r"tags in their place, as in 'walk \+S'"):
        morph.result(*files, metric="sigmorphon")


def test_a_signature_tells_apart_what_changes_a_figure(write, files):
    backwards = write("other/mine.txt", "".join(reversed(SYSTEM.splitlines(keepends=True))))
    once, reordered = (first_row(files[0], system, repeats=1) for system in (files[1], backwards))
    assert once["f"] != reordered["f"] and once["signature"] != reordered["signature"]
    assert once["signature"].endswith(f"|seed:0|met:{met.__version__}")
    assert len({first_row(*files, against=floor)["signature"] for floor in ("trunc:4", "one label")}) == 2


def test_several_golds_are_named_by_language_or_collection_and_never_by_path(write):
    def tables(*languages):
        datasets = {}
        for number, language in enumerate(languages):
            lines = [f"w{n}s\tw{n} @@s\t100\n" for n in range(20)] + ["went\tgo @@ed\t100\n"] * number
            datasets[f"c{number}"] = {"gold": write(f"gold{number}.tsv", "".join(lines)), "lang": language}
        results = met.Experiment(datasets, "trunc:2", metric=["bpr", "sigmorphon"]).run()
        return {table.name: table for table in results_output(results).tables}

    for found, key, name in ((tables("en", "de"), "language", "German"), (tables("en", "en"), "collection", "c1")):
        assert found["bpr"].charts[0].panels == [key]
        assert found["bpr"].notes[-1].startswith("c1: left out")
        assert key in [column.key for column in found["categories"].columns]
        assert found["categories"].rows[-1][key] == name


def test_differences_are_tested_over_words(write):
    words = [f"{letter}x" for letter in "abcdefgh"]
    gold = write("gold.txt", "".join(f"{word}\t{word[0]}\n" for word in words))
    systems = "none", "trunc:1", ("same", lambda word: word)
    none, better, same = morph.result(gold, *systems, metric="lemma").main.rows[:3]
    assert "p" not in none
    assert [better[key] for key in ("difference", "ci_low", "ci_high", "p_raw", "p")] == [1, 1, 1, 2 / 256, 4 / 256]
    assert (same["difference"], same["p"]) == (0, 1)
    assert first_row(gold, *systems, metric="lemma", against="trunc:1")["difference"] == -1


def test_analysers_see_the_extra_words_and_training_words_are_reported(write, files):
    listing = write("seen.txt", "")
    options = {"words": write("words.txt", "talk\t7\nwalk\t2\n"), "train": write("train.txt", "wall\twall\nx\tx\n")}
    result = morph.result(files[0], f"cmd:sh -c 'tee {listing} | cut -c1-4'", **options)
    assert listing.read_text().split() == ["talk", "talked", "talks", "walk", "walked", "walks", "wall"]
    assert figures(result.main.rows[0]) == figures(result.main.rows[-1])
    assert result.main.notes[0].startswith("1 of the 6 test words")


def test_analysis_sets_are_a_metric_too(cli, write):
    gold, system = write("gold.tsv", UNIMORPH), write("mine.tsv", UNIMORPH + "walk\twalks\tN;PL\n")
    rows = cli("morph", gold, system, "--metric", "pairs", "--metric", "analyses", "--format", "json").rows
    assert {row["metric"]: figures(row) for row in rows if row["system"] == "mine"} == {
        "pairs": (1, 1),
        "analyses": (0.8, 1),
    }
    wrong = cli("morph", gold, system, "--metric", "analyses", "--cell", "fp", "--format", "json").rows
    assert [row["word"] for row in wrong] == ["walks"]


def test_the_report_plots_precision_against_recall(cli, files, tmp_path):
    assert cli("morph", *files, "--report", tmp_path / "report.html").status == 0
    assert "precision against recall" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "emma3"}, "Did you mean emma"),
        ({"samples": 0}, "--samples must be at least 1"),
        ({"repeats": 1.5}, "--repeats must be a whole number"),
        ({"seed": 2**32}, "--seed must be less than"),
        ({"level": "stem"}, "unknown level"),
        ({"against": "nobody"}, "unknown reference .nobody."),
        ({"mapping": "minif"}, "only for --metric analyses"),
    ],
)
def test_bad_options(files, options, message):
    with pytest.raises(MetError, match=message):
        morph.result(*files, **options)


@pytest.mark.parametrize("analysis", ["{}", "{} +S", "{} @@s"])
def test_gold_with_swapped_columns_is_refused_until_a_header_says_so(write, analysis):
    pairs = [(f"w{n}{end}", analysis.format(f"w{n}")) for n in range(12) for end in "ab"]
    right, swapped = ("".join("\t".join(pair[::step]) + "\n" for pair in pairs) for step in (1, -1))
    with pytest.raises(MetError, match="columns seem swapped"):
        labelled(GoldFile.read(Source(write("swapped.txt", swapped))))
    headed = labelled(GoldFile.read(Source(write("headed.txt", "analysis\tword\n" + swapped))))
    assert headed.digest == labelled(GoldFile.read(Source(write("right.txt", right)))).digest


def test_limits(write):
    with pytest.raises(MetError, match="1,000 alternatives"):
        morph.result(write("gold.txt", "a\t" + ", ".join(f"x{n}" for n in range(1001))), "none")
    with pytest.raises(MetError, match="1,000 morphemes"):
        morph.result(write("gold.txt", GOLD), lambda word: ["x"] * 1001)


def test_gold_of_one_word(write):
    rows = morph.result(write("gold.txt", "a\ta\n"), "none", "trunc:1", metric="all").main.rows[:12]
    defined = {row["metric"] for row in rows if row["f"] is not None}
    assert defined == {"emma", "emma-2", "comma-b1", "comma-s1", "sigmorphon"}


def test_a_level_means_the_same_for_every_metric(write):
    gold, system = write("gold.tsv", UNIMORPH), write("mine.tsv", re.sub(r";.*", ";FUT", UNIMORPH))
    scores = morph(gold, system, metric=["emma", "analyses"], level=["lemma-only", "lemma-pos", "features"])
    own = scores[scores["system"] == "mine"]
    assert len(own) == 6 and list(own["f"] == 1) == list(own["level"] != "features")
    assert morph(gold, system, metric="analyses", level="lemma")["level"][0] == "features"
    with pytest.raises(MetError, match="could be lemma-only or features"):
        morph(gold, system, metric=["emma", "analyses"], level="lemma")
