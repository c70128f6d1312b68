"""Edits added up by the pair of suffixes in which their two words differ, where that holds beyond a few words.

A pair's `z` is the sum of its stems' changes over the root of their squares: how far it is from what random signs give.
"""

import polars as pl

from met.retrieval.explain.edits import DIGITS, ups_and_downs

LEAST_STEMS = 4
_LEAST_TOPICS = 5
# Parting gains a little on many words and loses much on a few that a sample can lack, so it takes more evidence.
# benchmarks/suffixes.py tries the rows on other topics.
LEAST_Z_TO_MERGE, LEAST_Z_TO_PART = 1.5, 2.5
_EXAMPLES = 3
_PAIR = ["suffix", "partner_suffix"]


def by_suffix_pair(edits: pl.DataFrame, least_z: float) -> pl.DataFrame:
    """A row per unordered pair that has support, the greatest gain first. The edits were tried `one_way`."""
    edits, change = _longer_first(edits), pl.col("ap_change")
    pairs = edits.group_by(_PAIR).agg(
        pl.len().alias("words"),
        pl.col("topic_change", "ap_change").sum().round(DIGITS),
        pl.sum("map_change"),
        *ups_and_downs("edits", change),
        examples=pl.col("both").sort_by(-change.sum().sign() * change, "word").head(_EXAMPLES),
    )
    stems = edits.group_by(*_PAIR, _stems(edits)).agg(change.sum().round(DIGITS))
    z = (change.sum() / (change**2).sum().sqrt()).round(DIGITS)
    stems = stems.group_by(_PAIR).agg(*ups_and_downs("stems", change), z=z)
    topics = edits.explode("topics", "changes").group_by(*_PAIR, "topics").agg(pl.sum("changes").round(DIGITS))
    topics = topics.group_by(_PAIR).agg(*ups_and_downs("topics", pl.col("changes")))

    def agreeing(name: str) -> pl.Expr:
        return pl.when(change > 0).then(f"{name}_up").otherwise(f"{name}_down")

    rows = pairs.join(stems, on=_PAIR).join(topics, on=_PAIR)
    rows = rows.filter(
        agreeing("stems") >= LEAST_STEMS, agreeing("topics") >= _LEAST_TOPICS, pl.col("z").abs() >= least_z
    )
    return rows.sort("topic_change", *_PAIR, descending=[True, False, False])


def _longer_first(edits: pl.DataFrame) -> pl.DataFrame:
    """Whichever word moves. `both` has the two words in that order."""
    own, other = map(pl.col, _PAIR)
    longer = own.str.len_chars().cast(pl.Int64) - other.str.len_chars()
    in_order = (longer > 0) | ((longer == 0) & (own < other))
    return edits.with_columns(
        suffix=pl.when(in_order).then(own).otherwise(other),
        partner_suffix=pl.when(in_order).then(other).otherwise(own),
        both=pl.when(in_order).then(pl.concat_list("word", "partner")).otherwise(pl.concat_list("partner", "word")),
    )


def _stems(edits: pl.DataFrame) -> pl.Series:
    """Within a suffix pair, words are forms of one stem if they meet in one term, or one prefix starts another."""
    prefixes = edits.select(pl.concat_str(*_PAIR, pl.col("prefix").min().over(*_PAIR, "shared_term"), separator="\0"))
    stems, stem = {}, None
    for prefix in sorted(prefixes.to_series()):
        stems[prefix] = stem = stem if stem and prefix.startswith(stem) else prefix
    return pl.Series("stem", [stems[prefix] for prefix in prefixes.to_series()], pl.String)
