"""Stop lists as conditions: the same systems on the same collections, under each list in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from met.analysers.systems import LANG
from met.errors import MetError
from met.experiment.datasets import Data
from met.experiment.model import Experiment
from met.experiment.steps import Job
from met.options import GoldParts, several

_NO_GOLD = {key: field.default for key, field in GoldParts.model_fields.items()} | {"gold_test": None}


def conditions(experiment: Experiment, datasets: Sequence[Data], job: Job) -> dict[str, tuple[Experiment, Job]]:
    """For each stop list, an experiment of retrieval alone that writes no file. `datasets` are the experiment's."""
    found = {}
    for stop_list in experiment.stop_lists:
        own = []
        for (name, given), data in zip(experiment.datasets, datasets, strict=True):
            if data.found and data.found.has_documents and data.found.has_qrels:
                parts = [*several(given.collection), given.docs, given.topics, given.qrels]
                _refuse_streams([*parts, *given.systems, *experiment.systems, experiment.against])
                words = stop_list.replace(LANG, name or data.language or data.name)
                own.append((name, given.model_copy(update=_NO_GOLD | {"stopwords": words})))
        if not own:
            raise MetError("stop lists are compared by retrieval, which needs documents, topics and judgments")
        again = experiment.model_copy(update={"datasets": tuple(own), "stop_lists": ()})
        found[stop_list] = again, replace(job, explain=False, strength=False, runs=None, condition=stop_list)
    return found


def _refuse_streams(inputs: Sequence[object]) -> None:
    for each in inputs:
        is_pipe = isinstance(each, str | PathLike) and Path(str(each).rpartition("=")[2]).is_fifo()
        if is_pipe or isinstance(each, Iterator):
            kind, remedy = ("a pipe", "a file") if is_pipe else ("an iterator", "a list")
            raise MetError(f"each stop list reads the input again, and {kind} can be read once. Give {remedy}")
