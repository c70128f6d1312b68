"""What a word is. One definition serves documents, topics, stop words and submissions."""

from collections.abc import Iterable

import polars as pl

NON_JOINER = "\u200c"
WORD = rf"[\p{{L}}\p{{M}}\p{{Nd}}{NON_JOINER}]+"
DOTLESS_I = {"İ": "i", "I": "ı"}
_DOTLESS_I_LANGUAGES = ("tr", "az")

# Letters that older text spells with a virama and a joiner: khanda ta, the eyelash ra and Malayalam's chillus.
JOINED_LETTERS = {
    "\u09a4\u09cd\u200d": "\u09ce",
    "\u0930\u094d\u200d": "\u0931\u094d",
    **{f"{letter}\u0d4d\u200d": chr(0x0D7A + at) for at, letter in enumerate("ണനരലളക")},
}
INVISIBLE = "\u200d\u00ad\ufeff"
ARABIC_LETTER = r"[\p{scx=Arabic}&&[\p{L}\p{M}]]"
_NOT_ARABIC = f"[^{NON_JOINER}{ARABIC_LETTER}]"

# Matches every string that `clean` could change. Most Latin, Cyrillic and Indic words do not match, and skip its cost.
MAYBE_UNCLEAN = (
    r"[^\x00-\xAC\xAE-\u02FF\u0400-\u0482\u0900-\u0BFF]"
    r"|[\u093C\u0951-\u0954\u0958-\u095F\u09BC\u09D7\u09DC-\u09DF\u09FE\u0A33\u0A36\u0A3C\u0A59-\u0A5E"
    r"\u0ABC\u0B3C\u0B56\u0B57\u0B5C\u0B5D\u0BD7]"
    r"|\u09C7\u09BE|\u0B47\u0B3E|[\u0BC6\u0BC7]\u0BBE"
)


def matching(texts: pl.Series, pattern: str) -> pl.Series:
    """The positions of the texts that hold the pattern, sought on all cores."""
    holds = texts.to_frame("text").lazy().select(pl.col("text").str.contains(pattern))
    return holds.collect(engine="streaming").to_series().arg_true()


def clean(texts: pl.Series) -> pl.Series:
    """The Unicode clean-up: one spelling of each letter, no invisible marks, and NFC. Case is kept.

    A non-joiner stays between Arabic letters, where it is part of the spelling.
    """
    suspects = matching(texts, MAYBE_UNCLEAN)
    if suspects.is_empty():
        return texts
    cleaned = (
        texts.gather(suspects)
        .str.replace_many(JOINED_LETTERS)
        .str.replace_all(f"[{INVISIBLE}]", "")
        .str.replace_all(f"(^|{_NOT_ARABIC}){NON_JOINER}+", "$1")
        .str.replace_all(f"{NON_JOINER}+($|{_NOT_ARABIC})", "$1")
        .str.replace_all(f"{NON_JOINER}+", NON_JOINER)
        .str.normalize("NFC")
    )
    return texts.clone().scatter(suspects, cleaned)


def has_dotless_i(language: str | None) -> bool:
    return language in _DOTLESS_I_LANGUAGES


def fold(texts: pl.Series, language: str | None = None) -> pl.Series:
    """Clean and lower-case. `language` is a code, and matters only for dotted and dotless i."""
    texts = clean(texts)
    if has_dotless_i(language):
        texts = texts.str.replace_many(DOTLESS_I)
    cased = matching(texts, r"\p{Changes_When_Lowercased}")  # Indic text has none
    return texts.clone().scatter(cased, texts.gather(cased).str.to_lowercase()) if len(cased) else texts


def tokenise(texts: pl.Series, language: str | None = None) -> pl.Series:
    """The list of words of each text."""
    return fold(texts, language).str.extract_all(WORD)


def strings(values: Iterable[str | None], name: str = "") -> pl.Series:
    """A string series, even of no values."""
    return pl.Series(name, list(values), dtype=pl.String)
