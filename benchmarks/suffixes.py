"""Do the suffix pairs that `met explain` offers on half the topics gain on the other half?

python benchmarks/suffixes.py COLLECTION SYSTEM...

The rows that gain are applied together, each as a rule for the whole term list: of two
words that differ by the pair, the rarer gets a term of its own, or the other's term.
"""

import argparse
from pathlib import Path

from timing import print_header, print_row

import met
from met.options import HALVES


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
    args = parser.parse_args()
    counts = dict(met.terms(args.collection, counts=True)[["word", "count"]].values)
    print_header("System", "Half", "Table", "Rows", "% on that half", "% on the other", "p")
    for system in args.systems:
        terms = dict(met.analyse(args.collection, system)[["word", "analysis"]].values)
        for halves in (HALVES, HALVES[::-1]):
            tables = met.explain.tables(args.collection, system, split=halves[0])
            for name in ("merge-suffixes", "missed-suffixes"):
                if (rows := tables[name].query("map_change > 0")).empty:
                    continue
                pairs = rows[["suffix", "partner_suffix"]].values.tolist()
                edited = with_rules(terms, counts, pairs, part=name == "merge-suffixes")
                seen, fresh = (met.score(args.collection, edited, against=terms, split=half).iloc[0] for half in halves)
                print_row(system, halves[0], name, len(rows), seen["change"], fresh["change"], fresh["p"])


if __name__ == "__main__":
    main()
