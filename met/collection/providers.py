"""The parts of an ir_datasets collection or a PyTerrier dataset. Each is fetched only when asked for."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any, Protocol, runtime_checkable

import polars as pl

from met.collection.frames import Documents, document_frames, qrels_of, topics_of
from met.collection.parts import IRDS, names_a_provider
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote, require
from met.languages import language_code

_TRANSLATIONS = {"ht_": "human", "mt_": "machine"}  # as HC4 and NeuCLIR name their fields


@runtime_checkable
class PyTerrierDataset(Protocol):
    def get_corpus_iter(self, *, verbose: bool = ...) -> Iterable[Any]: ...

    def get_topics(self) -> Any: ...

    def get_qrels(self) -> Any: ...


@dataclass(frozen=True)
class Provided:
    """A collection that a library provides."""

    name: str
    language: str | None
    docs: Callable[[Sequence[str]], Documents]  # with these fields
    topics: Callable[[], pl.DataFrame | None]
    qrels: Callable[[], pl.DataFrame | None]


def provided_by(given: object) -> Provided | None:
    """The collection that `given` is or names, if any."""
    if isinstance(given, str):
        return _from_irds(_registered(given[len(IRDS) :].strip())) if names_a_provider(given) else None
    if hasattr(given, "irds_ref"):  # PyTerrier's wrapper, which hides the topics' fields
        return _from_irds(given.irds_ref())
    if hasattr(given, "has_docs"):
        return _from_irds(given)
    return _from_pyterrier(given) if isinstance(given, PyTerrierDataset) else None


def _registered(name: str) -> Any:
    irds = require("ir_datasets", "irds")
    try:
        return irds.load(name)
    except KeyError as error:
        nearest = get_close_matches(name.lower(), list(irds.registry))
        hint = f". Did you mean {examples(nearest)}?" if nearest else ""
        raise MetError(f"ir_datasets has no dataset {quote(name)}{hint}") from error


def _from_irds(dataset: Any) -> Provided:
    irds = require("ir_datasets", "irds")
    registered = dataset.dataset_id() if hasattr(dataset, "dataset_id") else None
    name = IRDS + (registered or "unnamed")

    def read(fields: Sequence[str]) -> Iterator[pl.DataFrame]:
        with _fetching(name):
            records = dataset.docs_iter()
            yield from document_frames(records if fields else map(_document, records), name, fields)

    def docs(fields: Sequence[str]) -> Documents:
        if not dataset.has_docs():
            subsets = examples(_judged_subsets(irds, registered), 6)
            raise MetError(f"{name} has no documents" + (subsets and f". These parts of it have judgments: {subsets}"))
        # Only the datasets that ship with ir_datasets have metadata, and their files never change.
        shipped = registered and dataset.docs_metadata().get("count")
        identity = [IRDS, irds.docs_parent_id(registered), irds.__version__] if shipped else None
        return Documents(name, partial(read, fields), fields, identity)

    def topics() -> pl.DataFrame | None:
        if not dataset.has_queries():
            if subsets := _judged_subsets(irds, registered):
                diagnose("no-topics-in-dataset", dataset=name, examples=subsets)
            return None
        with _fetching(name):
            return topics_of(_queries(dataset, name), name)

    def qrels() -> pl.DataFrame | None:
        with _fetching(name):
            return qrels_of(dataset.qrels_iter(), name) if dataset.has_qrels() else None

    return Provided(name, dataset.docs_lang() if dataset.has_docs() else None, docs, topics, qrels)


def _document(record: Any) -> Any:
    """Each dataset says which of its fields are searched. A document's default text includes its title."""
    return {"docno": record.doc_id, "text": record.default_text()} if hasattr(record, "default_text") else record


def _queries(dataset: Any, name: str) -> Iterable[Any]:
    """The queries in the documents' language, since a stemmer cannot match words across languages."""
    fields = dataset.queries_cls()._fields
    for prefix, translator in _TRANSLATIONS.items():
        if f"{prefix}title" in fields:
            diagnose("translated-queries", dataset=name, translator=translator)
            own = {"query_id": "query_id"} | {
                field.removeprefix(prefix): field for field in fields if field.startswith(prefix)
            }
            return ({key: getattr(each, field) for key, field in own.items()} for each in dataset.queries_iter())
    ours, theirs = dataset.queries_lang(), dataset.docs_lang() if dataset.has_docs() else None
    is_multilingual = any(field.endswith("_mt_title") for field in fields)
    if is_multilingual or (ours and theirs and language_code(ours) != language_code(theirs)):
        raise MetError(
            f"{name} is a cross-language collection: its queries are not in the language of its documents. "
            "Give topics in that language with --topics"
        )
    return (
        each._asdict() | {"query": each.default_text()} if hasattr(each, "default_text") else each
        for each in dataset.queries_iter()
    )


def _judged_subsets(irds: Any, name: str | None) -> list[str]:
    return [IRDS + each for each in irds.registry if each.startswith(f"{name}/") and irds.load(each).has_qrels()]


def _from_pyterrier(dataset: Any) -> Provided:
    name = getattr(dataset, "name", None) or type(dataset).__name__

    def read(fields: Sequence[str]) -> Iterator[pl.DataFrame]:
        with _fetching(name):
            yield from document_frames(dataset.get_corpus_iter(verbose=False), name, fields)

    def part(get: Callable[[], Any], checked: Callable[[Any, str], pl.DataFrame]) -> pl.DataFrame | None:
        with _fetching(name), redirect_stdout(sys.stderr):
            try:
                return checked(get(), name)
            except NotImplementedError:
                return None

    return Provided(
        name,
        dataset.get_corpus_lang() if hasattr(dataset, "get_corpus_lang") else None,
        lambda fields: Documents(name, partial(read, fields), fields),
        lambda: part(dataset.get_topics, topics_of),
        lambda: part(dataset.get_qrels, qrels_of),
    )


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    """A failed download, a missing licensed file, or a part that the dataset cannot give."""
    try:
        yield
    except MetError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        raise MetError(f"cannot read {name}: {error}") from error
