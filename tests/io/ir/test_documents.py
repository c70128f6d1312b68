import gzip
import io
import os
import tarfile
import zipfile

import pytest

from met import MetError, limits
from met.io.archives import files_under
from met.io.ir import documents as stream
from met.io.source import Source
from met.text import tokenise

EXPECTED = {"a.1": ["at", "t", "says", "1", "2"], "b": ["café", "null"]}
SGML = (
    "<DOC>\n<DOCNO> a.1 </DOCNO>\n<TITLE>AT&T</TITLE><TEXT>\nsays 1 < 2\n</TEXT>\n</DOC>\n"
    "<DOC>\n<DOCNO>b</DOCNO>\ncafé null\n</DOC>\n"
)
FORMS = {
    "plain.trec": SGML,
    "windows.trec": "\ufeff" + SGML.replace("\n", "\r\n"),
    "wrapped.xml": "<?xml version='1.0'?><docs><doc lang='en'><docno>a.1</docno><!-- note --><p>AT&amp;T</p>says 1 &lt; 2"
    "<dochdr>http</dochdr></doc><Doc><DocNo>b</DocNo><![CDATA[caf&#233; null]]></Doc></docs>",
    "d.jsonl": '{"docno": "a.1", "text": "AT&T says 1 < 2"}\n\n{"docno": "b", "text": "cafe\u0301 null"}',
    "beir.jsonl": '{"_id": "a.1", "title": "AT&T", "text": "says 1 < 2", "metadata": {}}\n{"ID": "b", "Contents": "café null"}',
    "d.tsv": 'a.1\t"AT&T says 1 < 2\nb\tcafé\tnull\n',
    "titled.csv": 'My documents;;\n\nText;Year;DocNo\n"AT&T; says\n1 < 2";1999;a.1\n;;\ncafé null;2000;b\n',
    "d.csv": "a.1,AT&T says 1, 2\rb,café null\r",
    "parts.tsv": "text\tid\tabstract\ttitle\n1 < 2\ta.1\tsays\tAT&T\nnull\tb\tcafé\t\n",
    "array.json": '[{"id": "a.1", "abstract": "AT&T", "body": "says 1 < 2"},\n{"id": "b", "text": "", "body": "café null"}]',
    "notice.txt": SGML,
    os.fsdecode(b"caf\xe9.trec"): SGML,
    "d.all": ".I a.1\n.T \nAT&T\n.W\nsays 1 < 2\n.X\n5 5 5\n.I b\n.W\ncafé\n.W\nnull\n",
}


def read(path, encoding=None):
    source = Source.of(path, "docs", encoding)
    frames = [batch.documents() for batch in stream.batches(files_under(path), source)]
    return {
        docno: words for f in frames for docno, words in zip(f["docno"], tokenise(f["text"]).to_list(), strict=True)
    }


def tar_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize("name", FORMS, ids=ascii)
def test_every_form_gives_the_same_documents(write, name):
    assert read(write(name, FORMS[name])) == EXPECTED
    assert read(write(name + ".gz", gzip.compress(FORMS[name].encode()))) == EXPECTED
    assert read(write("wide/" + name, FORMS[name].lstrip("\ufeff").encode("utf-16")), "utf-16") == EXPECTED


@pytest.mark.parametrize(
    "record", ["<DOC><DOCNO>{}</DOCNO>\né x</DOC>\n", "{}\té x\n", '{}\t"é\nx"\r\n', ".I {}\n.W\né x\n"]
)
def test_cutting_a_stream_anywhere_loses_nothing(write, monkeypatch, record):
    path = write("d.txt", "".join(record.format(n) for n in range(1, 200)))
    for size in (97, 256, 1001):
        monkeypatch.setattr(stream, "BLOCK_BYTES", size)
        monkeypatch.setattr("met.io.archives.BLOCK_BYTES", size)
        monkeypatch.setattr("met.io.archives._SMALL_BYTES", 0)
        assert read(path) == {str(n): ["é", "x"] for n in range(1, 200)}


def test_a_stream_is_never_cut_inside_a_quoted_cell(write, monkeypatch):
    path = write("d.csv", "".join(f'{n},"a\nb,""c""\nd,e"\n' for n in range(1, 200)))
    for size in (97, 101, 256):
        monkeypatch.setattr(stream, "BLOCK_BYTES", size)
        monkeypatch.setattr("met.io.archives.BLOCK_BYTES", size)
        monkeypatch.setattr("met.io.archives._SMALL_BYTES", 0)
        assert read(path) == {str(n): list("abcde") for n in range(1, 200)}


def test_a_pipe_and_a_link_to_nothing_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(MetError, match="pipe is a pipe"):
        read(tmp_path)
    (tmp_path / "link").symlink_to("nothing")
    with pytest.raises(MetError, match="link cannot be read"):
        read(tmp_path)


def test_a_damaged_zstandard_member_of_a_zip_is_named(tmp_path):
    pytest.importorskip("compression.zstd")
    path = tmp_path / "d.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("d.tsv", "a\tcats\n")
    assert read(path) == {"a": ["cats"]}
    path.write_bytes(path.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"junk"))
    with pytest.raises(MetError, match="is damaged"):
        read(path)


@pytest.mark.parametrize("files_before", [0, 1])
def test_a_huge_tar_header_is_refused_before_its_end(write, files_before):
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 4 << 30
    before = tarfile.TarInfo("empty.tsv").tobuf(tarfile.GNU_FORMAT) * files_before
    with pytest.raises(MetError, match="a header is over the limit"):
        read(write("d.tar", before + header.tobuf(tarfile.GNU_FORMAT) + bytes(limits.RECORD_BYTES)))


def test_a_tars_files_may_be_larger_than_a_header(tmp_path, write, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2000)
    with tarfile.open(tmp_path / "d.tar", "w") as archive:
        for name in "abcde":
            archive.add(write(f"{name}.tsv", "".join(f"{name}{n}\tcats\n" for n in range(500))), f"{name}.tsv")
    assert len(read(tmp_path / "d.tar")) == 2500


def test_one_document_a_file_in_folders_and_archives(write, tmp_path):
    first, second = SGML.encode().split(b"</DOC>\n", 1)
    files = {"x/1/a.utf8": first + b"</DOC>", "x/2/b.gz": gzip.compress(second), "x/.DS_Store": b"\0", "README": b"hi"}
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        for name, content in files.items():
            write(f"docs/{name}", content)
            archive.writestr(name, content)
    tars = [write("d.tar", tar_of(files)), write("d.tgz", gzip.compress(tar_of(files)))]
    for path in (tmp_path / "docs", tmp_path / "d.zip", *tars):
        assert read(path) == EXPECTED


def test_a_bare_bracket_is_text(write):
    assert read(write("d", "<DOC><DOCNO>1</DOCNO>if a <b and c> d</DOC>")) == {"1": ["if", "a", "b", "and", "c", "d"]}


def test_text_outside_documents_is_reported(write, said):
    assert read(write("d", SGML + "\nstray words\n")) == EXPECTED
    assert "line 12" in said()
    assert "stray words" in said()


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("d", SGML[:-7], "line 7: <DOC> has no </DOC>"),
        ("d", SGML.replace("</DOC>", "", 1), "line 1: <DOC> has no </DOC>"),
        ("d", SGML + "x</DOC>", "line 11: </DOC> has no <DOC>"),
        ("d", SGML.replace("<DOCNO>b</DOCNO>", ""), "line 7: the document has no <DOCNO>"),
        ("d", SGML.replace(">b<", "> <"), "line 7: the document's id is empty"),
        ("d", SGML.encode("latin-1"), "line 9: byte 4 of the line, 0xE9.*--encoding docs="),
        ("d", SGML.encode("utf-16-le"), "not UTF-8"),
        ("d", "Just some prose, with commas.\n", "no documents here"),
        ("d.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text"\n', "line 2: expected one JSON object"),
        ("d.jsonl", '{"id": 1, "story": "a"}\n', "line 1: .*text.*story"),
        ("d.tsv", "a\tx\nb\tx\nc x\n", "line 3: .*no tab"),
        ("d.gz", gzip.compress(SGML.encode())[:-9], "cut short"),
        ("d.zip", b"not a zip", "damaged"),
        ("d.tar", tar_of({"a": SGML.encode()})[:1024] + b"x" * 1024, "damaged"),
        ("d.csv", "url,text\na,b\n", "line 1: the header names no id column"),
        ("d.tsv", "docno\tstory\na\tb\n", "line 1: the header names no text column"),
        ("d.csv", "id,title,story\n1,a,b\n", "line 1: the header names no text column"),
        ("d.csv", "id,text,year\n1,a, b,1999\n", "line 2: .*more than 3 columns"),
        ("d.jsonl", '{"id": 1, "title": "a", "story": "b c"}', "line 1: .*'story'"),
        ("d.trec", gzip.compress(SGML.encode(), mtime=0), "gzipped"),
    ],
    ids=range(20),
)
def test_faults_name_the_file_and_place(write, name, content, says):
    with pytest.raises(MetError, match=says) as refused:
        read(write(name, content))
    assert name in str(refused.value)


def test_an_endless_document_and_a_bomb_are_refused(write, monkeypatch):
    with pytest.raises(MetError, match="over the limit of 32 MB"):
        read(write("d.gz", gzip.compress(b"<DOC>" + b"a " * limits.RECORD_BYTES, 1)))
    monkeypatch.setattr(limits, "EXPANSION_BYTES", limits.MEGABYTE)
    with pytest.raises(MetError, match="expands to over"):
        read(write("e.gz", gzip.compress(b"a\tb\n" * limits.MEGABYTE)))
