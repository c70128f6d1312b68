"""met against rewriting and indexing, as whole processes.

    python benchmarks/retrieval.py COLLECTION WORK [--peers tantivy bm25s pisa terrier] [--small COLLECTION]

COLLECTION is a synthetic one, with docs/*.trec and perfect.tsv. Derived inputs are made under WORK, and reused.
The peers need the bench extra.
"""

import argparse
import gzip
import random
import shutil
import sys
import tempfile
from pathlib import Path

from timing import MET, Timed, print_header, print_row, time_process

FURTHER = 6
# How each marks a suffix. A segmenter's suffixes are terms, so its queries touch nearly every word and document.
KINDS = {"stemmer": "+", "segmenter": ""}
LONG_TOPICS, WORDS_PER_TOPIC = 2000, 40


def submissions(collection: Path, work: Path, kind: str) -> list[Path]:
    """Different submissions of full size: each cuts another share of the words one letter late."""
    paths = [work / f"{kind}-{number}.tsv" for number in range(FURTHER)]
    if not paths[-1].exists():
        rows = [line.split() for line in (collection / "perfect.tsv").read_text().splitlines()]
        for number, path in enumerate(paths):
            rng = random.Random(number)
            with path.open("w") as file:
                for word, stem, *_ in rows:
                    cut = len(stem) + (rng.random() < 0.05 * (number + 1))
                    file.write(f"{word}\t{word[:cut]}" + (f" {KINDS[kind]}{word[cut:]}\n" if word[cut:] else "\n"))
    return paths


def one_file_each(collection: Path, work: Path) -> Path:
    folder = work / "one-file-each"
    if not folder.exists():
        for part in sorted((collection / "docs").iterdir()):
            (folder / part.stem).mkdir(parents=True)
            for number, record in enumerate(part.read_bytes().split(b"</DOC>\n")[:-1]):
                (folder / part.stem / f"{number:05}.utf8").write_bytes(record + b"</DOC>\n")
    return folder


def one_gzip(collection: Path, work: Path) -> Path:
    path = work / "all.trec.gz"
    if not path.exists():
        with gzip.open(path, "wb", compresslevel=1) as packed:
            for part in sorted((collection / "docs").iterdir()):
                packed.write(part.read_bytes())
    return path


def long_topics(collection: Path, work: Path) -> list[object]:
    """Options for topics that are passages of documents."""
    records = next(iter(sorted((collection / "docs").iterdir()))).read_text().split("</DOC>\n")[:LONG_TOPICS]
    docnos = [record.split("DOCNO>")[1].removesuffix("</") for record in records]
    texts = [" ".join(record.split("TEXT>")[1].split()[:-1][:WORDS_PER_TOPIC]) for record in records]
    (work / "long.tsv").write_text("".join(f"{number}\t{text}\n" for number, text in enumerate(texts)))
    (work / "long.qrels").write_text("".join(f"{number} 0 {docno} 1\n" for number, docno in enumerate(docnos)))
    return ["--topics", work / "long.tsv", "--qrels", work / "long.qrels"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--peers", nargs="+", default=["tantivy", "bm25s", "pisa", "terrier"])
    parser.add_argument("--small", type=Path, help="a small collection with many topics")
    parser.add_argument("--main-only", action="store_true", help="leave out other layouts and the hard case")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    perfect = args.collection / "perfect.tsv"

    print_header("One system, rewritten and indexed by", "Seconds", "Peak GB", "MAP")
    peers = []
    for peer in args.peers:
        timed = time_process([sys.executable, Path(__file__).with_name("peers.py"), peer, args.collection, perfect])
        print_row(peer, timed.seconds, timed.peak_gb, timed.output.split()[-1])
        peers.append(timed.seconds)
    fastest = min(peers)

    def show(case: str, timed: Timed, peer_systems: int = 0) -> None:
        ratio = f"{peer_systems * fastest / timed.seconds:,.0f}x" if peer_systems else ""
        print_row(case, timed.seconds, timed.peak_gb, ratio)

    print_header("met score", "Seconds", "Peak GB", "Against the fastest peer")
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        cache, score = Path(scratch) / "cache", [*MET, "score", args.collection]
        show("first answer: cold cache, baseline and one submission", time_process([*score, perfect], cache), 2)
        warm = time_process([*score, perfect], cache)
        for kind in KINDS:
            many = time_process([*score, perfect, *submissions(args.collection, args.work, kind)], cache)
            further = Timed((many.seconds - warm.seconds) / FURTHER, many.peak_gb, "")
            show(f"each further submission in one command: a {kind} (mean of {FURTHER})", further, 1)
        show("a new command on the warm cache: start-up, baseline and one submission", warm, 1)
        if "terrier" in args.peers:  # the baseline's index is built first, so that one system is timed
            time_process([*score, "none", "--engine", "terrier"], cache)
            show(
                "one submission with `--engine terrier`", time_process([*score, perfect, "--engine", "terrier"], cache)
            )
        if args.small:
            small = [*MET, "score", args.small, "trunc:4"]
            time_process(small, cache)
            show("the small collection, warm, baseline and `trunc:4`", time_process(small, cache))
        if args.main_only:
            return
        hard = [*score, "ngram:3", *long_topics(args.collection, args.work)]
        show(f"`ngram:3` with {LONG_TOPICS:,} topics of {WORDS_PER_TOPIC} words, warm", time_process(hard, cache))
        for layout, make in (("one file per document", one_file_each), ("one gzip file", one_gzip)):
            shutil.rmtree(cache)
            command = [*score, perfect, "--docs", make(args.collection, args.work)]
            show(f"first answer, {layout}", time_process(command, cache), 2)


if __name__ == "__main__":
    main()
