"""A comma separates alternatives, unless it is within a tag: `+Case=Acc,Nom` in UD, or `+PSS(1,SG)` in UniMorph."""

import re

import polars as pl

from met.text import matching, strings

HIDDEN_COMMA = "\ufdef"  # a Unicode non-character
_VALUES = r"[^\s,=]*=[^\s,]*(?:,[A-Za-z0-9]+(?:[|;][^\s,]*)?)+"
_BUNDLE = r"[^\s,(]*\([^\s+]*\)"
# What may be one tag, after its `+`.
TAG_NAME = rf"(?:{_VALUES}|{_BUNDLE}|[^\s,]+)"
_MAYBE_IN_A_TAG = r"\+\S*[=(]\S*,\S"
_OPEN_FEATURE = re.compile(r"(?:^|\s)\+(?:\S*[|;])?([^\s=|;]+=)([A-Za-z0-9])[^\s=|;]*$")
_VALUE = re.compile(r"[A-Za-z0-9]+(?=$|[\s|;])")
_LONGEST_SEEN = 300
_USUAL_VALUE = 4  # letters, as in Masc


def hide_tag_commas(words: pl.Series, analyses: pl.Series) -> pl.Series:
    """The analyses, with HIDDEN_COMMA for each comma that is within a tag."""
    at = matching(analyses, _MAYBE_IN_A_TAG)
    if not len(at):
        return analyses
    hidden = map(_hidden, words.gather(at).fill_null(""), analyses.gather(at), strict=True)
    return analyses.clone().scatter(at, strings(hidden))


def _hidden(word: str, analysis: str) -> str:
    analysis = re.sub(rf"(?<![^\s,])\+{_BUNDLE}", lambda tag: tag[0].replace(",", HIDDEN_COMMA), analysis)
    before, *pieces = analysis.split(",")
    stems, parts = [word, *before.split()[:1]], [before]
    for piece in pieces:
        is_value = _is_further_value(before := before[-_LONGEST_SEEN:], piece, stems)
        parts += [HIDDEN_COMMA if is_value else ",", piece]
        before = before + HIDDEN_COMMA + piece if is_value else piece
    return "".join(parts)


def _is_further_value(before: str, piece: str, stems: list[str]) -> bool:
    """An alternative may follow a comma without a space too. It then begins with a stem, or repeats the feature."""
    feature, value = _OPEN_FEATURE.search(before), _VALUE.match(piece)
    if not feature or not value:
        return False
    could_be_a_word = value[0].islower() or len(value[0]) > _USUAL_VALUE
    is_stem = value[0] in stems or (could_be_a_word and value[0][:2] == stems[0][:2])
    is_alike = feature[2].islower() == value[0][0].islower()
    return is_alike and not is_stem and f"+{feature[1]}" not in piece
