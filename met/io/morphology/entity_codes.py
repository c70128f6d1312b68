"""Complexity codes of entities: a table `entity target code fault`, or a sheet that met wrote for review."""

import polars as pl

from met.errors import MetError
from met.io.morphology.analysis_files import loaded
from met.io.sheets import SheetKind, chosen, is_sheet, read_sheet, table_cells
from met.io.source import Source, refuse
from met.io.table import missing_separator, read_table

# Each fault in the reference, and other ways to write it.
FAULTS = {
    "wrong type": ("type",),
    "no entity": ("not an entity",),
    "invalid reference": ("invalid",),
    "not derived": (),
    "unclear target": ("unclear",),
    "misspelt": ("misspelled", "misspelling", "typo"),
}
SHEET = SheetKind(
    "entities",
    keys=("entity", "type"),
    editable=("target", "code", "fault"),
    shown=("derived", "derived from", "count", "context"),
)
_HEADINGS = {
    "entity": ("form", "mention", "named entity"),
    "target": ("canonical", "canonical form", "lemma"),
    "code": ("complexity", "complexity code"),
    "fault": ("error", "fault in the reference", "reference fault"),
    "type": ("class", "entity type"),
}
_ACCEPT = ["ok", "yes", "y", "x"]
_NOTHING = ["-", "–", "_", "none"]


def read_entity_codes(source: Source) -> pl.DataFrame:
    """`line`, `entity`, `type`, `target`, `code`, `fault` and `derived` (a sheet's suggestion), each null if empty."""
    source = loaded(source)
    rows = _from_sheet(source) if is_sheet(source, SHEET) else _from_table(source)
    if rows.is_empty():
        raise MetError(f"{source} holds no entities. Each line should be entity<TAB>target<TAB>code<TAB>fault")
    refuse(rows.filter(pl.col("entity").is_null()), source, "the entity is missing")
    rows = rows.with_columns(
        pl.when(~pl.col(name).str.to_lowercase().is_in(_NOTHING)).then(name) for name in ("target", "code", "fault")
    )
    return chosen(rows, source, "fault", FAULTS).select("line", *_HEADINGS, "derived")


def _from_table(source: Source) -> pl.DataFrame:
    sheet = read_table(source, _HEADINGS)
    if sheet.rows.height and sheet.rows["target"].is_null().all() and not sheet.layout.has_header:
        missing_separator(sheet, source, "target", "an entity and its target")
    return table_cells(sheet, source, list(_HEADINGS)).with_columns(derived=pl.lit(None, pl.String))


def _from_sheet(source: Source) -> pl.DataFrame:
    """`ok` in place of a code accepts the derived one. A derived code lapses when its target is changed."""
    rows = read_sheet(source, SHEET)
    rows = rows.with_columns(derived=pl.when(pl.col("derived from") == pl.col("target")).then("derived"))
    accepted = pl.col("code").str.to_lowercase().is_in(_ACCEPT)
    problem = "there is no code derived for this target to accept. Write the code itself, such as C1D0"
    refuse(rows.filter(accepted & pl.col("derived").is_null()), source, problem)
    return rows.with_columns(code=pl.when(accepted).then("derived").otherwise("code"))
