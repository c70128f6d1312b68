"""Writing a campaign's tables and report from its stored results."""

from dataclasses import replace

from pydantic import BaseModel

from met.campaign.failures import with_failures
from met.campaign.records import Record
from met.campaign.stored import Results
from met.campaign.views import campaign_result, whose
from met.notes import note
from met.output import OutputFolder, file_name
from met.report.data import as_tsv
from met.report.html import MOST_ROWS, write_report
from met.report.latex import latex
from met.report.markdown import markdown
from met.tables import Result, Table

REPORT_NAME = "report.html"
_TABLES, _PLOTS = "tables", "report-plots"


class _Drawn(BaseModel):
    """Only its files matter."""


def draw(results: Results, folder: OutputFolder, *, always: bool = False) -> Result:
    """The tables, after writing them and the report, unless those are there already. The folder must be reserved."""
    result = campaign_result(results)
    record = Record(folder.path.resolve(), ("views",), results.text())
    if always or record.recall(_Drawn) is None:
        tables = _write_tables(result, results.note, folder)
        folder.prune(_TABLES, keep=tables)
        folder.prune(_PLOTS)
        opening = next((table for table in result.tables if table.opens_report), result.tables[0])
        headed = replace(opening, findings=[*filter(None, [results.note]), *opening.findings])
        page = replace(result, tables=[headed if table is opening else table for table in result.tables])
        write_report(page, folder.path / REPORT_NAME, results.title)
        record.remember(_Drawn(), [*tables, REPORT_NAME, *folder.written(_PLOTS)])
    for row in (row for table in result.tables if table.name == "notes" for row in table.rows):
        note(": ".join(filter(None, (whose(row), row["note"]))))
    if results.note:
        note(results.note)
    note(f"the report is {folder.path / REPORT_NAME}")
    result = with_failures(result)
    last = result.shown[-1]  # on a terminal, the notes above will have scrolled away
    return replace(result, tables=[_noted(table, results.note) if table is last else table for table in result.tables])


def _noted(table: Table, remark: str | None) -> Table:
    return replace(table, notes=[*table.notes, remark]) if remark else table


def _write_tables(result: Result, remark: str | None, folder: OutputFolder) -> list[str]:
    def files(table: Table) -> dict[str, str]:
        noted = _noted(table, remark)
        for_people = {"md": markdown(noted), "tex": latex(noted)} if len(table.rows) <= MOST_ROWS else {}
        views = {"tsv": as_tsv(table), **for_people}
        return {f"{_TABLES}/{file_name(table.name)}.{suffix}": text for suffix, text in views.items()}

    written = []
    for table in result.tables:
        for name, text in files(table).items():
            folder.write(name, text)
            written.append(name)
    return written
