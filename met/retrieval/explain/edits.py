"""Candidate edits with their effects, word by word and by suffix pair."""

from collections.abc import Sequence

import polars as pl
from rapidfuzz.distance import Prefix
from rapidfuzz.process import cpdist

from met.retrieval.explain.judge import Judge
from met.retrieval.explain.moves import NO_QUERY_TERM, effects_of
from met.retrieval.explain.search import Search

_CHANGE = pl.col("change")
_EXAMPLES = 3
_DIGITS = 12  # sums that are equal on paper sort as equal


def tried_edits(pairs: pl.DataFrame, search: Search, judges: Sequence[Judge], chosen: Sequence[int]) -> pl.DataFrame:
    """A row per candidate that changes some topic's AP, the best edit first."""
    moves = pairs.select("word", "term", "source", "target").unique().sort("word", "target")
    effects = effects_of(moves, search, judges)
    moves = moves.with_columns(move=pl.int_range(pl.len()))
    in_chosen = pl.col("topic").is_in(chosen)
    totals = effects.group_by("move", maintain_order=True).agg(
        topic=pl.col("topic").sort_by(in_chosen, _CHANGE.abs(), descending=True, maintain_order=True).first(),
        topics_up=(_CHANGE > 0).sum(),
        topics_down=(_CHANGE < 0).sum(),
        topic_change=_CHANGE.filter(in_chosen).sum().round(_DIGITS),
        ap_change=_CHANGE.sum().round(_DIGITS),
        moves_chosen=in_chosen.any(),
    )
    edits = _with_partners(moves.join(totals.filter("moves_chosen"), on="move"), pairs, search)
    counts = search.collection.vocabulary.counts
    words, partners = search.spelt(edits["word"]), search.spelt(edits["partner"])
    shared = pl.Series(cpdist(words.to_list(), partners.to_list(), scorer=Prefix.similarity)).cast(pl.Int64)
    is_split = (edits["target"] == NO_QUERY_TERM).all()
    return edits.select(
        word=words,
        count=counts[edits["word"].to_numpy()],
        term="term",
        partner=partners,
        edit=_unused_terms(words, search) if is_split else search.terms.gather(edits["target"]),
        suffix=words.str.slice(shared),
        partner_suffix=partners.str.slice(shared),
        topics_up="topics_up",
        topics_down="topics_down",
        topic_change="topic_change",
        ap_change="ap_change",
        map_change=pl.col("ap_change") / len(search.collection.judged.topics),
    ).sort("topic_change", "ap_change", "word", "edit", descending=[True, True, False, False])


def by_suffix_pair(edits: pl.DataFrame) -> pl.DataFrame:
    """The edits' effects, each made alone, added up."""
    shown = pl.col("suffix", "partner_suffix").replace("", "∅")
    weightiest = edits.sort(pl.col("topic_change").abs(), descending=True, maintain_order=True)
    groups = weightiest.group_by("suffix", "partner_suffix", maintain_order=True).agg(
        pl.len().alias("words"),
        pl.col("topic_change", "ap_change", "map_change").sum(),
        edits_up=(pl.col("ap_change") > 0).sum(),
        edits_down=(pl.col("ap_change") < 0).sum(),
        examples=pl.format("{}/{}", "word", "partner").head(_EXAMPLES).str.join(", "),
    )
    groups = groups.with_columns(pair="-" + pl.concat_str(shown, separator=" / -"))
    return groups.sort(pl.col("topic_change").round(_DIGITS), "pair", descending=[True, False])


def _with_partners(edits: pl.DataFrame, pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """A query word of the topic that the edit moves most; failing that, the commonest partner."""
    asked = search.query_words.select("topic", partner="word", asked=True).unique()
    options = edits.join(pairs.select("word", "target", "partner"), on=["word", "target"])
    options = options.join(asked, on=["topic", "partner"], how="left")
    options = options.with_columns(often=search.collection.vocabulary.counts[options["partner"].to_numpy()])
    ranked = options.sort("asked", "often", "partner", descending=[True, True, False], nulls_last=True)
    return ranked.unique("move", keep="first", maintain_order=True)


def _unused_terms(words: pl.Series, search: Search) -> pl.Series:
    """For each of these distinct words a term that nothing has yet: the word, with as many `_` as that takes."""
    terms = words
    while (taken := pl.Series(search.rewriting.words_of(terms).sum(axis=1) > 0)).any():
        terms = (terms + "_").zip_with(taken, terms)
    return terms
