"""What `met learn` gains on held-out topics, beside the simple stemmers, and what its corrections add to them.

python benchmarks/learning.py ../shared/data/ir --write docs/learn.md
"""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import fmean

from baselines import markdown, publish

import met
from met.analysers.registry import baselines
from met.collection.parts import UNREAD

MODELS = ["InL2", "LuceneBM25"]
DEVELOPED_ON = {"bn", "gu", "hi", "de", "el", "fi", "ko"}
BIBLE, HELP = ("bn", "gu", "hi", "mr", "or", "ta"), ("de", "el", "en", "fi", "ko", "ru", "tr")
OTHERS = {"vaswani": "en", "cranfield": "en", "cisi": "en", "cacm": "en", "xquad/de": "de", "xquad/tr": "tr"}


def measured(path: Path, language: str, out: Path) -> dict:
    """Each figure is a list, with a value for each model."""
    options = {"model": MODELS, "lang": language}
    simple = [spec for spec in baselines(language) if not spec.startswith(("ngram", "auto"))]
    written = [spec for spec in simple if spec.startswith(("light", "snowball"))]
    start = time.perf_counter()
    learnt = met.learn(path, out=out, against=written[-1] if written else None, **options)
    found = {"seconds": time.perf_counter() - start, "rules": learnt["rules"][0]}

    met.learn(path, out=out, lang=language, qrels=UNREAD)
    scores = met.score(path, ("documents", out), *simple, postings=False, **options)
    baseline = scores.groupby("model")["baseline"].first()[MODELS].to_numpy()
    gains = scores.pivot(index="system", columns="model", values="change")[MODELS]
    best = gains.drop("documents")[MODELS[0]].idxmax()
    found |= {"learnt": list(100 * (learnt["score"] / baseline - 1)), "documents": list(gains.loc["documents"])}
    found |= {"best": best, "simple": list(gains.loc[best])}
    if written:
        found |= {"written": list(gains.loc[written[-1]]), "against": learnt}
    print(path, found["learnt"], file=sys.stderr)
    return found | {"corrected": {spec: met.learn(path, out=out, from_=spec, **options) for spec in written}}


def gain(values: list[float]) -> str:
    return " / ".join(f"{value:+.1f}" for value in values)


def tested(rows) -> str:
    return " / ".join(f"{row.change:+.1f}" + ("\\*" if row.p < 0.05 else "") for row in rows.itertuples())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", type=Path, help="the page whose tables to replace")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    groups = {
        "Bible": {f"bible-headings/{code}": code for code in BIBLE},
        "help": {f"office-help/{code}": code for code in HELP},
        "others": OTHERS,
    }
    learnt, corrected = [], []
    with tempfile.TemporaryDirectory() as folder:
        for group, languages in groups.items():
            found = {
                name: measured(arguments.data / name, code, Path(folder) / "learnt.rules")
                for name, code in languages.items()
            }
            for name, each in found.items():
                name += " †" if group != "others" and languages[name] in DEVELOPED_ON else ""
                against = tested(each["against"]) if "against" in each else ""
                simple = f"{gain(each['simple'])} `{each['best']}`"
                sizes = [str(each["rules"]), f"{each['seconds']:.0f}"]
                learnt.append(
                    [
                        name,
                        gain(each["learnt"]),
                        gain(each["documents"]),
                        simple,
                        gain(each.get("written", [])),
                        against,
                        *sizes,
                    ]
                )
                corrected += (
                    [name, f"`{spec}`", tested(rows), str(rows["rules"][0])] for spec, rows in each["corrected"].items()
                )
            if group != "others":
                means = (
                    gain(list(map(fmean, zip(*(each[key] for each in found.values()), strict=True))))
                    for key in ("learnt", "documents", "simple")
                )
                learnt.append([f"**Mean, {group}**", *means, "", "", "", ""])
    headings = [
        "Collection",
        "`met learn`",
        "From documents alone",
        "Best simple stemmer",
        "Snowball or light",
        "`met learn` over that",
        "Rules",
        "Seconds",
    ]
    publish("learnt", markdown(headings, *learnt), arguments.write)
    publish("corrected", markdown(["Collection", "`--from`", "Gain over it", "Rules"], *corrected), arguments.write)


if __name__ == "__main__":
    main()
