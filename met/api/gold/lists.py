"""`met gold merge`, `silver` and `stats`: one list from several, and its figures."""

import polars as pl

from met._util.progress import note
from met.analysers.systems import SystemLike, load_systems
from met.api.command import Command
from met.api.gold.common import claim_gold, language_of, mapping_of, write_gold
from met.errors import MetError, one_of
from met.io.morphology.word_lists import read_word_counts, read_word_list
from met.io.source import Encodings, PathName, Source
from met.metrics.counts import count_columns
from met.metrics.full_form import level_names, mapped, read_gold
from met.report.tables import Result, Table
from met.studies.gold import merging
from met.studies.gold.merging import describe
from met.studies.outputs import run_systems, shared_level


@Command
def merge(
    *lists: PathName,
    out: PathName | None = None,
    words: PathName | None = None,
    conflicts: str = "undecided",
    mapping: PathName | None = None,
    level: str = "full",
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Merge gold of any format into one list. The tables are `summary` and `conflicts`."""
    if not lists:
        raise MetError("give at least one list to merge")
    policy, (level,) = one_of("way to settle conflicts", conflicts, merging.POLICIES), level_names([level])
    claim_gold(out)
    tags, language = mapping_of(mapping), language_of(lang)
    read = {str(path): read_gold(Source.of(path, "gold", encoding)) for path in lists}
    if words is not None:
        wanted = read_word_list(Source.of(words, "words", encoding))["word"]
        read = {name: each.filter(pl.col("word").is_in(wanted.implode())) for name, each in read.items()}
        found = pl.concat(each["word"] for each in read.values()).n_unique()
        if not found:
            raise MetError(f"none of the words of {words} is in the lists")
        if found < len(wanted):
            note(f"{len(wanted) - found:,} of the {len(wanted):,} words of {words} are in none of the lists")
    merged, disputes = merging.merge(read, tags, level, policy, language)
    merged = merging.cut_to(merged, level)
    summary = describe(merged, language)[0]
    counted = [summary.rows[0] | {"conflicts": len(disputes.rows)}]
    notes = ["--table conflicts lists them."] * bool(disputes.rows and disputes.on_request)
    summary = Table("summary", "Merged list", [*summary.columns, *count_columns("conflicts")], counted, notes)
    result = Result([summary, disputes], table)
    if out is not None:
        write_gold(merged, out)
    return result


@Command
def silver(
    *systems: SystemLike,
    k: int | None = None,
    out: PathName | None = None,
    text: PathName | None = None,
    mapping: PathName | None = None,
    level: str | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Result:
    """The analyses that at least `k` of the systems give; by default, all of them."""
    language = language_of(lang)
    claim_gold(out)
    named = load_systems(systems, encoding, language)
    least = len(named) if k is None else k
    if len(named) < 2 or not 1 <= least <= len(named):
        raise MetError(f"give two systems or more, and a k from 1 to their number, not {len(named)} and {least}")
    words = None if text is None else read_word_counts(Source.of(text, "words", encoding))
    outputs, _ = run_systems(named, words, language)
    (level,) = level_names([level or shared_level(outputs)])
    agreed, votes = merging.silver(outputs, mapping_of(mapping), level, least, language)
    if out is not None:
        write_gold(agreed, out)
    return Result([votes])


@Command
def stats(
    gold: PathName,
    *,
    mapping: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Describe gold of any format. The tables are `summary`, `ambiguity` and `pos`."""
    analyses = mapped(read_gold(Source.of(gold, "gold", encoding)), mapping_of(mapping))
    return Result(describe(analyses, language_of(lang)), table)
