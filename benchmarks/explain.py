"""Time `met explain` beside the plain way to the same figures: one `met score` per edit.

python benchmarks/explain.py COLLECTION SYSTEM...
"""

import argparse

from timing import MET, print_header, print_row, time_process

import met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collection")
    parser.add_argument("systems", nargs="+")
    args = parser.parse_args()
    time_process([*MET, "score", args.collection, "none"])  # fills the cache
    print_header("System", "explain (s)", "Peak GB", "Edits listed", "One score (s)", "Ratio, a score per edit")
    for system in args.systems:
        explained = time_process([*MET, "explain", args.collection, system])
        scored = time_process([*MET, "score", args.collection, system])
        edits = sum(len(met.explain(args.collection, system, table=name)) for name in ("merges", "missed"))
        ratio = edits * scored.seconds / explained.seconds
        print_row(system, explained.seconds, explained.peak_gb, edits, scored.seconds, ratio)


if __name__ == "__main__":
    main()
