"""The engines by name. An engine is a module, imported only when asked for."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from met.errors import one_of
from met.retrieval.rewriting import Queries, Rewriting
from met.retrieval.run import Run

_MODULES = {"native": "met.retrieval.native", "terrier": "met.retrieval.terrier.engine"}


class Engine(Protocol):
    def model_name(self, text: str) -> str:
        """The model's canonical spelling, or an error if the engine lacks it."""

    def leaves_out_negative(self, model: str) -> bool:
        """Whether the model leaves query terms with a negative idf out."""

    def signature(self) -> str:
        """The engine's name, with any version that can change a score."""

    def retrieve(self, rewriting: Rewriting, queries: Queries, models: Sequence[str], depth: int) -> Iterator[Run]:
        """A run for each model, of at most `depth` documents a topic."""


def load_engine(name: str) -> Engine:
    return cast(Engine, import_module(_MODULES[one_of("engine", name, _MODULES)]))
