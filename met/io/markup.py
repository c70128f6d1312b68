"""What counts as a tag or a character entity, in SGML and in a text that is HTML. Any other `<` or `&` is text."""

import html
import re
from html.entities import html5

import polars as pl

_ATTRIBUTE = r"""\s+[A-Za-z_][A-Za-z0-9_:.-]*\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
ELEMENT_TAG = rf"<(/?[A-Za-z][A-Za-z0-9_:.-]*)(?:{_ATTRIBUTE})*\s*/?>"  # the group is the name, with its slash
TAG = rf"(?:{ELEMENT_TAG}|<!--[^<]*?-->|<!\[CDATA\[|<\?[A-Za-z][^<>]*>|<![A-Za-z][^<>]*>)"

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " "}

# These may stand within a word.
INLINE = (
    "a", "abbr", "b", "bdi", "big", "cite", "code", "dfn", "em", "font", "i", "ins", "kbd", "mark", "nobr", "rb",
    "ruby", "samp", "small", "span", "strong", "tt", "u", "var", "wbr",
)  # fmt: skip

_HTML_ELEMENT = (
    "a|article|b|blockquote|body|code|dd|div|em|font|h[1-6]|html|i|li|ol|p|pre|script|section|span|strong|style|sub|sup"
    "|table|td|th|title|tr|u|ul"
)
_PROVES_HTML = (
    rf"""</[a-z][a-z0-9:]*>|(?i:</(?:{_HTML_ELEMENT})>|<(?:br|hr|li|p) ?/?>|<\w+ (?:class|href|src|style)=["'])"""
)
# Prose may quote a tag or compare two values. So code starts at the last tag that opens it, and a tag is well formed.
_CODE = r"(?i)<script\b(?:[^<]|<[^s]|<s[^c])*?</script\s*>|<style\b(?:[^<]|<!--)*?</style\s*>"
_HTML_TAG = rf"""(?s)<!--.*?-->|{TAG}|<[A-Za-z][A-Za-z0-9]*\s[^<>]*=["'][^<>]*>"""


def are_html(texts: pl.Series) -> pl.Series:
    return texts.str.contains(_PROVES_HTML)


def without_html(texts: pl.Series) -> pl.Series:
    """A text with HTML's own tags keeps what a reader would see. Its entities are left to `decode_entities`."""
    pages = are_html(texts).arg_true()
    if pages.is_empty():
        return texts
    shown = texts.gather(pages).str.replace_all(_CODE, " ")
    shown = shown.str.replace_all(r"(?i)</a><a\b", "</a> <a")  # the items of a menu
    shown = shown.str.replace_all(rf"(?i)</?(?:{'|'.join(INLINE)})(?:{_ATTRIBUTE})*\s*/?>", "")
    return texts.clone().scatter(pages, shown.str.replace_all(_HTML_TAG, " "))


def decode_entities(texts: pl.Series) -> pl.Series:
    holders = texts.str.contains(_ENTITY).arg_true()
    if holders.is_empty():
        return texts
    decoded = [re.sub(_ENTITY, _character, text) for text in texts.gather(holders)]
    return texts.clone().scatter(holders, pl.Series(decoded, dtype=pl.String))


def _character(match: re.Match[str]) -> str:
    entity = match[0]
    if entity.startswith("&#"):
        return html.unescape(entity)
    return _TREC_ENTITIES.get(entity) or html5.get(entity[1:], entity)
