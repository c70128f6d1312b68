"""Any result as one HTML page that needs no other file and no network."""

import base64
import hashlib
import heapq
from dataclasses import dataclass, replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from met._util.output import OutputFolder, guarded
from met.errors import MetError
from met.report.tables import Cell, Column, Output, Table, cells, is_undefined
from met.version import __version__

if TYPE_CHECKING:
    from jinja2 import Template

    from met.report.charts import Figure

MOST_ROWS = 1000
_SIGNED = ("collection", "system", "model", "measure", "metric")  # the keys that say whose a signature is


@dataclass(frozen=True)
class _Section:
    table: Table
    cells: list[list[Cell]]
    figures: list[Figure]
    cut: str | None  # says which rows are shown, if not all are


def report_html(output: Output, title: str | None = None) -> str:
    return _page(replace(output, title=title or output.title), _sections(output))


def notebook_html(output: Output) -> str:
    """The shown tables alone, in the notebook's own style."""
    sections = [_Section(table, cells(table), [], None) for table in output.shown]
    return _template("notebook.html.jinja").render(sections=sections)


def claim_report(path: str | PathLike[str]) -> None:
    """Refuse now what `write_report` could not write later."""
    from met.report.charts import FILE_NAMES

    page = Path(path)
    if page.is_dir():
        raise MetError(f"{page} is a folder. Name the report's file, such as {page / 'report.html'}")
    folder = OutputFolder(page.parent)
    folder.claim(page.name)
    folder.claim_matching(f"{page.stem}-plots", FILE_NAMES)


def write_report(output: Output, path: str | PathLike[str]) -> Path:
    """Write the page, and its plots as SVG files in a folder beside it: report.html has report-plots/."""
    from met.report.charts import figure_files

    page = Path(path)
    sections, folder = _sections(output), OutputFolder(page.parent)
    with guarded():
        folder.write(page.name, _page(output, sections))
        drawn = figure_files([each for section in sections for each in section.figures])
        plots = {f"{page.stem}-plots/{name}": content for name, content in drawn.items()}
        for name, svg in plots.items():
            folder.write(name, svg)
        folder.discard(*(name for name in folder.written(f"{page.stem}-plots") if name not in plots))
    return page


def _sections(output: Output) -> list[_Section]:
    tables = sorted(output.tables, key=lambda table: not table.opens_report)
    tables = output.once([table for table in tables if table.name != "notes"])
    placed = {note for table in tables for note in table.notes}
    notes = [{"note": note} for note in (*output.notes, *output.footnotes) if note not in placed]
    tables += [Table("notes", "Notes", [Column("note", "Note")], notes)] if notes else []
    from met.report.charts import figures  # altair takes a second to import

    drawn = figures(tables)
    return [_section(table, drawn.get(table.name, [])) for table in [*tables, *_signatures(output)]]


def _section(table: Table, drawn: list[Figure]) -> _Section:
    if len(table.rows) <= MOST_ROWS:
        return _Section(table, cells(table), drawn, None)
    whole = f"of {len(table.rows):,} rows. All are in the table named {table.name}, as JSON or TSV."
    if key := table.excerpt_by:
        rows = heapq.nlargest(MOST_ROWS, table.rows, key=lambda row: 0 if is_undefined(row[key]) else abs(row[key]))
        cut = f"The {MOST_ROWS:,} with the largest {key}, either way, {whole}"
    else:
        rows, cut = list(table.rows[:MOST_ROWS]), f"The first {MOST_ROWS:,} {whole}"
    # The best of an excerpt need not be the best of the table.
    excerpt = replace(table, rows=rows, columns=[replace(column, best=None) for column in table.columns])
    return _Section(excerpt, cells(excerpt), drawn, cut)


def _signatures(output: Output) -> list[Table]:
    """A table of the signatures that rows carry but no column shows."""
    rows = {
        (", ".join(str(row[key]) for key in _SIGNED if row.get(key)), row["signature"]): None
        for table in output.tables
        if table.rows and "signature" in table.rows[0] and all(column.key != "signature" for column in table.columns)
        for row in table.rows
        if row.get("signature")
    }
    columns = [Column("of", "Score"), Column("signature", "Signature")]
    note = "A signature names all that can change a score. Quote it with the score."
    listed = [{"of": whose, "signature": signature} for whose, signature in rows]
    return [Table("signatures", "Signatures", columns, listed, notes=[note], on_request=True)] if rows else []


def _page(output: Output, sections: list[_Section]) -> str:
    style, script = _page_file("report.css"), _page_file("report.js")
    return _template("report.html.jinja").render(
        title=output.title,
        sections=sections,
        findings=[finding for section in sections for finding in section.table.findings],
        failures=output.failures,
        style=style,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _template(name: str) -> Template:
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    environment = Environment(
        loader=FunctionLoader(_page_file),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["zip"] = zip
    return environment.get_template(name)


def _page_file(name: str) -> str:
    return files("met.report").joinpath("page", name).read_text(encoding="utf-8")
