"""`met.retriever`: a collection under a system, as a PyTerrier retriever."""

from collections.abc import Sequence

from met.analysers.spec import whole_number
from met.analysers.systems import BASELINE, SystemLike
from met.collection.load import CollectionLike, PartLike, StopWordsLike, load_collection
from met.io.source import ColumnChoices, Encodings
from met.pipelines.terms import TextTerms
from met.pipelines.transformers import Retriever
from met.retrieval.models import DEFAULT_MODEL, parse_model
from met.retrieval.run import DEPTH


def retriever(
    collection: "CollectionLike | None",
    system: SystemLike = BASELINE,
    model: str = DEFAULT_MODEL,
    *,
    num_results: int = DEPTH,
    docs: "PartLike | None" = None,
    topics: "PartLike | None" = None,
    qrels: "PartLike | None" = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
) -> Retriever:
    """A `pt.Transformer` that ranks as `met.score` does, for any query text. It needs no Java.

    Its `get_topics()`, `get_qrels()` and `get_corpus_iter()` give the collection in PyTerrier's form.
    """
    model, depth = str(parse_model(model)), whole_number(num_results, "num_results", most=10**9)
    loaded = load_collection(
        collection,
        docs=docs,
        topics=topics,
        qrels=qrels,
        stopwords=stopwords,
        lang=lang,
        scripts=scripts,
        column=column,
        encoding=encoding,
    )
    return Retriever(TextTerms(system, loaded, loaded.stop_list.words, loaded.language, encoding), model, depth)
