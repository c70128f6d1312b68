"""The engines by name. An engine is a module, imported only when asked for."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from met.errors import one_of
from met.retrieval.run import Run
from met.retrieval.term_index import Request, TermCounts

ENGINES = {
    "native": "met.retrieval.native",
    "terrier": "met.retrieval.terrier.engine",
    "lucene": "met.retrieval.lucene",
}


class Engine(Protocol):
    SIGNATURE: str  # its name, with any version that can change a score
    USUAL_MODEL: str
    IS_THREAD_SAFE: bool

    def model_name(self, text: str) -> str:
        """The model's canonical spelling, or an error if the engine lacks it."""

    def leaves_out_negative(self, model: str) -> bool:
        """Whether the model leaves query terms with a negative idf out."""

    def index_bytes(self, fields: Sequence[TermCounts]) -> int | None:
        """The size of the index that it searches, if that is one that people deploy."""

    def retrieve(self, request: Request, models: Sequence[str], depth: int) -> Iterator[Run]:
        """A run for each model, of at most `depth` documents a topic."""


def engine_name(given: str) -> str:
    return one_of("engine", given, ENGINES)


def load_engine(name: str) -> Engine:
    return cast(Engine, import_module(ENGINES[name]))
