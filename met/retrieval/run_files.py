"""Saving runs in TREC's format."""

from collections.abc import Callable

from met.collection.collection import Collection
from met.formats.runs import run_lines
from met.output import OutputFolder, file_name
from met.retrieval.run import Run


def run_writer(
    folder: OutputFolder, collection: Collection, system: str, prefix: str = ""
) -> Callable[[str, Run], None]:
    """A `keep_run` for `evaluate` that writes PREFIX + SYSTEM.MODEL.run."""

    def write(model: str, run: Run) -> None:
        tag = f"{file_name(system)}.{file_name(model)}"
        folder.write(f"{prefix}{tag}.run", run_lines(run.ranked(collection), tag))

    return write
