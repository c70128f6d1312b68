"""What a word is. One definition serves documents, topics, stop words and submissions."""

import unicodedata
from collections.abc import Iterable

import polars as pl

WORD = r"[\p{L}\p{M}\p{Nd}]+"
_DOTLESS_I_LANGUAGES = ("tr", "az")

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
    """The Unicode clean-up: one khanda ta, no joiners, soft hyphens or byte-order marks, and NFC. Case is kept."""
    suspects = matching(texts, MAYBE_UNCLEAN)
    if suspects.is_empty():
        return texts
    cleaned = (
        texts.gather(suspects)
        .str.replace_all("\u09a4\u09cd\u200d", "\u09ce", literal=True)
        .str.replace_all("[\u200c\u200d\u00ad\ufeff]", "")
        .str.normalize("NFC")
    )
    return texts.clone().scatter(suspects, cleaned)


def has_dotless_i(language: str | None) -> bool:
    return language in _DOTLESS_I_LANGUAGES


def fold(texts: pl.Series, language: str | None = None) -> pl.Series:
    """Clean and lower-case. `language` is a code, and matters only for dotted and dotless i."""
    texts = clean(texts)
    if has_dotless_i(language):
        texts = texts.str.replace_many(["İ", "I"], ["i", "ı"])
    cased = matching(texts, r"\p{Changes_When_Lowercased}")  # Indic text has none
    return texts.clone().scatter(cased, texts.gather(cased).str.to_lowercase()) if len(cased) else texts


def tokenise(texts: pl.Series, language: str | None = None) -> pl.Series:
    """The list of words of each text."""
    return fold(texts, language).str.extract_all(WORD)


def strings(values: Iterable[str | None], name: str = "") -> pl.Series:
    """A string series, even of no values."""
    return pl.Series(name, list(values), dtype=pl.String)


def script_of(letter: str) -> str:
    """The first word of the letter's Unicode name: LATIN, DEVANAGARI, TAMIL."""
    return unicodedata.name(letter, "UNNAMED").split()[0]


def commonest_script(words: pl.Series, counts: pl.Series) -> str | None:
    """The script in which most running words begin."""
    initials = pl.DataFrame({"initial": words.str.head(1), "count": counts}).group_by("initial").sum()
    totals: dict[str, int] = {}
    for initial, count in initials.sort("initial").iter_rows():
        if initial.isalpha():
            totals[script_of(initial)] = totals.get(script_of(initial), 0) + count
    return max(totals, key=totals.__getitem__, default=None)


def in_script(words: pl.Series, script: str | None) -> pl.Series:
    """Whether each word holds no digit and no letter of another script. Modifier letters belong to every script."""
    letters = set(words.head(1000).str.join("").item())
    while True:  # learn the alphabet from the words that the letters seen so far do not explain
        own = "".join(c for c in sorted(letters) if c.isalpha() and script_of(c) in (script, "MODIFIER"))
        others = words.str.extract(rf"([\p{{Nd}}\p{{L}}--[_{own}]])")
        unseen = set(others.drop_nulls().unique()) - letters
        if not unseen:
            return others.is_null()
        letters |= unseen
