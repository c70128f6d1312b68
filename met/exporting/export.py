"""What is exported, whatever the format: a system as rules alone, with all that a collection does to text."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from met.analysers.analyser import Analyser
from met.analysers.chain import Chain
from met.analysers.registry import SpecAnalyser
from met.analysers.rule_stemmer import RuleStemmer, only_terms
from met.analysers.systems import System, require_words
from met.analyses import Lexicon
from met.collection.collection import Collection
from met.errors import MetError
from met.rules import Rules
from met.text import has_dotless_i, strings

_INSTEAD = "`met learn` makes a stemmer that can be exported, and `met rewrite` writes any system's terms for indexing"


@dataclass(frozen=True)
class Export:
    """Each layer corrects the stems of the next. A dictionary is a last layer that has only exceptions."""

    name: str  # of the analyser, the field type or the module
    system: str
    collection: str
    layers: tuple[Rules, ...]
    has_dictionary: bool
    has_dotless_i: bool
    stop_words: tuple[str, ...]
    scripts: tuple[str, ...]  # words in any others are left alone; none stands for all
    alphabet: frozenset[str]  # the characters of the documents' words

    @classmethod
    def of(cls, system: System, collection: Collection, name: str) -> Export:
        seen = _in_documents(collection.lexicon)
        layers, rest = _as_rules(system.analyser)
        if rest:
            layers.append(Rules(exceptions=_dictionary(rest, seen, str(layers[-1].base) if layers else system.name)))
        return cls(
            name,
            system.name,
            collection.name,
            tuple(_applicable(rules, collection) for rules in layers),
            rest is not None,
            has_dotless_i(collection.language),
            tuple(collection.stop_list.words),
            collection.scripts,
            frozenset(collection.counts.words["word"].str.join().item()),
        )

    @property
    def analyser(self) -> RuleStemmer:
        """What is scored."""
        stemmer = RuleStemmer(self.layers[-1])
        for rules in reversed(self.layers[:-1]):
            stemmer = RuleStemmer(rules, base=stemmer)
        return stemmer

    @property
    def dictionary_words(self) -> int:
        return len(self.layers[-1].exceptions) if self.has_dictionary else 0


def require_exportable(system: System) -> None:
    """Refuses what it can without running the system."""
    require_words(system, "export")
    _, rest = _as_rules(system.analyser)
    if rest and _segments(rest):
        raise MetError(f"{system.name} gives a word several terms, and an export holds one. {_INSTEAD}")


def _as_rules(analyser: Analyser) -> tuple[list[Rules], Analyser | None]:
    """Its layers of rules, and whatever else they are built on."""
    if isinstance(analyser, SpecAnalyser) and isinstance(analyser.analyse, RuleStemmer):
        analyser = analyser.analyse
    if not isinstance(analyser, RuleStemmer):
        return [], analyser
    layers, rest = _as_rules(analyser.base) if analyser.base else ([], None)
    return [analyser.rules, *layers], rest


def _segments(analyser: Analyser) -> bool:
    if isinstance(analyser, Chain):
        return any(map(_segments, analyser.links))
    return isinstance(analyser, SpecAnalyser) and analyser.segments


def _in_documents(lexicon: Lexicon) -> Lexicon:
    """Without the words that only topics hold, which stand for tomorrow's."""
    kept, postings = np.flatnonzero(lexicon.counts), lexicon.postings
    assert postings
    return Lexicon(lexicon.words.gather(kept), lexicon.counts[kept], lexicon.language, lambda at: postings(kept[at]))


def _dictionary(analyser: Analyser, lexicon: Lexicon, name: str) -> dict[str, str]:
    """The words whose terms differ from them."""
    analyses = analyser(lexicon)
    try:
        terms = only_terms(analyses, name)
    except MetError as error:
        raise MetError(f"{error}, and so can an export. {_INSTEAD}") from error
    return dict(pl.DataFrame({"word": lexicon.words, "term": terms}).filter(terms != lexicon.words).iter_rows())


def _applicable(rules: Rules, collection: Collection) -> Rules:
    """Without exceptions that met never applies, as for a stop word. An engine would apply them."""
    words = strings(rules.exceptions)
    words = words.filter(collection.could_be_terms(words))
    return replace(rules, exceptions={word: rules.exceptions[word] for word in words})
