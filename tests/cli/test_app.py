import json
import subprocess
import sys

import pytest

import met
from met.cli.app import COMMANDS


def test_score_prints_mets_table(cli, pets):
    shown = cli("score", pets, "trunc:3").out
    assert all(part in shown for part in ("Baseline MAP", "0.5000", "1.0000", "+100.00%", "InL2", "Coverage"))
    assert "stop list" in shown.lower()


def test_a_spec_a_file_a_dict_and_a_function_that_agree_share_a_signature(pets, write):
    table = {word: word[:3] for word in met.terms(pets)["word"]}
    file = write("mine.tsv", "".join(f"{word}\t{stem} +X\n" for word, stem in table.items()))
    scores = met.score(pets, "trunc:3", file, table, lambda word: [word[:3]], "trunc:2")
    assert list(scores["score"][:4]) == [1] * 4
    assert scores["signature"][:4].nunique() == 1
    assert scores["signature"].nunique() == 2


def test_signatures_change_with_each_part_of_the_data(make_collection):
    base = [{"a": "x y", "b": "z"}, {"1": "x"}, {"1": {"a": 1}}, ["w"]]
    others = [{"a": "x", "b": "z y"}, {"1": "y"}, {"1": {"a": 2}}, ["v"]]
    cases = [base, *([*base[:at], other, *base[at + 1 :]] for at, other in enumerate(others))]
    signatures = {met.score(make_collection(*c, name=f"c{n}"), "none")["signature"][0] for n, c in enumerate(cases)}
    assert len(signatures) == 5


def test_coverage_and_changed_share(pets):
    row = met.score(pets, {"cats": "cat", "cat": "cat", "mice": "+PL"}).iloc[0]
    assert (row["coverage"], row["topic_coverage"], row["changed"]) == (3 / 9, 1 / 2, 1 / 9)


def test_the_term_list_holds_the_words_of_documents_and_topics(cli, make_collection):
    folder = make_collection({"a": "The zoo zoo b2b 12 किताब"}, {"1": "Ant"}, {"1": {"a": 1}}, ["the"])
    assert cli("terms", folder).out == "ant\nzoo\nकिताब\n"
    assert cli("terms", folder, "--counts", "--scripts", "Latin").out == "ant\t1\nzoo\t2\n"
    assert cli("terms", folder, "--format", "json").rows == [{"word": "ant"}, {"word": "zoo"}, {"word": "किताब"}]


def test_analyse_writes_a_submission_that_scores_the_same(cli, pets, write):
    analysed = cli("analyse", pets, "ngram:3")
    assert "cats\tcat ats\n" in analysed.out
    assert "Words per class" in analysed.err
    assert met.score(pets, "ngram:3", write("s.tsv", analysed.out))["signature"].nunique() == 1


@pytest.mark.parametrize("to", ["jsonl", "trec"])
def test_a_rewritten_collection_scores_as_the_system_did(to, tmp_path):
    met.rewrite("data/hi", "trunc:3", tmp_path, to=to)
    fields = "title,desc,narr"
    assert (
        met.score(tmp_path, "none", fields=fields)["score"][0]
        == met.score("data/hi", "trunc:3", fields=fields)["score"][0]
    )


def test_rewrite_keeps_order_and_drops_tags_and_stop_words(make_collection, tmp_path):
    folder = make_collection({"a": "The Cats, the 2 dogs!", "b": ""}, {"1": "cats"}, {"1": {"a": 1}}, ["the"])
    met.rewrite(folder, {"cats": "ca t +PL", "dogs": "dog, do g"}, tmp_path / "out")
    texts = [json.loads(line)["text"] for line in (tmp_path / "out/docs.jsonl").read_text().splitlines()]
    assert texts == ["ca t 2 dog do g", ""]
    assert (tmp_path / "out/topics.tsv").read_text() == "1\tca t\n"


def test_rewrite_does_not_overwrite_its_source(cli, pets):
    before = (pets / "docs.jsonl").read_bytes()
    assert cli("rewrite", pets, "trunc:3", "--out", pets).status == 2
    assert (pets / "docs.jsonl").read_bytes() == before


def test_a_folder_is_no_output_file(cli, pets):
    refused = cli("terms", pets, "--out", ".")
    assert (refused.status, "is a folder" in refused.err) == (2, True)


@pytest.mark.parametrize("name", [each.partition("=")[0] for section in COMMANDS.values() for each in section])
def test_help_has_examples(cli, name):
    assert f"  met {name}" in cli(name, "--help").out


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "met", *map(str, arguments)]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in trace.splitlines()}


def test_commands_import_only_what_they_need(pets):
    assert not {"numpy", "polars"} & imported_by("--help")
    scoring = imported_by("score", pets, "trunc:3")
    assert "polars" in scoring
    assert not {"pandas", "scipy.stats", "pyterrier", "altair"} & scoring


def test_a_second_stop_list_names_the_option_that_compares_them(cli, pets):
    assert "--stop-list" in cli("score", pets, "trunc:3", "--stopwords", "iso", "--stopwords", "none").err


@pytest.mark.parametrize(
    ("format", "is_printed"), [("table", True), ("markdown", True), ("latex", False), ("tsv", False)]
)
def test_advice_that_is_not_printed_goes_to_standard_error(cli, format, is_printed):
    shown = cli("analysers", "--format", format)
    assert ("baselines stands for" in shown.out, "baselines stands for" in shown.err) == (is_printed, not is_printed)
