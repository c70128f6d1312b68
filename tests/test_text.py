import unicodedata
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from met.collection.grains import replace_words
from met.text import MAYBE_UNCLEAN, clean, strings, tokenise
from tests.retrieval.plain_scorer import words

TEXT = st.text("aÉe\u0301İ1१ ,।\n\t\u00a0\u200b\u200c\u200d\u00ad\ufeffक़क\u093cित্তেোাمیर्ന്", max_size=30)


@given(st.lists(TEXT, max_size=5))
def test_words_follow_the_definition_whether_or_not_text_is_cut_first(texts):
    assert tokenise(strings(texts)).to_list() == [words(text) for text in texts]
    assert replace_words(strings(texts), None, lambda same: same).to_list() == [" ".join(words(t)) for t in texts]


def test_nothing_that_skips_the_clean_up_needs_it():
    characters = strings(map(chr, range(0x2100)))
    skipped = characters.filter(~characters.str.contains(MAYBE_UNCLEAN)).to_list()
    marks = [c for c in skipped if unicodedata.category(c).startswith("M")]
    pairs = strings(map("".join, product(skipped, ["", *marks])))
    unchecked = pairs.filter(~pairs.str.contains(MAYBE_UNCLEAN))
    assert len(unchecked) > 100_000
    assert all(unicodedata.is_normalized("NFC", text) for text in unchecked)


def test_khanda_ta_is_one_letter_and_case_is_kept():
    assert clean(strings(["উত্\u200dসব", "Co\u00adop"])).to_list() == ["উৎসব", "Coop"]


def test_turkish_i_follows_the_language():
    assert tokenise(strings(["IRMAK İzmir I\u0307z"]), "tr").to_list() == [["ırmak", "izmir", "iz"]]
    assert tokenise(strings(["IRMAK"]), "en").to_list() == [["irmak"]]


def test_joiners_spell_letters_and_persian_words():
    written = [
        "दुसर्\u200dया",
        "അവന്\u200d",
        "می\u200cخورم",
        "\u200cمی\u200c\u200cخورم\u200c",
        "ب\u200cب\u200cب",
        "क्\u200cष",
    ]
    meant = ["दुसऱ्या", "അവൻ", "می\u200cخورم", "می\u200cخورم", "ب\u200cب\u200cب", "क्ष"]
    assert tokenise(strings(written)).to_list() == [[word] for word in meant]
