"""Boundary precision and recall, as in morphoeval: BPR takes the best alternatives, BPR-S pairs them one to one.

Beyond morphoeval, tags need not be written in the word, and a stem that begins its word marks a cut where it ends.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.analyses import TAG_MARK, Analyses, is_tag
from met.errors import quote
from met.linguistic.morph.alternatives import Candidates
from met.linguistic.morph.gold import Gold
from met.linguistic.morph.labelling import row_products, tally
from met.linguistic.morph.predictions import Prediction
from met.linguistic.morph.ragged import Ints, numbered, offsets, share
from met.linguistic.morph.scores import Score, UnfitGold, mean_score

_MOST_UNSPELT = 0.1  # of the words; with more, the analyses are not meant as surface segmentations


@dataclass(frozen=True)
class _Cuts:
    positions: csr_array  # alternatives x code points
    spelt: NDArray[np.bool_]
    starts: Ints

    def unspelt_words(self) -> NDArray[np.bool_]:
        return ~np.logical_or.reduceat(self.spelt, self.starts[:-1])


def boundaries(gold: Gold, prediction: Prediction, *, strict: bool) -> Score:
    gold.require_morphs()
    ours = _cuts(gold.analyses.select("id", "word", morphemes="morphs"), stems_too=False)
    left_out = ~np.logical_and.reduceat(ours.spelt, ours.starts[:-1])
    notes = []
    if left_out.any():
        problem = f"the gold's morphs do not spell {_some_words(left_out, gold)}"
        if left_out.mean() > _MOST_UNSPELT:
            raise UnfitGold(f"it needs surface segmentations, but {problem}")
        notes.append(f"Left out: {problem}.")
    scored = ~left_out & (gold.lexicon.words.str.len_chars() > 1).to_numpy()

    theirs = _cuts(prediction.analyses, stems_too=True)
    if (unspelt := theirs.unspelt_words() & scored).any():
        problem = f"the morphs of {prediction.name} do not spell {_some_words(unspelt, gold)}"
        if unspelt.sum() > _MOST_UNSPELT * scored.sum():
            return Score({}, notes=notes if prediction.is_floor else [*notes, f"Undefined: {problem}."])
        notes.append(f"Counted as wrong: {problem}.")

    candidates = Candidates.of(ours.starts, theirs.starts)
    hits = row_products(ours.positions, candidates.gold, theirs.positions, candidates.predicted)
    spelt = theirs.spelt[candidates.predicted]
    precision = spelt * share(hits, np.diff(theirs.positions.indptr)[candidates.predicted], of_nothing=1.0)
    recall = spelt * share(hits, np.diff(ours.positions.indptr)[candidates.gold], of_nothing=1.0)
    if strict:
        precision, recall = candidates.strict(precision, recall)
    else:
        precision, recall = candidates.largest(precision), candidates.largest(recall)
    score = mean_score(precision[scored], recall[scored])
    return Score(score.figures | {"words": int(scored.sum())}, score.parts, notes)


def _some_words(marked: NDArray[np.bool_], gold: Gold) -> str:
    return f"{marked.sum():,} of the {len(marked):,} words, such as {quote(gold.lexicon.words[int(marked.argmax())])}"


def _cuts(analyses: Analyses, stems_too: bool) -> _Cuts:
    word, morphemes = pl.col("word").str.to_lowercase(), pl.col("morphemes")
    rows = analyses.select(
        "word",
        unmarked=morphemes.list.eval(pl.element().str.strip_prefix(TAG_MARK)),
        morphs=morphemes.list.filter(~is_tag(pl.element())),
    )
    tags_spell = pl.col("unmarked").list.join("").str.to_lowercase() == word
    rows = rows.select("word", morphs=pl.when(tags_spell).then("unmarked").otherwise("morphs"))
    letters = pl.col("morphs").list.join("").str.to_lowercase()
    spelt = word.str.starts_with(letters) & (letters != "") if stems_too else word == letters

    morph_counts = rows["morphs"].list.len().to_numpy()
    lengths = rows["morphs"].filter(morph_counts > 0).explode().str.len_chars().to_numpy()
    alternative, ends = numbered(morph_counts)[0], offsets(lengths)
    position = ends[1:] - ends[offsets(morph_counts)[alternative]]
    word_lengths = rows["word"].str.len_chars().to_numpy()
    inner = (position > 0) & (position < word_lengths[alternative])
    positions = tally(alternative[inner], position[inner], (rows.height, int(word_lengths.max()))).sign()
    return _Cuts(positions, rows.select(spelt).to_series().to_numpy(), offsets(np.bincount(analyses["id"].to_numpy())))
