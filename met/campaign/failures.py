"""Showing what failed, both in a table of its own and among the scores."""

from dataclasses import replace

from met.report.tables import Column, Result, Row, Table

FAILED = "failed"
WHOSE = (Column("collection", "Collection"), Column("system", "System"))


def failure_table(rows: list[Row]) -> Table:
    return Table("failures", "Failed", [*WHOSE, Column("reason", "Reason")], rows, on_request=True)


def with_failures(result: Result) -> Result:
    """With `status` and `failure` in the main table of scores, and a last row for whatever failed without a score."""
    if not result.failures:  # so that asking for the table is never an error
        result = replace(result, tables=[*result.tables, failure_table([])])
    main, *others = result.tables
    if "system" not in main.keys:
        return result
    reasons = {(row["collection"], row["system"]): row["reason"] for row in result.table("failures").rows}
    scored = {(row["collection"], row["system"]) for row in main.rows}
    blank: Row = {key: [] if key == "warnings" else None for key in main.keys}
    unscored = [blank | {"collection": each[0], "system": each[1]} for each in reasons if each not in scored]
    rows = [row | {"failure": reasons.get((row["collection"], row["system"]))} for row in (*main.rows, *unscored)]
    rows = [row | {"status": FAILED if row["failure"] else "scored"} for row in rows]
    first = [*reversed(WHOSE), Column("status", "Status")] if reasons else []
    columns = [*first, *(column for column in main.columns if all(column.key != each.key for each in first))]
    return replace(result, tables=[replace(main, columns=columns, rows=rows), *others])
