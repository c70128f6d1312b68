"""One topic in detail: what its words became, and which words moved its relevant documents."""

import numpy as np
from numpy.typing import NDArray

from met.retrieval.explain.judge import Judge, Positions
from met.retrieval.explain.search import Search, row_of
from met.retrieval.run import DEPTH
from met.tables import Row

_WORDS_LISTED = 6


def word_rows(search: Search, reference: Search, topic: int) -> list[Row]:
    """A row per query word and term, with the words merged under that term."""
    counts = search.collection.vocabulary.counts
    theirs = reference.query_words.filter(topic=topic)
    searched, rows = search.weighted(topic), []
    for word, term in search.query_words.filter(topic=topic).select("word", "term").unique(maintain_order=True).rows():
        merged = np.setdiff1d(row_of(search.members, term)[0], [word])
        merged = merged[counts[merged] > 0]
        rows.append(
            {
                "word": search.collection.vocabulary.words[word],
                "count": int(counts[word]),
                "against_terms": " ".join(reference.terms.gather(theirs.filter(word=word)["term"])),
                "term": search.terms[term],
                "documents": len(row_of(search.counts, term)[0]),
                "searched": term in searched,
                "merged_count": len(merged),
                "merged": _listed(search, merged, counts[merged]),
                "all_merged": _listed(search, merged, counts[merged], len(merged)),
            }
        )
    return rows


def document_rows(search: Search, reference: Search, judge: Judge, topic: int) -> list[Row]:
    """A row per relevant document whose rank changed, by the change in its reciprocal rank."""
    before, after = _ranks(reference, judge, topic), _ranks(search, judge, topic)
    ranked = np.flatnonzero(np.minimum(before, after) <= DEPTH)
    before, after = before[ranked], after[ranked]
    matched_before, matched_after = _matching_words(reference, topic), _matching_words(search, topic)
    gained, lost = np.setdiff1d(matched_after, matched_before), np.setdiff1d(matched_before, matched_after)
    in_gained, in_lost = (search.collection.counts.postings(words)[:, ranked].tocsc() for words in (gained, lost))
    is_relevant = np.isin(ranked, judge.relevant)
    moved = np.flatnonzero(is_relevant & (before != after))
    rows = []
    for at in moved[np.argsort(1 / before[moved] - 1 / after[moved], kind="stable")]:
        rose = after[at] < before[at]
        passed = (before < before[at]) & (after > after[at]) if rose else (before >= before[at]) & (after < after[at])
        theirs, words = (in_lost, lost) if rose else (in_gained, gained)
        in_rivals = (theirs[:, np.flatnonzero(passed & ~is_relevant)] > 0).sum(axis=1)
        rows.append(
            {
                "docno": search.collection.docnos[int(ranked[at])],
                "move": "rose" if rose else "fell",
                "baseline_rank": int(before[at]) if before[at] <= DEPTH else None,
                "rank": int(after[at]) if after[at] <= DEPTH else None,
                "gained": _listed(search, gained, in_gained[:, [at]].sum(axis=1)),
                "lost": _listed(search, lost, in_lost[:, [at]].sum(axis=1)),
                "rivals": _listed(search, words, in_rivals),
            }
        )
    return rows


def _ranks(search: Search, judge: Judge, topic: int) -> Positions:
    """Every document's rank; DEPTH + 1 if it is not retrieved."""
    scores = judge.total(search.weighted(topic).values())
    (ranking,) = judge.rankings(scores[None], np.arange(len(scores)))
    ranks = np.full(len(scores), DEPTH + 1)
    ranks[ranking] = np.arange(1, len(ranking) + 1)
    return ranks


def _matching_words(search: Search, topic: int) -> NDArray[np.integer]:
    return np.unique(search.members[list(search.weighted(topic))].indices)


def _listed(search: Search, words: NDArray[np.integer], counts: NDArray[np.integer], most: int = _WORDS_LISTED) -> str:
    """The words that occur, commonest first, each with its count."""
    order = np.argsort(-counts.astype(np.int64), kind="stable")[: np.count_nonzero(counts)]
    shown = zip(search.spelt(words[order[:most]].astype(np.intp)), counts[order[:most]], strict=True)
    more = f" and {len(order) - most:,} more" if len(order) > most else ""
    return ", ".join(f"{word} ({count})" for word, count in shown) + more
