"""Stop lists: entries parted by line ends, tabs, commas or semicolons. `#` and `|` begin comments."""

import polars as pl

from met.errors import MetError, quote
from met.io.columns import heading_key
from met.io.source import Source, read_lines, refuse

_HEADINGS = ("word", "words", "term", "terms", "stopword", "stopwords", "stoplist")
_NUMBER = r"^[0-9.]+$"
_LINES_ABOVE_HEADER = 12


def read_stop_entries(source: Source) -> pl.Series:
    text = pl.col("text").str.replace(r'(^|\s)[#|].*|^"?sep=.*', "").str.replace_all('"', "")
    written = read_lines(source)
    lines = written.with_columns(text).filter(pl.col("text").str.contains(r"[^\s,;]"))
    if lines.is_empty():
        raise MetError(f"{source} holds no stop words. For no stop list, use --stopwords none")
    texts = lines["text"].str.strip_chars(" ")
    cells = texts.str.replace_all(r"[,;\t]", "\t").str.split("\t").list.eval(pl.element().str.strip_chars())
    if header := _header(cells):
        at, column = header
        is_table = cells.list.filter(pl.element() != "").list.len()[at] > 1
        cells, lines = cells.slice(at + 1), lines.slice(at + 1)
        if is_table or column:
            return _filled(cells.list.get(column, null_on_oob=True))
    spaced = _spaces_separate(lines, cells, written["text"], source)
    entries = cells.list.join("\t").str.extract_all(r"\S+" if spaced else r"[^\t]+")
    worded = entries.list.filter(~pl.element().str.contains(_NUMBER))
    words = worded.list.len()
    if words.max() == 1 and (words < entries.list.len()).all():  # a count or a row number beside each word
        entries = worded
    if len(entries) > 2 and (entries.list.len() == 2).all():
        problem = f"every line has two entries. Is {quote(entries[0][1])} a stop word? Give each stop word a line"
        raise MetError.at(source, lines["line"][0], problem + ", or head their column 'word'")
    return _filled(entries.explode())


def _spaces_separate(lines: pl.DataFrame, cells: pl.Series, written: pl.Series, source: Source) -> bool:
    """Whether a space separates entries, as in Snowball's lists, or joins the words of a phrase."""
    lines = lines.with_columns(words=cells.list.eval(pl.element().str.count_matches(r"\S+")).list.max())
    spaced = lines.filter(pl.col("words") > 1)
    is_aligned = spaced["text"].str.contains(r"[^\s,;]  +[^\s,;]").all()
    if is_aligned or written.str.contains(r"^(?:[^#]*\s)?\|").any() or (lines["words"].head(-1) > 1).all():
        return True
    doubtful = spaced if 2 * spaced.height >= lines.height else spaced.filter(pl.col("words") > 2)
    if doubtful.height:
        problem = f"{quote(doubtful['text'][0].strip())} could be several stop words, or a phrase, which stops nothing"
        refuse(doubtful, source, problem + ". Put commas between its words, or remove it")
    return False


def _header(cells: pl.Series) -> tuple[int, int] | None:
    """The row and column of the heading. In a list of words, `word` may be one of them."""
    top = cells.head(_LINES_ABOVE_HEADER).list.head(_LINES_ABOVE_HEADER).to_list()
    for at, row in enumerate(top):
        keys = [heading_key(cell) for cell in row]
        below_titles = all(" " in above[0] for above in top[:at])
        heads_rows = len(top) > at + 1 and all(len(below) == len(row) for below in top[at + 1 :])
        for column, key in enumerate(keys):
            could_head = len(list(filter(None, keys))) == 1 or (heads_rows and len(row) <= len(top) - at)
            if key in _HEADINGS and could_head and (below_titles or key.startswith("stop")):
                return at, column
    return None


def _filled(entries: pl.Series) -> pl.Series:
    return entries.filter(entries != "")
