"""`met.agree`: how analysers differ, with no gold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast

import polars as pl

from met.analysers.systems import SystemLike, load_systems
from met.api.command import Command, several
from met.errors import MetError
from met.io.morphology.word_lists import read_word_counts
from met.io.source import Encodings, PathName, Source, plain_name
from met.languages import language_code
from met.metrics.analysis_sets import score_analysis_sets
from met.metrics.full_form import has_tags, level_names
from met.metrics.tag_mapping import load_mappings
from met.report.tables import Result
from met.studies import agreement as profiles
from met.studies.agreement import agreement_tables
from met.studies.outputs import run_systems, shared_level

Paths: TypeAlias = PathName | Sequence[PathName] | None


@Command
def agree(
    *systems: SystemLike,
    text: Paths | Mapping[str, PathName] = None,
    mapping: Paths = None,
    level: str | None = None,
    gold: Paths = None,
    lang: str | None = None,
    encoding: Encodings = None,
    report: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Compare analysers with each other.

    The tables are `agreement` (a row per cell of the matrix), `matrix`, `uncovered`, `tokenisation`, `coverage` and
    `card`. A `text` is a path, `LABEL=PATH`, or a dict of labels and paths; commas give a text several labels.
    """
    language = language_code(lang) if lang else None
    loaded = load_systems(systems, encoding, language)
    if not loaded:
        raise MetError("give at least one system")
    paths = _paths(mapping)
    mappings, levels, texts = load_mappings(paths), level_names(several(level)), _texts(text, encoding)
    outputs, lexicon = run_systems(loaded, texts.get(profiles.ALL), language)
    chosen = levels[0] if levels else shared_level(outputs)
    ambiguity = {output.name: profiles.analyses_per_word(output, language) for output in outputs}
    coverage = profiles.coverage_table(outputs, ambiguity, texts, lexicon)
    scored = [system for system, output in zip(loaded, outputs, strict=True) if has_tags(output.analyses)] or loaded
    scores = {
        str(path): score_analysis_sets(
            Source.of(path, "gold", encoding), scored, levels=levels, mappings=paths, language=language, words=lexicon
        )[0].rows
        for path in _paths(gold)
    }
    result = Result(
        [
            *agreement_tables(outputs, mappings, chosen, language),
            profiles.tokenisation_table(outputs, ambiguity),
            coverage,
            profiles.card_table(outputs, coverage.rows, scores),
        ],
        table,
    )
    if report:
        from met.report.html import write_report

        write_report(result, report, "How the analysers agree")
    return result


def _paths(given: Paths) -> list[PathName]:
    return several(cast(Any, given))


def _texts(given: Paths | Mapping[str, PathName], encoding: Encodings) -> dict[str, pl.DataFrame]:
    """The word counts of all the texts together, and of those under each label."""
    labelled = list(given.items()) if isinstance(given, Mapping) else [_labelled(each) for each in _paths(given)]
    parts: dict[str, list[pl.DataFrame]] = {}
    for labels, path in labelled:
        counts = read_word_counts(Source.of(path, "words", encoding))
        names = labels.split(",") if len(labelled) > 1 or labels != plain_name(Path(path)).stem else []
        for label in dict.fromkeys([profiles.ALL, *filter(None, map(str.strip, names))]):
            parts.setdefault(label, []).append(counts)
    return {label: pl.concat(each).group_by("word", maintain_order=True).sum() for label, each in parts.items()}


def _labelled(given: PathName) -> tuple[str, PathName]:
    if isinstance(given, str) and "=" in given and not Path(given).exists():
        label, _, path = given.partition("=")
        return label, path
    return plain_name(Path(given)).stem, given
