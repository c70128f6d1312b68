"""What users do without met: tokenise, map, index and search again for each system.

    python benchmarks/peers.py tantivy|bm25s|pisa|terrier COLLECTION [SUBMISSION]

COLLECTION has docs/*.trec, topics.xml, qrels.txt and stopwords.txt. Prints the MAP. Each peer may use every core.
"""

import os
import re
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import ir_measures
import regex

WORD = regex.compile(r"[\p{L}\p{M}\p{Nd}]+")
DEPTH = 1000
Documents = Iterator[tuple[str, list[str]]]
Topics = dict[str, list[str]]
Run = dict[str, dict[str, float]]


def rewritten(collection: Path, submission: Path | None) -> tuple[Documents, Topics]:
    stop = set((collection / "stopwords.txt").read_text().split())
    stems: dict[str, str] = {}
    if submission:
        with submission.open() as lines:
            stems = {word: stem for word, stem, *_ in map(str.split, lines)}

    def terms(text: str) -> list[str]:
        words = WORD.findall(unicodedata.normalize("NFC", text).lower())
        return [stems.get(word, word) for word in words if word not in stop]

    def documents() -> Documents:
        for file in sorted((collection / "docs").iterdir()):
            for record in file.read_text().split("</DOC>")[:-1]:
                head, _, text = record.partition("</DOCNO>\n<TEXT>")
                yield head.partition("<DOCNO>")[2], terms(text.removesuffix("</TEXT>\n"))

    topics = re.findall(r"<num>(.*?)</num>\s*<title>(.*?)</title>", (collection / "topics.xml").read_text())
    return documents(), {number: terms(title) for number, title in topics}


def with_tantivy(documents: Documents, topics: Topics, folder: str) -> Run:
    import tantivy

    builder = tantivy.SchemaBuilder()
    builder.add_text_field("docno", stored=True, tokenizer_name="raw")
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
    schema = builder.build()
    index = tantivy.Index(schema, path=folder)
    writer = index.writer(heap_size=1_000_000_000, num_threads=os.cpu_count() or 1)
    for docno, terms in documents:
        writer.add_document(tantivy.Document(docno=docno, text=" ".join(terms)))
    writer.commit()
    index.reload()
    searcher, run = index.searcher(), {}
    for topic, terms in topics.items():
        clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "text", term, "freq")) for term in terms]
        hits = searcher.search(tantivy.Query.boolean_query(clauses), DEPTH).hits
        run[topic] = {searcher.doc(address)["docno"][0]: score for score, address in hits}
    return run


def with_bm25s(documents: Documents, topics: Topics, folder: str) -> Run:
    import bm25s

    docnos, texts, numbers = [], [], {}
    for docno, terms in documents:
        docnos.append(docno)
        texts.append([numbers.setdefault(term, len(numbers)) for term in terms])
    index = bm25s.BM25(k1=1.2, b=0.75)
    index.index((texts, numbers), show_progress=False)
    found, scores = index.retrieve(list(topics.values()), k=min(DEPTH, len(docnos)), show_progress=False)
    return {
        topic: {docnos[at]: float(score) for at, score in zip(row, values, strict=True) if score > 0}
        for topic, row, values in zip(topics, found, scores, strict=True)
    }


def with_pisa(documents: Documents, topics: Topics, folder: str) -> Run:
    from pyterrier_pisa import PisaIndex

    index = PisaIndex(f"{folder}/pisa", stemmer="none", stops="none", threads=os.cpu_count() or 1)
    index.toks_indexer(scale=1).index(_counted(documents))
    return _search(index.bm25(k1=1.2, b=0.75, num_results=DEPTH, toks_scale=1), topics)


def with_terrier(documents: Documents, topics: Topics, folder: str) -> Run:
    import pyterrier as pt

    pt.terrier.set_version("5.11")
    pt.terrier.set_helper_version("0.0.8")
    pt.terrier.set_property("max.term.length", "100")
    index = pt.terrier.IterDictIndexer(folder, pretokenised=True, threads=1).index(_counted(documents))
    controls = {"applypipeline": "off"}
    return _search(pt.terrier.Retriever(index, wmodel="InL2", num_results=DEPTH, controls=controls), topics)


def _counted(documents: Documents) -> Iterator[dict]:
    return ({"docno": docno, "toks": dict(Counter(terms))} for docno, terms in documents)


def _search(retriever, topics: Topics) -> Run:
    import pandas as pd

    found = retriever(pd.DataFrame({"qid": list(topics), "query_toks": [dict(Counter(t)) for t in topics.values()]}))
    return {
        topic: dict(zip(rows["docno"], map(float, rows["score"]), strict=True)) for topic, rows in found.groupby("qid")
    }


PEERS = {"tantivy": with_tantivy, "bm25s": with_bm25s, "pisa": with_pisa, "terrier": with_terrier}

if __name__ == "__main__":
    peer, collection, *submission = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        run = PEERS[peer](*rewritten(Path(collection), Path(submission[0]) if submission else None), scratch)
    qrels = ir_measures.read_trec_qrels(f"{collection}/qrels.txt")
    print(f"{ir_measures.AP.calc_aggregate(qrels, run):.4f}")
