"""`met.morph`: systems against gold analyses."""

from collections.abc import Sequence
from dataclasses import replace

from met.analysers.systems import SystemLike, load_systems
from met.analyses import Lexicon
from met.api.command import Command, several
from met.errors import MetError
from met.formats.source import Encodings, PathName, Source
from met.formats.word_list import read_word_list
from met.linguistic.morph.gold import Gold, load_gold, training_overlap
from met.linguistic.morph.pairs import Sampling
from met.linguistic.morph.scoring import metric_names, score_gold
from met.linguistic.morph.tables import score_tables
from met.tables import Result


@Command
def morph(
    gold: PathName,
    *systems: "SystemLike | list[SystemLike]",
    metric: str | Sequence[str] | None = None,
    level: str | None = None,
    samples: int = Sampling.samples,
    repeats: int = Sampling.repeats,
    seed: int = Sampling.seed,
    against: str | None = None,
    words: PathName | None = None,
    train: PathName | None = None,
    lang: str | None = None,
    gold_format: str | None = None,
    encoding: Encodings = None,
    report: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Score systems against gold analyses: one row for each system and metric, and then the rows of the floors.

    A system is a path, a spec, a dict or a function. The keywords are the options of `met morph`.
    """
    metrics, sampling = metric_names(several(metric)), Sampling(samples, repeats, seed)
    loaded = load_gold(Source.of(gold, "gold", encoding), level=level, language=lang, format=gold_format)
    scored = load_systems(systems, encoding, loaded.lexicon.likely_language)
    if not scored:
        raise MetError("give at least one system to score, such as trunc:5 or a submission's path")
    notes = [training_overlap(loaded, Source.of(train, "gold", encoding))] if train else []
    lexicon = _word_list(Source.of(words, "words", encoding), loaded) if words else None
    scores = score_gold(loaded, scored, metrics, sampling, words=lexicon, against=against)
    result = Result(score_tables([scores], notes), table)
    if report:
        from met.report.html import write_report

        write_report(result, report, f"Systems against {gold}")
    return result


def _word_list(source: Source, gold: Gold) -> Lexicon:
    listed = read_word_list(source)
    return replace(gold.lexicon, words=listed["word"], counts=listed["count"].to_numpy())
