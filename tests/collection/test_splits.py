import random

import polars as pl
import pytest

import met
from met.collection.load import load_collection
from met.collection.splits import half_of, parts_of


def judgments(pairs):
    return pl.DataFrame([(topic, docno, 1) for topic, docno in pairs], ["topic", "docno", "grade"], orient="row")


@pytest.mark.parametrize("seed", range(5))
def test_topics_that_seek_one_item_stay_together_whatever_the_order(seed):
    generator = random.Random(seed)
    pairs = [(f"t{topic}", f"d{generator.randrange(150)}") for topic in range(300)]
    pairs += [(f"t{topic}", f"d{150 + topic // 2}") for topic in range(20)]
    parts = dict(parts_of(judgments(pairs), 2).iter_rows())
    for docno in {docno for _, docno in pairs}:
        assert len({parts[topic] for topic, each in pairs if each == docno}) == 1
    assert abs(sum(parts.values()) - 150) < 15
    generator.shuffle(pairs)
    assert dict(parts_of(judgments(pairs), 2).iter_rows()) == parts


def test_changed_judgments_move_only_a_topic_at_the_cut():
    pairs = [(str(topic), f"d{topic}") for topic in range(200)]
    dev = set(half_of(judgments(pairs), "dev"))
    for at in range(0, 200, 20):
        for changed in (pairs[:at] + pairs[at + 1 :], [*pairs, (f"new{at}", "d")], [*pairs, (str(at), "other")]):
            assert len((dev ^ set(half_of(judgments(changed), "dev"))) - {str(at), f"new{at}"}) <= 1


def test_the_halves_are_fixed():
    assert half_of(judgments((str(topic), f"d{topic}") for topic in range(10)), "dev").to_list() == [
        "1",
        "2",
        "4",
        "6",
        "7",
    ]


def test_ad_hoc_topics_are_not_chained_into_one_group():
    pairs = [(str(topic), f"d{topic + at}") for topic in range(50) for at in range(5)]
    assert len(half_of(judgments(pairs), "dev")) == 25


@pytest.mark.parametrize("name", ["office-help/fi", "xquad/en"])
def test_no_real_page_is_sought_by_both_halves(shared, name):
    qrels = load_collection(shared / "ir" / name).judged.qrels
    assert qrels.join(parts_of(qrels, 2), on="topic").group_by("docno").n_unique()["part"].max() == 1


@pytest.mark.parametrize("system", ["trunc:4", "yass", "auto"])
def test_each_topic_scores_in_its_half_as_it_does_in_the_whole(data, system):
    whole, dev, test = (met.score.tables(data / "ta", system, split=split) for split in (None, "dev", "TEST"))
    by_topic = [dict(each["topics"][["topic", "score"]].values) for each in (whole, dev, test)]
    assert by_topic[0] == by_topic[1] | by_topic[2] and len(by_topic[0]) == len(by_topic[1]) + len(by_topic[2])
    assert "|split:dev|" in dev["scores"]["signature"][0] and "split" not in whole["scores"]["signature"][0]


def test_every_command_uses_the_same_half(data, tmp_path, cli):
    folder = data / "ta"
    dev = set(met.score(folder, "trunc:4", split="dev", table="topics", out=tmp_path / "dev")["topic"])
    assert set(met.explain(folder, "trunc:4", split="dev")["topic"]) == dev
    assert set(" ".join(met.tune(folder, "trunc:[3, 4]", split="dev", table="folds")["topic_ids"]).split()) == dev
    assert set(met.retriever(folder, split="dev").get_topics()["qid"]) == dev
    met.rewrite(folder, "trunc:4", tmp_path / "rewritten", split="dev")
    assert {line.split()[0] for line in (tmp_path / "rewritten/qrels.txt").read_text().splitlines()} == dev
    assert met.terms(folder, split="dev").equals(met.terms(folder))
    assert "Topics: the dev half." in cli("score", folder, "trunc:4", "--split", "dev").out

    met.score(folder, "trunc:4", out=tmp_path / "all")
    run = f"run:{next((tmp_path / 'all').glob('trunc*.run'))}"
    assert set(met.score(tmp_path / "all/qrels.txt", run, split="dev", table="topics")["topic"]) == dev


def test_a_campaign_on_one_half_keeps_its_own_results(data, write, tmp_path):
    config = write("c.toml", f"systems = ['trunc:4']\n[languages.ta]\ncollection = '{data / 'ta'}'\n")
    whole, half = (met.run(config, split=split, table="scores").iloc[0] for split in (None, "test"))
    assert half["signature"] == met.score(data / "ta", "trunc:4", split="test")["signature"][0]
    assert met.redraw(tmp_path / "runs/c", table="scores")["score"][0] == whole["score"] != half["score"]
    assert (tmp_path / "runs/c-test/results.json").is_file()


def test_what_cannot_be_halved_is_refused(make_collection, pets, tmp_path):
    one = make_collection({"d": "cats"}, {"1": "cat", "2": "cats"}, {"1": {"d": 1}, "2": {"d": 1}})
    with pytest.raises(met.MetError, match="the dev half of c has no topic"):
        met.score(one, "trunc:3", split="dev")
    with pytest.raises(met.MetError, match="unknown split 'train'"):
        met.score(pets, "trunc:3", split="train")
    (pets / "qrels.txt").unlink()
    with pytest.raises(met.MetError, match="halves the judged topics"):
        met.rewrite(pets, "trunc:3", tmp_path / "out", split="dev")
