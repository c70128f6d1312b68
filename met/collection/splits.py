"""Dividing topics into parts that share no known item, so that what is learnt on one part can be tested on another.

The parts follow from the judgments alone, whatever their order.
"""

import hashlib

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from met._util.arrays import count_matrix
from met.options import HALVES

_LARGEST_GROUP = 0.1  # of the topics
_MOST_RELEVANT = 16  # a topic with more relevant documents seeks no known item


def half_of(qrels: pl.DataFrame, split: str) -> pl.Series:
    """The ids of the topics in `dev` or in `test`."""
    return parts_of(qrels, len(HALVES)).filter(part=HALVES.index(split))["topic"]


def parts_of(qrels: pl.DataFrame, parts: int, seed: int = 0) -> pl.DataFrame:
    """A row (`topic`, `part`) for each judged topic.

    The groups stand in the order of a hash, and that line is cut into equal parts. So a change to the judgments moves
    only the groups that it touches, and those at a cut.
    """
    topics = qrels["topic"].unique().sort()
    groups = _groups(qrels, topics)
    firsts = topics.gather(np.unique(groups, return_index=True)[1])
    order = np.argsort([hashlib.sha256(f"{seed} {topic}".encode()).hexdigest() for topic in firsts])
    sizes, part_of = np.bincount(groups)[order], np.zeros(len(order), dtype=np.int64)
    part_of[order] = parts * (2 * sizes.cumsum() - sizes) // (2 * len(topics))  # by the middle of each group
    return pl.DataFrame({"topic": topics, "part": part_of[groups]})


def _groups(qrels: pl.DataFrame, topics: pl.Series) -> NDArray[np.integer]:
    """Topics that share a relevant document go together, and so do those with the very same relevant documents.

    Topics with many relevant documents would chain all into one group. So only those with at most some number are
    linked by a shared one: the largest number that keeps the groups small.
    """
    relevant = qrels.filter(pl.col("grade") > 0).sort("docno")
    pairs = relevant.select(row=topics.search_sorted(relevant["topic"]), item="docno", size=pl.len().over("topic"))
    wholes = pairs.group_by("row").agg(pl.col("item").str.join("\0"))

    def linked(most: int) -> NDArray[np.integer]:
        links = pl.concat([wholes, pairs.filter(pl.col("size") <= most).drop("size")])
        rows, items = links["row"].to_numpy(), links["item"].rank("dense").to_numpy() + len(topics) - 1
        size = len(topics) + links.height
        labels = connected_components(count_matrix(rows, items, (size, size)), directed=False)[1]
        return np.unique(labels[: len(topics)], return_inverse=True)[1]

    groups = linked(1)
    largest = max(_LARGEST_GROUP * len(topics), int(np.bincount(groups).max()))
    for most in range(2, _MOST_RELEVANT + 1):
        if np.bincount(wider := linked(most)).max() > largest:
            break
        groups = wider
    return groups
