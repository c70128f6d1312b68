"""Running text that hides the test words from participants."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from met.io.morphology.word_lists import TOKEN


def can_be_hidden(words: pl.Series, texts: Sequence[pl.DataFrame]) -> pl.Series:
    """Whether each word is one that running text could give as a token. Any other would stand out among the types."""
    in_text = words.is_in(pl.concat(text["tokens"].explode() for text in texts).implode())
    return in_text | words.str.contains(f"^(?:{TOKEN})$")


def hide(words: pl.Series, texts: Sequence[pl.DataFrame], tokens: int | None, seed: int) -> tuple[pl.DataFrame, int]:
    """The text, as `read_sentences` gives it, and the number of words that it lacked and that were put in at random.

    With a number of `tokens`, the text is one sentence for each word, and then random others until it is that long.
    """
    random = np.random.default_rng(seed)
    text = pl.concat(each.with_columns(file=at) for at, each in enumerate(texts))
    text = text.with_columns(sentence=pl.struct("file", "sentence").rle_id()).drop("file")
    found = text.select("sentence", "tokens").explode("tokens").filter(pl.col("tokens").is_in(words.implode()))
    if tokens is not None:
        lengths = text.group_by("sentence", maintain_order=True).agg(length=pl.col("tokens").list.len().sum())
        lengths = lengths.with_columns(place=random.permutation(lengths.height))
        hosts = found.join(lengths, on="sentence").group_by("tokens").agg(pl.col("sentence").sort_by("place").first())
        needed = pl.col("sentence").is_in(hosts["sentence"].implode())
        before = pl.col("length").cum_sum() - pl.col("length")
        kept = lengths.sort(~needed, "place").filter(needed | (before < tokens))
        text = text.filter(pl.col("sentence").is_in(kept["sentence"].implode()))
    absent = words.filter(~words.is_in(found["tokens"].implode())).sort()
    places = random.integers(text.height, size=len(absent))
    planted = pl.DataFrame({"sentence": text["sentence"].gather(places), "chunk": absent, "place": places - 0.5})
    text = text.with_columns(place=pl.int_range(pl.len()).cast(pl.Float64))
    text = pl.concat([text, planted.with_columns(tokens=pl.concat_list("chunk"))], how="diagonal")
    return text.sort("place", maintain_order=True).drop("place"), len(absent)


def input_formats(text: pl.DataFrame) -> dict[str, pl.Series]:
    """The lines of each format: plain text, one token a line, and the sorted types."""
    sentences = text.group_by("sentence", maintain_order=True).agg(pl.col("chunk").str.join(" "))
    tokens = text["tokens"].explode()
    return {"ts": sentences["chunk"], "uul": tokens, "uts": tokens.unique().sort()}
