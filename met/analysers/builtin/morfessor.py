"""Morfessor Baseline (Creutz and Lagus 2002). Training is slow, so it sees only the commonest words, each once."""

import random
import threading
from typing import Any

import polars as pl

from met._util.progress import progress
from met.analysers.analyser import Analyse, cached_analyses
from met.analysers.builtin.sorted_words import LONGEST_WORD
from met.analysers.spec import real_number, whole_number
from met.analyses import Analyses, Lexicon
from met.diagnostics import diagnose
from met.errors import require

_one_at_a_time = threading.Lock()  # the library keeps its random generator and its progress flag in modules


def morfessor(*, words: int = 5000, corpusweight: float = 1.0, seed: int = 0) -> Analyse:
    require("morfessor", "morfessor")
    most = whole_number(words, "morfessor's words", most=100_000_000)
    weight = real_number(corpusweight, "morfessor's corpusweight", 0.001)
    seed = whole_number(seed, "morfessor's seed", 0, 2**32)

    def segment(lexicon: Lexicon) -> Analyses:
        generator = random.Random(seed)
        with progress("morfessor"):
            model = _trained(_commonest(lexicon, most, generator), weight, generator)
            morphs = [model.viterbi_segment(w)[0] if len(w) <= LONGEST_WORD else [w] for w in lexicon.words.to_list()]
        return Analyses.one_each(lexicon, pl.Series(morphs, dtype=pl.List(pl.String)))

    segment_once = cached_analyses(segment, f"morfessor(corpusweight={weight}, seed={seed}, words={most})", "morfessor")

    def analyse(lexicon: Lexicon) -> Analyses:
        if len(lexicon) > most:
            diagnose("morfessor-words", count=most, total=len(lexicon))
        return segment_once(lexicon)

    return analyse


def _commonest(lexicon: Lexicon, most: int, generator: random.Random) -> list[str]:
    """Equally common words are drawn at random, or a list without counts would teach only the start of the alphabet."""
    counted = pl.DataFrame({"word": lexicon.words, "count": lexicon.counts}).sort("word")
    counted = counted.filter(pl.col("word").str.len_chars() <= LONGEST_WORD)
    shuffled = counted[pl.Series(generator.sample(range(counted.height), counted.height), dtype=pl.UInt32)]
    return shuffled.sort("count", descending=True, maintain_order=True)["word"].head(most).to_list()


def _trained(words: list[str], weight: float, generator: random.Random) -> Any:
    library = require("morfessor", "morfessor")
    with _one_at_a_time:
        usual = library.baseline.random, library.utils.show_progress_bar
        library.baseline.random, library.utils.show_progress_bar = generator, False
        try:
            model = library.BaselineModel(corpusweight=weight)
            model.load_data([(1, word) for word in words])
            model.train_batch()
            return model
        finally:
            library.baseline.random, library.utils.show_progress_bar = usual
