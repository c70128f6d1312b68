"""Time a campaign of MET 2013's size: cold, unchanged, and with one changed submission.

    python benchmarks/campaign.py MAKE_CORPUS WORK [--scale 0.01] [--data-only]

WORK gets six synthetic collections and ten different submissions for each, about 11 GB in all. They are reused.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
from timing import MET, print_header, print_row, time_process

DOCUMENTS = {"bn": 500_122, "hi": 331_559, "gu": 313_163, "ta": 194_483, "mr": 99_275, "or": 32_872}

word, analysis = pl.col("word"), pl.col("analysis")
stem = analysis.str.split(" ").list.first()
length = word.str.len_chars()
SUBMISSIONS = {
    "tagger": analysis,
    "segmenter": analysis.str.replace(" +", " ", literal=True),
    "patchy": pl.when(pl.int_range(pl.len()) % 3 > 0).then(stem).otherwise(word),
    "eager": stem.str.head(pl.max_horizontal(3, stem.str.len_chars().cast(pl.Int64) - 1)),
    "hedging": pl.when(length > 9).then(pl.concat_str(analysis, word.str.head(9), separator=", ")).otherwise(analysis),
    "prefix4": word.str.head(4),
    "prefix6": word.str.head(6),
    "drop1": pl.when(length > 3).then(word.str.head(-1)).otherwise(word),
    "drop2": pl.when(length > 4).then(word.str.head(-2)).otherwise(word),
    "halves": pl.concat_str(word.str.head(5), word.str.slice(5), separator=" ").str.strip_chars(),
}
REVISED = word.str.head(5)  # what prefix4's author sends in its place, for the largest collection


def true_analyses(collection: Path) -> pl.DataFrame:
    """Every word of the documents and topics."""
    known = pl.read_csv(
        collection / "perfect.tsv", separator="\t", has_header=False, new_columns=["word", "analysis"], quote_char=None
    )
    titles = " ".join(re.findall(r"<title>(.*)</title>", (collection / "topics.xml").read_text(encoding="utf-8")))
    asked = pl.DataFrame({"word": titles.split(), "analysis": titles.split()})
    return pl.concat([known, asked]).unique("word", keep="first", maintain_order=True)


def submit(work: Path, system: str, language: str, analyses: pl.DataFrame) -> None:
    path = work / "submissions" / system / f"{language}.tsv"
    path.parent.mkdir(parents=True, exist_ok=True)
    analyses.write_csv(path, separator="\t", include_header=False, quote_style="never")


def make_data(make_corpus: Path, work: Path, scale: float) -> Path:
    """The campaign's config."""
    for seed, (language, full_size) in enumerate(DOCUMENTS.items(), 1):
        collection, documents = work / language, round(full_size * scale)
        made = work / f"{language}.made"
        if made.exists() and made.read_text() == str(documents):
            continue
        made.unlink(missing_ok=True)
        shutil.rmtree(collection / "docs", ignore_errors=True)
        subprocess.run([sys.executable, make_corpus, collection, f"--docs={documents}", f"--seed={seed}"], check=True)
        truth = true_analyses(collection)
        for system, analysed in SUBMISSIONS.items():
            submit(work, system, language, truth.select("word", analysis=analysed))
        made.write_text(str(documents))
    config = work / "campaign.toml"
    languages = "".join(f'\n[languages.{language}]\ncollection = "{language}"\n' for language in DOCUMENTS)
    config.write_text(f'submissions = "submissions/{{system}}/{{lang}}.tsv"\nout = "runs"\n{languages}')
    return config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("make_corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of MET 2013's documents")
    parser.add_argument("--data-only", action="store_true", help="make the data, and time nothing")
    arguments = parser.parse_args()
    work = arguments.work
    config = make_data(arguments.make_corpus, work, arguments.scale)
    if arguments.data_only:
        return
    truth = true_analyses(work / "bn")
    submit(work, "prefix4", "bn", truth.select("word", analysis=SUBMISSIONS["prefix4"]))
    for earlier in ("cache", "runs"):
        shutil.rmtree(work / earlier, ignore_errors=True)

    def time_run(name: str) -> None:
        timed = time_process([*MET, "run", config], work / "cache")
        print_row(name, timed.seconds, timed.peak_gb)

    print_header(f"{len(DOCUMENTS)} collections x {len(SUBMISSIONS)} submissions", "Seconds", "Peak GB")
    time_run("cold")
    time_run("rerun, nothing changed")
    submit(work, "prefix4", "bn", truth.select("word", analysis=REVISED))
    time_run("rerun, one submission for the largest collection changed")


if __name__ == "__main__":
    main()
