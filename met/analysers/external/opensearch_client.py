"""The two requests that met makes of an index of OpenSearch or Elasticsearch. Both only read."""

import ipaddress
import json
import logging
import os
import re
import threading
from base64 import b64encode
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import quote as percent_encoded

import urllib3
from urllib3 import exceptions

from met._util.progress import status
from met.errors import MachineError, MetError, quote, unknown

USER, PASSWORD, API_KEY = "MET_OPENSEARCH_USER", "MET_OPENSEARCH_PASSWORD", "MET_OPENSEARCH_API_KEY"
_IN_FLIGHT = 2  # for each server. A node analyses on one thread
_BUSY = (429, 502, 503, 504)
_BACK_OFF_SECONDS = 0.5
_LONGEST_REASON = 300

_told: set[str] = set()  # the servers that the user has been told of
_telling = threading.Lock()
_is_asking = ContextVar("is_asking", default=False)


class ServerError(MachineError, ConnectionError):
    """The server could not be used."""


class TooMuch(Exception):
    """The request had too many bytes, or else more than `most_tokens`."""

    def __init__(self, most_tokens: int | None = None) -> None:
        self.most_tokens = most_tokens


@dataclass(frozen=True)
class Index:
    """It holds neither credentials nor connections, so it can be pickled."""

    server: str  # the URL, with any path of a proxy
    name: str
    timeout: float
    retries: int

    def settings(self) -> dict[str, Any] | None:
        """None if the server will not show them. Whether it will analyse, `analyse` finds out."""
        code, answer = self._request("GET", "_settings")
        if code in _BUSY:
            raise self._refusal(code, answer)
        match list(answer.values()) if code == 200 else None:  # under the index's own name, where `name` is an alias
            case [{"settings": {"index": dict(settings)}}]:
                return settings
        return None

    def analyse(self, analyser: str, texts: list[str]) -> list[dict[str, Any]]:
        """The texts' tokens as one list, through which the positions and offsets run on."""
        self._tell()
        code, answer = self._request("POST", "_analyze", {"analyzer": analyser, "text": texts})
        if code == 200 and isinstance(tokens := answer.get("tokens"), list):
            return tokens
        reason = _reason(answer)
        if code == 413:
            raise TooMuch
        if limit := re.search(r"maximum of \[(\d+)\].*max_token_count", reason):
            raise TooMuch(int(limit[1]))
        if "failed to find analyzer" in reason:
            own = (self.settings() or {}).get("analysis", {}).get("analyzer", {})
            raise MetError(f"index {self.name}: {unknown('analyser', analyser, [*own, 'standard'])}, or a built-in one")
        if "no such index" in reason:
            raise MetError(f"{self.server} has no index or alias {quote(self.name)}. GET /_cat/indices lists them")
        raise self._refusal(code, answer)

    def _tell(self) -> None:
        with _telling:
            if self.server not in _told:
                _told.add(self.server)
                status(f"sending the collection's text to {self.server}, to be analysed there")

    def _request(self, method: str, action: str, body: object = None) -> tuple[int, dict[str, Any]]:
        """The status and the JSON object that came with it, which is empty if none did."""
        url = f"{self.server}/{percent_encoded(self.name, safe='%:')}/{action}"
        retries = urllib3.Retry(
            self.retries, other=0, allowed_methods=[method], status_forcelist=_BUSY, raise_on_status=False,
            backoff_factor=_BACK_OFF_SECONDS, respect_retry_after_header=False,
        )  # fmt: skip
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip", **authorisation(self.server)}
        asking = _is_asking.set(True)
        try:
            response = _connections().request(
                method, url, json=body, headers=headers, retries=retries, timeout=self.timeout, redirect=False
            )
        except exceptions.HTTPError as error:
            raise self._fault(error) from None  # the cause may quote what the server sent
        finally:
            _is_asking.reset(asking)
        with suppress(ValueError, RecursionError):
            if isinstance(answer := json.loads(response.data), dict):  # orjson refuses half a surrogate pair
                return response.status, answer
        return response.status, {}

    def _fault(self, error: exceptions.HTTPError) -> ServerError:
        cause = error.reason if isinstance(error, exceptions.MaxRetryError) else error
        if isinstance(cause, exceptions.SSLError):
            if problem := getattr(cause.args[0], "verify_message", None):
                remedy = "If a private authority signed it, name that one's certificate in SSL_CERT_FILE"
                return ServerError(f"the certificate of {self.server} is not trusted ({problem}). {remedy}")
            return ServerError(f"no TLS connection to {self.server} could be made. Check that it speaks https")
        if isinstance(cause, exceptions.NewConnectionError):
            problem = getattr(cause.__cause__, "strerror", None) or "no connection"
            return ServerError(f"cannot reach {self.server} ({problem}). Check the address, and that the server runs")
        if isinstance(cause, exceptions.TimeoutError):
            return ServerError(f"{self.server} did not answer in {self.timeout:g} s. Allow more with (timeout=SECONDS)")
        return ServerError(f"{self.server} broke off or garbled its answer. Check whether it speaks http or https")

    def _refusal(self, code: int, answer: dict[str, Any]) -> ServerError:
        if code == 401:
            problem = "refused the credentials" if authorisation(self.server) else "needs credentials"
            return ServerError(f"{self.server} {problem} (401). Set {USER} and {PASSWORD}, or {API_KEY}")
        if code == 403:
            return ServerError(
                f"{self.server} forbids analysing with the index {quote(self.name)} (403). "
                f"Give an account with the permission indices:admin/analyze in {USER} and {PASSWORD}, or {API_KEY}"
            )
        if 300 <= code < 400:
            return ServerError(f"{self.server} redirects ({code}), and met does not follow. Give the final address")
        if code in _BUSY:
            return ServerError(f"{self.server} is busy or down ({code}). Try later, or allow more with (retries=N)")
        if reason := _without_credentials(_reason(answer)):
            return ServerError(f"{self.server} answered {code}: {reason[:_LONGEST_REASON]}")
        return ServerError(
            f"{self.server} answered {code}, but not with the JSON of OpenSearch or Elasticsearch. Check the address"
        )


@cache
def _connections() -> urllib3.PoolManager:
    """Shared by all systems. It verifies TLS against the system's authorities, or those of SSL_CERT_FILE."""
    for module in ("connection", "connectionpool", "response"):  # they log garbled answers, which may echo credentials
        logging.getLogger(f"urllib3.{module}").addFilter(lambda _record: not _is_asking.get())
    return urllib3.PoolManager(maxsize=_IN_FLIGHT, block=True)


def authorisation(server: str) -> dict[str, str]:
    """The header for the credentials that are in the environment now, if there are any."""
    user, password, key = given = _credentials()
    if not any(given):
        return {}
    for name, value in zip((USER, PASSWORD, API_KEY), given, strict=True):
        if not value.isprintable() or (name == API_KEY and not value.isascii()):
            raise ServerError(f"{name} holds a line break or another character that cannot be sent. Set it again")
    if bool(user) != bool(password) or (user and key):
        raise ServerError(f"set either both {USER} and {PASSWORD}, or {API_KEY} alone")
    address = urllib3.util.parse_url(server)
    if address.scheme != "https" and not _is_loopback(address.host or ""):
        raise ServerError(
            f"met sends no credentials over plain http to {server}. "
            f"Use https, or unset {API_KEY if key else f'{USER} and {PASSWORD}'}"
        )
    return {"Authorization": f"ApiKey {key}" if key else f"Basic {_basic(user, password)}"}


def _credentials() -> list[str]:
    return [os.environ.get(name, "") for name in (USER, PASSWORD, API_KEY)]


def _basic(user: str, password: str) -> str:
    return b64encode(f"{user}:{password}".encode()).decode()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _reason(answer: dict[str, Any]) -> str:
    error = answer.get("error") or answer.get("message")  # the second is how gateways put it
    return str((error.get("reason") if isinstance(error, dict) else error) or "")


def _without_credentials(said: str) -> str:
    user, password, key = _credentials()
    for secret in sorted(filter(None, (user, password, key, user and _basic(user, password))), key=len, reverse=True):
        said = said.replace(secret, "…")
    return said
