"""met's significance tests: their speed on made-up scores, and their error rates on samples of real topics.

python benchmarks/significance.py ../shared/data/ir [SAMPLES]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats
from timing import print_header, print_row, time_call

import met
from met.results import DatasetFacts, Evaluation, Results, SystemFacts
from met.statistics.paired import (
    DEFAULT_TEST,
    TESTS,
    compare,
    could_hide,
    detectable_difference,
    equivalence_p,
    topics_needed,
)
from met.statistics.significance import is_significant

RANDOM = np.random.default_rng(0)
SYSTEMS = 30
COLLECTIONS = ("cacm", "cisi", "cranfield", "vaswani", "bible-headings/ta", "xquad/de")
SIZES = (10, 25)


def equal_systems(systems, topics):
    """Scores like AP: skewed, shared by topic, and often tied."""
    noise = RANDOM.normal(0, 0.1, (systems, topics)) * (RANDOM.random(topics) < 0.7)
    return np.clip(RANDOM.beta(0.8, 2, topics) + noise, 0, 1)


def by_met(scores):
    for own in scores[1:]:
        compare(own, scores[0], "randomisation", 0)


def by_scipy(scores):
    """The test alone, with 10,000 trials, which is never more than met makes."""
    for own in scores[1:]:
        differences = (own - scores[0],)
        stats.permutation_test(differences, np.mean, permutation_type="samples", batch=1000, rng=0)


def report(scores, path):
    dataset = DatasetFacts("made-up", topics=dict.fromkeys(map(str, range(scores.shape[1]))))
    by_name = dict(zip(["none", *(f"system {n}" for n in range(1, len(scores)))], scores.tolist(), strict=True))
    systems = [SystemFacts("made-up", name, is_listed=name != "none") for name in by_name]
    evaluations = [Evaluation("made-up", name, "InL2", "AP", own, {"system": name}) for name, own in by_name.items()]
    path.write_text(Results([dataset], systems, evaluations).to_html(), encoding="utf-8")


def speed():
    print_header("Test and interval", "met (ms a system)", "scipy (ms a system)", "Ratio")
    for topics in (50, 2000):
        ours = time_call(partial(by_met, equal_systems(SYSTEMS + 1, topics))) / SYSTEMS
        theirs = time_call(partial(by_scipy, equal_systems(4, topics))) / 3
        print_row(f"{topics:,} topics", 1000 * ours, 1000 * theirs, theirs / ours)

    print_header("Tests and report", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        seconds = time_call(partial(report, equal_systems(SYSTEMS + 1, 2000), path))
        print_row(f"{SYSTEMS} systems, 2,000 topics", seconds, path.stat().st_size / 1e6)


def holds(found, truth):
    return found.ci_low is None or found.ci_low <= truth <= found.ci_high


def coverage(differences, samples):
    """A collection's topics are the population, so their mean difference is the truth."""
    print_header("Collection", "Skewness", "% tied", "Topics", "Randomisation", "t", "Percentile bootstrap")
    for name, own in differences.items():
        for size in SIZES:
            drawn, truth = RANDOM.choice(own, (samples, size)), own.mean()
            held = [[holds(compare(one, 0, test, 0), truth) for one in drawn] for test in ("randomisation", "t")]
            means = drawn[:, RANDOM.integers(size, size=(1000, size))].mean(axis=2)
            low, high = np.quantile(means, [0.025, 0.975], axis=1)
            shares = [f"{100 * np.mean(each):.0f}" for each in (*held, (low <= truth) & (truth <= high))]
            print_row(name, f"{stats.skew(own):+.1f}", f"{100 * np.mean(own == 0):.0f}", str(size), *shares)


def false_positives(differences, samples):
    """Swapping each topic's two scores at random makes the systems equal."""
    print_header("Topics", *(f"% rejected by {test}" for test in TESTS))
    for size in SIZES:
        drawn = np.vstack([RANDOM.choice(own, (samples, size)) for own in differences.values()])
        drawn *= RANDOM.choice((-1, 1), drawn.shape)
        shares = [np.mean([is_significant(compare(one, 0, test, 0).p_raw) for one in drawn]) for test in TESTS]
        print_row(str(size), *(f"{100 * share:.1f}" for share in shares))


def shows_equivalence(differences, margin):
    return not could_hide(differences, margin) and is_significant(equivalence_p(differences, margin, DEFAULT_TEST, 0))


def equivalence_and_power(differences, samples):
    """With the true difference as the margin, each claim of equivalence is false. As the gain, it should be found."""
    print_header("Collection", *(f"% falsely equivalent, {size} topics" for size in (25, 100)), "Needed", "% found")
    for name, own in differences.items():
        truth = abs(own.mean())
        wrong = [[shows_equivalence(one, truth) for one in RANDOM.choice(own, (samples, n))] for n in (25, 100)]
        needed = topics_needed(truth, detectable_difference(own), len(own))
        found = [is_significant(compare(one, 0, "t", 0).p_raw) for one in RANDOM.choice(own, (samples, needed))]
        print_row(name, *(f"{100 * np.mean(each):.1f}" for each in wrong), str(needed), f"{100 * np.mean(found):.0f}")


def main(folder, samples="500"):
    speed()
    differences = {
        name: met.score(Path(folder, name), "trunc:6", table="topics")["difference"].to_numpy() for name in COLLECTIONS
    }
    coverage(differences, int(samples))
    false_positives(differences, int(samples))
    equivalence_and_power(differences, int(samples))


if __name__ == "__main__":
    main(*sys.argv[1:])
