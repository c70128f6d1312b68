"""`met morph --metric analyses`: precision and recall over each word's set of analyses.

An analysis is a true positive if gold has it, a false positive if gold does not, and a false negative if only gold
has it. A non-word left unanalysed is a true negative. Letter case and the order of features do not matter.
"""

from collections import defaultdict
from collections.abc import Sequence
from os import PathLike

import polars as pl

from met.analysers.systems import System
from met.analyses import Lexicon, analysed_among
from met.digest import digest, short, signature
from met.errors import MetError, examples, one_of
from met.formats.analysis_files import detect_format, loaded
from met.formats.gold_list import MISS, POSSIBLE, UNDECIDED
from met.formats.source import Source
from met.linguistic.full_analysers import tables
from met.linguistic.full_analysers.comparison import CELLS, Comparison, superfluous
from met.linguistic.full_analysers.full_form import (
    default_level,
    full_form,
    keyed,
    level_names,
    mapped,
    read_gold,
)
from met.linguistic.full_analysers.tagsets import TagUse, are_foreign, tag_rows, uncovered_table
from met.linguistic.stems import NO_ONE_STEM, gives_stems
from met.linguistic.tag_mapping import TagMapping, load_mappings, shipped_mappings
from met.notes import note
from met.tables import Row, Table

METRIC = "analyses"
_TREEBANK_NOTE = "A treebank holds only the analyses that occur in its text, so precision here is a lower bound."


def score_analysis_sets(
    gold: Source,
    systems: list[System],
    *,
    levels: Sequence[str] = (),
    mappings: Sequence[str | PathLike[str] | TagMapping] = (),
    cell: str | None = None,
    gold_format: str | None = None,
    language: str | None = None,
    words: Lexicon | None = None,
) -> list[Table]:
    """The tables `analyses` (a row per system, mapping and level), `pos`, `golden`, `superfluous` and `uncovered`.

    `cell` names a count, perhaps with a part of speech (`fp`, `fn:NOUN`, `more`), and adds the table `words`.
    Systems that are no files are given `words` with the gold words, to learn from.
    """
    count, _, pos = (cell or "").partition(":")
    count = one_of("cell", count.strip().replace("-", "_").replace(" ", "_"), CELLS) if cell else ""
    by_name, chosen_levels, gold = load_mappings(mappings), level_names(levels), loaded(gold)
    reference = _judged(read_gold(gold, gold_format), gold)
    lexicon = Lexicon.of(reference["word"].unique(maintain_order=True), language)
    analysed = [analysed_among(each.analyse, lexicon, None if each.source else words) for each in systems]
    stemless = [system.name for system, each in zip(systems, analysed, strict=True) if not gives_stems(each)]
    outputs = list(map(full_form, analysed))
    chosen_levels = chosen_levels or [default_level([reference, *outputs], with_mapping=bool(mappings))]
    sides = {
        (name, level): _Side(keyed(under_mapping, level, language), level, str(gold))
        for name, mapping in by_name.items()
        for under_mapping in [mapped(reference, mapping)]
        for level in chosen_levels
    }
    rows: dict[str, list[Row]] = defaultdict(list)
    for system, given in zip(systems, outputs, strict=True):
        in_full = keyed(given, "full", language)
        repeats = superfluous(in_full)
        rows["superfluous"] += repeats.select(pl.lit(system.name).alias("system"), pl.all()).to_dicts()
        for name, mapping in by_name.items():
            under_mapping = mapped(given, mapping)
            for level in chosen_levels:
                with_keys = in_full if (mapping, level) == (None, "full") else keyed(under_mapping, level, language)
                wanted, side = sides[name, level], _Side(with_keys, level, system.name)
                comparison, strange = _compare(wanted, side, mapping)
                keys = {"system": system.name, "mapping": name, "level": level}
                scores = comparison.scores() | {"superfluous": repeats.height}
                signature = _signature(wanted, side, mapping)
                is_undefined = level.startswith("lemma") and system.name in stemless
                if is_undefined:
                    scores = dict.fromkeys(scores) | {"words": scores["words"]}
                rows["scores"].append({"system": system.name, "metric": METRIC} | scores | keys | signature)
                if is_undefined:
                    continue
                rows["pos"] += [keys | row for row in comparison.scores_by_pos()]
                rows["golden"].append(keys | comparison.golden_list())
                rows["uncovered"] += strange
                if count:
                    rows["words"] += [keys | row for row in comparison.words_behind(count, pos.strip()).to_dicts()]
    if pos:
        one_of("part of speech in --cell", pos, sorted({row["pos"] for row in rows["pos"]}))
    notes = [_TREEBANK_NOTE] if (gold_format or detect_format(gold)) == "conllu" else []
    if stemless and any(level.startswith("lemma") for level in chosen_levels):
        notes.append(f"Lemmas are undefined for {', '.join(stemless)}: {NO_ONE_STEM}.")
    return [
        tables.scores_table(rows["scores"], notes),
        tables.pos_table(rows["pos"]),
        tables.golden_table(rows["golden"]),
        tables.superfluous_table(rows["superfluous"]),
        uncovered_table(rows["uncovered"]),
        *([tables.words_table(rows["words"], cell)] if cell else []),
    ]


class _Side:
    """The gold or a system, keyed at one level."""

    def __init__(self, analyses: pl.DataFrame, level: str, name: str) -> None:
        self.name, self.level = name, level
        self.analyses = analyses
        self.tags = TagUse.of(analyses.drop_nulls("structure"), level)
        self.digest = short(digest(self.analyses.select("word", "key", "verdict")))


def _judged(gold: pl.DataFrame, file: Source) -> pl.DataFrame:
    """The gold without the words that it says are words, or may be, but gives no analysis for."""
    verdict = pl.col("verdict")
    unsettled = gold.filter(pl.col("structure").is_null() & verdict.is_in([MISS, UNDECIDED]))["word"].unique()
    if len(unsettled):
        note(f"{file}: {len(unsettled):,} words are undecided or lack their analysis, and are left out")
        gold = gold.filter(~pl.col("word").is_in(unsettled.implode()))
    if not (gold["verdict"] == POSSIBLE).any():
        raise MetError(f"{file} holds no possible analysis to score against")
    return gold


def _compare(gold: _Side, system: _Side, mapping: TagMapping | None) -> tuple[Comparison, list[Row]]:
    if are_foreign(gold.tags, system.tags):
        raise MetError(_foreign_message(gold, system, mapping))
    rows: list[Row] = []
    set_aside = gold.analyses["word"].clear()
    for side, other in ((system, gold), (gold, system)):
        strange = side.tags.strange_to(other.tags, mapping) if other.tags.total else side.tags.counts.clear()
        rows += tag_rows(strange, mapping=mapping and mapping.name, source=side.name)
        if mapping:
            set_aside = pl.concat([set_aside, side.tags.words_with(strange)]).unique()
    if mapping and len(set_aside):
        note(
            f"{system.name}: {len(set_aside):,} words are set aside, since {mapping.name} does not cover "
            f"{examples(row['tag'] for row in rows)}. See --table uncovered"
        )
    return Comparison(gold.analyses, system.analyses, gold.level, set_aside), rows


def _foreign_message(gold: _Side, system: _Side, mapping: TagMapping | None) -> str:
    if untagged := next((side for side in (gold, system) if not side.tags.total), None):
        return f"{untagged.name} has no tags to compare at the level {gold.level}. Try --level lemma-only"
    return (
        f"{system.name} has tags such as {examples(system.tags.counts['tag'])}, but {gold.name} has "
        f"{examples(gold.tags.counts['tag'])}{f', even under {mapping.name}' if mapping else ''}. Bring them together "
        f"with --mapping: a TOML file, or one of {', '.join(shipped_mappings())}"
    )


def _signature(gold: _Side, system: _Side, mapping: TagMapping | None) -> Row:
    settings = {"metric": METRIC, "level": gold.level, "mapping": short(mapping.digest) if mapping else "none"}
    return {"signature": signature({"gold": gold.digest, "system": system.digest} | settings)}
