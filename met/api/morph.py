"""`met.morph`: systems against gold analyses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from met._util.progress import note
from met.analysers.registry import LEARNING_BASELINES
from met.analysers.systems import System, SystemLike, is_baselines, load_systems
from met.analyses import Lexicon
from met.api.command import Command, several
from met.errors import MetError
from met.io.morphology.analysis_files import loaded
from met.io.morphology.word_lists import read_word_list
from met.io.source import ColumnChoices, Encodings, PathName, Source
from met.languages import language_code
from met.metrics.gold import load_gold, training_overlap
from met.metrics.pairs import Sampling
from met.metrics.scoring import metric_names, score_gold
from met.report.gold import score_tables
from met.report.tables import Result, Table

ANALYSIS_SETS = "analyses"
_GIVE_WORDS = "Give a corpus's words with --words FILE, as `met terms COLLECTION --counts` writes them"


@Command
def morph(
    gold: PathName,
    *systems: "SystemLike | list[SystemLike]",
    metric: str | Sequence[str] | None = None,
    level: str | Sequence[str] | None = None,
    samples: int = Sampling.samples,
    repeats: int = Sampling.repeats,
    seed: int = Sampling.seed,
    against: str | None = None,
    words: PathName | None = None,
    train: PathName | None = None,
    mapping: PathName | Sequence[PathName] | None = None,
    cell: str | None = None,
    lang: str | None = None,
    gold_format: str | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
    report: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Score systems against gold analyses: one row for each system and metric, and then the rows of the floors.

    A system is a path, a spec, a dict or a function. The keywords are the options of `met morph`.
    """
    metrics = metric_names(several(metric), others=[ANALYSIS_SETS])
    levels: list[str] = several(level)
    mappings: list[PathName] = several(mapping)
    by_morphemes = [name for name in metrics if name != ANALYSIS_SETS]
    sampling, language = Sampling(samples, repeats, seed), language_code(lang) if lang else None
    if by_morphemes and len(levels) > 1:
        raise MetError(f"only --metric {ANALYSIS_SETS} takes more than one --level")
    _refuse_unused(ANALYSIS_SETS in metrics, f"--metric {ANALYSIS_SETS}", mapping=mapping, cell=cell)
    _refuse_unused(bool(by_morphemes), f"the metrics other than {ANALYSIS_SETS}", against=against, train=train)

    source = loaded(Source.of(gold, "gold", encoding, column))
    reference = (
        load_gold(source, level=next(iter(levels), None), language=language, format=gold_format)
        if by_morphemes
        else None
    )
    scored = _systems(systems, encoding, reference.lexicon.language if reference else language, words is not None)
    lexicon = None if words is None else _word_list(Source.of(words, "words", encoding))
    tables: list[Table] = []
    if reference:
        notes = [training_overlap(reference, Source.of(train, "gold", encoding, column))] if train else []
        scores = score_gold(reference, scored, by_morphemes, sampling, words=lexicon, against=against)
        tables += score_tables([scores], notes)
    if ANALYSIS_SETS in metrics:
        from met.metrics.analysis_sets import score_analysis_sets

        of_sets = score_analysis_sets(
            source,
            scored,
            levels=levels,
            mappings=mappings,
            cell=cell,
            gold_format=gold_format,
            language=language,
            words=lexicon,
        )
        if tables:
            tables[0] = replace(tables[0], rows=[*tables[0].rows, *of_sets[0].rows])
        tables += of_sets
    result = Result(tables, table or ("words" if cell else None))
    if report:
        from met.report.html import write_report

        write_report(result, report, f"Systems against {gold}")
    return result


def _refuse_unused(used: bool, by_what: str, **options: object) -> None:
    if not used and (given := [name for name, value in options.items() if value]):
        raise MetError(f"--{given[0]} is only for {by_what}")


def _systems(given: Sequence[Any], encoding: Encodings, language: str | None, has_words: bool) -> list[System]:
    """Gold is too small to learn from, and its choice of words gives the answers away."""
    systems = load_systems(given, encoding, language, with_learners=has_words)
    if not systems:
        raise MetError("give at least one system to score, such as trunc:5 or a submission's path")
    if has_words:
        return systems
    if learner := next((system for system in systems if system.learns), None):
        raise MetError(f"{learner.name} learns from a word list, and the gold's words are no fair one. {_GIVE_WORDS}")
    if any(is_baselines(item) for entry in given for item in several(entry)):
        note(f"baselines leaves out {', '.join(LEARNING_BASELINES)}, which learn from a word list. {_GIVE_WORDS}")
    return systems


def _word_list(source: Source) -> Lexicon:
    listed = read_word_list(source)
    return Lexicon(listed["word"], listed["count"].to_numpy())
