"""Drawing gold words per part of speech from a band of frequencies (Faaß, Heid and Schmid 2010)."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from met.analysers.systems import System
from met.analyses import Lexicon
from met.errors import MetError, one_of, quote
from met.io.morphology.analysis_files import likely_format, loaded
from met.io.morphology.conllu import read_conllu
from met.io.morphology.word_lists import read_word_counts
from met.io.source import Source
from met.metrics.full_form import NO_POS, full_form, mapped
from met.metrics.tag_mapping import TagMapping
from met.results import Row

UNANALYSED = "(unanalysed)"


def candidates(corpus: Source, system: System | None, mapping: TagMapping | None, language: str | None) -> pl.DataFrame:
    """`word`, `pos` and `count`. A treebank counts each part of speech apart; a system only tells which a word has."""
    corpus = loaded(corpus)
    if system is None and likely_format(corpus) == "conllu":
        analyses = mapped(full_form(read_conllu(corpus)), mapping)
        return analyses.group_by("word", pl.col("pos").fill_null(NO_POS)).agg(pl.col("count").sum())
    counts = read_word_counts(corpus)
    if system is None:
        return counts.with_columns(pos=pl.lit(NO_POS))
    lexicon = Lexicon(counts["word"], counts["count"].to_numpy(), language)
    classes = mapped(full_form(system.analyser(lexicon).frame), mapping).select("word", pl.col("pos").fill_null(NO_POS))
    return counts.join(classes.unique(), on="word", how="left").with_columns(pl.col("pos").fill_null(UNANALYSED))


def draw(
    words: pl.DataFrame, *, size: int, band: str, min_frequency: int, pos: Sequence[str], seed: int
) -> tuple[pl.DataFrame, list[Row]]:
    """The drawn candidates, and a row for each part of speech's band. No part of speech affects another's draw."""
    known = sorted(words["pos"].unique())
    drawn, rows = [], list[Row]()
    for name in dict.fromkeys(one_of("part of speech", each, known) for each in pos) or known:
        group = words.filter(pos=name)
        frequent = group.filter(pl.col("count") >= min_frequency)
        median = frequent.select(pl.col("count").median()).item()
        within = frequent.filter(_in_band(band, median or 0)).sort("word")
        order = np.random.default_rng([seed, zlib.crc32(name.encode())]).permutation(within.height)
        drawn.append(within[order[:size]].sort("word"))
        counts = {"types": group.height, "frequent": frequent.height, "median": median, "in_band": within.height}
        rows.append({"pos": name} | counts | {"drawn": drawn[-1].height})
    sample = pl.concat(drawn).select("word", "pos", "count")
    if sample.is_empty():
        raise MetError(
            f"no word occurs {min_frequency} times or more and is in the band {quote(band)}. "
            "For a list without frequencies, give --min-frequency 1"
        )
    return sample, rows


def _in_band(band: str, median: float) -> pl.Expr:
    count, band = pl.col("count"), band.strip().lower()
    if bounds := re.fullmatch(r"([0-9]{1,15})\s*-\s*([0-9]{0,15})", band):
        return (count >= int(bounds[1])) & (count <= int(bounds[2])) if bounds[2] else count >= int(bounds[1])
    named = {"upper": count >= median, "lower": count < median, "all": count >= 0}
    if band not in named:
        raise MetError(
            f"cannot read the band {quote(band)}: write upper, lower, all, or frequencies as in 10-99 or 100-"
        )
    return named[band]
