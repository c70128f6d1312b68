"""What caused each topic's loss: a merge whose undoing gives back at least half of it, or the worst term."""

import polars as pl

from met.retrieval.explain.edits import DIGITS
from met.retrieval.explain.moves import MOVE, NO_QUERY_TERM
from met.retrieval.explain.search import Search
from met.retrieval.models import Values

_LEAST_PART = 0.5
OTHER = "other"
COLUMNS = "cause", "cause_word", "cause_partner", "cause_term", "cause_share", "undo_change"


def merges_to_blame(pairs: pl.DataFrame, effects: pl.DataFrame, search: Search, gains: Values) -> pl.DataFrame:
    """For each `topic` that a candidate raises, the edit that best accounts for its loss. `effects` are on losers.

    Its `cause` is a `merge` or a `lost-merge` of a word with a query word; failing that, all `merges` of a query word;
    failing that `OTHER`, with the one merge that gives back most.
    """
    change, is_split = pl.col("change").round(DIGITS), pl.col("target") == NO_QUERY_TERM
    found = effects.with_columns(loss=-gains[effects["topic"].to_numpy()]).filter(change > 0)
    found = found.with_columns(is_enough=change >= (_LEAST_PART * pl.col("loss")).round(DIGITS)).join(pairs, on=MOVE)
    asked = search.query_words.select("topic", "word").unique()
    kind = pl.when(is_split).then(pl.lit("merge")).otherwise(pl.lit("lost-merge"))
    single = found.join(asked, left_on=["topic", "partner"], right_on=["topic", "word"])
    single = single.with_columns(cause=pl.when("is_enough").then(kind).otherwise(pl.lit(OTHER)))
    whole = found.filter(is_split, "is_enough").join(asked, on=["topic", "word"]).with_columns(cause=pl.lit("merges"))
    found, is_single = pl.concat([single, whole]), pl.col("cause") != "merges"
    best = found.sort("is_enough", is_single, change, -pl.col("word"), -pl.col("partner")).unique("topic", keep="last")
    return best.select(
        "topic",
        "cause",
        cause_word=search.words.spellings.gather(best["word"]),
        cause_partner=pl.when(is_single).then(search.words.spellings.gather(best["partner"])),
        undo_change="change",
    )


def terms_to_blame(shares: pl.DataFrame) -> pl.DataFrame:
    """For each `topic` of these shares, the term with the worst."""
    worst = shares.sort("share", maintain_order=True).unique("topic", keep="first")
    return worst.select("topic", cause=pl.lit("term"), cause_word="word", cause_term="term", cause_share="share")
