"""Arguments and options that several commands share, and printing a result."""

import sys
from collections.abc import Callable
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from met.errors import MetError, visible

if TYPE_CHECKING:
    from met.report.tables import Result


class OutputFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    TSV = "tsv"
    MARKDOWN = "markdown"
    LATEX = "latex"


Collection = Annotated[
    str,
    typer.Argument(
        metavar="COLLECTION",
        help="A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.",
    ),
]
_SYSTEM_HELP = "A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs."
System = Annotated[str, typer.Argument(metavar="SYSTEM", help=_SYSTEM_HELP)]
Systems = Annotated[list[str], typer.Argument(metavar="SYSTEM", help=_SYSTEM_HELP)]

Docs = Annotated[Path | None, typer.Option(help="The documents: a file, an archive or a folder.")]
Topics = Annotated[Path | None, typer.Option(help="The topics file.")]
Qrels = Annotated[Path | None, typer.Option(help="The relevance judgments.")]
Stopwords = Annotated[
    str | None, typer.Option(metavar="FILE|iso|none", help="A stop list; iso takes the Stopwords ISO list for --lang.")
]
Lang = Annotated[str | None, typer.Option(metavar="CODE", help="The language, such as ta or Tamil.")]
Scripts = Annotated[
    list[str] | None,
    typer.Option(metavar="LIST", help="Analyse only words in these scripts, such as Devanagari. Default: all."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="PART.ROLE=NAME",
        help="Name or number a file's columns, as in docs.text=title,body or qrels.grade=3. Repeatable.",
    ),
]
Fields = Annotated[str, typer.Option(metavar="LIST", help="The topic fields to search with: title,desc,narr.")]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model", metavar="NAME", help="A weighting model, such as 'BM25(b=0.4)'. Repeatable. Default: InL2."
    ),
]
Measures = Annotated[
    list[str] | None,
    typer.Option("--measure", metavar="NAME", help="An ir_measures name, such as nDCG@10. Repeatable. Default: AP."),
]
Engine = Annotated[str, typer.Option(metavar="native|terrier", help="terrier builds a real index, and needs Java.")]
Encoding = Annotated[
    list[str] | None,
    typer.Option(metavar="[PART=]NAME", help="The encoding of all input files, or of one part. Default: UTF-8."),
]
Seed = Annotated[int, typer.Option(min=0, help="The seed of everything random.")]
Format = Annotated[OutputFormat, typer.Option(case_sensitive=False, help="How to print the result.")]
TableName = Annotated[str | None, typer.Option("--table", metavar="NAME", help="Print only this table.")]
OutFile = Annotated[
    Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write to this file, not to standard output.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Also write a self-contained HTML report.")
]


def with_collection_parts(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `**parts` the options that name or override a collection's parts."""
    shared = {
        "docs": Docs,
        "topics": Topics,
        "qrels": Qrels,
        "stopwords": Stopwords,
        "lang": Lang,
        "scripts": Scripts,
        "column": Columns,
        "encoding": Encoding,
    }
    *own, _ = signature(command).parameters.values()
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in shared.items()]
    command.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def show_data(work: "Callable[[], Result]", format: OutputFormat, out: Path | None) -> None:
    """Print or save the first table as a plain data file, unless the user chose a format or another table."""
    from met._util.output import claim_file, guarded, write_file
    from met.api.frame_rows import as_lines
    from met.report.render import render, terminal

    with guarded():
        claim_file(out)
        result = work()
        plain = format == OutputFormat.TABLE and result.main is result.tables[0]
        text = as_lines(result.main.rows) if plain else render(result, format)
        if out is None:
            _print(text)
        else:
            write_file(out, text)
    if plain and not result.picked:
        sys.stderr.writelines(map(terminal, result.tables[1:]))


def show(result: "Result", format: OutputFormat) -> None:
    """Print the result, then fail if a part of the work did."""
    from met._util.progress import note
    from met.report.render import FOR_PROGRAMS, render

    _print(render(result, format))
    if format in FOR_PROGRAMS:  # these formats have no place for a table's notes
        for line in result.main.notes:
            note(line)
    if result.failures:
        raise MetError("\nerror: ".join(result.failures))


def _print(text: str) -> None:
    """Data reaches a file or a pipe as it is."""
    sys.stdout.write(visible(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()
