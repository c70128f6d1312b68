"""The statistics of a golden list (Santos, Costa and Rocha 2003)."""

import polars as pl

from met.formats.gold_list import NON_WORD, POSSIBLE, UNDECIDED
from met.linguistic.counts import count_columns, share
from met.linguistic.full_analysers.full_form import NO_POS, keyed
from met.tables import Column, Table


def describe(gold: pl.DataFrame, language: str | None = None) -> list[Table]:
    """The tables `summary`, `ambiguity` and `pos`. Only possible analyses count, and each once."""
    analyses = keyed(gold.filter(verdict=POSSIBLE), "full", language).unique(["word", "key"], keep="first")
    analyses = analyses.select("word", "lemma", pl.col("pos").fill_null(NO_POS), of_form=pl.len().over("word"))
    forms = analyses["word"].n_unique()
    summary = {
        "forms": forms,
        "analyses": analyses.height,
        "analyses_per_form": share(analyses.height, forms),
        "lemmas": analyses["lemma"].n_unique(),
        "non_words": gold.filter(verdict=NON_WORD)["word"].n_unique(),
        "undecided": gold.filter(verdict=UNDECIDED).height,
    }
    columns = [*count_columns("forms", "analyses"), Column("analyses_per_form", "analyses per form", "number")]
    columns += count_columns("lemmas", "non_words", "undecided")

    ambiguity = analyses.group_by(analyses="of_form").agg(forms=pl.col("word").n_unique()).sort("analyses")

    in_form = analyses.group_by("pos", "word").agg(pl.col("of_form").first(), analyses=pl.len())
    by_pos = in_form.group_by("pos").agg(
        pl.len().alias("forms"), pl.col("analyses").sum(), weight=pl.col("analyses").sum() / pl.col("of_form").sum()
    )
    pos_columns = [
        Column("pos", "part of speech"),
        *count_columns("forms", "analyses"),
        Column("weight", "weight", "score"),
    ]
    weight = "The weight is a part of speech's analyses over all analyses of the forms that have it."
    return [
        Table("summary", "Gold", columns, [summary]),
        Table("ambiguity", "Ambiguity", count_columns("analyses", "forms"), ambiguity.to_dicts()),
        Table("pos", "By part of speech", pos_columns, by_pos.sort("pos").to_dicts(), [weight]),
    ]
