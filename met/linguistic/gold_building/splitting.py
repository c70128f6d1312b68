"""Parting gold into training and test words, so that no lemma is in both."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from met.errors import MetError
from met.formats.gold_list import FALSE
from met.text import fold


def words_to_test(gold: pl.DataFrame, test_share: float, seed: int, language: str | None) -> pl.Series:
    """Words that share a lemma, or differ only in case, form a family. Families are taken whole, in random order."""
    rows = gold.select(
        "word",
        form=fold(gold["word"], language),
        lemma=pl.when(pl.col("verdict") != FALSE, pl.col("lemma") != "_").then(fold(gold["lemma"], language)),
    )
    rows = rows.with_columns(pl.col("form").rank("dense") - 1)
    forms = rows["form"].n_unique()
    links = rows.drop_nulls("lemma").select("form", pl.col("lemma").rank("dense") - 1 + forms)
    nodes = forms + links["lemma"].n_unique()
    graph = coo_array((np.ones(links.height), (links["form"].to_numpy(), links["lemma"].to_numpy())), (nodes, nodes))
    count, family_of_node = connected_components(graph, directed=False)
    words = rows.unique("word", keep="first", maintain_order=True)
    family = family_of_node[words["form"].to_numpy()]
    sizes = np.bincount(family, minlength=count).tolist()

    room, tested = max(1, round(test_share * words.height)), np.zeros(count, dtype=bool)
    for candidate in np.random.default_rng(seed).permutation(count).tolist():
        if sizes[candidate] <= room:
            tested[candidate], room = True, room - sizes[candidate]
    chosen = words["word"].filter(pl.Series(tested[family]))
    if len(chosen) in (0, words.height):
        raise MetError(
            f"the {words.height:,} words cannot be parted at the share {test_share}: shared lemmas join them into "
            f"{count:,} families, the largest of {max(sizes):,} words"
        )
    return chosen
