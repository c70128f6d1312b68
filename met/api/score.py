"""`met score`: retrieval with each system, against the no-stemming baseline."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

from met._util.output import OutputFolder
from met._util.progress import progress
from met.analysers.read_ahead import analyses_of
from met.analysers.systems import BASELINE, System, SystemLike, load_system, load_systems
from met.api.command import Command, several
from met.collection.load import CollectionLike, PartLike, StopWordsLike, load_collection
from met.errors import MetError, quote
from met.io.ir.writing import qrels_lines
from met.io.source import ColumnChoices, Encodings, PathName
from met.report.html import write_report
from met.report.render import as_tsv
from met.report.tables import Result, Row, Table
from met.retrieval.comparison.details import STRENGTH
from met.retrieval.evaluation import Evaluation, Settings, earlier_cuts, evaluate, run_file_names, run_writer
from met.retrieval.score_tables import score_tables
from met.statistics.paired import DEFAULT_TEST, known_test


@Command
def score(
    collection: "CollectionLike | None",
    *systems: "SystemLike | list[SystemLike]",
    model: str | Sequence[str] | None = None,
    measure: str | Sequence[str] | None = None,
    fields: str | Sequence[str] = "title",
    engine: str = "native",
    against: "SystemLike | None" = None,
    test: str = DEFAULT_TEST,
    seed: int = 0,
    docs: "PartLike | None" = None,
    topics: "PartLike | None" = None,
    qrels: "PartLike | None" = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
    out: PathName | None = None,
    report: PathName | None = None,
    explain: bool = False,
    postings: bool = True,
    table: str | None = None,
) -> Result:
    """Score systems by retrieval: a row per system, model and measure.

    A system is a spec such as "trunc:4", a submission's path, a dict, a function of a word, or (name, any of those).
    `against` is the reference: one of the systems' names, or any other system. It defaults to no stemming.
    `explain` adds, for each system, tables on the topics that it moved most.
    `postings=False` saves a pass over the collection for each system, and leaves the size of its index undefined.
    """
    shows_strength = bool(report) or (table or "").strip().lower() == STRENGTH
    sizes_index = postings or shows_strength or out is not None
    settings = Settings.of(several(model), several(measure), fields, engine, sizes_index=sizes_index)
    test = known_test(test)
    if not isinstance(seed, Integral) or seed < 0:
        raise MetError(f"the seed must be a whole number, 0 or more, not {quote(seed)}")
    folder = None if out is None else OutputFolder(out)
    if folder:
        folder.claim("qrels.txt", "scores.tsv", "per-topic.tsv")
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
    rivals = load_systems(systems, encoding, loaded.language)
    if not rivals:
        raise MetError("give at least one system to score, such as trunc:4")
    reference = _reference(BASELINE if against is None else against, rivals, encoding)

    found: dict[str, list[Evaluation]] = {}
    strength_rows: list[Row] = []
    explanations: list[Table] = []
    distinct = {system.name: system for system in [reference, *rivals]}
    if folder:
        folder.claim(*(file for name in distinct for file in run_file_names(name, settings)))
        folder.discard(*(file for name in distinct for file in earlier_cuts(folder, name, settings)))
    with progress("Scoring", len(distinct)) as advance:
        for name, analyses in zip(distinct, analyses_of(list(distinct.values()), loaded.lexicon), strict=True):
            if name == reference.name:
                reference_analyses = analyses
            found[name] = evaluate(loaded, name, analyses, settings, folder and run_writer(folder, loaded, name))
            if shows_strength:
                from met.metrics.strength import strength

                strength_rows.append({"collection": loaded.name, "system": name} | strength(analyses, loaded.lexicon))
            if explain and name != reference.name:
                from met.report.explanation import moved_topic_tables

                other = None if against is None else (reference.name, reference_analyses)
                explanations += moved_topic_tables(loaded, name, analyses, settings, other)
            advance(1)
    tables = score_tables(
        found[reference.name],
        [each for system in rivals for each in found[system.name]],
        test=test,
        seed=seed,
        strength_rows=strength_rows,
        topic_titles={loaded.name: dict(loaded.topics.select("id", "title").iter_rows())},
    )
    result = Result([*tables, *explanations], table)
    if folder:
        folder.write("qrels.txt", qrels_lines(loaded.judged.qrels))
        folder.write("scores.tsv", as_tsv(result.table("scores")))
        folder.write("per-topic.tsv", as_tsv(result.table("topics")))
    if report:
        write_report(result, report, f"Stemming and retrieval on {loaded.name}")
    return result


def _reference(against: SystemLike, rivals: Sequence[System], encoding: Encodings) -> System:
    """The rival that `against` names or repeats, or else a further system under a name of its own."""
    by_name = {rival.name: rival for rival in rivals}
    if isinstance(against, str) and against != BASELINE and against in by_name:
        return by_name[against]
    wanted = load_system(against, encoding)
    for rival in rivals:
        alike = rival.source == wanted.source if wanted.source else rival.name == wanted.name
        if alike and wanted.fingerprint is not None and rival.fingerprint == wanted.fingerprint:
            return rival
    while wanted.name in by_name:
        wanted = replace(wanted, name=f"{wanted.name} (reference)")
    return wanted
