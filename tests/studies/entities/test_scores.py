import random

import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import BILOU, IOB2, IOBES

import met


def column_file(write, name, sentences):
    return write(name, "\n".join("".join(f"w{at}\t{tag}\n" for at, tag in enumerate(tags)) for tags in sentences))


def assert_equals_seqeval(tables, gold, predicted, **mode):
    expected = classification_report(gold, predicted, output_dict=True, zero_division=0, **mode)
    rows = {row["type"]: row for row in tables["types"].fillna(0).to_dict("records")}
    assert set(rows) == {name for name in expected if not name.endswith(" avg")}
    rows["micro avg"] = tables["scores"].iloc[0]
    for name, row in rows.items():
        wanted = [expected[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [row[key] for key in ("precision", "recall", "f", "gold")] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("scheme", "prefixes", "mode"),
    [
        ("iob2", "BI", {"mode": "strict", "scheme": IOB2}),
        ("iobes", "BIES", {"mode": "strict", "scheme": IOBES}),
        ("iobes", "BILU", {"mode": "strict", "scheme": BILOU}),
        ("iob1", "BI", {}),
    ],
)
def test_ill_formed_random_tags_score_as_in_seqeval(write, scheme, prefixes, mode):
    chance = random.Random(0)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("PER", "LOC-x"))]
    gold = [chance.choices(tags, k=chance.randint(1, 9)) for _ in range(500)]
    predicted = [[chance.choice(tags) if chance.random() < 0.3 else tag for tag in sentence] for sentence in gold]
    files = column_file(write, "gold.txt", gold), column_file(write, "run.txt", predicted)
    assert_equals_seqeval(met.entities.tables(*files, scheme=scheme), gold, predicted, **mode)


@pytest.mark.parametrize(("level", "column"), [("outer", 2), ("inner", 3)])
def test_each_level_of_germeval_scores_as_in_seqeval(shared, write, level, column):
    source, chance = shared / "morph/germeval2014/NER-de-dev.tsv", random.Random(1)
    blocks = source.read_text("utf-8").strip().split("\n\n")
    sentences = [[line.split("\t") for line in block.split("\n")[1:]] for block in blocks]
    gold = [[cells[column] for cells in sentence] for sentence in sentences]
    for cells in (cells for sentence in sentences for cells in sentence if chance.random() < 0.02):
        cells[column] = chance.choice(["O", "B-PER", "I-LOC", "I-ORG", "B-LOCderiv"])
    run = write("run.tsv", "\n\n".join("\n".join(map("\t".join, sentence)) for sentence in sentences))
    predicted = [[cells[column] for cells in sentence] for sentence in sentences]
    assert_equals_seqeval(met.entities.tables(source, run, level=level), gold, predicted, mode="strict", scheme=IOB2)


def test_both_levels_are_pooled_and_the_level_must_be_right(bio, cli):
    gold = bio("gold.tsv", "FC/B-ORG/O Bayern/I-ORG/B-LOC in/O/O Ulm/B-LOC/O")
    run = bio("run.tsv", "FC/O/O Bayern/B-LOC/O in/O/O Ulm/B-LOC/O")
    (row,) = cli("entities", gold, run, "--format", "json").rows
    assert list(row)[:4] == ["system", "precision", "recall", "f"]
    assert (row["precision"], row["recall"], row["f"]) == pytest.approx((1 / 2, 1 / 3, 0.4))
    assert met.entities(gold, run, table="levels")["right"].tolist() == [1, 0]


def test_schemes_are_told_apart(bio):
    gold = bio("gold.txt", "A/I-PER B/I-PER C/B-PER x D/I-LOC")
    iob2 = bio("iob2.txt", "A/B-PER B/I-PER C/B-PER x D/B-LOC")
    iobes = bio("iobes.txt", "A/B-PER B/E-PER C/S-PER x D/S-LOC")
    assert met.entities(gold, gold, iob2, iobes)[["gold", "f"]].values.tolist() == [[3, 1]] * 3


def test_a_stray_inside_tag_is_no_entity(bio):
    row = met.entities(bio("gold.txt", "A/B-PER B/I-PER"), bio("run.txt", "A/I-PER B/I-PER")).iloc[0]
    assert (row["predicted"], row["precision"], row["f"]) == (0, None, 0)


def test_a_copy_of_the_gold_beside_the_prediction_is_not_scored(bio, cli):
    gold = bio("gold.txt", "A/B-PER x B/B-LOC C/B-ORG")
    conlleval = bio("both.txt", "A/B-PER/B-PER x/O/O B/B-LOC/B-LOC C/B-ORG/O")
    assert met.entities(gold, conlleval)["recall"][0] == pytest.approx(2 / 3)
    assert "predictions beside the gold" in cli("entities", conlleval, conlleval).err
    nested = write_numbered(bio, "nested.tsv", "A/B-ORG/B-LOC")
    assert met.entities(nested, write_numbered(bio, "six.tsv", "A/B-ORG/B-LOC/B-ORG/O"))["recall"][0] == 0.5


def write_numbered(bio, name, token):
    return bio(name, f"1/{token}")


@pytest.mark.parametrize(
    ("run", "where"), [("A/B-PER y z", "run.txt, line 2 has 'y'"), ("A/B-PER x", "run.txt ends after 2 tokens")]
)
def test_other_tokens_are_refused_with_their_place(bio, cli, run, where):
    outcome = cli("entities", bio("gold.txt", "A/B-PER x z"), bio("run.txt", run))
    assert outcome.status == 2
    assert where in outcome.err
    assert "gold:  A " in outcome.err
