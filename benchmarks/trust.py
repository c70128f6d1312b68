"""Generate the table of docs/collect.md: do made topics put systems in the order that real ones do?

python benchmarks/trust.py ../shared/data/ir --write docs/collect.md
"""

import argparse
import sys
import warnings
from itertools import chain
from pathlib import Path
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
LIGHT = {"de": "germanLightStem", "en": "englishMinimalStem", "fi": "finnishLightStem", "ru": "russianLightStem"}
MADE = {"titles": "Titles", "first-words": "First words"}


def scores(folder: Path, lang: str) -> pd.Series:
    """MAP by system."""
    print(f"scoring {folder}", file=sys.stderr)
    specs = {spec: spec for spec in SYSTEMS}
    if lang != "ko":
        specs["snowball"] = f"snowball:{lang}"
    if lang in LIGHT:
        specs["light"] = f"lucene:standard | lowercase | {LIGHT[lang]}"
    return met.score(folder, *specs.items(), lang=lang, stopwords="none").set_index("system")["score"]


def compared(real: pd.Series, made: pd.Series) -> tuple[float, float, float]:
    """Kendall's tau, and what the pick loses to the best system on real topics: in points of gain, and in MAP."""
    loss = real.max() - real[made.idxmax()]
    return real.corr(made, method="kendall"), 100 * loss / real["none"], loss


def cells(tau: float, points: float, loss: float) -> list[str]:
    return [f"{tau:.2f}", f"{points:.1f}", f"{loss:.3f}"]


def table(data: Path, work: Path) -> str:
    found = {}
    for name, lang in (JUDGED | INDEXED).items():
        found[name] = pd.DataFrame({"real": scores(data / name, lang)})
        for topics_from in MADE:
            met.collect(data / name, work / name / topics_from, topics_from=topics_from, lang=lang)
            found[name][topics_from] = scores(work / name / topics_from, lang)
    rivals = {name: maps.drop("auto") for name, maps in found.items()}  # it would be nearly every pick
    rows = []
    for name, maps in rivals.items():
        best = maps["real"].idxmax()
        gains = " / ".join(f"{100 * (ratio - 1):+.0f}" for ratio in maps.loc[best] / maps.loc["none"])
        picks = ([f"`{maps[each].idxmax()}`", *cells(*compared(maps["real"], maps[each]))] for each in MADE)
        rows.append([name, f"`{best}`", gains, *chain(*picks)])
    for ending, sets in (("", rivals), (", with `auto`", found)):
        for label, names in (("judged", JUDGED), ("office-help", INDEXED)):
            figures = (pd.DataFrame(compared(sets[name]["real"], sets[name][each]) for name in names) for each in MADE)
            rows.append([f"Mean of {label}{ending}", "", "", *chain(*(["", *cells(*each.mean())] for each in figures))])
    made = ([f"{label} pick", "τ", "Loss, points", "Loss, MAP"] for label in MADE.values())
    return markdown(["Collection", "Best", "Its gains, %", *chain(*made)], *rows)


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
