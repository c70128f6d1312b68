"""The command that writes a system in a form that can be deployed, and scores what it wrote."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from met.commands.command import Collection, Only, System, command
from met.commands.scoring import experiment_of
from met.errors import MetError
from met.options import Comparison, Option, Parts, PathName, Retrieval

if TYPE_CHECKING:
    from met.analysers.analyser import Analyser
    from met.collection.collection import Collection as Loaded
    from met.collection.load import Found
    from met.report.tables import Output


@command(
    tables="scores files",
    columns="collection language system model measure against baseline score difference change postings vocabulary "
    "postings_ratio topics test p_raw p p_is_bound ci_low ci_high wins ties losses detectable direction shift "
    "signature is_exported split unseen warnings",
    examples=[
        "met export data/hi light:hi --to opensearch --out deploy --model LuceneBM25",
        "met export data/ta yass --to solr --out deploy --name text_ta --against snowball:tamil",
        "met export data/bn trunc:4 --to python --out deploy",
    ],
)
def export(
    collection: Collection,
    system: System,
    *,
    to: Annotated[str, Option("What to write. elasticsearch is the same as opensearch.", "opensearch|solr|python")],
    out: Annotated[PathName, Option("The folder for the files.", "DIR")],
    name: Annotated[str, Option("The name of the analyser, the field type or the module.")] = "stemmer",
    retrieval: Retrieval,
    comparison: Annotated[Comparison, Only("against test seed")],
    parts: Parts,
) -> Output:
    """Write a system for OpenSearch, Solr or Python, and score what was written.

    Rules go out as rules. Anything else goes out as a dictionary of the documents' words.
    """
    from met.analysers.systems import Loader
    from met.collection.load import Found
    from met.experiment.runner import Plan
    from met.experiment.steps import Job
    from met.exporting import caveats
    from met.exporting.export import Export, require_exportable
    from met.exporting.formats import Destination
    from met.io.ir.document_fields import names_of
    from met.report.exporting import exported_name, files_table, scores_table
    from met.report.tables import Output

    destination, found = Destination(to, out, name), Found(collection, parts, names_of(retrieval.search))
    found.declare("")
    named = Loader(parts.encoding, lang=found.language, is_only_lang=True).system(system)
    require_exportable(named)
    named = replace(named, analyser=named.analyser.opened())
    loaded, has_score = _held_out(found, named.analyser)
    exported = Export.of(named, loaded, name)
    files = files_table(exported, destination.to, destination.write(exported))
    caveats.diagnose_markup(loaded)
    if not destination.format.has_nfc:
        caveats.diagnose_unnormalised(loaded, exported.alphabet)
    if not has_score:
        return Output([scores_table(exported), files])

    systems = [replace(named, name=exported_name(exported), analyser=exported.analyser)]
    systems += [named] if exported.has_dictionary else []
    parts = parts.model_copy(update={"split": loaded.split})
    plan = Plan(experiment_of([collection], systems, retrieval, comparison, parts), Job(strength=False))
    plan.datasets[0].adopt(loaded)
    results = plan.run()
    scores = scores_table(exported, results, loaded.split, caveats.unseen_share(loaded, retrieval.fields))
    return Output([scores, files], f"{named.name} on {loaded.name}, exported", diagnostics=results.diagnostics)


def _held_out(found: Found, analyser: Analyser) -> tuple[Loaded, bool]:
    """The collection without the topics that the analyser was learnt from, and whether any are left to score."""
    from met.diagnostics import collecting, diagnose
    from met.options import HALVES

    loaded = found.load()
    if not loaded.judgments:
        diagnose("export-unjudged", part="qrels" if loaded.topics.height else "topics")
        return loaded, False
    if not loaded.has_taught(analyser.training):
        return loaded, True
    for split in HALVES:
        with collecting(), suppress(MetError):  # all has been said, and a half may be empty
            half = found.load(split=split)
            if not half.has_taught(analyser.training):
                break
    else:
        diagnose("export-not-held-out")
        return loaded, False
    if loaded.split:
        raise MetError(
            f"the rules were learnt from the {loaded.split} half of {loaded.name}, and an export is scored on "
            f"held-out topics. Give --split {split}, or no --split"
        )
    diagnose("held-out-half", split=split)
    return half, True
