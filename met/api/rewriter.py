"""`met.rewriter`: a system, as a PyTerrier transformer of documents and queries."""

from collections.abc import Sequence

from met.analysers.systems import SystemLike
from met.collection.load import CollectionLike, StopWordsLike, load_collection, load_stop_words
from met.errors import MetError
from met.io.source import Encodings
from met.languages import language_code
from met.pipelines.terms import TextTerms
from met.pipelines.transformers import Rewriter


def rewriter(
    system: SystemLike,
    collection: "CollectionLike | None" = None,
    *,
    columns: str | Sequence[str] = ("text", "query"),
    coded: bool = False,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Rewriter:
    """A `pt.Transformer` that replaces the words in those of `columns` that it meets by the system's terms.

    The collection gives the stop list and the term list, which yass, gras, auto and morfessor learn from.
    `coded` writes each term as a short ASCII word that an indexer's own tokeniser and stemmer leave alone.
    """
    wanted = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
    if not wanted:
        raise MetError("columns needs at least one name, such as text")
    if collection is None:
        language = language_code(lang) if lang else None
        terms = TextTerms(system, None, load_stop_words(stopwords, language, encoding), language, encoding)
    else:
        loaded = load_collection(collection, stopwords=stopwords, lang=lang, encoding=encoding)
        terms = TextTerms(system, loaded, loaded.stop_list.words, loaded.language, encoding)
    return Rewriter(terms, wanted, coded)
