"""`A >> B`: B analyses each morpheme that A gives. Tags, and what either leaves unanalysed, pass through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met import limits
from met._util.digest import Recipe
from met.analysers.analyser import Analyser, Sees
from met.analyses import Analyses, Lexicon, is_tag
from met.errors import MetError, quote
from met.rules import Training

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Chain(Analyser):
    links: Sequence[Analyser]

    def __call__(self, lexicon: Lexicon) -> Analyses:
        first, *others = self.links
        return reduce(_feed, others, first(lexicon))

    @property
    def sees(self) -> Sees:
        return "list" if self.needs_whole_list or any(link.sees == "list" for link in self.links) else "word"

    @property
    def needs_whole_list(self) -> bool:
        """A link with a listing refuses a few words that it lacks."""
        return any(link.learns or link.has_listing for link in self.links)

    @property
    def learns(self) -> bool:
        return any(link.learns for link in self.links)

    @property
    def training(self) -> list[Training]:
        return [each for link in self.links for each in link.training]

    @property
    def recipe(self) -> Recipe | None:
        recipes = [recipe for link in self.links if (recipe := link.recipe)]
        if len(recipes) < len(self.links):
            return None
        files = [file for each in recipes for file in each.files]
        return Recipe([each.settings for each in recipes], files, [name for each in recipes for name in each.libraries])

    @property
    def is_thread_safe(self) -> bool:
        return all(link.is_thread_safe for link in self.links)

    def opened(self) -> Chain:
        return Chain([link.opened() for link in self.links])


def _feed(given: Analyses, link: Analyser) -> Analyses:
    before = given.with_rows(given.frame.select("id", "word", "morphemes"))
    rows = before.or_unchanged().frame.with_row_index("row")
    pieces = rows.select("row", "id", piece="morphemes").explode("piece")
    inner, uses = _lexicon_of(pieces.filter(~is_tag(pl.col("piece"))), before.lexicon)
    if not len(inner):
        return before
    after = link(inner)
    result = _substitute(rows, pieces, after.frame.select(piece="word", morphemes="morphemes"))
    # A word that only passes through a link that does not know it stays unanalysed.
    analysed = before.is_analysed
    analysed[uses.filter(~pl.col("inner").is_in(after["id"].implode()))["id"].to_numpy()] = False
    analysed[result.filter(pl.col("morphemes") != pl.concat_list("word"))["id"].to_numpy()] = True
    return before.with_rows(result.filter(analysed[result["id"].to_numpy()]))


def _lexicon_of(pieces: pl.DataFrame, outer: Lexicon) -> tuple[Lexicon, pl.DataFrame]:
    """The distinct morphemes, each occurring wherever a word that has it does; and which word has which."""
    words = pieces["piece"].unique().sort().rename("word")
    numbered = words.to_frame("piece").with_row_index("inner")
    uses = pieces.join(numbered, on="piece", maintain_order="left").select("id", "inner").unique(maintain_order=True)
    word_ids, inner_ids = uses["id"].to_numpy(), uses["inner"].to_numpy()
    counts = np.bincount(inner_ids, outer.counts[word_ids], len(words)).astype(np.int64)

    def postings(positions: NDArray[np.int64]) -> csr_array:
        from scipy.sparse import csr_array

        assert outer.postings is not None
        has = csr_array((np.ones(len(uses), np.int32), (inner_ids, word_ids)), shape=(len(words), len(outer)))
        wanted = has[positions]
        needed = np.unique(wanted.indices).astype(np.int64)
        return csr_array(wanted[:, needed] @ outer.postings(needed))

    return replace(outer, words=words, counts=counts, postings=postings if outer.postings else None), uses


def _substitute(rows: pl.DataFrame, pieces: pl.DataFrame, analyses: pl.DataFrame) -> pl.DataFrame:
    """Put each piece's analysis in its place. Where pieces have alternatives, every combination becomes one."""
    analyses = analyses.with_columns(choice=pl.int_range(pl.len()).over("piece"), choices=pl.len().over("piece"))
    pieces = pieces.with_columns(combination=pl.lit(0, pl.Int64), choice=pl.lit(0, pl.Int64))
    if analyses["choice"].sum():
        pieces = _combinations(pieces, analyses.select("piece", "choices").unique("piece"), rows)
    placed = (
        pieces.join(analyses, on=["piece", "choice"], how="left", maintain_order="left")
        .select("row", "combination", pl.coalesce("morphemes", pl.concat_list("piece")))
        .explode("morphemes")
        .group_by("row", "combination", maintain_order=True)
        .agg("morphemes")
    )
    result = rows.select("id", "word")[placed["row"]].with_columns(placed["morphemes"])
    if result.height == result["id"].n_unique():
        return result
    return result.unique(["id", "morphemes"], maintain_order=True)


def _combinations(pieces: pl.DataFrame, choices: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Each row's pieces once for each combination, whose number spells the choices in a mixed radix."""
    radix = pl.col("choices").fill_null(1).cast(pl.Float64)
    counted = pieces.join(choices, on="piece", how="left", maintain_order="left").with_columns(
        choices=radix, stride=radix.cum_prod(reverse=True).over("row") / radix, total=radix.product().over("row")
    )
    if (crowded := counted.filter(pl.col("total") > limits.ALTERNATIVES_PER_WORD)).height:
        word = rows["word"][crowded["row"][0]]
        raise MetError(f"the chain gives {quote(word)} over the limit of {limits.ALTERNATIVES_PER_WORD:,} alternatives")
    return (
        counted.with_columns(pl.col("choices", "stride", "total").cast(pl.Int64))
        .with_columns(combination=pl.int_ranges("total"))
        .explode("combination")
        .select("row", "piece", "combination", choice=pl.col("combination") // pl.col("stride") % pl.col("choices"))
        .sort("row", "combination", maintain_order=True)
    )
