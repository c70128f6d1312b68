"""The edits worth trying and their effects.

A candidate is a row: `word`, the `source` and `target` of its move, and a `partner` word.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein, Prefix
from rapidfuzz.process import cdist, cpdist

from met.retrieval.explain.moves import MOVE, NO_QUERY_TERM
from met.retrieval.explain.search import Search
from met.retrieval.explain.words import Ids, Words

COLUMNS = (
    *("word", "count", "term", "partner", "edit", "suffix", "partner_suffix"),
    *("topics_up", "topics_down", "topic_change", "ap_change", "map_change"),
)
_SHORTEST_PREFIX = 2
_LEAST_SIMILARITY = 0.8
_PAIRS = {"word": pl.Int64, "partner": pl.Int64}

_CHANGE = pl.col("change")
DIGITS = 12  # sums that are equal on paper sort as equal


def splits(search: Search, reference: Words, topics: Sequence[int]) -> pl.DataFrame:
    """Each word of a merge with a query word that the reference does not make, given a term of its own."""
    asked = _asked(search, topics)
    members = search.members.tocoo()
    merged = pl.DataFrame({"term": members.row, "word": members.col}).cast(pl.Int64)
    merged = merged.filter(search.words.counts[members.col] > 0)
    merged = pl.concat([merged, search.query_words.select("term", "word")]).unique()
    pairs = asked.select("term", partner="word").unique().join(merged, on="term").select(*_PAIRS)
    pairs = pairs.filter(~_is_merged(pairs, search.words, reference))
    both_ways = pl.concat([pairs, pairs.select(word="partner", partner="word")]).unique()
    return parted(_movable(both_ways, search), search)


def parted(pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """Those of the candidates whose word shares a query term with another word, each given a term of its own."""
    shared = np.flatnonzero(np.diff(search.members.indptr) > 1)
    return pairs.filter(pl.col("source").is_in(shared)).with_columns(target=pl.lit(NO_QUERY_TERM, pl.Int64))


def lookalikes(search: Search, topics: Sequence[int]) -> pl.DataFrame:
    """Each word of a topic's relevant documents that resembles one of its query words, given that word's term."""
    asked, rankers = _asked(search, topics), search.topics.rankers
    relevant = np.unique(np.concatenate([rankers[topic].relevant for topic in topics]))
    words_in = search.words.within(relevant)
    words = np.unique(np.concatenate([asked["word"].to_numpy(), *words_in.values()]))
    spellings = np.array(search.words.keys.gather(words).to_list(), dtype=object)
    lengths = search.words.keys.gather(words).str.len_chars().to_numpy()
    found = [np.zeros((0, 2), dtype=np.int64)]
    for topic, query in asked.group_by("topic").agg("word").iter_rows():
        if not len(rankers[topic].relevant):
            continue
        seen = words.searchsorted(np.unique(np.concatenate([words_in[d] for d in rankers[topic].relevant])))
        sought = words.searchsorted(query)
        prefix = cdist(spellings[sought], spellings[seen], scorer=Prefix.similarity)
        alike = _start_alike(prefix, lengths[sought, None], lengths[seen])
        alike |= (
            cdist(spellings[sought], spellings[seen], scorer=Levenshtein.normalized_similarity) >= _LEAST_SIMILARITY
        )
        rows, columns = alike.nonzero()
        found.append(np.column_stack([words[seen[columns]], words[sought[rows]]]))
    return _joins(pl.DataFrame(np.concatenate(found), schema=_PAIRS, orient="row"), search, asked)


def with_the_same_suffixes(pairs: pl.DataFrame, search: Search, topics: Sequence[int], least: int) -> pl.DataFrame:
    """For each suffix pair that so many of these candidates have: every word that differs by it from a query word.

    The words of relevant documents show only what a merge gains. These also show what it costs.
    """
    asked, keys = _asked(search, topics), search.words.keys
    seen = _cut(pairs, search.words)
    seen = pl.concat([seen, seen.select("prefix", suffix="partner_suffix", partner_suffix="suffix")]).unique()
    common = seen.group_by("suffix", "partner_suffix").len().filter(pl.col("len") >= least)
    partners, key = asked["word"].unique(), pl.col("key")
    cuts = pl.DataFrame({"partner": partners, "key": keys.gather(partners)})
    cuts = cuts.with_columns(at=pl.int_ranges(_SHORTEST_PREFIX, key.str.len_chars() + 1)).explode("at")
    found = cuts.with_columns(partner_suffix=key.str.slice("at")).join(common, on="partner_suffix")
    words = found.select(key.str.head("at") + pl.col("suffix")).to_series()
    lengths = (each.str.len_chars().to_numpy() for each in (words, found["key"]))
    found = found.with_columns(word=search.words.find(words)).filter(_start_alike(found["at"].to_numpy(), *lengths))
    return _joins(found.filter(pl.col("word") >= 0).select(*_PAIRS).cast(pl.Int64), search, asked)


def lost_merges(search: Search, reference: Words, topics: Sequence[int]) -> pl.DataFrame:
    """Each word that the reference merges with a query word and the system does not, given that word's term."""
    asked = _asked(search, topics)
    partners = asked.select(partner="word").unique()
    partners = partners.with_columns(word=reference.find(search.words.keys.gather(partners["partner"])))
    kinds = _kinds(reference, partners["word"].to_numpy()).join(partners, on="word")
    terms = kinds["term"].unique().sort()
    members = reference.members(terms).tocoo()
    sharing = pl.DataFrame(
        {"term": terms.gather(members.row), "word": search.words.find(reference.keys.gather(members.col))}
    )
    pairs = kinds.select("partner", "term").join(sharing.filter(pl.col("word") >= 0), on="term").select(*_PAIRS)
    return _joins(pairs.filter(_is_merged(pairs, search.words, reference)), search, asked)


def one_way(pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """Moving either of two words parts or merges the same two. Where both are candidates, this keeps the rarer."""
    often = pl.Series(search.words.counts[pairs["word"].to_numpy()])
    two = pl.struct(first=pl.min_horizontal(*_PAIRS), second=pl.max_horizontal(*_PAIRS))
    return pairs.sort(pl.lit(often), "word").filter(two.is_first_distinct())


def _asked(search: Search, topics: Sequence[int]) -> pl.DataFrame:
    """The query words of these topics that have a stem, each with that term."""
    return search.query_words.filter(pl.col("topic").is_in(topics), "is_stem")


def _start_alike(prefix: Ids, one: Ids, other: Ids) -> NDArray[np.bool_]:
    """From the lengths of two words and of their common prefix."""
    shorter, longer = np.minimum(one, other), np.maximum(one, other)
    return (prefix >= _SHORTEST_PREFIX) & (5 * prefix >= 3 * shorter) & (3 * prefix >= longer)


def _cut(pairs: pl.DataFrame, words: Words) -> pl.DataFrame:
    """Each pair's common `prefix`, and what is left of either word."""
    word, partner = (words.keys.gather(pairs[side]) for side in _PAIRS)
    at = pl.Series(cpdist(word.to_list(), partner.to_list(), scorer=Prefix.similarity)).cast(pl.Int64)
    return pl.select(prefix=word.str.head(at), suffix=word.str.slice(at), partner_suffix=partner.str.slice(at))


def _is_merged(pairs: pl.DataFrame, own: Words, reference: Words) -> pl.Series:
    """Whether the reference gives the two words one stem, or else the very same terms."""
    word, partner = (pl.Series(reference.find(own.keys.gather(pairs[side]))) for side in _PAIRS)
    kinds = _kinds(reference, pl.concat([word, partner]).to_numpy())
    one, other = (
        each.replace_strict(kinds["word"], kinds["kind"].rank("dense"), default=None) for each in (word, partner)
    )
    return (one == other).fill_null(False) | (own.keys.gather(pairs["word"]) == own.keys.gather(pairs["partner"]))


def _kinds(words: Words, ids: Ids) -> pl.DataFrame:
    """For each known `word` with terms: one `term`, and a `kind` that it shares with the words merged with it."""
    stems = words.stems_of(ids[ids >= 0]).with_columns(kind="term")
    others = words.terms_of(ids[ids >= 0]).join(stems, on="word", how="anti").group_by("word")
    return pl.concat([stems, others.agg(pl.first("term"), kind=pl.col("term").sort().str.join("\0"))])


def _joins(pairs: pl.DataFrame, search: Search, asked: pl.DataFrame) -> pl.DataFrame:
    targets = asked.select(partner="word", target="term").unique()
    return _movable(pairs.unique(), search).join(targets, on="partner").filter(pl.col("source") != pl.col("target"))


def _movable(pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """The pairs whose word can be edited and has a stem, with that `term` and its number as `source`."""
    pairs = pairs.filter(search.words.is_editable[pairs["word"].to_numpy()])
    terms = search.words.stems_of(pairs["word"].to_numpy())
    numbers = search.terms.to_frame("term").with_columns(source=pl.int_range(pl.len()))
    terms = terms.join(numbers, on="term", how="left").with_columns(pl.col("source").fill_null(NO_QUERY_TERM))
    return pairs.join(terms, on="word")


def tried_edits(pairs: pl.DataFrame, effects: pl.DataFrame, search: Search, chosen: Sequence[int]) -> pl.DataFrame:
    """A row per candidate that changes a chosen topic's value, the best edit first.

    Beside `COLUMNS` it has the `topics` that move with their `changes`, the two words' `prefix`, and the `shared_term`
    that they have or would have. A merge is left out if half its gain comes from leaving the word's present term, so
    the effects must include those of its `parted` twin.
    """
    in_chosen = pl.col("topic").is_in(chosen)
    effects = effects.with_columns(size=search.indexing.collection.judged.sizes[effects["topic"].to_numpy()])
    totals = effects.group_by(MOVE, maintain_order=True).agg(
        *ups_and_downs("topics", _CHANGE),
        topic=pl.col("topic").sort_by(in_chosen, _CHANGE.abs(), descending=True, maintain_order=True).first(),
        topics="topic",
        changes=_CHANGE,
        topic_change=_CHANGE.filter(in_chosen).sum().round(DIGITS),
        ap_change=_CHANGE.sum().round(DIGITS),
        map_change=(_CHANGE * pl.col("size")).sum().round(DIGITS) / search.topics.rows.height,
        moves_chosen=in_chosen.any(),
    )
    is_split = pl.col("target") == NO_QUERY_TERM
    gain = pl.col("ap_change")
    gains_by_parting = ~is_split & (gain > 0) & (2 * gain.filter(is_split).sum().over("word") >= gain)
    edits = _with_partners(pairs.join(totals.filter("moves_chosen", ~gains_by_parting), on=MOVE), search)
    words, are_splits = search.words, edits.select(is_split.all()).item()
    edit = (
        _unused_terms(words.keys.gather(edits["word"]), search) if are_splits else search.terms.gather(edits["target"])
    )
    return edits.with_columns(
        *_cut(edits, words),
        word=words.spellings.gather(edits["word"]),
        count=words.counts[edits["word"].to_numpy()],
        partner=words.spellings.gather(edits["partner"]),
        edit=edit,
        shared_term="term" if are_splits else edit,
    ).sort("topic_change", "ap_change", "word", "edit", descending=[True, True, False, False])


def ups_and_downs(name: str, change: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    return (change > 0).sum().alias(f"{name}_up"), (change < 0).sum().alias(f"{name}_down")


def _with_partners(options: pl.DataFrame, search: Search) -> pl.DataFrame:
    """One row for each move: with a query word of the topic that it moves most, or else with the commonest partner."""
    asked = search.query_words.select("topic", partner="word", asked=True).unique()
    options = options.join(asked, on=["topic", "partner"], how="left")
    options = options.with_columns(often=search.words.counts[options["partner"].to_numpy()])
    ranked = options.sort("asked", "often", "partner", descending=[True, True, False], nulls_last=True)
    return ranked.unique(MOVE, keep="first", maintain_order=True)


def _unused_terms(words: pl.Series, search: Search) -> pl.Series:
    """For each of these words a term that nothing has yet: the word, with as many `_` as that takes."""
    terms = words
    while (taken := pl.Series(search.words.members(terms).sum(axis=1) > 0)).any():
        terms = (terms + "_").zip_with(taken, terms)
    return terms
