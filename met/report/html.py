"""Any result as one HTML page that needs no other file and no network, and the files that go beside it."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from met._util.output import OutputFolder, file_name, guarded
from met.errors import MetError
from met.report.excerpts import MOST_ROWS, Excerpt, excerpt_of
from met.report.explanation import with_topics
from met.report.grids import Grids
from met.report.phrases import counted
from met.report.render import as_tsv
from met.report.tables import Output, Table, cells
from met.report.views import Views
from met.version import __version__

if TYPE_CHECKING:
    from jinja2 import Template

    from met.report.charts import Figure

__all__ = ["MOST_ROWS", "claim_report", "notebook_html", "report_html", "write_report"]

_SET_APART = ("failures", "notes")  # the page has these as sentences


def report_html(output: Output, title: str | None = None) -> str:
    from met.report.charts import figures

    return _page(replace(output, title=title or output.title), _excerpts(output), figures(output.tables), {})


def notebook_html(output: Output) -> str:
    """The shown tables alone, in the notebook's own style."""
    return _template("notebook.html.jinja").render(tables=output.shown, cells_of=cells)


def claim_report(path: str | PathLike[str]) -> None:
    """Refuse now what `write_report` could not write later."""
    from met.report.charts import FILE_NAMES

    page = Path(path)
    if page.is_dir():
        raise MetError(f"{page} is a folder. Name the report's file, such as {page / 'report.html'}")
    folder = OutputFolder(page.parent)
    folder.claim(page.name)
    folder.claim_matching(f"{page.stem}-plots", FILE_NAMES)
    folder.claim_matching(f"{page.stem}-tables", r".+\.tsv")


def write_report(output: Output, path: str | PathLike[str], tables_in: str | None = None) -> Path:
    """Beside report.html, report-plots/ gets its figures and report-tables/ the tables that it cuts short.

    `tables_in` names a folder beside the page where the caller writes every table as NAME.tsv, to link to instead.
    """
    from met.report.charts import figure_files, figures

    page = Path(path)
    folder, plots, tables = OutputFolder(page.parent), f"{page.stem}-plots", f"{page.stem}-tables"
    excerpts, drawn = _excerpts(output), figures(output.tables)
    cut = [each.table.name for each in excerpts if each.cut]
    wholes = {name: f"{tables_in or tables}/{file_name(name)}.tsv" for name in cut}
    pictures = figure_files([each for own in drawn.values() for each in own])
    beside: dict[str, str | bytes] = {f"{plots}/{name}": content for name, content in pictures.items()}
    if tables_in is None:
        beside |= {file: as_tsv(output.table(name)) for name, file in wholes.items()}
    with guarded():
        folder.write(page.name, _page(output, excerpts, drawn, wholes))
        for name, content in beside.items():
            folder.write(name, content)
        folder.discard(*(name for name in (*folder.written(plots), *folder.written(tables)) if name not in beside))
    return page


def _excerpts(output: Output) -> list[Excerpt]:
    """An empty table is left out, unless it would be shown anywhere or has something to say."""
    tables = sorted(output.tables, key=lambda table: not table.opens_report)
    tables = output.once([table for table in tables if table.name not in _SET_APART])
    by_subject: dict[tuple[object, ...], list[Table]] = {}
    for table in tables:
        if "collection" in table.about:
            by_subject.setdefault(tuple(table.about.items()), []).append(table)
    traced = {table.name: table for own in by_subject.values() for table in with_topics(own)}
    return [
        excerpt_of(traced.get(table.name, table))
        for table in tables
        if table.rows or table.notes or not table.on_request
    ]


def _page(
    output: Output, excerpts: Sequence[Excerpt], drawn: Mapping[str, Sequence[Figure]], wholes: Mapping[str, str]
) -> str:
    """`wholes` has the file of each table that is cut short."""
    from met.report.charts import ON_DARK

    views, script = Views(output, excerpts, drawn), _page_file("report.js")
    reasons = tuple(row["reason"] for row in views.overview.failures)
    return _template("report.html.jinja").render(
        views=views,
        grids=Grids(views),
        other_failures=[failure for failure in output.failures if not failure.endswith(reasons)],
        footnotes=[*output.footnotes, *output.advice.values()],
        wholes={name: quote(file, errors="surrogateescape") for name, file in wholes.items()},
        style=_page_file("report.css"),
        on_dark=ON_DARK,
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
    environment.filters["counted"] = counted
    return environment.get_template(name)


def _page_file(name: str) -> str:
    return files("met.report").joinpath("page", name).read_text(encoding="utf-8")
