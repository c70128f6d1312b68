"""What a PyTerrier user does without met: tokenise, map, index and search again for each system.

    python benchmarks/terrier_peer.py COLLECTION STEMMER RUN

COLLECTION is a synthetic one, with docs/*.trec, topics.xml and stopwords.txt. STEMMER is a submission with one term a
word. Writes the TREC run of InL2 to RUN.
"""

import re
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyterrier as pt
import regex

WORD = regex.compile(r"[\p{L}\p{M}\p{Nd}]+")
DEPTH = 1000
Documents = Iterator[tuple[str, list[str]]]
Topics = dict[str, list[str]]


def rewritten(collection: Path, submission: Path) -> tuple[Documents, Topics]:
    stop = set((collection / "stopwords.txt").read_text().split())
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


def search(documents: Documents, topics: Topics, folder: str) -> pd.DataFrame:
    pt.terrier.set_version("5.11")
    pt.terrier.set_helper_version("0.0.8")
    pt.terrier.set_property("max.term.length", "100")
    indexer = pt.terrier.IterDictIndexer(folder, pretokenised=True, threads=1)
    index = indexer.index({"docno": docno, "toks": dict(Counter(terms))} for docno, terms in documents)
    retriever = pt.terrier.Retriever(index, wmodel="InL2", num_results=DEPTH, controls={"applypipeline": "off"})
    return retriever(pd.DataFrame({"qid": list(topics), "query_toks": [dict(Counter(t)) for t in topics.values()]}))


if __name__ == "__main__":
    collection, stemmer, run = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        pt.io.write_results(search(*rewritten(Path(collection), Path(stemmer)), scratch), run)
