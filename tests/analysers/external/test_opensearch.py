"""Tokens against a real OpenSearch; faults of the protocol against a mock."""

import json
import logging
import pickle
import random
import re
import socket
import ssl
import subprocess
import threading
import time
import traceback
from base64 import b64encode
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

import met
from met._util.parallel import workers
from met.analysers.external import opensearch_client as client
from met.analysers.external.opensearch_client import API_KEY, PASSWORD, USER, ServerError
from met.analysers.spec import refuse_credentials
from met.analysers.systems import Loader
from met.analysers.text_analyser import TOKENS
from met.errors import MetError

SECRET = "s3cr3t"


@pytest.fixture(autouse=True)
def _no_credentials_or_waiting(monkeypatch):
    for name in (USER, PASSWORD, API_KEY):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(client, "_BACK_OFF_SECONDS", 0)
    monkeypatch.setattr(client, "_told", set())


def load(spec):
    return Loader().system(spec).analyser


def rows(spec, texts, **options):
    tokens = load(spec).tokens(pl.Series(texts, dtype=pl.String), **options)
    assert tokens.schema == TOKENS
    return tokens.rows()


def terms(spec, texts=("a b",), **options):
    return [row[1] for row in rows(spec, texts, **options)]


# The real server


def custom(*filters, tokenizer="standard", **more):
    return {"tokenizer": tokenizer, "filter": list(filters), **more}


ANALYSIS = {
    "char_filter": {
        "longer": {"type": "mapping", "mappings": ["& => and", "ß => ss"]},
        "no_tail": {"type": "pattern_replace", "pattern": r"\s*\S+$", "replacement": ""},
    },
    "tokenizer": {
        "letters": {"type": "ngram", "min_gram": 1, "max_gram": 1},
        "word_grams": {"type": "ngram", "min_gram": 4, "max_gram": 4, "token_chars": ["letter"]},
        "groups": {"type": "char_group", "tokenize_on_chars": ["whitespace", "-"]},
    },
    "filter": {
        "two": {"type": "limit", "max_token_count": 2},
        "pets": {"type": "keep", "keep_words": ["cats", "dogs"]},
        "one_unit": {"type": "truncate", "length": 1},
        "parts": {"type": "dictionary_decompounder", "word_list": ["donau", "schiff"]},
        "cities": {"type": "synonym_graph", "synonyms": ["ny, new york", "cats, felines"]},
        "both": {"type": "cjk_bigram", "output_unigrams": True},
        "pairs": {"type": "shingle", "output_unigrams": False},
        "keeps_last": {"type": "stop", "remove_trailing": False},
        "reverse": {"type": "shingle"},
    },
    "analyzer": {
        "stacked": custom("lowercase", "stop", "keyword_repeat", "porter_stem", "remove_duplicates"),
        "compounds": custom("lowercase", "german_normalization", "asciifolding", "parts", "edge_ngram"),
        "gaps": custom("stop", position_increment_gap=7, offset_gap=0),
        "no_gaps": custom("stop", position_increment_gap=0, offset_gap=13),
        "huge_gaps": custom("stop", position_increment_gap=100_000_000),
        "word_grams": custom(tokenizer="word_grams"),
        "groups": custom(tokenizer="groups"),
        "pets": custom("pets"),
        "bigrams": custom("both"),
        "typed": {"type": "german", "stopwords": ["the"]},
        "html": custom("lowercase", "stop", char_filter=["html_strip", "longer"]),
        "no_tail": custom(char_filter=["no_tail"]),
        "letters": custom(tokenizer="letters"),
        "two": custom("two"),
        "synonyms": custom("lowercase", "cities"),
        "bigrams_and_synonyms": custom("lowercase", "cities", "both"),
        "shingles": custom("stop", "shingle"),
        "pairs": custom("pairs"),
        "delimited": custom("word_delimiter_graph", tokenizer="whitespace"),
        "keeps_last": custom("keeps_last"),
        "in_disguise": custom("reverse"),
        "unique": custom("unique"),
        "halves": custom("one_unit"),
    },
}
SEE_CHUNKS = "standard default english cjk whitespace persian stacked compounds gaps no_gaps huge_gaps word_grams groups pets bigrams typed"
SEE_TEXTS = "keyword fingerprint pattern thai html no_tail letters two synonyms shingles pairs delimited keeps_last in_disguise unique"
PIECES = (
    "the of a The cats dogs running Donaudampfschiff Straße & new york NY wi-fi don't 3.14 😀 👩‍👩‍👧 𝒳𝒴z 𠮷野家 東京都 किसानों "
    'ภาษาไทย می‌روم <b>bold</b> <p <!-- --> &amp; " \\ \0 …'
)


def messy(count, most_words=9):
    chance, pieces = random.Random(count), PIECES.split(" ")
    made = (chance.choices(pieces, k=chance.randrange(most_words)) for _ in range(count))
    return ["".join(piece + chance.choice([" ", " ", "\n", "\t ", ""]) for piece in each) for each in made]


MESSY = [
    "",
    "",
    "the of",
    "the cats of the",
    " ",
    "new",
    "york",
    *messy(50),
    "qzx",
    "a qzxjvkwq wqkvjxzq qzx b",
    "the",
    "",
]


@pytest.fixture(scope="module")
def index(opensearch):
    return opensearch.index(ANALYSIS, {name: name for name in ANALYSIS["analyzer"] if "gaps" not in name})


def one_by_one(opensearch, index, analyser, texts):
    found = []
    for at, text in enumerate(texts):
        for token in opensearch.call("POST", f"{index}/_analyze", {"analyzer": analyser, "text": text})["tokens"]:
            word = text.encode("utf-16-le")[2 * token["start_offset"] : 2 * token["end_offset"]]
            place = token["position"], token.get("positionLength", 1)
            found.append((at, token["token"], *place, word.decode("utf-16-le", "replace")))
    return found


@pytest.fixture
def requests(monkeypatch):
    """The status of each request that met makes."""
    statuses, request = [], client.Index._request

    def counted(*arguments):
        statuses.append((answer := request(*arguments))[0])
        return answer

    monkeypatch.setattr(client.Index, "_request", counted)
    return statuses


@pytest.mark.parametrize("analyser", f"{SEE_CHUNKS} {SEE_TEXTS}".split())
def test_batches_give_what_one_request_for_each_text_gives(opensearch, index, analyser, requests):
    assert rows(opensearch.spec(index, analyser), MESSY) == one_by_one(opensearch, index, analyser, MESSY)
    assert len(requests) < len(MESSY) / 2 or analyser == "pets"  # it drops every marker


def test_words_are_as_they_stand_in_the_text(opensearch, index):
    spec, texts = opensearch.spec(index, "html"), ["😀 The <i>Straße</i>", "", "the 𝒳𝒴 Cats"]
    assert rows(spec, texts) == [
        (0, "😀", 0, 1, "😀"), (0, "strasse", 2, 1, "Straße</i>"), (2, "𝒳𝒴", 1, 1, "𝒳𝒴"), (2, "cats", 2, 1, "Cats"),
    ]  # fmt: skip
    assert {row[4] for row in rows(spec, texts, with_words=False)} == {None}
    assert rows(spec, []) == []


def test_half_a_surrogate_pair_is_the_term_that_the_server_indexes(opensearch):
    index = opensearch.index(ANALYSIS, {"text": "halves"}, {"d": {"text": "𝒳𝒴"}})
    vectors = opensearch.call("GET", f"{index}/_termvectors/d?fields=text")["term_vectors"]
    assert terms(opensearch.spec(index, "halves"), ["𝒳𝒴"]) == list(vectors["text"]["terms"])


@pytest.mark.parametrize(("limit", "count"), [(10_000, 8000), (300, 1000)])
def test_few_requests_pass_the_limit_on_tokens(opensearch, index, requests, limit, count):
    limited, texts = opensearch.index(ANALYSIS, **{"analyze.max_token_count": limit}), messy(count)
    found = rows(opensearch.spec(limited, "stacked"), texts)
    assert len(requests) < 8 + 2 * (len(found) + count) / limit
    assert sum(status != 200 for status in requests) <= 2
    assert [row for row in found if row[0] % 97 == 0] == [
        (97 * at, *rest) for at, *rest in one_by_one(opensearch, index, "stacked", texts[::97])
    ]


@pytest.mark.parametrize("analyser", ["standard", "compounds"])
def test_a_text_over_the_limit_is_cut_and_its_positions_go_on(opensearch, index, analyser):
    limited = opensearch.index(ANALYSIS, **{"analyze.max_token_count": 40})
    texts = ["cats", " ".join(messy(100)), "", "dogs 😀 " * 90, "東京都。" * 50, "the end"]
    assert rows(opensearch.spec(limited, analyser), texts) == one_by_one(opensearch, index, analyser, texts)
    with pytest.raises(MetError, match="no white space to cut it at.*max_token_count"):
        rows(opensearch.spec(limited, analyser), ["a," * 50])


def test_it_sees_chunks_only_where_they_give_the_tokens_of_whole_texts(opensearch, index):
    for name in SEE_TEXTS.split():
        assert load(opensearch.spec(index, name)).sees == "text", name
    for name in SEE_CHUNKS.split():
        spec, text = opensearch.spec(index, name), " ".join(MESSY)
        assert load(spec).sees == "chunks", name
        assert terms(spec, re.split("[ \t\n]+", text)) == terms(spec, [text]), name


def test_an_index_may_redefine_a_built_in_analyser_and_have_an_alias(opensearch):
    index = opensearch.index({"analyzer": {"english": custom("shingle"), "default": {"type": "keyword"}}})
    opensearch.call("PUT", f"{index}/_alias/café-{index}")
    sees = [load(opensearch.spec(f"café-{index}", name)).sees for name in ("english", "default", "german")]
    assert sees == ["text", "text", "chunks"]
    assert terms(opensearch.spec(f"café-{index}", "english")) == ["a", "a b", "b"]


def test_queries_take_the_search_analyser(opensearch, index):
    spec = opensearch.spec(index, "english") + "(search=synonyms)"
    assert terms(spec, ["Cats"]) == ["cat"]
    assert [row[1:4] for row in rows(spec, ["Cats"], is_query=True)] == [("felines", 0, 1), ("cats", 0, 1)]


def explained(opensearch, index, field, query, **options):
    body = {"query": {"match": {field: {"query": query, **options}}}}
    return opensearch.call("POST", f"{index}/_validate/query?explain", body)["explanations"][0]["explanation"]


def test_a_query_that_the_server_makes_phrases_of_is_refused(opensearch, index):
    spec, queries = opensearch.spec(index, "synonyms"), ["cats", "NY hotels"]
    assert '"new york"' in explained(opensearch, index, "synonyms", queries[1])
    with pytest.raises(MetError, match=r"'NY hotels' make a graph.*\(phrases=false\).*run:FILE"):
        rows(spec, queries, is_query=True)
    assert '"' not in explained(opensearch, index, "synonyms", queries[1], auto_generate_synonyms_phrase_query=False)
    assert rows(f"{spec}(phrases=false)", queries, is_query=True) == one_by_one(opensearch, index, "synonyms", queries)


@pytest.mark.parametrize(
    ("analyser", "query", "has_settings"),
    [
        *((*case, has) for case in [("shingles", "big cats run"), ("bigrams", "東京都")] for has in (True, False)),
        ("bigrams_and_synonyms", "ny hotels", True),
    ],
)
def test_shingles_and_bigrams_make_no_graph(opensearch, index, monkeypatch, analyser, query, has_settings):
    if not has_settings:
        monkeypatch.setattr(client.Index, "settings", lambda self: None)
    spec = opensearch.spec(index, analyser)
    assert max(row[3] for row in rows(spec, [query])) > 1
    tokens = load(spec).tokens(pl.Series([query]), is_query=True)
    assert set(tokens["length"]) == {1}
    stacks = tokens.group_by("position", maintain_order=True).agg(f"{analyser}:" + pl.col("term").sort())[:, 1]
    clauses = [stack[0] if len(stack) == 1 else f"Synonym({' '.join(stack)})" for stack in stacks]
    assert explained(opensearch, index, analyser, query) == " ".join(clauses)


def test_unknown_names(opensearch, index):
    with pytest.raises(MetError, match="unknown analyser 'stakced'. Did you mean stacked?"):
        terms(opensearch.spec(index, "stakced"))
    with pytest.raises(MetError, match="has no index or alias 'absent'"):
        terms(opensearch.spec("absent", "standard"))


# A mock


class Handler(BaseHTTPRequestHandler):
    """It cuts at white space, unless the server has a `fault`: a status and a body, or bytes to send as they are."""

    def do_GET(self):
        self.answer(None, {"real": {"settings": {"index": {}}}})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        tokens, offset = [], 0
        for text in json.loads(body)["text"]:
            for word in re.finditer(r"\S+", text):
                place = {"start_offset": offset + word.start(), "end_offset": offset + word.end()}
                tokens.append({"token": word[0], "position": len(tokens), **place})
            offset += len(text) + 1
        self.answer(body, {"tokens": tokens})

    def answer(self, body, usual):
        self.server.seen.append((self.command, self.path, self.headers["Authorization"]))
        fault = self.server.fault(body)
        with suppress(OSError):
            if isinstance(fault, bytes):
                self.wfile.write(fault)
                return
            status, content = fault or (200, usual)
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    def start(fault=lambda body: None, tls=None):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.fault, server.host = [], fault, f"127.0.0.1:{server.server_port}"
        server.spec = f"opensearch:{'https' if tls else 'http'}://{server.host}/proxy/pages#mine"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def failure(spec):
    """The message, which must keep the secret even in a traceback."""
    with pytest.raises(ServerError) as raised:
        terms(spec)
    assert isinstance(raised.value, MetError) and isinstance(raised.value, OSError)
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    return str(pickle.loads(pickle.dumps(raised.value)))


def test_it_only_reads_and_says_once_where_the_text_goes(serve, caplog):
    server = serve()
    analyser = load(server.spec)
    assert (analyser.recipe, analyser.is_engines_own, server.seen, caplog.messages) == (None, True, [], [])
    assert analyser.sees == analyser.sees == "text"
    for is_query in (False, True):
        assert analyser.tokens(pl.Series(["a b", "c"]), is_query=is_query)["term"].to_list() == ["a", "b", "c"]
    assert server.seen[0] == ("GET", "/proxy/pages/_settings", None)
    assert set(server.seen[1:]) == {("POST", "/proxy/pages/_analyze", None)}
    assert caplog.messages == [f"sending the collection's text to http://{server.host}/proxy, to be analysed there"]


def test_a_dry_run_sends_nothing(serve, campaign, cli):
    server = serve()
    campaign.edit('"trunc:4"', f'"{server.spec}"')
    outcome = cli("run", campaign.config, "--dry-run", "--format", "json")
    assert server.spec in {row["system"] for row in outcome.rows}
    assert server.seen == []


def test_settings_that_may_not_be_read_prove_nothing(serve):
    assert load(serve().spec.replace("#mine", "#english")).sees == "chunks"
    spec = serve(lambda body: None if body else (403, {})).spec.replace("#mine", "#english")
    assert (load(spec).sees, terms(spec)) == ("text", ["a", "b"])


def test_passing_faults_are_retried(serve):
    faults = [(429, {}), (502, "<html>"), b"", (503, {}), (504, {})]
    assert terms(serve(lambda body: faults.pop() if faults else None).spec) == ["a", "b"]
    busy = serve(lambda body: (429, {}))
    assert "busy or down (429)" in failure(f"{busy.spec}(retries=2)")
    assert len(busy.seen) == 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401, "Unauthorized"), f"needs credentials (401). Set {USER}"),
        ((403, {}), "indices:admin/analyze"),
        ((307, {}), "redirects (307)"),
        ((200, "<html>Sign in</html>"), "answered 200, but not with the JSON"),
        ((404, "<html>"), "answered 404, but not with the JSON"),
        ((200, {"tokens": ["a"]}), "does not give tokens as"),
        ((200, {"tokens": [{"token": "a", "position": "x", "start_offset": 0, "end_offset": 1}]}), "does not give tokens as"),
        ((500, {"error": {"reason": "out of heap"}}), "answered 500: out of heap"),
    ],
)  # fmt: skip
def test_lasting_faults_are_told_at_once(serve, fault, message):
    server = serve(lambda body: fault)
    assert message in failure(server.spec)
    assert len(server.seen) == 1


def test_a_server_that_is_slow_or_absent(serve):
    slow = serve(lambda body: time.sleep(0.5))
    assert "did not answer in 0.05 s" in failure(f"{slow.spec}(timeout=0.05, retries=1)")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Connection refused" in failure(f"opensearch:http://127.0.0.1:{deaf.getsockname()[1]}/pages#mine")


def test_requests_shrink_to_the_bytes_that_a_proxy_takes(serve, requests):
    texts = [f"w{n} x" for n in range(1000)] + ["long " * 500]
    assert terms(serve(lambda body: len(body) > 1500 and (413, "<html>")).spec, texts) == " ".join(texts).split()
    assert 0 < requests.count(413) <= 5


def test_two_requests_at_most_are_in_flight(serve, monkeypatch):
    running, counts = [], []

    def slowly(body):
        running.append(body)
        time.sleep(0.02)
        counts.append(len(running))
        running.remove(body)

    analyser = load(serve(slowly).spec)
    analyser.part_bytes = 10
    with workers(8):
        assert analyser.tokens(pl.Series(["some words"] * 16)).height == 32
    assert max(counts) == 2


def test_tls_is_verified(serve, tmp_path, monkeypatch):
    def secured(name, address):
        key, certificate = tmp_path / f"{name}.key", tmp_path / f"{name}.pem"
        command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -addext subjectAltName={address}"
        subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        return serve(tls=context), str(certificate)

    (server, certificate), (other, others) = secured("own", "IP:127.0.0.1"), secured("other", "DNS:other.invalid")
    assert re.search("not trusted .self.signed.*SSL_CERT_FILE", failure(server.spec))
    monkeypatch.setenv("SSL_CERT_FILE", others)
    assert "mismatch" in failure(other.spec)
    assert server.seen == other.seen == []
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    assert terms(server.spec) == ["a", "b"]
    assert "speaks https" in failure(serve().spec.replace("http:", "https:") + "(timeout=1, retries=0)")


@pytest.mark.parametrize(
    "spec",
    [
        "{host}/pages#a", "ftp://{host}/pages#a", "http://{host}#a", "http://{host}/#a", "http:///pages#a",
        "http://{host}/pages/_analyze#a", "http://{host}/..#a", "http://{host}x/pages#a", "http://{host}/pages",
        "http://{host}/pages#", "http://{host}/pages#a(search=1)", "http://{host}/pages#a(phrases=no)",
        "http://{host}/pages#a(timeout=0)", "http://{host}/pages#a(retries=-1)", "http://{host}/pages#a(verify=false)",
    ],
)  # fmt: skip
def test_bad_specs(serve, spec):
    with pytest.raises(MetError, match="opensearch"):
        load("opensearch:" + spec.format(host=serve().host))


# Credentials


def test_credentials_are_read_for_each_request_and_kept_nowhere(serve, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(USER, "änne")
    monkeypatch.setenv(PASSWORD, SECRET)
    server, basic = serve(), b64encode(f"änne:{SECRET}".encode()).decode()
    system = Loader().system(server.spec)
    system.analyser.tokens(pl.Series(["a", "b"]))
    assert server.seen[-1][2] == f"Basic {basic}"
    pickled = pickle.dumps(system)
    assert not re.search(f"{SECRET}|{basic}", f"{pickled} {system!r} {vars(system.analyser)} {caplog.text}")
    monkeypatch.delenv(USER)
    monkeypatch.delenv(PASSWORD)
    monkeypatch.setenv(API_KEY, "key==")
    pickle.loads(pickled).analyser.tokens(pl.Series(["a"]))
    assert server.seen[-1][2] == "ApiKey key=="


@pytest.mark.parametrize("status", [200, 400, 401, 403, 500, None])
def test_credentials_that_the_server_echoes_are_not_shown(serve, monkeypatch, caplog, status):
    monkeypatch.setenv(USER, "anne")
    monkeypatch.setenv(PASSWORD, SECRET)
    basic = b64encode(f"anne:{SECRET}".encode()).decode()
    echo = f"anne {basic} {'.' * 275}{SECRET}"
    said = failure(
        serve(lambda body: (status, {"error": {"reason": echo}}) if status else f"{SECRET} {echo}\r\n".encode()).spec
    )
    assert not re.search(f"anne|{basic}|{SECRET[:3]}", said + caplog.text)


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({API_KEY: f"{SECRET}\n"}, f"{API_KEY} holds a line break"),
        ({API_KEY: f"{SECRET}€"}, f"{API_KEY} holds"),
        ({USER: "anne", PASSWORD: f"{SECRET}\r\nX: y"}, f"{PASSWORD} holds a line break"),
        ({PASSWORD: SECRET}, "set either both"),
        ({USER: "anne", PASSWORD: SECRET, API_KEY: SECRET}, "set either both"),
    ],
)
def test_unusable_credentials(serve, monkeypatch, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    server = serve()
    assert message in failure(server.spec)
    assert server.seen == []


def test_credentials_go_over_plain_http_only_to_loopback(serve, monkeypatch):
    assert all(map(client._is_loopback, ["localhost", "127.0.0.1", "[::1]"]))
    assert not any(map(client._is_loopback, ["localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", ""]))
    monkeypatch.setattr(client, "_is_loopback", lambda host: False)
    server = serve()
    monkeypatch.setenv(API_KEY, SECRET)
    assert "no credentials over plain http" in failure(server.spec)
    assert server.seen == []
    assert client.authorisation(f"https://{server.host}") == {"Authorization": f"ApiKey {SECRET}"}


@pytest.mark.parametrize(
    "spec",
    [
        "opensearch:http://u:{secret}@{host}/pages#a", "opensearch:http://{host}/pages?key={secret}#a",
        "opensearch:http://{host}/pages#a?key={secret}", "opensearch:http://{host}/pages#a(password={secret})",
        "mine=opensearch:http://u:{secret}@{host}/pages#a", "trunc:4 >> opensearch:http://u:{secret}@{host}/pages#a",
        "cmd:cat >> opensearch:http://u:{secret}@{host}/pages#a", "opensearch:http://py:{secret}@{host}/pages#a",
        "opensearch:http://u:{secret}/#>>'(= \n@{host}/pages", "OpenSearch (timeout=1:u:{secret}@{host}",
        "opensearch:http://u:{secret}@{host}/{{lang}}#[a, b](", "opensarch:http://u:{secret}@{host}/pages",
        "opensarch:u:{secret}@{host}/pages", "opensearch http://u:{secret}@{host}/pages", "http://u:{secret}@{host}",
        "text:opensearch:http://u:{secret}@{host}/pages#a",
        "u:{secret}@{host}/pages#a", "es:{host}/pages?key={secret}#a", "opensearch:http://u:{secret}\0@{host}/pages#a",
    ],
)  # fmt: skip
def test_a_spec_with_credentials_is_refused_unquoted(serve, pets, spec):
    server = serve()
    spec = spec.format(secret=SECRET, host=server.host)
    routes = [
        lambda: Loader().system(spec),
        lambda: Loader().system(("mine", spec)),
        lambda: Loader(keep_going=True).systems(["trunc:4", [spec]]),
        lambda: Loader().systems([(spec, "trunc:4")]),
        lambda: repr(met.Experiment(pets, [("mine", spec)])),
        lambda: repr(met.Experiment(pets, "trunc:4", against=spec)),
        lambda: repr(met.Experiment({"collection": pets, "systems": [spec]})),
        lambda: repr(met.Experiment.read({"systems": [spec], "languages": {"en": {"collection": str(pets)}}})),
        lambda: met.score(pets, spec),
        lambda: met.tune(pets, spec),
    ]
    for route in routes:
        with pytest.raises(MetError, match="holds credentials or a query string") as raised:
            route()
        assert SECRET not in "".join(traceback.format_exception(raised.value))
    assert server.seen == []


def test_no_command_shows_or_stores_a_spec_with_credentials(serve, cli, pets, campaign):
    spec = serve().spec.replace("//", f"//u:{SECRET}@")
    campaign.edit('"trunc:4"', f'"trunc:4", "{spec}"')
    commands = [
        ("score", spec, pets),
        ("score", pets, spec), ("score", pets, "trunc:4", "--against", spec), ("tune", pets, spec),
        ("tune", pets, f"{spec}(timeout=[1, 2])"), ("explain", pets, spec), ("run", campaign.config),
        ("run", campaign.config, "--dry-run"),
    ]  # fmt: skip
    for command in commands:
        outcome = cli(*command)
        assert outcome.status == 2 and "holds credentials" in outcome.err, command
        assert SECRET not in outcome.out + outcome.err
    assert not campaign.out.exists()


def test_other_systems_may_hold_such_characters():
    refuse_credentials(
        [
            "cmd:./stem --url http://opensearch:9200/x?y=1", "mine=text:cmd:./stem http://u:p@host", "hf:org/model@main",
            "lucene:standard | patternReplace pattern='http://.*?#'", "runs/opensearch@10.txt", r"run:C:\runs\P@10.txt",
        ]
    )  # fmt: skip
