"""The measures of the SIGMORPHON 2022 segmentation task: morphs in common order, and edit distance.

The task has no alternatives. Here the system's first is scored, against the gold one that suits it best.
"""

import polars as pl
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from met._util.arrays import Floats, group_sums
from met.analyses import TAG_MARK, is_tag
from met.errors import quote
from met.metrics.gold import MOST_UNSPELT, Gold, UnfitGold
from met.metrics.metric import F_FIGURES, Metric, Score, each_system, f_figures
from met.metrics.predictions import Prediction
from met.results import Row
from met.text import NON_JOINER


def sigmorphon(gold: Gold, prediction: Prediction) -> Score:
    gold.require_morphs()
    ours, theirs = _gold_morphs(gold), _predicted_morphs(gold, prediction)
    lines = gold.segmentations.select("case", "id", "category").with_columns(
        hits=cpdist(ours.to_list(), theirs.to_list(), scorer=LCSseq.similarity),
        predicted=theirs.list.len(),
        gold=ours.list.len(),
        distance=cpdist(ours.list.join("|").to_list(), theirs.list.join("|").to_list(), scorer=Levenshtein.distance),
    )
    f = pl.col("hits") / (pl.col("predicted") + pl.col("gold"))
    lines = lines.sort("case", -f, "distance", "gold").unique("case", keep="first", maintain_order=True)
    categories = lines.drop_nulls("category").sort("category").partition_by("category")
    by_category = [{"category": part["category"][0], **_figures(part)} for part in categories]
    return Score(_figures(lines), group_sums(_parts(lines), lines["id"].to_numpy()), categories=by_category)


def _gold_morphs(gold: Gold) -> pl.Series:
    pieces = gold.segmentations["pieces"]
    if gold.format == "sigmorphon":
        return pieces
    words = gold.lexicon.words.gather(gold.segmentations["id"])
    morphs = _without_tags(pieces, words)
    has_tags = morphs.list.len() < pieces.list.len()
    spelt, written = (each.str.to_lowercase().str.replace_all(NON_JOINER, "") for each in (morphs.list.join(""), words))
    for_morphs = has_tags & (spelt != written)
    if for_morphs.sum() > MOST_UNSPELT * len(words):
        example = quote(" ".join(pieces.filter(for_morphs)[0]))
        raise UnfitGold(f"it needs morphs, but the gold has tags in their place, as in {example}")
    return morphs


def _predicted_morphs(gold: Gold, prediction: Prediction) -> pl.Series:
    """One list for each row of the gold's segmentations."""
    first = prediction.segmentations.unique("id", keep="first", maintain_order=True)
    by_word = _without_tags(first["morphemes"], first["word"]).gather(gold.segmentations["id"])
    pieces = prediction.pieces
    return by_word if pieces is None else pieces.zip_with(pieces.is_not_null(), by_word)


def _without_tags(morphemes: pl.Series, words: pl.Series) -> pl.Series:
    """A tag that the word holds, as `+ed`, is a morph with a mark. Any other, as `+PAST`, is no morph."""
    morpheme, word = pl.col("morpheme"), pl.col("word")
    each = pl.DataFrame({"morpheme": morphemes, "word": words}).with_row_index().explode("morpheme")
    if not each.select(is_tag(morpheme).any()).item():
        return morphemes
    marked = is_tag(morpheme) & ~word.str.contains(morpheme, literal=True)
    bare = morpheme.str.strip_prefix(TAG_MARK)
    morph = pl.when(~marked).then(morpheme).when(word.str.contains(bare, literal=True)).then(bare)
    return each.group_by("index", maintain_order=True).agg(morph.drop_nulls())["morpheme"]


def _parts(lines: pl.DataFrame) -> Floats:
    return lines.select("hits", "predicted", pl.col("hits").alias("again"), "gold").cast(pl.Float64).to_numpy()


def _figures(lines: pl.DataFrame) -> Row:
    return {**f_figures(_parts(lines)), "distance": lines["distance"].mean(), "words": lines.height}


SIGMORPHON = Metric("SIGMORPHON 2022", each_system(sigmorphon), F_FIGURES | {"distance": "lowest"})
