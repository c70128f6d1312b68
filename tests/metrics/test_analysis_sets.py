import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import met
from met.io.source import Source
from met.metrics.full_form import full_form, spelt_out
from met.metrics.tag_mapping import load_mapping, shipped_mappings
from tests.io.reading import read_analyses


def sfst(sets):
    return "".join(
        f"> {word}\n" + "".join(f"{each}\n" for each in found or ["no result for"]) for word, found in sets.items()
    )


@pytest.fixture
def score(write):
    def run(gold, system, **options):
        gold, system = (each if isinstance(each, str) else sfst(each) for each in (gold, system))
        result = met.morph.result(write("gold.txt", gold), write("system.txt", system), metric="analyses", **options)
        return {table.name: table.rows for table in result.tables}

    return run


def counts(row, keys="tp fp fn"):
    return tuple(row[key] for key in keys.split())


def test_the_published_smor_figures(score):
    gold = {f"w{n}": [f"w{n}<+NN><Sg>"] for n in range(586 + 26)} | {"xx": [], "yy": []}
    system = {f"w{n}": [f"w{n}<+NN><Sg>"] + [f"w{n}<+NN><Pl>"] * (n < 220) for n in range(586)} | {"xx": ["x<+NN>"]}
    (row,) = score(gold, system)["analyses"]
    assert counts(row, "tp fp fn tn") == (586, 221, 26, 1)
    assert (round(row["precision"], 3), round(row["recall"], 3)) == (0.726, 0.958)


def test_coarser_levels_forgive_more(score):
    gold = {"Priesterweihe": ["Priester<NN>Weihe<+NN><Fem><Nom><Sg>"]}
    wrong_from = {
        "morphemes": "Priester<NE>Weihe<+NN><Fem><Nom><Sg>",
        "compounds": "Priester<NN>Weih<V>e<SUFF><+NN><Fem><Nom><Sg>",
        "features": "Priesterweihe<+NN><Fem><Nom><Sg>",
        "lemma-pos": "Priesterweihe<+NN><Fem><Acc><Sg>",
        "lemma-only": "Priesterweihe<+V>",
    }
    levels = ["full", *wrong_from]
    for first_right, analysis in wrong_from.items():
        rows = score(gold, {"Priesterweihe": [analysis]}, level=levels)["analyses"]
        assert [row["tp"] for row in rows] == [int(at >= levels.index(first_right)) for at in range(len(levels))]


@pytest.mark.parametrize(
    ("analysis", "parts"),
    [
        ("un<PREF>klar<ADJ>heit<SUFF>", "unklarheit"),
        ("ver<VPREF>walten<V>ung<NN><SUFF>Rat", "verwaltenung#Rat"),
        ("Haus<NN>gut<ADJ><SUFF>", "Haus#gut"),
        ("Haupt<#>ein<|>gang<~>s", "Haupt#eingangs"),
    ],
)
def test_compound_members(analysis, parts):
    analyses = full_form(read_analyses(Source(Path("x"), content=f"> w\n{analysis}<+NN>".encode())))
    assert analyses.select(spelt_out("compounds")).item() == f"{parts} NN"


def test_superfluous_analyses_are_listed_and_not_false(score):
    tables = score(
        {"Tür": ["Tür<+NN><Fem><Sg>"]}, {"Tür": ["Tür<+NN><Fem><Sg>", "Tür<+NN><Sg><Fem>", "tür<+NN><Fem><Sg>"]}
    )
    assert counts(tables["analyses"][0], "tp fp fn superfluous") == (1, 0, 0, 2)
    assert [row["analysis"] for row in tables["superfluous"]] == ["Tür<+NN><Sg><Fem>", "tür<+NN><Fem><Sg>"]


def test_undecided_analyses_count_neither_way(score):
    gold = "word,lemma,pos,verdict\na,a,N,possible\na,a,V,undecided\na,a,A,false\na,a,X,undecided\nb,,,miss\n"
    (row,) = score(gold, {"a": ["a<N>", "a<V>", "a<A>"], "b": ["b<N>"]})["analyses"]
    assert counts(row, "tp fp fn undecided words") == (1, 1, 0, 1, 1)


ANALYSES = st.sets(
    st.tuples(st.sampled_from("ab"), st.sampled_from(["NN", "V"]), st.sampled_from(["Sg", "Pl"])), max_size=4
)


@given(st.lists(st.tuples(ANALYSES, ANALYSES), min_size=1, max_size=6))
def test_all_counts_equal_those_of_plain_sets(pairs):
    both = {("a", "NN", "Sg"), ("a", "V", "Pl")}
    pairs = [(both, both), *pairs]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("gold", "system")]
        for side, path in enumerate(paths):
            path.write_text(
                sfst({f"w{n}": ["{}<+{}><{}>".format(*a) for a in sorted(p[side])] for n, p in enumerate(pairs)})
            )
        result = met.morph.result(*paths, metric="analyses")
    scores, golden = result.table("analyses").rows[0], result.table("golden").rows[0]
    assert counts(scores, "tp fp fn tn") == tuple(
        map(sum, zip(*((len(g & s), len(s - g), len(g - s), not g | s) for g, s in pairs), strict=True))
    )
    forms = [(g, s) for g, s in pairs if g and s]
    expected = {
        "forms": len(forms),
        "analyses": sum(len(s) for _, s in forms),
        "equal_forms": sum(g == s for g, s in forms),
        "equal_analyses": scores["tp"],
        "more": sum(len(s) > len(g) for g, s in forms),
        "fewer": sum(len(s) < len(g) for g, s in forms),
        "different_number": sum(len(s) != len(g) for g, s in forms),
        "different_pos": sum({a[1] for a in g} != {a[1] for a in s} for g, s in forms),
    }
    assert {key: golden[key] for key in expected} == expected
    for row in result.table("pos").rows:
        assert row["fp"] == sum(a[1] == row["pos"] for g, s in pairs for a in s - g)


def test_the_words_behind_a_cell(score):
    gold, system = {"a": ["a<+NN>"], "b": ["b<+V>"], "c": []}, {"a": ["a<+NN>", "a<+V>"], "b": ["x<+NN>"], "c": []}

    def behind(cell):
        return [counts(row, "word outcome analysis") for row in score(gold, system, cell=cell)["words"]]

    assert behind("FP") == [("a", "fp", "a V"), ("b", "fp", "x NN")]
    assert behind("fp:v") == [("a", "fp", "a V")]
    assert behind("more") == [("a", "fp", "a V"), ("a", "tp", "a NN")]
    assert behind("tn") == [("c", None, None)]
    with pytest.raises(met.MetError, match="Did you mean fewer"):
        behind("fewr")


TREEBANK = "".join(
    f"{n}\t{word}\t{lemma}\t{pos}\t_\t{features}\t0\troot\t_\t_\n"
    for n, (word, lemma, pos, features) in enumerate(
        [("cats", "cat", "NOUN", "Number=Plur"), ("stone", "stone", "ADJ", "_"), ("is", "be", "AUX", "Person=3")], 1
    )
)
STREAM = "^cats/cat<n><pl>$ ^stone/stone<n><sg>$ ^is/be<vbser><p3>$"


def test_minif_and_maxif_side_by_side(score):
    rows = score(TREEBANK, STREAM, mapping=["minif", "maxif"])["analyses"]
    assert [counts(row, "mapping tp fp fn") for row in rows] == [("minif", 3, 0, 0), ("maxif", 2, 1, 1)]


def test_an_uncovered_tag_is_reported_and_not_scored(score):
    tables = score(TREEBANK, STREAM.replace("<pl>", "<plural>"), mapping="maxif")
    assert counts(tables["analyses"][0], "tp fp fn set_aside") == (1, 1, 1, 1)
    assert [counts(row, "source tag example") for row in tables["uncovered"]] == [("system", "plural", "cats")]


def test_foreign_tagsets_are_refused(score):
    with pytest.raises(met.MetError, match="Bring them together with --mapping"):
        score(TREEBANK, STREAM)


def test_a_mapping_renames_merges_and_drops(write):
    write(
        "base.toml",
        'drop = ["Unm*"]\n[pos]\nn = "N"\nnp = "N name"\n"prn attr" = "DET"\n[features]\n"a b" = "ab"\na = ""',
    )
    path = write("mine.toml", 'extends = "base.toml"\n[[lemmas]]\npos = ["DET"]\npattern = "s$"\nreplace = ""')
    given = {"lemma": ["xs"] * 3, "pos": ["np", "prn", "v"], "features": [["b", "a", "UnmX"], ["attr", "a"], ["b"]]}
    assert load_mapping(path).apply(pl.DataFrame(given)).rows() == [
        ("xs", "N", ["ab", "name"]), ("x", "DET", []), ("xs", "v", ["b"]),
    ]  # fmt: skip
    assert list(filter(load_mapping(path).covers, ["N", "name", "ab", "v", "b"])) == ["N", "name", "ab"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n[feature]\na = 'b'", "line 2.*Did you mean features"),
        ("extends = 'm.toml'", "extends itself"),
        ("extends = 'minf'", "Did you mean minif"),
        ("[[lemmas]]\npattern = '('\nreplace = ''", "line 2.*no regular expression"),
    ],
)
def test_bad_mappings_are_explained(write, content, message):
    with pytest.raises(met.MetError, match=message):
        load_mapping(write("m.toml", content))


@pytest.mark.parametrize(
    ("file", "name"), [("hi.apertium", "apertium-ud"), ("de.smor.sfst", "smor-ud"), ("de.dwdsmor.sfst", "smor-ud")]
)
def test_shipped_mappings_cover_real_output(shared, file, name):
    assert name in shipped_mappings()
    mapping = load_mapping(name)
    analyses = mapping.apply(read_analyses(Source(shared / "morph" / "analysers" / f"{file}.txt")))
    tags = {*analyses["pos"], *analyses["features"].explode()} - {None}
    assert len(tags) > 20
    assert [tag for tag in tags if not mapping.covers(tag)] == []
    assert analyses["features"].explode().drop_nulls().str.contains("=").all()


def test_a_tagset_in_another_letter_case_is_the_same_tagset(score):
    assert score(STREAM, STREAM.upper())["analyses"][0]["f"] == 1


def test_a_part_of_speech_in_another_letter_case_has_one_row(score):
    tables = score({"a": ["a<+NN><Sg>"]}, {"a": ["a<+nn><sg>", "b<+nn><sg>"]})
    assert [(row["pos"], *counts(row)) for row in tables["pos"]] == [("NN", 1, 1, 0)]


def test_words_that_lt_proc_joined_are_pointed_out(cli, write):
    gold = write("gold.txt", "^of/of<pr>$ ^course/course<n>$ ^cat/cat<n>$")
    system = write("system.txt", "^of course/of course<adv>$[\n][\n]^cat/cat<n>$")
    assert "only within longer units" in cli("morph", gold, system, "--metric", "analyses").err


def test_a_false_lemma_counts_under_its_words_part_of_speech(score):
    tables = score({"cats": ["cat<+N>"], "mice": ["mouse<+N>"]}, "cats\tcat\nmice\tmic\n", level="lemma-only")
    assert [(row["pos"], *counts(row)) for row in tables["pos"]] == [("N", 1, 1, 1)]


def test_unimorph_is_gold_under_the_shipped_mappings(score):
    gold, system = "cat\tcats\tN;PL\ngo\twent\tV;PST\n", "^cats/cat<n><pl>$ ^went/go<vblex><pres>$"
    rows = score(gold, system, mapping=["minif", "maxif"])["analyses"]
    assert [counts(row, "tp fp fn set_aside") for row in rows] == [(2, 0, 0, 0), (1, 1, 1, 0)]


def test_a_typed_gold_list_may_have_other_headings(score):
    (row,) = score("form\tlemma\tupos\tfeats\ncats\tcat\tN\tPl\n", {"cats": ["cat<+N><Pl>"]})["analyses"]
    assert counts(row) == (1, 0, 0)
