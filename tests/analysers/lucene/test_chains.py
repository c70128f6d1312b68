import pickle

import polars as pl
import pytest

from met._util.output import guarded, write_file
from met.analysers.lucene.notation import names
from met.analysers.systems import Loader
from met.analysers.text_analyser import TOKENS
from met.analyses import Lexicon
from met.errors import MetError
from met.text import clean


def terms(analyser, text, **options):
    return analyser.tokens(pl.Series([text]), **options)["term"].to_list()


def test_tokens_are_as_the_attributes_say(load, write):
    write("synonyms.txt", "ny, new york\n")
    analyser = load("standard | lowercase | stop | synonymGraph synonyms=synonyms.txt")
    tokens = analyser.tokens(pl.Series(["𠮷 NY", "", "?", "the", "Rome"]))
    assert tokens.schema == TOKENS
    assert tokens.rows() == [
        (0, "𠮷", 0, 1, "𠮷"), (0, "new", 1, 1, "NY"), (0, "ny", 1, 2, "NY"), (0, "york", 2, 1, "NY"), (4, "rome", 0, 1, "Rome"),
    ]  # fmt: skip
    assert load("EnglishAnalyzer").tokens(pl.Series(["The cats of Rome"]), with_words=False).rows() == [
        (0, "cat", 1, 1, None), (0, "rome", 3, 1, None),
    ]  # fmt: skip
    assert load("standard").tokens(pl.Series(["", "?"])).equals(TOKENS.to_frame())


def test_a_word_is_as_it_stands_before_char_filters(load):
    tokens = load("htmlStrip | standard | lowercase").tokens(pl.Series(["<b>😀</b> Gr&uuml;n"]))
    assert tokens.select("term", "word").row(-1) == ("grün", "Gr&uuml;n")


@pytest.mark.parametrize(
    ("chain", "text", "expected"),
    [
        ("germananalyzer", "Die Häuser", ["haus"]),
        ("STANDARD|LowerCase|snowballporter language=Finnish", "Taloissa", ["talo"]),
        ("japanese | japaneseBaseForm", "寿司を食べた", ["寿司", "を", "食べる", "た"]),
        ("korean", "학교에", ["학교", "에"]),
        ("SmartChineseAnalyzer", "我们学习", ["我们", "学习"]),
        ("icu | icuFolding", "Résumé", ["resume"]),
        ("standard | stempelPolishStem", "studenta", ["student"]),
        ("standard | phonetic encoder=Soundex inject=false", "Robert", ["R163"]),
        ("whitespace | truncate prefixLength=1", "𠮷田", ["𠮷"]),
        ("whitespace | truncate truncateAfterChars=1", "𠮷田", ["\ufffd"]),
        ("whitespace | patternReplace pattern=a", "a ab", ["", "b"]),
        (r"patternReplace pattern='a|b c' replacement=' ' | whitespace", "xayb cz", ["x", "y", "z"]),
        (r'keyword | patternReplace pattern="\d\b|\\" replacement=_', "12 \\", ["1_ _"]),
        (r"pattern pattern=\| | trim", "a | b", ["a", "b"]),
        ("nGram minGramSize=3 maxGramSize=3 | nGram minGramSize=2 maxGramSize=2", "a bc", ["a ", " b", " b", "bc"]),
        (
            "standard | stop words=org/apache/lucene/analysis/snowball/german_stop.txt format=snowball",
            "der Hund",
            ["Hund"],
        ),
    ],
)
def test_a_chain_gives_its_terms(load, chain, text, expected):
    assert terms(load(chain), text) == expected


def test_every_analyser_runs(load):
    assert len(names("analyser")) > 50
    for name in names("analyser").values():
        assert terms(load(name), "Lucene"), name


def test_the_chains_of_the_reference_table_load(load, shared):
    for chain in pl.read_csv(shared / "ir" / "lucene.tsv", separator="\t")["chain"]:
        assert load(chain).sees == ("chunks" if chain.startswith("standard") else "text")


def test_lucene_agrees_with_the_port_of_its_hindi_stemmer(load, hindi):
    words = hindi.lexicon.words
    lexicon = Lexicon.of(words.filter(words.str.contains(r"^\p{Devanagari}+$")))
    real = load("keyword | indicNormalization | hindiNormalization | hindiStem").tokens(lexicon.words)["term"]
    ported = Loader().system("lucene:hi").analyser(lexicon).frame["morphemes"].list.first()
    assert len(real) > 100 and real.to_list() == ported.to_list()


@pytest.mark.parametrize(("code", "language"), [("hi", "hindi"), ("bn", "bengali")])
def test_the_ports_give_lucenes_terms_for_real_word_lists(load, shared, code, language):
    listed = pl.read_csv(shared / f"ir/wordlists/{code}.tsv.gz", separator="\t", has_header=False, quote_char=None)
    lexicon = Lexicon.of(clean(listed.to_series()).unique(maintain_order=True))
    indic = "decimalDigit | indicNormalization"
    filters = {
        "normalise:indic": indic,
        f"normalise:{code}": f"{indic} | {language}Normalization",
        f"lucene:{code}": f"{indic} | {language}Normalization | {language}Stem",
        f"light:{code}": f"patternReplace pattern=\u09af\u09bc replacement=\u09df | {language}Stem",
    }
    for spec, chain in filters.items():
        real = clean(load(f"keyword | {chain}").tokens(lexicon.words)["term"])
        ported = Loader().system(spec).analyser(lexicon).frame["morphemes"].list.first()
        assert real.to_list() == ported.to_list(), spec


def test_queries_take_the_search_chain(load):
    analyser = load(
        r"standard | edgeNGram minGramSize=1 maxGramSize=2(search=r'standard | patternReplace pattern=s\b')"
    )
    assert terms(analyser, "cats") == ["c", "ca"]
    assert terms(analyser, "cats", is_query=True) == ["cat"]
    assert analyser.recipe != load("standard | edgeNGram minGramSize=1 maxGramSize=2").recipe


def test_many_parts_keep_their_order(load):
    texts = pl.select(pl.format("W{}", pl.int_range(400_000))).to_series()
    tokens = pickle.loads(pickle.dumps(load("standard | lowercase"))).tokens(texts)
    assert tokens["text"].to_list() == list(range(len(texts)))
    assert tokens["word"].equals(texts) and tokens["term"].equals(texts.str.to_lowercase())


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("chain", "content", "text", "expected"),
    [
        ("standard | stop words=ä.txt", "für\nund\n", "für und x", ["x"]),
        ("standard | stop words=ä.txt format=snowball", "für | for\nund\n", "für und x", ["x"]),
        ("standard | synonymGraph synonyms=ä.txt", "a => b\nc => d\n", "a c", ["b", "d"]),
        ("japanese userDictionary=ä.txt", "東京都,東 京都,ヒガシ キョウト,名詞\n", "東京都", ["東", "京都"]),
        ("korean userDictionary=ä.txt", "학교에\n", "학교에", ["학교에"]),
        (
            "standard | hunspellStem dictionary=x.dic affix=ä.txt",
            "SET UTF-8\nSFX S Y 1\nSFX S 0 é .\n",
            "dogé",
            ["dog"],
        ),
    ],
)
def test_a_word_list_may_have_a_mark_and_crlf(load, write, saved, chain, content, text, expected):
    write("ä.txt", saved(content))
    write("x.dic", saved("1\ndog/S\n"))
    assert terms(load(chain), text) == expected


def test_hunspell_files_may_declare_another_encoding(load, write):
    write("x.aff", "SET ISO8859-1\nSFX S Y 1\nSFX S 0 e .\n")
    write("x.dic", "1\ngrün/S\n".encode("latin-1"))
    assert terms(load("standard | hunspellStem dictionary=x.dic affix=x.aff"), "grüne") == ["grün"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_a_word_list_must_be_utf8(load, write, encoding):
    write("stop.txt", ("für\n" if encoding == "latin-1" else "a\n").encode(encoding))
    with pytest.raises(MetError, match="stop.txt is not UTF-8"):
        load("standard | stop words=stop.txt")


def test_an_edited_word_list_is_read_again(load, write):
    first, second = write("a.txt", "x\n"), write("sub/b.txt", "y\n")
    analyser = load(f"standard | stop words=a.txt(search='standard | stop words={second}')")
    before = analyser.recipe.fingerprint()
    assert list(analyser.recipe.files) == [first, second] and terms(analyser, "x y") == ["y"]
    first.write_text("y\n")
    assert analyser.recipe.fingerprint() != before and terms(analyser, "x y") == ["x"]
    first.unlink()
    with pytest.raises(MetError, match="a.txt: no such file"):
        terms(analyser, "x y")


def test_a_word_list_is_never_written_over(load, tmp_path):
    stop = write_file(tmp_path / "stop.txt", "a\n")
    with pytest.raises(MetError, match="stop.txt"), guarded():
        load("standard | stop words=stop.txt")
        write_file(stop, "b\n")


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("GermanAnalyser", "Did you mean GermanAnalyzer"),
        ("de", r"Did you mean GermanAnalyzer\?"),
        ("german", r"Did you mean GermanAnalyzer\?"),
        ("persian", "The whole analyser is PersianAnalyzer"),
        (
            "standard | german_normalization",
            r"no token filter 'german_normalization'. Did you mean germanNormalization\?",
        ),
        ("kuromoji_tokenizer | lowercase", r"Did you mean japanese\?"),
        ("standard | lowercse", "Did you mean lowercase"),
        ("zzzz", "Write GermanAnalyzer, or a chain"),
        ("lowercase | porterStem", "lowercase is a token filter, where the chain needs a tokeniser"),
        ("standard | whitespace", "already has one"),
        ("standard | htmlStrip", "goes before the tokeniser"),
        ("htmlStrip | cjkWidth", "has no tokeniser"),
        ("GermanAnalyzer | lowercase", "is a whole analyser"),
        ("GermanAnalyzer stop=x", "takes no settings"),
        ("standard |", "cannot read the Lucene chain at its end"),
        ("standard lowercase", "cannot read the Lucene chain at 'standard lowercase'"),
        ("standard | stop words='a", "cannot read the Lucene chain"),
        ("standard | stop words=a words=b", "given twice"),
        ("standard | stop word=a", "stop: there is no setting 'word'. It has format, ignoreCase, words"),
        ("standard | icuNormalizer2 name=nfc", "there is no setting 'name'. It has .*form"),
        ("standard | protectedTerm protected=a wrappedFilters=trim trim.x=1", "Unknown parameters: {x=1}"),
        ("standard | asciiFolding preserveOriginal=1", "preserveOriginal is true or false, not '1'"),
        ("standard | truncate prefixLength=five", "a number is needed"),
        ("standard | nGram", "nGram: .*missing parameter 'minGramSize'"),
        ("standard | nGram minGramSize=3 maxGramSize=2", "minGram must not be greater than maxGram"),
        ("standard | snowballPorter language=finnish", "no language 'finnish'.* as Finnish"),
        ("standard | patternReplace pattern='('", "Unclosed group"),
        ("standard | stop words=absent.txt", "absent.txt: no such file"),
        ("standard | stop words=.", "is a folder"),
        ("whitespace | delimitedBoost", "weights of their own"),
        ("standard(search='standrd')", "Did you mean standard"),
        ("standard(search=3)", "search is a chain"),
        (r"standard(search='pattern pattern=\b')", "Write search=r"),
    ],
)
def test_a_fault_shows_when_the_chain_is_loaded(load, chain, message):
    with pytest.raises(MetError, match=message) as refused:
        load(chain)
    assert len(str(refused.value)) < 300


def test_a_failure_in_lucene_leaves_the_chain_fit_for_use(load):
    analyser = load("whitespace | patternReplace pattern=x replacement=$2")
    with pytest.raises(MetError, match="Lucene failed: No group 2"):
        terms(analyser, "x")
    assert terms(analyser, "y") == ["y"]
