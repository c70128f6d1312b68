"""The command that learns a stemmer, and says what it is worth on topics that it has not seen."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from met.commands.command import Collection, Only, command
from met.commands.scoring import experiment_of, refuse_undefined
from met.errors import MetError
from met.options import Comparison, Option, Parts, PathName, Retrieval

if TYPE_CHECKING:
    from met.analysers.systems import System
    from met.report.tables import Output


@command(
    tables="scores rules folds",
    columns="collection language system model measure against baseline score difference change topics test p_raw p "
    "p_is_bound ci_low ci_high wins ties losses detectable direction shift signature folds rules out warnings",
    examples=[
        "met learn data/ta --out ta.rules",
        "met learn data/hi --split dev --out hi.rules --against snowball:hindi",
        "met learn data/hi --from light:hi --out fixes.rules --table rules --format tsv",
    ],
    has_report=True,
    for_people={"top": 15},
)
def learn(
    collection: Collection,
    *,
    out: Annotated[PathName, Option("The file of rules to write. It is itself a system.", "FILE")],
    from_: Annotated[
        Any,
        Option("Learn only corrections to this stemmer, which is then the reference.", "SYSTEM", accepts="SystemLike"),
    ] = None,
    folds: Annotated[
        int | None, Option("How many parts to split the topics into. Default: 5.", "N"), Field(ge=2, le=100)
    ] = None,
    top: Annotated[int | None, Option("The rules to list. Default: 15 in print, else all.", "N"), Field(ge=1)] = None,
    retrieval: Annotated[Retrieval, Only("models measures fields search tie_breaker operator depth")],
    comparison: Annotated[Comparison, Only("against test seed")],
    parts: Parts,
) -> Output:
    """Learn a stemmer as a short file of rules, and give its cross-validated score.

    Without judgments it learns from the documents alone, and has no score.
    """
    from met._util.output import claim_file, write_file
    from met.analysers.systems import Loader, require_words
    from met.collection.load import Found
    from met.diagnostics import diagnose
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.io.archives import plain_name
    from met.io.ir.document_fields import names_of
    from met.learning.learning import Learning
    from met.report.learning import learning_output, rules_text
    from met.retrieval.tuned_models import refuse_tuned
    from met.statistics.tuning import cross_validated

    if plain_name(Path(out)) != Path(out):
        raise MetError(f"rules are written as plain text, so --out cannot end in {Path(out).suffix}")
    refuse_tuned(retrieval.models, "met learn")
    claim_file(out)
    loaded = Found(collection, parts, names_of(retrieval.search)).load()
    loader = Loader(parts.encoding, loaded.language, lang=loaded.language or loaded.name, is_only_lang=True)
    base, reference = (None if each is None else loader.system(each) for each in (from_, comparison.against))
    if base:
        require_words(base, "--from")
    if loaded.judgments:
        refuse_undefined(retrieval.measures[0], loaded)
    else:
        diagnose("learnt-from-documents", part="qrels" if loaded.topics.height else "topics")
    learning = Learning(loaded, base, retrieval, folds, comparison.seed)
    rules = replace(learning.rules, base=_as_a_base(from_, base, Path(out).parent) if base else None)

    results, scores = None, []
    if learning.folds:
        comparison = comparison.model_copy(update={"against": reference or learning.base})
        experiment = experiment_of([collection], learning.systems, retrieval, comparison, parts)
        plan = Plan(experiment, Job(postings=False, strength=False))
        plan.datasets[0].adopt(loaded)
        results = plan.run()
        scores = cross_validated(results, Path(out).stem, learning.folds)
    write_file(out, rules_text(rules, learning, loaded.name, scores))
    is_whole = rules.base is None or replace(loader, base=Path(out).parent).is_inert(rules.base)
    return learning_output(learning, loaded, results, scores, out, None if is_whole else rules.base, top)


def _as_a_base(given: Any, base: System, folder: Path) -> str:
    """How a file in this folder names it. What no text can name is put in brackets, which name nothing."""
    given = given[1] if isinstance(given, tuple) else given
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
    if not text or not text.isprintable():
        return f"<{' '.join(base.name.split())}>"
    if base.full_name is None:  # a spec
        return base.origin
    if text.rstrip().endswith(")") and not base.origin.endswith(")"):  # its origin lacks its parameters
        return text
    path = Path(os.path.relpath(Path(base.origin).resolve(), folder.resolve())).as_posix()
    return path if "/" in path else f"./{path}"
