"""Real OpenSearch, real Lucene with Solr's field type, and the Python module give the terms that met scored."""

import json
import random
import runpy
import shutil
import unicodedata
from xml.etree import ElementTree

import pytest

import met
from met.analysers.lucene.chains import LuceneChain
from met.analysers.lucene.notation import Step
from met.collection.load import load_collection
from met.text import strings

KINDS = {"charFilter": "char filter", "tokenizer": "tokeniser", "filter": "token filter"}
LETTERS = "abeäs\u0915\u093e\u094d𐐨𝐚"  # with marks, and letters of two UTF-16 units
TEXTS = {
    "tr": "IŞIK ışıkları İSTANBUL'da istanbul I\u0307zmir DIŞ dış s\u0327ehirler",
    "el": "ΟΔΟΣ οδός ΟΔΟΣ. ΟΔΟΣ.Α ΟΔΟΣ'Α Σ Α'Σ ΣΟΦΟΣ2 2Σ ΟΔΟ\u0301Σ Α\u00adΣ ΑΣ\u00adΑ ΑΣʰ ᾍΔΗΣ \u1f71λφα ϊ\u0301 ι\u0344 ά\u037e 5\u2126",
    "bn": "বা\u09dcি বাড\u09bcি ক\u09c7\u09beন ক\u09cbন ম\u09c7\u09d7ন উত\u09cd\u200dসব র\u200d্যাব ক্\u200cষ হ\u09dfেছিলেন ড\u09cd\u09bcা ১২টি",
    "or": "ବ\u0b5cି ବ\u0b21\u0b3cି ଲ\u0b47\u0b3eକମାନେ ଲ\u0b47\u200c\u0b3eକ ଗ\u0b47\u0b57ରବ ଦ\u0b47\u0b56ବ ରାଜ୍\u200c",
    "hi": "\u095bरूरतों ज\u093cरूरतें न\u093c न\u094d\u093c र्\u200dया \ufeffलड़कियाँ",
    "fa": "می\u200cخواهم کتاب\u200c\u200cها \u200cاز به\u200c a\u200cب \U0001ee00\u200c\U0001ee01 ب\u200c\u200d\u200cب ا\u0653ب مد\u0651\u064eت",
    "de": "Häuser HA\u0308USER İstanbul STRAẞE Sil\u00adben mp3s 𐐀𐐨𐐨𐐨𐐨 a_b x²y \u212bngström Vie\u0302\u0323t ǅep the THE 한국어 \u1112\u1161\u11ab",
}


def from_opensearch(request, folder):
    server = request.getfixturevalue("opensearch")
    analysis = json.loads((folder / "stemmer.json").read_bytes())["settings"]["analysis"]
    index = server.index(analysis, {"text": "stemmer"}, **{"analyze.max_token_count": 10**6})

    def terms(text):
        server.call("POST", f"{index}/_doc", {"text": text})  # only indexing checks the offsets
        return [each["token"] for each in server.call("POST", f"{index}/_analyze", {"field": "text", "text": text})["tokens"]]  # fmt: skip

    return terms


def from_solr(request, folder):
    request.getfixturevalue("lucene")
    elements = ElementTree.parse(folder / "stemmer.xml").find("analyzer")
    steps = tuple(Step(KINDS[each.tag], each.attrib.pop("name"), tuple(each.items())) for each in elements)
    chain = LuceneChain(steps, steps, folder, tuple(folder.glob("*/*.txt")), 0)
    return lambda text: chain.tokens_of(strings([text]), is_query=False, with_words=False)["term"].to_list()


def from_python(_request, folder):
    return runpy.run_path(str(folder / "stemmer.py"))["terms"]


@pytest.fixture(params=["python", "solr", pytest.param("opensearch", marks=pytest.mark.xdist_group("opensearch"))])
def exported(request, tmp_path):
    """Exports a system, and gives the function from a text to its terms."""
    load = {"python": from_python, "solr": from_solr, "opensearch": from_opensearch}[request.param]

    def export(collection, system, **options):
        met.export(collection, system, to=request.param, out=tmp_path / "out", **options)
        return load(request, tmp_path / "out")

    return export


@pytest.fixture
def same_terms(exported, tmp_path):
    """Holds an export to `met rewrite`, on a text that is the one document of a collection."""

    def check(text, system, **options):
        collection = [{"docno": "d", "text": text}], None, None
        met.rewrite(collection, system, tmp_path / "rewritten", **options)
        expected = json.loads((tmp_path / "rewritten/docs.jsonl").read_bytes())["text"].split()
        assert exported(collection, system, **options)(text) == expected

    return check


def random_word(generator, longest):
    return "".join(generator.choices(LETTERS, [4, 4, 4, 1, 4, 1, 1, 1, 1, 1], k=generator.randint(1, longest)))


def random_rules(generator, words, base=None):
    def replacement():
        return generator.choice(["", "", random_word(generator, 2)])

    def affixes(heading, mark, rewrites):
        yield f"[{heading}]"
        for text in dict.fromkeys(random_word(generator, 3) for _ in range(12)):
            other = generator.choice([text, replacement(), replacement()]) if rewrites else ""
            yield from (f"shortest {generator.randint(1, 4)}", f"{mark.format(text)} > {mark.format(other)}")

    steps = [
        ["[letters]", f"{random_word(generator, 1)} >", *(f"{random_word(generator, 2)} > {replacement()}" for _ in "123")],
        ["[stems]", *(random_word(generator, 3) + random_word(generator, 2) for _ in range(30))],
        ["[truncate]", f"longest {generator.randint(5, 7)}"],
        *(list(affixes("suffixes", "-{}", rewrites)) for rewrites in (True, False)),
        *(list(affixes("prefixes", "{}-", rewrites)) for rewrites in (True, False)),
    ]  # fmt: skip
    generator.shuffle(steps)
    head = ["met-rules 1", *([f"from {base}", *affixes("overrides", "-{}", generator.random() < 0.7)] if base else [])]
    excepted = dict.fromkeys(word for word in generator.sample(words, 30) if "1" not in word)
    exceptions = [f"{word} > {random_word(generator, 9)}" for word in excepted]
    return "\n".join([*head, *(line for step in steps for line in step), "[exceptions]", *exceptions])


@pytest.mark.parametrize(("seed", "base"), list(enumerate([None, None, "snowball:german", "inner.rules", "inner.rules"])))  # fmt: skip
def test_rules_of_every_kind(same_terms, write, seed, base):
    generator = random.Random(seed)
    words = [random_word(generator, 9) + generator.choice(["", "", "", "", "1"]) for _ in range(1500)]
    words.append("a𐐨" * 2000 + "es")
    write("inner.rules", random_rules(generator, words, "yass" if seed % 2 else "trunc:7"))
    same_terms(" ".join(words), write("my.rules", random_rules(generator, words, base)), stopwords=words[:20])


@pytest.mark.parametrize("language", TEXTS)
def test_letter_case_and_unicode_forms(same_terms, language):
    text = TEXTS[language]
    system = f"light:{language}" if language in ("bn", "hi", "or") else "trunc:4"
    same_terms(f"{text} {unicodedata.normalize('NFD', text)}", system, lang=language, stopwords=["the"])


def test_every_letter_that_has_other_spellings(same_terms):
    letters = [chr(code) for code in (*range(0x3100), *range(0xFB00, 0xFB50), 0xF900, 0x2F800, 0x1109A)]
    letters = [each for each in letters if each.isalpha() and not unicodedata.is_normalized("NFD", each)]
    same_terms(" ".join(f"{each} {unicodedata.normalize('NFD', each)}" for each in letters) + " word" * 2000, "none", lang="en")  # fmt: skip


@pytest.mark.parametrize("system", ["trunc:3", "yass"])
def test_words_of_other_scripts_are_left_alone(same_terms, system):
    same_terms("किसान किसानों farmer farmers किसानx किसानʼों", system, scripts="Devanagari")


def test_a_dictionary_holds_any_term_and_leaves_new_words_whole(exported):
    terms = dict(zip(["aa", "bb", "cc", "dd", "ee", "ff"], ["#x", "a b", "$1\\n", "<&\"'>", "=", "ff"], strict=True))
    collection = [{"docno": "d", "text": " ".join(terms)}], None, None
    assert exported(collection, lambda word: [terms[word]])("AA bb cc dd ee ff new") == [*terms.values(), "new"]


@pytest.mark.parametrize("system", ["yass", "light:hi"])
def test_the_module_has_the_signature_of_the_printed_score(data, tmp_path, system):
    printed = met.export(data / "hi", system, to="python", out=tmp_path, fields="title,desc").iloc[0]
    scored = met.score(data / "hi", runpy.run_path(str(tmp_path / "stemmer.py"))["stem"], fields="title,desc").iloc[0]
    assert (scored["signature"], scored["score"]) == (printed["signature"], printed["score"])


def test_a_large_dictionary_is_a_file_on_the_server(opensearch, pets, tmp_path, monkeypatch):
    monkeypatch.setattr("met.exporting.engines.INLINE_BYTES", 10)
    [node] = opensearch.call("GET", "_nodes/settings")["nodes"].values()
    met.export(pets, "snowball:english", to="opensearch", out=tmp_path / "out", name="pets")
    shutil.copytree(tmp_path / "out/analysis", f"{node['settings']['path']['home']}/config/analysis")
    index = opensearch.index(json.loads((tmp_path / "out/pets.json").read_bytes())["settings"]["analysis"])
    tokens = opensearch.call("POST", f"{index}/_analyze", {"analyzer": "pets", "text": "Cats dogs"})["tokens"]
    assert [each["token"] for each in tokens] == ["cat", "dogs"]


def test_opensearch_gets_the_printed_score_of_a_finnish_dictionary(opensearch, shared, tmp_path):
    folder, options = shared / "ir/office-help/fi", {"model": "LuceneBM25", "split": "test"}
    printed = met.export(folder, "yass", to="opensearch", out=tmp_path, **options)["score"]
    index = opensearch.index(json.loads((tmp_path / "stemmer.json").read_bytes())["settings"]["analysis"])
    served = met.score(folder, opensearch.spec(index, "stemmer"), **options)["score"][0]
    assert served == pytest.approx(printed[0], abs=1e-4)  # one page shows HTML, which only met takes out
    assert printed[1] - printed[0] > 0.03


def test_real_text_that_is_not_in_nfc(same_terms, shared):
    chunks = load_collection(shared / "ir/bible-headings/or").chunks.words["word"]
    text = " ".join(chunks.sample(5000, seed=0))
    assert not unicodedata.is_normalized("NFC", text)
    same_terms(text, "light:or")
