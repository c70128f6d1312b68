"""Files of stemming rules, as `met learn` writes them and people edit them. docs/learn.md has the format."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from textwrap import wrap

import polars as pl

from met import limits
from met.diagnostics import collecting
from met.errors import MetError, one_of, quote
from met.io.source import Source
from met.options import HALVES
from met.rules import (
    DIGEST_LETTERS,
    Affix,
    Affixes,
    Letter,
    Letters,
    Place,
    Rules,
    Side,
    Stems,
    Step,
    Training,
    Truncation,
)
from met.text import ARABIC_LETTER, NON_JOINER, clean, strings

_FORMAT, _VERSION = "met-rules", "1"
_BOTH_HALVES = "all"
_HEAD_BYTES = 1 << 16
_DEFAULT_SHORTEST = 1
_LONGEST = 255  # as Lucene's tokens are
_SHAPES = {
    "exceptions": "WORD > TERM",
    "overrides": "-SUFFIX, -SUFFIX > -OTHER or shortest N",
    "letters": "LETTERS > OTHERS, or LETTERS > to drop them",
    "prefixes": "PREFIX-, PREFIX- > OTHER- or shortest N",
    "suffixes": "-SUFFIX, -SUFFIX > -OTHER or shortest N",
    "stems": "one stem on a line",
    "truncate": "longest N",
}
_LEARNT = rf"learnt\s+({'|'.join([*HALVES, _BOTH_HALVES])})\s+([a-z2-7]+)"
_PART = r"[^\s>→,;=-]"
_ARROW = r"\s*(?:-?=?>|→)\s*"
_COMMENT, _QUOTE = r"\s#", '"'
_RULE_WIDTH = 20

_Line = tuple[int, str]


def is_rule_file(source: Source) -> bool:
    """By its first line that is no comment. Whichever reader follows tells why a file cannot be read."""
    head = ""
    with suppress(MetError), collecting():
        if source.content is not None or source.path.is_file():  # a pipe can be read only once
            head = source.head(_HEAD_BYTES).decode(errors="ignore")
    return bool(
        re.match(rf"(?i)(?:[\s\ufeff]|#[^\r\n]*+)*+(?:{_FORMAT}\b|\[(?:{'|'.join(_SHAPES)})\]\s*[#\r\n])", head)
    )


def read_rules(source: Source) -> Rules:
    lines = [(number, line.strip()) for number, line in enumerate(source.text().split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if len(lines) > limits.RULES:
        raise MetError(f"{source} is over the limit of {limits.RULES:,} rules. Give a table of words as a submission")
    return _Reader(source).rules(lines)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source, self._line = source, 1

    def rules(self, lines: list[_Line]) -> Rules:
        """`learnt` is long, and so stands last. Rules may be added below it."""
        training = [each for each in lines if re.fullmatch(_LEARNT, _bare(each[1]))]
        lines = [each for each in lines if each not in training]
        starts = [at for at, (_, line) in enumerate(lines) if line.startswith("[")]
        head, *sections = (lines[start:end] for start, end in zip([0, *starts], [*starts, len(lines)], strict=True))
        try:
            rules = self._head([*head, *training])
            for section in sections:
                rules = self._with_section(rules, section)
        except MetError as error:
            raise MetError.at(self._source, self._line, str(error)) from error
        return rules

    def _head(self, lines: list[_Line]) -> Rules:
        rules, seen = Rules(), set()
        for self._line, line in lines:
            key, value, *_ = *line.split(maxsplit=1), ""
            if key.lower() not in (_FORMAT, "from", "learnt"):
                raise MetError(f"{quote(line)} needs a heading above it, such as [suffixes]")
            if (key := key.lower()) in seen:
                raise MetError(f"{key} is given twice")
            seen.add(key)
            if key == "from":
                rules = replace(rules, base=_base(value))
            elif key == "learnt":
                split, digests = _matched(_LEARNT, _bare(line), "it as met did, or remove the line")
                topics = wrap(digests, DIGEST_LETTERS)
                rules = replace(rules, training=Training.of(None if split == _BOTH_HALVES else split, topics))
            elif _bare(value) != _VERSION:
                raise MetError(f"this met reads {_FORMAT} {_VERSION}, not {quote(line)}")
        return rules

    def _with_section(self, rules: Rules, lines: list[_Line]) -> Rules:
        self._line, heading = lines[0]
        [name] = _matched(r"\[\s*(\w+)\s*\]", _bare(heading), "a heading alone on its line, such as [suffixes]")
        name = one_of("heading", name, _SHAPES)
        texts = self._texts(lines[1:])
        if name == "exceptions":
            return replace(rules, exceptions=_exceptions(texts, rules))
        if name == "overrides":
            if rules.base is None or rules.overrides.rules:
                raise MetError("[overrides] stands once, in a file with a line `from SYSTEM`")
            return replace(rules, overrides=_affixes("suffixes", texts))
        step: Step
        if name == "letters":
            step = Letters(tuple(map(_letter, texts)))
        elif name == "stems":
            stems = (_as_in_words(_matched(rf"({_PART}+?)[*-]?", text, _SHAPES[name])[0]) for text in texts)
            step = Stems(tuple(dict.fromkeys(stems)))
        elif name == "truncate":
            lengths = [_number(_matched(r"(?:longest\s+)?(\S+)", text, _SHAPES[name])[0]) for text in texts]
            step = Truncation(min(lengths)) if lengths else Letters()
        else:
            step = _affixes("suffixes" if name == "suffixes" else "prefixes", texts)
        return replace(rules, steps=(*rules.steps, step))

    def _texts(self, lines: list[_Line]) -> Iterator[str]:
        cleaned = as_read(strings(_bare(line) for _, line in lines))
        for (self._line, _), text in zip(lines, cleaned, strict=True):
            yield text


def as_read(texts: pl.Series) -> pl.Series:
    """In the Unicode form of words. A non-joiner may begin or end a part of a Persian word, or be a rule's letter."""
    keeps_non_joiners = texts.str.contains(rf"{ARABIC_LETTER}|^{NON_JOINER}(\s|$)")
    return texts.str.normalize("NFC").zip_with(keeps_non_joiners, clean(texts))


def _bare(line: str) -> str:
    return line.partition("#")[0].strip()


def _matched(pattern: str, text: str, shape: str) -> tuple[str, ...]:
    if not (match := re.fullmatch(pattern, text, re.IGNORECASE)):
        raise MetError(f"cannot read {quote(text)}. Write {shape}")
    return match.groups("")


def _number(text: str) -> int:
    if not re.fullmatch(r"\d{1,3}", text) or not 1 <= int(text) <= _LONGEST:
        raise MetError(f"a length is a whole number from 1 to {_LONGEST}, not {quote(text)}")
    return int(text)


def _base(text: str) -> str:
    """In quotation marks it may hold what would begin a comment."""
    with suppress(ValueError):
        if text.startswith(_QUOTE) and (base := json.JSONDecoder().raw_decode(text)[0]):
            return str(base)
    if not (base := re.split(_COMMENT, f" {text}")[0].strip()):
        raise MetError("from needs a system, as in `from snowball:german`")
    return str(base)


def is_in_words(text: str) -> bool:
    """Whether a word that rules get could hold it. Those are in lower case, and have no digits."""
    return text == text.lower() and all(unicodedata.category(each)[0] in "LM" or each == NON_JOINER for each in text)


def _as_in_words(text: str) -> str:
    if not is_in_words(text):
        raise MetError(f"{quote(text)} cannot be part of a word. Write only letters, in lower case, and no pattern")
    return text


def _letter(text: str) -> Letter:
    return Letter(*map(_as_in_words, _matched(rf"({_PART}+){_ARROW}({_PART}*)", text, _SHAPES["letters"])))


def _affixes(side: Side, texts: Iterator[str]) -> Affixes:
    shape = (
        rf"-?({_PART}+)(?:{_ARROW}-?({_PART}*))?" if side == "suffixes" else rf"({_PART}+)-?(?:{_ARROW}({_PART}*)-?)?"
    )
    rules: dict[str, Affix] = {}
    shortest, setting = _DEFAULT_SHORTEST, None
    for text in texts:
        if setting := re.fullmatch(r"(?i)shortest\b[\s=:]*(.*)", text):
            shortest = _number(setting[1])
            continue
        affix, replacement = map(_as_in_words, _matched(shape, text, f"{_SHAPES[side]}, one on a line"))
        rule = Affix(affix, shortest, replacement)
        if rules.setdefault(affix, rule) != rule:
            raise MetError(f"{quote(affix)} has another rule under this heading. Keep one")
    if setting and rules and not any(rule.shortest != _DEFAULT_SHORTEST for rule in rules.values()):
        raise MetError("shortest holds for the rules below it, and there are none. Move it up")
    return Affixes(side, tuple(rules.values()))


def _exceptions(texts: Iterator[str], rules: Rules) -> dict[str, str]:
    """A term must be able to meet those of other words, and a base may spell its terms in any way."""
    exceptions = dict(rules.exceptions)
    for text in texts:
        word, term = _matched(rf"({_PART}+){_ARROW}([^\s>→,+][^\s>→,]*)", text, _SHAPES["exceptions"])
        if exceptions.setdefault(_as_in_words(word), term if rules.base else _as_in_words(term)) != term:
            raise MetError(f"{quote(word)} has another exception. Keep one")
    return exceptions


def written(place: Place) -> str:
    """A rule as a file spells it."""
    if place.heading in ("letters", "exceptions"):
        return f"{place.text} > {place.replacement}".strip()
    mark = {"truncate": "longest {}", "stems": "{}", "prefixes": "{}-"}.get(place.heading, "-{}")
    return " > ".join(mark.format(each) for each in (place.text, place.replacement) if each)


def rule_lines(rules: Rules, preface: str = "", comments: Mapping[Place, str] | None = None) -> Iterator[str]:
    """The file's lines. `comments` stand beside their rules."""
    yield f"{_FORMAT} {_VERSION}"
    yield from (f"# {each}".rstrip() for each in preface.splitlines())
    if rules.base:
        needs_quotes = re.search(_COMMENT, f" {rules.base}") or rules.base.startswith(_QUOTE)
        yield f"from {json.dumps(rules.base) if needs_quotes else rules.base}"
    for (heading, _), section in groupby(rules.places, lambda place: (place.heading, place.nth)):
        yield from ("", f"[{heading}]")
        for shortest, places in groupby(sorted(section, key=lambda place: place.shortest or 0), attrgetter("shortest")):
            if shortest:
                yield f"shortest {shortest}"
            for place in places:
                comment = (comments or {}).get(place)
                yield f"{written(place):{_RULE_WIDTH}} # {comment}" if comment else written(place)
    if training := rules.training:
        yield from ("", "# Digests of the training topics, by which met marks a score on them.")
        yield f"learnt {training.split or _BOTH_HALVES} {''.join(sorted(training.topics))}"
