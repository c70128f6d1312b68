"""Scripts: which words belong to one, and what a text's scripts prove about its language and its spaces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from met.errors import MetError, quote

# Scripts in which one language is written. Bengali and Assamese share a script, but not their letter for r.
_LANGUAGE_OF = {
    "Armenian": "hy", "Bengali": "bn", "Georgian": "ka", "Greek": "el", "Gujarati": "gu", "Gurmukhi": "pa",
    "Hangul": "ko", "Kannada": "kn", "Malayalam": "ml", "Oriya": "or", "Sinhala": "si", "Tamil": "ta", "Telugu": "te",
}  # fmt: skip
_BENGALI_RA, _ASSAMESE_RA = "\u09b0", "\u09f0"
_OTHER_NAMES = {"odia": "Oriya", "bangla": "Bengali"}

# A run of letters that is too long for one word. Long runs of katakana are loan words.
_PHRASE = r"[\p{Han}\p{Hiragana}]\w{4}|\w{4}[\p{Han}\p{Hiragana}]|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{12}"
_TURKISH_I = "ı|i\u0307"  # the second is İ in any other language's lower case

_NEARLY_ALL = 0.9  # of running words
_TURKISH_FROM = 0.02  # of running words; Turkish text has ten times as many
_WORDS_SEEN = 200_000


@dataclass(frozen=True)
class Writing:
    """What the words of a text show."""

    language: str | None  # the only one that is written so
    phrase: str | None  # an example, if the text has no spaces between words
    turkish_word: str | None  # an example, if the text tells dotted from dotless i


def writing_of(words: pl.Series, counts: pl.Series, unspaced_from: float = 0.2) -> Writing:
    """From the distinct words, in lower case, and how often each occurs. `unspaced_from` is a share of the letters."""
    word, count = pl.col("word"), pl.col("count")
    rows = pl.DataFrame({"word": words, "count": counts.cast(pl.Int64)})
    if rows.height > _WORDS_SEEN:  # the common words, and an even sample that stands for the others
        step = rows.height // _WORDS_SEEN + 1
        rows = pl.concat(
            [rows.filter(count >= step), rows.filter(count < step).gather_every(step).with_columns(count * step)]
        )
    rows = rows.filter(~word.str.contains(r"\p{Nd}"))

    def share(pattern: str, weight: pl.Expr = count) -> float:
        return float(rows.select(weight.filter(word.str.contains(pattern)).sum() / weight.sum()).item() or 0)

    def example(pattern: str) -> str:
        return str(rows.filter(word.str.contains(pattern)).sort(-count, word)["word"][0])

    language = next((code for script, code in _LANGUAGE_OF.items() if share(rf"^\p{{{script}}}") >= _NEARLY_ALL), None)
    if language == "bn" and share(_ASSAMESE_RA) > share(_BENGALI_RA):
        language = "as"
    return Writing(
        language,
        example(_PHRASE) if share(_PHRASE, count * word.str.len_chars()) >= unspaced_from else None,
        example(_TURKISH_I) if share(_TURKISH_I) >= _TURKISH_FROM else None,
    )


def script_names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    """Unicode's names or codes for scripts, from a list or from `Devanagari,Latin`."""
    written = [given] if isinstance(given, str) else given or []
    names = [name.strip() for item in written for name in str(item).split(",") if name.strip()]
    return tuple(sorted({_known(_OTHER_NAMES.get(name.lower(), name)) for name in names}))


def _known(script: str) -> str:
    unknown = MetError(f"unknown script {quote(script)}. Give Unicode's name for it, such as Devanagari or Latin")
    if not re.fullmatch(r"[A-Za-z_ ]+", script):
        raise unknown
    try:
        pl.Series([""]).str.contains(rf"\p{{scx={script}}}")
    except pl.exceptions.PolarsError as error:
        raise unknown from error
    return script.title()


def in_scripts(words: pl.Series, scripts: Sequence[str]) -> pl.Series:
    """Whether each word holds no digit and, if any scripts are named, no letter that belongs only to others."""
    own = "".join(rf"\p{{scx={script}}}" for script in scripts)
    foreign = rf"[\p{{L}}--[{own}\p{{sc=Common}}]]" if scripts else ""
    return ~words.str.contains(rf"[\p{{Nd}}{foreign}]")
