"""`met morph --metric analyses`: precision and recall over each word's set of analyses.

An analysis is a true positive if gold has it, a false positive if gold does not, and a false negative if only gold
has it. A non-word left unanalysed is a true negative. Letter case and the order of features do not matter.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from met._util.digest import digest, short, signature
from met.analyses import Analyses, Lexicon
from met.diagnostics import about, diagnose
from met.errors import MetError, examples, one_of
from met.io.morphology.gold_list import MISS, NON_WORD, POSSIBLE, UNDECIDED
from met.metrics.full_form import NO_POS, default_level, full_form, full_gold, keyed, mapped, spelt_out
from met.metrics.gold import GoldFile
from met.metrics.levels import LEVELS
from met.metrics.metric import from_counts
from met.metrics.tag_mapping import TagMapping, shipped_mappings
from met.metrics.tagsets import TagUse, are_foreign, tag_rows
from met.results import Row

ANALYSIS_SETS = "analyses"


_ANALYSED, _KNOWN = pl.col("given") > 0, pl.col("wanted") > 0
_FORMS = _ANALYSED & _KNOWN
# A word with one analysis, as a number that is quick to compare. Among two million, the odds of a clash are 1e-7.
_CLAIM = pl.struct("word", "key").hash()
# Cells that count analyses, by their outcome.
OUTCOMES = ("tp", "fp", "fn", "undecided")
# Cells that count words.
WORD_CELLS = {
    "tn": (pl.col("non_word") > 0) & ~_ANALYSED,
    "forms": _FORMS,
    "unanalysed": _KNOWN & ~_ANALYSED,
    "equal_forms": _FORMS & (pl.col("tp") == pl.col("given")) & (pl.col("tp") == pl.col("wanted")),
    "different_number": _FORMS & (pl.col("given") != pl.col("wanted")),
    "more": _FORMS & (pl.col("given") > pl.col("wanted")),
    "fewer": _FORMS & (pl.col("given") < pl.col("wanted")),
    "different_pos": _FORMS & pl.col("pos_differs"),
}
CELLS = (*OUTCOMES, *WORD_CELLS, "analyses", "equal_analyses", "set_aside")


@dataclass(frozen=True)
class SetComparison:
    """`gold` and `system` are keyed at `level`. The words in `set_aside` are in no count but their own."""

    gold: pl.DataFrame
    system: pl.DataFrame
    level: str
    set_aside: pl.Series

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """`word`, `key`, `pos` and `outcome` for each analysis that gold accepts or the system gives."""
        gold, system = (
            self._scored(side).select("word", "key", "pos", "verdict").drop_nulls("key")
            for side in (self.gold, self.system)
        )
        gold = pl.concat(gold.filter(verdict=verdict) for verdict in (POSSIBLE, UNDECIDED))
        gold, system = (
            side.select("word", "key", pl.col("pos").fill_null(NO_POS), "verdict", claim=_CLAIM)
            .filter(pl.col("claim").is_first_distinct())
            for side in (gold, system)
        )  # fmt: skip
        is_given = pl.col("claim").is_in(system["claim"].implode())
        accepted = pl.when(is_given).then(pl.lit("tp")).otherwise(pl.lit("fn"))
        outcome = pl.when(pl.col("verdict") == POSSIBLE).then(accepted).when(is_given).then(pl.lit("undecided"))
        false = system.filter(~pl.col("claim").is_in(gold["claim"].implode())).with_columns(outcome=pl.lit("fp"))
        if not LEVELS[self.level].pos:  # the system's part of speech is not judged, so the word's in gold stands
            first = gold.filter(pl.col("word").is_first_distinct())
            false = false.with_columns(pos=pl.col("word").replace_strict(first["word"], first["pos"], default=NO_POS))
        return pl.concat([gold.with_columns(outcome=outcome).drop_nulls("outcome"), false]).drop("verdict", "claim")

    @cached_property
    def words(self) -> pl.DataFrame:
        """Per gold word, its count of each outcome and what WORD_CELLS need."""
        gold = self._scored(self.gold)
        words = gold.select(pl.col("word").unique(maintain_order=True))
        counts = {name: _counts(words, self.outcomes.filter(outcome=name)) for name in OUTCOMES}
        undecided = self.outcomes.filter(outcome="undecided")
        decided = self.system.join(undecided, on=["word", "key"], how="anti") if undecided.height else self.system
        pos = pl.col("pos").fill_null(NO_POS).str.to_lowercase()
        classes = pl.concat(
            side.select("word", claim=pl.struct("word", pos).hash()).filter(pl.col("claim").is_first_distinct())
            for side in (self._accepted, decided)
        )
        return words.with_columns(**counts, non_word=_counts(words, gold.filter(verdict=NON_WORD))).with_columns(
            given=pl.col("tp") + pl.col("fp"),
            wanted=pl.col("tp") + pl.col("fn"),
            pos_differs=pl.col("word").is_in(classes.filter(pl.col("claim").is_unique())["word"].implode()),
        )

    def scores(self) -> Row:
        totals = self.words.select(pl.col(OUTCOMES).sum(), tn=WORD_CELLS["tn"].sum()).row(0, named=True)
        return _with_scores(totals) | {"words": self.words.height, "set_aside": len(self.set_aside)}

    def scores_by_pos(self) -> list[Row]:
        """Spellings of a part of speech that differ in case share a row, under the gold's."""
        counts = self.outcomes.group_by("pos", maintain_order=True).agg(
            (pl.col("outcome") == name).sum().alias(name) for name in OUTCOMES
        )
        folded = pl.col("pos").str.to_lowercase().alias("folded")
        counts = counts.group_by(folded).agg(pl.col("pos").first(), pl.col(OUTCOMES).sum()).drop("folded")
        return [{"pos": row.pop("pos")} | _with_scores(row) for row in counts.sort("pos").iter_rows(named=True)]

    def golden_list(self) -> Row:
        counted = {name: rule.sum() for name, rule in WORD_CELLS.items() if name != "tn"}
        summed = {"analyses": pl.col("given").filter(_FORMS).sum(), "equal_analyses": pl.col("tp").sum()}
        return self.words.select(**counted, **summed).row(0, named=True)

    def words_behind(self, cell: str, pos: str | None) -> pl.DataFrame:
        """`word`, `outcome` and `analysis`: those that a cell counts, or all of the words that it counts."""
        behind = self.outcomes.filter(pl.col("pos").str.to_lowercase() == pos.lower()) if pos else self.outcomes
        if cell in OUTCOMES or cell == "equal_analyses":
            behind = behind.filter(outcome=cell if cell in OUTCOMES else "tp")
        elif cell == "analyses":
            behind = behind.filter(pl.col("outcome").is_in(["tp", "fp"]))
            behind = behind.join(self.words.filter(_FORMS), on="word", how="semi")
        else:
            words = self.set_aside.to_frame("word") if cell == "set_aside" else self.words.filter(WORD_CELLS[cell])
            behind = words.select("word").join(behind, on="word", how="inner" if pos else "left")
        texts = pl.concat(
            side.join(behind, on=["word", "key"], how="semi").select("word", "key", analysis=spelt_out(self.level))
            for side in (self.gold, self.system)
        ).unique(["word", "key"], keep="first", maintain_order=True)
        listed = behind.join(texts, on=["word", "key"], how="left").select("word", "outcome", "analysis")
        return listed.sort("word", "outcome", "analysis")

    @property
    def _accepted(self) -> pl.DataFrame:
        return self.gold.filter(verdict=POSSIBLE)

    def _scored(self, side: pl.DataFrame) -> pl.DataFrame:
        return side.filter(~pl.col("word").is_in(self.set_aside.implode())) if len(self.set_aside) else side


@dataclass(frozen=True)
class GoldSets:
    """The judged words of a gold file, non-words too, in full form."""

    name: str
    analyses: pl.DataFrame
    lexicon: Lexicon

    @classmethod
    def of(cls, file: GoldFile, language: str | None) -> GoldSets:
        entries = file.entries if file.lines is None else file.entries.drop_nulls("morphemes")
        analyses = _judged(full_gold(entries), file.name)
        if file.format == "conllu":
            with about(metric=ANALYSIS_SETS):
                diagnose("treebank-gold")
        return cls(file.name, analyses, Lexicon.of(analyses["word"].unique(maintain_order=True), language))


def cell_name(given: str) -> str:
    """A count, perhaps with a part of speech: `fp`, `fn:NOUN`, `more`."""
    count, colon, pos = given.partition(":")
    return one_of("cell", count.strip().replace("-", "_").replace(" ", "_"), CELLS) + colon + pos.strip()


def score_analysis_sets(
    gold: GoldSets,
    systems: Mapping[str, Analyses],
    levels: Sequence[str] = (),
    mappings: Mapping[str | None, TagMapping | None] | None = None,
    cell: str | None = None,
) -> dict[str, list[Row]]:
    """`scores` has a row for each system, mapping and level. The details are `pos`, `golden`, `superfluous`,
    `uncovered`, and the `words` behind a `cell`.
    """
    count, _, pos = (cell or "").partition(":")
    mappings, language = mappings or {None: None}, gold.lexicon.language
    outputs = {system: full_form(analyses.frame) for system, analyses in systems.items()}
    levels = levels or [default_level([gold.analyses, *outputs.values()], with_mapping=None not in mappings)]
    sides = {
        (name, level): _Side(keyed(under_mapping, level, language), level, gold.name)
        for name, mapping in mappings.items()
        for under_mapping in [mapped(gold.analyses, mapping)]
        for level in levels
    }
    rows: dict[str, list[Row]] = defaultdict(list, {"words": []} if count else {})
    for system, given in outputs.items():
        in_full = keyed(given, "full", language)
        repeats = superfluous(in_full)
        rows["superfluous"] += repeats.select(pl.lit(system).alias("system"), pl.all()).to_dicts()
        for name, mapping in mappings.items():
            under_mapping = mapped(given, mapping)
            for level in levels:
                with_keys = in_full if (mapping, level) == (None, "full") else keyed(under_mapping, level, language)
                wanted, side = sides[name, level], _Side(with_keys, level, system)
                with about(system=system, metric=ANALYSIS_SETS, level=level):
                    comparison, strange = _compare(wanted, side, mapping)
                    scores = comparison.scores() | {"superfluous": repeats.height}
                    if is_undefined := LEVELS[level].stem == "lemma" and not systems[system].gives_stems():
                        diagnose("no-one-stem")
                        scores = dict.fromkeys(scores) | {"words": scores["words"]}
                keys = {"system": system, "mapping": name, "level": level}
                signed = _signature(wanted, side, mapping)
                rows["scores"].append({"system": system, "metric": ANALYSIS_SETS} | scores | keys | signed)
                if is_undefined:
                    continue
                rows["pos"] += [keys | row for row in comparison.scores_by_pos()]
                rows["golden"].append(keys | comparison.golden_list())
                rows["uncovered"] += strange
                if count:
                    rows["words"] += [keys | row for row in comparison.words_behind(count, pos).to_dicts()]
    if pos:
        one_of("part of speech in --cell", pos, sorted({row["pos"] for row in rows["pos"]}))
    return rows


class _Side:
    """The gold or a system, keyed at one level."""

    def __init__(self, analyses: pl.DataFrame, level: str, name: str) -> None:
        self.name, self.level = name, level
        self.analyses = analyses
        self.tags = TagUse.of(analyses.drop_nulls("structure"), level)
        self.digest = short(digest(self.analyses.select("word", "key", "verdict")))


def _judged(gold: pl.DataFrame, file: str) -> pl.DataFrame:
    """The gold without the words that it says are words, or may be, but gives no analysis for."""
    verdict = pl.col("verdict")
    unsettled = gold.filter(pl.col("structure").is_null() & verdict.is_in([MISS, UNDECIDED]))["word"].unique()
    if len(unsettled):
        diagnose("unsettled-words", file=file, count=len(unsettled))
        gold = gold.filter(~pl.col("word").is_in(unsettled.implode()))
    if not (gold["verdict"] == POSSIBLE).any():
        raise MetError(f"{file} holds no possible analysis to score against")
    return gold


def _compare(gold: _Side, system: _Side, mapping: TagMapping | None) -> tuple[SetComparison, list[Row]]:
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
        diagnose("set-aside", count=len(set_aside), mapping=mapping.name, examples=[row["tag"] for row in rows])
    return SetComparison(gold.analyses, system.analyses, gold.level, set_aside), rows


def _foreign_message(gold: _Side, system: _Side, mapping: TagMapping | None) -> str:
    if untagged := next((side for side in (gold, system) if not side.tags.total), None):
        return f"{untagged.name} has no tags to compare at the level {gold.level}. Try --level lemma-only"
    return (
        f"{system.name} has tags such as {examples(system.tags.counts['tag'])}, but {gold.name} has "
        f"{examples(gold.tags.counts['tag'])}{f', even under {mapping.name}' if mapping else ''}. Bring them together "
        f"with --mapping: a TOML file, or one of {', '.join(shipped_mappings())}"
    )


def _signature(gold: _Side, system: _Side, mapping: TagMapping | None) -> Row:
    settings = {"metric": ANALYSIS_SETS, "level": gold.level, "mapping": short(mapping.digest) if mapping else "none"}
    return {"signature": signature({"gold": gold.digest, "system": system.digest} | settings)}


def superfluous(system: pl.DataFrame) -> pl.DataFrame:
    """Of analyses keyed in full, those that repeat an earlier one of the word: `word`, `analysis` and `repeats`."""
    twins = system.filter(_CLAIM.is_duplicated())
    twins = twins.select("word", "key", analysis=pl.col("analysis") if "analysis" in twins else spelt_out("full"))
    twins = twins.unique(maintain_order=True).with_columns(repeats=pl.col("analysis").first().over("word", "key"))
    return twins.filter(pl.col("analysis") != pl.col("repeats")).drop("key")


def _counts(words: pl.DataFrame, rows: pl.DataFrame) -> pl.Series:
    """How many of the rows each word has."""
    counted = rows.group_by(word=pl.col("word").hash()).len()
    return (
        words.select(pl.col("word").hash())
        .join(counted, on="word", how="left", maintain_order="left")["len"]
        .fill_null(0)
    )


def _with_scores(counts: Row) -> Row:
    right = counts["tp"]
    return from_counts(right, right + counts["fp"], right + counts["fn"]) | counts
