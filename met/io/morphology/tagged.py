"""Analyses with lemmas and tags: `un<PREF>klar<+ADJ><Pos>`, `ab<|>wart<~>en<V>`, `cat+N+Pl`, or a column for each.

Beside the usual columns of analyses, the result has `structure`: the morphs with the tags and boundary marks that
stand between them, such as `un<PREF>klar`.
"""

import re

import polars as pl

from met import limits
from met._util.buffers import distinct_rows
from met.analyses import TAG_MARK
from met.diagnostics import diagnose
from met.errors import MetError
from met.io.morphology.notation import marks_unknown
from met.io.source import refuse
from met.text import clean

TAG = "<[^<>]+>"
# A feature among others. A bundle in brackets, as in UniMorph's `LOC(SG;PSS(1,SG))`, is one.
FEATURE = r"(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^\s|;])+"
CLITIC_MARK = "<+>"
PREFIX_TAG = "<(?:V?PREF|VPART)>"
_BOUNDARY = "<[-#~|=+]>"
_SPELLING_TAG = "<(?:OLDORTH|NEWORTH|SEP|CH|UC|SS)>"  # these stand among the morphs, but describe the whole word
_SILENT = r"<CAP>|<>|@[PNRDCUE]\.[^@\s]+@|@_EPSILON_SYMBOL_@|@0@"
NUMBER = r"(?:-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?|inf)"
# As lt-proc and hfst-proc write a weight, as a tag that is a decimal number, and in a column of its own.
_WEIGHT = rf"<[Ww]:{NUMBER}>|~{NUMBER}~|<-?\d+[.,]\d\d+>|\t{NUMBER}$"

# While a text is parsed, its backslash-escaped characters are held as Unicode non-characters.
_RESERVED = "\\^$/<>[]{}@*+#:"
_HIDDEN = [chr(0xFDD0 + at) for at in range(len(_RESERVED))]
_HIDDEN_BYTES = {f"\\{reserved}".encode(): hidden.encode() for reserved, hidden in zip(_RESERVED, _HIDDEN, strict=True)}
_ESCAPE = re.compile(rb"\\[%b]" % re.escape(_RESERVED.encode()))


def hide_escapes(data: bytes) -> bytes:
    return _ESCAPE.sub(lambda escape: _HIDDEN_BYTES[escape[0]], data) if b"\\" in data else data


def unescaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(_HIDDEN, list(_RESERVED))


def without_weights(analyses: pl.Series) -> pl.Series:
    has_weights = analyses.str.contains(r"[:\t]|[0-9][.,~]").any()  # quicker to seek
    return analyses.str.replace_all(_WEIGHT, "") if has_weights else analyses


def parse_tagged(entries: pl.DataFrame, file: object) -> pl.DataFrame:
    """Parse `analysis` in rows that also have `line` and `word`. For an unknown word it is null, as are the rest."""
    words, analyses = clean(entries["word"]), clean(without_weights(entries["analysis"]))
    entries = entries.with_columns(word=words, analysis=analyses.set(marks_unknown(words, analyses), None))
    refuse_oversize(entries, file)
    text = pl.col("text")
    rows = entries.with_columns(text=_in_angle_brackets(entries["analysis"]))
    rows = rows.with_columns(tail=text.str.extract(f"(?:{TAG})*$", 0))
    rows = rows.with_columns(head=text.str.strip_suffix(pl.col("tail")))
    tails, places = distinct_rows(rows.select("tail"), "tail")
    rows = rows.hstack(_tails(tails).select("inner", "pos", "features", "tags")[places])
    stems = rows.select("word", "head", "inner")  # a word's analyses mostly repeat the stem of the one above
    differs = stems.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
    rows = rows.with_columns(
        _stems(stems.filter(differs))[differs.cum_sum() - 1].select("morphs", "lemma", "structure")
    )
    rows = rows.with_columns(morphemes=morphs_then_tags(pl.col("morphs"), pl.col("tags")))
    refuse(rows.filter(pl.col("morphemes").list.len() == 0), file, "the analysis has no morph and no tag")
    written = unescaped(pl.col("word", "analysis"))
    return rows.with_columns(written).select(*entries.columns, "morphemes", "lemma", "pos", "features", "structure")


def refuse_oversize(entries: pl.DataFrame, file: object) -> None:
    """Hold rows of `line` and `word`, one per analysis, to the limits."""
    refuse_long_words(entries, file)
    refuse_crowded(entries, file)


def refuse_long_words(entries: pl.DataFrame, file: object) -> None:
    too_long = entries.filter(pl.col("word").str.len_bytes() > limits.WORD_CHARACTERS)
    too_long = too_long.filter(pl.col("word").str.len_chars() > limits.WORD_CHARACTERS)
    refuse(too_long, file, f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters")


def refuse_crowded(entries: pl.DataFrame, file: object) -> None:
    owners = entries["token"] if "token" in entries.columns else entries["word"].sort()  # tokens come in order
    owners = owners.filter(owners == owners.shift(limits.ALTERNATIVES_PER_WORD))
    if len(owners):
        crowded = entries.filter(pl.col(owners.name) == owners[0]).head(1)
        refuse(crowded, file, f"the word has more than the limit of {limits.ALTERNATIVES_PER_WORD:,} alternatives")


def morphs_of(structure: pl.Expr) -> pl.Expr:
    return structure.str.replace_all(TAG, " ").str.extract_all(r"\S+")


def morphs_then_tags(morphs: pl.Expr, tags: pl.Expr) -> pl.Expr:
    """Null where the morphs are. polars can fail on joining lists that hold nulls, so none is given to it."""
    return pl.when(morphs.is_not_null()).then(pl.concat_list(morphs.fill_null([]), tags.fill_null([])))


def word_tags() -> pl.Expr:
    """The columns `pos` and `features` as the tags that end a list of morphemes."""
    return pl.concat_list("pos", pl.col("features").fill_null([])).list.drop_nulls().list.eval(TAG_MARK + pl.element())


def _in_angle_brackets(analyses: pl.Series) -> pl.Series:
    """Every notation as SMOR's, with the tags of the whole word last."""
    unusual = analyses.str.contains(f"[^<]\\+|[^<]#|^[^<]*$|{_SILENT}|{_SPELLING_TAG}").arg_true()
    if unusual.is_empty():
        return analyses
    text = pl.col("text")
    plus_style = text.str.replace_all(r"\+([^+#\s]+)", "<$1>").str.replace_all(r"([^<])#+([^#<])", "$1<#>$2")
    joined = (
        text.str.replace(r"^([^<]*)(<.*>)#([^<>]*)$", "${1}${3}${2}")  # take<vblex># out
        .str.replace("([^<])# ", "$1 ")
        .str.replace_all(r"(<cmp[^<>]*>|<compound[^<>]*>)\+", "$1<#>")
        .str.replace_all(">#([^<>])", "><#>$1")
        .str.replace(rf"^(.*?[^<>])<\+?([^<>]+)>((?:{TAG})*)\+([^<>].*)$", "${1}<+>${4}<+${2}>${3}")  # host+clitic
        .str.replace_all(r">\+([^<>])", "><+>$1")
    )
    spelling = text.str.extract_all(_SPELLING_TAG).list.join("")
    rewritten = (
        analyses.gather(unusual)
        .to_frame("text")
        .select(text.str.replace_all(_SILENT, ""))
        .select(text=pl.when(text.str.contains(TAG)).then(joined).otherwise(plus_style))
        .select(text.str.replace_all(_SPELLING_TAG, "") + spelling)
    )
    return analyses.clone().scatter(unusual, rewritten.to_series())


def _tails(tails: pl.DataFrame) -> pl.DataFrame:
    """The closing tags, cut at the part of speech: the one marked `<+X>`, or else the first."""
    tail = pl.col("tail").str.replace_all(_BOUNDARY, "")
    inner = tail.str.extract(r"^(.*)<\+[^<>]+>")
    names = tail.str.strip_prefix(inner.fill_null("")).str.extract_all("[^<>]+")
    return (
        tails.with_columns(inner=inner.fill_null(""), names=names)
        .with_columns(pos=pl.col("names").list.first().str.strip_prefix("+"), features=pl.col("names").list.slice(1))
        .with_columns(tags=word_tags())
    )


def _stems(stems: pl.DataFrame) -> pl.DataFrame:
    head = pl.col("head")
    stems = stems.with_columns(
        structure=unescaped(head + pl.col("inner")),
        morphs=morphs_of(head).list.eval(unescaped(pl.element())),
        lemma=unescaped(head.str.replace(r"<\+>.*", "").str.replace_all(TAG, "")).str.strip_chars(),
    )
    built = head.str.contains(r"[^<>]<[^-#~|=+][^<>]*>") & ~head.str.contains(CLITIC_MARK, literal=True)
    at = stems.select(built).to_series().arg_true()
    return stems.with_columns(stems["lemma"].scatter(at, _built_lemmas(stems[at])))


def _built_lemmas(stems: pl.DataFrame) -> pl.Series:
    """Classic SMOR names no lemma for `Arbeit<NN>Amt`. Take the word up to its last morph, and then that morph."""
    word, last = pl.col("word"), pl.col("last")
    stems = stems.with_columns(word=unescaped(word), last=pl.col("morphs").list.last())
    plain = stems.select(pl.col("word", "last").str.to_lowercase().str.replace_many(["ä", "ö", "ü"], ["a", "o", "u"]))
    after = plain["word"].str.split(plain["last"]).list.last().str.len_chars()
    stems = stems.with_columns(start=word.str.len_chars().cast(pl.Int64) - after - last.str.len_chars())
    prefixed = pl.col("head").str.contains(f"^(?:[^<>]+{PREFIX_TAG})+[^<>]+$")  # the word may hold ge- or -zu-
    in_word = (pl.col("start") > 0) & ~prefixed
    joined = pl.col("lemma").str.strip_suffix(last)
    stems = stems.with_columns(before=pl.when(in_word).then(word.str.head(pl.col("start").clip(0))).otherwise(joined))
    keeps_case = pl.col("before").str.contains("(?:^|-)$")
    return stems.select(
        pl.col("before") + pl.when(keeps_case).then(last).otherwise(last.str.to_lowercase())
    ).to_series()


def lemma_analyses(entries: pl.DataFrame, file: object) -> pl.DataFrame:
    """From `line`, `word`, `lemma`, `pos` and `features` (parted by `|`) to one row per distinct analysis.

    Rows are in order of first appearance, with its `line`, and the `count` of entries that agree. The morphemes are
    the lemma, then the part of speech and the features as tags. Forms that are not single words are left out.
    Entries may have a `structure`, the morphs parted by spaces. Those are then the morphemes.
    """
    keys = [name for name in ("word", "lemma", "pos", "features", "structure") if name in entries.columns]
    entries = entries.group_by(keys, maintain_order=True).agg(pl.col("line").first(), count=pl.len())
    entries = entries.with_columns(word=clean(entries["word"]), lemma=clean(entries["lemma"]))
    entries = entries.with_columns(entries["lemma"].set(marks_unknown(entries["word"], entries["lemma"]), None))
    word, lemma = pl.col("word"), pl.col("lemma")
    refuse_long_words(entries, file)
    entries = entries.filter(word.str.contains(r"\p{L}"))
    if spaced := entries.filter(word.str.contains(r"\s"))["count"].sum():
        diagnose("spaced-forms", file=file, count=spaced, total=entries["count"].sum())
        entries = entries.filter(~word.str.contains(r"\s"))
    if bare := entries.filter(lemma.fill_null("") == "")["count"].sum():
        diagnose("forms-without-lemma", file=file, count=bare, total=entries["count"].sum())
        entries = entries.filter(lemma.fill_null("") != "")
    if entries.is_empty():
        raise MetError(f"{file} holds no word with a lemma")
    features = pl.col("features").fill_null("").str.extract_all(r"[^|\s]+").list.unique().list.sort()
    grouped = entries.with_columns(features).group_by(keys, maintain_order=True)
    entries = grouped.agg(pl.col("line").first(), pl.col("count").sum())
    if "structure" in keys:
        written = pl.concat_str(lemma, "structure", word_tags().list.join(" "), separator=" ")
        return entries.with_columns(morphemes=pl.col("structure").str.split(" "), analysis=written)
    morphemes = pl.concat_list(lemma.str.replace_all(r"\s+", "_"), word_tags())
    return entries.select("word", morphemes.alias("morphemes"), "lemma", "pos", "features", "line", "count")
