import numpy as np
import pytest
from scipy.sparse import csr_array

import met
from met.analysers.builtin import auto as burstiness
from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.text import strings


def test_terms_at_each_grain(analyse):
    assert analyse("auto", "walk walked jump jumped talked")["talked"] == (
        "talked s_talk p3_tal p4_talk p5_talke g_tal g_alk g_lke g_ked"
    )
    assert "u2_कत u3_कतब" in analyse("auto", "किताबें")["किताबें"]


@pytest.mark.parametrize("sampled_tokens", [10**6, 400])
def test_only_terms_that_gather_get_twins(monkeypatch, sampled_tokens):
    monkeypatch.setattr(burstiness, "_SAMPLE_TOKENS", sampled_tokens)
    monkeypatch.setattr(burstiness, "_TOKENS_AT_ONCE", 50)
    counts = np.zeros((4, 60), dtype=np.int32)
    counts[0], counts[1, :6], counts[2, :30] = 10, 5, 1
    matrix = csr_array(counts)
    lexicon = Lexicon(strings(["the", "whale", "also", "whaler"]), counts.sum(axis=1), postings=lambda at: matrix[at])
    terms = dict(Loader().system("auto").analyser(lexicon).frame.select("word", "morphemes").iter_rows())
    twins = {word: {term for term in found if term.endswith("_")} for word, found in terms.items()}
    assert not twins["the"] and not twins["also"]
    assert "whale_" in twins["whale"] and "p4_whal_" in twins["whaler"] and "whaler_" not in twins["whaler"]


def test_it_beats_truncation_on_a_held_out_language(shared):
    [row] = met.score.result(shared / "ir" / "xquad" / "de", "auto", against="trunc:4").main.rows
    assert row["score"] > row["baseline"] and row["p"] < 0.05
