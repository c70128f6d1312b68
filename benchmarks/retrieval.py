"""met against indexing again for each system, as whole processes.

    python benchmarks/retrieval.py COLLECTION WORK [--parts lucene chains terrier hard] [--small COLLECTION]

COLLECTION is a synthetic one, with docs/*.trec and perfect.tsv. Derived inputs, indexes and caches are made under WORK,
and removed. The parts:

    lucene   met beside Lucene; needs a JDK (25 or later) and the bench extra
    chains   likewise, for chains of Lucene's own filters
    terrier  `--engine terrier` beside PyTerrier; needs the bench extra
    hard     met alone, on long topics and on other layouts of the documents
"""

import argparse
import gzip
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from peers import TERRIER, build_lucene, require_same_job
from timing import MET, Timed, print_header, print_row, time_process

FURTHER, REPEATS = 6, 3
# How each marks a suffix. A segmenter's suffixes are terms, so its queries touch nearly every word and document.
KINDS = {"stemmer": "+", "segmenter": ""}
CHAINS = {
    "plain": "standard | lowercase",
    "stemmed": "standard | lowercase | decimalDigit | indicNormalization | bengaliNormalization | bengaliStem",
    "truncated": "standard | lowercase | truncate prefixLength=5",
    "stacked": "standard | lowercase | keywordRepeat | bengaliStem | removeDuplicates",
}
LONG_TOPICS, WORDS_PER_TOPIC = 2000, 40


def submissions(collection: Path, work: Path, kind: str) -> list[Path]:
    """Different submissions of full size: each cuts another share of the words one letter late."""
    paths = [work / f"{kind}-{number}.tsv" for number in range(FURTHER)]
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
    for part in sorted((collection / "docs").iterdir()):
        (folder / part.stem).mkdir(parents=True)
        for number, record in enumerate(part.read_bytes().split(b"</DOC>\n")[:-1]):
            (folder / part.stem / f"{number:05}.utf8").write_bytes(record + b"</DOC>\n")
    return folder


def one_gzip(collection: Path, work: Path) -> Path:
    path = work / "all.trec.gz"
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


def settle(collection: Path) -> None:
    """Whichever side goes first must not pay for reading the documents from disk, or for writing derived inputs."""
    for part in (collection / "docs").iterdir():
        part.read_bytes()
    os.sync()


def each_further(longer: Timed, shorter: Timed, systems: int = 1) -> Timed:
    """What a system adds to a process. Neither side pays for starting up or for warming its compiler."""
    return Timed((longer.seconds - shorter.seconds) / systems, longer.peak_gb, "")


def print_ratios(peer: str, cases: dict[str, tuple[Timed, Timed]]) -> None:
    print_header("Job", f"{peer}, seconds", "met, seconds", "Ratio", f"{peer}, peak GB", "met, peak GB")
    for case, (theirs, ours) in cases.items():
        ratio = f"{theirs.seconds / ours.seconds:,.1f}x"
        print_row(case, theirs.seconds, ours.seconds, ratio, theirs.peak_gb, ours.peak_gb)


def beside_lucene(collection: Path, work: Path) -> None:
    perfect, cache = collection / "perfect.tsv", work / "cache"
    stemmers, segmenters = (submissions(collection, work, kind) for kind in KINDS)
    # Lucene indexes one system of each kind. Its stemmer is the true one, which has the fewest terms.
    segmenter = segmenters[FURTHER // 2]
    with tempfile.TemporaryDirectory() as classes:
        lucene = [*build_lucene(Path(classes)), collection, work, "none"]
        settle(collection)
        lucene_baseline = time_process(lucene)
        lucene_first = time_process([*lucene, perfect])
        lucene_stemmer = each_further(lucene_first, lucene_baseline)
        lucene_segmenter = each_further(time_process([*lucene, segmenter]), lucene_baseline)

    score = [*MET, "score", collection, "--model", "LuceneBM25", perfect]
    first = time_process(score, cache)
    warm = time_process(score, cache)
    met_stemmer = each_further(time_process([*score, *stemmers], cache), warm, FURTHER)
    met_segmenter = each_further(time_process([*score, *segmenters], cache), warm, FURTHER)
    as_json = [*score, "--format", "json"]
    met_sized = each_further(time_process([*as_json, *stemmers], cache), time_process(as_json, cache), FURTHER)

    time_process([*score, segmenter, "--out", work / "met"], cache)
    names = ["none", perfect.stem, segmenter.stem]
    runs = {name: (work / f"{name}.run", work / "met" / f"{name}.LuceneBM25.run") for name in names}
    require_same_job("Lucene", collection / "qrels.txt", runs)
    cases = {
        "first answer: baseline and one submission, from a cold cache": (lucene_first, first),
        "each further stemmer in one command": (lucene_stemmer, met_stemmer),
        "each further stemmer, with its postings counted": (lucene_stemmer, met_sized),
        "each further segmenter in one command": (lucene_segmenter, met_segmenter),
        "a further stemmer in a new command, with met's start-up and baseline": (lucene_stemmer, warm),
    }
    print_ratios("Lucene", cases)


def chains_beside_lucene(collection: Path, work: Path) -> None:
    """Each chain is added to a command that has the plain one. The cache holds the counts, and nothing of any chain."""
    specs = {name: f"{name}=lucene:{chain}" for name, chain in CHAINS.items()}
    cache, score = (
        work / "cache",
        [*MET, "score", collection, "--model", "LuceneBM25", specs["plain"], "--against", "plain"],
    )
    with tempfile.TemporaryDirectory() as classes:
        lucene = [*build_lucene(Path(classes)), collection, work]
        settle(collection)
        theirs = {name: time_process([*lucene, f"{name}:{chain}"]) for name, chain in CHAINS.items()}
    time_process([sys.executable, "-m", "met.analysers.lucene"], cache)
    cases = {"the plain chain, from a cold cache": (theirs["plain"], time_process(score, cache))}
    warm = min((time_process(score, cache) for _ in range(REPEATS)), key=lambda timed: timed.seconds)
    for name in list(CHAINS)[1:]:
        longer = min(
            (time_process([*score, specs[name]], cache) for _ in range(REPEATS)), key=lambda timed: timed.seconds
        )
        cases[f"a further chain, {name}"] = theirs[name], each_further(longer, warm)
    cases["the plain chain in a new command, with met's start-up"] = theirs["plain"], warm
    time_process([*score, *list(specs.values())[1:], "--out", work / "met"], cache)
    runs = {name: (work / f"{name}.run", work / "met" / f"{name}.LuceneBM25.run") for name in CHAINS}
    require_same_job("Lucene", collection / "qrels.txt", runs)
    print_ratios("Lucene", cases)


def beside_terrier(collection: Path, work: Path) -> None:
    perfect, cache = collection / "perfect.tsv", work / "cache"
    score = [*MET, "score", collection, "--engine", "terrier"]
    time_process([*score, "none"], cache)  # builds the baseline's index, so that one system is timed
    settle(collection)
    theirs = time_process([*TERRIER, collection, perfect, work / "perfect.run"])
    ours = time_process([*score, perfect, "--out", work / "met"], cache)
    runs = {"perfect": (work / "perfect.run", work / "met" / "perfect.InL2.run")}
    require_same_job("PyTerrier", collection / "qrels.txt", runs)
    print_ratios("PyTerrier", {"a further stemmer with `--engine terrier`": (theirs, ours)})


def hard_cases(collection: Path, work: Path) -> None:
    cache, score = work / "cache", [*MET, "score", collection]
    print_header("met score", "Seconds", "Peak GB")
    for layout, make in (("one file per document", one_file_each), ("one gzip file", one_gzip)):
        docs = make(collection, work)
        os.sync()
        timed = time_process([*score, collection / "perfect.tsv", "--docs", docs], cache)
        print_row(f"first answer, {layout}", timed.seconds, timed.peak_gb)
        shutil.rmtree(cache)
    time_process([*score, "none"], cache)
    timed = time_process([*score, "ngram:3", *long_topics(collection, work)], cache)
    print_row(f"`ngram:3` with {LONG_TOPICS:,} topics of {WORDS_PER_TOPIC} words, warm", timed.seconds, timed.peak_gb)


def small_collection(collection: Path, work: Path) -> None:
    command = [*MET, "score", collection, "trunc:4"]
    time_process(command, work / "cache")
    timed = time_process(command, work / "cache")
    print_header("met score", "Seconds", "Peak GB")
    print_row("the small collection, warm, baseline and `trunc:4`", timed.seconds, timed.peak_gb)


PARTS = {"lucene": beside_lucene, "chains": chains_beside_lucene, "terrier": beside_terrier, "hard": hard_cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["lucene"], help="default: lucene")
    parser.add_argument("--small", type=Path, help="also time met on this small collection with many topics")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    jobs = [(PARTS[part], args.collection) for part in args.parts]
    if args.small:
        jobs.append((small_collection, args.small))
    for job, collection in jobs:
        with tempfile.TemporaryDirectory(dir=args.work) as scratch:
            job(collection, Path(scratch))


if __name__ == "__main__":
    main()
