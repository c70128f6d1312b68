"""Saving runs in TREC's format."""

from met.collection.collection import Collection
from met.formats.runs import run_lines
from met.output import OutputFolder, file_name
from met.retrieval.evaluation import KeepRun, Settings
from met.retrieval.measures import depth_of
from met.retrieval.run import Run


def run_writer(folder: OutputFolder, collection: Collection, system: str, prefix: str = "") -> KeepRun:
    """A `keep_run` for `evaluate` that writes PREFIX + SYSTEM.MODEL.run, or SYSTEM.MODEL.top1000.run for a cut."""

    def write(model: str, cut: int | None, run: Run) -> None:
        tag = _tag(system, model, cut)
        folder.write(f"{prefix}{tag}.run", run_lines(run.ranked(collection), tag))

    return write


def run_file_names(system: str, settings: Settings, prefix: str = "") -> list[str]:
    """What `run_writer` will write."""
    cuts = [None, *sorted(set(map(depth_of, settings.measures)))[:-1]]
    return [f"{prefix}{_tag(system, model, cut)}.run" for model in settings.models for cut in cuts]


def earlier_cuts(folder: OutputFolder, system: str, settings: Settings) -> list[str]:
    """The system's runs at depths that these settings will not write again. Left there, they would pass for current."""
    found = {file.name for model in settings.models for file in folder.path.glob(f"{_tag(system, model)}.top*.run")}
    return sorted(found - set(run_file_names(system, settings)))


def _tag(system: str, model: str, cut: int | None = None) -> str:
    return f"{file_name(system)}.{file_name(model)}" + ("" if cut is None else f".top{cut}")
