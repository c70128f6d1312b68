"""Whether a system's misses are morphologically harder than its hits, by Fisher's exact test."""

import numpy as np
import polars as pl

from met.linguistic.counts import share
from met.statistics.holm import holm
from met.tables import Chart, Column, Row, Table

_COLUMNS = (
    Column("system", "system"),
    Column("property", "property"),
    Column("hits", "hits", "count"),
    Column("hits_share", "with it", "share"),
    Column("misses", "misses", "count"),
    Column("misses_share", "with it", "share", marked_by="p"),
    Column("p", "p", "p"),
)


def complexity_table(entities: pl.DataFrame, found: pl.DataFrame) -> Table:
    counts = entities["code"].is_not_null() & entities["fault"].is_null()
    rows = []
    for key in ("relevant", "complex"):
        tests = [_test(entities[key].filter(counts), hits.filter(counts)) for hits in found]
        corrected = holm([test["p_raw"] for test in tests])
        rows += [
            {"system": name, "property": key} | test | {"p": p}
            for name, test, p in zip(found.columns, tests, corrected, strict=True)
        ]
    notes = ["p: Fisher's exact test, one-sided, of a higher share among misses; Holm's correction over the systems."]
    chart = Chart("bars", "Share of the misses that are relevant or complex", "system", "misses_share", "property")
    return Table("complexity", "Are misses more complex than hits?", _COLUMNS, rows, notes, charts=[chart])


def _test(has_property: pl.Series, hit: pl.Series) -> Row:
    from scipy.stats import fisher_exact

    hits, misses = int(hit.sum()), int((~hit).sum())
    hits_with, misses_with = int((has_property & hit).sum()), int((has_property & ~hit).sum())
    cells = np.array([[misses_with, misses - misses_with], [hits_with, hits - hits_with]])
    return {
        "hits": hits,
        "hits_with": hits_with,
        "hits_share": share(hits_with, hits),
        "misses": misses,
        "misses_with": misses_with,
        "misses_share": share(misses_with, misses),
        "p_raw": float(fisher_exact(cells, alternative="greater").pvalue) if hits and misses else None,
    }
