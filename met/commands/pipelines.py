"""The PyTerrier transformers. They are functions of Python alone."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from met.commands.command import Collection, Only, System, with_options
from met.options import Dataset, Many, Option, Parts

if TYPE_CHECKING:
    from met.pipelines.terms import TextTerms
    from met.pipelines.transformers import Retriever, Rewriter


@with_options
def retriever(
    collection: Collection,
    system: System = "none",
    model: Annotated[str, Option("A weighting model of the native engine.")] = "InL2",
    *,
    num_results: Annotated[int, Option("The documents kept for each query."), Field(ge=1, le=10**9)] = 1000,
    parts: Parts,
) -> Retriever:
    """A `pt.Transformer` that ranks as `met.score` does, for any query text. It needs no Java.

    Its `get_topics()`, `get_qrels()` and `get_corpus_iter()` give the collection in PyTerrier's form.
    """
    from met.pipelines.transformers import Retriever
    from met.retrieval.models import parse_model

    name = str(parse_model(model))
    return Retriever(_terms(system, collection, parts, has_collection=True), name, num_results)


@with_options
def rewriter(
    system: System,
    collection: Collection = None,
    *,
    columns: Annotated[
        Many[str] | None, Option("What to rewrite. Default: text and query."), Field(min_length=1)
    ] = None,
    coded: Annotated[
        bool, Option("Write each term as a short ASCII word that an indexer's own tokeniser and stemmer leave alone.")
    ] = True,
    parts: Annotated[Parts, Only("stopwords lang encoding")],
) -> Rewriter:
    """A `pt.Transformer` that replaces the words of documents and queries by the system's terms.

    The collection gives the stop list and the term list, which yass, gras, auto and morfessor learn from.
    """
    from met.pipelines.transformers import Rewriter

    terms = _terms(system, collection, parts, has_collection=collection is not None)
    return Rewriter(terms, list(dict.fromkeys(columns or ("text", "query"))), coded)


def _terms(system: Any, collection: Any, parts: Parts, has_collection: bool) -> TextTerms:
    """Paths are made absolute, so that a pickled transformer finds its files from any folder."""
    from met.analysers.systems import Loader
    from met.collection.load import Found, load_stop_words
    from met.collection.parts import under
    from met.pipelines.terms import TextTerms
    from met.report.messages import warning

    given = under(Path.cwd(), Dataset.model_construct(collection=collection, **parts.values_of(Parts)))
    with warning():
        named = Loader(parts.encoding, base=Path.cwd()).system(system)
        stop_words = load_stop_words(None if has_collection else parts.stopwords, parts.lang, parts.encoding)
        return TextTerms(named, Found(given.collection, given) if has_collection else None, stop_words, parts.lang)
