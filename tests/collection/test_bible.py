"""Downloads go to a server on the loopback interface."""

import gzip
import io
import json
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import met
from met.collection import bible
from met.io.texts.usfm import read_sections

BOOK = r"""\id GEN a note
\ip An introduction.
\c 1
\p
\v 1 First \wj words\wj*\f + \ft a footnote\f*.
\s Light (Job 3:4)
\s2 and dark
\d A psalm title
\v 2-3 Second
\q line. (John 1:1)
\s Half way
\q third.
"""
FILES = {"LICENSE.md": b"licence", "usfm/01.usfm": BOOK.encode()}


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"top/{name}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if server.content else 404)
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MET_CACHE", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.content, server.url = [], b"", f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(bible, "GITHUB", server.url)  # no test can reach the real one
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def small_bible(monkeypatch):
    monkeypatch.setitem(bible.BIBLES, "mr", replace(bible.BIBLES["mr"], digest=bible.files_digest(FILES)))


def test_sections():
    assert [(s.docno, s.titles, s.text) for s in read_sections(BOOK, "book")] == [
        ("GEN.1.1", [], "First words."),
        ("GEN.1.2", ["Light", "and dark"], "Second line."),
        ("GEN.1.2b", ["Half way"], "third."),
    ]


@pytest.mark.parametrize("code", list(bible.BIBLES))
def test_each_language_gives_the_reference_collection(cli, shared, mirror, tmp_path, code):
    pinned, out, reference = bible.BIBLES[code], tmp_path / "out", shared / "ir/bible-headings" / code
    mirror.content = (shared / f"ir/bible-usfm/{pinned.language}_Bible-{pinned.commit}.tar.gz").read_bytes()
    assert cli("collect", f"bible:{code}", "--out", out, "--mirror", mirror.url).status == 0
    assert mirror.asked == [f"/FreeBiblesIndia/{pinned.language}_Bible/archive/{pinned.commit}.tar.gz"]
    documents = gzip.decompress((reference / "corpus.jsonl.gz").read_bytes()).splitlines()
    assert list(map(json.loads, (out / "corpus.jsonl").read_bytes().splitlines())) == list(map(json.loads, documents))
    for name in ("topics.tsv", "qrels.txt"):
        assert (out / name).read_bytes() == (reference / name).read_bytes()


def test_the_download_is_kept_and_credited(mirror, small_bible, tmp_path):
    mirror.content = archive({"README.md": b"not pinned", **dict(reversed(FILES.items()))})
    for name in ("a", "b"):
        sizes = met.collect("bible:Marathi", tmp_path / name, mirror=mirror.url, stopwords="iso").iloc[0]
    assert (sizes["documents"], sizes["topics"], len(mirror.asked)) == (3, 3, 1)
    assert "आणि" in (tmp_path / "b/stopwords.txt").read_text("utf-8").split()
    credit = (tmp_path / "b/ATTRIBUTION.md").read_text("utf-8")
    assert "Original work available at http://www.freebiblesindia.in" in credit


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot download.*404"),
        (b"<html>Sign in</html>", "damaged"),
        (archive(FILES)[:-30], "damaged"),
        (archive(FILES | {"usfm/01.usfm": BOOK.replace("First", "Last").encode()}), "does not hold the pinned text"),
        (archive(FILES | {"usfm/02.usfm": b""}), "does not hold the pinned text"),
    ],
    ids=["absent", "a page", "cut short", "changed", "one more"],
)
def test_a_bad_download_is_neither_used_nor_kept(mirror, small_bible, tmp_path, content, message):
    mirror.content = content
    with pytest.raises(met.MetError, match=message):
        met.collect("bible:mr", tmp_path / "out", mirror=mirror.url)
    assert not (tmp_path / "out").exists()
    mirror.content = archive(FILES)
    assert met.collect("bible:mr", tmp_path / "out", mirror=mirror.url)["documents"][0] == 3


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("bible:en", {}, "bn, gu, hi"),
        ("bible:or", {"stopwords": "iso"}, "no list"),
        ("bible:mr", {"lang": "hi"}, "--lang"),
    ],
)
def test_bad_options_stop_before_the_download(mirror, tmp_path, source, options, message):
    with pytest.raises(met.MetError, match=message):
        met.collect(source, tmp_path / "out", mirror=mirror.url, **options)
    assert mirror.asked == []
