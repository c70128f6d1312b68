"""The sheet on which people give targets, and accept or correct derived codes."""

import polars as pl

from met.formats.entity_codes import SHEET
from met.formats.review_sheet import write_sheet
from met.formats.source import Source
from met.notes import note

_CONTEXT_TOKENS = 6


def write_review(sheet: Source, entities: pl.DataFrame, tokens: pl.DataFrame) -> None:
    """A row for each distinct entity and type: first those without a code, then the relevant, each by frequency."""
    forms = entities.with_columns(count=pl.len().over(SHEET.keys)).unique(SHEET.keys, keep="first", maintain_order=True)
    forms = forms.with_columns(context=_contexts(forms, tokens))
    order = [-pl.col("count").cast(pl.Int64)]
    if "code" in forms.columns:
        order.insert(0, pl.col("relevant").not_())
        derived = pl.when("derived")
        forms = forms.with_columns(
            derived.then("target").alias("derived from"),
            derived=derived.then("code"),
            code=derived.then(None).otherwise("code"),
        )
    added = write_sheet(sheet, SHEET, forms.sort(order, maintain_order=True))
    note(f"{sheet}: {added:,} rows added. Fill in target, code (or ok) and fault, then pass the sheet to --codes")


def _contexts(forms: pl.DataFrame, tokens: pl.DataFrame) -> pl.Series:
    """The words around each entity, within its sentence."""
    first = (pl.col("start").cast(pl.Int64) - _CONTEXT_TOKENS).clip(0)
    last = (pl.col("end") + _CONTEXT_TOKENS + 1).clip(upper_bound=tokens.height)
    near = forms.select("sentence", at=pl.int_ranges(first, last)).with_row_index().explode("at")
    around = tokens[near["at"]]
    words = near.with_columns(around["form"]).filter(near["sentence"] == around["sentence"])
    return words.group_by("index", maintain_order=True).agg("form")["form"].list.join(" ")
