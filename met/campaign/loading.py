"""A language's collection and gold in memory, shared by the tasks of one process."""

import threading
from dataclasses import dataclass, replace

import polars as pl

from met.analyses import Lexicon
from met.campaign.config import Campaign
from met.campaign.kept_notes import kept_notes
from met.campaign.languages import Language
from met.collection.collection import Collection, could_be_terms
from met.collection.load import load_collection, load_parts
from met.errors import MetError, examples
from met.metrics.gold import Gold, gold_words, load_gold
from met.text import fold, strings

_KEPT = 2  # tasks come language by language, so at most two languages overlap
_WHY = "A term is one word in the list's scripts, with no digit or punctuation, and no stop word"
_lock = threading.Lock()
_loaded: dict[tuple[str, str], "Loaded"] = {}


@dataclass(frozen=True)
class Loaded:
    collection: Collection | None
    gold: Gold | None
    training_words: pl.Series | None
    lexicon: Lexicon  # the term list
    notes: list[str]

    @property
    def judged(self) -> Collection | None:
        """The collection, if systems can be scored by retrieval on it."""
        return self.collection if self.collection and self.collection.judgments else None


def load(campaign: Campaign, language: Language, run: str) -> Loaded:
    """Loaded once for each run, whose id keeps a worker from using what an earlier run loaded."""
    with _lock:
        key = run, language.name
        if key not in _loaded:
            while len(_loaded) >= _KEPT:
                del _loaded[next(iter(_loaded))]
            _loaded[key] = _load(campaign, language)
        return _loaded[key]


def unload() -> None:
    _loaded.clear()


def load_test_gold(language: Language) -> Gold | None:
    config, source = language.config, language.test_gold
    if source is None:
        return None
    return load_gold(source, level=config.gold_level, language=language.code, format=config.gold_format)


def _load(campaign: Campaign, language: Language) -> Loaded:
    config = language.config
    with kept_notes() as notes:
        gold = load_test_gold(language)
        training = gold_words(language.training_gold, config.gold_format) if language.training_gold else None
        test = gold.lexicon.words if gold else strings([])
        if language.dataset:
            given = config.paths(campaign.base)
            collection = load_collection(
                language.dataset,
                **given,
                lang=language.code,
                scripts=config.scripts,
                column=config.column,
                encoding=config.encoding,
            )
        elif language.parts:
            collection = load_parts(language.parts)
        else:
            words = pl.concat([test, test if training is None else training]).unique().sort()
            return Loaded(None, gold, training, Lexicon.of(words, language.code), notes)
        collection = replace(collection, name=language.name, gold_words=test)
        gold = gold and _handed_out(gold, collection)
        if collection.judgments:
            collection.fields(campaign.config.retrieval.fields)  # so that its note is kept, and its fault found early
        return Loaded(collection, gold, training, collection.lexicon, notes)


def _handed_out(gold: Gold, collection: Collection) -> Gold:
    """The gold of the test words that are on the term list. Participants never see the others."""
    words = gold.lexicon.words
    absent = words.filter(
        ~could_be_terms(fold(words, collection.language), collection.stop_list.words, collection.scripts)
    )
    if len(absent) == len(words):
        raise MetError(f"no test word of {gold.source} can be hidden in the term list: {examples(absent)}. {_WHY}")
    return gold.without(absent)


def left_out_notes(gold: Gold) -> list[str]:
    if not (absent := len(gold.left_out)):
        return []
    return [
        f"Left out: {absent:,} of the {absent + len(gold.lexicon):,} test words cannot be hidden in the term list, "
        f"and are scored for no system: {examples(gold.left_out)}. {_WHY}."
    ]
