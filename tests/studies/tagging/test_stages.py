import shutil
import subprocess
from pathlib import Path

import pytest

import met
from met.io.morphology.transducers import read_constraint_grammar
from met.io.source import Source

GOLD = ("1-2 im", "1 in ADP", "2 dem DET Case=Dat", "3 Bär NOUN Case=Dat", "4 xy X", "5 ... PUNCT")
APERTIUM = "^im/in<pr>+der<det><dat>$ ^Bär/Bär<n><dat>/Bär<n><nom>$ ^xy/*xy$ ..."
CG = """<s>
"<im>"
\t"der" det dat @>N
\t\t"in" pr
"<Bär>" <static>
\t"Bär" <animal> n dat SELECT:3:name #2->1
\t"Bär" n nom
;\t"Bär" n acc REMOVE:7
"<xy>"
\t"xy" ?
"<...>"
"""
WORDWISE = ("1 in ADP", "2 dem DET Case=Dat", "3 Bär NOUN Case=Dat", "3 Bär NOUN Case=Nom", "4 xy", "5 ...")


def counts(gold, stage, **options):
    return met.tagging(gold, stage, mapping="apertium-ud", **options).iloc[0][["tokens", "tags", "right"]].tolist()


@pytest.mark.parametrize(
    "text",
    [
        APERTIUM,
        "^in/in<pr>$ ^dem/der<det><dat>$" + APERTIUM.partition("$")[2],
        CG,
        "\ufeff" + CG.replace("\t", "  ").replace("\n", " \r\n").replace("ä", "a\u0308"),
    ],
)
def test_streams_with_whole_or_split_multiword_tokens(conllu, write, text):
    assert counts(conllu("gold.conllu", *GOLD), write("stage.txt", text)) == [5, 4, 3]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (WORDWISE, [5, 4, 3]),
        (("1-2 im", *WORDWISE), [5, 4, 3]),
        (("1-2 im", "1 i ADP", "2 m DET Case=Dat", *WORDWISE[2:]), [5, 4, 3]),
        (("1 im ADP", "2 Bär NOUN|ADJ Case=Dat", "3 xy", "4 ..."), [5, 4, 2]),
        (("1-3 im", "1 i ADP", "2 n X", "3 m DET", "4 Bär", "5 xy", "6 ..."), [5, 2, 0]),
    ],
)
def test_conllu_stages(conllu, lines, expected):
    assert counts(conllu("gold.conllu", *GOLD), conllu("stage.conllu", *lines)) == expected


def test_a_unit_with_spaces_and_a_compound(conllu, write):
    gold = conllu("gold.conllu", "1 out ADP", "2 of ADP", "3 Haustür NOUN Gender=Fem")
    assert counts(gold, write("a.txt", "^out of/out of<pr>$ ^Haustür/Haus<n><nt><cmp>+Tür<n><f>$")) == [3, 3, 3]


@pytest.mark.parametrize(
    ("forms", "message"),
    [
        ("im Bar xy ...", r"line 3 has 'Bar', but .*line 4 has 'Bär'.\n  gold:  in dem \[Bär\] xy"),
        ("im Bär xy", "ends after 3 tokens"),
        ("im Bär xy ... mehr", "line 9 has 'mehr', but .*gold.conllu ends after 5 tokens"),
        ("im B är xy ...", "(?s)line 3 has 'B'.*--allow-splits"),
    ],
)
def test_other_tokens_are_refused_with_their_place(conllu, write, forms, message):
    stage = write("stage.cg", "".join(f'"<{form}>"\n\t"x" X\n' for form in forms.split()))
    with pytest.raises(met.MetError, match=message):
        met.tagging(conllu("gold.conllu", *GOLD), stage)


def test_tokens_cut_otherwise_can_count_as_errors(conllu):
    gold = conllu("gold.conllu", "1 ab X", "2 c X", "3 d X", "4 e X", "5 f X")
    stage = conllu("stage.conllu", "1 a X", "2 bc X", "3 de X", "4 f X")
    rows = met.tagging(gold, stage, allow_splits=True, table="features")
    assert rows[["feature", "errors"]].values.tolist() == [["word split", 4]]


def test_gold_has_one_tag_a_word(conllu):
    stage = conllu("stage.conllu", "1 a X", "2 b X")
    assert counts(conllu("gold.conllu", "1 a X", "2 b"), stage) == [1, 1, 1]
    with pytest.raises(met.MetError, match="line 1: the gold must have one tag"):
        met.tagging(conllu("gold.conllu", "1 a X", "1 a ADJ", "2 b X"), stage)


def test_real_apertium_output_scores_as_its_cg_conversion(shared, write):
    if not shutil.which("cg-conv"):
        pytest.skip("cg-conv is not installed")
    stream = shared / "morph/analysers/hi.apertium.txt"
    converted = subprocess.run(["cg-conv", "-a"], input=stream.read_bytes(), capture_output=True, check=True).stdout
    cohorts = write("converted.cg", converted)
    words = read_constraint_grammar(Source(cohorts))[0]["word"]
    gold = write("gold.conllu", "".join(f"1\t{word}\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n" for word in words))
    rows = met.tagging(gold, stream, cohorts, mapping="apertium-ud", features="none").drop(columns="system")
    assert rows.iloc[0].equals(rows.iloc[1])
    assert rows["tokens"][0] >= 400


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\t"a" N\n"<a>"\n', "line 1: a reading comes before"),
        ('"<a>"\n"a" N\n', "line 2: expected a cohort"),
        ('"<a>"\n\t"a N\n', "line 2: the reading's lemma has no closing"),
        ('"<a>"\n' + '\t"a" N\n' * 10_001, "limit of 10,000 alternatives"),
    ],
)
def test_faults_in_a_cg_stream_are_named(text, message):
    with pytest.raises(met.MetError, match=message):
        read_constraint_grammar(Source(Path("a.cg"), content=text.encode()))


@pytest.mark.parametrize("features", ["Case=Nom", "_"])
def test_features_in_another_notation_are_refused(write, features):
    gold = write("gold.conllu", f"1\tHaus\tHaus\tNOUN\t_\t{features}\t_\t_\t_\t_\n")
    stage = write("stage.cg", '"<Haus>"\n\t"Haus" NOUN Nom\n')
    with pytest.raises(met.MetError, match="has features such as .Nom"):
        met.tagging(gold, stage)
    assert met.tagging(gold, stage, features="none")["f"][0] == 1
