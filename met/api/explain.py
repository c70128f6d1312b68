"""`met explain`: which of a system's merges helped and hurt, and which are missing."""

from collections.abc import Sequence

from met.analysers.systems import SystemLike, load_system, load_systems
from met.api.command import Command, several
from met.collection.collection import Collection
from met.collection.load import load_collection
from met.errors import MetError
from met.io.source import ColumnChoices, Encodings, PathName
from met.report.explanation import explanation_tables, table_name
from met.report.tables import Result
from met.retrieval.evaluation import Settings
from met.retrieval.explain.explanation import Explanation


@Command
def explain(
    collection: PathName | Collection | None,
    system: SystemLike,
    *,
    topic: str | int | Sequence[str | int] | None = None,
    against: "SystemLike | None" = None,
    model: str | None = None,
    fields: str | Sequence[str] = "title",
    top: int | None = None,
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
    report: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Explain a system's gain in AP over no stemming, or over `against`.

    The tables are topics, merges, merge-suffixes, missed, missed-suffixes and terms, and with `topic` also words and
    documents. Naming one computes only that one. `top` keeps so many rows at each end of a ranked table.
    """
    settings = Settings.of(several(model), fields=fields)
    chosen: list[object] = several(topic)
    focus = [str(each).strip() for each in chosen]
    if len(settings.models) > 1:
        raise MetError("explain takes one model at a time")
    if top is not None and top < 1:
        raise MetError(f"--top must be 1 or more, not {top}")
    table = table and table_name(table, bool(focus))
    systems = [load_system(each, encoding) for each in ([system] if against is None else [system, against])]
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
    own, *reference = [(each.name, each.analyse(loaded.lexicon)) for each in load_systems(systems)]
    explanation = Explanation(loaded, own, reference[0] if reference else None, settings)
    explanation.focus_on(focus)
    result = Result(explanation_tables(explanation, top, table), table)
    if report is not None:
        from met.report.html import write_report

        write_report(result, report, f"{own[0]} on {loaded.name}, explained")
    return result
