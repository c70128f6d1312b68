"""Scoring systems against gold, as plain rows. `met morph` and campaigns both come through `score_gold`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from met._util.digest import digest, short, signature
from met._util.progress import progress
from met.analysers.systems import System
from met.analyses import Lexicon
from met.errors import MetError, one_of
from met.languages import language_name
from met.metrics.catalogue import METRICS
from met.metrics.differences import differences
from met.metrics.gold import Gold
from met.metrics.metric import Score, UnfitGold
from met.metrics.pairs import Sampling
from met.metrics.predictions import Prediction, predict
from met.report.tables import Row

DEFAULT_METRIC = "pairs"
ALL_METRICS = "all"
_SPELLINGS = {"emma2": "emma-2", "lemma-accuracy": "lemma", "accuracy": "lemma", "mc-pairs": "pairs"}


@dataclass(frozen=True)
class Scores:
    """Nothing but JSON values. `rows` has a row for each system and metric, with the floors last."""

    rows: list[Row]
    categories: list[Row] = field(default_factory=list)  # SIGMORPHON's figures by category
    notes: dict[str, list[str]] = field(default_factory=dict)  # by metric


def metric_names(given: Sequence[str], others: Sequence[str] = ()) -> list[str]:
    """The distinct metrics that these names, lists with commas, or `all` mean. `others` are allowed too."""
    written = [name.strip().lower() for entry in given for name in str(entry).split(",")] or [DEFAULT_METRIC]
    names = [one_of("metric", _SPELLINGS.get(name, name), [*METRICS, *others, ALL_METRICS]) for name in written]
    return list(dict.fromkeys(each for name in names for each in (METRICS if name == ALL_METRICS else [name])))


def score_gold(
    gold: Gold,
    systems: Sequence[System],
    metrics: Sequence[str] = (),
    sampling: Sampling | None = None,
    *,
    words: Lexicon | None = None,
    against: str | None = None,
) -> Scores:
    """Score the systems and the floors, and test each system against the one named, by default the first.

    Analysers that learn are given `words` with the gold words. A metric that does not fit the gold gets undefined
    figures and a note; if none fits, that is an error.
    """
    names, sampling = metric_names(metrics), sampling or Sampling()
    wanted = {floor.name: floor for name in names for floor in METRICS[name].floors}
    floors = [floor for floor in wanted.values() if all(floor.name != system.name for system in systems)]
    everyone = [system.name for system in (*systems, *floors)]
    against = str(against or everyone[0])
    reference = everyone.index(against if against in everyone else one_of("system in --against", against, everyone))
    predictions = [predict(gold, system, words) for system in systems]
    predictions += [predict(gold, floor, is_floor=True) for floor in floors]

    by_system: dict[str, list[Row]] = {prediction.name: [] for prediction in predictions}
    categories, notes, unfit = [], {}, []
    with progress("Scoring", len(names)) as advance:
        for name in names:
            shown = {everyone[reference], *(floor.name for floor in METRICS[name].floors)}
            scored = [each for each in predictions if not each.is_floor or each.name in shown]
            try:
                scores = METRICS[name].score(gold, scored, sampling)
            except UnfitGold as reason:
                unfit.append(f"{name} does not fit {gold.source}: {reason}")
                scores = [Score({}, notes=[unfit[-1] + "."])] * len(scored)
            tests = differences(gold, scored, scores, reference, METRICS[name], sampling.seed)
            for prediction, score, test in zip(scored, scores, tests, strict=True):
                settings = _settings(gold, prediction, name, sampling, predictions[reference] if test else None)
                row = _row(gold, prediction, name, score.figures | test | settings)
                by_system[prediction.name].append(row)
                whose = {key: row[key] for key in ("system", "metric", "language", "floor", "signature")}
                categories += [whose | category for category in score.categories]
            notes[name] = list(dict.fromkeys(line for score in scores for line in score.notes))
            advance(1)
    if len(unfit) == len(names):
        raise MetError(unfit[0])
    return Scores([row for rows in by_system.values() for row in rows], categories, notes)


def _row(gold: Gold, prediction: Prediction, metric: str, figures: Row) -> Row:
    language = gold.lexicon.language
    return {
        "system": prediction.name,
        "metric": metric,
        **dict.fromkeys(["precision", "recall", "f", *(column.key for column in METRICS[metric].columns)]),
        "language": language and language_name(language),
        "gold": str(gold.source),
        "level": gold.level,
        "words": len(gold.lexicon),
        "coverage": prediction.coverage,
        "floor": prediction.is_floor,
        **figures,
    }


def _settings(gold: Gold, prediction: Prediction, metric: str, sampling: Sampling, against: Prediction | None) -> Row:
    settings: Row = {"samples": sampling.samples, "repeats": sampling.repeats} if metric == "pairs" else {}
    signed = {"gold": short(gold.digest), "level": gold.level, "system": short(prediction.digest), "metric": metric}
    signed |= settings
    if settings.get("repeats") == 1:
        signed["order"] = short(digest(prediction.file_order))
    if against:
        signed["against"] = short(against.digest)
    return settings | {"signature": signature(signed | {"seed": sampling.seed})}
