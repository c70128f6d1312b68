"""The edits worth trying and their effects, word by word and by suffix pair.

A candidate is a row: `word`, the `source` and `target` of its move, and a `partner` word.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein, Prefix
from rapidfuzz.process import cdist, cpdist

from met.retrieval.explain.moves import NO_QUERY_TERM, effects_of
from met.retrieval.explain.search import Search
from met.retrieval.explain.words import Ids, Words
from met.retrieval.models import Values

_SHORTEST_PREFIX = 2
_LEAST_SIMILARITY = 0.8
_PAIRS = {"word": pl.Int64, "partner": pl.Int64}

_CHANGE = pl.col("change")
_EXAMPLES = 3
_DIGITS = 12  # sums that are equal on paper sort as equal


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
    return _movable(both_ways, search).with_columns(target=pl.lit(NO_QUERY_TERM, pl.Int64))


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
        shorter, longer = (pick.outer(lengths[sought], lengths[seen]) for pick in (np.minimum, np.maximum))
        alike = (prefix >= _SHORTEST_PREFIX) & (5 * prefix >= 3 * shorter) & (3 * prefix >= longer)
        alike |= (
            cdist(spellings[sought], spellings[seen], scorer=Levenshtein.normalized_similarity) >= _LEAST_SIMILARITY
        )
        rows, columns = alike.nonzero()
        found.append(np.column_stack([words[seen[columns]], words[sought[rows]]]))
    return _joins(pl.DataFrame(np.concatenate(found), schema=_PAIRS, orient="row"), search, asked)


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


def _asked(search: Search, topics: Sequence[int]) -> pl.DataFrame:
    """The query words of these topics that have a stem, each with that term."""
    return search.query_words.filter(pl.col("topic").is_in(topics), "is_stem")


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


def tried_edits(pairs: pl.DataFrame, search: Search, before: Values, chosen: Sequence[int]) -> pl.DataFrame:
    """A row per candidate that changes some topic's value, the best edit first."""
    moves = pairs.select("word", "term", "source", "target").unique().sort("word", "target")
    effects = effects_of(moves, search, before)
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
    counts = search.words.counts
    words, partners = (search.words.keys.gather(edits[side]) for side in _PAIRS)
    shared = pl.Series(cpdist(words.to_list(), partners.to_list(), scorer=Prefix.similarity)).cast(pl.Int64)
    is_split = (edits["target"] == NO_QUERY_TERM).all()
    return edits.select(
        word=search.words.spellings.gather(edits["word"]),
        count=counts[edits["word"].to_numpy()],
        term="term",
        partner=search.words.spellings.gather(edits["partner"]),
        edit=_unused_terms(words, search) if is_split else search.terms.gather(edits["target"]),
        suffix=words.str.slice(shared),
        partner_suffix=partners.str.slice(shared),
        topics_up="topics_up",
        topics_down="topics_down",
        topic_change="topic_change",
        ap_change="ap_change",
        map_change=pl.col("ap_change") / len(before),
    ).sort("topic_change", "ap_change", "word", "edit", descending=[True, True, False, False])


def by_suffix_pair(edits: pl.DataFrame) -> pl.DataFrame:
    """The edits' effects, each made alone, added up."""
    weightiest = edits.sort(pl.col("topic_change").abs(), descending=True, maintain_order=True)
    groups = weightiest.group_by("suffix", "partner_suffix", maintain_order=True).agg(
        pl.len().alias("words"),
        pl.col("topic_change", "ap_change", "map_change").sum(),
        edits_up=(pl.col("ap_change") > 0).sum(),
        edits_down=(pl.col("ap_change") < 0).sum(),
        examples=pl.concat_list("word", "partner").head(_EXAMPLES),
    )
    return groups.sort(
        pl.col("topic_change").round(_DIGITS), "suffix", "partner_suffix", descending=[True, False, False]
    )


def _with_partners(edits: pl.DataFrame, pairs: pl.DataFrame, search: Search) -> pl.DataFrame:
    """A query word of the topic that the edit moves most; failing that, the commonest partner."""
    asked = search.query_words.select("topic", partner="word", asked=True).unique()
    options = edits.join(pairs.select("word", "target", "partner"), on=["word", "target"])
    options = options.join(asked, on=["topic", "partner"], how="left")
    options = options.with_columns(often=search.words.counts[options["partner"].to_numpy()])
    ranked = options.sort("asked", "often", "partner", descending=[True, True, False], nulls_last=True)
    return ranked.unique("move", keep="first", maintain_order=True)


def _unused_terms(words: pl.Series, search: Search) -> pl.Series:
    """For each of these words a term that nothing has yet: the word, with as many `_` as that takes."""
    terms = words
    while (taken := pl.Series(search.words.members(terms).sum(axis=1) > 0)).any():
        terms = (terms + "_").zip_with(taken, terms)
    return terms
