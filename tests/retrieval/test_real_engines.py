"""The native engine's scores for real analysers, against those of real Lucene and of a real OpenSearch."""

import csv
import gzip
import json
import os
import random
import subprocess
from pathlib import Path

import ir_measures
import pytest

import met
from met.analysers.lucene.jars import jar_folder

ROWS_OF_LUCENE = 16
KOREAN = "korean | lowercase"  # the figures are Lucene 9's, and Lucene 10 has another dictionary
PEER = Path(__file__).parents[2] / "benchmarks/LucenePeer.java"


def figures_of_a_real_index(folder, chain, work):
    """MAP and nDCG@10 by a plain Lucene program and trec_eval, with none of met between them."""
    pages = map(json.loads, gzip.decompress((folder / "corpus.jsonl.gz").read_bytes()).splitlines())
    topics = (line.split("\t") for line in (folder / "topics.tsv").read_text().splitlines())
    (work / "docs").mkdir()
    (work / "docs/all.trec").write_text(
        "".join(f"<DOCNO>{page['docno']}</DOCNO><TEXT>{page['title']} {page['text']}</TEXT>" for page in pages)
    )
    (work / "topics.xml").write_text("".join(f"<num>{topic}</num><title>{query}</title>" for topic, query in topics))
    (work / "stopwords.txt").touch()
    java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
    subprocess.run([java, "-cp", jar_folder() / "*", PEER, work, work, f"real:{chain}"], check=True)
    qrels = ir_measures.read_trec_qrels(str(folder / "qrels.txt"))
    measures = [ir_measures.AP, ir_measures.nDCG @ 10]
    found = ir_measures.pytrec_eval.calc_aggregate(measures, qrels, ir_measures.read_trec_run(str(work / "real.run")))
    return [found[measure] for measure in measures]


@pytest.mark.parametrize("at", range(ROWS_OF_LUCENE))
def test_lucenes_own_figures(lucene, shared, tmp_path, at):
    rows = list(csv.DictReader((shared / "ir/lucene.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == ROWS_OF_LUCENE
    row, options = rows[at], {"model": "LuceneBM25", "measure": ["AP", "nDCG@10"], "postings": False}
    system = f"lucene:{row['chain']}"
    found = met.score(shared / "ir" / row["collection"], system, against=system, operator=row["operator"], **options)
    expected = [float(row["MAP"]), float(row["nDCG@10"])]
    if row["chain"] == KOREAN:
        expected = figures_of_a_real_index(shared / "ir" / row["collection"], KOREAN, tmp_path)
    assert found["score"].tolist() == pytest.approx(expected, abs=1e-6)


WORDS = [
    "Haus",
    "Häuser",
    "hauses",
    "die",
    "der",
    "Katze",
    "Katzen",
    "New York",
    "NY",
    "wi-fi",
    "<b>fett</b>",
    "3.14",
    "😀",
]
ANALYSIS = {
    "filter": {
        "light": {"type": "stemmer", "language": "light_german"},
        "places": {"type": "synonym_graph", "synonyms": ["ny, new york", "katze, haus"]},
        "grams": {"type": "ngram", "min_gram": 3, "max_gram": 3, "preserve_original": True},
    },
    "analyzer": {
        "plain": {"tokenizer": "standard", "filter": ["lowercase"]},
        "stacked": {"tokenizer": "standard", "filter": ["lowercase", "keyword_repeat", "light", "remove_duplicates"]},
        "grams": {"tokenizer": "standard", "filter": ["lowercase", "grams"], "char_filter": ["html_strip"]},
        "synonyms": {"tokenizer": "standard", "filter": ["lowercase", "places"]},
        "pairs": {"tokenizer": "standard", "filter": ["lowercase", "shingle"]},
    },
}


def constructed():
    rng = random.Random(0)

    def text(least, most):
        return " ".join(rng.choices(WORDS, k=rng.randint(least, most)))

    documents = {f"d{n}": {"title": text(0, 3), "text": text(1, rng.choice([5, 90]))} for n in range(60)}
    topics = {f"q{n}": text(1, 3) for n in range(30)}
    return documents, topics, {topic: dict.fromkeys(rng.sample(sorted(documents), 8), 1) for topic in topics}


def assert_same_ranking(opensearch, collection, analyser, tmp_path, search=None, **options):
    documents, topics, _ = collection
    mapping = {"analyzer": analyser, "search_analyzer": search or analyser}
    index = opensearch.index(ANALYSIS, {"title": mapping, "text": mapping}, documents)
    asked = {"auto_generate_synonyms_phrase_query": False, **options}
    theirs = {
        (topic, docno): score
        for topic, query in topics.items()
        for docno, score in opensearch.search(index, query, ["title^2", "text"], **asked).items()
    }
    run = tmp_path / "server.run"
    run.write_text("".join(f"{topic} Q0 {docno} 0 {score} s\n" for (topic, docno), score in theirs.items()))
    system = f"met={opensearch.spec(index, analyser)}" + (f"(search={search}, phrases=false)" if search else "")
    options |= {"search": "title^2,text", "model": "LuceneBM25", "measure": ["AP", "nDCG@10"]}
    rows = met.score(collection, system, against=f"run:{run}", out=tmp_path / "out", **options)
    assert rows["score"].tolist() == pytest.approx(rows["baseline"].tolist(), abs=1e-9)
    assert rows["score"].all()
    lines = map(str.split, (tmp_path / "out/met.LuceneBM25.run").read_text().splitlines())
    return {(topic, docno): float(score) for topic, _, docno, _, score, _ in lines}, theirs


@pytest.mark.parametrize("options", [{}, {"operator": "and"}, {"tie_breaker": 0.3}], ids=str)
@pytest.mark.parametrize(
    ("analyser", "search"),
    [("german", None), ("stacked", None), ("grams", None), ("pairs", None), ("plain", "synonyms")],
)
def test_each_score_is_the_servers(opensearch, tmp_path, analyser, search, options):
    ours, theirs = assert_same_ranking(opensearch, constructed(), analyser, tmp_path, search, **options)
    assert ours == pytest.approx(theirs, rel=1e-6)


def test_the_score_of_real_pages_is_that_of_the_servers_ranking(opensearch, shared, tmp_path):
    folder = shared / "ir/office-help/fi"
    pages = map(json.loads, gzip.decompress((folder / "corpus.jsonl.gz").read_bytes()).splitlines())
    documents = {page["docno"]: {"title": page["title"], "text": page["text"]} for page in pages}
    topics = dict(line.split("\t") for line in (folder / "topics.tsv").read_text().splitlines()[::12])
    assert_same_ranking(opensearch, (documents, topics, folder / "qrels.txt"), "finnish", tmp_path)


@pytest.mark.parametrize("operator", ["or", "and"])
def test_a_real_index_gives_the_native_scores_and_its_size(lucene, write, operator):
    synonyms = write("synonyms.txt", "ny, new york\nkatze, haus\n")
    systems = [
        "stacked=lucene:standard | lowercase | keywordRepeat | germanLightStem | removeDuplicates",
        f"graph=lucene:standard | lowercase(search='standard | lowercase | synonymGraph synonyms={synonyms}')",
        "ngram:3",
    ]
    options = {"search": "title^2,text", "operator": operator}
    real = met.score(constructed(), *systems, engine="lucene", **options)
    native = met.score(constructed(), *systems, model="LuceneBM25", **options)
    assert real["score"].tolist() == pytest.approx(native["score"].tolist(), abs=1e-9)
    assert real["score"].nunique() == len(systems)
    assert real["index_bytes"][2] > real["baseline_index_bytes"][2] > 0
    assert native["index_bytes"].isna().all()


def test_chinese_and_thai(lucene):
    cases = {
        "SmartChineseAnalyzer": (["我们今天在公园里看到了很多漂亮的花", "他每天早上都坐火车去北京上班"], "北京的火车"),
        "ThaiAnalyzer": (["วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวน", "เขานั่งรถไฟไปทำงานที่กรุงเทพทุกเช้า"], "รถไฟไปกรุงเทพ"),
    }
    for analyser, (texts, query) in cases.items():
        collection = dict(zip("ab", texts, strict=True)), {"1": query}, {"1": {"b": 1}}
        [row] = met.score(collection, f"lucene:{analyser}", against="lucene:whitespace").to_dict("records")
        assert (row["baseline"], row["score"]) == (0, 1)
        assert met.score(collection, "lucene:icu | lowercase", against="lucene:whitespace")["score"][0] == 1
