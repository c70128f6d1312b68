"""One system's sets of analyses against the gold's, at one level (Faaß, Heid and Schmid 2010; Santos et al. 2003)."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from met.formats.gold_list import NON_WORD, POSSIBLE, UNDECIDED
from met.linguistic.full_analyses import NO_POS, spelt_out
from met.linguistic.running_text import scores
from met.tables import Row

_ANALYSED, _KNOWN = pl.col("given") > 0, pl.col("wanted") > 0
_FORMS = _ANALYSED & _KNOWN
# Cells that count analyses, by their outcome.
OUTCOMES = ("tp", "fp", "fn", "undecided")
# Cells that count words.
WORD_CELLS = {
    "tn": pl.col("non_word") & ~_ANALYSED,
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
        verdict, given = pl.col("verdict"), pl.col("given")
        gold, system = (self._scored(side).drop_nulls("key") for side in (self.gold, self.system))
        together = pl.concat(
            side.select("word", "key", "pos", "verdict", given=pl.lit(side is system)) for side in (gold, system)
        )
        wanted, pos = (verdict == POSSIBLE) & ~given, pl.col("pos").fill_null(NO_POS)
        flags = together.select(
            "word", "key", given, wanted=wanted, open=verdict == UNDECIDED,
            gold_pos=pl.when(wanted).then(pos), system_pos=pl.when(given).then(pos),
        )  # fmt: skip
        each = flags.group_by("word", "key").agg(pl.col("given", "wanted", "open").any(), pl.col("^.*_pos$").min())
        outcome = (
            pl.when(given & pl.col("wanted")).then(pl.lit("tp"))
            .when("wanted").then(pl.lit("fn"))
            .when("open").then(pl.lit("undecided"))
            .otherwise(pl.lit("fp"))
        )  # fmt: skip
        each = each.filter(given | pl.col("wanted"))
        return each.select("word", "key", pos=pl.coalesce("gold_pos", "system_pos"), outcome=outcome)

    @cached_property
    def words(self) -> pl.DataFrame:
        """Per gold word, its count of each outcome and what WORD_CELLS need."""
        flags = ((pl.col("outcome") == name).alias(name) for name in OUTCOMES)
        counts = self.outcomes.select("word", *flags).group_by("word").sum()
        words = self._scored(self.gold).group_by("word").agg(non_word=(pl.col("verdict") == NON_WORD).any())
        decided = self.system.join(self.outcomes.filter(outcome="undecided"), on=["word", "key"], how="anti")
        classes = [side.select("word", pl.col("pos").str.to_lowercase()) for side in (self._accepted, decided)]
        one_sided = pl.concat(side.unique() for side in classes).unique(keep="none")["word"]
        return (
            words.join(counts, on="word", how="left")
            .fill_null(0)
            .with_columns(
                given=pl.col("tp") + pl.col("fp"),
                wanted=pl.col("tp") + pl.col("fn"),
                pos_differs=pl.col("word").is_in(one_sided.implode()),
            )
        )

    def scores(self) -> Row:
        totals = self.words.select(pl.col(OUTCOMES).sum(), tn=WORD_CELLS["tn"].sum()).row(0, named=True)
        return _with_scores(totals) | {"words": self.words.height, "set_aside": len(self.set_aside)}

    def scores_by_pos(self) -> list[Row]:
        counts = self.outcomes.group_by("pos").agg((pl.col("outcome") == name).sum().alias(name) for name in OUTCOMES)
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
    twins = system.filter(pl.struct("word", "key").is_duplicated())
    twins = twins.select("word", "key", analysis=pl.col("analysis") if "analysis" in twins else spelt_out("full"))
    twins = twins.unique(maintain_order=True).with_columns(repeats=pl.col("analysis").first().over("word", "key"))
    return twins.filter(pl.col("analysis") != pl.col("repeats")).drop("key")


def _with_scores(counts: Row) -> Row:
    right = counts["tp"]
    return scores(right, right + counts["fp"], right + counts["fn"]) | counts
