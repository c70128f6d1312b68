"""The tables of the commands that list things: terms, analyses, analysers, problems, files and the cache."""

from collections.abc import Sequence
from importlib.util import find_spec

import polars as pl

from met._util.cache import CacheEntry, cache_root
from met.analysers import registry
from met.analysers.external.checking import ERRORS, WARNINGS
from met.analyses import Analyses
from met.errors import MetError
from met.io.morphology.held import IN_OWN_NOTATION
from met.io.morphology.submission import is_unwritable, submission_lines
from met.languages import language_name
from met.report.notes import NO_ONE_STEM
from met.report.phrases import worded
from met.report.tables import Column, FrameRows, Table
from met.results import Row

_PROBLEM_COLUMNS = [
    Column("line", "Line"),
    Column("severity", "Severity"),
    Column("problem", "Problem"),
    Column("word", "Word"),
    Column("detail", "Detail"),
]
_MOST_LANGUAGES = 6
_SPEC_ADVICE = (
    "Write parameters as in yass(threshold=1.2), and a chain as 'A >> B'. A file of analyses is a system too.",
    "A program's parameters come first: 'cmd(timeout=60):./stem --fast'.",
)
_STRENGTH = (
    Column("words_per_class", "Words per class", "number"),
    Column("index_compression", "Word types merged", "share"),
    Column("changed", "Changed", "share"),
    Column("characters_removed", "Characters removed", "number"),
    Column("hamming", "Hamming distance", "number", detail=1),
)


def strength_table(rows: Sequence[Row]) -> Table:
    """Rows of `strength`, each with its `system`, and perhaps its `collection`."""
    named = [key for key in ("collection", "system") if any(key in row for row in rows)]
    notes = ["Strength is not quality. A word's stem is its lemma, or else its first morpheme that is no tag."]
    if any(row["changed"] is None for row in rows):
        notes.append(f"n/a: {NO_ONE_STEM}.")
    return Table(
        "strength",
        "Stemmer strength",
        [*(Column(key, key.capitalize()) for key in named), *_STRENGTH],
        rows,
        notes,
    )


def analyses_table(analyses: Analyses, title: str) -> Table:
    """A row for each analysed word, which as a frame is a system.

    An analysis is text as a submission writes it. One that text cannot hold is a list of alternatives, each a list.
    """
    columns, frame = [Column("word", "Word"), Column("analysis", "Analysis")], analyses.frame
    if (unwritable := frame.filter(is_unwritable())).is_empty():
        return Table("analyses", title, columns, FrameRows(submission_lines(frame)), attrs={IN_OWN_NOTATION: True})
    as_lists = pl.col("id").is_in(unwritable["id"].implode())
    cells = dict(submission_lines(frame.filter(~as_lists)).iter_rows())
    cells |= frame.filter(as_lists).group_by("word").agg("morphemes").iter_rows()
    rows = [{"word": word, "analysis": cells[word]} for word in frame["word"].unique(maintain_order=True)]
    return Table("analyses", title, columns, rows, attrs={IN_OWN_NOTATION: True})


def problem_tables(problems: pl.DataFrame, summary: Row, top: int | None) -> list[Table]:
    return [_problem_table(problems, summary["submission"], top), _summary_table(summary)]


def _problem_table(problems: pl.DataFrame, source: str, top: int | None) -> Table:
    listed = problems
    if top is not None:
        listed = problems.filter((pl.col("severity") == "error") | (pl.int_range(pl.len()).over("problem") < top))
    hidden = problems.height - listed.height
    notes = [worded("{hidden:# more warning} {hidden:is/are} not listed.", hidden=hidden)] if hidden else []
    title, rows, advice = f"Problems of {source}", listed.to_dicts(), ["--format tsv lists all."] if hidden else []
    return Table("problems", title, _PROBLEM_COLUMNS, rows, notes if rows else ["None."], advice=advice)


def _summary_table(summary: Row) -> Table:
    columns = [Column("words", "Words", "count"), Column("analysed", "Analysed", "count")]
    columns += [Column("coverage", "Coverage", "share")]
    if summary["topic_coverage"] is not None:
        columns.append(Column("topic_coverage", "Of topic words", "share"))
    columns += [Column("errors", "Errors", "count"), Column("warnings", "Warnings", "count")]
    kinds = [f"{kind}: {count:,}" for kind in ERRORS + WARNINGS if (count := summary[kind.replace(" ", "_")])]
    notes = [f"Read as {summary['reading']}."] if summary["reading"] else []
    if kinds:
        notes.append("; ".join(kinds).capitalize() + ".")
    if summary["accepted"]:
        notes.append("Scoring accepts this file.")
    return Table("summary", "Summary", columns, [summary], notes)


def analyser_tables(code: str | None) -> list[Table]:
    """Of all analysers, or of those that suit a language."""
    deployed = {
        f"{name} chain" if name in registry.BUILT_IN else name: each for name, each in registry.DEPLOYED.items()
    }
    rows = [
        _analyser_row(name, entry)
        for name, entry in (registry.BUILT_IN | deployed | registry.plug_ins()).items()
        if code is None or (languages := registry.languages_of(entry)) is None or code in languages
    ]
    columns = [
        Column("spec", "Spec"),
        Column("summary", "What it does"),
        Column("languages_in_brief", "Languages"),
        Column("parameters", "Parameters"),
        Column("needs", "To install"),
    ]
    stands_for = f"baselines stands for {' '.join(registry.baselines(code))}"
    stands_for += f" in {language_name(code)}." if code else ", and the language's own stemmers (see --lang)."
    analysers = Table(
        "analysers",
        "Analysers",
        columns[: None if any(r["needs"] for r in rows) else -1],
        rows,
        advice=[stands_for, *_SPEC_ADVICE],
    )
    return [analysers, _suffix_lists()]


def _analyser_row(name: str, entry: registry.Entry) -> Row:
    summary, parameters = entry.summary, {}
    try:
        parameters = registry.parameters_of(registry.factory_of(entry))
    except MetError as error:  # one broken plug-in must not hide the rest
        summary += f". Broken: {error}"
    languages = registry.languages_of(entry) or ["depends" if entry.library and ":" in entry.usage else "any"]
    is_missing = entry.extra and entry.library and find_spec(entry.library) is None
    return {
        "name": name,
        "spec": entry.usage,
        "summary": summary,
        "languages": " ".join(languages),
        "languages_in_brief": " ".join(languages) if len(languages) <= _MOST_LANGUAGES else _in_brief(languages),
        "parameters": ", ".join(key if value is None else f"{key}={value}" for key, value in parameters.items()),
        "needs": f"met-eval[{entry.extra}]" if is_missing else "",
    }


def _in_brief(languages: Sequence[str]) -> str:
    shown = [code for code in (*registry.LIGHT_LANGUAGES, "en") if code in languages]
    return f"{' '.join(shown)} and {len(languages) - len(shown)} more"


def _suffix_lists() -> Table:
    from met.analysers.builtin.light import suffix_rules

    rows: list[Row] = [
        {"spec": f"light:{code}"} | {key: suffix_rules(code)[key] for key in ("source", "verified")}
        for code in registry.LIGHT_LANGUAGES
    ]
    columns = [Column("spec", "Spec"), Column("source", "Source"), Column("verified", "How far it is verified")]
    return Table("suffix-lists", "The light stemmers' lists", columns, rows, on_request=True)


def cache_table(entries: Sequence[CacheEntry], are_removed: bool) -> Table:
    from rich.filesize import decimal

    groups: dict[tuple[str, str], list[int]] = {}
    for entry in entries:
        groups.setdefault((entry.kind, entry.label), []).append(entry.size)
    rows: list[Row] = [
        {"kind": name, "label": label, "entries": len(sizes), "bytes": sum(sizes), "size": decimal(sum(sizes))}
        for (name, label), sizes in sorted(groups.items())
    ]
    columns = [
        Column("kind", "Kind"),
        Column("label", "Of"),
        Column("entries", "Entries", "count"),
        Column("size", "Size", "count"),
    ]
    title = f"{'Removed from the' if are_removed else 'The'} cache in {cache_root()}"
    return Table("entries", title, columns, rows, [f"In all: {decimal(sum(entry.size for entry in entries))}."])
