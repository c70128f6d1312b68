"""`run:FILE`: another engine's ranking. It analyses nothing, and enters one step later than other systems."""

from dataclasses import dataclass
from pathlib import Path

from met._util.digest import Recipe
from met.analysers.analyser import Analyser
from met.analyses import Analyses, Lexicon
from met.errors import MetError
from met.io.source import Source, user_path


@dataclass(frozen=True)
class GivenRun(Analyser):
    source: Source

    def __call__(self, lexicon: Lexicon) -> Analyses:
        raise MetError(f"{self.source} is a run, which ranks documents and analyses no words. `met score` takes it")

    @property
    def recipe(self) -> Recipe:
        return Recipe(["run", self.source.encoding], [self.source.path])


def run(file: str, base: Path) -> GivenRun:
    path = base / user_path(file)
    if path.is_dir() or not path.exists():
        raise MetError(f"{path}: no such run file")
    return GivenRun(Source.of(path, "systems"))
