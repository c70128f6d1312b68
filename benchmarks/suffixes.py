"""Do the suffix pairs that `met explain` offers on half the topics gain on the other half?

python benchmarks/suffixes.py COLLECTION SYSTEM...

COLLECTION is a folder with a qrels.txt. The rows that gain are applied together, each as a rule for the whole term
list: of two words that differ by the pair, the rarer gets a term of its own, or the other's term.
"""

import argparse
import random
import tempfile
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet
from timing import print_header, print_row

import met


def halves(qrels: Path, seed: int, folder: Path) -> list[Path]:
    """Topics that share a relevant document stay together."""
    judgments = [line.split() for line in qrels.read_text(encoding="utf-8").splitlines()]
    groups, first = DisjointSet(topic for topic, *_ in judgments), dict[str, str]()
    for topic, _, document, grade in judgments:
        if int(grade) > 0:
            groups.merge(topic, first.setdefault(document, topic))
    subsets = groups.subsets()
    chosen = set().union(*random.Random(seed).sample(subsets, len(subsets) // 2))
    for half in (0, 1):
        lines = (" ".join(each) + "\n" for each in judgments if (each[0] in chosen) == half)
        (folder / f"{half}.txt").write_text("".join(lines), encoding="utf-8")
    return [folder / "0.txt", folder / "1.txt"]


def with_rules(terms: dict[str, str], counts: dict[str, int], pairs: list[list[str]], part: bool) -> dict[str, str]:
    edited = dict(terms)
    for suffix, other_suffix in pairs:
        for word in terms:
            stem = word.removesuffix(suffix)
            if word.endswith(suffix) and len(stem) >= 2 and stem + other_suffix in terms:
                rare, common = sorted((word, stem + other_suffix), key=lambda each: (counts[each], each))
                if (terms[rare] == terms[common]) == part:
                    edited[rare] = rare + "_" if part else terms[common]
    return edited


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("systems", nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    counts = dict(met.terms(args.collection, counts=True)[["word", "count"]].values)
    print_header("System", "Half", "Table", "Rows", "% on that half", "% on the other", "p")
    with tempfile.TemporaryDirectory() as folder:
        qrels = halves(args.collection / "qrels.txt", args.seed, Path(folder))
        for system in args.systems:
            terms = dict(met.analyse(args.collection, system)[["word", "analysis"]].values)
            for half in (0, 1):
                tables = met.explain.tables(args.collection, system, qrels=qrels[half])
                for name in ("merge-suffixes", "missed-suffixes"):
                    if (rows := tables[name].query("map_change > 0")).empty:
                        continue
                    pairs = rows[["suffix", "partner_suffix"]].values.tolist()
                    edited = with_rules(terms, counts, pairs, part=name == "merge-suffixes")
                    seen, fresh = (
                        met.score(args.collection, edited, against=terms, qrels=qrels[at]).iloc[0]
                        for at in (half, 1 - half)
                    )
                    print_row(system, half, name, len(rows), seen["change"], fresh["change"], fresh["p"])


if __name__ == "__main__":
    main()
