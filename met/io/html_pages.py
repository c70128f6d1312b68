"""A web page as its reader sees it: a title, keywords and the text of its content."""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from met import limits
from met.errors import MetError, quote
from met.io.markup import INLINE
from met.io.source import first_bad_byte

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_UNSEEN = ["script", "style", "template", "noscript", "iframe", "noembed", "noframes", "title", "rt", "rp"]
# Tags of the elements that stay open until they are closed.
_NESTING = re.compile(
    r"(?i)<(/?)(?!(?:a|area|base|[bh]r|col|d[dt]|embed|img|input|li|link|meta|option|p|r[pt]|source|t[dhr]|wbr)\b)"
    r"[a-z][^<>]*(?<!/)>"
)
# XHTML's empty elements, which as HTML would hold the rest of the page, and the comment that React puts within words.
_EMPTY = re.compile(r"<(?:script|style|title|textarea|iframe)(?:\s[^<>]*)?/>|<!-- -->")


@dataclass(frozen=True)
class Page:
    title: str
    keywords: list[str]
    text: str | None  # None if the selector fits nothing


def read_page(html: str, selector: str | None = None) -> Page:
    """The text is that of the elements that the CSS selector fits, or of the whole body."""
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    # With events, unwrapping nested elements takes quadratic time.
    tree = LexborHTMLParser(_EMPTY.sub("", html), options=LexborDocumentOptions.WO_EVENTS, scripting=True)
    title = "".join(each.text() for each in tree.css("title:not(svg *)")[:1]).strip()
    listed = (each.attributes.get("content") or "" for each in tree.css("meta[name=keywords i]"))
    keywords = [keyword.strip() for each in listed for keyword in each.split(",") if keyword.strip()]
    keywords += filter(None, (each.attributes.get("content") for each in tree.css("meta[itemprop=keywords]")))
    tree.strip_tags(_UNSEEN)
    texts = list(map(_shown, _outermost(tree.css(selector or "html"))))
    return Page(title, keywords, "\n".join(texts) if texts else None)


def refuse_deep(html: str, file: object) -> None:
    """Parsing takes time with the square of the depth."""
    if html.count("<") > limits.NESTED_ELEMENTS:
        depths = accumulate(-1 if slash else 1 for slash in _NESTING.findall(html))
        if max(depths, default=0) > limits.NESTED_ELEMENTS:
            raise MetError(f"{file} has elements nested over the limit of {limits.NESTED_ELEMENTS:,} deep")


def as_declared(page: bytes) -> bytes:
    """As UTF-8, if the page is not that already and declares its encoding."""
    from selectolax.lexbor import LexborHTMLParser

    return page if first_bad_byte(page) is None else LexborHTMLParser(page, encoding=True).raw_html


def _outermost(elements: list[LexborNode]) -> list[LexborNode]:
    """Those that lie within no other. They come in the page's order."""
    outermost, within = [], set[int]()
    for element in elements:
        if element.mem_id not in within:
            outermost.append(element)
            if element is not elements[-1]:
                within.update(each.mem_id for each in element.traverse())
    return outermost


def _shown(element: LexborNode) -> str:
    for link in element.css("a + a"):  # the items of a menu, unless text lies between
        if link.mem_id != element.mem_id and link.prev and link.prev.is_element_node:
            link.insert_before(" ")
    for inline in element.css(",".join(INLINE)):
        if inline.mem_id != element.mem_id:
            inline.unwrap(delete_empty=True)
    element.merge_text_nodes()
    return " ".join(element.text(separator=" ").split())


def checked_selector(selector: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError as error:
        raise MetError(
            f"--selector {quote(selector)} is no CSS selector. Write one as in main or div.content"
        ) from error
    return selector
