import numpy as np
import pytest

from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.text import strings


@pytest.fixture(scope="session")
def analyse():
    """Each analysed word's analyses, as a submission writes them."""

    def analyses(system, words, counts=None, **options):
        listed = strings(words.split() if isinstance(words, str) else words, "word")
        lexicon = Lexicon(listed, np.array(counts or [1] * len(listed), dtype=np.int64))
        frame = Loader(**options).system(system).analyser(lexicon).frame
        assert frame["id"].is_sorted() and (listed.gather(frame["id"]) == frame["word"]).all()
        found = {}
        for word, morphemes in frame.select("word", "morphemes").iter_rows():
            found.setdefault(word, []).append(" ".join(morphemes))
        return {word: ", ".join(alternatives) for word, alternatives in found.items()}

    return analyses
