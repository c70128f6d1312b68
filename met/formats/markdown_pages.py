"""A Markdown page as a title and plain text."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w#-])(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL)


def read_page(page: str) -> tuple[str, str]:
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
