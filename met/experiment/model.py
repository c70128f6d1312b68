"""An experiment: datasets, systems and settings. `met score`, `met morph`, `met tune` and `met run` all build one."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import PrivateAttr, ValidationError

from met.errors import MetError, unknown
from met.options import Dataset, Settings, refusal

if TYPE_CHECKING:
    from met.results import Results

_OF_ONE_DATASET = ("docs", "topics", "qrels", "gold_test", "gold_train", "handout")


class Experiment(Settings):
    """Systems on datasets, each of which is a collection, gold, or both.

    `datasets` is a collection, a list of them, or a dict by name. One may be a dict with the keys of a config's
    language, such as {"collection": "data/ta", "gold_test": "data/ta/gold-test.txt"}. The keywords are those of
    `met.score` and `met.morph`, or a config's keys. Those that describe a dataset hold for each.
    """

    datasets: tuple[tuple[str | None, Dataset], ...]  # one without a name is named after its files
    _folder: Path = PrivateAttr(default_factory=Path)

    def __init__(self, datasets: Any = None, systems: Any = None, **options: Any) -> None:
        given = self.keys_for(Dataset.keys_for(options))
        shared = {key: value for key, value in given.items() if key in Dataset.model_fields}
        own = {key: value for key, value in given.items() if key not in shared}
        if strays := own.keys() - Settings.model_fields.keys():
            raise unknown("option", min(strays), [*Settings.declared(), *Dataset.declared()])
        named = datasets.items() if isinstance(datasets, Mapping) and not _is_dataset(datasets) else None
        listed = list(named or ((None, each) for each in (datasets if isinstance(datasets, list) else [datasets])))
        if len(listed) > 1 and (single := [key for key in _OF_ONE_DATASET if key in shared]):
            raise MetError(
                f"--{single[0]} names a part of one dataset, and there are {len(listed)}. "
                "Name each one's parts in its collection.toml, or in a campaign's config"
            )
        if not listed:
            raise MetError("an experiment needs at least one dataset")
        try:
            complete = tuple((name, _dataset(each, shared)) for name, each in listed)
            several = systems if isinstance(systems, list) else [] if systems is None else [systems]
            own.update(datasets=complete, systems=several)
            super().__init__(**own)
        except ValidationError as invalid:
            raise refusal(invalid) from invalid

    @classmethod
    def read(cls, config: str | os.PathLike[str] | Mapping[str, Any]) -> Experiment:
        """The experiment of a campaign's TOML file, or of a dict with its keys."""
        from met.experiment.campaign import Campaign

        return Campaign.read(config).experiment

    def in_folder(self, folder: Path) -> Self:
        """Its relative paths then start there, and its programs run there."""
        moved = self.model_copy()
        moved._folder = folder
        return moved

    @property
    def folder(self) -> Path:
        return self._folder

    def relative(self, text: str) -> str:
        """With paths as the config writes them, so that results do not depend on where a campaign lies."""
        shortened = text.replace(f"{self.folder}{os.sep}", "") if self.folder.is_absolute() else text
        return shortened.encode(errors="backslashreplace").decode()

    def run(self, *, explain: bool = False, postings: bool = True, jobs: int | None = None) -> Results:
        """Score every system on every dataset. Each diagnostic is also a `MetWarning`.

        `explain` adds explanations of the topics that each system moved most. `postings=False` saves a pass over the
        collection for each system, and leaves the size of its index undefined. `jobs` limits the tasks at once.
        """
        from met.commands.scoring import run_experiment

        return run_experiment(self, explain=explain, postings=postings, jobs=jobs)

    def __repr__(self) -> str:
        datasets = [
            _brief(name or each.gold_test if each.collection is None else name or each.collection)
            for name, each in self.datasets
        ]
        options = (
            f"{key}={_brief(value)!r}"
            for key, value in self.values_of(Settings).items()
            if key != "systems" and value != Settings.model_fields[key].default
        )
        return f"Experiment({', '.join([str(datasets), str(list(map(_brief, self.systems))), *options])})"


def _is_dataset(given: Mapping[str, Any]) -> bool:
    return not {"collection", "docs", "gold_test"}.isdisjoint(Dataset.keys_for(given))


def _dataset(given: object, shared: Mapping[str, Any]) -> Dataset:
    own = Dataset.keys_for(given) if isinstance(given, Mapping) else {"collection": given}
    if strays := own.keys() - Dataset.model_fields.keys():
        raise unknown("key of a dataset", min(strays), Dataset.model_fields)
    return Dataset(**{**shared, **own})


def _brief(value: object) -> object:
    """A frame or a dict may be huge."""
    is_text = all(isinstance(each, str | int) for each in (value if isinstance(value, tuple) else [value]))
    return value if is_text else str(value) if isinstance(value, os.PathLike) else f"<{type(value).__name__}>"
