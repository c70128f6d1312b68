"""Boundary precision and recall, as in morphoeval: BPR takes the best alternatives, BPR-S pairs them one to one.

Beyond morphoeval, tags need not be written in the word, and a stem that begins its word marks a cut where it ends.
A non-joiner is no letter: morphs may keep it or drop it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import Floats, Ints, numbered, offsets, share
from met._util.buffers import cut_text, utf8_of
from met.analyses import TAG_MARK, is_tag
from met.diagnostics import diagnose
from met.metrics.gold import MOST_UNSPELT, Gold, UnfitGold
from met.metrics.labelling import Candidates, row_products, tally
from met.metrics.metric import Metric, Score, each_system, mean_score
from met.metrics.predictions import Prediction
from met.options import Settings
from met.results import Row
from met.text import NON_JOINER


@dataclass(frozen=True)
class _Cuts:
    positions: csr_array  # alternatives x code points
    spelt: NDArray[np.bool_]
    starts: Ints

    @classmethod
    def of(cls, analyses: pl.DataFrame, stems_too: bool) -> _Cuts:
        analyses = _without_non_joiners(analyses)
        morphs, word, letters = _morphs(analyses), pl.col("word"), pl.col("letters")
        counts = morphs.list.len().to_numpy()
        each = morphs.filter(counts > 0).explode()
        content, byte_ends = utf8_of(each)
        joined = pl.Series(cut_text(content, byte_ends[offsets(counts)]))  # twice as fast as list.join
        folded = pl.DataFrame({"word": analyses["word"], "letters": joined}).select(pl.all().str.to_lowercase())
        spelt = folded.select(word.str.starts_with(letters) & (letters != "") if stems_too else word == letters)

        alternative, ends = numbered(counts)[0], offsets(each.str.len_chars().to_numpy())
        position = ends[1:] - ends[offsets(counts)[alternative]]
        lengths = analyses["word"].str.len_chars().to_numpy()
        inner = (position > 0) & (position < lengths[alternative])
        positions = tally(alternative[inner], position[inner], (len(counts), int(lengths.max()))).sign()
        return cls(positions, spelt.to_series().to_numpy(), offsets(np.bincount(analyses["id"].to_numpy())))


def boundaries(gold: Gold, predictions: Sequence[Prediction], options: Settings, *, strict: bool) -> list[Score]:
    gold.require_morphs()
    ours = _Cuts.of(gold.analyses.frame.select("id", "word", morphemes="morphs"), stems_too=False)
    left_out = ~np.logical_and.reduceat(ours.spelt, ours.starts[:-1])
    if left_out.mean() > MOST_UNSPELT:
        words = "{count:,} of the {total:,} words, such as {word!r}".format(**_some_words(left_out, gold))
        raise UnfitGold(f"it needs surface segmentations, but the gold's morphs do not spell {words}")
    if left_out.any():
        diagnose("gold-unspelt", **_some_words(left_out, gold))
    scored = ~left_out & (gold.lexicon.words.str.len_chars() > 1).to_numpy()

    def score(gold: Gold, prediction: Prediction) -> Score:
        theirs = _Cuts.of(prediction.segmentations, stems_too=True)
        unspelt = scored & ~np.logical_or.reduceat(theirs.spelt, theirs.starts[:-1])
        if unspelt.sum() > MOST_UNSPELT * scored.sum():
            if not prediction.is_floor:
                diagnose("mostly-unspelt", **_some_words(unspelt, gold))
            return Score({})
        if unspelt.any():
            diagnose("some-unspelt", **_some_words(unspelt, gold))
        found = mean_score(*(np.where(scored, shares, np.nan) for shares in _shares(ours, theirs, strict)))
        return Score(found.figures | {"words": int(scored.sum())}, found.parts)

    return each_system(score)(gold, predictions, options)


def _shares(gold: _Cuts, predicted: _Cuts, strict: bool) -> tuple[Floats, Floats]:
    """Each word's precision and recall. An analysis without a cut has no wrong one, and misses none."""
    candidates = Candidates.of(gold.starts, predicted.starts)
    hits = row_products(gold.positions, candidates.gold, predicted.positions, candidates.predicted)
    spelt = predicted.spelt[candidates.predicted]
    precision = spelt * share(hits, np.diff(predicted.positions.indptr)[candidates.predicted], of_nothing=1.0)
    recall = spelt * share(hits, np.diff(gold.positions.indptr)[candidates.gold], of_nothing=1.0)
    return (
        candidates.strict(precision, recall) if strict else (candidates.largest(precision), candidates.largest(recall))
    )


def _some_words(marked: NDArray[np.bool_], gold: Gold) -> Row:
    return {"count": int(marked.sum()), "total": len(marked), "word": gold.lexicon.words[int(marked.argmax())]}


def _without_non_joiners(analyses: pl.DataFrame) -> pl.DataFrame:
    if not analyses["word"].str.contains(NON_JOINER, literal=True).any():
        return analyses
    morphemes = pl.col("morphemes").list.eval(pl.element().str.replace_all(NON_JOINER, ""))
    return analyses.with_columns(morphemes, pl.col("word").str.replace_all(NON_JOINER, ""))


def _morphs(analyses: pl.DataFrame) -> pl.Series:
    """Tags count as morphs if they help to spell the word, as in `walk +ed` but not in `walk +ED`."""
    morphemes = analyses["morphemes"]
    if not morphemes.explode().str.starts_with(TAG_MARK).any():
        return morphemes
    unmarked = morphemes.list.eval(pl.element().str.strip_prefix(TAG_MARK))
    spell = unmarked.list.join("").str.slice(1) == analyses["word"].str.slice(1)  # the first letter may be a capital
    return unmarked.zip_with(spell, morphemes.list.filter(~is_tag(pl.element())))


BPR = Metric("Boundaries (BPR)", partial(boundaries, strict=False))
BPR_S = Metric("Boundaries (BPR-S)", partial(boundaries, strict=True))
