"""What bears on how a row of scores should be read, as its `warnings` and as notes under a table."""

from collections.abc import Iterable, Sequence

from met.analysers.systems import BASELINE
from met.retrieval.comparison.wording import listed
from met.retrieval.evaluation import Evaluation


def warnings_of(each: Evaluation, reference: Evaluation) -> list[str]:
    of_reference = [f"the reference: {note}" for note in reference.notes if note not in each.notes]
    return [*_idleness(each, reference), *each.notes, *of_reference]


def remark_notes(evaluations: Iterable[Evaluation], references: Sequence[Evaluation]) -> list[str]:
    """Each remark once, after the systems that it is about; or after the collection, if it is about all of them."""
    reference_on = {each.collection: each for each in references}
    everyone: dict[str, set[str]] = {}
    about: dict[str, dict[str, dict[str, None]]] = {}  # by remark and collection, the systems
    for each in (*references, *evaluations):
        everyone.setdefault(each.collection, set()).add(each.system)
        for remark in (*_idleness(each, reference_on[each.collection]), *each.notes):
            about.setdefault(remark, {}).setdefault(each.collection, {})[each.system] = None

    def subjects(collection: str, systems: dict[str, None]) -> list[str]:
        if systems.keys() == everyone[collection]:
            return [collection]
        return [f"{system} on {collection}" if len(everyone) > 1 else system for system in systems]

    return [
        f"{listed([name for place in places.items() for name in subjects(*place)])}: {remark}."
        for remark, places in about.items()
    ]


def _idleness(each: Evaluation, reference: Evaluation) -> list[str]:
    if each.system in (BASELINE, reference.system):
        return []
    if each.changed == 0:
        return ["no word is changed, so this is the score of no stemming"]
    if each.changes_queries is False:
        return ["no query term's postings are changed, so each query finds the documents that it does without stemming"]
    return []
