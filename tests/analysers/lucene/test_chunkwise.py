import random
import re

import polars as pl
import pytest

from met.analysers.lucene.chunkwise import CHUNKWISE

MESS = """
    the The and und der le l' d’ j'ai Häuser Straße Donaudampfschiff dampf running dogs dog's I.B.M. AT&T wi-fi PowerShot500
    3.14 1,000 a@b.org http://x.org/a "a b"@c.org İstanbul'da ΟΔΟΣ άνθρωποι книги kissoille niños książkami п'ять nAthair
    किताबें लड़कों ि ् ছেলেরা புத்தகம் పుస్తకాలు ٣٤ الكتاب كتاب\u200cها ھەموو צה"ל 東京 都 検索エンジン ｶﾞ ﾞ ひらがな 한국어 𠮷 ภาษาไทย ั
    😀 👩\u200d💻 🇩 🇪 \u0301 \u200d \u200c \u00ad ﬁ ½ ¨ - -- _ . , ' " : ( ) & a I x 7
"""
PIECES = MESS.split()
SPACES = [" ", " ", " ", "\t", "\n", "\x0b", "\x0c", "\r\n", "  ", "", "", "", "\u00a0", "\u3000", "\x1c"]
FILES = {
    "words.txt": "dampf\nschiff\nthe\ndogs\n東京\na\n",
    "stems.txt": "dogs\thound\n",
    "x.aff": "SET UTF-8\nSFX S Y 1\nSFX S 0 s .\n",
    "x.dic": "2\ndog/S\ndogs\n",
    "hyphens.xml": "<hyphenation-info><classes>aA dD mM pP fF uU</classes><patterns>u1d f1s</patterns></hyphenation-info>",
}
SETTINGS = {
    "codepointCount": ["min=2 max=5"],
    "cjkBigram": ["", "outputUnigrams=true"],
    "asciiFolding": ["", "preserveOriginal=true"],
    "dictionaryCompoundWord": ["dictionary=words.txt"],
    "edgeNGram": ["minGramSize=2 maxGramSize=3", "minGramSize=2 maxGramSize=3 preserveOriginal=true"],
    "hunspellStem": ["dictionary=x.dic affix=x.aff"],
    "hyphenationCompoundWord": ["hyphenator=hyphens.xml"],
    "icuTransform": ["id=Any-Latin"],
    "keepWord": ["words=words.txt"],
    "keywordMarker": ["protected=words.txt"],
    "length": ["min=2 max=5"],
    "nGram": ["minGramSize=2 maxGramSize=3", "minGramSize=3 maxGramSize=3 preserveOriginal=true"],
    "patternCaptureGroup": ["pattern='([a-z]{2})'", "pattern='([a-z]{2})' preserve_original=false"],
    "patternReplace": ["pattern='[a-m]'"],
    "phonetic": ["encoder=Metaphone", "encoder=Caverphone2 inject=false"],
    "stemmerOverride": ["dictionary=stems.txt"],
    "truncate": ["prefixLength=1"],
    "type": ["types=types.txt"],
    "wordDelimiterGraph": ["", "preserveOriginal=1 catenateAll=1", "generateWordParts=0 catenateNumbers=1"],
}
FILTERS = [f"{name} {each}" for name in CHUNKWISE["token filter"] for each in SETTINGS.get(name, [""])]


@pytest.fixture(autouse=True)
def _word_lists(write):
    for name, content in (FILES | {"types.txt": "<NUM>\n<IDEOGRAPHIC>\n"}).items():
        write(name, content)


def messy_texts(seed, count=60):
    chance = random.Random(seed)
    texts = ["".join(chance.choice(PIECES) + chance.choice(SPACES) for _ in range(25)) for _ in range(count)]
    return [*texts, f"a {'x' * 700} b", " ".join(texts), 'to "a b"@c.org']


def stacks(analyser, texts, owners):
    """Each token's text and term, and whether it is stacked."""
    tokens = analyser.tokens(pl.Series(texts), with_words=False)
    is_stacked = (pl.col("position").diff().over("text") == 0).fill_null(False)
    return tokens.select(pl.Series(owners).gather(tokens["text"]), "term", is_stacked)


def agrees(analyser, texts):
    chunks = [(chunk, at) for at, text in enumerate(texts) for chunk in re.findall(r"[^ \t-\r]+", text)]
    return stacks(analyser, texts, range(len(texts))).equals(stacks(analyser, *zip(*chunks, strict=True)))


def disagreeing(load, chains):
    analysers = {chain: load(chain) for chain in chains}
    assert {each.sees for each in analysers.values()} == {"chunks"}
    return [chain for seed, (chain, each) in enumerate(analysers.items()) if not agrees(each, messy_texts(seed))]


def test_each_listed_analyser_gives_the_same_on_chunks(load):
    assert not disagreeing(load, CHUNKWISE["analyser"])


def test_each_listed_step_gives_the_same_on_chunks(load):
    befores = ["", *(f"{name} | " for name in CHUNKWISE["char filter"])]
    chains = [before + name for before in befores for name in CHUNKWISE["tokeniser"]]
    chains += [f"{tokeniser} | {each}" for tokeniser in ("standard", "whitespace") for each in FILTERS]
    assert not disagreeing(load, chains)


def test_listed_steps_give_the_same_together(load):
    chance = random.Random(0)
    moving = [
        each for each in FILTERS if each.split()[0] in (*SETTINGS, "stop", "keywordRepeat", "removeDuplicates", "trim")
    ]
    chains = [[chance.choice(CHUNKWISE["tokeniser"]), *chance.sample(moving, 3)] for _ in range(100)]
    assert not disagreeing(load, map(" | ".join, chains))


@pytest.mark.parametrize(
    "chain",
    [
        "keyword",
        "uax29UrlEmail",
        "nGram",
        "japanese discardPunctuation=false",
        "standard | shingle",
        "standard | limitTokenCount maxTokenCount=5",
        "whitespace | hyphenatedWords",
        "standard | commonGrams words=words.txt",
        r"patternReplace pattern='\s' | standard",
    ],
)
def test_what_looks_across_white_space_sees_whole_texts(load, chain):
    assert load(chain).sees == "text"
    assert not agrees(load(chain), messy_texts(0))


def test_the_chain_for_queries_has_no_bearing(load):
    assert load("standard(search='standard | shingle')").sees == "chunks"
