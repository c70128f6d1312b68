import math
import random
from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from met._util.cache import entries
from met.errors import MetError
from met.retrieval import native
from met.retrieval.engines import load_engine
from met.retrieval.queries import Queries
from met.retrieval.term_index import Request

TERMS = ["", "ä", "𠮷", "a b", *"abcdefghijklmnop"]
QUERY_TOKENS = {"topic": pl.UInt32, "term": pl.String, "position": pl.Int32, "length": pl.Int32}


@pytest.fixture
def engine(lucene):
    return load_engine("lucene")


class Field:
    """The TermCounts of documents that are lists of stacks of terms."""

    name = "a test"

    def __init__(self, documents, block=16):
        self.key, self._block = documents, block
        self._counts = [Counter(term for stack in document for term in stack) for document in documents]
        self.lengths = np.array(list(map(len, documents)))
        self.stacked = sum(each.total() for each in self._counts) - int(self.lengths.sum())
        self.id_order = np.arange(len(documents))

    def terms(self):
        return pl.Series(sorted(set().union(*self._counts)), dtype=pl.String)

    def counts_of(self, terms):
        counts = np.array([[each[term] for each in self._counts] for term in terms], np.int32)
        counts = counts.reshape(len(terms), len(self._counts))
        starts = range(0, len(self._counts), self._block)
        return counts.sum(axis=1), lambda: (csr_array(counts[:, at : at + self._block]) for at in starts)


def plain(*texts):
    return Field([[[term] for term in text.split()] for text in texts])


def queries_of(*topics):
    """Each topic is a list of (term, position, length)."""
    rows = [(at, *token) for at, tokens in enumerate(topics) for token in tokens]
    return Queries(pl.Series(map(str, range(len(topics)))), pl.DataFrame(rows, QUERY_TOKENS, orient="row"))


def words(text):
    return [(term, at, 1) for at, term in enumerate(text.split())]


def found(engine, request, model="LuceneBM25", depth=1000):
    """Each topic's documents with their scores."""
    (run,) = engine.retrieve(request, [model], depth)
    rows = zip(run.documents.tolist(), run.scores.tolist(), strict=True)
    return [{document: score for document, score in zip(*row, strict=True) if document >= 0} for row in rows]


def random_field(chance):
    terms, stacks = chance.sample(TERMS, chance.choice([6, 20])), chance.choice([[1], [1, 1, 2, 3]])
    sizes = chance.choices(chance.choice([[0, 1, 3, 8], [0, 5, 23, 24, 25, 39, 40, 41, 57, 300]]), k=50)
    return Field([[chance.choices(terms, k=chance.choice(stacks)) for _ in range(size)] for size in sizes])


def random_topic(chance, shape):
    tokens, position = [], -1
    for _ in range(chance.choice([0, 1, 1, 2, 3, 4, 6])):
        position += chance.choice([1, 1, 1, 2, 3])
        for _ in range(1 if shape == "plain" else chance.choice([1, 1, 2, 3])):
            length = chance.choice([1, 1, 1, 2, 3]) if shape == "graph" else 1
            tokens.append((chance.choice([*TERMS[: chance.choice([3, 20])], "unknown"]), position, length))
    return tokens


def random_request(seed, shape):
    chance = random.Random(seed)
    fields = [random_field(chance) for _ in range(chance.choice([1, 1, 2, 3]))]
    return Request(
        fields,
        queries_of(*(random_topic(chance, shape) for _ in range(40))),
        [chance.choice([1.0, 1.0, 2.0, 0.3]) for _ in fields],
        requires_all=seed % 2 == 1,
        tie_breaker=chance.choice([0.0, 0.3, 1.0]),
    )


def assert_same(engine, request, model="LuceneBM25"):
    expected = found(engine, request, model)
    for topic, (ours, lucenes) in enumerate(zip(found(native, request, model), expected, strict=True)):
        assert ours == pytest.approx(lucenes, rel=1e-6), request.queries.tokens.filter(topic=topic).rows()
    return expected


@pytest.mark.parametrize("shape", ["plain", "stacked", "graph"])
@pytest.mark.parametrize("seed", range(10))
def test_the_native_engine_gives_lucenes_scores(engine, seed, shape):
    request = random_request(seed, shape)
    for model in ("LuceneBM25", "LuceneBM25(k1=0)", "LuceneBM25(k1=2, b=1)", "LuceneBM25(k1=0.9, b=0)"):
        assert any(assert_same(engine, request, model))


def test_a_score_is_that_of_the_formula(engine):
    field = Field([[["a", "b"], ["a"]], [["c"]] * 59, []])
    idf, mean = math.log(1 + 1.5 / 1.5), 62 / 2
    assert found(engine, Request([field], queries_of(words("a"), words("c")))) == [
        {0: pytest.approx(idf * 2 / (2 + 1.2 * (0.25 + 0.75 * 2 / mean)))},
        {1: pytest.approx(idf * 59 / (59 + 1.2 * (0.25 + 0.75 * 56 / mean)))},
    ]


@pytest.mark.parametrize("texts", [("", ""), ("a", "a b")])
@pytest.mark.parametrize("topics", [[[]], [words("a"), [], words("z")]])
def test_fields_and_topics_may_be_empty(engine, texts, topics):
    assert_same(engine, Request([plain(*texts)], queries_of(*topics)))
    assert_same(engine, Request([plain(*texts), plain("", "")], queries_of(*topics), [1.0, 2.0]))


def test_a_tie_at_the_cut_goes_to_the_first_documents(engine):
    request = Request([plain("a b", "a", "a b", "a b", "b")], queries_of(words("a")))
    assert found(engine, request, depth=2)[0].keys() == found(native, request, depth=2)[0].keys() == {0, 1}


def test_topics_may_be_long_and_many(engine):
    text = " ".join(f"w{at}" for at in range(3000))
    topics = [words(text), *(words(f"w{at}") for at in range(600))]
    assert all(assert_same(engine, Request([plain(text, "w1 w300 w599", "x")], queries_of(*topics))))


def test_both_engines_refuse_a_graph_of_too_many_paths(engine):
    shingles = [(term, at, length) for at in range(40) for term, length in (("a", 1), ("b", 2))]
    for each in (engine, native):
        with pytest.raises(MetError, match="topic '1'.* a graph with over 1,?024 paths"):
            found(each, Request([plain("a b")], queries_of([], shingles)))


def test_an_index_is_built_once_and_has_a_size(engine):
    def indexes():
        return {entry.folder: entry for entry in entries() if entry.kind == "lucene"}

    before, fields = indexes(), [plain(*(f"size{at} x" for at in range(2000)))]
    size = engine.index_bytes(fields)
    found(engine, Request(fields, queries_of(words("x"))))
    (entry,) = (entry for folder, entry in indexes().items() if folder not in before)
    assert size == entry.size - entry.files[-1].stat().st_size > engine.index_bytes([plain("x")])
    assert sum(file.suffix == ".si" for file in entry.files) == 1


def test_a_term_may_be_as_long_as_lucene_allows(engine):
    longest = "ä" * 16_383
    assert found(engine, Request([plain(longest)], queries_of(words(longest))))[0]
    with pytest.raises(MetError, match="over Lucene's limit of 32,766 bytes"):
        engine.index_bytes([plain(longest + "x")])


def test_only_lucenes_model_is_allowed():
    engine = load_engine("lucene")
    assert engine.model_name("lucenebm25(b=0.4, k1=1.2)") == "LuceneBM25(b=0.4)"
    with pytest.raises(MetError, match="has only LuceneBM25, not 'BM25'"):
        engine.model_name("BM25")
