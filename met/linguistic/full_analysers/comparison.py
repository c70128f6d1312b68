"""One system's sets of analyses against the gold's, at one level (Faaß, Heid and Schmid 2010; Santos et al. 2003)."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from met.formats.gold_list import NON_WORD, POSSIBLE, UNDECIDED
from met.linguistic.counts import scores
from met.linguistic.full_analysers.full_form import LEVELS, NO_POS, spelt_out
from met.tables import Row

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
class Comparison:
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
        if not LEVELS[self.level][1]:  # the system's part of speech is not judged, so the word's in gold stands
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
    return scores(right, right + counts["fp"], right + counts["fn"]) | counts
