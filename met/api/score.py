"""`met score`: retrieval with each system, against the no-stemming baseline."""

from collections.abc import Sequence

from met.analysers.systems import BASELINE, System, SystemLike, load_system, load_systems
from met.api.command import Command, several
from met.collection.collection import Collection
from met.collection.load import load_collection
from met.errors import MetError
from met.formats.runs import qrels_lines
from met.formats.source import Encodings, PathName
from met.notes import progress
from met.output import OutputFolder
from met.report.data import as_tsv
from met.retrieval.evaluation import Evaluation, Settings, evaluate
from met.retrieval.run_files import run_writer
from met.retrieval.score_tables import score_tables
from met.tables import Result


@Command
def score(
    collection: PathName | Collection | None,
    *systems: "SystemLike | list[SystemLike]",
    model: str | Sequence[str] | None = None,
    measure: str | Sequence[str] | None = None,
    fields: str | Sequence[str] = "title",
    engine: str = "native",
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    out: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Score systems by retrieval: a row per system, model and measure.

    A system is a spec such as "trunc:4", a submission's path, a dict, a function of a word, or (name, any of those).
    """
    settings = Settings.of(several(model), several(measure), fields, engine)
    loaded = load_collection(
        collection, docs=docs, topics=topics, qrels=qrels, stopwords=stopwords, lang=lang, encoding=encoding
    )
    rivals = load_systems(systems, encoding, loaded.likely_language)
    if not rivals:
        raise MetError("give at least one system to score, such as trunc:4")
    folder = None if out is None else OutputFolder(out)

    def evaluations_of(system: System) -> list[Evaluation]:
        keep_run = run_writer(folder, loaded, system.name) if folder else None
        return evaluate(loaded, system.name, system.analyse(loaded.lexicon), settings, keep_run)

    evaluations: list[Evaluation] = []
    with progress("Scoring", len(rivals) + 1) as advance:
        baselines = evaluations_of(load_system(BASELINE))
        for system in rivals:
            advance(1)
            evaluations += evaluations_of(system)
    result = Result(score_tables(baselines, evaluations), table)
    if folder:
        folder.write("qrels.txt", qrels_lines(loaded.judged.qrels))
        folder.write("scores.tsv", as_tsv(result.table("scores")))
        folder.write("per-topic.tsv", as_tsv(result.table("topics")))
    return result
