"""The notation of finite-state analysers: `un<PREF>klar<+ADJ><Pos>`, `ab<|>wart<~>en<V>`, `cat<n><pl>`, `cat+N+Pl`.

Beside the usual columns of analyses, the result has `structure`: the morphs with the tags and boundary marks that
stand between them, such as `un<PREF>klar`.
"""

import polars as pl

from met import limits
from met.analyses import TAG_MARK
from met.formats.lines import refuse
from met.text import clean

TAG = "<[^<>]+>"
CLITIC_MARK = "<+>"
PREFIX_TAG = "<(?:V?PREF|VPART)>"
_BOUNDARY = "<[-#~|=+]>"
_SPELLING_TAG = "<(?:OLDORTH|NEWORTH|SEP|CH|UC|SS)>"  # these stand among the morphs, but describe the whole word
_SILENT = r"<CAP>|<>|@[PNRDCUE]\.[^@\s]+@|@_EPSILON_SYMBOL_@|@0@"

# While a text is parsed, its backslash-escaped characters are held as Unicode non-characters.
_RESERVED = "\\^$/<>[]{}@*+#:"
_HIDDEN = [chr(0xFDD0 + at) for at in range(len(_RESERVED))]


def hide_escapes(data: bytes) -> bytes:
    if b"\\" in data:
        for reserved, hidden in zip(_RESERVED, _HIDDEN, strict=True):
            data = data.replace(f"\\{reserved}".encode(), hidden.encode())
    return data


def unescaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(_HIDDEN, list(_RESERVED))


def parse_tagged(entries: pl.DataFrame, file: object) -> pl.DataFrame:
    """Parse `analysis` in rows that also have `line` and `word`. Where it is null, so are the new columns."""
    entries = entries.with_columns(word=clean(entries["word"]), analysis=clean(entries["analysis"]))
    refuse_oversize(entries, file)
    text = pl.col("text")
    rows = entries.with_columns(text=_in_angle_brackets(entries["analysis"]))
    rows = rows.with_columns(tail=text.str.extract(f"(?:{TAG})*$", 0))
    rows = rows.with_columns(head=text.str.strip_suffix(pl.col("tail")))
    rows = rows.join(_tails(rows["tail"].unique()), on="tail", how="left", maintain_order="left")
    stem = ["word", "head", "inner"]
    rows = rows.join(_stems(rows.select(stem).unique().drop_nulls("head")), on=stem, how="left", maintain_order="left")
    rows = rows.with_columns(morphemes=pl.concat_list("morphs", "tags"))
    refuse(rows.filter(pl.col("morphemes").list.len() == 0), file, "the analysis has no morph and no tag")
    written = unescaped(pl.col("word", "analysis"))
    return rows.with_columns(written).select(*entries.columns, "morphemes", "lemma", "pos", "features", "structure")


def refuse_oversize(entries: pl.DataFrame, file: object) -> None:
    """Hold rows of `line` and `word`, one per analysis, to the limits."""
    too_long = entries.filter(pl.col("word").str.len_bytes() > limits.WORD_CHARACTERS)
    too_long = too_long.filter(pl.col("word").str.len_chars() > limits.WORD_CHARACTERS)
    refuse(too_long, file, f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters")
    token = pl.col("token" if "token" in entries.columns else "word")
    crowded = entries.filter(pl.len().over(token) > limits.ALTERNATIVES_PER_WORD).head(1)
    refuse(crowded, file, f"the word has more than the limit of {limits.ALTERNATIVES_PER_WORD:,} alternatives")


def morphs_of(structure: pl.Expr) -> pl.Expr:
    return structure.str.replace_all(TAG, " ").str.extract_all(r"\S+")


def word_tags() -> pl.Expr:
    """The columns `pos` and `features` as the tags that end a list of morphemes."""
    return pl.concat_list("pos", "features").list.drop_nulls().list.eval(TAG_MARK + pl.element())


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


def _tails(tails: pl.Series) -> pl.DataFrame:
    """The closing tags, cut at the part of speech: the one marked `<+X>`, or else the first."""
    tail = pl.col("tail").str.replace_all(_BOUNDARY, "")
    inner = tail.str.extract(r"^(.*)<\+[^<>]+>")
    names = tail.str.strip_prefix(inner.fill_null("")).str.extract_all("[^<>]+")
    return (
        tails.drop_nulls()
        .to_frame("tail")
        .with_columns(inner=inner.fill_null(""), names=names)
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
    return pl.concat([stems.filter(~built), stems.filter(built).with_columns(lemma=_built_lemma())])


def _built_lemma() -> pl.Expr:
    """Classic SMOR names no lemma for `Arbeit<NN>Amt`. Take the word up to its last morph, and then that morph."""

    def bare(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_many(["ä", "ö", "ü"], ["a", "o", "u"])

    word, last = unescaped(pl.col("word")), pl.col("morphs").list.last()
    after = bare(word).str.split(bare(last)).list.last()
    start = word.str.len_chars().cast(pl.Int64) - after.str.len_chars() - last.str.len_chars()
    prefixed = pl.col("head").str.contains(f"^(?:[^<>]+{PREFIX_TAG})+[^<>]+$")  # the word may hold ge- or -zu-
    joined = pl.col("lemma").str.strip_suffix(last)
    before = pl.when((start > 0) & ~prefixed).then(word.str.head(start.clip(0))).otherwise(joined)
    return before + pl.when(before.str.ends_with("-")).then(last).otherwise(last.str.to_lowercase())
