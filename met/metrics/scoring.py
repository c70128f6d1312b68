"""The metrics by name, and scoring systems against gold with them, as tidy rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import polars as pl

from met._util.digest import digest, short, signature
from met._util.progress import progress
from met.analysers.analyser import Analyser
from met.analyses import Analyses, Lexicon
from met.diagnostics import about, collecting, diagnose, pass_on
from met.errors import MetError, one_of
from met.languages import language_name
from met.metrics.analysis_sets import ANALYSIS_SETS, GoldSets, score_analysis_sets
from met.metrics.differences import Differences
from met.metrics.gold import Gold, GoldFile, UnfitGold, labelled
from met.metrics.levels import level_of_sets
from met.metrics.metric import F_FIGURES, Metric, Score
from met.metrics.predictions import Answer, Prediction
from met.metrics.tag_mapping import TagMapping
from met.options import Metrics, Settings
from met.results import Row

_PLACES = {
    "pairs": "pairs:PAIRS",
    "emma": "emma:EMMA",
    "emma-2": "emma:EMMA_2",
    "comma-b0": "comma:B0",
    "comma-b1": "comma:B1",
    "comma-s0": "comma:S0",
    "comma-s1": "comma:S1",
    "bpr": "boundaries:BPR",
    "bpr-s": "boundaries:BPR_S",
    "sigmorphon": "sigmorphon:SIGMORPHON",
    "paice": "paice:PAICE",
    "lemma": "lemma_accuracy:LEMMA_ACCURACY",
}
METRICS: dict[str, Metric] = {name: resolve_name(f"met.metrics.{place}") for name, place in _PLACES.items()}
_ALL = "all"
_SPELLINGS = {"emma2": "emma-2", "lemma-accuracy": "lemma", "accuracy": "lemma", "mc-pairs": "pairs"}
_LABELS, _SETS = "labels", "sets"  # the two lists of words that a system is asked for

Answers = Mapping[str, Answer]  # one system's, by list


def metric_names(given: Sequence[str]) -> tuple[str, ...]:
    """The distinct metrics that these names, lists with commas, or `all` mean."""
    written = [name.strip().lower() for entry in given for name in entry.split(",")]
    names = [one_of("metric", _SPELLINGS.get(name, name), [*METRICS, ANALYSIS_SETS, _ALL]) for name in written]
    return tuple(dict.fromkeys(each for name in names for each in (METRICS if name == _ALL else [name])))


def floors_of(metrics: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(floor for name in metrics if name in METRICS for floor in METRICS[name].floors))


def asked_of_systems(options: Metrics) -> list[bool]:
    """All of the options that bears on a system's answers."""
    return [bool(METRICS.keys() & options.metrics), ANALYSIS_SETS in options.metrics, options.repeats == 1]


@dataclass(frozen=True)
class GoldStandard:
    """A gold file in the forms that the chosen metrics need."""

    labels: list[Gold]  # one for each level
    sets: GoldSets | None
    levels: Sequence[str]  # of the sets
    mappings: Mapping[str | None, TagMapping | None]

    @classmethod
    def of(
        cls,
        file: GoldFile,
        options: Metrics,
        levels: Sequence[str] = (),
        mappings: Mapping[str | None, TagMapping | None] | None = None,
        language: str | None = None,
    ) -> GoldStandard:
        by_labels, by_sets, _ = asked_of_systems(options)
        if not by_sets and (options.cell or any(mappings or ())):
            raise MetError(f"--{'cell' if options.cell else 'mapping'} is only for --metric {ANALYSIS_SETS}")
        if by_labels and by_sets and "lemma" in levels:
            raise MetError("with these metrics, --level lemma could be lemma-only or features. Give one of those")
        labels = [labelled(file, level, language) for level in levels or [""]] if by_labels else []
        sets = GoldSets.of(file, language) if by_sets else None
        return cls(labels, sets, list(dict.fromkeys(map(level_of_sets, levels))), mappings or {None: None})

    @property
    def lexicons(self) -> list[Lexicon]:
        return [each.lexicon for each in (*self.labels[:1], self.sets) if each]

    @property
    def words(self) -> pl.Series:
        return pl.concat(each.words for each in self.lexicons).unique(maintain_order=True)

    def ask(self, analyser: Analyser, words: Lexicon | None, options: Metrics) -> Answers:
        """An analyser that sees a list is given the `words` along with the gold's."""
        analyser, answers = analyser.opened(), {}
        if self.labels:
            answers[_LABELS] = Answer.of(analyser, self.labels[0], words, with_order=options.repeats == 1)
        if self.sets:
            answers[_SETS] = Answer(analyser.analyse_among(self.sets.lexicon, words).frame)
        return answers

    def score(self, answers: Mapping[str, Answers], options: Settings, against: str | None) -> dict[str, list[Row]]:
        """`scores` has a row for each system, metric and level. Some metrics add details under other names."""
        unfit: list[str] = []
        labels = {name: each[_LABELS] for name, each in answers.items() if self.labels}
        with collecting() as diagnostics:
            parts = [_score_labels(gold, labels, options, against, unfit) for gold in self.labels]
        if unfit and len(unfit) == len(options.metrics) * len(self.labels):
            raise MetError(unfit[0])
        pass_on(diagnostics)
        if self.sets:
            systems = {name: Analyses(self.sets.lexicon, each[_SETS].rows) for name, each in answers.items()}
            parts.append(score_analysis_sets(self.sets, systems, self.levels, self.mappings, options.cell))
        return {name: [row for part in parts for row in part.get(name, ())] for each in parts for name in each}


def _score_labels(
    gold: Gold, answers: Mapping[str, Answer], options: Settings, against: str | None, unfit: list[str]
) -> dict[str, list[Row]]:
    """The systems' rows and then the floors'. Each system is tested against the one named, or else the first.

    A metric that does not fit the gold gets undefined figures, and its reason is added to `unfit`.
    """
    names, categories, leads = [name for name in options.metrics if name in METRICS], [], []
    predictions = {name: Prediction.of(gold, name, answer) for name, answer in answers.items()}
    predictions |= {name: Prediction.floor(gold, name) for name in floors_of(names) if name not in answers}
    reference = predictions[against if against in predictions else next(iter(answers))]
    by_system: dict[str, list[Row]] = {name: [] for name in predictions}
    with progress("Scoring", len(names)) as advance:
        for name in names:
            metric = METRICS[name]
            scored = [each for each in predictions.values() if each.name in (*answers, *metric.floors, reference.name)]
            with about(metric=name, level=gold.level):
                try:
                    scores = _scores(metric, gold, scored, options)
                except UnfitGold as reason:
                    unfit.append(f"{name} does not fit {gold.name}: {reason}")
                    diagnose("unfit-gold", reason=unfit[-1])
                    scores = [Score({})] * len(scored)
            place = [each.name for each in scored].index(reference.name)
            differences = Differences(gold, scored, scores, metric, options.seed)
            tests = differences.against(place)
            leads += [{"metric": name, "level": gold.level} | row for row in differences.lead(tests)]
            for prediction, score, test in zip(scored, scores, tests, strict=True):
                settings = _settings(gold, prediction, name, options, reference if test else None)
                row = _row(gold, prediction, name, score.figures | test | settings)
                by_system[prediction.name].append(row)
                whose = {key: row[key] for key in ("system", "metric", "language", "gold", "floor", "signature")}
                categories += [whose | category for category in score.categories]
            advance(1)
    return {"scores": [row for own in by_system.values() for row in own], "categories": categories, "leads": leads}


def _scores(metric: Metric, gold: Gold, predictions: Sequence[Prediction], options: Settings) -> list[Score]:
    stemless = [each.name for each in predictions if metric.needs_stems and each.stems is None]
    scores = metric.score(gold, [each for each in predictions if each.name not in stemless], options)
    for system in stemless:
        with about(system=system):
            diagnose("no-one-stem")
    undefined = Score(dict.fromkeys(key for each in scores for key in each.figures))
    return [undefined if each.name in stemless else scores.pop(0) for each in predictions]


def _row(gold: Gold, prediction: Prediction, metric: str, figures: Row) -> Row:
    language = gold.lexicon.language
    return {
        "system": prediction.name,
        "metric": metric,
        **dict.fromkeys([*F_FIGURES, *METRICS[metric].figures]),
        "language": language and language_name(language),
        "gold": gold.name,
        "level": gold.level,
        "words": len(gold.lexicon),
        "coverage": prediction.coverage,
        "floor": prediction.is_floor,
        **figures,
    }


def _settings(gold: Gold, prediction: Prediction, metric: str, options: Settings, against: Prediction | None) -> Row:
    settings: Row = {key: getattr(options, key) for key in METRICS[metric].options}
    signed = {"gold": short(gold.digest), "level": gold.level, "system": short(prediction.digest), "metric": metric}
    signed |= settings | options.signed(Metrics, "metrics", "samples", "repeats", "cell")
    if settings.get("repeats") == 1:
        signed["order"] = short(digest(prediction.order))
    if against:
        signed["against"] = short(against.digest)
    return settings | {"signature": signature(signed | {"seed": options.seed})}
