"""What each rule does: the words that would have other terms without it, and its exact effect on each topic."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from met._util.arrays import count_matrix
from met.options import Retrieval
from met.retrieval.explain.bounds import NOISE
from met.retrieval.explain.moves import Varied, trials_at_once
from met.retrieval.explain.search import Search, Topics
from met.retrieval.rewriting import Rewriting
from met.rules import Affixes, Letters, Rules, Stems, Step, Truncation
from met.text import strings

_MOVES = {"rule": pl.Int64, "id": pl.Int64, "without": pl.String}


def moves_of(rules: Rules, words: pl.Series, stems: pl.Series | None) -> pl.DataFrame:
    """A row for each `rule` and each word whose `term` would be another `without` it.

    A rule is its position in `rules.places`, and a word's `id` its position in `words`. `stems` are the base's.
    """
    numbers = iter(range(len(rules.places)))

    def part(ids: pl.Series, without: pl.Series) -> pl.DataFrame:
        return pl.DataFrame({"rule": np.full(len(ids), next(numbers)), "id": ids, "without": without}).cast(
            pl.Schema(_MOVES)
        )

    moves, forms = pl.DataFrame(schema=_MOVES), words
    if stems is not None:
        forms = rules.overridden(words, stems)
        for ids, others in _omissions(rules.overrides, words):
            assert isinstance(others, Affixes)
            moves.extend(part(ids, Rules(overrides=others).overridden(words.gather(ids), stems.gather(ids))))
    for step in rules.steps:
        own = [part(ids, others.apply(forms.gather(ids))) for ids, others in _omissions(step, forms)]
        moves, forms = pl.concat([moves.with_columns(without=step.apply(moves["without"])), *own]), step.apply(forms)
    moves = moves.filter(~words.gather(moves["id"]).is_in(strings(rules.exceptions).implode()))
    excepted = ((words == word).arg_true() for word in rules.exceptions)
    moves = pl.concat([moves, *(part(ids, forms.gather(ids)) for ids in excepted)])
    moves = moves.with_columns(term=rules.terms(words, stems).gather(moves["id"]))
    return moves.filter(pl.col("term") != pl.col("without"))


def _omissions(step: Step, forms: pl.Series) -> Iterator[tuple[pl.Series, Step]]:
    """For each of its rules: the forms that the rule could touch, and the step without the rule."""
    if isinstance(step, Truncation):
        yield (forms.str.len_chars() > step.length).arg_true(), Letters()
    elif isinstance(step, Stems):
        for stem in step.rules:
            rivals = tuple(each for each in step.rules if each != stem and each[0] == stem[0])
            yield forms.str.starts_with(stem).arg_true(), Stems(rivals)
    elif isinstance(step, Letters):
        for at, letter in enumerate(step.rules):
            touched = Letters(step.rules[:at]).apply(forms).str.contains(letter.text, literal=True)
            yield touched.arg_true(), Letters(step.rules[:at] + step.rules[at + 1 :])
    else:
        has = forms.str.ends_with if step.side == "suffixes" else forms.str.starts_with
        for at, affix in enumerate(step.rules):
            yield has(affix.text).arg_true(), replace(step, rules=step.rules[:at] + step.rules[at + 1 :])


def gains_of(moves: pl.DataFrame, rewriting: Rewriting, options: Retrieval) -> pl.DataFrame:
    """A row (`rule`, `topic`, `gain`) wherever a topic scores otherwise with the rule than without it.

    `moves` are of the term list, under the rules that `rewriting` applies. The first model and measure count.
    """
    collection = rewriting.collection
    search = Search(rewriting, Topics(collection, options.model_copy(update={"models": options.models[:1]})))
    moves = moves.with_columns(word=collection.vocabulary.term_list[moves["id"].to_numpy()])
    tokens = search.request.queries.tokens.with_columns(pl.col("topic", "word").cast(pl.Int64))
    touched = pl.concat([moves.select("rule", "term"), moves.select("rule", term="without")]).unique()
    pairs = touched.join(tokens, on="term").select("rule", "topic").unique().sort("rule", "topic")
    if pairs.is_empty():
        return pairs.with_columns(gain=pl.lit(0.0))

    # Each of those topics is also run with all the rules, as rule -1. A term that a rule leaves alone is that run's.
    trials = pl.concat([pairs.select(rule=pl.lit(-1, pl.Int64), topic="topic").unique(maintain_order=True), pairs])
    asked = trials.with_row_index("trial").join(tokens, on="topic", maintain_order="left_right")
    asked = asked.join(moves.select("rule", "word", "without"), on=["rule", "word"], how="left", maintain_order="left")
    asked = asked.with_columns(term=pl.coalesce("without", "term"))
    asked = asked.join(touched.with_columns(by="rule"), on=["rule", "term"], how="left", maintain_order="left")
    variants = asked.select("term", rule=pl.col("by").fill_null(-1))
    distinct = variants.unique(maintain_order=True).with_row_index("row")
    asked = asked.with_columns(term=variants.join(distinct, on=["rule", "term"], maintain_order="left")["row"])

    mixture = _members(distinct, moves, rewriting)
    words = np.unique(mixture.indices)
    fields = [Varied(field, field.counts.postings(words), mixture[:, words]) for field in rewriting.fields]
    found, step = [], trials_at_once(search)
    for first in range(0, trials.height, step):
        some = asked.filter(pl.col("trial").is_between(first, first + step, "left"))
        some = some.select("position", "length", "term", topic=pl.col("trial") - first)
        found.append(search.topics.tried(trials["topic"].slice(first, step).to_numpy(), fields, some))
    values = trials.with_columns(value=np.concatenate(found))
    both = values.filter(pl.col("rule") >= 0).join(values.filter(rule=-1), on="topic", maintain_order="left")
    gains = both.select("rule", "topic", gain=pl.col("value_right") - pl.col("value"))
    return gains.filter(pl.col("gain").abs() > NOISE)


def _members(variants: pl.DataFrame, moves: pl.DataFrame, rewriting: Rewriting) -> csr_array:
    """For each `row`, the words that would have its `term` without its `rule`."""
    terms = variants["term"].unique().sort()
    members = rewriting.units_of(terms)[terms.search_sorted(variants["term"]).to_numpy()]
    leaving = moves.join(variants, on=["rule", "term"])
    entering = moves.join(variants, left_on=["rule", "without"], right_on=["rule", "term"])
    left, entered = (
        count_matrix(each["row"].to_numpy(), each["word"].to_numpy(), members.shape) for each in (leaving, entering)
    )
    return csr_array(members - left + entered)
