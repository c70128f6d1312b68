"""An experiment's datasets: their names and languages, whether their files have changed, and their data in memory."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from met._util.digest import Recipe
from met.analyses import Lexicon
from met.collection.collection import Collection
from met.collection.load import Found
from met.collection.parts import under
from met.diagnostics import Diagnostic, about, collecting, pass_on
from met.errors import MetError, examples, printable
from met.experiment.model import Experiment
from met.io.ir.document_fields import names_of
from met.io.morphology.gold_files import GoldFiles
from met.io.morphology.held import Held, held_table, held_words, is_table
from met.io.morphology.word_lists import read_word_list
from met.io.source import Source
from met.languages import language_named_by
from met.options import Dataset, GoldParts, Metrics, several
from met.text import fold, strings

if TYPE_CHECKING:  # the metrics are imported only for gold
    from met.metrics.gold import GoldFile
    from met.metrics.scoring import GoldStandard
    from met.metrics.tag_mapping import TagMapping

type _Gold = GoldFiles | Source | Held  # the last two are dicts or frames

_KEPT = 2  # tasks come dataset by dataset, so more overlap only if each has few, and those are soon loaded again


@dataclass
class _Memory:
    """What one process has loaded of a dataset, each with what was diagnosed meanwhile."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    values: dict[object, tuple[Any, list[Diagnostic]]] = field(default_factory=dict)


_memories: dict[bytes, _Memory] = {}
_memories_lock = threading.Lock()


class Data:
    """A dataset whose files have been found. The tasks of a process share what it loads. It can be sent to a worker."""

    def __init__(self, name: str | None, given: Dataset, experiment: Experiment) -> None:
        self.options, self._key, self._folder = under(experiment.folder, given), name, experiment.folder
        self._metrics, self._token = Metrics.model_construct(**experiment.values_of(Metrics)), os.urandom(8)
        self.has_gold = given.gold_test is not None
        self.has_collection = given.collection is not None or given.docs is not None or not self.has_gold
        self._fields = names_of(experiment.search)
        self.left_out: list[str] = []  # the test words that are not handed out, once those are known
        self._test, self._train = (self._gold_source(each) for each in (given.gold_test, given.gold_train))
        self._lists = {
            key: Source.of(each, "words", given.encoding)
            for key in ("words", "handout")
            if _is_path(each := getattr(self.options, key))
        }
        self.name = name or (self.found.name if self.found else _name_of(self._test))
        self.language = self.found.language if self.found else given.lang or (name and language_named_by(name)) or None

    def __getstate__(self) -> dict[str, Any]:
        """A worker finds the files for itself."""
        return {key: value for key, value in vars(self).items() if key != "found"}

    @cached_property
    def found(self) -> Found | None:
        if not self.has_collection:
            return None
        found = Found(self.options.collection, self.options, self._fields)
        found.declare(self._key or "")
        return found

    @property
    def lacks_documents(self) -> bool:
        """Whether it has judgments alone, on which only runs can be scored."""
        return self.found is not None and not self.found.has_documents

    @property
    def has_words(self) -> bool:
        """Whether there is a list for analysers to learn from. Gold is too small, and its words give answers away."""
        return self.has_collection or self.options.words is not None

    @cached_property
    def files(self) -> list[Path]:
        """Those whose content goes into the states: all but the documents."""
        gold = [path for each in (self._test, self._train) if isinstance(each, GoldFiles) for path in each.paths]
        return [*(self.found.files if self.found else ()), *gold, *(each.path for each in self._lists.values())]

    @cached_property
    def collection_state(self) -> str | None:
        """Changes whenever a file or a setting of the collection does."""
        return self.found.state() if self.found else None

    @cached_property
    def gold_state(self) -> str | None:
        """Likewise for the gold, and the lists that go with it."""
        if not self.has_gold:
            return None
        options = self.options
        given = options.values_of(GoldParts) | {"gold_test": options.gold_test}
        parts = self._test, self._train, options.words, options.handout
        if not all(_is_path(each) or isinstance(each, GoldFiles | bool | None) for each in parts):
            return os.urandom(8).hex()  # what is held in Python is never taken for unchanged
        paths = [each.paths for each in parts if isinstance(each, GoldFiles)]
        settings = [given, paths, options.column, options.encoding, self.language]
        mappings = [each and each.digest for each in self._mappings().values()]
        own = [file for file in self.files if not self.found or file not in self.found.files]
        if (state := Recipe([settings, mappings], own).fingerprint()) is None:
            raise MetError("gold and word lists must be plain files, as a campaign reads them again")
        return state

    def collection(self) -> Collection:
        found = self.found
        assert found
        return self.held("collection", lambda: found.load(self.name, needs_documents=self.has_gold))

    def adopt(self, collection: Collection) -> None:
        """Its collection, which the caller has loaded. A pipe or an iterator can be read only once."""
        self.held("collection", lambda: collection)

    def gold_file(self) -> GoldFile:
        return self.held("gold file", lambda: self._read_gold(self._test))

    def gold(self) -> GoldStandard:
        """Without the test words that are not handed out."""
        from met.metrics.scoring import GoldStandard

        def load() -> GoldStandard:
            file = self.gold_file().without(strings(self.left_out)) if self.left_out else self.gold_file()
            with about(scoring="gold"):
                return GoldStandard.of(file, self._metrics, self.options.gold_level, self._mappings(), self.language)

        return self.held("gold", load)

    def training_words(self) -> pl.Series | None:
        return None if self._train is None else self.training_file().words

    def training_file(self) -> GoldFile:
        return self.held("training", lambda: self._read_gold(self._train))

    def words(self) -> Lexicon | None:
        """What an analyser sees beside the gold's words: by default the term list, as `met terms --counts` has it."""
        if self.options.words is not None:
            listed = self.held("words", lambda: self._word_list("words"))
            return Lexicon(listed["word"], listed["count"].to_numpy())
        if not self.has_collection:
            return None
        return Lexicon(self.collection().lexicon.words, self.collection().lexicon.counts.clip(min=1))

    def hand_out(self) -> pl.Series | None:
        """The list that participants get, if there is one. Sets `left_out` to the test words that are not on it.

        It is no part of the collection, so test words never change what an analyser learns for retrieval.
        """
        if self.options.handout is None or self.options.handout is False:
            return None
        if self.options.handout is True and self.has_collection and not self.collection().has_term_list:
            return None
        test = self.gold_file().words if self.has_gold else strings([], "word")
        if self.options.handout is not True:
            listed = self._word_list("handout")["word"]
            is_on_it = fold(test, self.language).is_in(fold(listed, self.language).implode())
        elif self.has_collection:
            collection = self.collection()
            as_terms = fold(test, collection.language)
            is_on_it = collection.could_be_terms(as_terms)
            listed = Lexicon.of(as_terms.filter(is_on_it).unique()).among(collection.lexicon).words
        else:
            training = self.training_words()
            return pl.concat([test, test if training is None else training]).unique().sort()
        if len(test) and not is_on_it.any():
            raise MetError(
                f"no test word of {self.gold_file().name} can be on the handed-out list: {examples(test)}. "
                "A term is one word in the list's scripts, with no digit or punctuation, and no stop word"
            )
        self.left_out = test.filter(~is_on_it).to_list()
        return listed

    def held[Value](self, key: object, load: Callable[[], Value], aloud: bool = False) -> Value:
        """Loaded once by each process. Unless `aloud`, its diagnostics wait, so that one step can say them all."""
        memory = self._memory()
        with memory.lock:
            if key not in memory.values:
                try:
                    with collecting() as diagnostics:
                        memory.values[key] = load(), diagnostics
                except MetError:
                    pass_on(diagnostics)
                    raise
            pass_on(memory.values[key][1] if aloud else ())
            value: Value = memory.values[key][0]
            return value

    def repeat_diagnostics(self) -> None:
        """Of all that is loaded."""
        pass_on(each for _, diagnostics in self._memory().values.values() for each in diagnostics)

    def unload(self) -> None:
        _memories.pop(self._token, None)

    def _memory(self) -> _Memory:
        with _memories_lock:
            _memories[self._token] = _memories.pop(self._token, _Memory())
            while len(_memories) > _KEPT:
                del _memories[next(iter(_memories))]
            return _memories[self._token]

    def _gold_source(self, given: Any) -> _Gold | None:
        if given is None:
            return None
        if all(map(_is_path, several(given))):
            return GoldFiles.of(given, self.options.encoding, self.options.column, self._folder)
        if not is_table(given):
            raise MetError(f"gold is a path, a list of paths, a dict or a frame, not this {type(given).__name__}")
        return held_table(given, "the gold")

    def _read_gold(self, source: _Gold | None) -> GoldFile:
        from met.metrics.gold import GoldFile

        assert source is not None
        with about(scoring="gold"):
            return GoldFile.read(source, self.options.gold_format)

    def _word_list(self, key: str) -> pl.DataFrame:
        return read_word_list(self._lists[key]) if key in self._lists else held_words(getattr(self.options, key), key)

    def _mappings(self) -> dict[str | None, TagMapping | None]:
        if not self.options.gold_mapping:
            return {None: None}
        from met.metrics.tag_mapping import load_mappings

        return load_mappings(self.options.gold_mapping, self._folder)


def with_distinct_names(datasets: Iterable[Data]) -> list[Data]:
    """Collections whose folders share a name go by their paths."""
    datasets = list(datasets)
    uses = Counter(each.name for each in datasets)
    for each in datasets:
        if uses[each.name] > 1 and _is_path(
            place := each.options.collection if each.has_collection else each.options.gold_test
        ):
            each.name = printable(os.path.normpath(place))
    if repeated := [name for name, count in Counter(each.name for each in datasets).items() if count > 1]:
        raise MetError(f"several datasets are called {examples(repeated)}. Give each once, and under its own name")
    return datasets


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _name_of(gold: _Gold | None) -> str:
    return printable(gold.name) if isinstance(gold, GoldFiles) else "gold"
