"""met's significance tests beside scipy's, their error rates, and the report, on made-up scores.

python benchmarks/significance.py [SYSTEMS [SIMULATIONS]]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats
from timing import print_header, print_row, time_call

from met.report.html import write_report
from met.retrieval.evaluation import Evaluation
from met.retrieval.score_tables import score_tables
from met.statistics.paired import TESTS, compare
from met.tables import Result

RANDOM = np.random.default_rng(0)


def equal_systems(systems, topics):
    """Scores like AP: skewed, shared by topic, and often tied."""
    noise = RANDOM.normal(0, 0.1, (systems, topics)) * (RANDOM.random(topics) < 0.7)
    return np.clip(RANDOM.beta(0.8, 2, topics) + noise, 0, 1)


def by_met(scores):
    for own in scores[1:]:
        compare(own, scores[0], "randomisation", 0)


def by_scipy(scores):
    """With 10,000 trials, which is never more than met makes."""
    for own in scores[1:]:
        differences = (own - scores[0],)
        stats.permutation_test(differences, np.mean, permutation_type="samples", batch=1000, rng=0)


def report(scores, path):
    topics = [str(topic) for topic in range(scores.shape[1])]
    baseline, *others = (
        Evaluation("made-up", None, name, "InL2", "AP", topics, own, 1, 1, 1, "none", {"system": name}, [])
        for name, own in zip(["none", *(f"system {n}" for n in range(1, len(scores)))], scores.tolist(), strict=True)
    )
    write_report(Result(score_tables([baseline], others)), path, "Benchmark")


def main(systems=30, simulations=10_000):
    print_header("Test and interval", "met (ms a system)", "scipy (ms a system)", "Ratio")
    for topics in (50, 2000):
        ours = time_call(partial(by_met, equal_systems(systems + 1, topics))) / systems
        theirs = time_call(partial(by_scipy, equal_systems(4, topics))) / 3
        print_row(f"{topics:,} topics", 1000 * ours, 1000 * theirs, theirs / ours)

    print_header("Tests and report", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        seconds = time_call(partial(report, equal_systems(systems + 1, 2000), path))
        print_row(f"{systems} systems, 2,000 topics", seconds, path.stat().st_size / 1e6)

    print_header(f"{simulations:,} pairs of equal systems, 50 topics", "% rejected", "% of intervals that hold 0")
    pairs = [equal_systems(2, 50) for _ in range(simulations)]
    for test in TESTS:
        found = [compare(*pair, test, 0) for pair in pairs]
        rejected, held = [one.p_raw < 0.05 for one in found], [one.ci_low <= 0 <= one.ci_high for one in found]
        print_row(test, 100 * np.mean(rejected), 100 * np.mean(held))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
