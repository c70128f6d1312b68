"""A web page as its reader sees it: a title, keywords and the text of its content."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from met.errors import MetError, quote

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_UNSEEN = ["script", "style", "template", "noscript"]
_WITHIN_A_WORD = ["b", "em", "i", "mark", "strong", "u"]


@dataclass(frozen=True)
class Page:
    title: str
    keywords: list[str]
    text: str | None  # None if the selector fits nothing


def read_page(html: str, selector: str | None = None) -> Page:
    """The text is that of the elements that the CSS selector fits, or of the whole body."""
    tree = LexborHTMLParser(html)
    title = tree.css_first("title")
    listed = (each.attributes.get("content") or "" for each in tree.css("meta[name=keywords i]"))
    keywords = [keyword.strip() for each in listed for keyword in each.split(",") if keyword.strip()]
    tree.strip_tags(_UNSEEN)
    tree.unwrap_tags(_WITHIN_A_WORD)
    tree.merge_text_nodes()
    texts = [each.text(separator=" ") for each in tree.css(selector or "body")]
    return Page(title.text().strip() if title else "", keywords, "\n".join(texts) if texts else None)


def checked_selector(selector: str) -> str:
    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError as error:
        raise MetError(
            f"--selector {quote(selector)} is no CSS selector. Write one as in main or div.content"
        ) from error
    return selector
