"""Markdown and web pages as texts, without what would give their titles away."""

import html
import re
from collections import Counter
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.token import Token

from met.io.html_pages import read_page

_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w#-])(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL)
_END_OF_TITLE = re.compile("</title\\s*>", re.IGNORECASE)
_HEADING, _LINK = (
    re.compile(rf"(?is)(?P<start><(?P<tag>{tag})\b[^<>]*>)(?P<content>.{{0,2000}}?)(?P<end></(?P=tag)\s*>)")
    for tag in ("h[1-6]", "a")
)
_SEPARATOR = re.compile(r"(\s+(?:[-|–—·•»«›/~]|::)\s+|:\s+|\s*[|｜]\s*)")  # between a page's name and its site's


class Site:
    """A source's web pages. What most of them repeat is no topic: the site's name, and its own keywords."""

    def __init__(self, pages: Iterable[str], selector: str | None, by_keywords: bool) -> None:
        self._selector, self._by_keywords = selector, by_keywords
        if by_keywords:
            labels = [read_page(page).keywords for page in pages]
        else:
            labels = [_SEPARATOR.split(title)[::2] for title in set(map(_title, pages)) if title]
        self._common = _in_most(list(filter(None, labels)))

    def read(self, page: str) -> tuple[list[str], str | None]:
        """The page's topics and its text. With titles, the main heading goes, as does any that repeats the title."""
        if self._by_keywords:
            read = read_page(page, self._selector)
            return [keyword for keyword in read.keywords if keyword not in self._common], read.text
        heading = next((each["content"] for each in _HEADING.finditer(page) if each["tag"].lower() == "h1"), "")
        title = self._own_part(_title(page)) or self._own_part(_seen(heading))

        def emptied(element: re.Match[str]) -> str:
            gives_away = element["tag"].lower() == "h1" or _letters(_seen(element["content"])) == _letters(title)
            return element["start"] + element["end"] if gives_away else element[0]

        return [title], read_page(_LINK.sub(emptied, _HEADING.sub(emptied, page)), self._selector).text

    def _own_part(self, title: str) -> str:
        pieces = _SEPARATOR.split(title)
        own = [at for at in range(0, len(pieces), 2) if pieces[at] not in self._common]
        return "".join(pieces[own[0] : own[-1] + 1]) if own else ""


def _in_most(lists: list[list[str]]) -> set[str]:
    """What over half of the lists hold. Among two or three, it must be in all."""
    counts = Counter(item for items in lists for item in set(items))
    return {item for item, count in counts.items() if count > max(len(lists) / 2, 2 if len(lists) > 2 else 1)}


def _title(page: str) -> str:
    end = _END_OF_TITLE.search(page)
    return " ".join(read_page(page[: end.end()]).title.split()) if end else ""


def _seen(markup: str) -> str:
    return " ".join(html.unescape(_HTML_TAG.sub("", markup)).split())


def _letters(text: str) -> str:
    """Without spaces and punctuation, such as a heading's pilcrow."""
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
