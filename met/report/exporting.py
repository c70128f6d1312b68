"""The tables of an export: the score of what was written, and the files with how to load them."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from met.exporting.export import Export
from met.report.phrases import counted
from met.report.retrieval import retrieval_tables
from met.report.tables import Column, Table, plain_table
from met.results import Results

# An export has a term for every word, so its coverage would hide the words that a dictionary lacks.
_LEFT_OUT = ("coverage", "topic_coverage", "query_coverage", "changed", "index_bytes", "baseline_index_bytes")
_ZOOKEEPER_BYTES = 1_000_000


def exported_name(export: Export) -> str:
    """Rules are the system itself, and a dictionary is another."""
    return f"{export.system} (exported)" if export.has_dictionary else export.system


def scores_table(
    export: Export, results: Results | None = None, split: str | None = None, unseen: float | None = None
) -> Table:
    """`unseen` is the share of the query words that no document holds."""
    if results is None:
        return Table("scores", "No score", [Column("system", "System"), Column("score", "Score")], [], on_request=True)
    table, name = retrieval_tables(results)[0], exported_name(export)
    rows = [
        {key: value for key, value in row.items() if key not in _LEFT_OUT}
        | {"is_exported": row["system"] == name, "split": split, "unseen": unseen}
        for row in table.rows
    ]
    caveats, advice = [], []
    if export.has_dictionary:
        share = "" if unseen is None else f" It has never seen {unseen:.1%} of the query words, and leaves them whole."
        caveats.append(f"The dictionary of {name} holds only the documents' words.{share}")
        advice.append(f"Quote the score of {name}.")
    columns = [column for column in table.columns if column.key not in _LEFT_OUT]
    return replace(
        table,
        columns=columns,
        rows=rows,
        notes=[*caveats, *table.notes],
        advice=[*advice, *table.advice],
        caveats=[*caveats, *table.caveats],
    )


def files_table(export: Export, to: str, sizes: Mapping[Path, int]) -> Table:
    """The main file comes first."""
    form = "rules"
    if export.has_dictionary:
        form = f"{'rules on ' if export.layers[1:] else ''}a dictionary of {counted(export.dictionary_words, 'word')}"
    rows = [{"file": str(path), "bytes": size} for path, size in sizes.items()]
    advice = _next_steps(to, export.name, *sizes)
    if to == "solr" and max(sizes.values()) > _ZOOKEEPER_BYTES:
        advice.append("SolrCloud takes a file of over 1 MB only if ZooKeeper's jute.maxbuffer is raised.")
    return replace(plain_table("files", f"{export.system} as {form}", rows), advice=advice)


def _next_steps(to: str, name: str, file: Path, *lists: Path) -> list[str]:
    """What is to be copied is indented, and so stays on one line."""
    if to == "python":
        return [f"Next: copy {file} into your program, and there:", f"  from {name} import stem, terms"]
    if to == "solr":
        return [
            f"Next: paste {file} into your schema, copy the folder {file.parent / name} into its conf folder, and give "
            f'your text fields type="{name}". Then index again.'
        ]
    upload = f"curl -X PUT \"$URL/INDEX\" -H 'Content-Type: application/json' --data-binary {shlex.quote(f'@{file}')}"
    copy = "".join(f"copy {each} into the folder config/analysis of every node. Then " for each in lists)
    return [f'Next: {copy}create an index, and give its text fields "analyzer": "{name}":', f"  {upload}"]
