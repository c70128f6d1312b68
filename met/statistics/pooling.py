"""Whether pooled judgments favour some systems. A document that nobody judged counts as not relevant."""

from collections.abc import Iterable

from met.diagnostics import Diagnostic
from met.results import Evaluation, Row
from met.statistics.comparisons import grouped
from met.statistics.significance import DECIMALS

SUFFERS_FROM = 0.05  # how much more of its top ten is unjudged than of the best-judged system's


def unjudged_rows(evaluations: Iterable[Evaluation]) -> list[Row]:
    """A row for each collection, model and system, references too, where the judgments are pooled."""
    shares = {
        (each.collection, each.model, each.system): each.unjudged for each in evaluations if each.unjudged is not None
    }
    rows: list[Row] = []
    for (collection, model), family in grouped(shares, lambda key: key[:2]).items():
        least = min(family, key=shares.__getitem__)
        rows += (
            {"collection": collection, "model": model, "system": key[2], "unjudged": shares[key]}
            | {"best_judged": least[2], "suffers": round(shares[key] - shares[least], DECIMALS) >= SUFFERS_FROM}
            for key in family
        )
    return rows


def pool_bias(evaluations: Iterable[Evaluation]) -> list[Diagnostic]:
    return [
        Diagnostic(
            "pool-bias",
            {"best_judged": row["best_judged"]},
            row["collection"],
            row["system"],
            "retrieval",
            row["model"],
        )
        for row in unjudged_rows(evaluations)
        if row["suffers"]
    ]
