"""Training and test words with no lemma in both."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from met.errors import MetError
from met.io.morphology.analysis_files import distinct_analyses
from met.io.morphology.gold_list import FALSE, gold_list_text
from met.io.morphology.submission import submission_text
from met.metrics.full_form import full_gold
from met.metrics.gold import GoldFile
from met.results import Row
from met.text import fold


def split_gold(file: GoldFile, test_share: float, seed: int, language: str | None) -> dict[str, tuple[str, Row]]:
    """The text and the sizes of `train` and `test`. Gold that came as a submission stays one."""
    analyses, parts = full_gold(file.entries), {}
    tested = pl.col("word").is_in(words_to_test(analyses, test_share, seed, language).implode())
    as_submission = file.format == "submission" and not analyses["structure"].has_nulls()
    for name, side in (("train", ~tested), ("test", tested)):
        part = analyses.filter(side)
        text = (
            submission_text(distinct_analyses(file.entries).filter(side))
            if as_submission
            else gold_list_text(part, Path(f"{name}.tsv"))
        )
        parts[name] = text, {"words": part["word"].n_unique(), "lemmas": part["lemma"].drop_nulls().n_unique()}
    return parts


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
