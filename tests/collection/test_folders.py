"""MTEB's and BEIR's folders, as they come from Hugging Face."""

import json

import pytest

import met
from met import MetError

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def judged(topic, docno):
    return lines({"query-id": topic, "corpus-id": docno, "score": 1.0})


CAT, DOG = (lines({"_id": docno, "title": "", "text": text}) for docno, text in [("a", "cat"), ("b", "dog")])
FIRST, SECOND = (lines({"_id": topic, "text": text}) for topic, text in [("1", "cat"), ("2", "dog")])
RIGHT, WRONG = judged("1", "a") + judged("2", "b"), judged("1", "b")
ONE = "00000-of-00001.jsonl"


def subset(prefix, judgments):
    parts = {"corpus": CAT + DOG, "queries": FIRST + SECOND, "qrels": judgments}
    return {f"{prefix}{part}/test-{ONE}": text for part, text in parts.items()}


FLAT = {"corpus.jsonl": CAT + DOG, "queries.jsonl": FIRST + SECOND}
SHARDS = {
    "corpus/corpus-00000-of-00002.jsonl": CAT, "corpus/corpus-00001-of-00002.jsonl": DOG,
    "queries/queries-00000-of-00002.jsonl": FIRST, "queries/queries-00001-of-00002.jsonl": SECOND,
    "data/test-00000-of-00002.jsonl": judged("1", "a"), "data/test-00001-of-00002.jsonl": judged("2", "b"),
    f"data/train-{ONE}": WRONG,
}  # fmt: skip
LANGUAGES = subset("hi-", RIGHT) | subset("ta-", WRONG) | subset("hin-eng-", WRONG)
CARD = "---\nconfigs:\n- config_name: corpus\n  data_files:\n  - split: test\n    path: corpus/test-*\n---\n"


@pytest.fixture
def score(write):
    def scored(files, **options):
        for name, text in files.items():
            write(f"hub/{name}", text)
        folder = write("hub/.gitattributes", "*.parquet filter=lfs").parent
        return met.score(folder, "none", **options)[["topics", "score"]].values.tolist()[0]

    return scored


@pytest.mark.parametrize(
    "files",
    [
        FLAT | {"qrels/test.jsonl": RIGHT, "qrels/train.jsonl": WRONG, "README.md": "# A dataset"},
        FLAT | {"qrels/test.jsonl": RIGHT, "qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\ta\t1\n2\tb\t1\n"},
        FLAT | {f"default/test-{ONE}": RIGHT},
        FLAT | {"ratings.jsonl": RIGHT},
        FLAT | {"qrels.jsonl": RIGHT, "judgments.jsonl": WRONG},
        SHARDS,
        subset("hi-", RIGHT),
        subset("", RIGHT) | {f"corpus/dev-{ONE}": CAT.replace("cat", "x"), f"queries/dev-{ONE}": FIRST},
        subset("", RIGHT) | {"corpus.jsonl": POINTER, "README.md": CARD},
    ],
    ids=range(9),
)
def test_layouts(score, files):
    assert score(files) == [2, 1]


def test_a_subset_is_chosen_by_language_or_by_a_part(score, tmp_path):
    assert score(LANGUAGES, lang="Hindi") == [2, 1]
    assert score(LANGUAGES, qrels=tmp_path / "hub/ta-qrels") == [1, 0]


def test_the_topics_are_those_of_the_judgments_split(score, tmp_path):
    files = subset("", RIGHT) | {f"queries/dev-{ONE}": FIRST.replace("cat", "dog"), f"qrels/dev-{ONE}": WRONG}
    assert score(files, qrels=tmp_path / f"hub/qrels/dev-{ONE}") == [1, 1]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        (LANGUAGES, "several subsets: hi, hin-eng, ta.*--qrels .*hi-qrels, or with --lang"),
        (subset("", RIGHT) | FLAT, "corpus, corpus.jsonl. Say which with --docs"),
        (FLAT | {"qrels/dev.jsonl": RIGHT, "qrels/train.jsonl": WRONG}, "Say which with --qrels"),
        *(
            ({name: text for name, text in SHARDS.items() if not name.startswith(lost)}, "only 1 of the 2 shards")
            for lost in ("corpus/corpus-00001", "queries/queries-00000", "data/test-00001")
        ),
        *((SHARDS | {name: POINTER}, "git lfs pull") for name in list(SHARDS)[1:6:2]),
        (FLAT | {"corpus.jsonl": POINTER, "qrels.jsonl": RIGHT}, "git lfs pull"),
    ],
    ids=range(10),
)
def test_refusals(score, files, says):
    with pytest.raises(MetError, match=says):
        score(files)
