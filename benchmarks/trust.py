"""Generate the table of docs/collect.md: do made topics put systems in the order that real ones do?

python benchmarks/trust.py ../shared/data/ir --write docs/collect.md
"""

import argparse
import sys
import warnings
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pandas as pd
from baselines import markdown, publish

import met

JUDGED = {"cranfield": "en", "cisi": "en", "cacm": "en"}
INDEXED = {f"office-help/{code}": code for code in ("de", "el", "en", "fi", "ko", "ru", "tr")}
SYSTEMS = (
    "none", "trunc:3", "trunc:4", "trunc:5", "trunc:6", "trunc:7", "trunc:8", "ngram:3", "ngram:4", "ngram:5",
    "yass", "yass(distance=d1)", "gras", "auto",
)  # fmt: skip
MADE = ("titles", "first-words")


def scores(folder: Path, lang: str) -> pd.Series:
    """MAP by system."""
    print(f"scoring {folder}", file=sys.stderr)
    specs = [*SYSTEMS, *([] if lang == "ko" else [f"snowball:{lang}"])]
    rows = met.score(folder, *((spec, spec) for spec in specs), lang=lang, stopwords="none")
    return rows.set_index("system")["score"]


def compared(real: pd.Series, made: pd.Series) -> tuple[float, float, float]:
    """Kendall's tau, and what the pick loses to the best system on real topics: in points of gain, and in MAP."""
    loss = real.max() - real[made.idxmax()]
    return real.corr(made, method="kendall"), 100 * loss / real["none"], loss


def cells(tau: float, points: float, loss: float) -> list[str]:
    return [f"{tau:.2f}", f"{points:.1f}", f"{loss:.3f}"]


def table(data: Path, work: Path) -> str:
    rows, figures = [], {}
    for name, lang in (JUDGED | INDEXED).items():
        real = scores(data / name, lang)
        row = [name, f"`{real.idxmax()}`", f"{100 * (real.max() / real['none'] - 1):+.1f}"]
        for topics_from in MADE:
            folder = work / name / topics_from
            met.collect(data / name, folder, topics_from=topics_from, lang=lang)
            made = scores(folder, lang)
            print(pd.DataFrame({"real": real, topics_from: made}).T.round(4).to_csv(), file=sys.stderr)
            figures[name, topics_from] = compared(real, made)
            row += [f"`{made.idxmax()}`", *cells(*figures[name, topics_from])]
        rows.append(row)
    for label, names in (("Mean, judged", JUDGED), ("Mean, office-help", INDEXED)):
        means = (map(mean, zip(*(figures[name, each] for name in names), strict=True)) for each in MADE)
        rows.append([label, "", "", *(cell for each in means for cell in ("", *cells(*each)))])
    made_columns = (each for label in ("Titles", "First words") for each in (f"{label} pick", "τ", "Points", "MAP"))
    return markdown(["Collection", "Best", "Its gain, %", *made_columns], *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds cranfield, cisi, cacm and office-help")
    parser.add_argument("--write", type=Path, help="the page whose marked table to replace")
    args = parser.parse_args()
    warnings.simplefilter("ignore", met.MetWarning)
    with TemporaryDirectory() as work:
        publish("trust", table(args.data, Path(work)), args.write)


if __name__ == "__main__":
    main()
