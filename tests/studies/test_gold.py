import csv
import errno
import io
import os
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import met
from met.io.morphology.analysis_files import read_entries
from met.io.morphology.gold_list import gold_list_text, read_gold_list
from met.io.sheets import SheetKind, read_sheet, write_sheet
from met.io.source import Source
from met.metrics.full_form import full_gold

SMOR = """> Haustür
Haus<NN>Tür<+NN><Sg>
hausen<V>Tür<+NN><Sg>
Haustür<+NN><Sg>
> läuft
laufen<+V><3>
> xqz
no result for xqz
> Handy
no result for Handy
"""
STAMP = "met-review-1"


def read_gold(source):
    return full_gold(read_entries(source))


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), delimiter="\t"))


def save(path, rows, delimiter="\t"):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)


def listed(path):
    return sorted(read_gold(Source(path)).select("word", pl.col("structure").fill_null(""), "verdict").rows())


@pytest.fixture
def review(write, tmp_path):
    inputs = write("words.txt", "Haustür\nläuft\nxqz\nHandy\n"), write("smor.txt", SMOR)

    def run(name, **options):
        met.gold.review(*inputs, out=tmp_path / name, **options)
        return tmp_path / name

    return run


def judged_first_stage(review):
    path = review("first.tsv")
    rows = rows_of(path)
    assert [(row["word"], row["morphemes"]) for row in rows] == [
        ("xqz", ""),
        ("Handy", ""),
        ("Haustür", ""),
        ("läuft", ""),
    ]
    for row, verdict in zip(rows, ["Non-word", "miss", "p", "possible"], strict=True):
        row["verdict"] = verdict
    save(path, rows)
    return path


def test_two_stages_make_a_gold_list(review, tmp_path):
    first = judged_first_stage(review)
    met.gold.import_review(first, out=tmp_path / "early.tsv")
    assert "Haustür" not in {row[0] for row in listed(tmp_path / "early.tsv")}  # two of its analyses are not yet judged

    second = review("second.tsv", stage=2, carry=first)
    rows = rows_of(second)
    assert [row["verdict"] for row in rows] == ["non-word", "miss", "possible", "", "", "possible"]
    rows[1] |= {"lemma": "Handy", "pos": "NN"}
    rows[3]["verdict"], rows[4]["verdict"] = "u", "FALSE"
    rows.append(rows[5] | {"features": "2", "verdict": ""})
    save(second, [dict(reversed(row.items())) | {"mine": "x"} for row in reversed(rows)], ";")
    tallies = met.gold.import_review(second, out=tmp_path / "gold.tsv").set_index("pos")
    assert tallies.loc["all"].drop("warnings").tolist() == [2, 1, 1, 0, 2, 0, 1, 2 / 3, 2 / 4]
    assert listed(tmp_path / "gold.tsv") == [
        ("Handy", "Handy", "possible"), ("Haustür", "Haus<NN>Tür", "undecided"), ("Haustür", "Haustür", "possible"),
        ("Haustür", "hausen<V>Tür", "false"), ("läuft", "laufen", "possible"), ("läuft", "laufen", "possible"),
        ("xqz", "", "non-word"),
    ]  # fmt: skip


def recalls(sheet):
    return {row["pos"]: row["recall"] for row in met.gold.import_review.result(sheet).main.rows}


def test_recall_is_undefined_where_a_missed_word_could_lower_it(review):
    path = judged_first_stage(review)
    assert recalls(path) == {"(none)": None, "NN": None, "V": None, "all": 2 / 3}
    rows = rows_of(path)
    rows[1]["verdict"] = ""
    save(path, rows)
    assert set(recalls(path).values()) == {None}
    rows[1] |= {"lemma": "Handy", "pos": "NN"}
    save(path, rows)
    assert recalls(path) == {"(none)": None, "NN": 1 / 2, "V": 1, "all": 2 / 3}


def test_a_word_with_only_false_analyses_is_missed(review):
    path = judged_first_stage(review)
    rows = rows_of(path)
    rows[1]["verdict"], rows[3]["verdict"] = "non-word", "false"
    save(path, rows)
    assert recalls(path) == {"(none)": None, "NN": None, "V": None, "all": 1 / 2}
    save(path, [*rows, rows[3] | {"features": "2", "verdict": ""}])
    assert recalls(path) == {"(none)": None, "NN": 1, "V": 0, "all": 1 / 2}


def test_a_rerun_never_overwrites_verdicts(review, write):
    path = judged_first_stage(review)
    before = path.read_bytes()
    assert review("first.tsv").read_bytes() == before
    assert review("first.tsv", stage=2).read_bytes().startswith(before)
    assert len(rows_of(path)) == 6
    mine = write("notes.tsv", "my\tnotes\n")
    with pytest.raises(met.MetError, match="no review sheet"):
        review("notes.tsv")
    assert mine.read_text() == "my\tnotes\n"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"word": "l?uft"}, "line 5: .* is not as met wrote it"),
        ({"verdict": "n"}, "line 5: unknown verdict"),
        ({"verdict": "miss"}, "line 5: miss is for a word without analyses"),
    ],
)
def test_a_damaged_sheet_is_explained(review, change, message):
    path = judged_first_stage(review)
    rows = rows_of(path)
    save(path, [*rows[:-1], rows[-1] | change])
    with pytest.raises(met.MetError, match=message):
        met.gold.import_review(path)


RISKY = ["=1+1", "-st", "+x", "@a", "007", "1.50", "3-4", "1e5", "TRUE", "MAR1", "#NAME?", "'=", "'5"]
HARMLESS = ['"', 'a"b', "a,b", "a;b", "NA", "null", "'s", "5", "है"]


@pytest.mark.parametrize("name", ["sheet.tsv", "sheet.csv"])
def test_no_cell_tempts_a_spreadsheet(tmp_path, name):
    kind, source = SheetKind("test", ["word"], ["verdict"]), Source(tmp_path / name)
    write_sheet(source, kind, pl.DataFrame({"word": RISKY + HARMLESS}))
    cells = csv.DictReader(io.StringIO(source.text()), delimiter="," if name.endswith("csv") else "\t")
    assert [row["word"] for row in cells] == ["'" + word for word in RISKY] + HARMLESS
    assert read_sheet(source, kind)["word"].to_list() == RISKY + HARMLESS


@given(
    st.lists(st.text("a1'\",;=#ä-", min_size=1, max_size=4), min_size=1, max_size=5),
    st.sampled_from(["g.tsv", "g.csv"]),
)
def test_a_gold_list_comes_back_as_written(words, name):
    rows = [
        {"word": w, "lemma": w, "pos": "N", "features": ["a=b,c", "3"], "structure": w, "verdict": "false"}
        for w in words
    ]
    written = gold_list_text(pl.DataFrame(rows), Path(name))
    assert read_gold_list(Source(Path(name), content=written.encode())).select(*rows[0]).to_dicts() == rows


def test_version_1_gold_stays_readable(write):
    stored = (
        "\ufeff# met-gold-1\nword\tlemma\tpos\tfeatures\tmorphemes\tverdict\n"
        "Haustüren\tHaustür\tNN\tFem Pl\tHaus<NN>Tür\tpossible\n'-st\t\t\t\t\tnon-word\n"
    )
    assert read_gold(Source(write("gold.tsv", stored))).rows() == [
        ("Haustüren", "Haustür", "NN", ["Fem", "Pl"], "Haus<NN>Tür", "possible"),
        ("-st", None, None, None, None, "non-word"),
    ]


def test_version_1_sheets_stay_readable(write):
    stored = f"{STAMP},word,lemma,pos,features,morphemes,verdict,comment,steps,proposals,systems\nrf1bae15c0a,läuft,laufen,V,3,,p,,0,1,smor\n"
    assert met.gold.import_review(write("sheet.csv", stored))["possible"].tolist() == [1, 1]


def test_sampling_takes_the_band_above_the_median(write, tmp_path):
    counts = write("counts.tsv", "".join(f"w{n}\t{n}\n" for n in range(1, 102)))  # 3 to 101 remain, with the median 52

    def draw(**options):
        return met.gold.sample(counts, table="words", **options)["count"].tolist()

    assert sorted(draw()) == list(range(52, 102))
    assert sorted(draw(band="lower")) == list(range(3, 52))
    assert sorted(draw(band="10-12")) == [10, 11, 12]
    assert draw(size=5, seed=1) == draw(size=5, seed=1) != draw(size=5, seed=2)
    bands = met.gold.sample(counts, system=write("a.txt", "^w9/w<n>/w<v>$ ^w8/w<v>$"), size=2, out=tmp_path / "w.txt")
    assert dict(zip(bands["pos"], bands["drawn"], strict=True)) == {"(unanalysed)": 2, "n": 1, "v": 1}
    assert len((tmp_path / "w.txt").read_text().split()) == 3


@pytest.mark.parametrize(("policy", "verdicts"), [("undecided", "pu"), ("majority", "pf"), ("union", "pp")])
def test_merging_shows_and_settles_conflicts(write, tmp_path, policy, verdicts):
    lists = [write(f"{n}.txt", "> a\na<+N>\n" + more) for n, more in enumerate(["b<+N>\n> c\nc<+N>\n", "", "> d\n"])]
    conflicts = met.gold.merge(*lists, conflicts=policy, out=tmp_path / "gold.tsv", table="conflicts")
    assert conflicts[["analysis", "accepted_by"]].to_numpy().tolist() == [["b N", str(lists[0])]]
    assert "".join(row[2][0] for row in listed(tmp_path / "gold.tsv")) == verdicts + "pn"


def test_a_disputed_non_word_is_undecided(write, tmp_path):
    met.gold.merge(write("1.txt", "> a\n"), write("2.txt", "> a\na<+N>\n"), out=tmp_path / "gold.tsv")
    assert listed(tmp_path / "gold.tsv") == [("a", "", "undecided"), ("a", "a", "undecided")]


def test_silver_is_what_k_systems_give(write, tmp_path):
    systems = [write(f"{n}.txt", f"^w/{each}$") for n, each in enumerate(["a<n>/b<n>/c<n>", "a<n>/b<n>", "a<n>"])]
    for k, lemmas in ((None, ["a"]), (2, ["a", "b"])):
        met.gold.silver(*systems, k=k, out=tmp_path / "silver.tsv")
        assert [row[1] for row in listed(tmp_path / "silver.tsv")] == lemmas


def test_the_published_golden_list_figures(write):
    gold = write("gold.txt", "".join(f"> w{n}\nw<+N>\n" + "w<+V>\n" * (n < 145) for n in range(200)))
    tables = met.gold.stats.tables(gold)
    assert tables["summary"].loc[0, ["forms", "analyses", "analyses_per_form"]].tolist() == [200, 345, 1.725]
    assert tables["ambiguity"].to_numpy().tolist() == [[1, 55], [2, 145]]
    assert tables["pos"]["weight"].tolist() == [200 / 345, 1 / 2]


@pytest.mark.parametrize("line", ["{0}\t{1} +X, {2}\n", "^{0}/{1}<n>/{2}<v>$\n"])
def test_a_split_shares_no_lemma(write, tmp_path, line):
    gold = write(
        "gold.txt", "".join(line.format(f"w{n}", f"a{n // 2}", f"a{n // 2 + (n % 8 == 1)}") for n in range(80))
    )
    assert met.gold.split(gold, out=tmp_path / "parts", test_share=0.25)["words"].tolist() == [60, 20]
    train, test = (read_gold(Source(tmp_path / "parts" / name)) for name in ("train.tsv", "test.tsv"))
    assert not set(train["lemma"]) & set(test["lemma"])
    assert train.height + test.height == 160


def test_hidden_words_are_in_all_three_formats(cli, write, tmp_path):
    gold, text = (
        write("gold.txt", "cats\tcat\nyaks\tyak\n"),
        write("text.txt", "Two cats, well-fed.\n" + "More text.\n" * 50),
    )
    rows = cli("gold", "hide", gold, text, "--tokens", 10, "--out", tmp_path / "out", "--format", "json").rows
    plain, tokens, types = ((tmp_path / "out" / f"{name}.txt").read_text() for name in ("ts", "uul", "uts"))
    assert rows[0]["planted"] == 1
    assert "".join(plain.split()) == "".join(tokens.split())
    assert len(tokens.split()) == 12
    assert types.split() == sorted({",", ".", "More", "Two", "cats", "text", "well-fed", "yaks"})


def test_a_word_that_no_text_could_give_is_not_planted(cli, write, tmp_path):
    gold = write("gold.txt", "".join(f"{word}\tx\n" for word in ("cats", "ill-fed", "e.g.", "-st", "has gone")))
    done = cli("gold", "hide", gold, write("text.txt", "Two cats\n"), "--out", tmp_path / "out", "--format", "json")
    assert [done.rows[0][key] for key in ("gold_words", "planted", "left_out")] == [2, 1, 3]
    assert (tmp_path / "out" / "uts.txt").read_text().splitlines() == ["Two", "cats", "ill-fed"]
    assert "3 gold words" in done.err


def gold_list(write, name, rows):
    lines = "".join(f"w\t{lemma}\t{verdict}\n" for lemma, verdict in rows)
    return write(name, "word\tlemma\tverdict\n" + lines)


@pytest.mark.parametrize(
    ("first", "second", "merged", "conflicts"),
    [
        ([("", "miss")], [("", "non-word")], [("", "undecided")], 1),
        ([("", "miss"), ("a", "false")], [("a", "possible")], [("", "miss"), ("a", "undecided")], 1),
        ([("", "miss")], [("a", "false")], [("", "miss"), ("a", "false")], 0),
        ([("", "miss")], [("a", "possible")], [("a", "possible")], 0),
        ([("", "miss"), ("a", "false")], [("", "undecided")], [("", "miss"), ("a", "false")], 0),
        ([("", "undecided")], [("", "non-word")], [("", "non-word")], 0),
    ],
)
def test_merging_loses_no_verdict_on_an_open_word(write, tmp_path, first, second, merged, conflicts):
    lists = gold_list(write, "1.tsv", first), gold_list(write, "2.tsv", second)
    for order in (lists, lists[::-1]):
        assert met.gold.merge(*order, out=tmp_path / "gold.tsv")["conflicts"][0] == conflicts
        assert [row[1:] for row in listed(tmp_path / "gold.tsv")] == merged


def test_a_full_disk_leaves_the_sheet_as_it_was(review, monkeypatch):
    path = judged_first_stage(review)
    before, files = path.read_bytes(), set(path.parent.iterdir())

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(met.MetError, match="is as it was: No space"):
        review("first.tsv", stage=2)
    assert (path.read_bytes(), set(path.parent.iterdir())) == (before, files)


def test_no_command_overwrites_a_sheet_that_has_grown(review):
    judged_first_stage(review)
    path = review("first.tsv", stage=2)
    with pytest.raises(met.MetError, match="so it is kept"):
        met.gold.import_review(path, out=path)


def test_verdicts_are_carried_or_the_run_stops(review):
    first = judged_first_stage(review)
    review("second.tsv", stage=2)
    with pytest.raises(met.MetError, match="4 verdicts cannot be carried"):
        review("second.tsv", stage=2, carry=first)


def test_a_word_that_was_filled_in_is_not_asked_again(review):
    path = judged_first_stage(review)
    rows = rows_of(path)
    rows[1] |= {"lemma": "Handy", "pos": "NN", "verdict": ""}
    save(path, rows)
    assert len(rows_of(review("first.tsv"))) == len(rows)


def test_silver_names_the_tags_that_its_mapping_does_not_cover(cli, write):
    systems = write("1.txt", "^a/a<n><sg>$ ^b/b<n><odd>$"), write("2.txt", "^a/a<n><sg>$ ^b/b<n>$")
    assert "does not cover 'odd'" in cli("gold", "silver", *systems, "--mapping", "apertium-ud").err.replace('"', "'")
