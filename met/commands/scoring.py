"""The commands that score systems: `score`, `explain`, `tune` and `morph`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from met.commands.command import Collection, Only, Report, System, Systems, TableName, command, known_table, warned
from met.errors import MetError
from met.options import Argument, Comparison, GoldParts, Many, Metrics, Option, Options, Parts, PathName, Retrieval

if TYPE_CHECKING:
    from met.collection.collection import Collection as Loaded
    from met.experiment.model import Experiment
    from met.report.tables import Output
    from met.results import Results

RETRIEVAL_TABLES = (
    "scores leaderboard paper all-pairs leaderboard-pairs stop-lists model-choices unjudged cost topics "
    "strength-and-gain models sensitivity"
)
GOLD_TABLES = "affixes categories differences pos golden superfluous uncovered words"
SCORE_COLUMNS = (
    "collection language system model measure against baseline score difference change coverage topic_coverage "
    "query_coverage changed postings vocabulary index_bytes baseline_index_bytes postings_ratio topics test p_raw p "
    "p_is_bound ci_low ci_high wins ties losses detectable direction shift signature warnings"
)

Explain = Annotated[bool, Option("Explain the topics that each system moved most.")]


@command(
    tables=f"{RETRIEVAL_TABLES} explain-NAME",
    columns=SCORE_COLUMNS,
    examples=[
        "met score data/ta trunc:4 snowball:tamil my-submission.tsv",
        "met score data/hi mine=out/v3.tsv --model 'BM25(b=0.4)' --measure nDCG@10",
        "met score data/bn ngram:4 --fields title,desc --out runs/bn --format json",
        "met score data/ta my-submission.tsv --against trunc:4 --test t --report report.html",
        "met score data/hi trunc:4 'light:{lang}' --also data/bn --also data/ta --table paper --format latex",
        "met score data/ta trunc:4 trunc:5 snowball:tamil --all-pairs --equivalence 5%",
    ],
    has_report=True,
    for_people={"postings": "enlarged"},  # their tables show no others
)
def score(
    collection: Collection,
    *systems: Systems,
    also: Annotated[
        Any,
        Option(
            "A further collection, which brings a leaderboard.",
            "COLLECTION",
            accepts="CollectionLike | list[CollectionLike]",
            repeatable=True,
        ),
    ] = None,
    retrieval: Retrieval,
    comparison: Comparison,
    parts: Parts,
    out: Annotated[PathName | None, Option("Write TREC runs and per-topic scores here.", "DIR")] = None,
    explain: Explain = False,
    postings: Annotated[
        bool | Literal["enlarged"],
        Option(
            "False saves a pass over the collection for each system, and leaves its index unsized. "
            "'enlarged' sizes only the reference and the systems that give words several terms.",
            accepts='bool | Literal["enlarged"]',
            on_command_line=False,
        ),
    ] = True,
    report: Report = None,
    table: TableName = None,
) -> Output:
    """Score systems by retrieval, against no stemming, and say whether each gain is more than chance."""
    from met._util.output import OutputFolder
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.report.explanation import explanations
    from met.report.messages import annotated
    from met.report.phrases import listed
    from met.report.render import as_tsv
    from met.report.retrieval import gated, retrieval_tables
    from met.report.tables import Output

    table = table and known_table(table, [*RETRIEVAL_TABLES.split(), *(["explain-NAME"] if explain else [])])
    collections = [
        each for given in (collection, also or []) for each in (given if isinstance(given, list) else [given])
    ]
    experiment = experiment_of(collections, systems, retrieval, comparison, parts)
    folder = None if out is None else OutputFolder(out)
    if folder:
        folder.claim("scores.tsv", "per-topic.tsv")
    shows_strength = bool(report) or table == "strength-and-gain"
    sizes = shows_strength or table == "cost" or folder is not None or postings
    results = Plan(
        experiment,
        Job(explain, sizes, shows_strength, folder.path if folder else None, "{}/" if collections[1:] else ""),
    ).run()
    title = f"Stemming and retrieval on {listed([each.collection for each in results.datasets])}"
    output = Output([*retrieval_tables(results, table), *explanations(results)], title, diagnostics=results.diagnostics)
    if folder:
        folder.write("scores.tsv", as_tsv(annotated(output).table("scores")))
        folder.write("per-topic.tsv", as_tsv(output.table("topics")))
    return gated(output, results, comparison.max_loss)


@command(
    tables="topics merges merge-suffixes missed missed-suffixes terms words documents",
    columns="topic query baseline score gain cause cause_word cause_partner cause_term cause_share undo_change why "
    "signature warnings",
    examples=[
        "met explain data/hi snowball:hindi",
        "met explain data/hi snowball:hindi --topic 7",
        "met explain data/ta v2.tsv --against v1.tsv --table merges --format tsv",
    ],
    has_report=True,
    for_people={"top": 5},
    for_programs={"table": "topics"},
)
def explain(
    collection: Collection,
    system: System,
    *,
    topic: Annotated[
        Many[Any], Option("Explain this topic, also by its words and documents.", "ID", accepts="str | int")
    ] = (),
    top: Annotated[
        int | None, Option("Rows at each end of a table. Default: 5 in print, else all.", "N"), Field(ge=1)
    ] = None,
    retrieval: Annotated[Retrieval, Only("models measures fields search tie_breaker operator depth")],
    comparison: Annotated[Comparison, Only("against")],
    parts: Parts,
    report: Report = None,
    table: TableName = None,
) -> Output:
    """Show why topics lost, and which suffixes to merge or part. Naming a table computes only that one."""
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.report.explanation import explanation_tables
    from met.report.tables import Output
    from met.retrieval.explain.explanation import OF_ONE_TOPIC, Explanation
    from met.retrieval.tuned_models import refuse_tuned

    if len(retrieval.models) > 1 or len(retrieval.measures) > 1:
        raise MetError("explain takes one model at a time, and one measure")
    refuse_tuned(retrieval.models, "met explain")
    if table in OF_ONE_TOPIC and not topic:
        raise MetError(f"the table {table} describes single topics: name one with --topic")
    experiment = experiment_of([collection], [system], retrieval, comparison, parts)
    own, reference = Plan(experiment, Job()).indexings()
    refuse_undefined(experiment.measures[0], own[1].collection)
    explanation = Explanation(own, reference, experiment)
    explanation.focus_on([str(each).strip() for each in topic])
    explained = explanation.explained([table] if table and not report else ())
    return Output(explanation_tables(explained, top, table), f"{own[0]} on {explained.own.collection}, explained")


@command(
    tables="tuned curve folds",
    columns="collection language system model measure against baseline score difference change topics test p_raw p "
    "p_is_bound ci_low ci_high wins ties losses detectable direction shift signature folds best best_score tied "
    "warnings",
    examples=[
        "met tune data/hi 'yass(threshold=[0.5, 1, 1.5, 2])'",
        "met tune data/ta '[trunc, ngram]:[3, 4, 5]' --report tuning.html",
        "met tune data/bn 'cmd:./stem --shortest [2, 3, 4]' --table curve --format tsv",
    ],
    has_report=True,
)
def tune(
    collection: Collection,
    spec: Annotated[str, Argument("A spec in which [a, b, c] stands for each value.", "SPEC")],
    *,
    folds: Annotated[
        int | None, Option("How many parts to split the topics into. Default: 5.", "N"), Field(ge=2)
    ] = None,
    retrieval: Retrieval,
    comparison: Annotated[Comparison, Only("against seed")],
    parts: Parts,
) -> Output:
    """Search a system's parameters, with the choice cross-validated over topics."""
    from met.analysers.spec import parse_grid
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.report.tables import Output
    from met.report.tuning import tuning_tables
    from met.retrieval.tuned_models import refuse_tuned
    from met.statistics import tuning

    if len(retrieval.models) > 1 or len(retrieval.measures) > 1:
        raise MetError("tune chooses by one model and one measure")
    refuse_tuned(retrieval.models, "met tune")
    grid = parse_grid(spec)
    plan = Plan(
        experiment_of([collection], grid.specs, retrieval, comparison, parts), Job(postings=False, strength=False)
    )
    [facts], [data] = plan.prepare(), plan.datasets
    if (judged := len(facts.topics)) < (folds or 2):
        raise MetError(f"{folds or 2} folds need as many judged topics, and {facts.collection} has {judged}")
    refuse_undefined(plan.experiment.measures[0], data.collection())
    results = plan.run()
    tables = tuning_tables(results, tuning.tune(results, spec, folds or min(tuning.USUAL_FOLDS, judged)), grid)
    # What overstates a setting overstates the choice among them.
    said = [replace(each, system=None) if each.code == "training-topics" else each for each in results.diagnostics]
    return Output(tables, f"Tuning on {facts.collection}", diagnostics=said)


@command(
    tables=f"scores METRIC {GOLD_TABLES}",
    columns="system metric precision recall f language gold level words coverage floor against difference ci_low "
    "ci_high p_raw p p_is_bound signature collection warnings",
    examples=[
        "met morph data/ta/gold-test.txt my-submission.tsv snowball:tamil",
        "met morph data/ta/gold-test.txt baselines --metric all --report report.html",
        "met morph ta_mwtt-ud-test.conllu snowball:tamil --metric paice --metric lemma",
        "met morph eng.gold.tsv eng.predictions.tsv --metric sigmorphon",
        'met morph hi.conllu hi.apertium.txt --metric analyses --mapping "apertium-ud >> minif"',
    ],
    has_report=True,
)
def morph(
    gold: Annotated[
        Any,
        Argument(
            "Morpho Challenge labels or segmentations, SIGMORPHON, UniMorph, CoNLL-U or analyser output: a file, "
            "a folder, an archive or a quoted pattern.",
            "GOLD",
            accepts="GoldLike",
        ),
    ],
    *systems: Systems,
    metrics: Metrics,
    gold_parts: GoldParts,
    comparison: Annotated[Comparison, Only("against seed")],
    reading: Annotated[Parts, Only("lang column encoding")],
    table: TableName = None,
) -> Output:
    """Score systems against gold analyses. Each metric adds its own figures to the columns."""
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.metrics.analysis_sets import ANALYSIS_SETS
    from met.report.gold import gold_tables
    from met.report.tables import Output

    experiment = experiment_of([{"gold_test": gold}], systems, metrics, gold_parts, comparison, reading)
    if table:
        known_table(table, ["scores", *experiment.metrics, *GOLD_TABLES.split()])
    if experiment.metrics == (ANALYSIS_SETS,) and comparison.against is not None:
        raise MetError(f"--against is only for the metrics other than {ANALYSIS_SETS}")
    results = Plan(experiment, Job(strength=False)).run()
    title = f"Systems against {Path(gold).name if isinstance(gold, str | Path) else 'the gold'}"
    return Output(gold_tables(results), title, "words" if metrics.cell else None, results.diagnostics)


def run_experiment(experiment: Experiment, *, explain: bool, postings: bool, jobs: int | None) -> Results:
    """For `Experiment.run`, whose results draw their own tables."""
    from met._util.digest import source_digest
    from met._util.parallel import workers
    from met.diagnostics import pass_on
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.report.messages import warning
    from met.report.retrieval import gated
    from met.report.tables import Output

    source_digest.cache_clear()
    if jobs is not None and jobs < 1:
        raise MetError(f"jobs must be at least 1, not {jobs}")
    with workers(jobs):
        results = Plan(experiment, Job(explain, postings)).run()
    with warning([vars(each) for each in results.systems if each.is_listed]):
        pass_on(results.diagnostics)
    warned(gated(Output([]), results, experiment.max_loss))
    return results


def refuse_undefined(measure: str, collection: Loaded) -> None:
    from met.retrieval.measures import is_undefined

    if is_undefined(measure, collection.judged):
        raise MetError(
            f"{measure} needs documents judged non-relevant, and {collection.name} has none. Give another --measure"
        )


def experiment_of(datasets: list[Any], systems: Any, *groups: Options) -> Experiment:
    from met.experiment.model import Experiment

    given = {key: getattr(group, key) for group in groups for key in group.model_fields_set}
    return Experiment(datasets, list(systems), **given)
