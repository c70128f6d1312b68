import gzip
import json
import shutil

import pytest

import met
from met.io.texts.pages import read_markdown

TEXTS = [
    ("Rivers, in flood", 'The river rose; "towns" flooded.'),
    ("null", "Nothing at all."),
    ("Cats", "A cat sleeps."),
]
JSON_LINES = "".join(json.dumps({"title": title, "text": text}) + "\n" for title, text in TEXTS)
TSV = "".join(f"{title}\t{text}\n" for title, text in TEXTS)
CSV = "Title,Body\n" + "".join(f'"{title}","{text.replace(chr(34), chr(34) * 2)}"\n' for title, text in TEXTS)


def pairs(folder):
    """Each topic with each of its relevant texts."""
    lines = {
        name: (folder / name).read_text("utf-8").splitlines() for name in ("topics.tsv", "qrels.txt", "corpus.jsonl")
    }
    topics = dict(line.split("\t") for line in lines["topics.tsv"])
    texts = {record["docno"]: record["text"] for record in map(json.loads, lines["corpus.jsonl"])}
    return [(topics[topic], texts[docno]) for topic, _, docno, _ in map(str.split, lines["qrels.txt"])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON_LINES),
        ("a.txt", JSON_LINES),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode())),
        ("a.tsv", TSV),
        ("a.tsv", "\ufeffMy texts\n\ntitle\ttext\n" + TSV.replace("\n", " \r\n\r\n")),
        ("a.tsv", "text\tid\ttitle\n" + "".join(f"{text}\tno {n}\t{title}\n" for n, (title, text) in enumerate(TEXTS))),
        ("a.csv", CSV),
        ("a.csv", CSV.replace('","', '";"').replace("Title,", "Title;")),
    ],
)
def test_every_form_gives_the_same_collection(write, tmp_path, name, content):
    sizes = met.collect(write(name, content), tmp_path / "out").iloc[0]
    assert (sizes["documents"], sizes["topics"], sizes["judgments"]) == (3, 3, 3)
    assert pairs(tmp_path / "out") == TEXTS


def test_markdown_in_a_folder_or_archive_can_be_scored(write, tmp_path):
    write("pages/my cats.md", "# Cats\n\nA *cat* [sleeps](https://example.org/cats).")
    write("pages/more/dogs.md", '---\ntitle: "Dogs"\ntags: dogs\n---\n# Dogs\nA dog barks.')
    write("pages/logo.png", b"\x89PNG\0")
    for source in (tmp_path / "pages", shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "pages")):
        met.collect(source, tmp_path / "out")
        assert pairs(tmp_path / "out") == [("Dogs", "A dog barks."), ("Cats", "A cat sleeps.")]
    assert "my%20cats.md" in (tmp_path / "out/qrels.txt").read_text()
    row = met.score(tmp_path / "out", "trunc:3").iloc[0]
    assert (row["baseline"], row["score"]) == (0, 1)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Big *cats*\n===\nThey roar.\n\n## Diet\nMeat.", ("Big cats", "They roar.\nDiet\nMeat.")),
        ("```\n# comment\n```\n# Real #\n<p>a &amp; b</p>", ("Real", "# comment\na & b")),
        ("+++\ntitle = 'Hugo'\n+++\nText", ("Hugo", "Text")),
        ("No heading.", ("", "No heading.")),
    ],
)
def test_pages(page, expected):
    assert read_markdown(page) == expected


def test_a_title_that_opens_its_body_is_removed(write, tmp_path):
    texts = [("Big cats", "BIG CATS: They roar, big cats do."), ("Cat", "Cats sleep."), ("नदी", "नदी\n\nनदियाँ बहती हैं।")]
    met.collect(write("a.jsonl", "\n".join(json.dumps({"title": t, "body": b}) for t, b in texts)), tmp_path / "out")
    assert [text for _, text in pairs(tmp_path / "out")] == ["They roar, big cats do.", "Cats sleep.", "नदियाँ बहती हैं।"]


def test_a_record_loses_its_html(write, tmp_path):
    met.collect(write("a.tsv", "<b>Cats</b> &amp; dogs\t<p>Cats &#38; dogs: both&nbsp;sleep.</p>"), tmp_path / "out")
    assert pairs(tmp_path / "out") == [("Cats & dogs", "both\xa0sleep.")]


def test_shared_missing_and_bodiless_titles(cli, write, tmp_path):
    source = write("a.tsv", "Cats\tOne.\nDogs\t\n\tUntitled.\ncats!\tTwo.\n")
    outcome = cli("collect", source, "--out", tmp_path / "out", "--format", "json")
    assert outcome.rows[0]["documents"] == 3
    assert pairs(tmp_path / "out") == [("Cats", "One."), ("Cats", "Two.")]
    assert "no body" in outcome.err
    assert "no title" in outcome.err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "1\tCats\tA cat.\n", "line 1: there are more than two columns"),
        ("a.tsv", "Cats\tA cat.\nDogs bark\n", "line 2: expected title<TAB>text"),
        ("a.tsv", "A cat sleeps all day.\tCats\nA dog barks.\tDogs\n", "columns seem swapped"),
        ("a.tsv", "id\ttext\n1\tA cat.\n", "nor one of 20 words"),
        ("a.tsv", "id\ttitle\n1\tA cat.\n", "no text column"),
        ("a.txt", "A cat sleeps.\nA dog barks.\n", "If each line is a text, add --topics-from first-words"),
        ("a.tsv", "id\ttitle\ttext\n1\tA\tb\n1\tC\td\n", "more than one text: '1'"),
        ("a.jsonl", '{"title": "Cats", "text": "A cat."}\n{"title"', "line 2"),
        ("a.jsonl", "", "no text with both"),
        ("a.md", b"# Caf\xe9\nText", "not UTF-8"),
    ],
)
def test_bad_input_writes_nothing(write, tmp_path, name, content, message):
    with pytest.raises(met.MetError, match=message):
        met.collect(write(name, content), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_collecting_again_replaces_all_or_nothing(write, tmp_path):
    out = tmp_path / "out"
    met.collect(write("a.tsv", TSV), out, lang="en", stopwords="iso")
    assert "the" in (out / "stopwords.txt").read_text().split()
    met.collect(write("a.tsv", "Dogs\tA dog.\n"), out)
    assert not (out / "stopwords.txt").exists()
    write("out/corpus.jsonl", '{"docno": "text-1", "text": "Edited."}\n')
    with pytest.raises(met.MetError, match="not as met wrote it"):
        met.collect(write("a.tsv", TSV), out)
    assert pairs(out) == [("Dogs", "Edited.")]


def test_the_language_is_recorded(write, tmp_path):
    source, out = write("a.tsv", "IRMAK\tBir ırmak akar.\nKedi\tBir kedi uyur.\n"), tmp_path / 'my "news"'
    met.collect(source, out, lang="Turkish", stopwords=write("stop.txt", "bir"))
    rows = met.score(out, "baselines")
    assert "snowball:turkish" in rows["system"].tolist()
    assert (rows["collection"][0], rows["baseline"][0]) == (out.name, 1)
    assert "bir" not in met.terms(out).iloc[:, 0].tolist()
    met.collect(source, out)
    with pytest.raises(met.MetError, match="--lang tr"):
        met.score(out / "collection.toml", "none")


def prose(name):
    return f"The {name} story begins, slowly: " + " ".join(["and goes on"] * 6)


def records(count):
    return [json.dumps({"id": f"d{n}", "title": f"Title {n % 20}", "text": f"Text {n}."}) for n in range(count)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in (prose("cat"), prose("dog"), "Short."))),
        ("a.csv", "id,text\n" + "".join(f'{n},"{t}"\n' for n, t in enumerate([prose("cat"), prose("dog"), "Short."]))),
        ("a.all", f".I 1\n.W\n{prose('cat')}\n.I 2\n.A\nAn author\n.W\n{prose('dog')}\n.I 3\n.W\nShort.\n"),
        ("a.trec", "".join(f"<DOC><DOCNO>{t[4:7]}</DOCNO>{t}</DOC>\n" for t in (prose("cat"), prose("dog"), "Short."))),
    ],
)
def test_first_words_leave_texts_that_have_no_titles(write, tmp_path, name, content):
    made = met.collect(write(name, content), tmp_path / "out").iloc[0]
    assert (made["documents"], made["topics_from"]) == (3, "first-words")
    rest = " ".join(["and goes on"] * 6)
    assert pairs(tmp_path / "out") == [(f"The {name} story begins, slowly", rest) for name in ("cat", "dog")]


def test_text_files_and_lines_are_texts_without_titles(write, tmp_path):
    for name in ("cat", "dog", "README"):
        write(f"texts/{name}.txt", prose(name))
    met.collect(tmp_path / "texts", tmp_path / "files")
    assert (tmp_path / "files/qrels.txt").read_text() == "1 0 cat.txt 1\n2 0 dog.txt 1\n"
    met.collect(write("a.txt", f"{prose('cat')}\n\n{prose('dog')}"), tmp_path / "lines", topics_from="first-words")
    assert pairs(tmp_path / "lines") == pairs(tmp_path / "files")


def test_a_collection_gives_its_documents_alone(write, tmp_path):
    write("c/docs.trec", f"<DOC><DOCNO>1</DOCNO><HEADLINE>Cats</HEADLINE><TEXT>Cats. {prose('cat')}</TEXT></DOC>")
    write("c/topics.tsv", "1\tpets")
    write("c/qrels.txt", "1 0 1 1")
    met.collect(tmp_path / "c", tmp_path / "out")
    assert pairs(tmp_path / "out") == [("Cats", prose("cat"))]
    met.collect(tmp_path / "c", tmp_path / "out", topics_from="first-words")
    assert pairs(tmp_path / "out")[0][0] == "The cat story begins, slowly"


def test_texts_that_begin_alike_are_refused(write, tmp_path):
    with pytest.raises(met.MetError, match="11 texts .* begin with 'The cat story"):
        met.collect(write("a.txt", f"{prose('cat')}\n" * 11), tmp_path / "out", topics_from="first-words")


def test_samples_follow_the_seed_and_not_the_order(write, tmp_path, monkeypatch):
    def sample(lines, **options):
        met.collect(write("a.jsonl", "\n".join(lines)), tmp_path / "out", **options)
        return sorted(pairs(tmp_path / "out"))

    topics, documents = sample(records(60), max_topics=4), sample(records(60), max_documents=7)
    assert (len(dict(topics)), len(topics), len(documents)) == (4, 12, 7)
    assert len((tmp_path / "out/corpus.jsonl").read_text().splitlines()) == 7
    monkeypatch.setattr("met.collection.known_item._BATCH_CHARACTERS", 500)
    assert sample(records(60)[::-1], max_topics=4) == topics != sample(records(60), max_topics=4, seed=1)
    assert sample(records(60)[::-1], max_documents=7) == documents != sample(records(60), max_documents=7, seed=1)


@pytest.mark.parametrize(("name", "head"), [("a.jsonl", ""), ("a.tsv", ""), ("a.csv", "title,text\n")])
def test_a_large_file_is_read_in_pieces(write, tmp_path, monkeypatch, name, head):
    for module in ("archives", "texts.records"):
        monkeypatch.setattr(f"met.io.{module}.BLOCK_BYTES", 30_000)
    texts = [(f"Título {n}", f"One and {n} " + "más " * 99 + ".") for n in range(300)]
    forms = {
        "a.tsv": "{}\t{}".format,
        "a.csv": lambda title, text: f'{title},"{text.replace(" ", chr(10))}"',
        "a.jsonl": lambda *row: json.dumps(dict(zip(("title", "text"), row, strict=True))),
    }
    content = head + "".join(forms[name](*row) + "\n" for row in texts)
    met.collect(write(name, content), tmp_path / "out")
    assert pairs(tmp_path / "out") == texts
    with pytest.raises(met.MetError, match=f"line {content.count(chr(10)) + 1}:"):
        met.collect(write(name, content.encode() + b"\xe9"), tmp_path / "refused")
    assert not (tmp_path / "refused").exists()


def test_utf8_is_not_garbled_by_another_encoding(write, tmp_path):
    with pytest.raises(met.MetError, match="is UTF-8"):
        met.collect(write("a.tsv", "Café\tA place."), tmp_path / "out", encoding="cp1252")


BODY = "Rivers flood the low towns each spring, when the snow melts on the hills and a river can no longer hold it all."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'id,subject,text\n1,Spring floods,"{BODY}"\n'),
        ("a.jsonl", f'{{"_id": "1", "_source": {{"subject": "Spring floods", "text": "{BODY}"}}}}\n'),
        ("a.ndjson", f'{{"index": {{"_id": "1"}}}}\n{{"subject": "Spring floods", "text": "{BODY}"}}\n'),
    ],
)
def test_a_column_that_could_be_the_titles_is_asked_about(write, tmp_path, name, content):
    def topics(**options):
        met.collect(write(name, content), tmp_path / "c", **options)
        return (tmp_path / "c/topics.tsv").read_text()

    with pytest.raises(met.MetError, match="titles could be in 'subject'. If so, add --column docs.title=subject"):
        topics()
    assert topics(column="docs.title=subject") == "1\tSpring floods\n"
    assert topics(topics_from="first-words") == "1\tRivers flood the low towns\n"


def test_a_page_is_read_in_the_encoding_that_it_declares(write, tmp_path):
    write("site/a.html", "<meta charset=windows-1251><title>Кошки</title><p>Они спят".encode("cp1251"))
    met.collect(tmp_path / "site", tmp_path / "c")
    assert (tmp_path / "c/topics.tsv").read_text() == "1\tКошки\n"
