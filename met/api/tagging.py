"""`met.tagging`: the stages of a tagger against a treebank."""

import re
from collections.abc import Sequence

from met.api.command import Command, several
from met.errors import one_of
from met.io.source import Encodings, PathName, Source
from met.metrics.tag_mapping import load_mappings
from met.report.tables import Result
from met.studies.running_text import named_files
from met.studies.tagging.scores import study
from met.studies.tagging.stages import POS_COLUMNS, read_gold, read_stage


@Command
def tagging(
    gold: PathName,
    *stages: PathName | tuple[str, PathName] | list[PathName],
    mapping: PathName | Sequence[PathName] | None = None,
    features: str | Sequence[str] = "all",
    pos: str = "upos",
    allow_splits: bool = False,
    encoding: Encodings = None,
    report: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Score the stages of a cascade, in their order: one row for each stage and mapping.

    A stage is a path, `NAME=PATH` or `(name, path)`. The keywords are the options of `met tagging`.
    """
    pos, files = one_of("--pos", pos, POS_COLUMNS), named_files(stages, "stage", encoding)
    names: list[PathName] = several(mapping)
    mappings = load_mappings(names)
    reference = read_gold(Source.of(gold, "gold", encoding), pos)
    outputs = {name: read_stage(source, pos) for name, source in files.items()}
    result = Result(study(reference, outputs, mappings, _feature_names(features), allow_splits), table)
    if report:
        from met.report.html import write_report

        write_report(result, report, f"Tagging against {gold}")
    return result


def _feature_names(features: str | Sequence[str]) -> set[str] | None:
    names = set(re.findall(r"[^,\s]+", ",".join(several(features)).lower()))
    return None if names == {"all"} else names - {"none"}
