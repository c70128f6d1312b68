import random
from collections import Counter

import pytest

import met


def files(write, gold, *stages):
    """Tags are like `NOUN Case=Nom`; a stage has a list of them for each word."""
    cells = (tag.partition(" ") for tag in gold)
    lines = (
        f"{at}\tw\t_\t{pos}\t_\t{feats.replace(' ', '|') or '_'}\t_\t_\t_\t_\n"
        for at, (pos, _, feats) in enumerate(cells, 1)
    )
    cohorts = ("".join('"<w>"\n' + "".join(f'\t"w" {tag}\n' for tag in tags) for tags in stage) for stage in stages)
    return [write("gold.conllu", "".join(lines)), *(write(f"s{at}.cg", text) for at, text in enumerate(cohorts))]


def test_the_published_figures(write):
    """Trushkina and Hinrichs: the analyser alone, and the whole cascade."""
    right, wrong = "NOUN Case=Nom", [f"NOUN Case=C{n}" for n in range(7)]
    analyser = [[right, *wrong]] * 1007 + [[right, *wrong[:6]]] * 8657 + [wrong] * 336
    cascade = [[right]] * 8767 + [wrong[:1]] * 911 + [[]] * 322
    rows = met.tagging(*files(write, [right] * 10_000, analyser, cascade))
    figures = (100 * rows[["precision", "recall", "f"]]).to_numpy().ravel()
    assert figures == pytest.approx([13.61, 96.64, 23.86, 90.59, 87.67, 89.11], abs=0.01)
    assert rows["no_tag"].tolist() == [0, 0.0322]


def test_every_figure_equals_a_plain_count(write):
    chance = random.Random(0)
    tags = [
        f"{pos} Case={case} Number={n}" for pos in ("NOUN", "ADJ") for case in ("Nom", "Dat") for n in ("Sing", "Plur")
    ]
    gold = chance.choices(tags, k=400)
    stages = [[chance.choices(tags, k=chance.randint(0, most)) for _ in gold] for most in (9, 6, 3)]
    tables = met.tagging.tables(*files(write, gold, *stages))
    for row, stage in zip(tables["scores"].to_dict("records"), stages, strict=True):
        sizes, right = [len(set(given)) for given in stage], sum(map(list.__contains__, stage, gold, strict=True))
        several = [size for size in sizes if size > 1]
        expected = {
            "precision": right / sum(sizes), "recall": right / 400, "no_tag": sizes.count(0) / 400,
            "ambiguous": len(several) / 400, "tags_per_ambiguous": sum(several) / len(several),
            "tags_per_token": sum(sizes) / 400, "tagset": len({tag for given in stage for tag in given}),
        }  # fmt: skip
        assert {key: row[key] for key in expected} == pytest.approx(expected)
    histories = [[tag in stage[at] for stage in stages] for at, tag in enumerate(gold)]
    blamed = Counter(max((at + 1 for at in range(3) if had[at]), default=0) for had in histories if not had[-1])
    assert tables["errors"]["errors"].tolist() == [blamed[at] for at in range(3)]
    assert tables["errors"]["share"].sum() == pytest.approx(1)


def test_errors_are_judged_by_the_nearest_candidate(write):
    right = "NOUN Case=Nom Number=Sing"
    near, far = "NOUN Case=Dat Number=Sing", "NOUN Case=Dat Number=Plur"
    first = [[near, far, "VERB"], ["VERB Number=Plur"], [], [right, far], [right]]
    second = [[far], ["VERB Number=Plur"], [], [far], [right]]
    rows = met.tagging(*files(write, [right] * 5, first, second), table="features")
    assert rows[["system", "feature", "errors", "tokens"]].values.tolist() == [
        ["s0", "part of speech", 1, 1], ["s0", "case", 1, 1], ["s0", "no tag", 1, 1],
        ["s1", "part of speech", 0, 1], ["s1", "case", 1, 2], ["s1", "number", 1, 2], ["s1", "no tag", 0, 1],
    ]  # fmt: skip


def test_only_the_named_features_count(write, cli):
    paths = files(write, ["NOUN Case=Nom Number=Sing"], [["noun number=Sing Case=Dat", "NOUN Case=Acc Number=Sing"]])
    assert met.tagging(*paths)["f"][0] == 0
    assert cli("tagging", *paths, "--features", "Number", "--format", "json").rows[0]["f"] == 1
    assert met.tagging(*paths, features="none")["f"][0] == 1
    assert "'nmber', which no tag of the gold has" in cli("tagging", *paths, "--features", "Nmber").err


def test_a_signature_does_not_depend_on_other_stages(write):
    gold, first, second = files(write, ["NOUN"], [["X", "VERB"]], [["ADJ", "X"]])
    together = met.tagging(gold, first, second)["signature"]
    assert together[1] == met.tagging(gold, second)["signature"][0] != together[0]


def test_another_tagset_needs_a_mapping(conllu, write, cli):
    gold = conllu("gold.conllu", "1 Hunde NOUN Number=Plur", "2 Max PROPN", "3 so ADV")
    stream = write("a.txt", "^Hunde/Hund<n><pl>$ ^Max/Max<n>$ ^so/so<adv><odd>$")
    assert "--mapping" in cli("tagging", gold, stream).err
    tables = met.tagging.tables(gold, stream, mapping=["maxif", "minif"])
    assert tables["scores"][["mapping", "f", "set_aside"]].values.tolist() == [["maxif", 0.5, 1], ["minif", 1, 0]]
    assert tables["uncovered"][["system", "tag", "example"]].values.tolist() == [["a", "odd", "so"]]


def test_the_report_holds_the_tables(write, tmp_path):
    met.tagging(*files(write, ["NOUN", "ADJ"], [["NOUN"], ["VERB"]]), report=tmp_path / "out/report.html")
    assert "Errors by the feature that is wrong" in (tmp_path / "out/report.html").read_text("utf-8")
