"""Markdown and web pages as texts, without what would give their titles away."""

import html
import re
from collections import Counter
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.token import Token
from selectolax.lexbor import LexborHTMLParser

from met.io.html_pages import read_page

_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w#-])(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL)
_SEPARATOR = re.compile(r"(\s+(?:[-|–—·•»«›/~]|::)\s+|:\s+|\s*[|｜]\s*)")  # between a page's name and its site's


class Site:
    """What most of a source's web pages repeat, and so tells none of them apart: the site's name, and its keywords."""

    def __init__(self, pages: Iterable[str], selector: str | None) -> None:
        titles, keywords = set(), []
        for page in map(read_page, pages):
            titles.add(_one_line(page.title))
            keywords += [page.keywords] if page.keywords else []
        self._names = _in_most([_SEPARATOR.split(title)[::2] for title in titles if title])
        self._keywords, self._selector = _in_most(keywords), selector

    def by_keywords(self, page: str) -> tuple[list[str], str | None]:
        """The page's own keywords, and its text."""
        read = read_page(page, self._selector)
        return [keyword for keyword in read.keywords if keyword not in self._keywords], read.text

    def by_title(self, page: str) -> tuple[list[str], str | None]:
        """The page's own title, and its text without the main heading, nor any heading or link that is the title."""
        tree = LexborHTMLParser(page)
        named = (_one_line(each.text()) for tag in ("head > title", "h1") if (each := tree.css_first(tag)))
        title = next(filter(None, map(self._own_part, named)), "")
        for element in reversed(tree.css("h1, h2, h3, h4, h5, h6, a") if title else []):
            if element.tag == "h1" or _letters(element.text()) == _letters(title):
                element.inner_html = ""  # it stays, since the selector may count on it
        return [title], read_page(tree.html or "", self._selector).text

    def _own_part(self, title: str) -> str:
        pieces = _SEPARATOR.split(title)
        own = [at for at in range(0, len(pieces), 2) if pieces[at] not in self._names]
        return "".join(pieces[own[0] : own[-1] + 1]) if own else ""


def _in_most(lists: list[list[str]]) -> set[str]:
    """What over half of the lists hold. Among two or three, it must be in all."""
    counts = Counter(item for items in lists for item in set(items))
    return {item for item, count in counts.items() if count > max(len(lists) / 2, 2 if len(lists) > 2 else 1)}


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _letters(text: str) -> str:
    return re.sub(r"[\s\x21-\x2f\x3a-\x40\xa1-\xbf\u2010-\u206f]+", "", text).casefold()


def read_markdown(page: str) -> tuple[str, str]:
    """The title (the front matter's, else the first heading, else empty) and the rest, without markup or addresses."""
    title = ""
    if front := _FRONT_MATTER.match(page):
        page = page[front.end() :]
        title = declared[1].strip().strip("\"'") if (declared := _TITLE.search(front[2])) else ""
    blocks: list[str] = []
    in_heading = False
    for token in _PARSER.parse(page):
        text = _plain(token).strip()
        if text and in_heading and not title:
            title = text
        elif text and not (in_heading and text == title):
            blocks.append(text)
        in_heading = token.type == "heading_open"
    return title, "\n".join(blocks)


def _plain(token: Token) -> str:
    if token.children is not None:
        return "".join(map(_plain, token.children))
    if token.type.endswith("break"):
        return " "
    return html.unescape(_HTML_TAG.sub(" ", token.content)) if token.type.startswith("html") else token.content
