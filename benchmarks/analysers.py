"""Time and memory of the built-in analysers on term lists of growing size, against Snowball's C code.

    python benchmarks/analysers.py ../shared/data/ir/wordlists/gu.tsv.gz [--words 1900000] [--specs yass gras]

The real list is grown by crossing its words: one word's beginning with another's ending, where they share two letters.
That keeps the crowded prefixes and recurring suffixes which make a real list hard. Each figure is from a fresh
process with an empty cache; the time is the analyser's alone, the memory the whole process's.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import print_header, print_row, time_call, time_process

from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.io.morphology.word_lists import read_word_list
from met.io.source import Source

PEER = "snowball:hindi"
SPECS = ["trunc:4", "ngram:3", "light:gu", "light:mr", "light:bn", "lucene:hi", "lucene:bn", "yass", "gras", "auto"]


def grown(real: pl.DataFrame, size: int) -> pl.DataFrame:
    """The real words with their counts, and new ones that count once."""
    word, cut = pl.col("word"), pl.col("cut")
    cuts = real.with_columns(cut=pl.int_ranges(3, word.str.len_chars() + 1)).explode("cut").drop_nulls()
    cuts = cuts.select(joint=word.str.slice(cut - 2, 2), head=word.str.head(cut), tail=word.str.slice(cut))
    cuts = cuts.sort("joint", "head", "tail").with_row_index("row")
    cuts = cuts.with_columns(first=pl.col("row").min().over("joint"), alike=pl.len().over("joint"))
    generator, words = np.random.default_rng(1), real.head(size)
    while words.height < size:
        heads = cuts[generator.integers(cuts.height, size=size)]
        tails = cuts["tail"][heads["first"].to_numpy() + generator.integers(heads["alike"].to_numpy())]
        new = pl.DataFrame({"word": heads["head"] + tails}).with_columns(count=pl.lit(1, pl.Int64))
        words = pl.concat([words, new]).unique("word", keep="first", maintain_order=True).head(size)
    return words.sort("word")


def time_one(words: Path, spec: str) -> None:
    listed, system = pl.read_parquet(words), Loader().system(spec)
    print(time_call(lambda: system.analyser(Lexicon(listed["word"], listed["count"].to_numpy()))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("word_list", type=Path)
    parser.add_argument("--words", type=int, default=1_900_000)
    parser.add_argument("--specs", nargs="+", default=SPECS)
    parser.add_argument("--one", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        return time_one(args.word_list, args.one)
    real, sizes = read_word_list(Source(args.word_list)), [args.words // 4, args.words // 2, args.words]
    with tempfile.TemporaryDirectory() as scratch:
        for size in sizes:
            grown(real, size).write_parquet(Path(scratch, str(size)))
        print_header("analyser", *(f"{size:,} words (s)" for size in sizes), "peak GB", f"time / {PEER}")
        peer_seconds = None
        for spec in [PEER, *args.specs]:
            runs = [
                time_process(
                    [sys.executable, __file__, Path(scratch, str(size)), "--one", spec], Path(scratch, "cache")
                )
                for size in sizes
            ]
            seconds = [float(run.output) for run in runs]
            peer_seconds = peer_seconds or seconds[-1]
            print_row(f"`{spec}`", *seconds, runs[-1].peak_gb, seconds[-1] / peer_seconds)


if __name__ == "__main__":
    main()
