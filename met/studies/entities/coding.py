"""Giving each gold entity its target, code and fault, and the sheet on which people review those."""

import polars as pl

from met.analysers.systems import System
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote
from met.io.morphology.entity_codes import SHEET, read_entity_codes
from met.io.sheets import write_sheet
from met.io.source import Source
from met.studies.entities.derivation import Code, Deriver
from met.text import strings

_FORM = ["entity", "type"]
_GIVEN = ["target", "code", "fault", "derived"]

_CONTEXT_TOKENS = 6


def coded(entities: pl.DataFrame, table: Source, analyser: System | None, language: str | None) -> pl.DataFrame:
    """Add `target`, `code`, `fault`, and whether the code is `derived`, `relevant` and `complex`."""
    rows = _checked(read_entity_codes(table), table)
    forms = _looked_up(entities.select(_FORM).unique(maintain_order=True), rows, table)
    forms = _with_derived_codes(forms, analyser, language)
    codes = {text: Code.parse(text) or Code() for text in forms["code"].drop_nulls().unique()}
    code = pl.col("code")
    forms = forms.with_columns(
        relevant=code.is_in([text for text, parsed in codes.items() if parsed.is_relevant]),
        complex=code.is_in([text for text, parsed in codes.items() if parsed.is_complex]),
    )
    entities = entities.join(forms, on=_FORM, how="left", maintain_order="left")
    if uncoded := entities.filter(code.is_null(), pl.col("fault").is_null())["entity"].to_list():
        diagnose("uncoded-entities", count=len(uncoded), total=entities.height, examples=dict.fromkeys(uncoded))
    return entities


def _checked(rows: pl.DataFrame, table: Source) -> pl.DataFrame:
    """One row for each entity and type, with codes in their usual spelling."""
    for column in ("code", "derived"):
        spelling = {}
        written = rows.select("line", column).drop_nulls().unique(column, keep="first", maintain_order=True)
        for line, text in written.rows():
            if (code := Code.parse(text)) is None:
                raise MetError.at(table, line, f"{quote(text)} is no code such as C0D0, C1D0f or C0D1cmf")
            spelling[text] = str(code)
        rows = rows.with_columns(pl.col(column).replace(spelling))
    swapped = rows.filter(pl.col("target").str.contains(r"^C\d+D\d+[cmf]*$"))
    if swapped.height:
        raise MetError.at(table, swapped["line"][0], "a code stands in the place of the target, the second column")
    rows = rows.with_columns(pl.col("type").str.to_lowercase())
    rows = rows.unique(_FORM + _GIVEN, keep="first", maintain_order=True)
    if (twice := rows.filter(pl.struct(_FORM).is_duplicated())).height:
        first, second = twice.sort(_FORM, maintain_order=True).head(2).rows(named=True)
        problem = f"{quote(first['entity'])} is coded otherwise on line {first['line']}"
        raise MetError.at(table, second["line"], f"{problem}. Keep one row, or tell them apart by a column `type`")
    return rows


def _looked_up(forms: pl.DataFrame, rows: pl.DataFrame, table: Source) -> pl.DataFrame:
    """A row that names the type goes before one that does not. A name that is only listed as a target is its own."""
    typed = forms.with_columns(key=pl.col("type").str.to_lowercase()).join(
        rows.rename({"type": "key"}), on=["entity", "key"]
    )
    untyped = forms.join(rows.filter(pl.col("type").is_null()).drop("type"), on="entity")
    found = pl.concat([typed.drop("key"), untyped], how="diagonal").unique(_FORM, keep="first", maintain_order=True)
    if found.is_empty():
        raise MetError(f"{table} has none of the gold's entities, such as {examples(forms['entity'])}")
    if (unused := rows.join(found, on="line", how="anti", maintain_order="left")).height:
        diagnose("unused-codes", file=table, count=unused.height, examples=unused["entity"])
    is_target = pl.col("line").is_null() & pl.col("entity").is_in(rows["target"].drop_nulls().implode())
    forms = forms.join(found, on=_FORM, how="left", maintain_order="left")
    return forms.with_columns(target=pl.when(is_target).then("entity").otherwise("target")).drop("line")


def _with_derived_codes(forms: pl.DataFrame, analyser: System | None, language: str | None) -> pl.DataFrame:
    """A code in the table stands. Else the analyser's suggestion counts, and else the one that a sheet kept."""
    lacking = forms.filter(pl.col("code").is_null(), pl.col("target").is_not_null())
    pairs = lacking.select("entity", "target").unique(maintain_order=True)
    differing = pairs.filter(pl.col("entity") != pl.col("target"))
    deriver = Deriver(differing.rows(), analyser, language)
    codes = (deriver.code(entity, target) for entity, target in differing.iter_rows())
    differing = differing.with_columns(suggested=strings(None if code is None else str(code) for code in codes))
    forms = forms.join(differing, on=pairs.columns, how="left", maintain_order="left")
    unchanged = pl.when(pl.col("entity") == pl.col("target")).then(pl.lit(str(Code())))
    code = pl.coalesce("code", unchanged, "suggested", "derived")
    return forms.with_columns(code=code, derived=pl.col("code").is_null() & code.is_not_null()).drop("suggested")


def write_review(sheet: Source, entities: pl.DataFrame, tokens: pl.DataFrame) -> int:
    """A row for each distinct entity and type: first those without a code, then the relevant, each by frequency.

    Returns how many rows were new.
    """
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
    return write_sheet(sheet, SHEET, forms.sort(order, maintain_order=True))


def _contexts(forms: pl.DataFrame, tokens: pl.DataFrame) -> pl.Series:
    """The words around each entity, within its sentence."""
    first = (pl.col("start").cast(pl.Int64) - _CONTEXT_TOKENS).clip(0)
    last = (pl.col("end") + _CONTEXT_TOKENS + 1).clip(upper_bound=tokens.height)
    near = forms.select("sentence", at=pl.int_ranges(first, last)).with_row_index().explode("at")
    around = tokens[near["at"]]
    words = near.with_columns(around["form"]).filter(near["sentence"] == around["sentence"])
    return words.group_by("index", maintain_order=True).agg("form")["form"].list.join(" ")
