"""The articles of a MediaWiki dump, such as Wikipedia's pages-articles, as plain text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, chain, islice
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Node, Tag, Wikilink
from mwparserfromhell.nodes import Text as Plain
from mwparserfromhell.wikicode import Wikicode

from met import limits
from met._util.parallel import in_parallel
from met.errors import MetError
from met.io.archives import Member
from met.io.texts.text import Text, Wanted

_ARTICLES_A_TASK = 100
_FEED_BYTES = 1 << 16
_NOT_LINKS = ("-2", "6", "14")  # the keys of the namespaces for media, files and categories
_IN_EVERY_WIKI = ("media", "file", "image", "category")
# A dump does not list a namespace's other names, nor the prefixes of other languages.
_FILE_OR_TRANSLATION = re.compile(r"(?i:[^:]+:.*\.(?:jpe?g|png|svg|gif|tiff?|og[gva]|webm|webp|pdf))|[a-z-]{2,12}:\S.*")
_NOT_PROSE = frozenset(
    [
        "ref",
        "references",
        "table",
        "gallery",
        "imagemap",
        "math",
        "chem",
        "ce",
        "score",
        "timeline",
        "graph",
        "mapframe",
        "maplink",
        "hiero",
        "source",
        "syntaxhighlight",
        "templatedata",
        "templatestyles",
        "categorytree",
        "inputbox",
        "includeonly",
    ]
)
_WITHIN_A_WORD = frozenset({"b", "i", "u", "em", "strong", "span", "small", "big", "nowiki", "sub", "sup"})
_ITEM, _SECTION = "\x01", "\x02"  # XML cannot hold these, so they can mark a list's item and a heading
# For each opening that is never closed, the library reads to the end of the page.
_OPENING = re.compile(r"(?i)\{\{|\[|<(?!br|hr|li|t[dhr]|d[dt])[a-z!]")
_CLOSING = re.compile(r"\}\}|\]|</|/>|-->")
_REFERENCE = re.compile(r"(?s)<ref(?:\s[^<>]*)?(?<!/)>(?:(?!<ref).)*?</ref>")
_BOLD = re.compile(r"'''(?:(?!''').)+'{3,5}")
_LEFT_OVER = re.compile(rf"''+|__[^\W_]+(?:_[^\W_]+)*__|\([\s,;]*\)|[{_ITEM}{_SECTION}]")
_LEAST_PROSE = 100  # characters


@dataclass(frozen=True)
class _Article:
    docno: str
    title: str
    wikitext: str
    namespaces: frozenset[str]  # those whose links are no text


def read_articles(dumps: Iterable[Member], wanted: Wanted) -> Iterator[Text]:
    """An article's id is its page's."""
    articles = (article for dump in dumps for article in _articles(dump) if wanted(article.docno))
    tasks = batched(articles, _ARTICLES_A_TASK, strict=False)
    for task in islice(tasks, 2):  # a small dump is done before other processes could start
        yield from _texts(task)
    if first := next(tasks, None):
        yield from chain.from_iterable(in_parallel(_texts, chain([first], tasks), processes=True))


def _articles(dump: Member) -> Iterator[_Article]:
    namespaces = frozenset(_IN_EVERY_WIKI)
    for element in _pages(dump):
        if element.tag.endswith("siteinfo"):
            named = (each.text or "" for each in element.iterfind("*/{*}namespace") if each.get("key") in _NOT_LINKS)
            namespaces |= set(map(_namespace_key, named))
        elif element.findtext("{*}ns") == "0" and element.find("{*}redirect") is None:
            versions = [each.text or "" for each in element.iterfind("{*}revision/{*}text")] or [""]
            yield _Article(element.findtext("{*}id", ""), element.findtext("{*}title", ""), versions[-1], namespaces)


def _pages(dump: Member) -> Iterator[Element]:
    """Each child of the root: the site's description, and then its pages. Only one is held at a time."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    root, held = None, 0
    try:
        for block in dump.blocks:
            for start in range(0, len(block), _FEED_BYTES):
                parser.feed(piece := block[start : start + _FEED_BYTES])
                held += len(piece)
                for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                    root = element if root is None else root
                    if event == "end" and len(root) and element is root[0]:
                        yield element
                        del root[0]
                        held = 0
                if held > limits.RECORD_BYTES:
                    raise MetError(
                        f"{dump.name} has a page over the limit of {limits.megabytes(limits.RECORD_BYTES)}. "
                        "Take the dump called pages-articles, which has no history"
                    )
        parser.close()
    except ParseError as error:
        problem = f"the dump is damaged or cut short ({str(error).partition(':')[0]})"
        raise MetError.at(dump.name, error.position[0], problem) from error


def _texts(articles: Iterable[_Article]) -> list[Text]:
    return list(map(_text, articles))


def _text(article: _Article) -> Text:
    """The lead names its subject in bold, word for word, which would give the answer away.

    Nobody seeks a date, a list or a page of other meanings. So a title is a topic only if it holds no digit, and if
    the page is mostly prose.
    """
    if len(_OPENING.findall(article.wikitext)) - len(_CLOSING.findall(article.wikitext)) > limits.UNCLOSED_MARKUP:
        return Text(article.docno, [], "")
    wikitext = _REFERENCE.sub("", article.wikitext)  # quicker than parsing them
    code = mwparserfromhell.parse(wikitext, skip_style_tags=True)  # one stray '' would undo a whole table
    lead, heading, rest = _shown(code, article.namespaces).partition(_SECTION)
    lines = (_BOLD.sub("", lead) + heading + rest).splitlines()
    prose = sum(len(line.strip()) for line in lines if not line.startswith((_ITEM, _SECTION)))
    listed = sum(len(line) for line in lines if line.startswith(_ITEM))
    tables = (node for node in code.nodes if isinstance(node, Tag) and node.tag == "table")
    listed += sum(len(_shown(table.contents, article.namespaces)) for table in tables)
    is_sought = prose >= max(listed, _LEAST_PROSE) and not re.search(r"\d", article.title)
    text = "\n".join(filter(None, (" ".join(_LEFT_OVER.sub("", line).split()) for line in lines)))
    return Text(article.docno, [article.title] if is_sought else [], text)


def _shown(code: Wikicode | None, namespaces: frozenset[str]) -> str:
    return "".join(_node_shown(node, namespaces) for node in code.nodes) if code else ""


def _node_shown(node: Node, namespaces: frozenset[str]) -> str:
    """Templates and comments show nothing."""
    match node:
        case Plain():
            return str(node.value)
        case HTMLEntity():
            return node.normalize().encode(errors="replace").decode()
        case Heading():
            return _SECTION + _shown(node.title, namespaces)
        case ExternalLink():
            return _shown(node.title, namespaces)
        case Wikilink():
            target = str(node.title).strip()
            prefix, colon, _ = target.partition(":")
            is_other = _FILE_OR_TRANSLATION.fullmatch(target) and ("." in target[-5:] or node.text is None)
            if is_other or (colon and _namespace_key(prefix) in namespaces):
                return ""
            return _shown(node.text or node.title, namespaces)
        case Tag() if (name := str(node.tag).lower()) not in _NOT_PROSE:
            if node.wiki_markup and name in ("li", "dt", "dd"):
                return _ITEM + " "
            gap = "" if name in _WITHIN_A_WORD else " "
            return gap + _shown(node.contents, namespaces) + gap
    return ""


def _namespace_key(name: str) -> str:
    return name.replace("_", " ").strip().casefold()
