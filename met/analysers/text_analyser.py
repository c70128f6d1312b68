"""Analysers of raw text. They cut it into tokens themselves, and may drop tokens or stack them at one position."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from met._util.arrays import offsets, run_starts
from met._util.parallel import in_parallel
from met._util.processes import in_processes
from met.analysers.analyser import Analyser, Sees
from met.analyses import Analyses, Lexicon

# A row for each token, in the order of the texts and then of the positions.
TOKENS = pl.Schema(
    {
        "text": pl.UInt32(),  # which of the texts
        "term": pl.String(),
        "position": pl.Int32(),  # from 0 in each text. Stacked tokens share one, and a dropped token leaves a gap
        "length": pl.Int32(),  # the positions that it spans: 1, unless the tokens make a graph
        "word": pl.String(),  # as it stands in the text; null where the analyser does not say
    }
)


class TextAnalyser(Analyser):
    """It must be picklable."""

    part_bytes = 1 << 18  # the text that `tokens_of` takes at once
    needs_processes = False  # whether Python's lock would keep it to one core
    is_parallel = True  # whether several parts may be analysed at once
    is_engines_own = False  # as in a search engine, it then gets the text with any HTML, and no stop list but its own

    @property
    def sees(self) -> Sees:
        return "text"

    @abstractmethod
    def tokens_of(self, texts: pl.Series, *, is_query: bool, with_words: bool) -> pl.DataFrame:
        """The TOKENS of some texts. Several calls run at once. Unless `with_words`, the words may be left null."""

    def part_bytes_for(self, total: int) -> int:
        return self.part_bytes

    def tokens(
        self,
        texts: pl.Series,
        *,
        is_query: bool = False,
        with_words: bool = True,
        advance: Callable[[float], None] = lambda _share: None,
    ) -> pl.DataFrame:
        """The TOKENS of any amount of text, on all cores. `advance` is told each share of it that is done."""
        bounds = list(_parts(texts, self.part_bytes_for))
        work = partial(self.tokens_of, is_query=is_query, with_words=with_words)
        parts = (pl.Series(texts[start:end]) for start, end in bounds)
        apart = in_processes if self.needs_processes else in_parallel
        found = apart(work, parts) if self.is_parallel and len(bounds) > 1 else map(work, parts)
        frames = [TOKENS.to_frame()]
        for (start, end), tokens in zip(bounds, found, strict=True):
            frames.append(tokens.with_columns(pl.col("text") + start))
            advance((end - start) / len(texts))
        return pl.concat(frames)

    def __call__(self, lexicon: Lexicon) -> Analyses:
        """Each word as a text of its own. Tokens that are all stacked at one position are its alternatives."""
        tokens = self.tokens(lexicon.words, with_words=False).rename({"text": "id"})
        alternative = pl.when(pl.col("position").n_unique().over("id") == 1).then("term").alias("alternative")
        rows = tokens.unique(["id", "position", "term"], maintain_order=True).with_columns(alternative)
        rows = rows.group_by("id", "alternative", maintain_order=True).agg(morphemes="term")
        return Analyses(lexicon, rows.with_columns(word=lexicon.words.gather(rows["id"])))


def _parts(texts: pl.Series, size_for: Callable[[int], int]) -> Iterator[tuple[int, int]]:
    places = offsets(texts.str.len_bytes().to_numpy().astype(np.int64) + 1)
    starts = run_starts(places[:-1] // size_for(int(places[-1])))
    return pairwise([*starts.tolist(), len(texts)])
