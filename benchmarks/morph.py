"""`met.morph` beside morphoeval, in process, on the first words of SIGMORPHON's English test set.

    python benchmarks/morph.py ../shared/data/morph/sigmorphon2022 [WORDS]

Each tool is timed twice. "From files" ends at the figures; for met it includes checking the files, two floors and
signatures. "Metric alone" starts from one system's analyses, as each tool has read them.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"

import morphoeval
import polars as pl
from timing import MET, print_header, print_row, time_call, time_process

from met import morph
from met.analysers.systems import Loader
from met.io.morphology.sigmorphon import read_sigmorphon
from met.io.morphology.submission import read_submission, submission_text
from met.io.source import Source
from met.metrics.gold import GoldFile, labelled
from met.metrics.predictions import Answer, Prediction
from met.metrics.scoring import METRICS
from met.options import Settings

PEERS: dict[str, Callable[..., tuple[float, float]]] = {
    "emma-2": morphoeval.emma2,
    "comma-b0": partial(morphoeval.comma, diagonals=False),
    "comma-b1": partial(morphoeval.comma, diagonals=True),
    "comma-s0": partial(morphoeval.comma_strict, diagonals=False),
    "bpr": morphoeval.bpr,
    "bpr-s": morphoeval.bpr_strict,
}
MOST_STRICT_WORDS = 200  # morphoeval's CoMMA-S visits every pair of words in Python
SUBMISSION_WORDS = 2_000_000


def write_pair(folder: Path, scratch: Path, words: int) -> tuple[Path, Path]:
    """Gold and Morfessor's analyses, for words that both spell, so that every metric applies."""
    gold, system = (read_sigmorphon(Source(folder / f"eng.{name}.tsv.gz")) for name in ("gold", "Morfessor"))
    spelt = (pl.col("morphemes").list.join("") == pl.col("word")) & pl.col("word").str.contains("^[A-Za-z]+$")
    gold = gold.filter(spelt).join(system.filter(spelt), on="word", how="semi", maintain_order="left").head(words)
    paths = scratch / f"gold-{words}.txt", scratch / f"system-{words}.txt"
    for path, analyses in zip(paths, (gold, system.join(gold, on="word", how="semi")), strict=True):
        path.write_text(submission_text(analyses), encoding="utf-8")
    return paths


def peer_reading(path: Path) -> object:
    with path.open(encoding="utf-8") as file:
        return morphoeval.AnalysisSet.from_file(file)


def metric_alone(metric: str, gold: Path, system: Path) -> float:
    """Both files are read anew, so that nothing is left from an earlier timing."""
    reference = labelled(GoldFile.read(Source(gold)))
    answer = Answer.of(Loader().system(system).analyser, reference, None, with_order=False)
    prediction = Prediction.of(reference, "", answer)
    return time_call(lambda: METRICS[metric].score(reference, [prediction], Settings()))


def compare(metric: str, gold: Path, system: Path) -> None:
    found: dict[str, object] = {}
    ours = min(
        time_call(lambda: found.update(morph.result(gold, system, metric=metric).main.rows[0])) for _ in range(3)
    )
    ours_alone = min(metric_alone(metric, gold, system) for _ in range(3))
    read: list[object] = []
    figures: list[float] = []
    their_reading = time_call(lambda: read.extend(map(peer_reading, (gold, system))))
    theirs_alone = time_call(lambda: figures.extend(PEERS[metric](*read)))
    theirs = their_reading + theirs_alone
    timings = f"{ours:.3f}", theirs, theirs / ours, f"{ours_alone:.3f}", theirs_alone, theirs_alone / ours_alone
    shown = [f"{p:.4f}, {r:.4f}" for p, r in ((found["precision"], found["recall"]), figures)]
    print_row(metric, f"{found['words']:,}", *timings, *shown)


def large_submission(gold: Path, system: Path, scratch: Path) -> None:
    path = scratch / "large.tsv"
    made_up = pl.format("word{}\tword {}", pl.int_range(SUBMISSION_WORDS), pl.int_range(SUBMISSION_WORDS) % 97)
    padding = pl.select(made_up).write_csv(include_header=False, quote_style="never")
    path.write_text(system.read_text(encoding="utf-8") + padding, encoding="utf-8")
    reading = time_call(lambda: read_submission(Source(path)))
    alone, scoring = (time_call(partial(morph.result, gold, file)) for file in (system, path))
    print_header("Submission of 2 million words", "Seconds")
    print_row("reading it", reading)
    print_row("pairs, on 1,000 gold words", scoring)
    print_row("the same without the other words", alone)


def main(folder: Path, words: int) -> None:
    print_header("All 57,755 English words, Morfessor", "Seconds", "Peak GB")
    for metric in ("pairs", "all"):
        timed = time_process(
            [*MET, "morph", folder / "eng.gold.tsv.gz", folder / "eng.Morfessor.tsv.gz", "--metric", metric]
        )
        print_row(f"met morph --metric {metric}", timed.seconds, timed.peak_gb)
    with tempfile.TemporaryDirectory() as scratch:
        full, small, tiny = (write_pair(folder, Path(scratch), size) for size in (words, 1000, MOST_STRICT_WORDS))
        timings = ("met from files, s", "morphoeval, s", "Ratio", "met, metric alone, s", "morphoeval, s", "Ratio")
        print_header("Metric", "Words", *timings, "met P, R", "morphoeval P, R")
        for metric in PEERS:
            compare(metric, *(tiny if metric == "comma-s0" else full))
        large_submission(*small, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000)
