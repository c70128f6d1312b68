"""Generate the tables of docs/baselines.md: every built-in on six languages, and `auto` on other collections.

python benchmarks/baselines.py ../shared/data/ir --write docs/baselines.md
"""

import argparse
import re
import sys
from pathlib import Path
from statistics import mean

from met import score
from met.errors import MetError
from met.languages import language_name
from met.report.tables import Column, cell_text
from met.results import Row
from met.statistics.significance import is_significant

DEVELOPMENT, HELD_OUT = ("bn", "gu", "hi"), ("mr", "or", "ta")
LANGUAGES = DEVELOPMENT + HELD_OUT
# Each row's spec for each language that it serves.
SYSTEMS = {
    spec: dict.fromkeys(LANGUAGES, spec)
    for spec in (
        "auto", "trunc:3", "trunc:4", "trunc:5", "trunc:6", "ngram:3", "ngram:4", "ngram:5", "yass",
        "yass(distance=d1)", "yass(distance=d2)", "yass(distance=d4)", "gras", "morfessor",
        "hf:FacebookAI/xlm-roberta-base", "normalise:indic",
    )
} | {
    f"{name}:LANG": {code: f"{name}:{code}" for code in codes}
    for name, codes in {
        "light": LANGUAGES, "lucene": ("bn", "hi"), "normalise": ("bn", "hi"), "snowball": ("hi", "ta"),
        "simplemma": ("hi",),
    }.items()
} | {"hunspell:hi_IN": {"hi": "hunspell:hi_IN"}}  # fmt: skip
# A folder, and the parts that its file names do not tell.
OTHERS = {
    "xquad/hi": {}, "xquad/en": {}, "xquad/de": {}, "xquad/tr": {},
    "vaswani": {"docs": "doc-text.trec.gz", "topics": "query-text.trec", "qrels": "qrels"},
    "cranfield": {"docs": "cran.all.1400.gz", "topics": "cran.qry", "qrels": "cranqrel"},
    "cisi": {"docs": "CISI.ALL.gz", "topics": "CISI.QRY", "qrels": "CISI.REL"},
    "cacm": {"docs": "cacm.all.gz", "topics": "query.text", "qrels": "qrels.text"},
}  # fmt: skip
NOT_ENGLISH = {"xquad/hi": "hi", "xquad/de": "de", "xquad/tr": "tr"}
OFFICE_HELP, MODELS = ("de", "el", "ko", "en", "fi", "ru", "tr"), ("InL2", "LuceneBM25")
FURTHER_CUTS = ("trunc:2", "trunc:3", "trunc:6", "ngram:2", "ngram:5")  # those that `baselines` leaves out


def scored(folder: Path, lang: str, specs: dict[str, str], **parts: Path) -> dict[str, Row]:
    print(f"scoring {folder}", file=sys.stderr)
    rows = score.result(folder, *specs.items(), lang=lang, stopwords="none", **parts).main.rows
    return {row["system"]: row for row in rows}


def gain(row: Row | None) -> str:
    return f"{row['change']:+.1f}" + "\\*" * is_significant(row["p"]) if row else ""


def cost(postings_ratio: float) -> str:
    return f"{postings_ratio:.1f}x"


def markdown(*rows: list[str]) -> str:
    rule = ["---", *["---:"] * (len(rows[0]) - 1)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (rows[0], rule, *rows[1:]))


def six_languages(data: Path) -> str:
    bibles = data / "bible-headings"
    results = {
        code: scored(bibles / code, code, {name: by[code] for name, by in SYSTEMS.items() if code in by})
        for code in LANGUAGES
    }

    def mean_gain(name: str, codes: tuple[str, ...]) -> float | None:
        return mean(results[code][name]["change"] for code in codes) if set(codes) <= set(SYSTEMS[name]) else None

    def costs(name: str) -> list[str]:
        groups = (*((code,) for code in LANGUAGES), DEVELOPMENT, HELD_OUT, LANGUAGES)
        ratios = (mean(results[code][name]["postings_ratio"] for code in codes) for codes in groups)
        return [f"Postings of `{name}`", *map(cost, ratios)]

    def cells(name: str) -> list[str]:
        means = (mean_gain(name, codes) for codes in (DEVELOPMENT, HELD_OUT, LANGUAGES))
        gains = (gain(results[code].get(name)) for code in LANGUAGES)
        return [f"`{name}`", *gains, *("" if value is None else f"{value:+.1f}" for value in means)]

    ranked = sorted(SYSTEMS, key=lambda name: (len(SYSTEMS[name]) < len(LANGUAGES), -(mean_gain(name, LANGUAGES) or 0)))
    rows = list(map(cells, ranked))
    rows.insert(ranked.index("auto") + 1, costs("auto"))
    return markdown(
        ["System", *map(language_name, LANGUAGES), "Mean of bn, gu, hi", "Mean of mr, or, ta", "Mean of all"],
        ["MAP without stemming", *(f"{results[code]['auto']['baseline']:.4f}" for code in LANGUAGES), "", "", ""],
        *rows,
    )


def other_collections(data: Path) -> str:
    rows = []
    for name, files in OTHERS.items():
        lang = NOT_ENGLISH.get(name, "en")
        specs = {spec: spec for spec in ("auto", "trunc:4", "ngram:3")} | {"snowball": f"snowball:{lang}"}
        found = scored(data / name, lang, specs, **{part: data / name / file for part, file in files.items()})
        auto, *others = found.values()
        about = [name, f"{auto['topics']:,}", f"{auto['baseline']:.4f}"]
        p = cell_text(auto, Column("p_raw", "p", "p"))
        rows.append([*about, gain(auto), cost(auto["postings_ratio"]), *map(gain, others), p])
    first, *rest = (f"`{spec}`" for spec in specs)
    return markdown(
        ["Collection", "Topics", "MAP without stemming", first, "Its postings", *rest, "p of `auto`"], *rows
    )


def office_help(data: Path) -> str:
    rows = []
    for code in OFFICE_HELP:
        folder = data / "office-help" / code
        print(f"scoring {folder}", file=sys.stderr)
        found = score.result(folder, "baselines", *FURTHER_CUTS, model=MODELS, lang=code, stopwords="none").main.rows
        for model in MODELS:
            by_system = {row["system"]: row for row in found if row["model"] == model}
            auto = by_system.pop("auto")
            best = max(by_system.values(), key=lambda row: row["score"])
            own, theirs = ([gain(row), cost(row["postings_ratio"])] for row in (auto, best))
            rows.append([language_name(code), model, f"{auto['baseline']:.4f}", *own, f"`{best['system']}`", *theirs])
    about = ["Language", "Model", "MAP without stemming"]
    return markdown([*about, "`auto`", "Its postings", "Best other baseline", "Its gain", "Its postings"], *rows)


TABLES = {"six-languages": six_languages, "office-help": office_help, "other-collections": other_collections}


def publish(name: str, table: str, file: Path | None) -> None:
    """Print the table, and put it in its marked place on a page."""
    print(table)
    if file:
        page = file.read_text(encoding="utf-8")
        marked = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if not marked:
            raise MetError(f"{file} has no place marked for {name}")
        file.write_text(f"{page[: marked.start(1)]}\n{table}\n{page[marked.end(1) :]}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds bible-headings, xquad and the others")
    parser.add_argument("--write", type=Path, help="the page whose marked tables to replace")
    parser.add_argument("--only", choices=TABLES)
    args = parser.parse_args()
    for name in [args.only] if args.only else TABLES:
        publish(name, TABLES[name](args.data), args.write)


if __name__ == "__main__":
    main()
