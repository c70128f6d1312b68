"""Paice's indices (1994): understemming, overstemming, their ratio, and the error rate relative to truncation.

They equal NLTK's, except that an index with no pairs behind it is undefined and every gold word is always counted.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl
from rapidfuzz.distance import Prefix
from rapidfuzz.process import cpdist

from met._util.arrays import Floats, Ints, share
from met.metrics.gold import Gold
from met.metrics.metric import Metric, Score, defined
from met.metrics.predictions import Prediction
from met.options import Settings


def paice(gold: Gold, predictions: Sequence[Prediction], _options: Settings) -> list[Score]:
    gold.require_lemmas()
    truncation = _truncation_line(gold)
    return [_score(gold, prediction, truncation) for prediction in predictions]


def _score(gold: Gold, prediction: Prediction, truncation: Floats) -> Score:
    words = pl.DataFrame({"lemma": gold.main_lemmas, "stem": prediction.stems})
    sizes = words.select(g=pl.len().over("lemma"), t=pl.len().over("stem"), c=pl.len().over("lemma", "stem"))
    by_lemma, by_stem, by_both = sizes.cast(pl.Float64).to_numpy().T
    # Each word's half of the pairs that it is in: unachieved and desired merges, wrong merges and desired non-merges.
    parts = np.column_stack([by_lemma - by_both, by_lemma - 1, by_stem - by_both, words.height - by_lemma]) / 2
    sums = parts.sum(axis=0)
    ui, oi = _indices(sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = {"ui": ui, "oi": oi, "sw": oi / ui, "errt": _errt(truncation, sums)}
    totals = dict(zip(("gumt", "gdmt", "gwmt", "gdnt"), map(round, sums.tolist()), strict=True))
    row = {key: defined(value) for key, value in figures.items()} | totals
    return Score(row, parts, statistic=partial(_errt, truncation))


def _indices(sums: Floats) -> tuple[Floats, Floats]:
    return share(sums[..., 0], sums[..., 1], np.nan), share(sums[..., 2], sums[..., 3], np.nan)


def _errt(truncation: Floats, sums: Floats) -> Floats:
    """The distance of (UI, OI) from the origin, over that of the truncation line in the same direction."""
    ui, oi = _indices(sums)
    if np.isnan(truncation).any():
        return ui * np.nan
    if not truncation.any(axis=1).all():  # some truncation is perfect
        return np.where(ui + oi > 0, np.inf, np.nan)
    x, y = truncation.T
    beyond = ((x > 0) & (y * ui[..., None] <= x * oi[..., None])).argmax(axis=-1)
    (x0, y0), (x1, y1) = truncation[beyond - 1].T, truncation[beyond].T
    area = x1 * y0 - x0 * y1
    with np.errstate(divide="ignore", invalid="ignore"):
        errt: Floats = np.where(ui + oi == 0, 0.0, (ui * (y0 - y1) + oi * (x1 - x0)) / area)
    return errt


def _truncation_line(gold: Gold) -> Floats:
    """(UI, OI) at each length where truncation changes them, from (0, 1) to (1, 0)."""
    words = pl.DataFrame({"lemma": gold.main_lemmas, "word": gold.lexicon.words})
    by_lemma = words.sort("lemma", "word")
    overall, within = _shared_with_next(words["word"].sort()), _shared_with_next(by_lemma["word"])
    within[(by_lemma["lemma"].head(-1) != by_lemma["lemma"].tail(-1)).to_numpy()] = -1
    lengths = np.unique(np.concatenate([[0], overall + 1, within + 1]))
    merged, right = (np.array([_pairs(shared, length) for length in lengths], float) for shared in (overall, within))
    desired, undesired = np.full(len(lengths), right[0]), np.full(len(lengths), merged[0] - right[0])
    return np.column_stack(_indices(np.column_stack([desired - right, desired, merged - right, undesired])))


def _shared_with_next(words: pl.Series) -> Ints:
    return cpdist(words.head(-1).to_list(), words.tail(-1).to_list(), scorer=Prefix.similarity).astype(np.int64)


def _pairs(shared_with_next: Ints, length: int) -> int:
    """How many pairs of the sorted words agree in their first `length` code points."""
    sizes = np.diff(np.flatnonzero(shared_with_next < length), prepend=-1, append=len(shared_with_next))
    return int((sizes * (sizes - 1)).sum()) // 2


def _outside_links(gold: Gold, _: Prediction) -> Floats:
    """Understemming is within a lemma, and overstemming between lemmas."""
    return np.tile([0.0, 1.0], (len(gold.lexicon), 1))


PAICE = Metric(
    "Paice's indices",
    paice,
    {"ui": "lowest", "oi": "lowest", "sw": None, "errt": "lowest"},
    tested="errt",
    plotted=("ui", "oi"),
    needs_stems=True,
    outside_links=_outside_links,
)
