"""Languages and scripts: their names, and what a text's script proves about its language and its spaces.

Any language works, under the name that it is given.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from met.errors import MetError, quote

NAMES = {
    "ar": "Arabic", "as": "Assamese", "az": "Azerbaijani", "bn": "Bengali", "ca": "Catalan", "cs": "Czech",
    "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish", "et": "Estonian",
    "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French", "ga": "Irish", "gu": "Gujarati",
    "hi": "Hindi", "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "it": "Italian", "ka": "Georgian",
    "kn": "Kannada", "ko": "Korean", "lt": "Lithuanian", "ml": "Malayalam", "mn": "Mongolian", "mr": "Marathi",
    "ne": "Nepali", "nl": "Dutch", "no": "Norwegian", "or": "Odia", "pa": "Punjabi", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "si": "Sinhala", "sr": "Serbian", "sv": "Swedish",
    "ta": "Tamil", "te": "Telugu", "tr": "Turkish", "ur": "Urdu",
}  # fmt: skip
_CODES = {name.lower(): code for code, name in NAMES.items()} | {
    "bangla": "bn", "oriya": "or", "aze": "az", "ben": "bn", "ces": "cs", "deu": "de", "eng": "en", "guj": "gu",
    "hin": "hi", "mar": "mr", "mon": "mn", "ori": "or", "ory": "or", "tam": "ta", "tur": "tr",
}  # fmt: skip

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


def language_code(language: str) -> str:
    """`ta` for `ta`, `Tamil`, `tam` or `ta-IN`; an unknown language in lower case."""
    given = language.strip().lower()
    base = re.split("[-_]", given)[0]
    return base if base in NAMES else _CODES.get(base, given)


def language_name(code: str) -> str:
    return NAMES.get(code, code)


def spellings_of(code: str) -> list[str]:
    """A language's names and longer codes, in lower case."""
    return [spelling for spelling, each in _CODES.items() if each == code] or [code.lower()]


def language_named_by(key: str) -> str | None:
    """The language that a campaign's key begins with, as in `ta` or `hindi-news`."""
    code = language_code(re.split(r"[.\s]", key)[0])
    return code if code in NAMES else None


@dataclass(frozen=True)
class Writing:
    """What the words of a text show."""

    language: str | None = None  # the only one that is written so
    phrase: str | None = None  # an example, if the text has no spaces between words
    turkish_word: str | None = None  # an example, if the text tells dotted from dotless i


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
