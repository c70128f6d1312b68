"""Every command and its API twin, on a small input and on one ten times the usual size.

    python benchmarks/commands.py ../shared/data WORK

The large inputs are made under WORK from real data. The usual size is that of one Bible collection (2,000 documents and
topics), of MET's gold (2,000 words) and of a test treebank. Counts are cached before timing. The API is timed in a
process that has already imported met.
"""

import argparse
import gzip
import json
import os
import shutil
import tempfile
import warnings
from pathlib import Path

from timing import MET, print_header, print_row, time_call, time_process

import met

ROOT = Path(__file__).parent.parent
TIMES = 10
Case = tuple[str, list[object], dict[str, object]]  # a command, its arguments and its options
API_NAMES = {"analysers": "list_analysers", "report": "redraw", "cache": "cache_entries", "import": "import_review"}


def text_of(path: Path) -> str:
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def large_collection(source: Path, folder: Path) -> None:
    """Ten copies, each with its consonants rotated, so that the vocabulary and the topics grow with the text."""
    consonants = "कखगघचछजझटठडढणतथदधनपफबभमयरलवशषसह"
    documents = [json.loads(line) for line in text_of(source / "corpus.jsonl.gz").splitlines()]
    topics = [line.split("\t") for line in text_of(source / "topics.tsv").splitlines()]
    qrels = [line.split() for line in text_of(source / "qrels.txt").splitlines()]
    titles = {docno: dict(topics)[topic] for topic, _, docno, _ in qrels}
    files: dict[str, list[str]] = {"corpus.jsonl": [], "topics.tsv": [], "qrels.txt": []}
    for copy in range(TIMES):
        rotate = str.maketrans(consonants, consonants[copy:] + consonants[:copy])
        for each in documents:
            record = {"docno": f"{copy}-{each['docno']}", "text": each["text"].translate(rotate)}
            record["heading"] = titles.get(each["docno"], "").translate(rotate)
            files["corpus.jsonl"].append(json.dumps(record, ensure_ascii=False))
        files["topics.tsv"] += [f"{copy}-{topic}\t{title.translate(rotate)}" for topic, title in topics]
        files["qrels.txt"] += [f"{copy}-{topic} 0 {copy}-{docno} 1" for topic, _, docno, _ in qrels]
    folder.mkdir()
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


def make_inputs(data: Path, work: Path, large: bool) -> None:
    work.mkdir(parents=True)
    if large:
        large_collection(data / "ir/bible-headings/mr", work / "collection")
        shutil.copy(work / "collection/corpus.jsonl", work / "texts.jsonl")
    else:
        shutil.copytree(ROOT / "data/hi", work / "collection")
        (work / "texts.jsonl").write_text('{"title": "Cats", "text": "A cat sleeps."}\n')
    met.analyse(work / "collection", "trunc:5").to_csv(work / "system.tsv", sep="\t", header=False, index=False)
    (work / "task.toml").write_text(
        'systems = ["trunc:4", "system.tsv"]\nout = "runs"\ntrec_runs = false\n'
        '[languages.mr]\ncollection = "collection"\n'
    )
    gold = text_of(data / "morph/sigmorphon2022/eng.gold.tsv.gz").splitlines(keepends=True)
    gold = [line for line in gold if line.split("\t")[0].isalpha()][: 20_000 if large else 100]
    gold_words = [line.split("\t")[0] for line in gold]
    (work / "gold.tsv").write_text("".join(gold))
    for name, source in (("tags.conllu", "ud/de_gsd-ud-test.conllu.gz"), ("ner.tsv", "germeval2014/NER-de-dev.tsv")):
        text = text_of(data / "morph" / source).strip("\n") + "\n\n"
        (work / name).write_text(text * TIMES if large else "\n\n".join(text.split("\n\n")[:20]) + "\n\n")
    words = met.terms(work / "collection", counts=True)
    words.to_csv(work / "words.tsv", sep="\t", header=False, index=False)
    words["word"].head(10_000 if large else 20).to_csv(work / "sample.txt", header=False, index=False)
    (work / "text.txt").write_text("".join(f"{word}\n" for word in [*words["word"], *gold_words]))


def cases(work: Path, out: Path) -> list[Case]:
    collection, system, tags = work / "collection", work / "system.tsv", work / "tags.conllu"
    return [
        ("score", [collection, system], {}),
        ("explain", [collection, system], {}),
        ("tune", [collection, "yass(threshold=[1, 1.5, 2])"], {}),
        ("morph", [work / "gold.tsv", "snowball:english"], {}),
        ("analysers", [], {}),
        ("terms", [collection], {}),
        ("analyse", [collection, "trunc:4"], {}),
        ("check", [collection, system], {}),
        ("learn", [collection], {"out": out / "learnt.rules"}),
        ("export", [collection, system], {"to": "opensearch", "out": out / "exported"}),
        ("rewrite", [collection, system], {"out": out / "rewritten"}),
        ("collect", [work / "texts.jsonl"], {"out": out / "collected"}),
        ("init", [out / "new"], {}),
        ("run", [work / "task.toml"], {}),
        ("report", [work / "runs"], {"out": out / "redrawn"}),
        ("cache", [], {}),
        ("agree", [system, "trunc:4"], {}),
        ("gold sample", [work / "words.tsv"], {}),
        ("gold review", [work / "sample.txt", system], {"out": out / "sheet.tsv"}),
        ("gold import", [out / "sheet.tsv"], {}),
        ("gold merge", [tags, tags], {"out": out / "merged.tsv"}),
        ("gold silver", [system, "trunc:4"], {"out": out / "silver.tsv"}),
        ("gold stats", [tags], {}),
        ("gold split", [tags], {"out": out / "split"}),
        ("gold hide", [work / "gold.tsv", work / "text.txt"], {"out": out / "hidden"}),
        ("tagging", [tags, tags], {}),
        ("entities", [work / "ner.tsv", work / "ner.tsv"], {}),
    ]


def prepare(command: str, work: Path) -> None:
    """Forget finished work, but keep the counts."""
    for kind in ("campaigns", "analyses"):
        shutil.rmtree(Path(os.environ["MET_CACHE"], kind), ignore_errors=True)
    if command == "run":
        shutil.rmtree(work / "runs", ignore_errors=True)


def by_command_line(case: Case, work: Path) -> float:
    command, arguments, options = case
    prepare(command, work)
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    return time_process([*MET, *command.split(), *arguments, *flags]).seconds


def by_api(case: Case, work: Path) -> float:
    command, arguments, options = case
    prepare(command, work)
    function = met
    for name in command.split():
        function = getattr(function, API_NAMES.get(name, name))
    return time_call(lambda: function(*arguments, **options))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", help="commands to time")
    args = parser.parse_args()
    warnings.simplefilter("ignore", met.MetWarning)
    os.environ["MET_CACHE"] = str(args.work / "cache")
    small, large = args.work / "small", args.work / "large"
    for work in (small, large):
        if not work.exists():
            make_inputs(args.data, work, work is large)
        met.terms(work / "collection")  # caches the counts

    print_header("Command", "Small, CLI", "Small, API", "Large, CLI", "Large, API")
    print_row("`--help`", min(time_process([*MET, "--help"]).seconds for _ in range(5)), "", "", "")
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        plans = [cases(work, Path(scratch, str(n))) for n, work in enumerate((small, small, large, large))]
        for small_cli, small_api, large_cli, large_api in zip(*plans, strict=True):
            if args.only and small_cli[0] not in args.only:
                continue
            times = [by_command_line(small_cli, small), by_api(small_api, small)]
            print_row(f"`{small_cli[0]}`", *times, by_command_line(large_cli, large), by_api(large_api, large))


if __name__ == "__main__":
    main()
