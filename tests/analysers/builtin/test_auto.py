import numpy as np
import pytest
from scipy.sparse import csr_array

import met
from met.analysers.builtin import auto as burstiness
from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.text import strings


def test_terms_at_each_grain(analyse):
    found = analyse("auto", "walk walked jump jumped talked")
    assert found["talked"] == "talked s_talk p3_tal p4_talk p5_talke g_tal g_alk"
    assert "u2_कत u3_कतब" in analyse("auto", "किताबें")["किताबें"]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [("셀을", "셀의", "줄의"), ("όρος", "ορού", "μέρα")],
    ids=["a stem of one syllable", "an accent that moves"],
)
def test_forms_meet_though_they_share_no_three_code_points(make_collection, query, wanted, other):
    collection = make_collection({"wanted": wanted, "other": other}, {"1": query}, {"1": {"wanted": 1}})
    assert met.score(collection, "auto")["score"][0] == 1


def test_accents_stay_where_they_tell_many_words_apart(analyse):
    assert analyse("auto", "bàn bán bạn")["bàn"] == "bàn s_bàn p3_bàn p4_bàn p5_bàn g_bàn"
    assert analyse("auto", "bàn cá đi")["bàn"] == "bàn s_ban p3_ban p4_ban p5_ban g_ban"


def test_spelt_out_syllables_are_not_taken_for_a_stem():
    lexicon = Lexicon.of(strings(["문서", "문서를", "표의"]))
    assert Loader().system("auto").analyser(lexicon).stems() is None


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
    assert terms["whale"].count("g_wha") == 2 and terms["also"].count("g_als") == 1 and "g_wha_" not in twins["whale"]


def test_it_beats_truncation_on_a_held_out_language(shared):
    [row] = met.score.result(shared / "ir" / "xquad" / "de", "auto", against="trunc:4").main.rows
    assert row["score"] > row["baseline"] and row["p"] < 0.05


@pytest.mark.parametrize(("language", "best_simple"), [("el", "snowball:greek"), ("ko", "trunc:2")])
def test_it_holds_beyond_the_bible(shared, language, best_simple):
    collection = shared / "ir" / "office-help" / language
    rows = met.score(collection, "auto", against=best_simple, model=["InL2", "LuceneBM25"], stopwords="none")
    assert len(rows) == 2 and (rows["score"] >= rows["baseline"]).all()
