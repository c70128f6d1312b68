import bz2
import json
from html import escape

import pytest

import met
from tests.collection.test_known_item import pairs

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><namespaces>
<namespace key="0"/><namespace key="6">Datei</namespace><namespace key="14">Kategorie</namespace></namespaces></siteinfo>
"""
PROSE = " ".join(["Sie jagt in der Nacht."] * 5)
CAT = f"""{{{{Infobox|Name={{{{nein}}}}}}}}__NOTOC__
[[Datei:Katze|mini|Eine [[Nein]]]][[Bild:Katze.JPG|nein]]
Die '''Katze''' ({{{{IPA|nein}}}}) ist ein ''[[Tier]]chen''<ref name=a>nein</ref><ref name=a/> im [[Gebäude|Haus]].<!-- nein -->
== Leben ==
{PROSE}<br>Die '''Katze''' &amp; [https://example.org/nein die Maus] <math>nein</math>
{{|
| ''nein
|}}
[[kategorie:Nein|Nein]][[en:Nein]]"""


def page(number, title, text, namespace=0, more=""):
    return f"<page><title>{title}</title><ns>{namespace}</ns><id>{number}</id>{more}<revision><id>9</id><text>{escape(text)}</text></revision></page>\n"


def multistream(*pages):
    return b"".join(bz2.compress(part.encode()) for part in (HEAD, *pages, "</mediawiki>"))


def test_articles_lose_their_markup_and_the_leads_bold_names(write, tmp_path):
    others = (
        page(2, "Mieze", "#WEITERLEITUNG [[Katze]]", more='<redirect title="Katze"/>'),
        page(3, "Hilfe:A", PROSE, 12),
    )
    write("dump/dewiki-pages-articles1.xml-p1p3.bz2", multistream(page(1, "Katze", CAT), *others))
    unsought = (
        page(4, "1984", PROSE),
        page(5, "Liste", PROSE + "\n* Ein langer Eintrag" * 9),
        page(6, "Kaputt", "{{a|" * 9999),
    )
    write("dump/dewiki-pages-articles2.xml-p4p6.bz2", multistream(*unsought))
    write("dump/dewiki-index.txt.bz2", bz2.compress(b"1:1:Katze\n"))
    met.collect(tmp_path / "dump", tmp_path / "out")
    assert pairs(tmp_path / "out") == [("Katze", f"Die ist ein Tierchen im Haus.\nLeben\n{PROSE} Die Katze & die Maus")]
    assert [json.loads(line)["docno"] for line in (tmp_path / "out/corpus.jsonl").open()] == ["1", "4", "5"]


def test_other_processes_keep_the_order(write, tmp_path, monkeypatch):
    monkeypatch.setattr("met.io.texts.wikipedia._ARTICLES_A_TASK", 1)
    source = write("a.xml.bz2", multistream(*(page(n, title, PROSE) for n, title in enumerate("ABCDEF"))))
    met.collect(source, tmp_path / "out")
    assert pairs(tmp_path / "out") == [(title, PROSE) for title in "ABCDEF"]
    assert met.collect(source, tmp_path / "out", max_documents=2)["documents"][0] == 2


def test_a_dump_that_is_cut_short_leaves_nothing(write, tmp_path):
    with pytest.raises(met.MetError, match="line 4: the dump is damaged or cut short"):
        met.collect(write("a.xml", HEAD + page(1, "Katze", PROSE)), tmp_path / "out")
    assert not (tmp_path / "out").exists()
