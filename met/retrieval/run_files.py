"""Saving runs in TREC's format."""

from collections.abc import Callable

from met.collection.collection import Collection
from met.formats.runs import run_lines
from met.output import OutputFolder, file_name
from met.retrieval.evaluation import Settings
from met.retrieval.measures import depth_of
from met.retrieval.run import Run


def run_writer(
    folder: OutputFolder, collection: Collection, system: str, prefix: str = ""
) -> Callable[[str, Run], None]:
    """A `keep_run` for `evaluate` that writes PREFIX + SYSTEM.MODEL.run."""

    def write(model: str, run: Run) -> None:
        tag = _tag(system, model)
        folder.write(f"{prefix}{tag}.run", run_lines(run.ranked(collection), tag))

    return write


def run_file_names(system: str, settings: Settings, prefix: str = "") -> list[str]:
    """What `run_writer` will write."""
    shallower = sorted(set(map(depth_of, settings.measures)))[:-1]
    cuts = ["", *(f".top{depth}" for depth in shallower)]
    return [f"{prefix}{_tag(system, model + cut)}.run" for model in dict.fromkeys(settings.models) for cut in cuts]


def _tag(system: str, model: str) -> str:
    return f"{file_name(system)}.{file_name(model)}"
