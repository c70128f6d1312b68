"""The figures of the reference tools, on real data and on a small model-written input."""

import csv
import re
from collections import defaultdict

import pytest

from met import morph

FIGURES = ("precision", "recall", "f")
SPLITS = {"mc-pairs": "", "mc-pairs-affix": "affix_", "mc-pairs-nonaffix": "non_affix_"}

GOLD = """\
bake\tbake_V
bakes\tbake_V +3SG
baked\tbake_V +PAST, bake_V +PCP
baker\tbake_V er_s
bakers\tbake_V er_s +PL
bonbons\tbon bon +PL
leaves\tleaf_N +PL, leave_V +3SG
leaf\tleaf_N
left\tleave_V +PAST, left_A
lefties\tleft_A y_s +PL
undo\tun_p do_V
undoes\tun_p do_V +3SG
unbaked\tun_p bake_V +PCP
doer\tdo_V er_s
does\tdo_V +3SG, doe_N +PL
quay\tquay_N
"""
SYSTEM = """\
does\tdo +s, doe +s
bakers\tbak er +s
quay\tqua y
bake\tbak e
unbaked\tun bak +ed
leaf\tlea f
bonbons\tbon bon +s
left\tlea ft, left
baked\tbak +ed
undo\tun do
lefties\tleft y +s
doer\tdoe r
bakes\tbak e +s, bak +s
leaves\tlea ve +s
baker\tbak er
undoes\tundo e +s
"""


def read_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "morph"


def cases(folder, pattern):
    """The reference rows of some metrics, by the command that must give them."""
    grouped = defaultdict(list)
    for row in read_rows(folder / "reference.tsv"):
        if re.fullmatch(pattern, row["metric"]):
            grouped[folder / row["gold"], folder / row["prediction"], row["settings"], row["runs"]].append(row)
    return grouped


def test_word_pairs_equal_the_perl_scripts(folder):
    compared, undefined = 0, set()
    for (gold, system, settings, runs), expected in cases(folder, "mc-pairs.*").items():
        samples = int(re.match(r"n=(\d+)", settings)[1])
        ours = morph.result(gold, system, samples=samples, repeats=int(runs)).main.rows[0]
        for row in expected:
            compared += 1
            for figure in FIGURES:
                key = SPLITS[row["metric"]] + figure
                if ours[key] is None:
                    undefined.add((gold.name, key))
                    continue
                assert ours[key] == pytest.approx(float(row[figure]), abs=5.1e-5), (row, key)
                if runs != "1":
                    assert ours[key + "_se"] * int(runs) ** 0.5 == pytest.approx(float(row[figure + "_sd"]), abs=5e-5)
    assert compared == 52
    assert undefined == {
        (f"{name}.gold.txt", f"affix_{key}") for name in ("plain", "alt") for key in ("precision", "f")
    }


@pytest.mark.parametrize(
    ("samples", "seed", "precision", "recall"),
    [
        (1000, 0, [80.42, 80.69, 79.41], [81.41, 78.28, 86.84]),
        (1000, 1, [81.94, 73.91, 96.15], [80.77, 72.87, 92.74]),
        (1000, 42, [69.23, 75.00, 58.33], [78.41, 68.27, 93.06]),
        (9, 0, [77.38, 72.22, 92.86], [83.33, 78.38, 100.00]),
        (9, 7, [75.00, 81.25, 62.50], [82.29, 83.04, 81.25]),
        (5, 3, [80.00, 78.95, 100.00], [76.67, 73.91, 78.38]),
    ],
)
def test_word_pairs_equal_the_perl_scripts_without_the_real_data(write, samples, seed, precision, recall):
    """The percentages of all labels, non-affixes and affixes from Morpho Challenge's scripts 2.1, on Perl 5.36."""
    row = morph(write("gold.txt", GOLD), write("mine.txt", SYSTEM), samples=samples, seed=seed, repeats=1).iloc[0]
    ours = [100 * row[split + figure] for figure in FIGURES[:2] for split in ("", "non_affix_", "affix_")]
    assert ours == pytest.approx(precision + recall, abs=0.0051)


def test_comma_and_bpr_equal_morphoeval(folder):
    compared = 0
    for (gold, system, *_), expected in cases(folder, "comma.*|bpr.*").items():
        rows = morph.result(gold, system, metric=[row["metric"] for row in expected]).main.rows
        for ours, row in zip(rows, expected, strict=False):
            compared += 1
            assert [ours[key] for key in FIGURES] == pytest.approx([float(row[key]) for key in FIGURES], abs=1e-6), row
    assert compared == 40


def test_emma_2_follows_its_authors(folder):
    ours = morph.result(folder / "derived/ces.gold.txt", folder / "derived/ces.Morfessor.txt", metric="emma-2")
    assert [ours.main.rows[0][key] for key in FIGURES[:2]] == pytest.approx([0.7930, 0.5243], abs=5e-5)


def test_paice_equals_nltk(folder):
    found = cases(folder, "paice")
    for (gold, system, settings, _), (row,) in found.items():
        ours = morph.result(gold, system, metric="paice").main.rows[0]
        assert " ".join(f"{key}={ours[key]}" for key in ("gumt", "gdmt", "gwmt", "gdnt")) == settings
        for key in ("ui", "oi", "sw", "errt"):
            assert ours[key] == pytest.approx(float(row[key]), rel=1e-7), row
    assert len(found) == 13


def test_sigmorphon_equals_the_task_scorer_and_the_published_scores(folder):
    published = read_rows(folder / "sigmorphon2022/published_scores.tsv")
    found, compared = cases(folder, "sigmorphon2022"), 0
    for (gold, system, *_), (row,) in found.items():
        result = morph.result(gold, system, metric="sigmorphon")
        ours = result.main.rows[0]
        assert [ours[key] for key in FIGURES] == pytest.approx([float(row[key]) for key in FIGURES], abs=5.1e-5), row
        assert ours["distance"] == pytest.approx(float(row["distance"]), abs=5.1e-3)
        by_category = {"all": ours} | {
            part["category"]: part
            for table in result.tables
            if table.name == "categories"
            for part in table.rows
            if not part["floor"]
        }
        for entry in published:
            if system.name.startswith(f"{entry['language']}.{entry['system']}."):
                part, compared = by_category[entry["category"]], compared + 1
                expected = [float(entry[key]) for key in FIGURES]
                assert [100 * part[key] for key in FIGURES] == pytest.approx(expected, abs=5.1e-5), entry
                # One English gold line holds a soft hyphen, which the Unicode clean-up drops: one edit at most.
                slack = 1 / part["words"] if entry["language"] == "eng" else 0
                assert part["distance"] == pytest.approx(float(entry["distance"]), abs=5.1e-5 + slack), entry
    assert (len(found), compared) == (13, len(published))


def test_the_mean_of_many_runs_nears_the_closed_form(folder):
    """The closed form is exact where no label repeats on a line."""
    expected = read_rows(folder / "expected_pairs.tsv")
    rows = [row for row in expected if row["metric"] == "mc-pairs" and ".lemma." in row["gold"]]
    assert rows
    for row in rows:
        ours = morph.result(folder / row["gold"], folder / row["prediction"], samples=int(row["n"]), seed=5).main.rows[
            0
        ]
        for key in FIGURES[:2]:
            assert abs(ours[key] - float(row[f"{key}_En"])) < 3.5 * ours[f"{key}_se"]
