"""`met tune`: a grid search whose choice is cross-validated over topics."""

from collections.abc import Sequence

from met._util.progress import progress
from met.analysers.spec import parse_grid, whole_number
from met.analysers.systems import BASELINE, load_system
from met.api.command import Command, several
from met.collection.collection import Collection
from met.collection.load import load_collection
from met.errors import MetError, one_of, quote
from met.io.source import ColumnChoices, Encodings, PathName
from met.report.html import write_report
from met.report.tables import Result
from met.retrieval.evaluation import Evaluation, Settings, evaluate
from met.retrieval.measures import why_undefined
from met.retrieval.tuning import tuning_tables

_USUAL_FOLDS = 5


@Command
def tune(
    collection: PathName | Collection | None,
    spec: str,
    *,
    folds: int | None = None,
    seed: int = 0,
    model: str | None = None,
    measure: str | None = None,
    fields: str | list[str] = "title",
    engine: str = "native",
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
    """Try every setting of a spec with lists, such as "yass(threshold=[1, 1.5, 2])", and score the choice honestly.

    The tables are `tuned` (the cross-validated score), `curve` (every setting) and `folds`.
    """
    if not isinstance(spec, str):
        raise MetError(f"tune needs a spec with lists, such as 'trunc:[4, 5]', not {quote(spec)}")
    settings = Settings.of(several(model), several(measure), fields, engine, sizes_index=False)
    if len(settings.models) > 1 or len(settings.measures) > 1:
        raise MetError("tune chooses by one model and one measure")
    table = table and one_of("table", table, ("tuned", "curve", "folds"))
    seed = whole_number(seed, "the seed", 0, 10**18 - 1)
    grid = parse_grid(spec)
    systems = [load_system(each, encoding) for each in [BASELINE, *grid.specs]]
    names = [system.name for system in systems]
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
    judged = len(loaded.judged.topics)
    if judged < 2:
        raise MetError(f"cross-validation needs at least two judged topics, and {loaded.name} has {judged}")
    if reason := why_undefined(settings.measures[0], loaded.judged):
        raise MetError(f"tune cannot choose on {loaded.name}: {reason}. Give another --measure")
    folds = min(_USUAL_FOLDS, judged) if folds is None else whole_number(folds, "--folds", 2, judged)

    evaluations: list[Evaluation] = []
    with progress("Tuning", len(systems)) as advance:
        for system, name in zip(
            systems, names if len(set(names)) == len(names) else [BASELINE, *grid.specs], strict=True
        ):
            evaluations += evaluate(loaded, name, system.analyse(loaded.lexicon), settings)
            advance(1)
    result = Result(tuning_tables(spec, grid, evaluations[0], evaluations[1:], folds, seed), table)
    if report:
        write_report(result, report, f"Tuning on {loaded.name}")
    return result
