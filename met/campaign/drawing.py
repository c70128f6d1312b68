"""Writing a campaign's tables and report from its stored results."""

import re
from dataclasses import replace

from pydantic import BaseModel

from met._util.output import OutputFolder, file_name, guarded
from met._util.progress import note
from met.campaign.failures import with_failures
from met.campaign.records import Record
from met.campaign.stored import Results
from met.campaign.views import campaign_result, whose
from met.errors import unknown
from met.metrics.catalogue import METRICS
from met.report.html import MOST_ROWS, claim_report, write_report
from met.report.latex import latex
from met.report.render import as_tsv, markdown
from met.report.tables import Result, Table

REPORT_NAME = "report.html"
_TABLES, _PLOTS = "tables", "report-plots"
_TABLE_NAMES = (
    "scores", "leaderboard", "statistics", "system-.+", "gold", *METRICS, "topics", "sensitivity", "models",
    "correlation", "f-and-score", "affixes", "categories", "differences", "strength", "strength-and-gain", "explain-.+",
    "failures", "notes",
)  # fmt: skip


class _Drawn(BaseModel):
    """Only its files matter."""


def check_table_name(name: str) -> None:
    """Refuse now a name that no campaign's table has."""
    if not re.fullmatch("|".join(_TABLE_NAMES), name.strip().lower()):
        raise unknown("table", name, [each.replace(".+", "NAME") for each in _TABLE_NAMES])


def claim_views(folder: OutputFolder) -> None:
    """Refuse now what `draw` could not write later."""
    claim_report(folder.path / REPORT_NAME)
    folder.claim_matching(_TABLES, rf"({'|'.join(_TABLE_NAMES)})\.(tsv|md|tex)")


def draw(results: Results, folder: OutputFolder, *, always: bool = False, table: str | None = None) -> Result:
    """The tables, after writing them and the report, unless those are there already. The folder must be reserved."""
    result = campaign_result(results)
    scored = replace(with_failures(result), picked=table)
    record = Record(folder.path.resolve(), ("views",), results.text())
    if always or record.recall(_Drawn) is None:
        opening = next((table for table in result.tables if table.opens_report), result.tables[0])
        headed = replace(opening, findings=[*filter(None, [results.note]), *opening.findings])
        page = replace(result, tables=[headed if table is opening else table for table in result.tables])
        with guarded() as drafts:
            _write_tables(result, results.note, folder)
            write_report(page, folder.path / REPORT_NAME, results.title)
        written = [name for files in drafts.files.values() for name, draft in files.items() if draft]
        for subfolder in (_TABLES, _PLOTS):
            folder.prune(subfolder, keep=written)
        if not always:  # redrawing needs no cache
            record.remember(_Drawn(), written)
    for row in (row for table in result.tables if table.name == "notes" for row in table.rows):
        note(": ".join(filter(None, (whose(row), row["note"]))))
    if results.note:
        note(results.note)
    note(f"the report is {folder.path / REPORT_NAME}")
    last = replace(scored, picked=None).shown[-1]  # on a terminal, the notes above will have scrolled away
    return replace(scored, tables=[_noted(table, results.note) if table is last else table for table in scored.tables])


def _noted(table: Table, remark: str | None) -> Table:
    return replace(table, notes=[*table.notes, remark]) if remark else table


def _write_tables(result: Result, remark: str | None, folder: OutputFolder) -> None:
    def files(table: Table) -> dict[str, str]:
        noted = _noted(table, remark)
        for_people = {"md": markdown(noted), "tex": latex(noted)} if len(table.rows) <= MOST_ROWS else {}
        views = {"tsv": as_tsv(table), **for_people}
        return {f"{_TABLES}/{file_name(table.name)}.{suffix}": text for suffix, text in views.items()}

    for table in result.tables:
        for name, text in files(table).items():
            folder.write(name, text)
