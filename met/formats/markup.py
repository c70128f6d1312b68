"""What counts as a tag or a character entity in SGML. Any other `<` or `&` is text."""

import html
import re
from html.entities import html5

import polars as pl

_ATTRIBUTE = r"""\s+[A-Za-z_][A-Za-z0-9_:.-]*\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
ELEMENT_TAG = rf"<(/?[A-Za-z][A-Za-z0-9_:.-]*)(?:{_ATTRIBUTE})*\s*/?>"  # the group is the name, with its slash
TAG = rf"(?:{ELEMENT_TAG}|<!--[^<]*?-->|<!\[CDATA\[|<\?[A-Za-z][^<>]*>|<![A-Za-z][^<>]*>)"

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " "}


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
