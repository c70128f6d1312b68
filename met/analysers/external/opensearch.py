"""`opensearch:URL/INDEX#ANALYSER`: an analyser of a running OpenSearch or Elasticsearch, which is sent the text.

The server analyses each text of a request by itself, but answers with one list of tokens, whose positions and offsets
run on by amounts that it does not tell. So a marker goes before and after each text, as a text of its own. Its tokens
show where the text's tokens begin, and what their positions and offsets start from.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from met.analysers.analyser import Sees
from met.analysers.external.opensearch_client import Index, ServerError, TooMuch
from met.analysers.external.opensearch_settings import Analysis
from met.analysers.spec import real_number, refuse_credentials, whole_number
from met.analysers.text_analyser import TOKENS, TextAnalyser
from met.errors import MetError, quote

_ADDRESS = re.compile(r"(?P<server>https?://[^/\s]+(?:/\S*)?)/(?P<index>[^/\s_][^/\s]*)", re.IGNORECASE)
_USAGE = "Write opensearch:URL/INDEX#ANALYSER, where the URL begins with https:// or http://"
_MARKERS = ("qzx", "qzxjvkwq wqkvjxzq", "7391")  # the first that the analyser does not drop
_USUAL_MOST_TOKENS = 10_000
_FILL = 0.7  # of the limit on tokens, so that denser text seldom passes it
_FIRST_REQUEST_BYTES = 1 << 12
_GRAPHLESS_TYPES = ("shingle", "<DOUBLE>")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # Lucene indexes it as U+FFFD

# The server's tokens. Its offsets count UTF-16 units.
_FOUND = pl.Schema(
    {
        "term": pl.String(), "position": pl.Int32(), "length": pl.Int32(),
        "start": pl.Int32(), "end": pl.Int32(), "type": pl.String(),
    }
)  # fmt: skip


def opensearch(
    argument: str, base: Path, *, search: str | None = None, phrases: bool = True, timeout: float = 60, retries: int = 5
) -> TextAnalyser:
    """`search` analyses the queries. `phrases` is their `auto_generate_synonyms_phrase_query`."""
    refuse_credentials(f"opensearch:{argument}")
    place, _, analyser = argument.partition("#")
    address = _ADDRESS.fullmatch(place.rstrip("/"))
    if not address or not _has_host(address["server"]) or address["index"] in (".", ".."):
        raise MetError(f"opensearch needs a server's URL and then an index. {_USAGE}")
    if not analyser:
        raise MetError(f"opensearch needs an analyser's name after the index, such as #standard. {_USAGE}")
    if not isinstance(search, str | None) or search == "":
        raise MetError(f"opensearch's search is the name of an analyser, not {quote(search)}")
    if not isinstance(phrases, bool):
        raise MetError(f"opensearch's phrases is true or false, not {quote(phrases)}")
    seconds = real_number(timeout, "opensearch's timeout", 0.01, 3600)
    index = Index(address["server"], address["index"], seconds, whole_number(retries, "opensearch's retries", 0, 20))
    return ServerAnalyser(index, analyser, search or analyser, phrases)


def _has_host(url: str) -> bool:
    try:
        return bool(parse_url(url).host)
    except LocationParseError:
        return False


class ServerAnalyser(TextAnalyser):
    """It has no recipe, since a server's analyser can change under its name. Making one sends nothing."""

    is_engines_own = True

    def __init__(self, index: Index, analyser: str, search: str, phrases: bool) -> None:
        self._index, self._phrases = index, phrases
        self._documents, self._queries = _Batches(index, analyser), _Batches(index, search)

    @property
    def sees(self) -> Sees:
        """It asks the server, once."""
        return "chunks" if self._analysis and self._analysis.keeps_within_chunks(self._documents.analyser) else "text"

    @cached_property
    def _analysis(self) -> Analysis | None:
        settings = self._index.settings()
        return None if settings is None else Analysis(settings.get("analysis", {}))

    def tokens_of(self, texts: pl.Series, *, is_query: bool, with_words: bool) -> pl.DataFrame:
        listed = texts.to_list()
        tokens = (self._queries if is_query else self._documents).tokens(listed)
        if is_query and (tokens["length"] > 1).any():
            tokens = self._as_searched(tokens, listed)
        words = pl.Series(_words(tokens, listed), dtype=pl.String) if with_words else pl.lit(None, pl.String)
        return tokens.with_columns(word=words).select(TOKENS.names())

    def _as_searched(self, tokens: pl.DataFrame, queries: list[str]) -> pl.DataFrame:
        """The server makes no graph of shingles or CJK bigrams. Of other graphs it makes phrases, by default."""
        is_off = bool(self._analysis and self._analysis.disables_graphs(self._queries.analyser))
        is_flat = pl.lit(is_off) | pl.col("type").is_in(_GRAPHLESS_TYPES).and_(pl.col("length") > 1).any().over("text")
        tokens = tokens.with_columns(length=pl.when(is_flat).then(1).otherwise("length"))
        if self._phrases and (graphs := tokens.filter(pl.col("length") > 1)).height:
            raise MetError(
                f"the tokens of the query {quote(queries[graphs['text'][0]])} make a graph, as multi-word synonyms do. "
                "The server searches for those as phrases, which met cannot score. If your queries set "
                "auto_generate_synonyms_phrase_query to false, add (phrases=false); else score the server's own "
                "ranking, as run:FILE"
            )
        return tokens


def _words(tokens: pl.DataFrame, texts: list[str]) -> list[str]:
    units = [text.encode("utf-16-le") for text in texts]
    places = tokens.select("text", pl.col("start", "end") * 2)
    return [units[text][start:end].decode("utf-16-le", "replace") for text, start, end in places.iter_rows()]


@dataclass(frozen=True)
class _Marker:
    text: str
    terms: list[str]
    # From its first token to where the next text starts.
    positions: int
    offsets: int

    def around(self, texts: list[str]) -> list[str]:
        return [self.text, *(each for text in texts for each in (text, self.text))]

    def removed_from(self, found: pl.DataFrame, texts: int) -> pl.DataFrame | None:
        """The tokens of each text, as if it had been sent alone. None if a text's own tokens look like the marker."""
        begins = pl.all_horizontal(pl.col("term").shift(-at).eq_missing(term) for at, term in enumerate(self.terms))
        found = found.with_columns(begins=begins)
        if found["begins"].sum() != texts + 1:
            return None
        is_marker = pl.any_horizontal(pl.col("begins").shift(at, fill_value=False) for at in range(len(self.terms)))
        position, offset = (pl.when("begins").then(name).forward_fill() for name in ("position", "start"))
        return (
            found.with_columns(
                pl.col("position") - position - self.positions,  # Int32 wraps round, as the server's numbers do
                pl.col("start", "end") - offset - self.offsets,
                text=pl.col("begins").cum_sum() - 1,
            )
            .filter(~is_marker)
            .drop("begins")
        )


class _Batches:
    """Puts texts through one analyser, in requests whose size follows what the server has taken so far."""

    def __init__(self, index: Index, analyser: str) -> None:
        self._index, self.analyser = index, analyser
        # Threads share these. A stale value costs a request at worst.
        self._most_tokens, self._most_bytes = _USUAL_MOST_TOKENS, TextAnalyser.part_bytes
        self._room = _FIRST_REQUEST_BYTES

    def tokens(self, texts: list[str], first: int = 0) -> pl.DataFrame:
        """As _FOUND, with each token's `text`, numbered from `first`."""
        frames = [_FOUND.to_frame().with_columns(text=pl.lit(0, pl.UInt32))]
        frames += (self._of_batch(texts[start:end], first + start) for start, end in self._bounds(texts))
        return pl.concat(frames)

    def _bounds(self, texts: list[str]) -> Iterator[tuple[int, int]]:
        marker, start, size = self._marker, 0, 0
        for at, text in enumerate(texts):
            more = _size([text, marker.text]) if marker else 0
            if at > start and (not marker or size + more > self._room):
                yield start, at
                start, size = at, 0
            size += more
        if texts:
            yield start, len(texts)

    def _of_batch(self, texts: list[str], first: int) -> pl.DataFrame:
        if len(texts) == 1:
            return self._of_one(texts[0]).with_columns(text=pl.lit(first, pl.UInt32))
        assert self._marker
        found = self._ask(self._marker.around(texts))
        if found is not None and (tokens := self._marker.removed_from(found, len(texts))) is not None:
            return tokens.with_columns(pl.col("text") + first)
        middle = len(texts) // 2
        return pl.concat([self.tokens(texts[:middle], first), self.tokens(texts[middle:], first + middle)])

    def _of_one(self, text: str) -> pl.DataFrame:
        """A text is cut only once the server has refused it whole."""
        if (found := self._ask([text])) is not None:
            return found
        if (cut := _near_middle(text)) is None:
            raise MetError(
                f"{quote(text)} is too much for one request to {self._index.server}, and has no white space to cut "
                "it at. Raise the index's index.analyze.max_token_count, or the limit on a request's size"
            )
        head, tail = self._of_one(text[:cut]), self._of_one(text[cut:])
        positions = head.select((pl.col("position") + pl.col("length")).max()).item() or 0
        units = len(text[:cut].encode("utf-16-le")) // 2
        return pl.concat([head, tail.with_columns(pl.col("position") + positions, pl.col("start", "end") + units)])

    @cached_property
    def _marker(self) -> _Marker | None:
        """None if the analyser drops them all. Each text then takes a request."""
        for text in _MARKERS:
            if (found := self._ask([text, text])) is not None and (count := found.height // 2):
                first, second = found.row(0, named=True), found.row(count, named=True)
                positions, offsets = (second[name] - 2 * first[name] for name in ("position", "start"))
                return _Marker(text, found["term"].head(count).to_list(), positions, offsets)
        return None

    def _ask(self, texts: list[str]) -> pl.DataFrame | None:
        """None if it is too much for one request."""
        size = _size(texts)
        try:
            found = self._frame(self._index.analyse(self.analyser, texts))
        except TooMuch as limit:
            if limit.most_tokens:
                self._most_tokens = limit.most_tokens
            else:
                self._most_bytes = min(self._most_bytes, size // 2)
            self._room = min(self._room, size // 2)
            return None
        fitting = int(_FILL * self._most_tokens * size / max(found.height, 1))
        self._room = min(fitting, self._most_bytes, max(self._room, 4 * size))  # a little text tells little
        return found

    def _frame(self, tokens: list[dict[str, Any]]) -> pl.DataFrame:
        try:
            columns = {
                "term": [_HALF_A_PAIR.sub("\ufffd", token["token"]) for token in tokens],
                "position": [token["position"] for token in tokens],
                "length": [token.get("positionLength", 1) for token in tokens],
                "start": [token["start_offset"] for token in tokens],
                "end": [token["end_offset"] for token in tokens],
                "type": [token.get("type") for token in tokens],
            }
            return pl.DataFrame(columns, _FOUND)
        except KeyError, TypeError:
            raise ServerError(f"{self._index.server} does not give tokens as OpenSearch and Elasticsearch do") from None


def _size(texts: list[str]) -> int:
    """About the bytes that they take in a request."""
    return sum(len(text.encode()) + 3 for text in texts)


def _near_middle(text: str) -> int | None:
    """The place after a line break in its middle half; else after white space, or an ideographic full stop."""
    middle = len(text) // 2
    for separator, reach in (("\n", middle // 2), (r"[ \t-\r。]", middle)):
        places = (found.end() for found in re.compile(separator).finditer(text, middle - reach, middle + reach))
        if cut := min((at for at in places if at < len(text)), key=lambda at: abs(at - middle), default=None):
            return cut
    return None
